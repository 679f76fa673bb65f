"""`lpe.adapt` and `lpe.AdaptiveSession`: specialising by watching the program run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from lpe.adaptive import batch
from lpe.adaptive.guards import adapted_text
from lpe.adaptive.live import Live
from lpe.adaptive.selection import Policy
from lpe.engine.budget import Budget
from lpe.errors import LpeError
from lpe.files import AnyPath, folder_of, write_atomically
from lpe.program.program import Program
from lpe.strategies.registry import as_strategy
from lpe.strategies.strategy import Strategy
from lpe.swi import QueryOutcome
from lpe.swi.programs import as_program
from lpe.views import adaptive as views

if TYPE_CHECKING:
    import pandas as pd

    from lpe.views.charts import Plot

THRESHOLD = 50
LIVE_THRESHOLD = 500
MAX_VERSIONS = 32
SECONDS = 120
BUDGET = Budget(steps=100_000, nodes=2_000)
"""For each version."""


class Adaptation:
    """An adapted program. `speedup` is for the whole workload, if that could be timed."""

    def __init__(self, adapted: batch.Adapted) -> None:
        self.adapted = adapted
        self.program, self.text = adapted.program, adapted.text
        self.speedup, self.warnings = adapted.speedup, adapted.warnings

    @property
    def goals(self) -> list[str]:
        """The pattern of each version, as `specialize` takes it."""
        return [views.goal_text(version.pattern, self.program) for version in self.adapted.versions]

    @property
    def versions(self) -> pd.DataFrame:
        """`share` is the part of its predicate's calls that a version takes."""
        rows = [
            views.version_row(version, self.program) | {"share": version.share}
            for version in self.adapted.versions
        ]
        return _frame(rows, "version", "goal relies_on speedup share")

    def save(self, path: AnyPath) -> None:
        """Writes the program, whole or not at all, and never over a file of the original."""
        write_atomically(path, self.text_in(folder_of(path)), self.program.files)

    def text_in(self, folder: Path) -> str:
        """The text for a file in that folder, which finds the program's other files."""
        return adapted_text(self.program, self.adapted.versions, folder)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return views.report(self.adapted) + views.summary(self.adapted)


def adapt(
    program: Program | AnyPath,
    workload: str | Sequence[str],
    strategy: Strategy | str = "default",
    budget: Budget = BUDGET,
    *,
    threshold: int = THRESHOLD,
    max_versions: int = MAX_VERSIONS,
    seconds: float = SECONDS,
) -> Adaptation:
    """Runs the workload's queries in SWI-Prolog, and specialises the program for the calls seen.

    The queries run in order, with their side effects, each for at most `seconds` of CPU time. A
    predicate is hot after `threshold` calls.
    """
    queries = [workload] if isinstance(workload, str) else list(workload)
    if not queries:
        raise LpeError("there is no query to watch")
    policy = _policy(strategy, budget, threshold, max_versions)
    return Adaptation(batch.adapt(as_program(program), queries, policy, seconds))


class AdaptiveSession:
    """A top level that specialises a predicate once `threshold` of its calls have met no version,
    and drops the versions that an update has made wrong. Both happen after a query has ended."""

    def __init__(
        self,
        program: Program | AnyPath,
        strategy: Strategy | str = "default",
        budget: Budget = BUDGET,
        *,
        threshold: int = LIVE_THRESHOLD,
        max_versions: int = MAX_VERSIONS,
    ) -> None:
        self.program = as_program(program)
        self.live = Live(self.program, _policy(strategy, budget, threshold, max_versions), SECONDS)
        self.warnings = self.live.monitor.warnings

    def query(
        self, text: str, max_answers: int = 10, *, seconds: float | None = None
    ) -> QueryOutcome:
        """As `lpe.swi.Session.query`. Side effects last."""
        return self.live.query(text, max_answers, seconds)

    @property
    def versions(self) -> pd.DataFrame:
        """Every version so far. `break_even` is the number of hits that pays for making it."""
        columns = "goal relies_on speedup hits break_even made_after dropped_after cause"
        frame = _frame(views.version_rows(self.live), "version", columns)
        return frame.astype({"dropped_after": "Int64"})

    @property
    def history(self) -> pd.DataFrame:
        """Every query so far, with its seconds: taken, `saved` by hits, and spent `adapting`."""
        columns = "query seconds hits saved adapting made dropped"
        return _frame(views.history_rows(self.live), "number", columns)

    @property
    def break_even(self) -> int | None:
        """The query from which the session has saved more time than it has spent on adapting."""
        return views.break_even(self.live)

    def plot(self) -> Plot:
        return views.picture(self.live)

    @property
    def text(self) -> str:
        """The program with the versions now in use. It has none of the queries' updates."""
        return self.text_in(self.program.folder)

    def text_in(self, folder: Path) -> str:
        return adapted_text(self.program, [entry.version for entry in self.live.active], folder)

    def save(self, path: AnyPath) -> None:
        write_atomically(path, self.text_in(folder_of(path)), self.program.files)

    def close(self) -> None:
        self.live.monitor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return views.session_summary(self.live)

    def _repr_png_(self) -> bytes | None:
        return self.plot().image("png") if self.live.history else None


def _policy(strategy: Strategy | str, budget: Budget, threshold: int, most: int) -> Policy:
    if threshold < 1 or most < 1:
        raise LpeError("the threshold and the number of versions must be at least 1")
    return Policy(as_strategy(strategy), budget, threshold, most)


def _frame(rows: list[dict[str, Any]], index: str, columns: str) -> pd.DataFrame:
    import pandas as pd

    numbers = pd.RangeIndex(1, len(rows) + 1, name=index)
    return pd.DataFrame(rows, index=numbers, columns=columns.split())

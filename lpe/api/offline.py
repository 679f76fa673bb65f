"""`lpe.annotate`, `lpe.cogen` and `lpe.split`, offline specialisation, and their results."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lpe.api.specialization import Specialization, as_program
from lpe.errors import LpeError
from lpe.files import AnyPath, folder_of, refuse_to_overwrite, write_atomically
from lpe.offline import editing, specializer, splitting
from lpe.offline.analysis import analyze
from lpe.offline.annotations import Annotations
from lpe.offline.cogen import generating_extension
from lpe.offline.patterns import read_pattern, require_fit, shown
from lpe.offline.payoff import BreakEven
from lpe.offline.types import filtered
from lpe.program.entries import entry_head
from lpe.program.goals import goals_for, read_goal
from lpe.program.libraries import is_known
from lpe.program.loading import read_text
from lpe.program.loading.directives import directive
from lpe.program.program import Program
from lpe.syntax import Syntax, write_clause, write_term
from lpe.terms import TRUE, Atom, Struct, Term, Var, conjoin, is_instance, struct

if TYPE_CHECKING:
    from lpe.swi import Report
    from lpe.views.charts import Plot

Goals = str | Term | Sequence[str | Term]


class Annotated:
    """A program with its binding times for one pattern. It shows itself in colour."""

    def __init__(self, annotations: Annotations, path: AnyPath | None = None) -> None:
        self.annotations = annotations
        self.program = annotations.program
        self.inputs = [*self.program.files, path]
        """The files that nothing made from these annotations may be saved over."""
        self.pattern = shown(annotations.patterns[0])

    @property
    def text(self) -> str:
        """The annotations, as `save` writes them for editing."""
        return editing.write_annotations(self.annotations)

    def save(self, path: AnyPath) -> None:
        write_atomically(path, self.text, self.program.files)

    def specialize(self, goals: Goals, *, fallback: bool = False) -> OfflineSpecialization:
        """Follows the annotations, without analysing the program again."""
        return specialize_offline(self.program, goals, annotations=self, fallback=fallback)

    def __str__(self) -> str:
        from lpe.views.annotations import as_text

        return as_text(self.annotations)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from lpe.views.annotations import as_html

        return {"text/plain": str(self), "text/html": as_html(self.annotations)}


class OfflineSpecialization(Specialization):
    inputs: Sequence[AnyPath | None] = ()

    def save(self, path: AnyPath) -> None:
        refuse_to_overwrite(path, self.inputs)
        super().save(path)

    def break_even(self, query: str | Term) -> BreakEven:
        """Times the query in SWI-Prolog, in the original and in the residual."""
        return break_even(self, query)


class _Staged:
    """Prolog text that holds the program, and does its static work when it is given the values."""

    def __init__(
        self, annotated: Annotated, write: Callable[[Path | None], str], kept: str | None
    ) -> None:
        self.annotated = annotated
        self.program = annotated.program
        self.text_in = write
        """The text for a file in a folder; with None, for one that names others by whole paths."""
        self.text = write(self.program.folder)
        self.kept = kept
        """Why it only ever runs the original, if that is so."""
        self._syntax = Syntax()

    def save(self, path: AnyPath) -> None:
        write_atomically(path, self.text_in(folder_of(path)), self.annotated.inputs)

    def check(self, goal: str | Term, *queries: str | Term, **options: Any) -> Report:
        """Compares with the original, for the static values in the goal. See `lpe.swi.check`."""
        from lpe.swi import check

        static = self._fitted(goal)
        asked = [_entry(read_goal(query, self.program)) for query in queries]
        return check(self.program, self.standing_in(static), [_entry(static)], asked, **options)

    def break_even(self, query: str | Term, goal: str | Term | None = None) -> BreakEven:
        """Times the static work, and the query with and without it. The static values are the
        query's own, or those of a more general `goal`, which tells how much of a `p` is known."""
        from lpe.swi import measure

        term = self._fitted(query)
        pattern = self.annotated.annotations.patterns[0][1]
        static = self._fitted(goal or struct(term.name, *map(filtered, term.args, pattern)))
        if not is_instance(term, static):
            raise LpeError("the query is not an instance of the goal")
        runs = _race(self.program, self.standing_in(static), _entry(static), _entry(term))
        (preparation,) = measure([self.text_in(None)], [self._preparation(static)], rounds=5)
        if preparation.seconds is None:
            raise LpeError("the static work cannot be timed, since it does not finish")
        return BreakEven(preparation.seconds, *runs)

    def _fitted(self, goal: str | Term) -> Atom | Struct:
        term = read_goal(goal, self.program)
        require_fit(term, self.annotated.annotations.patterns)
        assert isinstance(term, Atom | Struct)
        return term

    def standing_in(self, goal: Atom | Struct) -> str:
        """The text, which now does the static work as it loads, and has an entry for the rest."""
        work, rest = self._stages(goal)
        entry = struct("assertz", Struct(":-", (entry_head(_entry(goal), self.program), rest)))
        start = directive("initialization", conjoin([work, entry]))
        return self.text_in(None) + write_clause(start, self._syntax)

    def _stages(self, goal: Atom | Struct) -> tuple[Term, Term]:
        raise NotImplementedError

    def _preparation(self, goal: Atom | Struct) -> Term:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.text


class GeneratingExtension(_Staged):
    """A Prolog module whose `specialize/2` compiles the program for static values, at run time."""

    def __init__(self, annotated: Annotated, module: str) -> None:
        super().__init__(annotated, *generating_extension(annotated.annotations, module))
        self.module = module

    def residual(self, goal: str | Term) -> str:
        """The code that the module generates for the goal. It loads the program in SWI-Prolog."""
        from lpe.swi import Session

        with TemporaryDirectory() as folder, Session(self.text_in(None)) as session:
            path = Path(folder, "residual.pl")
            outcome = session.query(
                write_term(struct("write_residual", self._fitted(goal), Atom(str(path))))
            )
            if not outcome.answers:
                raise LpeError(f"the generating extension gave no residual: {outcome.detail}")
            return path.read_text("utf-8")

    def _stages(self, goal: Atom | Struct) -> tuple[Term, Term]:
        call = Var("Call")
        return struct("specialize", goal, call), call

    def _preparation(self, goal: Atom | Struct) -> Term:
        return conjoin([struct("drop_specialized", Var()), struct("specialize", goal, Var())])

    def __repr__(self) -> str:
        return f"<generating extension {self.module} for {self.annotated.pattern}>"


class DataSpecialization(_Staged):
    """The program with `loader(Static..., Cache)` and `reader(Cache, Dynamic...)`."""

    def __init__(self, annotated: Annotated) -> None:
        parts = splitting.split(annotated.annotations)
        super().__init__(annotated, parts.write, parts.kept)
        self.loader, self.reader, self.static = parts.loader, parts.reader, parts.static
        self._syntax = self.program.syntax

    def _load(self, goal: Atom | Struct, cache: Var) -> Term:
        return struct(self.loader, *[goal.args[at] for at in self.static], cache)

    def _stages(self, goal: Atom | Struct) -> tuple[Term, Term]:
        # A clause would build its own copy of the cache at each call.
        # The reader fills it in, which a check overlooks in a variable whose name starts with $.
        key, made, cache = Atom(f"${self.loader}"), Var("Made"), Var("Cache")
        dynamic = [arg for at, arg in enumerate(goal.args) if at not in self.static]
        return (
            conjoin([self._load(goal, made), struct("nb_setval", key, made)]),
            conjoin([struct("nb_getval", key, cache), struct(self.reader, cache, *dynamic)]),
        )

    def _preparation(self, goal: Atom | Struct) -> Term:
        return self._load(goal, Var())

    def __repr__(self) -> str:
        return f"<{self.loader} and {self.reader} for {self.annotated.pattern}>"


def annotate(
    program: Program | AnyPath,
    pattern: str | Term | None = None,
    annotations: Annotated | AnyPath | None = None,
) -> Annotated:
    """Analyses binding times for a pattern such as `match(s, d)`, or reads saved `annotations`."""
    program = as_program(program)
    if annotations is None:
        if pattern is None:
            raise LpeError("give a pattern, such as match(s, d), or annotations")
        return Annotated(analyze(program, [read_pattern(pattern, program)]))
    if not isinstance(annotations, Annotated):
        text = read_text(Path(annotations))
        found = editing.read_annotations(text, str(annotations), program)
        annotations = Annotated(found, annotations)
    elif annotations.program.text != program.text:
        raise LpeError("the annotations are of another program")
    if pattern is not None and shown(read_pattern(pattern, program)) != annotations.pattern:
        raise LpeError(f"the annotations are for another pattern, {annotations.pattern}")
    return annotations


def specialize_offline(
    program: Program | AnyPath,
    goals: Goals,
    pattern: str | Term | None = None,
    annotations: Annotated | AnyPath | None = None,
    fallback: bool = False,
) -> OfflineSpecialization:
    """Follows `annotations`, or those for `pattern`, or else those for the goals' own pattern."""
    program = as_program(program)
    terms = goals_for(program, [goals] if isinstance(goals, str | Term) else goals)
    start = time.perf_counter()
    found, inputs = None, []
    if pattern is not None or annotations is not None:
        annotated = annotate(program, pattern, annotations)
        found, program, inputs = annotated.annotations, annotated.program, annotated.inputs
    outcome = specializer.specialize(program, terms, fallback=fallback, annotations=found)
    result = OfflineSpecialization(outcome, time.perf_counter() - start)
    result.inputs = inputs
    return result


def cogen(
    program: Program | AnyPath,
    pattern: str | Term | None = None,
    annotations: Annotated | AnyPath | None = None,
    *,
    module: str | None = None,
) -> GeneratingExtension:
    """The generating extension for a pattern. That of `match/2` is the module `match_gen`."""
    annotated = annotate(program, pattern, annotations)
    (name, _), _ = annotated.annotations.patterns[0]
    if module in ("", "user", "system", annotated.program.module or "user") or is_known(module):
        raise LpeError(f"the generating extension needs a module of its own, not {module!r}")
    return GeneratingExtension(annotated, module or f"{name}_gen")


def split(program: Program | AnyPath, pattern: str | Term) -> DataSpecialization:
    """A loader for the arguments that the pattern marks `s`, and a reader for the others."""
    return DataSpecialization(annotate(program, pattern))


def break_even(result: Specialization | _Staged, query: str | Term) -> BreakEven:
    """After how many runs of the query a result of any of the four kinds has paid for itself."""
    if isinstance(result, _Staged):
        return result.break_even(query)
    term = read_goal(query, result.program)
    for goal in result.outcome.goals:
        if is_instance(term, goal):
            return BreakEven(result.seconds, *_race(result.program, result.residual, goal, term))
    raise LpeError("the query is not an instance of the goal")


def plot_break_even(results: Mapping[str, BreakEven]) -> Plot:
    from lpe.views.annotations import break_even_plot

    return break_even_plot(results)


def _entry(goal: Term) -> Term:
    """As a conjunction, the goal is asked of the other side through an entry of its own."""
    return Struct(",", (goal, TRUE))


def _race(program: Program, other: str, goal: Term, query: Term) -> tuple[float, float]:
    from lpe.swi import measure

    original, specialized = measure([program, other], [query], goals=[goal])
    if original.seconds is None or specialized.speedup is None:
        raise LpeError("the query cannot be timed: it must finish, and write no file")
    return original.seconds, original.seconds / specialized.speedup

"""The program as the engine sees it, with some dynamic predicates *frozen* at their clauses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lpe.program.clauses import Clause, Directive
from lpe.program.database import Database
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.terms import (
    FAIL,
    Indicator,
    indicator,
    most_general,
    struct,
)


@dataclass(frozen=True, eq=False)
class FrozenClauses:
    """The clauses that a dynamic predicate had at one moment."""

    predicate: Indicator
    clauses: tuple[Clause, ...]


def freeze(
    program: Program, dynamic: Iterable[Indicator], frozen: Mapping[Indicator, FrozenClauses]
) -> Program:
    """`dynamic` also has the predicates that came into being at run time."""
    items = [
        item
        for item in program.items
        if isinstance(item, Directive) or indicator(item.head) not in frozen
    ]
    database = Database(program)
    for key, snapshot in frozen.items():
        module = database.address(key)[0]
        items += [
            Clause(struct(key[0], *clause.head.args), database.link(clause.body, module))
            for clause in snapshot.clauses or [Clause(most_general(key), FAIL)]
        ]
    unknown = (key for key in dynamic if not database.is_users(key))
    opaque = dict.fromkeys(unknown, Opaque.DYNAMIC) | program.opaque
    opaque = {key: why for key, why in opaque.items() if key not in frozen}
    return replace(program, items=tuple(items), opaque=opaque)


class ClauseLog(dict[Indicator, list[Clause]]):
    """Stands in for `Program.predicates`, and notes whose clauses are asked for: in unfolding, in
    a static search or in an analysis, whether or not any matches."""

    def __init__(self, program: Program) -> None:
        super().__init__(program.predicates)
        self.asked: dict[Indicator, None] = {}
        self.program = replace(program)
        vars(self.program)["predicates"] = self

    def __getitem__(self, key: Indicator) -> list[Clause]:
        self.asked[key] = None
        return super().__getitem__(key)

    def get(self, key: Indicator, default: Any = None, /) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

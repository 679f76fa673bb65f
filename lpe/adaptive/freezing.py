"""The program as the engine sees it, with some dynamic predicates *frozen* at their clauses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lpe.program import builtins
from lpe.program.clauses import Clause, Directive
from lpe.program.database import Database
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.syntax.reserved import split_name
from lpe.terms import (
    FAIL,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    indicator,
    most_general,
    struct,
    subterms,
)

_UPDATES = {"assert", "asserta", "assertz", "retract", "retractall"}
_CONTROL = {
    "call", "findall", "forall", "once", "ignore", "not", "catch", "bagof", "setof", "phrase",
    "call_dcg", "apply", "^", "!",
}  # fmt: skip
_PURE_LIBRARIES = {
    "aggregate", "apply", "assoc", "dcg/basics", "dcg/high_order", "error", "heaps", "lists",
    "occurs", "ordsets", "pairs", "rbtrees", "solution_sequences", "sort", "ugraphs", "yall",
}  # fmt: skip
_HARMLESS = {
    "nl", "write", "writeln", "writeq", "write_canonical", "write_term", "put_char", "tab",
    "flush_output", "format", "with_output_to", "term_to_atom", "term_string", "atom_to_term",
    "nb_setval", "b_setval", "nb_getval", "b_getval", "flag", "gensym", "get_time", "random",
    "random_between", "random_member", "halt", "dif", "assertion", "clause", "predicate_property",
}  # fmt: skip
"""Their effects leave the clauses alone."""
_UNREPEATABLE = {"random", "random_float", "cputime", "realtime"}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The clauses that a dynamic predicate had at one moment."""

    predicate: Indicator
    clauses: tuple[Clause, ...]


def freeze(
    program: Program, dynamic: Iterable[Indicator], frozen: Mapping[Indicator, Snapshot]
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


class Consulted(dict[Indicator, list[Clause]]):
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


class Effects(Reach):
    """What some code may do. `updated` has the predicates that it may change, and `unknown` is a
    goal that may change any. It is `repeatable` if running it again gives the same, unnoticed."""

    def __init__(self, database: Database) -> None:
        self.updated: dict[Indicator, None] = {}
        self.repeatable = True
        super().__init__(database, enters_libraries=True)

    def _visit(self, goal: CallableTerm) -> None:
        key = indicator(goal)
        module, name = split_name(goal.name)
        name = name.removeprefix(builtins.RESERVED)
        if key in self.known or key in self.database.declared or not self.database.is_library(key):
            super()._visit(goal)
            if key in self.libraries:
                self.repeatable, self.unknown = False, self.unknown or goal
            return None
        builtin = builtins.lookup((name, key[1]))
        if builtin is None:
            return super()._visit(goal)
        if name in _UPDATES and len(goal.args) == 1:
            self.repeatable = False
            fact = goal.args[0]
            if isinstance(fact, Atom | Struct) and fact.name not in (":-", "=>", ":"):
                linked = self.database.link(fact, module)
                self.updated[indicator(linked if isinstance(linked, CallableTerm) else fact)] = None
            else:
                self.unknown = self.unknown or goal
            return None
        home = builtins.home((name, key[1]))
        if builtin.effects and name not in _CONTROL and home not in _PURE_LIBRARIES:
            self.repeatable = False
            if name not in _HARMLESS:
                self.unknown = self.unknown or goal
        self.repeatable &= not any(map(_is_unrepeatable, subterms(goal)))
        return super()._visit(goal)


def _is_unrepeatable(term: Term) -> bool:
    return isinstance(term, Atom | Struct) and term.name in _UNREPEATABLE

"""Which terms may be changed in place, where a pattern stands for the goal.

The static values come later, so the flow analysis can only say at which places in them a compound
term would be changed. Generated code looks there, and runs the original if it finds one.
"""

from __future__ import annotations

from lpe.offline.forms import Forms
from lpe.offline.patterns import Entry
from lpe.offline.types import STATIC, Type, as_term
from lpe.program.analysis.effects import Purity
from lpe.program.analysis.graphs import reachable
from lpe.program.calls import calls_in
from lpe.program.clauses import Clause
from lpe.program.database import Database
from lpe.program.flow import ANY, Field, Flow, Region
from lpe.program.hazards import Hazards
from lpe.program.lending import Lending
from lpe.program.mutation import hiding
from lpe.syntax.reserved import is_hidden
from lpe.terms import (
    CONS,
    FAIL,
    CallableTerm,
    Int,
    Struct,
    Term,
    Var,
    conjoin,
    most_general,
    struct,
    subterms,
)


class Mutation:
    def __init__(self, database: Database, entry: Entry, hazards: Hazards) -> None:
        (name, _), pattern = entry
        self._static: list[Var] = []
        self._spines: list[Term] = []
        self._goal = struct(name, *map(self._stand_in, pattern))
        goals = [self._goal, *self._spines]
        changed = Flow(database, goals, hazards.opened, self._static) if hazards.mutation else None
        self.flow = Lending(database, goals, self._static).mark(hazards.lent, changed)

    def _stand_in(self, type_: Type) -> Term:
        """For `list(d)` it is a variable `L`, with the goal `L = [_|L]`."""
        if type_.kind == "shape":
            parts = tuple(map(self._stand_in, type_.args))
            return Struct(type_.name, parts) if parts else as_term(type_)
        var = Var()
        if type_.kind == "list":
            cell = Struct(CONS, (self._stand_in(type_.args[0]), var))
            self._spines.append(Struct("=", (var, cell)))
        if type_.kind == "list" or type_ == STATIC:
            self._static.append(var)
        return var

    def test(self, name: str) -> list[Clause]:
        """The clauses of `name(0, Goal)`, which holds if a part of the goal may be changed.

        name(0, T) :- compound(T), T = run(_, X), name(1, X).
        name(1, T) :- compound(T).
        """
        regions = reachable([self.flow.region(self._goal)], lambda r: self._inside(r).values())
        numbers = {region: Int(number) for number, region in enumerate(regions)}
        clauses = []
        for region in regions:
            whole, part = Var("Term"), Var("Part")
            head, compound = struct(name, numbers[region], whole), struct("compound", whole)
            if region.mutable:
                clauses.append(Clause(head, compound))
            for field, inner in self._inside(region).items():
                goals = compound, _selection(field, whole, part), struct(name, numbers[inner], part)
                clauses.append(Clause(head, conjoin(goals)))
        return clauses or [Clause(most_general((name, 2)), FAIL)]

    def _inside(self, region: Region) -> dict[Field, Region]:
        fields = {} if region.mutable else region.fields
        return {at: inner.root for at, inner in fields.items() if self.flow.is_involved(inner)}


def _selection(field: Field, whole: Var, part: Var) -> Term:
    if field == ANY:
        return struct("arg", Var(), whole, part)
    name, arity, at = field
    return struct("=", whole, struct(name, *[part if i == at else Var() for i in range(arity)]))


def careful_forms(flow: Flow) -> Forms:
    """Of the clauses that online specialisation uses too, in which mutable terms are hidden."""
    forms = Forms(Database(flow.database.program, hiding(flow)))
    forms.purity = _CarefulPurity(forms.database, flow)
    return forms


class _CarefulPurity(Purity):
    def __init__(self, database: Database, flow: Flow) -> None:
        super().__init__(database)
        self.flow = flow

    def is_pure(self, goal: Term) -> bool:
        """Running `new(C)` early would make a static value of the `count(0)` that it gives."""
        if not isinstance(goal, CallableTerm) or any(map(is_hidden, subterms(goal))):
            return False
        calls = calls_in([goal], self.database.modes)
        return not any(map(self.flow.passes_mutable, calls)) and super().is_pure(goal)

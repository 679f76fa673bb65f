"""Which terms code that lpe cannot see may change in place.

A plug-in's clause, or a goal that a query supplies, could call `setarg/3` on anything that it gets:

    p(Goal, R) :- S = count(0), call(Goal, S), arg(1, S, R).

So a *record* such as `count(0)` is treated like any other mutable term. Two things keep that from
making run-time values of an interpreter's data. The record must reach unseen code in the generated
clauses too, where closures and library calls have been unfolded. And what steers the program is
no record: the lists that it walks, and the syntax that it dispatches on (see `roles.py`).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from lpe.program import builtins
from lpe.program.analysis.graphs import reachable
from lpe.program.clauses import Clause
from lpe.program.control import subgoals
from lpe.program.database import Database
from lpe.program.flow import Flow, Region
from lpe.program.hazards import Hazards
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.program.roles import UNNAMED, Roles
from lpe.program.unseen import Unseen, parts_of
from lpe.terms import Term, Var, indicator, variables


def lent_records(
    reach: Reach, source: Callable[[], Lending], code: Sequence[Clause], lent: Collection[str]
) -> Hazards:
    """`reach` is of the generated `code`, in which the records named `lent` are mutable already.
    Most runs never need the analysis of the `source`."""
    database, answers = reach.database, _changes_terms(reach.database.program)
    if reach.unknown is None and not reach.is_open and not answers:
        return Hazards()
    heads = [c.head for c in code if indicator(c.head) in reach.entries]
    residual = Unseen(database, heads, code)
    given = [arg for head in heads for arg in head.args]
    regions = residual.within_reach([*residual.handed, *(given if answers else ())])
    regions.update(map(residual.region, given if residual.runs_any else ()))
    # The forms that such a record is matched against do not go where it goes.
    regions -= {region for term, region in residual.compounds() if term.name in lent}
    names = {term.name for term, region in residual.compounds() if region in regions}
    if not names:
        return Hazards()
    lending = source()
    names |= {UNNAMED} if names - lending.written else set()
    return Hazards(lent=frozenset(names & lending.records.keys()))


def _changes_terms(program: Program) -> bool:
    """Whether any of its code does, which a caller may then run on the goal's answers."""
    return any((b := builtins.lookup(key)) and b.hazard == "mutation" for key in program.functors)


class Lending:
    """`records` has the terms of the text that may be so changed, by their names. The `static`
    variables of the goals stand for values that are given later."""

    def __init__(
        self, database: Database, goals: Sequence[Term], static: Collection[Var] = ()
    ) -> None:
        self.flow = flow = Unseen(database, goals)
        self.written = {term.name for term, _ in flow.compounds()}
        roles = Roles(flow, goals)
        # A term that is written in the call itself is not seen again.
        reused = [term for term in flow.handed if id(term) in flow.reused]
        handed = [*variables(*flow.handed), *reused]
        direct = {*map(flow.region, handed)}
        regions = {*reachable(direct, parts_of), *filter(roles.is_plain, flow.within_reach(handed))}
        regions |= _through_the_caller(roles, goals)
        regions -= {*roles.programs(), *reachable(map(flow.region, static), parts_of)}
        self.records: dict[str, list[Term]] = {}
        for region, terms in roles.terms.items():
            if region in regions and roles.is_record(region, region in direct):
                for term, name in terms:
                    self.records.setdefault(name, []).append(term)

    def mark(self, names: Collection[str], beside: Flow | None) -> Flow:
        """A flow in which these records are mutable, and all that is in the one `beside` it."""
        self.flow.lend(names, (term for name in names for term in self.records.get(name, ())))
        if beside is not None:
            beside.also = self.flow
        return beside or self.flow


def _through_the_caller(roles: Roles, goals: Sequence[Term]) -> set[Region]:
    flow, found = roles.flow, set[Region]()
    given = {*map(flow.region, variables(*goals))}
    if flow.runs_any:  # It may have given that code its own arguments: p(bump(S), S).
        found.update(filter(roles.is_plain, (given & _used_twice(flow)) - roles.in_heads))
    if _changes_terms(flow.database.program):
        # Of the answers, only what is made in one place and passed on can come to be copied.
        answers = reachable(given, parts_of)
        found.update(region for region in answers if len(roles.terms.get(region, ())) == 1)
    return found


def _used_twice(flow: Unseen) -> set[Region]:
    """The regions of the variables that two goals of one clause have."""
    bodies = (clause.body for key in flow.parameters for clause in flow.clauses(key))
    found: set[Region] = set()
    for body in bodies:
        uses = Counter(var for goal in subgoals(body) for var in variables(goal))
        found.update(flow.region(var) for var, count in uses.items() if count > 1)
    return found

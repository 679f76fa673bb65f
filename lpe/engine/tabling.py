"""Tabled versions: `holds(route(X, Y))` becomes `holds_route(X, Y)`, with a table of its own.

Such a call goes to global control alone, and is unfolded only at the root of its own tree. Two
versions may overlap, and so compute a table twice or complete it at another moment. No program can
tell if their code is pure, and prunes no table that may be incomplete. That is checked on the
finished code, since an interpreter's source may call anything.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from lpe.engine.code import Code, If, Meta, blocks, goals_in
from lpe.engine.goals import Goal
from lpe.engine.identity import LARGE_TERM
from lpe.engine.record import BodyLiteral, Node, Run
from lpe.engine.store import Store
from lpe.program.analysis.effects import Purity
from lpe.program.analysis.graphs import components, reachable, transposed
from lpe.program.calls import calls_in
from lpe.program.clauses import Directive, bodies_of
from lpe.program.loading.directives import declarations, parse_indicator
from lpe.program.opacity import Opaque
from lpe.program.rules import Procedure
from lpe.terms import CUT, CallableTerm, Indicator, Number, Struct, Term, Var, indicator, variables

MOST_VARIABLES = 200

_TABLE_WORDS = """
    abolish_module_tables abolish_monotonic_tables abolish_nonincremental_tables abolish_table_call
    abolish_table_pred abolish_table_subgoals answer_count_restraint call_delays
    call_residual_program current_table current_trie get_call get_calls get_calls_for_table
    get_residual get_returns get_returns_for_call max_answers_for_subgoal max_table_answer_size
    max_table_subgoal_size not_exists table_incremental table_monotonic table_shared
    table_statistics table_subsumptive tnot undefined untable
"""
"""The predicates and flags that look at tables, or change how they work."""


class TablesRefused(Exception):
    """One more predicate keeps its own table, and the run must be done again."""


class Tables:
    """Which tabled predicates get versions. It lasts from one attempt to the next."""

    def __init__(self, purity: Purity) -> None:
        self.purity, self.database = purity, purity.database
        self.refused: dict[Indicator, str] = {}
        """For a predicate that keeps its own table, the reason."""
        self._procedures: dict[Indicator, Procedure | None] = {}
        self._reaching: dict[Indicator, bool] = {}

    @property
    def exist(self) -> bool:
        modules = self.database.program.modules.read.values()
        return any(Opaque.TABLED in why for each in modules for why in each.opaque.values())

    def procedure(self, key: Indicator) -> Procedure | None:
        """The rules of a tabled predicate that may have versions."""
        procedure = self._plain_rules(key)
        return None if key in self.refused else procedure

    def rules(self, key: Indicator) -> Procedure | None:
        """Those that a static search may run. It would not see that a term is changed later."""
        return None if key in self.database.careful else self._plain_rules(key)

    def _plain_rules(self, key: Indicator) -> Procedure | None:
        if key not in self._procedures:
            plain = self.database.why_kept(key) == Opaque.TABLED and self._is_plain(key)
            clauses = self.database.clauses(key) if plain else None
            self._procedures[key] = self.database.prepare(key, clauses)
        return self._procedures[key]

    def are_reached_by(self, start: Indicator) -> bool:
        """Whether it is tabled, or one of the user's that leads to a table."""
        if start not in self._reaching:
            graph = {key: self._callees(key) for key in reachable([start], self._callees)}
            ends = [key for key in graph if self._reaching.get(key) or self._is_declared(key)]
            self._reaching |= dict.fromkeys(graph, False)
            self._reaching |= dict.fromkeys(reachable(ends, transposed(graph).__getitem__), True)
        return self._reaching[start]

    def _callees(self, key: Indicator) -> list[Indicator]:
        database = self.database
        clauses = database.is_users(key) and key not in self._reaching and database.clauses(key)
        calls = calls_in(bodies_of(clauses or ()), database.modes, database.link)
        return [callee for callee in map(indicator, calls) if database.is_users(callee)]

    def _is_declared(self, key: Indicator) -> bool:
        found = self.database.definition(key)
        return found is not None and Opaque.TABLED in found.opaque

    def _is_plain(self, key: Indicator) -> bool:
        module, name, arity = self.database.address(key)
        own = self.database.program.modules.read.get(module)
        goals = (item.goal for item in (own.items if own else ()) if isinstance(item, Directive))
        found = (each for goal in goals if goal for each in declarations(goal, module) or ())
        about = [each for _, named, each in found if named == (name, arity)]
        about = [each for each in about if each.name in ("table", "meta_predicate")]
        if len(about) != 1 or parse_indicator(about[0].args[0]) is None:
            self.refused[key] = "not by a plain `:- table Name/Arity`"
        elif self._obstacle:
            self.refused[key] = f"the program {self._obstacle}"
        return key not in self.refused

    @cached_property
    def _obstacle(self) -> str | None:
        names = {name for name, _ in self.database.program.functors}
        found = sorted(names.intersection(_TABLE_WORDS.split()))
        if not found and self.purity.names_volatile:
            return "names a function whose value changes"
        return f"names {found[0]}" if found else None

    def is_tabled(self, atom: Term) -> bool:
        return isinstance(atom, CallableTerm) and self.procedure(indicator(atom)) is not None

    def is_table(self, node: Node) -> bool:
        if len(node.atoms) > 1 or not self.is_tabled(atom := node.atoms[0]):
            return False
        return node.parent is not None or (type(atom) is Struct and _has_static(atom.args))

    def wants(self, args: Iterable[Term], caller: Node) -> bool:
        """Within a version every call needs one, as the original would not be checked."""
        return _has_static(args) or any(map(self.is_table, chain([caller], caller.branch)))

    def covering(self, goal: Goal, run: Run) -> Goal:
        """A version that covers the call serves it, so that they fill one table."""
        earlier = (node.goal for node in run.comparable.get(goal.skeleton, ()))
        return next((each for each in earlier if each.stands_for(goal)), goal)

    def checked(self, run: Run) -> list[Node]:
        """The tabled versions that the goals reach. Raises `TablesRefused` if one will not do."""
        if not any(self._procedures.values()):
            return []
        graph, count = _call_graph(run), len(self.refused)
        tables = set(filter(self.is_table, graph))
        by_name, faults = {node.name: node for node in graph}, dict[Node, str]()
        for nodes in reversed(components(graph)):
            names = {node.name for node in nodes} if tables.intersection(nodes) else set()
            found = (self._fault(node, by_name, names) for node in nodes)
            below = (faults.get(callee) for node in nodes for callee in graph[node])
            if fault := next(filter(None, chain(found, below)), None):
                faults |= dict.fromkeys(nodes, fault)
        for node in graph:
            atom = node.atoms[0]
            if node in tables and node in faults and isinstance(atom, CallableTerm):
                self.refused[indicator(atom)] = faults[node]
        if len(self.refused) > count:
            raise TablesRefused
        return [node for node in graph if node in tables]

    def _fault(self, node: Node, versions: dict[str, Node], incomplete: set[str]) -> str | None:
        results = node.success.results if node.success else ()
        if len(node.goal.inputs) + len(results) > MOST_VARIABLES and incomplete:
            return "a version would have too many arguments"
        if any(goal.name in incomplete for goal in _enclosed(node.code)):
            return "it may cut, negate or collect a table that is not complete"
        for goal in _kept(node.code, versions):
            if goal is not CUT and not self.purity.is_pure(goal):
                return f"it may call {goal.name}/{len(goal.args)}, which is not known to be pure"
        return None


def tabled_goal(literal: BodyLiteral, store: Store) -> Goal:
    """Each mode would have a table of its own, so only the variables of large static data, such as
    a list of rules, stay fresh. All are outputs, or two answers could become one."""
    atom = store.resolve(literal.term)
    assert isinstance(atom, CallableTerm)
    large = (variables(arg) for arg in atom.args if arg.size >= LARGE_TERM)
    fresh = [var for found in large if all(map(store.is_fresh, found)) for var in found]
    return Goal([atom], [literal.site], fresh, fresh)


def _has_static(args: Iterable[Term]) -> bool:
    """A call with nothing static but numbers gains little."""
    return any(not isinstance(arg, Var | Number) for arg in args)


def _call_graph(run: Run) -> dict[Node, list[Node]]:
    by_name = {node.name: node for node in run.nodes}

    def callees(node: Node) -> list[Node]:
        return [by_name[goal.name] for goal in goals_in(node.code) if goal.name in by_name]

    live = reachable((root.node for root in run.roots if root.node), callees)
    return {node: callees(node) for node in live}


def _enclosed(code: Code) -> Iterator[CallableTerm]:
    """The goals whose answers do not just flow on: in a condition, a meta-call or near a cut."""
    if any(goal is CUT for goal in goals_in(code)):
        yield from goals_in(code)
    pending = list(code)
    for each in pending:
        if type(each) is Meta:
            yield from goals_in([each])
        elif type(each) is If:
            yield from goals_in(each.condition)
        pending += chain.from_iterable(blocks(each))


def _kept(code: Code, versions: dict[str, Node]) -> Iterator[CallableTerm]:
    """The goals that are no calls of versions. Of the meta-calls, those that do more than call."""
    pending = list(code)
    for each in pending:
        pending += chain.from_iterable(blocks(each))
        if isinstance(each, CallableTerm) and each.name not in versions:
            yield each
        elif type(each) is Meta and each.name not in ("findall", "bagof", "setof"):
            yield next(goals_in([each]))

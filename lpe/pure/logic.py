"""What a literal means in logic: how it resolves, when it can be evaluated, and when it fails."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from lpe.engine.context import Context
from lpe.engine.costs import work_of
from lpe.engine.store import instantiate
from lpe.program.clauses import Clause
from lpe.program.control import as_body, if_then_else, is_control, subgoals, with_arguments
from lpe.program.knowledge import NOTHING_KNOWN, UNBOUND, Knowledge, kind_of
from lpe.program.rules import Procedure, Rule, Site
from lpe.syntax import GrammarError, translate_body
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    CallableTerm,
    Indicator,
    Struct,
    Substitution,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    is_variant,
    substitute,
    symbol,
    unifiable,
    unify,
    variables,
    variant_key,
)

Kind = Literal["call", "built-in", "negation", "meta-call", "impure"]

_DECLARATIVE = {
    0: "true fail false",
    1: "atom atomic callable compound float integer number string is_list",
    2: r"= \= == \== dif unify_with_occurs_check @< @=< @> @>= is =:= =\= < =< > >= succ =.. "
    "atom_chars atom_codes atom_length atom_number char_code number_chars number_codes "
    "atom_string atomic_list_concat string_chars string_codes string_length "
    "length keysort msort sort",
    3: "compare plus between functor arg atom_concat string_concat atomic_list_concat",
    5: "sub_atom sub_string",
}
DECLARATIVE = {(name, arity) for arity, names in _DECLARATIVE.items() for name in names.split()}
"""Built-ins that stand for a relation, once their arguments are instantiated enough."""
GROUND_NEGATION, OPEN_NEGATION = 2_000, 30
"""The most steps in the subsidiary tree of a negation. With variables, it is often infinite."""


class Way(NamedTuple):
    """One way to solve a literal: apply the `unifier`, and put `body` in the literal's place."""

    unifier: Substitution
    body: Sequence[Term] = ()
    rule: Rule | None = None

    def applied(self, goals: Sequence[Term], at: int) -> list[Term]:
        return [substitute(g, self.unifier) for g in (*goals[:at], *self.body, *goals[at + 1 :])]

    def sites(self, replaced: Site | None) -> list[Site | None]:
        """Where each literal of the body stands in the source. lpe's own clauses have no place."""
        if self.rule is None or self.rule.clause.position is None:
            return [replaced] * len(self.body)
        sites = [replaced] * (len(self.body) - len(self.rule.goals))
        index = 0
        for goal in self.rule.goals:
            sites.append(Site(self.rule.clause, index))
            index += sum(1 for _ in subgoals(goal))
        return sites


def resolving(atom: CallableTerm, head: Term, body: Sequence[Term]) -> Way | None:
    """With a clause that has been renamed apart."""
    if (unifier := unify(atom, head)) is not None:
        return Way(unifier, body)
    if not unifiable(atom, head):
        return None
    # Only the occurs check fails. Prolog makes none, so the equations are left to it.
    assert type(head) is Struct
    return Way({}, [*(Struct("=", pair) for pair in zip(atom.args, head.args, strict=True)), *body])


def _passed(head: Term, atom: Term) -> Substitution:
    """The head's variables that only name a part of the call. They need no occurs check and no
    place in the unifier, either of which would walk an accumulator at each step."""
    renaming: Substitution = {}
    pairs = [(head, atom)]
    while pairs:
        pattern, term = pairs.pop()
        if type(pattern) is Var:
            renaming.setdefault(pattern, term)
        elif type(pattern) is Struct and type(term) is Struct and not pattern.ground:
            pairs += reversed([*zip(pattern.args, term.args, strict=False)])
    return renaming


def _procedure(head: Struct, *bodies: Term) -> Procedure:
    return Procedure([Rule(Clause(head, body), n, head, body) for n, body in enumerate(bodies, 1)])


_IF, _THEN, _ELSE = Var("If"), Var("Then"), Var("Else")
_IF_THEN = Struct("->", (_IF, _THEN))
_OR = _procedure(Struct(";", (_THEN, _ELSE)), _THEN, _ELSE)
_ONE_WAY = _procedure(_IF_THEN, conjoin([_IF, _THEN]))
_TWO_WAYS = _procedure(
    Struct(";", (_IF_THEN, _ELSE)), conjoin([_IF, _THEN]), conjoin([Struct("\\+", (_IF,)), _ELSE])
)
"""Control constructs as predicates. A condition that only tests has no answers to cut away."""


class _AllUnbound:
    def is_fresh(self, var: Var) -> bool:
        return True

    def kind(self, term: Term) -> int:
        return UNBOUND if type(term) is Var else kind_of(term)


_ALL_UNBOUND = _AllUnbound()


class Logic:
    def __init__(self, context: Context) -> None:
        self.database = context.database
        self.counts = context.counts
        self.indexed = context.indexed
        self.refuting: set[Rule] = set()
        """The rules that have shown a negation to be false."""
        self._kinds: dict[Indicator, Kind] = {("\\+", 1): "negation", (",", 2): "meta-call"}
        self._waiting: set[tuple[Term, Knowledge]] = set()
        """Built-ins that are not instantiated enough. A long goal shows them at every step."""
        self._dead: dict[Hashable, bool] = {}
        # Each call of a long goal is asked about again for each clause of every other.
        self._is_dead = lru_cache(maxsize=4096)(self._looks_dead)
        self._negations: dict[Hashable, list[Way] | None] = {}
        self._fuel = 0

    def kind(self, literal: Term) -> Kind:
        if not isinstance(literal, CallableTerm):
            return "impure"
        if parts := if_then_else(literal):
            return (
                "call"
                if not parts[3] and all(map(self._is_test, conjuncts(parts[0])))
                else "impure"
            )
        key = indicator(literal)
        if key not in self._kinds:
            self._kinds[key] = "call"  # As a library's recursive calls are to see it.
            self._kinds[key] = self._kind(key)
        return self._kinds[key]

    def _is_test(self, goal: Term) -> bool:
        if not isinstance(goal, CallableTerm) or self.kind(goal) != "built-in":
            return False
        builtin = self.database.builtin(indicator(goal))
        return builtin is not None and builtin.semidet and not builtin.binds

    def _kind(self, key: Indicator) -> Kind:
        database = self.database
        if key == (";", 2):
            return "call"
        if not database.is_library(key):
            return "call" if database.procedure(key) else "impure"
        if key in DECLARATIVE:
            return "built-in"
        if key == ("not", 1):
            return "negation"
        if (key[0] == "call" and key[1]) or key in (("phrase", 2), ("phrase", 3)):
            return "meta-call"
        procedure = database.procedure(key)
        goals = [rule.body for rule in procedure.rules] if procedure else []
        for goal in goals:
            if type(goal) is Struct and is_control(goal):
                goals += goal.args
        return "call" if procedure and "impure" not in map(self.kind, goals) else "impure"

    def rules(self, atom: Term) -> list[Rule]:
        assert isinstance(atom, CallableTerm)
        procedure = _OR if is_control(atom) else self.database.procedure(indicator(atom))
        if if_then_else(atom):
            procedure = _ONE_WAY if atom.name == "->" else _TWO_WAYS
        assert procedure is not None
        return procedure.candidates([symbol(arg) for arg in atom.args])

    def resolve(self, atom: Term) -> Iterator[Way]:
        """A way for each clause whose head unifies with the call."""
        assert isinstance(atom, CallableTerm)
        walked = sum(arg.size for arg in atom.args if not arg.ground)
        for rule in self.rules(atom):
            self.counts.steps += 2 + min(walked // 32, 32)
            renaming = _passed(rule.head, atom)
            head, *body = (instantiate(term, renaming) for term in (rule.head, *rule.goals))
            if way := resolving(atom, head, body):
                yield way._replace(rule=rule)

    def evaluate(
        self, literal: Term, before: Callable[[], list[Term]] | None = None
    ) -> list[Way] | None:
        """One way, or none, that is right for every instance of the literal. None for a call, and
        for a literal that is not yet instantiated enough. `before` gives the head and the literals
        to its left, if they are known."""
        kind = self.kind(literal)
        if kind == "impure":
            return []  # `purity` has shown that no query gets this far.
        assert isinstance(literal, CallableTerm)
        if kind == "meta-call":
            body = self.called(literal)
            return None if body is None else [Way({}, conjuncts(body))]
        if kind == "negation":
            return self._negation(Struct("call", literal.args))
        if kind != "built-in":
            return None
        ways = self._unless_waiting(literal, NOTHING_KNOWN)
        if ways is None and before and not self._is_test(literal) and literal.name != "dif":
            # `atom_codes(ab, X)` also holds for `X = [a, b]`. Only if nothing can have bound `X` is
            # it the same as `X = [97, 98]`.
            ways = self._unless_waiting(literal, _ALL_UNBOUND)
            if ways is not None and not set(variables(literal)).isdisjoint(variables(*before())):
                return None
        return ways

    def called(self, literal: CallableTerm) -> Term | None:
        """The goal of a meta-call, if it is known."""
        body: Term | None = literal
        if literal.name == "phrase":
            grammar, before, after = (*literal.args, NIL)[:3]
            try:
                body = None if type(grammar) is Var else translate_body(grammar, before, after)
            except GrammarError:
                return None
        elif not is_control(literal):
            body = with_arguments(literal.args[0], literal.args[1:])
        return body and as_body(self.database.link(body))

    def negated(self, literal: Term) -> Term:
        assert type(literal) is Struct
        inside = as_body(literal.args[0])
        if type(inside) is Struct and self.kind(inside) == "meta-call":
            return self.called(inside) or inside
        return inside

    def _unless_waiting(self, literal: CallableTerm, known: Knowledge) -> list[Way] | None:
        ways = None if (literal, known) in self._waiting else self._built_in(literal, known)
        if ways is None:
            self._waiting.add((literal, known))
        return ways

    def _built_in(self, literal: CallableTerm, known: Knowledge) -> list[Way] | None:
        key = indicator(literal)
        if key == ("=", 2):
            unifier = unify(*literal.args)
            return (
                [Way(unifier)] if unifier is not None else None if unifiable(*literal.args) else []
            )
        if not literal.args:
            return [Way({})] if literal.name == "true" else []
        builtin = self.database.builtin(("\\==", 2) if key == ("dif", 2) else key)
        if builtin is None or builtin.evaluate is None or self.database.may_see_layout(literal):
            return None
        result = builtin.evaluate(literal.args, known)
        self.counts.steps += work_of(literal, builtin, result, self.indexed) // 16
        if result and (parts := if_then_else(result)) and conjuncts(parts[2])[-1:] == [FAIL]:
            result = conjoin(parts[:2])  # The other branch only raises an error, or fails.
        if result is None or not all(map(_is_plain, goals := conjuncts(result))):
            return None
        return [] if FAIL in goals else [Way({}, goals)]

    def fails(self, goals: Sequence[Term], lookahead: int) -> bool:
        """Whether the conjunction is seen to fail, within so many steps on any one of its calls."""
        for at, goal in enumerate(goals):
            if (ways := self.evaluate(goal)) is not None:
                return all(self.fails(way.applied(goals, at), lookahead) for way in ways)
        calls = (goal for goal in goals if lookahead and self.kind(goal) == "call")
        return any(self._is_dead(call, lookahead) for call in calls)

    def _looks_dead(self, atom: Term, lookahead: int) -> bool:
        key = variant_key(atom), lookahead
        if key not in self._dead:
            bodies = (way.applied([atom], 0) for way in self.resolve(atom))
            self._dead[key] = all(self.fails(body, lookahead - 1) for body in bodies)
        return self._dead[key]

    def _negation(self, goal: Term) -> list[Way] | None:
        key = variant_key(goal)
        if key not in self._negations:
            self._negations[key] = None  # For `p :- \+ p`.
            outermost = self._fuel == 0
            self._fuel = self._fuel or (GROUND_NEGATION if goal.ground else OPEN_NEGATION)
            self._negations[key] = self._subsidiary_tree(goal)
            self._fuel = 0 if outermost else self._fuel
        return self._negations[key]

    def _subsidiary_tree(self, goal: Term) -> list[Way] | None:
        """A negation is true if its goal fails, and false if that succeeds and binds nothing."""
        branches: list[tuple[Term, list[Term], tuple[Rule, ...]]] = [(goal, [goal], ())]
        while branches and self._fuel > 1:
            self._fuel -= 1
            answer, goals, used = branches.pop()
            if not goals and is_variant(answer, goal):
                self.refuting.update(used)
                return []
            ways = None
            if goals:
                is_call = self.kind(goals[0]) == "call"
                ways = [*self.resolve(goals[0])] if is_call else self.evaluate(goals[0])
            if ways is None:
                return None
            for way in reversed(ways):
                rules = (*used, way.rule) if way.rule else used
                branches.append((substitute(answer, way.unifier), way.applied(goals, 0), rules))
        return None if branches else [Way({})]


def _is_plain(goal: Term) -> bool:
    return goal is TRUE or goal is FAIL or arguments(goal, "=", 2) is not None

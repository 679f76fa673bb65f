"""The branches that unfolding a literal would give, less those that certainly fail.

Clauses, disjunctions and if-then-else all come to the same thing: a list of alternatives, of which
a guarded one cuts off the later ones when its guard succeeds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from lpe.engine.code import equation
from lpe.engine.context import Context
from lpe.engine.faithful.branches import Placed
from lpe.engine.faithful.search import Search
from lpe.engine.record import BodyLiteral, Proof
from lpe.engine.store import Store, Unsolved, instantiate, is_joined
from lpe.program.builtins import structure
from lpe.program.builtins.goals import disjoin
from lpe.program.control import confine_cuts, has_cut, if_then_else, is_control, subgoals
from lpe.program.knowledge import TYPE_TESTS
from lpe.program.rules import Rule, Site
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Int,
    Number,
    Struct,
    Substitution,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    match,
    substitute,
    symbol,
    variables,
)

MOST_ROWS = 40
"""The cases into which one guard may be split."""
MOST_SUPPOSED = 400
"""The calls that the search for them may make on a supposition, as in a walk up a hierarchy."""
MOST_NUMBERS = 8
"""The same, if they differ only in a number."""
MOST_SHAPES = 160
"""The branches for shapes that one guard may get in a run. Nested guards would multiply them."""
STEPS_IN_VAIN = 20_000
"""The steps that searches for such cases may waste before their share is looked at."""
LONGEST_LOOKUP = 3
"""The first goals of a guard that may together make up a look in a table."""

LATEST_LOOKUP = 4
"""The first goals of a guard at which one may start."""


class Alternative(NamedTuple):
    """With a `rule`, the guard and the rest are the rule's own terms, still to be renamed.
    With an `answer`, the first `answered` goals of the guard are only unified with it, and
    then the `remaining` ones run, and after the guard the goal that `picks` its results. A rule's
    guard that is `undecided` may still be split."""

    guard: Placed | None
    rest: Placed
    rule: Rule | None = None
    label: str = ""
    soft: bool = False
    answered: int = 0
    answer: Term = TRUE
    proof: Proof = None
    remaining: Sequence[Term] = ()
    undecided: bool = False
    picks: Term = TRUE


def search(context: Context, store: Store) -> Search:
    rule = context.strategy.unfold
    return Search(context, store, rule.search, rule.lookahead)


def of_rules(
    context: Context, store: Store, goal: CallableTerm, rules: list[Rule]
) -> list[Alternative]:
    found, joins = [], False
    for rule in rules:
        guard, rest, _ = rule.parts
        outcome: bool | None = None
        undecided = False
        if len(rules) > 1 or guard or context.wakeups:
            mark = store.mark()
            renaming: Substitution = {}
            equations = store.unify_head(rule.head, goal, renaming, in_place=True)
            if equations is None:
                store.undo(mark)
                continue
            body = [instantiate(term, renaming) for term, _ in (rest if guard is None else guard)]
            if equations and context.wakeups:  # It wakes goals, whatever comes of the body.
                joins |= is_joined(equations)
            elif guard is not None:
                outcome = search(context, store).succeeds(body, bool(equations))
                undecided = outcome is None
            elif body:
                outcome = False if _is_doomed(context, store, body, rule.parts.branch_cut) else None
            store.undo(mark)
        if outcome is not False:
            found.append(Alternative(guard, rest, rule, undecided=undecided))
        if outcome:
            break
    if joins and len(found) > 1:  # No index would tell such heads apart.
        raise Unsolved
    return found


def with_split_guards(
    context: Context, store: Store, goal: CallableTerm, choices: list[Alternative]
) -> list[Alternative]:
    """This takes long searches, so it waits until the rules are certain to be unfolded here."""
    found = []
    for choice in choices:
        if not (choice.undecided and choice.rule):
            found.append(choice)
            continue
        mark, renaming = store.mark(), Substitution()
        store.unify_head(choice.rule.head, goal, renaming)
        parts = choice.guard or (), choice.rest
        guard, then = ([instantiate(term, renaming) for term, _ in part] for part in parts)
        found += _split(context, store, choice._replace(undecided=False), guard, then)
        store.undo(mark)
    return found


def _is_doomed(context: Context, store: Store, body: list[Term], cuts: bool) -> bool:
    """A cut in it could fail the whole choice, which is more than this branch."""
    lookahead = context.strategy.unfold.lookahead
    return not cuts and Search(context, store, 0, lookahead).succeeds(body, True) is False


def of_control(context: Context, store: Store, literal: BodyLiteral) -> list[Alternative]:
    goal, site = literal.term, literal.site
    own = site is not None and _is_source_of(site, goal)
    index = site.index if site else 0

    def placed(body: Term) -> Placed:
        nonlocal index
        goals = []
        for part in conjuncts(body) or [TRUE]:
            goals.append((part, Site(site.clause, index) if site and own else site))
            index += sum(1 for _ in subgoals(part))
        return goals

    parts = if_then_else(goal)
    if parts is None:
        branches = []
        while (sides := arguments(goal, ";", 2)) and if_then_else(goal) is None:
            branches.append(sides[0])
            goal = sides[1]
        ways = [(body, placed(body)) for body in [*branches, goal]]
        live = [way for body, way in ways if not _is_doomed(context, store, [body], has_cut(body))]
        return [Alternative(None, way, label="or") for way in live or [placed(FAIL)]]
    condition, then, otherwise, soft = parts
    condition = confine_cuts(condition)
    first = Alternative(placed(condition), placed(then), label="then", soft=soft)
    second = Alternative(None, placed(otherwise), label="else")
    mark = store.mark()
    outcome = search(context, store).succeeds([condition])
    store.undo(mark)
    if outcome is False:
        return [second]
    if outcome and not soft:
        return [first]
    goals = [goal for goal, _ in first.guard or ()]
    firsts = [first] if soft else _split(context, store, first, goals, conjuncts(then))
    return firsts if otherwise is FAIL else [*firsts, second]


def _split(
    context: Context, store: Store, choice: Alternative, guard: list[Term], then: list[Term]
) -> list[Alternative]:
    """The guard as one for each of its static results. In a large grammar most searches for those
    find nothing, so together they may take only half of the steps."""
    if not context.strategy.unfold.search or context.probing:  # A probe goes only up to a choice.
        return [choice]
    if context.steps_in_vain > max(STEPS_IN_VAIN, context.counts.steps // 2):
        return [choice]
    calls = (goal for goal in then if type(goal) is Struct and _is_steered(context, goal))
    passed = {store.deref(arg) for call in calls for arg in call.args if type(arg) is Var}
    before, choices = context.counts.steps, _by_answers(context, store, choice, guard, passed)
    for at in range(1, min(len(guard), LATEST_LOOKUP)) if passed else ():
        if choices == [choice]:
            choices = [_by_numbers(context, store, choice, guard, at, passed)]
    if choices == [choice]:
        context.steps_in_vain += context.counts.steps - before
    return choices


def _by_numbers(
    context: Context,
    store: Store,
    choice: Alternative,
    guard: list[Term],
    at: int,
    passed: set[Term],
) -> Alternative:
    """If the look in a table starts only `at` a later goal, the guard just numbers the rows. That
    takes a second lookup, so it is only for structures that are `passed` to a call:

    ( N > 0, row(K, V) -> T ; E )     ( N > 0, ( K = a, I = 1 ; K = b, I = 2 )
                                      -> ( I = 1, V = x ; I = 2, V = y ), T ; E )
    """
    guard, mark = [*map(store.resolve, guard)], store.mark()
    store.expose(conjoin(guard[:at]))
    new = [*filter(store.is_fresh, variables(*guard[at:]))]
    is_new = not set(new).isdisjoint(variables(guard[at]))
    cases = _by_answers(context, store, choice, guard[at:], passed) if is_new else []
    store.undo(mark)
    asked = [conjoin(guard[at : at + case.answered]) for case in cases]
    rows = [match(goal, case.answer) or {} for goal, case in zip(asked, cases, strict=True)]
    static = Struct("row", tuple(v for v in new if all(row.get(v, v).ground for row in rows)))
    taken = (row[var] for row in rows for var in variables(static) if var in passed)
    if len(cases) < 2 or Struct not in map(type, taken):
        return choice
    number = Var("Row")
    tests, picks = [], []
    for i, case in enumerate(cases):
        values = {var: rows[i][var] for var in variables(static)}
        goals = [equation(asked[i], case.answer), *case.remaining, *guard[at + case.answered :]]
        numbered = equation(number, Int(i))
        tests.append(substitute(conjoin([*goals, numbered]), values))
        picks.append(conjoin([numbered, equation(static, substitute(static, values))]))
    remaining = [*guard[:at], disjoin(tests)]
    return choice._replace(
        answered=len(guard), answer=conjoin(guard), remaining=remaining, picks=disjoin(picks)
    )


def _by_answers(
    context: Context, store: Store, choice: Alternative, guard: list[Term], passed: set[Term]
) -> list[Alternative]:
    """A guard that starts by looking in a table, as one guard a row: `( row(K, V) -> T ; E )`
    is `( K = a, V = 1 -> T ; K = b, V = 2 -> T ; E )`. Each copy of `T` knows its row.
    Type tests ahead of the look, as in `nonvar(K), row(K, V)`, are made again for each row."""
    fuel = context.strategy.unfold.search
    tests = [*takewhile(lambda goal: _is_type_test(context, store, goal), guard)]
    for count in range(len(tests) + 1, min(len(guard), len(tests) + LONGEST_LOOKUP) + 1):
        prefix = conjoin(guard[len(tests) : count])
        searcher = Search(context, store, fuel, 2 * MOST_ROWS)
        answers = searcher.answers(prefix, prefix, MOST_ROWS, True)
        if answers is None:
            break
        if len(answers) > 1:
            copies = any(goal is not TRUE for goal, _ in choice.rest)
            asked = store.resolve(prefix)
            has_values = _tells_apart(store, asked, answers, passed if copies else None)
            if has_values or _gives_shapes(context, choice, asked, answers, passed):
                # Later goals may look in tables too: `member(S, States), transition(S, Event, T)`.
                more = count < len(guard)
                finer = _by_cases(context, store, choice, guard, passed) if more else []
                if len(finer) > len(answers):
                    return finer
                return [
                    _as_case(store, choice, guard[:count], tests, answer)._replace(proof=proof)
                    for answer, proof in zip(answers, searcher.proofs, strict=True)
                ]
            break
    return _by_cases(context, store, choice, guard, passed)


def _is_type_test(context: Context, store: Store, goal: Term) -> bool:
    """One that is left to run time."""
    if type(goal) is not Struct or goal.name not in TYPE_TESTS or len(goal.args) != 1:
        return False
    return context.database.is_library(indicator(goal)) and context.meaning(goal, store) is None


def _as_case(
    store: Store, choice: Alternative, goals: list[Term], tests: list[Term], answer: Term
) -> Alternative:
    """The `goals` are the `tests`, and then those that have the `answer`."""
    if not tests:
        return choice._replace(answered=len(goals), answer=answer)
    goals = [*map(store.resolve, goals)]
    remaining = [*goals[: len(tests)], equation(conjoin(goals[len(tests) :]), answer)]
    return choice._replace(answered=len(goals), answer=conjoin(goals), remaining=remaining)


def _by_cases(
    context: Context, store: Store, choice: Alternative, guard: list[Term], passed: set[Term]
) -> list[Alternative]:
    """The same for a guard that picks a static result by run-time tests, however deep in its calls:

    sign(X, S) :- X < 0, !, S = minus.       ( X < 0 -> show(minus)
    sign(_, plus).                           ; show(plus)
    ( sign(X, S) -> show(S) ; E )            )
    """
    whole, fuel = conjoin(guard), context.strategy.unfold.search
    if not any(map(store.is_fresh, variables(store.resolve(whole)))):
        return [choice]
    cases = Search(context, store, fuel, MOST_SUPPOSED).cases(whole, MOST_ROWS, first=True) or []
    found, asked = [], store.resolve(whole)
    if len(cases) < 2 or not _tells_apart(store, asked, [case.instance for case in cases], passed):
        return [choice]
    for answer, remaining, proof, unless in cases:
        if unless:  # These tests come before the case binds anything.
            answer, remaining = asked, [*unless, equation(asked, answer), *remaining]
        found.append(
            choice._replace(answered=len(guard), answer=answer, remaining=remaining, proof=proof)
        )
    return found


def _is_steered(context: Context, goal: Struct) -> bool:
    """Whether a number, a functor or a list among its arguments may decide what it does."""
    key = indicator(goal)
    builtin = context.database.builtin(key)
    if builtin is None or is_control(goal):
        return not is_control(goal)
    return builtin.selects or key in structure.EVALUATORS or goal.name in ("maplist", "foldl")


def _tells_apart(store: Store, goal: Term, answers: list[Term], passed: set[Term] | None) -> bool:
    """Whether the answers give some fresh variable of the resolved goal different static values. If
    each gets a copy of the goals after it, those have some variables `passed` to their calls."""
    rows = [match(goal, answer) or {} for answer in answers]
    for var in filter(store.is_fresh, variables(goal)):
        column = {row[var] for row in rows}
        # In `( price(Item, P) -> Total is P * N )`, a copy for each `P` decides nothing.
        steers = passed is None or (var in passed and len(answers) <= MOST_NUMBERS)
        unhelpful = Var if steers else (Var, Number)
        if len(column) > 1 and not all(isinstance(value, unhelpful) for value in column):
            return True
    return False


def _gives_shapes(
    context: Context, choice: Alternative, goal: Term, answers: list[Term], passed: set[Term]
) -> bool:
    """As `gate(not(_))` and `gate(and(_, _))` do to `T`, which decides `T =.. [F|As]`."""
    rows = [match(goal, answer) or {} for answer in answers]
    columns = ([row[var] for row in rows] for var in variables(goal) if var in passed)
    if not any(map(_are_shapes, columns)):
        return False
    site = choice.guard[0][1] if choice.guard else None
    context.shapes[site] += len(answers)
    return context.shapes[site] <= MOST_SHAPES


def _are_shapes(column: list[Term]) -> bool:
    symbols = set(map(symbol, column))
    return len(symbols) > 1 and None not in symbols and not all(term.ground for term in column)


def of_answers(goal: CallableTerm, answers: list[Term], proofs: list[Proof]) -> list[Alternative]:
    return [
        Alternative(None, [(equation(goal, answer), None)], label="answer", proof=proof)
        for answer, proof in zip(answers, proofs, strict=True)
    ]


def never_succeeds(context: Context, alternative: Alternative) -> bool:
    """As the else-branch that reports an error: no branch at all, for what follows."""
    last = alternative.rest[-1][0] if alternative.rest else TRUE
    assert isinstance(last, Atom | Struct)
    builtin = context.database.builtin(indicator(last))
    return last is FAIL or (builtin is not None and not builtin.succeeds)


def is_indexed(store: Store, goal: Term, choices: list[Alternative]) -> bool:
    """Whether the original may have an index that rules out the last choice, for some calls."""
    rule = choices[-1].rule
    if rule is None or any(choice.guard is not None for choice in choices):
        return True
    mark = store.mark()
    equations = store.unify_head(rule.head, goal, {}, in_place=True) or ()
    store.undo(mark)
    opens_with_equation = any(arguments(first, "=", 2) for first in rule.goals[:1])
    return opens_with_equation or any(type(each.args[1]) is not Var for each in equations)


def _is_source_of(site: Site, goal: Term) -> bool:
    """Whether the construct was written in the clause, and not handed to a meta-call there."""
    written = _goals_of(site.clause.body)[site.index : site.index + 16]
    return all(
        not isinstance(a, Atom | Struct) or (isinstance(b, Atom | Struct) and a.name == b.name)
        for a, b in zip(written, subgoals(goal), strict=False)
    )


@lru_cache(maxsize=32)
def _goals_of(body: Term) -> list[Term]:
    """A long body would be walked again for each of its constructs."""
    return list(subgoals(body))


def may_match(store: Store, rule: Rule, goal: CallableTerm) -> bool:
    mark = store.mark()
    try:
        return store.unify_head(rule.head, goal, {}) is not None
    except Unsolved:
        return True
    finally:
        store.undo(mark)

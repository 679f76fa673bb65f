"""The goals that evaluators answer with."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.program.builtins.builtin import Evaluator
from lpe.program.knowledge import UNBOUND, Knowledge
from lpe.syntax.reserved import RESERVED, as_it_is, split_name
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Int,
    String,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    list_items,
    struct,
    variables,
)

Args = tuple[Term, ...]


LONGEST_PATTERN = 64
"""The most variables in a list or structure that is spelt out to match a run-time term."""

LONGEST_RESULT = 10_000
"""The most elements or characters that a call may make out of a few."""


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def truth(holds: bool | None) -> Term | None:
    return None if holds is None else TRUE if holds else FAIL


def equal(left: Term, right: Term) -> Term:
    return Struct("=", (left, right))


def negate(goal: Term) -> Term:
    return Struct("\\+", (goal,))


def if_then_else(condition: Term, then: Term, otherwise: Term) -> Term:
    return Struct(";", (Struct("->", (condition, then)), otherwise))


def disjoin(goals: Sequence[Term]) -> Term:
    *rest, body = goals or [FAIL]
    for goal in reversed(rest):
        body = Struct(";", (goal, body))
    return body


def guarded(test: Term, call: Struct) -> Term:
    """`test`, for a call that can only fail or raise where the test fails."""
    return if_then_else(test, TRUE, Struct(",", (call, FAIL)))


def reroute(evaluate: Evaluator) -> Evaluator:
    """The evaluator for the reserved name: a call that stays has to go by that name too."""

    def evaluate_reserved(args: Args, knowledge: Knowledge) -> Term | None:
        goal = evaluate(args, knowledge)
        branches = goal and arguments(goal, ";", 2)
        call, *rest = conjuncts(branches[1]) or [TRUE] if branches else [TRUE]
        if not branches or type(call) is not Struct:
            return goal
        module, name = split_name(call.name)
        reserved = Struct(RESERVED + name, call.args)
        if module == "":
            return Struct(";", (branches[0], as_it_is(reserved)))
        return Struct(";", (branches[0], conjoin([reserved, FAIL]))) if rest == [FAIL] else goal

    return evaluate_reserved


def existential(goal: Term) -> tuple[list[Term], Term]:
    """`X^m:(Y^G)` has `X` and `Y` bound in `m:G`."""
    bound: list[Term] = []
    modules: list[Term] = []
    while pair := arguments(goal, "^", 2) or arguments(goal, ":", 2):
        (bound if arguments(goal, "^", 2) else modules).append(pair[0])
        goal = pair[1]
    for module in reversed(modules):
        goal = Struct(":", (module, goal))
    return bound, goal


def fresh_variables(count: int) -> list[Term]:
    return [Var() for _ in range(count)]


def is_unbound(term: Term, knowledge: Knowledge) -> bool:
    return type(term) is Var and knowledge.kind(term) == UNBOUND


def has_kind(term: Term, kinds: int, knowledge: Knowledge) -> bool:
    """Whether the term is certain to be of one of these kinds."""
    return not knowledge.kind(term) & ~kinds


def all_fresh(term: Term, knowledge: Knowledge) -> bool:
    return all(knowledge.is_fresh(var) for var in variables(term))


def proper_list(term: Term) -> list[Term] | None:
    items, tail = list_items(term)
    return items if tail is NIL else None


def fits(output: Term, value: Term, knowledge: Knowledge) -> bool:
    """Whether an output argument is unbound, or of the type of the value that it is to get.
    A built-in then simply unifies it, where otherwise it might raise or convert."""
    if type(output) is not Struct and output is not NIL:
        return _fits_element(output, value, knowledge)
    given, tail = list_items(output)
    wanted = proper_list(value)
    if wanted is None or not (tail is NIL or (is_unbound(tail, knowledge) and tail not in given)):
        return False
    # Spare elements are checked too, since a list of mixed types may raise.
    wanted += (wanted[-1:] or [NIL]) * (len(given) - len(wanted))
    return all(_fits_element(a, b, knowledge) for a, b in zip(given, wanted, strict=False))


def _fits_element(output: Term, value: Term, knowledge: Knowledge) -> bool:
    if type(output) is Int:
        return type(value) is Int and 0 <= output.value <= max(value.value, 0xD7FF)
    if type(output) is Atom:
        return (
            type(value) is Atom
            and NIL not in (output, value)
            and (len(value.name) != 1 or len(output.name) == 1)
        )
    return is_unbound(output, knowledge) or type(output) is type(value) is String


def converted(output: Term, value: Term, knowledge: Knowledge) -> Term | None:
    """The answer of a call that would also accept the value in another form: `"ab"` for `ab`."""
    return equal(output, value) if fits(output, value, knowledge) else None


def checked(
    call: Struct, outputs: Sequence[tuple[Term, Term]], knowledge: Knowledge
) -> Term | None:
    """The answer of a call that unifies its outputs with values, but checks their types first."""
    unifications = conjoin(equal(output, value) for output, value in outputs)
    if all(fits(output, value, knowledge) for output, value in outputs):
        return unifications
    return guarded(unifications, call)


def matching(head: CallableTerm, patterns: dict[Term, Term]) -> tuple[CallableTerm, list[Term]]:
    """The head as variables, and the tests that match it without binding."""
    tests: list[Term] = []
    repeats: list[Term] = []  # These come last, so that a rule begins with what can be indexed.
    seen: set[Var] = set()
    pending: list[tuple[Var, Term]] = []

    def place(pattern: Term) -> Var:
        if type(pattern) is Var and pattern not in seen:
            seen.add(pattern)
            return pattern
        pending.append((Var(), pattern))
        return pending[-1][0]

    flat = struct(head.name, *map(place, head.args))
    pending += [(var, term) for var, term in patterns.items() if type(var) is Var]
    for var, pattern in pending:
        if type(pattern) is Struct and not pattern.ground:
            shell = Struct(pattern.name, tuple(map(place, pattern.args)))
            tests += Struct("nonvar", (var,)), Struct("=", (var, shell))
        else:
            (repeats if type(pattern) is Var else tests).append(Struct("==", (var, pattern)))
    return flat, tests + repeats

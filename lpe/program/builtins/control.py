"""Evaluators that rewrite derived control constructs into the few that the engine knows."""

from __future__ import annotations

from functools import partial
from itertools import groupby

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import (
    Args,
    all_fresh,
    disjoin,
    equal,
    existential,
    has_kind,
    if_then_else,
    negate,
    proper_list,
)
from lpe.program.builtins.lists import fold_numbers, sort_terms
from lpe.program.control import CONNECTIVES
from lpe.program.knowledge import ATOMIC, EMPTY_LIST, UNBOUND, Knowledge
from lpe.syntax import translate_body
from lpe.syntax.reserved import RESERVED
from lpe.terms import (
    CONS,
    FAIL,
    NIL,
    TRUE,
    Atom,
    Indicator,
    Int,
    Number,
    String,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    list_items,
    make_list,
    substitute,
    variables,
)


def _call(goal: Term, *extra: Term) -> Term:
    return Struct("call", (goal, *extra))


def _is_named(term: Term) -> bool:
    """Whether the term is visibly a goal, of a module that is known."""
    while (pair := arguments(term, ":", 2)) and type(pair[0]) is Atom:
        term = pair[1]
    if type(term) is Struct:
        return term.name not in (":", NIL.name)
    return type(term) is Atom and term is not NIL


def _subgoals(body: Term) -> list[Term]:
    """What the connectives of a goal or of a grammar body join."""
    found, stack, seen = [], [body], set()
    while stack:
        term = stack.pop()
        if (pair := arguments(term, ":", 2)) and type(pair[0]) is Atom:
            stack.append(pair[1])
        elif type(term) is not Struct or (term.name, len(term.args)) not in CONNECTIVES:
            found.append(term)
        elif id(term) not in seen:
            seen.add(id(term))
            stack += term.args
    return found


def _is_plain_goal(goal: Term) -> bool:
    return all(map(_is_named, _subgoals(goal)))


def _apply(args: Args, knowledge: Knowledge) -> Term | None:
    goal, extra = args[0], proper_list(args[1])
    if not extra or not isinstance(goal, Atom | Struct) or not _is_named(goal):
        return None
    if pair := arguments(goal, ":", 2):
        inside = _apply((pair[1], args[1]), knowledge)
        return inside and Struct(":", (pair[0], inside))
    return _call(Struct(goal.name, (*goal.args, *extra)))


def _findall4(args: Args, knowledge: Knowledge) -> Term | None:
    template, goal, front, back = args
    # Unless the solutions may well be static, the second pass over them would cost time.
    if not all_fresh(goal, knowledge):
        return None
    found = Var("Found")
    collect = Struct("findall", (template, goal, found))
    return conjoin([collect, Struct(RESERVED + "append", (found, back, front))])


def _bag_or_set(sort: bool, args: Args, knowledge: Knowledge) -> Term | None:
    """`bagof/3` and `setof/3` where no free variable can group the solutions."""
    template, goal, output = args
    bound, goal = existential(goal)
    if not _is_plain_goal(goal):
        return None
    local = set(variables(template, *bound))
    if not all(var in local or has_kind(var, ATOMIC, knowledge) for var in variables(goal)):
        return None
    found = Var("Found")
    return conjoin(
        [
            Struct("findall", (template, goal, found)),
            Struct("\\==", (found, NIL)),
            Struct("sort", (found, output)) if sort else equal(output, found),
        ]
    )


def grouped_solutions(
    args: Args, pairs: list[Term], sort: bool, knowledge: Knowledge
) -> Term | None:
    """A goal for `bagof/3` or `setof/3`, given a ground `Free-Template` for each solution. `args`
    are the free variables and the result."""
    free, output = args
    rows = sort_terms(pairs, "@<", knowledge) if sort else sort_terms(pairs, "@=<", knowledge, _key)
    if rows is None or not has_kind(output, UNBOUND, knowledge):
        return None
    answers = []
    for key, group in groupby(rows, _key):
        bag = make_list(row.args[1] for row in group if type(row) is Struct)
        answers.append(conjoin([equal(free, key), equal(output, bag)]))
    return disjoin(answers)


def _key(pair: Term) -> Term:
    assert type(pair) is Struct
    return pair.args[0]


def _aggregate_all(args: Args, knowledge: Knowledge) -> Term | None:
    """Only bags and sets: the others run in constant space, which findall/3 does not."""
    spec, goal, output = args
    template = arguments(spec, "bag", 1) or arguments(spec, "set", 1)
    if not template or not _is_plain_goal(goal) or existential(goal)[0]:
        return None
    found = Var("Found")
    finish = equal(output, found) if arguments(spec, "bag", 1) else Struct("sort", (found, output))
    return conjoin([Struct("findall", (template[0], goal, found)), finish])


def aggregate_solutions(args: Args, solutions: list[Term], knowledge: Knowledge) -> Term | None:
    """A goal for `aggregate_all(Spec, Goal, Result)`, given `Spec` as each solution leaves it."""
    spec, _, output = args
    if spec is Atom("count"):
        return equal(output, Int(len(solutions)))
    if type(spec) is Struct and len(spec.args) == 2 and spec.name in ("max", "min"):
        return _witness(spec.name, solutions, output, knowledge)
    if type(spec) is not Struct or len(spec.args) != 1 or spec.name not in ("sum", "max", "min"):
        return None
    items = [solution.args[0] for solution in solutions if type(solution) is Struct]
    if spec.name == "sum":
        value = fold_numbers("+", Int(0), items, knowledge)
    elif type(spec.args[0]) is not Var or not knowledge.is_fresh(spec.args[0]):
        return None  # Without solutions, the answer would be the expression itself.
    elif not items:
        return FAIL if has_kind(output, UNBOUND, knowledge) else None
    else:
        value = fold_numbers(spec.name, items[0], items, knowledge)
    return equal(output, value) if isinstance(value, Number) else None


def _witness(name: str, solutions: list[Term], output: Term, knowledge: Knowledge) -> Term | None:
    """`max(Value, Witness)` or its opposite. The first of equals wins."""
    pairs = [each.args for each in solutions if type(each) is Struct and each.ground]
    rows = [(value.value, witness) for value, witness in pairs if type(value) is Int]
    fits = has_kind(output, UNBOUND, knowledge) or arguments(output, name, 2)
    if not rows or len(rows) < len(solutions) or not fits:
        return None
    best, witness = (max if name == "max" else min)(rows, key=lambda row: row[0])
    return equal(output, Struct(name, (Int(best), witness)))


def _list_check(term: Term, knowledge: Knowledge) -> Term:
    """What phrase/3 asks of each list: that it is unbound, empty or a list cell."""
    if has_kind(term, UNBOUND | EMPTY_LIST, knowledge) or arguments(term, CONS, 2):
        return TRUE
    error = Struct("error", (Struct("type_error", (Atom("list"), term)), Var()))
    check: Term = Struct("throw", (error,))
    tests = (
        Struct("var", (term,)),
        equal(term, make_list([Var()], Var())),
        Struct("==", (term, NIL)),
    )
    for test in reversed(tests):
        check = if_then_else(test, TRUE, check)
    return check


def _is_plain_grammar_leaf(leaf: Term) -> bool:
    if goal := arguments(leaf, "{}", 1):
        return _is_plain_goal(goal[0])
    if leaf is NIL or arguments(leaf, CONS, 2):
        return proper_list(leaf) is not None
    if type(leaf) is String:
        return True
    return _is_named(leaf) and leaf is not Atom("{}") and not arguments(leaf, "-->", 2)


def _call_dcg(args: Args, knowledge: Knowledge) -> Term | None:
    body, start, rest = args
    # An unknown part is translated at run time, when it may turn out to be a cut or no goal.
    if not all(map(_is_plain_grammar_leaf, _subgoals(body))) or arguments(body, "*->", 2):
        return None
    if pair := arguments(body, ":", 2):
        inside = _call_dcg((pair[1], start, rest), knowledge)
        return inside and Struct(":", (pair[0], inside))
    return _call(translate_body(body, start, rest))


def _phrase(args: Args, knowledge: Knowledge) -> Term | None:
    args = (*args, NIL)[:3]
    goal = _call_dcg(args, knowledge)
    checks = [_list_check(arg, knowledge) for arg in args[1:]]
    return goal and conjoin([*(check for check in checks if check is not TRUE), goal])


def _copy_lambda(free: Term, lambda_: Term, knowledge: Knowledge) -> tuple[list[Term], Term] | None:
    """yall's copy, in which only `free` stays shared, and the goals that must make it."""
    if free is not Atom("{}") and not arguments(free, "{}", 1):
        return None
    shared = set(variables(free))
    own = [v for v in variables(lambda_) if v not in shared and not has_kind(v, ATOMIC, knowledge)]
    renaming = {var: Var(var.name) for var in own}
    unknown = [var for var in own if not knowledge.is_fresh(var)]
    goals: list[Term] = []
    if unknown:
        copies = [renaming[var] for var in unknown]
        pair = Struct("v", (free, *unknown)), Struct("v", (free, *copies))
        goals.append(Struct(RESERVED + "copy_term_nat", pair))
    return goals, substitute(lambda_, renaming)


def _lambda(args: Args, knowledge: Knowledge) -> Term | None:
    head, body, *actual = args
    free, parameters = arguments(head, "/", 2) or (Atom("{}"), head)
    formal = proper_list(parameters)
    if formal is None or len(formal) > len(actual) or not _is_named(body):
        return None
    copied = _copy_lambda(free, make_list([body, *formal]), knowledge)
    if copied is None:
        return None
    goals, copy = copied
    body, *formal = list_items(copy)[0]
    passing = [equal(a, b) for a, b in zip(formal, actual, strict=False)]
    return conjoin([*goals, *passing, _call(body, *actual[len(formal) :])])


def _free_closure(args: Args, knowledge: Knowledge) -> Term | None:
    free, closure, *extra = args
    copied = _copy_lambda(free, closure, knowledge) if _is_named(closure) else None
    return copied and conjoin([*copied[0], _call(copied[1], *extra)])


EVALUATORS: dict[Indicator, Evaluator] = {
    ("false", 0): lambda args, knowledge: FAIL,
    ("once", 1): lambda args, knowledge: if_then_else(_call(args[0]), TRUE, FAIL),
    ("ignore", 1): lambda args, knowledge: if_then_else(_call(args[0]), TRUE, TRUE),
    ("not", 1): lambda args, knowledge: negate(_call(args[0])),
    ("forall", 2): lambda args, knowledge: negate(
        conjoin([_call(args[0]), negate(_call(args[1]))])
    ),
    ("apply", 2): _apply,
    ("findall", 4): _findall4,
    ("bagof", 3): partial(_bag_or_set, False),
    ("setof", 3): partial(_bag_or_set, True),
    ("aggregate_all", 3): _aggregate_all,
    ("phrase", 2): _phrase,
    ("phrase", 3): _phrase,
    ("call_dcg", 3): _call_dcg,
    **{(">>", arity): _lambda for arity in range(2, 10)},
    **{("/", arity): _free_closure for arity in range(2, 10)},
}

"""Steers clear of clause shapes that SWI-Prolog compiles wrongly.

Under the default flag `optimise_unify`, it moves a body's leading `=` goals into the head, and
loses one if the term of another mentions its variable: `p(X, Y) :- X = f(Y), Y = a` then holds for
`p(f(b), b)`. Goals that are suspended on the variables also wake too late. It even moves them past
a goal that is a variable, as in `run(G, R) :- G, R = done`. Nothing is moved past `\\+ fail`.

Version 9.0.4 aborts on a predicate of two clauses if one has a rational as its first argument.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from lpe.program.builtins import arithmetic, lookup
from lpe.program.builtins.goals import proper_list
from lpe.program.clauses import Clause, Directive
from lpe.program.control import is_control, map_subgoals, subgoals
from lpe.program.decompiling import moves_into_head
from lpe.program.loading.lambdas import open_lambdas
from lpe.program.opacity import CLEAR, Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.residual.known import COMPARISONS
from lpe.syntax import write_term
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    Indicator,
    Number,
    Rational,
    String,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    rename,
    struct,
    subterms,
    variables,
)


def safe_to_compile(clause: Clause, program: Program, wakeups: bool = False) -> Clause:
    if clause.position is None:
        clause = _without_rational_key(clause)
    # Dynamic predicates and `=>` rules are compiled as they are written.
    if clause.guard is not None or Opaque.DYNAMIC in program.opaque.get(
        indicator(clause.head), CLEAR
    ):
        return clause
    goals = conjuncts(clause.body)
    bound: set[Term] = set()
    inside: set[Term] = set()
    # One unification may move, and be indexed on, if it has none to wake goals together with.
    alone = list(clause.head.args) == variables(clause.head)
    has_called = False
    for at, goal in enumerate(goals):
        if type(goal) is Var:
            has_called = True
            continue
        if _may_expand_to_equations(goal):
            return _with_barrier(clause, goals, at)
        if (pair := arguments(goal, "=", 2)) is None:
            break
        moves = False
        for var, term in pair, pair[::-1]:
            if type(var) is Var and type(term) is not Var and var in clause.head.args:
                moves = True
                bound.add(var)
                inside.update(variables(term))
        late = (has_called and moves) or (wakeups and not (alone and at == 0))
        if (bound and (late or Rational in map(type, pair))) or not inside.isdisjoint(bound):
            return _with_barrier(clause, goals, at)
    return clause


def _with_barrier(clause: Clause, goals: list[Term], at: int) -> Clause:
    return replace(clause, body=conjoin([*goals[:at], Struct("\\+", (FAIL,)), *goals[at:]]))


def _may_expand_to_equations(goal: Term) -> bool:
    """As `maplist(=(1), [X, Y])` and `phrase([X], L)` do, once library(apply_macros) is loaded."""
    if type(goal) is not Struct or len(goal.args) < 2:
        return False
    first, *others = goal.args
    if goal.name in ("phrase", "call_dcg"):
        return type(first) is String or proper_list(first) is not None
    if goal.name != "maplist" or None in map(proper_list, others):
        return False
    return any(isinstance(part, Atom | Struct) and part.name == "=" for part in subterms(first))


def shows_compilation(clause: Clause, reach: Reach) -> bool:
    """Whether `clause/2` could see a goal that has been moved, or one put in to prevent that."""
    key, opaque = indicator(clause.head), reach.database.program.opaque
    inspected = reach.inspects_any is not None or key in reach.inspected
    if not inspected or Opaque.DYNAMIC in opaque.get(key, CLEAR):
        return False
    return moves_into_head(clause) or any(map(_may_expand_to_equations, conjuncts(clause.body)))


def without_optimise_unify() -> Directive:
    """Switches the flag off until the file is loaded, since it would outlast the file."""
    flag, old = Atom("optimise_unify"), Var("Before")
    goals = [
        struct("current_prolog_flag", flag, old),
        struct("set_prolog_flag", flag, Atom("false")),
        struct("initialization", struct("set_prolog_flag", flag, old)),
    ]
    return Directive(struct(":-", conjoin(goals)))


def debug_topics(clauses: Iterable[Clause]) -> list[Directive | str]:
    """library(debug) learns its topics while it expands clauses, and `debug/1` warns of any other.
    This goal is expanded and never run."""
    parts = (part for clause in clauses for part in subterms(clause.body))
    calls = (arguments(part, "debug", 3) or arguments(part, "debugging", 1) for part in parts)
    topics = [call[0] for call in calls if call and type(call[0]) is not Var]
    named = {write_term(topic): struct("debugging", rename(topic)) for topic in topics}
    never = struct(";", conjoin([FAIL, *named.values()]), TRUE)
    return ["The topics of debug/1", Directive(struct(":-", never), runs=False)] if named else []


def _without_rational_key(clause: Clause) -> Clause:
    if not clause.head.args or type(clause.head.args[0]) is not Rational:
        return clause
    key = Var()
    head, sides = Struct(clause.head.name, (key, *clause.head.args[1:])), (key, clause.head.args[0])
    if clause.guard is None:
        return Clause(head, conjoin([Struct("=", sides), *conjuncts(clause.body)]))
    return Clause(head, clause.body, conjoin([Struct("==", sides), *conjuncts(clause.guard)]))


def with_lambdas_uncompiled(clause: Clause, plain: Collection[Indicator]) -> Clause:
    """Generalisation can put a variable of the clause into a lambda, which would lose it by being
    compiled. library(yall) compiles none in a goal that is first bound to a variable. The `plain`
    predicates take no goals."""
    sharing = set(open_lambdas(clause.head, clause.guard or TRUE, clause.body))

    def hidden(goal: Term) -> Term:
        if type(goal) is not Struct or goal.name == "=" or indicator(goal) in plain:
            return goal
        if goal.name != ">>" and sharing.isdisjoint(subterms(goal)):
            return goal
        return held(goal)

    direct = any(type(goal) is Struct and goal.name == ">>" for goal in subgoals(clause.body))
    return replace(clause, body=map_subgoals(clause.body, hidden)) if sharing or direct else clause


def held(goal: Term) -> Term:
    """The goal out of the sight of the compiler and of macros."""
    var = Var("Goal")
    return conjoin([Struct("=", (var, goal)), Struct("call", (var,))])


def expressions_of(goal: Term) -> tuple[Term, ...]:
    """The arguments that `is/2` or a comparison evaluates. They are its last."""
    if type(goal) is not Struct or len(goal.args) != 2:
        return ()
    return goal.args[1:] if goal.name == "is" else goal.args if goal.name in COMPARISONS else ()


def with_plain_expressions(goal: Struct) -> list[Term]:
    """Once anyone has loaded library(arithmetic), it rejects a clause that spells out an unknown
    function. `E = undefined, X is E` raises when it runs, as the original does."""
    hidden: list[Term] = []

    def expression(term: Term) -> Term:
        if type(term) is Var or isinstance(term, Number):
            return term
        if isinstance(term, Atom | Struct) and indicator(term) in FUNCTIONS:
            return struct(term.name, *map(expression, term.args))
        hidden.append(Struct("=", (var := Var("Expression"), term)))
        return var

    def within(term: Term) -> Term:
        if type(term) is not Struct:
            return term
        if evaluated := expressions_of(term):
            return Struct(term.name, (*term.args[: -len(evaluated)], *map(expression, evaluated)))
        builtin = lookup(indicator(term))
        if not (is_control(term) or term.name == "^" or (builtin and builtin.meta)):
            return term
        return Struct(term.name, tuple(map(within, term.args)))

    plain = within(goal)
    return [*hidden, plain] if hidden else [goal]


FUNCTIONS = {*arithmetic.FUNCTIONS, ("random", 1), ("random_float", 0), ("inf", 0), ("nan", 0)}


def safe_last_calls(body: Term, safe: Iterable[Var], risky: Iterable[Var] = ()) -> Term:
    """A variable that only some earlier branches mention can lose its identity when a last call
    passes it twice: `p :- ( q(Z, X) ; true ), r(X, X)` may call `r(_, _)`. An alias keeps it."""
    safe, risky = set(safe), set(risky)
    *before, last = conjuncts(body) or [body]
    for goal in before:
        new = [var for var in variables(goal) if var not in safe and var not in risky]
        (risky if is_control(goal) else safe).update(new)
    if type(last) is not Struct:
        return body
    if last.name in ("->", "*->") and is_control(last):
        risky.update(
            v for v in variables(last.args[0]) if v not in safe and _branches(last.args[0])
        )
        last = Struct(last.name, (last.args[0], safe_last_calls(last.args[1], safe, risky)))
    elif last.name == ";" and is_control(last):
        last = Struct(";", tuple([safe_last_calls(side, safe, risky) for side in last.args]))
    elif not is_control(last):
        args = list(last.args)
        for at, arg in enumerate(last.args):
            if type(arg) is Var and arg in risky and arg in last.args[:at]:
                args[at] = Var(arg.name)
                before.append(Struct("=", (args[at], arg)))
        last = Struct(last.name, tuple(args))
    return conjoin([*before, last])


def _branches(body: Term) -> bool:
    return any(map(is_control, conjuncts(body)))

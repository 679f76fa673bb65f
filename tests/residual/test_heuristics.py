"""Each heuristic of the passes, on a program whose residual is worse without it."""

import re

import pytest

import lpe
from lpe.program.control import subgoals
from lpe.terms import Struct
from tests.specializing import code

NEVER = 10**6


def each(template, count, between=" "):
    return between.join(template.format(i=i, j=i + 1) for i in range(count))


def clauses(result):
    return [clause for generated in result.outcome.generated for clause in generated.clauses]


def goals(result):
    return [goal for clause in clauses(result) for goal in subgoals(clause.body)]


def size(result):
    return len(code(result))


def calls(result):
    """Of generated predicates."""
    return sum("__" in goal.name for goal in goals(result))


def disjunctions(result):
    return code(result).count(";") - code(result).count("->")


def conditions(result):
    return code(result).count("->")


def longest_clause(result):
    return max(len(list(subgoals(clause.body))) for clause in clauses(result))


def indentation(result):
    return max(map(len, re.findall(r"(?m)^ *", result.residual)))


def widest_head(result):
    return max(len(clause.head.args) for clause in clauses(result))


def largest_goal(result):
    return max(goal.size for goal in goals(result))


def comparisons(result):
    return sum(goal.name in ("==", "=") for goal in goals(result))


def sums_into_old_variables(result):
    heads = {arg for clause in clauses(result) for arg in clause.head.args}
    return sum(type(g) is Struct and g.name == "is" and g.args[0] in heads for g in goals(result))


def rules(result):
    return code(result).count("=>")


def switched_off(*_):
    return None


SIGN = "p(X) :- X > 0, {0}.\np(X) :- X =< 0, {0}."
WRITES = each("write({i})", 30, ", ")
TWICE = "p(X) :- q(X), nl, q(X).\n"

CASES = [
    # The constant or function, a value that switches it off, a program for `p`, and the cost.
    ("passes.switching.LARGEST", NEVER, SIGN.format(WRITES), size),
    (
        "passes.switching.LARGEST_SWITCH",
        NEVER,
        "p(X) :- nl, ( X = a, {0} ; X = b, {0}, nl ).".format(each("write({i})", 6, ", ")),
        size,
    ),
    (
        "passes.switching.MOST_COPIED",
        NEVER,
        each("q{i}(X) :- X > 0, nl, q{j}(X).  q{i}(X) :- X =< 0, tab(1), q{j}(X).", 400)
        + " q400(_). p(X) :- q0(X).",
        size,
    ),
    ("passes.switching.FEW", NEVER, f"p(X) :- nl, ( {each('X = {i}', 6, ' ; ')} ).", conditions),
    (
        "passes.switching._with_common_equation",
        switched_off,
        "p(X) :- q(X, T), p(T).\nq([a|T], T).\nq([b|T], T).",
        size,
    ),
    (
        "passes.switching._unify_or_not",
        switched_off,
        "p(X) :- X = f(A, B), ( A = B, write(same) ; A \\= B, write(other) ).",
        disjunctions,
    ),
    ("passes.inlining.SMALL", 0, TWICE + "q(X) :- write(X), nl.", calls),
    ("passes.inlining.SMALL_CHOICE", 0, TWICE + "q(X) :- ( X > 0 -> write(X) ; nl ).", calls),
    (
        "passes.inlining.LONGEST",
        NEVER,
        f"p(X) :- {each('q{i}(X)', 200, ', ')}.\n"
        + each("q{i}(X) :- ( X > {i} -> nl ; r(X) ).", 200)
        + " r(X) :- read(Y), ( Y == X -> nl ; r(X) ).",
        longest_clause,
    ),
    (
        "passes.inlining.LONGEST_FOR_TESTS",
        0,
        f"p(X) :- {each('q{i}(X)', 200, ', ')}.\n"
        + each("q{i}(X) :- ( X > {i} -> nl ; tab(1) ).", 200),
        calls,
    ),
    (
        "passes.inlining.DEEPEST",
        NEVER,
        "p(X) :- q0(X).\nq20(_).\n" + each("q{i}(X) :- ( X > {i} -> q{j}(X), nl ; nl ).", 20),
        indentation,
    ),
    (
        "passes.inlining.SPARE_COPIES",
        NEVER,
        "p(X) :- q0(X).\nq10(X) :- write(X).\n" + each("q{i}(X) :- q{j}(X), q{j}(X).", 10),
        size,
    ),
    (
        "passes.inlining.COPIES_A_GOAL",
        0,
        f"p(X) :- {each('q(X)', 500, ', ')}.\nq(X) :- write(X), nl.",
        calls,
    ),
    (
        "passes.inlining.MOST_TURNS",
        40,
        "p(X) :- q(s(X)).\nq(X) :- write(X), q(s(X)).",
        size,
    ),
    (
        "passes.inlining.LARGEST_THREADED",
        0,
        "p(X) :- X = [C|_], C == a, q(X).\nq([C|T]) :- ( C == a -> nl ; write(C), q(T) ).",
        calls,
    ),
    (
        "passes.inlining.MOST_GROWTH",
        NEVER,
        "p(X) :- q(f(X, X)).\nq(X) :- write(X), q(f(X, X, X)).",
        size,
    ),
    (
        "predicates.MOST_REPEATED",
        NEVER,
        "p(X) :- q0(X).\nq10(X) :- write(X).\n" + each("q{i}(X) :- nl, q{j}(f(X, X)).", 10),
        size,
    ),
    (
        "passes.tables.MOST_ROWS",
        NEVER,
        "p(X) :- q0(X).\nq9(a).\n" + each("q{i}(X) :- q{j}(X). q{i}(X) :- q{j}(X).", 9),
        size,
    ),
    (
        "passes.tables.LARGEST",
        NEVER,
        "p(X) :- q0(X).\nq11(a).\n" + each("q{i}(f(A, B)) :- q{j}(A), q{j}(B).", 11),
        size,
    ),
    (
        "passes.constants.MOST_LIFTED",
        NEVER,
        "p(X) :- q(X, [{}]).\nq([], _).\nq([I|Is], Ts) :- w(Ts, I), q(Is, Ts).\n"
        "w([], _).\nw([T|Ts], I) :- arg(I, T, _), w(Ts, I).".format(
            each("t({i}, " + each("{i}", 45, ", ") + ")", 50, ", ")
        ),
        widest_head,
    ),
    (
        "passes.arithmetic.LARGEST",
        NEVER,
        f"p(X0) :- {each('X{j} is X{i} * 3', 100, ', ')}, write(X100).",
        largest_goal,
    ),
    (
        "passes.arithmetic.LARGEST_INCREMENT",
        0,
        "p(X) :- read(Y), X is Y + 1.",
        sums_into_old_variables,
    ),
    (
        "passes.operands.WORTHWHILE",
        NEVER,
        "p(X) :- read(Y), A is 1 * X / Y, B is A / X, write(A-B).",
        size,
    ),
    (
        "passes.operands.TEST",
        0,
        f"p(X) :- read(f({each('A{i}', 9, ', ')})), B0 is 1 * X * 1 + 0, "
        f"{each('B{j} is B{i} + A{i}', 9, ', ')}, write(B9).",
        size,
    ),
    (
        "passes.loops.LARGEST",
        NEVER,
        f"p([]).\np([X|Xs]) :- q(X), p(Xs).\nq([]).\nq([_|Ys]) :- {WRITES}, q(Ys).",
        size,
    ),
    (
        "known.REMEMBERED",
        1,
        "p(X) :- X = f(A, B, C), A \\== B, A \\== C, ( A == B -> nl ; write(A) ).",
        comparisons,
    ),
    (
        "choices.CHAIN",
        NEVER,
        f"p(X) :- ( {each('X = {i} -> write({i})', 12, ' ; ')} ).",
        conditions,
    ),
    (
        "matching.LONG",
        NEVER,
        f"p(X) :- ( {each('X == {i} -> write({i})', 12, ' ; ')} ).",
        conditions,
    ),
    (
        "matching.TESTS_A_MATCH",
        NEVER,
        f"p(X) :- ( X == z -> nl ; {each('X = {i} -> write({i})', 12, ' ; ')} ).",
        rules,
    ),
]
NEED_UNFOLDING = {"LARGEST_SWITCH", "FEW", "_with_common_equation", "_unify_or_not", "MOST_LIFTED"}
"""The other programs get one version a predicate, so that the passes see them as written."""


@pytest.mark.parametrize(("name", "off", "text", "cost"), CASES, ids=[case[0] for case in CASES])
def test_a_heuristic_pays(name, off, text, cost, monkeypatch):
    program = lpe.parse_program(text)
    strategy = "default" if name.split(".")[-1] in NEED_UNFOLDING else "minimal"
    with_it = lpe.specialize(program, "p(X)", strategy)
    monkeypatch.setattr(f"lpe.residual.{name}", off)
    without_it = lpe.specialize(program, "p(X)", strategy)
    assert cost(with_it) < cost(without_it), f"{with_it.residual}\n{without_it.residual}"

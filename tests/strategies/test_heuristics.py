"""Each heuristic of the default strategy and of the faithful local control, with a program that
needs it: switched off, it costs more work or gives a longer residual."""

from pathlib import Path

import pytest

import lpe
from lpe.grading.problems import SUITE, read_problem
from lpe.strategies.default import DEFAULT as DEFAULT_STRATEGY
from tests.specializing import code, residual

DEFAULT, FAITHFUL = "lpe.strategies.default", "lpe.engine.faithful"
NEVER = 10**9
APPEND = "app([], L, L).  app([H|T], L, [H|R]) :- app(T, L, R)."


def of_suite(name):
    problem = read_problem(next(SUITE.glob(f"*/{name}.bm")), [])
    return Path(problem.path).read_text(), problem.goals[0]


def nothing(*arguments):
    return None


NEEDS = {
    "versions of one shape multiply": (
        f"{DEFAULT}.whistle.Patient._multiplies",
        nothing,
        """bits(z, N, [], N).
           bits(s(D), N, [a|T], R) :- M is 2 * N, bits(D, M, T, R).
           bits(s(D), N, [b|T], R) :- M is 2 * N + 1, bits(D, M, T, R).""",
        "bits(s(s(s(s(s(s(s(s(z)))))))), 1, L, R)",
    ),
    "a long list is enumerated": (
        f"{DEFAULT}.whistle.LONG_LIST",
        NEVER,
        f"""above(X, Y) :- pick({list(range(250))}, X, Y).
            pick([H|_], X, H) :- H > X.
            pick([_|T], X, Y) :- pick(T, X, Y).""",
        "above(X, Y)",
    ),
    "the msg of long lists is long": (
        f"{DEFAULT}.generalizing.LONG_LIST",
        NEVER,
        f"""above(X, Y) :- pick([{", ".join(map(str, range(250)))}, X], X, Y).
            pick([H|_], X, H) :- H > X.
            pick([_|T], X, Y) :- pick(T, X, Y).""",
        "above(X, Y)",
    ),
    "a table is like its own tail by accident": (
        f"{DEFAULT}.generalizing._is_shifted",
        lambda *_: False,
        f"""above(X, Y) :- pick([{", ".join(f"row({n}, a)" for n in range(120))}], X, Y).
            pick([row(H, _)|_], X, H) :- H > X.
            pick([_|T], X, Y) :- pick(T, X, Y).""",
        "above(X, Y)",
    ),
    "constants pile up on a stack": (
        f"{DEFAULT}.accumulators._is_flat",
        nothing,
        """nest(S, [pop|T]) --> { S = [Tag|Rest], tag(W, Tag) }, word(W), !, nest(Rest, T).
           nest(S, [push|T]) --> { tag(W, Tag) }, word(W), !, nest([Tag|S], T).
           nest(S, [C|T]) --> [C], !, nest(S, T).
           nest(S, T) --> { findall(Tag, member(Tag, S), T) }.
           word([]) --> [].  word([C|Cs]) --> [C], word(Cs).
           tag([1, 1], a).  tag([2], b).  tag([3, 3], c).
           go([C|L], T) :- nest([], T, [C|L], []).""",
        "go(L, T)",
    ),
    "new atoms never embed": (
        f"{DEFAULT}.whistle.LONG_BRANCH",
        NEVER,
        *of_suite("growing_atom"),
    ),
    "there are many nodes": (
        f"{DEFAULT}.whistle.MANY_NODES",
        NEVER,
        """ty(G, v(X), T) :- look(X, G, T).
           ty(G, lam(X, B), arr(S, T)) :- ty([X:S|G], B, T).
           ty(G, ap(F, A), T) :- ty(G, F, arr(S, T)), ty(G, A, S).
           ty(G, pair(A, B), prod(S, T)) :- ty(G, A, S), ty(G, B, T).
           look(X, [X:T|_], T).  look(X, [Y:_|G], T) :- X \\= Y, look(X, G, T).""",
        "ty([f:arr(A, B), x:C], lam(y, ap(ap(v(y), ap(v(f), v(x))), E)), T)",
    ),
    "joining would only peel a loop": (
        f"{DEFAULT}.on_demand._only_peels",
        nothing,
        """front(leaf(X), [X|T], T).
           front(node(L, R), A, C) :- front(L, A, B), front(R, B, C).
           relabel(leaf(X), leaf(f(X))).
           relabel(node(L, R), node(A, B)) :- relabel(L, A), relabel(R, B).
           mem(X, [X|_]).  mem(X, [_|T]) :- mem(X, T).
           has(T, X) :- relabel(T, U), front(U, L, []), mem(f(X), L).""",
        "has(T, X)",
    ),
    "conjunctions without static data multiply": (
        f"{DEFAULT}.on_demand.MOST_WITHOUT_DATA",
        NEVER,
        """eval(true, t).  eval(false, f).
           eval(not(X), V) :- eval(X, A), not(A, V).
           eval(and(X, Y), V) :- eval(X, A), eval(Y, B), and(A, B, V).
           eval(or(X, Y), V) :- eval(X, A), eval(Y, B), or(A, B, V).
           eval(xor(X, Y), V) :-
               eval(X, A), eval(Y, B), or(A, B, C), and(A, B, D), not(D, E), and(C, E, V).
           eval(imp(X, Y), V) :- eval(X, A), not(A, N), eval(Y, B), or(N, B, V).
           not(t, f).  not(f, t).  and(t, V, V).  and(f, _, f).  or(t, _, t).  or(f, V, V).
           """
        + "".join(f"unused({n}, a, b, c).  " for n in range(60)),
        "eval(F, V)",
    ),
    "conjunctions grow": (
        f"{DEFAULT}.on_demand._outgrown",
        nothing,
        f"{APPEND} rev([], []).  rev([H|T], R) :- rev(T, S), app(S, [H], R).",
        "rev(L, R)",
    ),
    "open lists differ in length": (
        f"{DEFAULT}.generalizing.OpenLists.__call__",
        nothing,
        """p(L, N) :- len(L, N).
           p([_, _|L], N) :- len([_, _|L], N).
           p([_, _, _, _|L], N) :- len([_, _, _, _|L], N).
           len([], 0).  len([_|T], N) :- ( len(T, M) ; M = 0 ), N is M + 1.""",
        "p(L, N)",
    ),
    "a loop returns a list": (
        f"{FAITHFUL}.success._without_open_lists",
        lambda pattern: pattern,
        *of_suite("growing_conjunction"),
    ),
    "a cut follows a choice": (
        f"{DEFAULT}.fuel.CUT_HORIZON",
        0,
        *of_suite("vanilla_cut"),
    ),
    "guesses are nested": (
        f"{FAITHFUL}.control.NESTED_GUESSES",
        NEVER,
        "".join(
            f"n{i} --> [a], n{(i + 1) % 24}.  n{i} --> [b], n{(7 * i + 3) % 24}, n{i}."
            f"  n{i} --> [c].\n"
            for i in range(24)
        ),
        "n0(L, [])",
    ),
    "guards seldom split": (
        f"{FAITHFUL}.alternatives.STEPS_IN_VAIN",
        NEVER,
        "".join(f"p(L, R) :- L = [{n}|T], word(T, W), !, R = {n}-W.\n" for n in range(150))
        + "word([], []).  word([a|T], [x|W]) :- word(T, W).  word([b|T], [y|W]) :- word(T, W).",
        "p(L, R)",
    ),
    "fuel runs out twice": (
        f"{DEFAULT}.fuel.PENALTY",
        1,
        "p(X) :- ( X = a, up(0) ; X = b, up(1) ; X = c, up(2) ).  up(N) :- M is N + 1, up(M).",
        "p(X)",
    ),
    "the turns of a walk are dear": (
        f"{DEFAULT}.fuel._walks_down",
        nothing,
        f"""above([], _).  above([N|T], X) :- sum(N, S), X > S, above(T, X).
            sum(0, 0).  sum(N, S) :- N > 0, M is N - 1, sum(M, R), S is R + N.
            p(X) :- above({[100] * 21}, X).""",
        "p(X)",
    ),
    "unrolling leaves only dear goals": (
        f"{DEFAULT}.fuel.DEAR_GOALS",
        NEVER,
        """log(0, _) :- !.  log(N, X) :- format("~q ~d~n", [X, N]), M is N - 1, log(M, X).
           p(X) :- log(200, X).""",
        "p(X)",
    ),
    "the whistle would unroll it in turn": (
        f"{DEFAULT}.whistle.given_up",
        lambda run: {},
        """p(X, R) :- numlist(1, 120, L), maplist(show(X), L, R).
           show(X, I, A) :- format(atom(A), "~q-~4d", [X, I]).""",
        "p(X, R)",
    ),
    "versions of one shape multiply outside a recursion": (
        f"{DEFAULT}.whistle.Patient._multiplies",
        nothing,
        """p(G) :- numlist(1, 80, L), maplist(near(G), L).
           near(G, N) :- M is N + 9, include(ok(or(above(M), not(above(N)))), G, K), print(K).
           ok(above(N), X) :- X > N.   ok(not(A), X) :- \\+ ok(A, X).
           ok(or(A, B), X) :- ( ok(A, X) -> true ; ok(B, X) ).""",
        "p(G)",
    ),
    "a call on the right grows": (
        f"{DEFAULT}.fuel._shrinks",
        lambda call: True,
        "p(X) :- nat(X), grow(X).  nat(0).  nat(s(X)) :- nat(X).  grow(X) :- grow(s(X)).",
        "p(X)",
    ),
    "a recursion over a tree is joined with its reader": (
        f"{DEFAULT}.on_demand._forks",
        nothing,
        """p(T, R) :- flip(T, U), tips(U, R, []).
           flip(l(X), l(X)).  flip(n(L, R), n(B, A)) :- flip(L, A), flip(R, B).
           tips(l(X), [X|T], T).  tips(n(L, R), A, C) :- tips(L, A, B), tips(R, B, C).""",
        "p(T, R)",
    ),
    "a rolled back goal comes again": (
        "lpe.engine.global_tree.GlobalTree.as_before",
        nothing,
        """rows([], 0).
           rows([R|Rs], t(N, S)) :- count(R, 0, N), rows(Rs, S), count(R, 0, _).
           twice(X, Y) :- rows(X, A), count(X, 0, B), count(Y, 0, C), print(A-B-C).
           count([], N, N).  count([_|T], N, R) :- M is N + 1, count(T, M, R).""",
        "twice(X, Y)",
    ),
}


def cost(program, goal):
    strategy = DEFAULT_STRATEGY.without("fusion")  # It makes a residual longer, and better.
    result = lpe.specialize(lpe.parse_program(program), goal, strategy, lpe.Budget(40_000, 150))
    return result.figures["steps"], len(result.residual)


@pytest.mark.parametrize("name", NEEDS)
def test_a_program_needs_the_heuristic(name, monkeypatch):
    target, off, program, goal = NEEDS[name]
    steps, length = cost(program, goal)
    monkeypatch.setattr(target, off)
    steps_without, length_without = cost(program, goal)
    assert length_without > 1.1 * length or steps_without > 1.3 * steps


JOINED = {
    "a relay hands the rows of a table on": (
        """p(X, L) :- ban(Body), sel(G, Body, Rest), implies(new(X), G), all(Rest, L).
           ban([new(X), old(X)]).  ban([big(X), small(X)]).
           sel(X, [X|T], T).  sel(X, [H|T], [H|R]) :- sel(X, T, R).
           implies(G, G).  implies(new(X), any(X)).
           all([], _).  all([G|Gs], L) :- holds(G, L), all(Gs, L).
           holds(old(X), [X|_]).  holds(big(X), X).  holds(small(_), []).  holds(new(_), _).""",
        "small",
    ),
    "an object clause has a second goal": (
        """p(X, Y) :- demo(g(path(X, Y))).
           demo(true).  demo(and(A, B)) :- demo(A), demo(B).  demo(g(A)) :- rule(A, B), demo(B).
           rule(path(X, X), true).  rule(path(X, Y), and(g(edge(X, Z)), g(path(Z, Y)))).
           rule(edge(a, b), true).  rule(edge(a, c), true).  rule(edge(b, c), true).""",
        "and(",
    ),
}


@pytest.mark.parametrize("name", JOINED)
def test_code_from_a_table_reaches_its_interpreter(name):
    text, gone = JOINED[name]
    assert gone not in code(residual(text, "p(X, Y)", "p(a, Y)", "p(X, [a])"))

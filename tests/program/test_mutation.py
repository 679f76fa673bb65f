"""A term that is changed in place is a run-time value, and the rest is still specialised."""

import pytest

from tests.specializing import called, output

STEPS = "steps([], X, X). steps([add(K)|T], X, Z) :- Y is X+K, steps(T, Y, Z)."
BUMP = "bump(C) :- arg(1, C, N), M is N+1, setarg(1, C, M)."
HELPERS = """new(c(0)). same(X, X). value(c(V), V). inner(env(_, C)) :- bump(C).
    kind(c(0), zero). kind(c(1), one). stay(_, C, C)."""
BODIES = [
    "C = c(0), bump(C), arg(1, C, R)",
    "C = c(0), bump(C), C = c(R)",
    "A = c(0), B = c(0), A == B, bump(A), R = A-B",
    "A = c(0), B = c(0), A = B, bump(A), R = A-B",
    "A = c(0), B = c(0), same(f(A), f(B)), bump(A), R = A-B",
    "new(A), new(B), bump(A), R = A-B",
    "new(A), same(A, B), bump(A), R = B",
    "new(A), copy_term(A, B), bump(A), R = B",
    "functor(C, c, 1), nb_setarg(1, C, 0), bump(C), value(C, R)",
    "C =.. [c, 0], maplist(bump, [C, C]), C =.. R",
    "E = env(x, c(0)), inner(E), inner(E), E = env(_, R)",
    "L = [c(0), c(5)], member(C, L), bump(C), R = L",
    "C = c(0), forall(member(_, [a, b]), (arg(1, C, N), M is N+1, nb_setarg(1, C, M))), R = C",
    "C = c(0), call([X]>>bump(X), C), value(C, R)",
    "b_setval(k, c(0)), b_getval(k, A), b_getval(k, B), bump(A), value(B, R)",
    "findall(c(N), member(N, [1]), [C]), bump(C), value(C, R)",
    "new(C), kind(C, A), bump(C), kind(C, B), R = A-B",
    "C = c(f(0)), arg(1, C, D), bump(D), R = C",
    "new(A), new(B), ( same_term(A, B) -> R = one ; R = two )",
    "empty_nb_set(S), add_nb_set(a, S), nb_set_to_list(S, R)",
    "C = c(0), catch((bump(C), value(C, R)), _, true)",
    "L = [a-c(0), b-c(0)], memberchk(b-C, L), bump(C), nth1(2, L, _-D), R = L-D",
    "C = c(0), L = [a-c(0)], memberchk(a-C, L), bump(C), R = L",
    "L = [c(0)], member(c(N), L), L = [C], bump(C), member(c(M), L), R = N-M",
    "L = [a, b], memberchk(A, L), setarg(1, L, c), memberchk(B, L), R = A-B",
    "C = c(0), memberchk(k-D, L), D = C, bump(C), R = L",
    "A = c(0), B = c(0), foldl(stay, [x], A, B), bump(A), R = A-B",
    "A = c(0), foldl(stay, [x], A, B), bump(A), R = A-B",
    "maplist(same(c(0)), [A, B]), bump(A), R = A-B",
    "L = [c(0)], maplist(same, L, [C]), L = [c(0)], bump(C), R = L",
    "E = 1+2, A is E*2, setarg(1, E, 5), B is E*2, R = A-B",
    "E = 1+2, E < 4, setarg(1, E, 5), ( E < 4 -> R = low ; R = high )",
]


@pytest.mark.parametrize("body", BODIES)
def test_the_interpreter_beside_a_mutable_term_compiles_away(same, body):
    main = f"""{STEPS} {BUMP} {HELPERS}
        p(X, Y, R) :- steps([add(1), add(2)], X, Z), Y is Z+0, {body}."""
    result = same(main, "p(X, Y, _)", "p(1, Y, R)")
    assert result.outcome.kept is None
    assert "steps" not in called(result)


@pytest.mark.parametrize("goal", ["bump(C)", "setarg(1, C, 7)"])
def test_a_goal_that_is_built_may_change_a_term(same, goal):
    same(f"{BUMP} p(R) :- C = c(0), G = {goal}, call(G), C = c(R).", "p(R)")


def test_static_data_goes_on_beside_a_counter(same):
    main = f"""{BUMP} run([], _, X, X).
        run([add(K)|T], Count, X, Z) :- bump(Count), Y is X+K, run(T, Count, Y, Z).
        p(X, Y, N) :- C = count(0), run([add(1), add(2)], C, X, Y), arg(1, C, N)."""
    assert set(called(same(main, "p(X, Y, N)", "p(1, Y, N)"))) == {"=", "is", "arg", "setarg"}


def test_an_environment_of_cells_leaves_only_the_cells(same):
    main = """ev(num(N), _, N).
        ev(var(X), E, V) :- memberchk(X-C, E), arg(1, C, V).
        ev(let(X, A, B), E, V) :- ev(A, E, W), ev(B, [X-ref(W)|E], V).
        ev(set(X, A), E, V) :- ev(A, E, V), memberchk(X-C, E), setarg(1, C, V).
        ev(add(A, B), E, V) :- ev(A, E, X), ev(B, E, Y), V is X+Y.
        ev(less(A, B), E, V) :- ev(A, E, X), ev(B, E, Y), ( X < Y -> V = yes ; V = no ).
        ev(while(C, B, R), E, V) :- ev(C, E, T),
            ( T == yes -> ev(B, E, _), ev(while(C, B, R), E, V) ; ev(R, E, V) ).
        p(N, V) :- Step = set(i, add(var(i), num(2))),
            ev(let(i, num(0), while(less(var(i), var(n)), Step, var(i))), [n-ref(N)], V)."""
    result = same(main, "p(N, V)", "p(7, V)", "p(a, V)")
    assert not {"memberchk", "=="} & set(called(result))
    assert "optimise" in result.residual


@pytest.mark.parametrize("walk", ["maplist(step(C, X), Steps)", "foldl(next(X), Steps, C, _)"])
def test_a_library_walk_does_not_mix_a_counter_with_the_steps(same, walk):
    main = f"""{BUMP} next(X, Step, C, C) :- step(C, X, Step).
        step(C, X, test(Op, K)) :- ( call(Op, X, K) -> bump(C) ; true ).
        p(X, N) :- C = count(0), Steps = [test(>, 1), test(<, 9)], {walk}, arg(1, C, N)."""
    result = same(main, "p(X, N)", "p(5, N)", "p(9, N)", "p(a, N)")
    assert set(called(result)) <= {"=", "<", ">", "is", "arg", "setarg", "true"}


def test_clauses_that_cut_need_no_index_on_a_mutable_term(same):
    main = """scan(skip, [_|S], S, Ts, Ts) :- !.
        scan(take(P), S0, S, [T|Ts], Ts) :- !, scan(P, S0, S, _, _), upto(S0, S, T).
        scan(P+Q, S0, S, Ts0, Ts) :- !, scan(P, S0, S1, Ts0, Ts1), scan(Q, S1, S, Ts1, Ts).
        scan(C, [C|S], S, Ts, Ts).
        upto(S0, S, []) :- same_term(S0, S), !.
        upto([C|S0], S, [C|Cs]) :- upto(S0, S, Cs).
        p(S, Ts) :- scan(a+take(skip+skip), S, _, Ts, [])."""
    result = same(main, "p(S, Ts)", "p([a, b, b, b], Ts)", "p([b], Ts)")
    assert "scan" not in called(result)


@pytest.mark.parametrize(
    "start",
    [
        ":- use_module(u).",
        ":- use_module(u).\n% lpe: effects bump/1\n",
        ":- use_module(library(record)). :- record c(x). bump(C) :- set_x_of_c(1, C).",
        "other:(bump(C) :- setarg(1, C, 1)). bump(C) :- other:bump(C).",
        ":- dynamic bump/1. :- assertz((bump(C) :- setarg(1, C, 1))).",
    ],
)
def test_terms_changed_elsewhere(same, start):
    u = ":- module(u, [bump/1]). bump(C) :- setarg(1, C, 1)."
    same(f"{start} p(R) :- C = c(0), bump(C), arg(1, C, R).", "p(R)", u=u)


def test_the_callers_terms_may_be_one(same, tmp_path):
    main = f"{BUMP} p(A, B, R) :- B = c(Before), bump(A), B = c(After), R = Before-After."
    same(
        f"{main} q(R) :- C = c(0), p(C, C, R).", "p(A, B, R)", "p(c(0), c(0), R)", fallback=True
    ).save(tmp_path / "r.pl")
    assert output("q(R), print(R)", tmp_path / "r.pl") == "0-1"


def test_a_goal_that_the_query_supplies_may_be_the_programs_own(same):
    main = f"{BUMP} p(G, R) :- C = c(0), call(G, C), C = c(R)."
    same(main, "p(G, R)", "p(bump, R)")


def test_a_part_of_the_goal_that_is_changed_keeps_the_original(same):
    result = same(f"{BUMP} p(C) :- bump(C).", "p(c(0))")
    assert "changed in place" in result.outcome.kept


def test_a_record_that_is_only_read_is_no_hazard(same):
    main = """:- use_module(library(record)). :- record c(x).
        p(R) :- q(C), set_x_of_c(2, C, D), c_x(D, R). q(c(1))."""
    assert not same(main, "p(R)").outcome.hazards.mutation


def test_a_goal_built_at_run_time_may_be_a_setter_of_a_record(same):
    main = """:- use_module(library(record)). :- record point(x=0).
        p(G, X) :- default_point(P), call(G, 5, P), point_x(P, X)."""
    same(main, "p(G, X)", "p(nb_set_x_of_point, X)")

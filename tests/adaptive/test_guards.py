"""The adapted file, in SWI-Prolog."""

from pathlib import Path

import pytest

from lpe.adaptive.guards import adapted_text, most_specific_first
from lpe.program.loading import load_program, parse_program
from lpe.swi import Session
from tests.adaptive.support import seen, versions_for
from tests.specializing import output

SHOP = load_program(Path(__file__).with_name("shop.pl"))
QUIET = "asserta(user:message_hook(_, warning, _))"
TABLE = ":- dynamic d/1.\nd(1).\nd(2).\n"


@pytest.fixture(scope="module")
def sessions():
    with Session() as original, Session() as adapted:
        yield original, adapted


def same(sessions, text, patterns, *queries):
    """Gives the versions, and what the last query did."""
    program = parse_program(text)
    versions = versions_for(program, patterns)
    original, adapted = sessions
    assert original.load(program).ok
    assert adapted.load(adapted_text(program, versions)).complaints == ()
    for query in queries:
        outcome = adapted.query(query, 100)
        assert seen(outcome) == seen(original.query(query, 100)), query
    return versions, outcome


def test_a_version_is_passed_by_while_a_flag_that_it_relies_on_is_changed(sessions):
    flagged = "set_prolog_flag(prefer_rationals, {}), p(a, 3, Y)"
    text = "p(K, X, Y) :- part(K, P), Y is X*P. part(a, P) :- P is 1/2."
    queries = flagged.format("true"), flagged.format("false")
    (version,), _ = same(sessions, text, ["p(a, _, _)"], *queries)
    assert version.flags == {"prefer_rationals"}


def inferences(session, goal):
    query = f"statistics(inferences, _A), once({goal}), statistics(inferences, _B), N is _B - _A"
    return int(session.query(query).answers[0].values["N"])


def test_an_update_switches_off_just_the_versions_that_rely_on_it(sessions):
    goals = "send(speak, cat, _)", "around(true, cat, _, _)"
    same(sessions, SHOP.text, goals, *goals)
    original, adapted = sessions

    def quick():
        return [inferences(adapted, goal) < inferences(original, goal) / 2 for goal in goals]

    assert quick() == [True, True]
    adapted.query("assertz(method(sing, cat, miaow))")
    assert quick() == [False, True]
    adapted.query("retract(method(sing, _, _)), forall(between(1, 9, _), send(speak, cat, _))")
    assert quick() == [True, True]
    adapted.query("snapshot(retractall(class(_, _)))")
    assert quick() == [True, True]


def test_the_most_specific_version_comes_first():
    patterns = ["send(_, _, _)", "send(speak, _, _)", "send(speak, cat, _)"]
    versions = versions_for(SHOP, patterns)
    assert most_specific_first(versions) == versions[::-1]


@pytest.mark.parametrize(
    "change",
    [
        "abolish(d/1)",
        "abolish(d, 1), assertz(d(7))",
        "snapshot(abolish(d/1))",
        "snapshot(snapshot(abolish(q/2)))",
        "\\+ transaction(( abolish(q/2), fail ))",
        "\\+ transaction(( abolish(q/2), fail ), [])",
        "catch(transaction(abolish(q/2), throw(no), a_mutex), no, true)",
        'open_string(":- dynamic d/1. d(3).", _S), load_files(more, [stream(_S)])',
        'open_string("q(_, 0).", _S), load_files(more, [stream(_S)])',
        "dynamic(q/2), asserta(q(_, 0))",
        "dynamic(p/1), asserta(p(0))",
        "abolish(q/2)",
        "abolish(p/1)",
    ],
)
def test_changes_that_prolog_listen_does_not_report(sessions, change):
    text = TABLE + "p(N) :- findall(X, d(X), Xs), q(Xs, N).\nq(Xs, N) :- sum_list(Xs, N).\n"
    same(sessions, text, ["p(_)"], QUIET, "p(N)", "p(N)", change, "catch(p(N), error(E, _), true)")


def test_unloading_a_file_of_clauses(sessions):
    text = TABLE + "p(Xs) :- findall(X, d(X), Xs).\n"
    load = 'open_string(":- dynamic d/1. d(1). d(2).", _S), load_files(more, [stream(_S)])'
    queries = QUIET, load, "p(Xs)", "p(Xs)", "unload_file(more)", "catch(p(Xs), error(E, _), true)"
    same(sessions, text, ["p(_)"], *queries)


@pytest.mark.parametrize("call", ["snapshot(k)", "transaction(k)", "transaction(k, k, a_mutex)"])
def test_transactions_still_run_in_the_callers_module(sessions, call):
    assert same(sessions, TABLE + "p :- d(1), !.", ["p"], "p", f"assertz(m:k), m:{call}")[1].answers


def test_versions_and_copies_have_compiled_arithmetic_and_nothing_else_has(sessions):
    text = TABLE + (
        "p(_, 0) :- !.\np(K, N) :- M is N - 1, M >= 0, p(K, M).\n"
        "q(0) :- !.\nq(N) :- M is N - 1, M >= 0, q(M).\n"
    )
    same(
        sessions, text, ["p(hit, _)"], "p(hit, 1)", "p(miss, 1)", "current_prolog_flag(optimise, F)"
    )
    original, adapted = sessions
    for goal in "p(hit, 1000)", "p(miss, 1000)":
        assert inferences(adapted, goal) < 0.6 * inferences(original, goal)
    assert inferences(adapted, "q(1000)") == inferences(original, "q(1000)")


@pytest.mark.parametrize("goal", ["assertion(X > 5), Y = big", "Y is foo + X", "Y is X + _"])
def test_the_flag_optimise_changes_no_meaning(sessions, goal):
    text = TABLE + f"p(_, X, Y) :- once(d(D)), X > D, !, {goal}.\np(_, _, small).\n"
    queries = [f"catch(p({k}, {x}, Y), error(E, _), true)" for k in "ab" for x in (0, 3, 7)]
    assert same(
        sessions,
        text,
        ["p(a, _, _)"],
        QUIET,
        "asserta((prolog:assertion_failed(_, _) :- throw(error(asserted, _))))",
        *queries,
    )[0]


def test_abolish_still_works_in_the_callers_module(sessions):
    query = "assertz(m:k(1)), m:abolish(k/1), \\+ current_predicate(m:k/1)"
    assert same(sessions, TABLE + "p :- d(1), !.", ["p"], "p", query)[1].answers


@pytest.mark.parametrize(
    "body",
    [
        "maplist(d, [X, Y])",
        "foldl([E, A, B]>>(d(B), E + A >= B), [1, 2], 0, Y), d(X)",
        "phrase((item(X), item(Y)), [_, _])",
        "d(X), bagof(Z, W^(d(Z), d(W)), Y)",
        "d(X), aggregate_all(count, d(_), Y)",
        "catch(( d(X), d(Y) ), _, true)",
        "d(X), ( d(Y) *-> true ; Y = none )",
        "d(X), \\+ d(3), forall(d(Z), Z < 3), Y = ok",
        "d(X), first(Y)",
        "d(X), G = d, call(G, Y)",
        "d(X), apply(d, [Y])",
        "limit(3, ( d(X), d(Y) ))",
    ],
)
@pytest.mark.parametrize("update", ["asserta(d(3))", "retractall(d(_))"])
def test_replay(sessions, body, update):
    text = TABLE + f"item(X) --> [X], {{d(X)}}.\nfirst(X) :- d(X), !.\np(X, Y) :- {body}.\n"
    queries = [
        f"snapshot(findall(X-Y, (call_nth(p(X, Y), _N), (_N =:= {at} -> {update} ; true)), L))"
        for at in (1, 2, 3)
    ]
    # SWI-Prolog 9.2.9 cannot load a library in a snapshot.
    loading = (
        "forall(member(L, [aggregate, apply, solution_sequences, yall]), use_module(library(L)))"
    )
    (version,), _ = same(sessions, text, ["p(_, _)"], loading, *queries)
    assert version.replays
    assert sessions[1].query("nb_current(lpe_p_skip, 0)").answers


def test_loops_run_in_constant_space(sessions):
    text = TABLE + (
        "even(_, 0) :- !.\neven(K, N) :- once(d(_)), M is N - 1, odd(K, M).\n"
        "odd(K, N) :- step(_), M is N - 1, even(K, M).\n"
        "step(X) :- d(X), X > 1.\n"
    )
    limit = "set_prolog_flag(stack_limit, 8000000)"
    queries = [limit, "even(hit, 400000)", "even(miss, 400000)"]
    assert same(sessions, text, ["even(hit, _)", "step(_)"], *queries)[1].end == "finished"


def test_the_programs_own_clauses_are_still_there(sessions):
    queries = "send(speak, cat, R)", "clause(send(A, B, C), Body)", "assertz(send(1, 2, 3))"
    same(sessions, SHOP.text, ["send(speak, cat, _)"], *queries)


def test_rules_that_match(sessions):
    text = TABLE + "p(a, X) => once(d(X)).\np(b, X) => X = 0.\n"
    assert same(sessions, text, ["p(a, _)"], "p(a, X)", "p(b, X)", "p(c, X)")[1].end == "raised"


def test_a_program_that_redefines_what_the_support_calls(sessions):
    text = TABLE + "succ(s(X), X).\nforall(_, _) :- fail.\np(X, Y) :- d(X), d(Y).\n"
    query = "p(X, Y), ( X-Y == 1-1 -> assertz(d(3)) ; true )"
    assert len(same(sessions, text, ["p(_, _)"], query)[1].answers) == 5


def test_dif_on_the_arguments(sessions):
    text = TABLE + "p(X, Y) :- ( var(X), d(X) -> Y = yes ; Y = no ).\n"
    same(sessions, text, ["p(_, _)"], "dif(X, 1), p(X, Y)", "dif(X, 1), dif(X, 2), p(X, Y)")


def test_two_files_side_by_side_need_only_swipl(tmp_path):
    for name, value in ("p", 1), ("q", 2):
        text = (
            f":- dynamic {name}s/1.\n{name}s({value}).\n{name}(X) :- once({name}s(X)).\n"
            f":- {name}(X), print(X).\n"
        )
        program = parse_program(text)
        adapted = adapted_text(program, versions_for(program, [f"{name}(_)"]))
        (tmp_path / f"{name}.pl").write_text(adapted)
    goal = "consult([p, q, p]), p(X), q(Y), asserta(ps(3)), p(Z), print(X-Y-Z)"
    assert output(goal, cwd=tmp_path) == "1211-2-3"


def test_the_choice_points_of_a_resumable_version_take_bounded_memory(sessions):
    text = TABLE + (
        "p([], 0).\np([_], X) :- once(d(X)).\n"
        "loop(0) :- !.\nloop(N) :- p([], _), M is N - 1, loop(M).\n"
    )
    queries = "set_prolog_flag(stack_limit, 150000000)", "once(loop(1500000))"
    (version,), outcome = same(sessions, text, ["p(_, _)"], *queries)
    assert version.replays and outcome.end == "finished"


def test_an_interpreter_of_asserted_rules(sessions):
    text = (
        ":- dynamic ok/1, old/1.\nok(X) :- old(X).\nold(X) :- X > 65.\n"
        "prove(true) :- !.\nprove(X > Y) :- !, X > Y.\nprove(G) :- clause(G, Body), prove(Body).\n"
        "fine(X) :- \\+ \\+ prove(ok(X)).\n"
    )
    queries = "fine(70)", "fine(7)", "assertz(old(7))", "fine(7)"
    (version,), outcome = same(sessions, text, ["fine(_)"], *queries)
    assert version.relies_on == [("ok", 1), ("old", 1)] and outcome.answers

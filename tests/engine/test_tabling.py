"""Tabled interpreters, and the programs that could tell their versions from the original."""

import pytest

import lpe
from lpe.engine.budget import Budget
from lpe.swi import Session
from tests.specializing import called, defined, output, residual

DATALOG = """
:- table holds/1.
holds(G) :- law(G, Body), all(Body).
all([]).
all([G|Gs]) :- one(G), all(Gs).
one({G}) :- !, G.
one(not(G)) :- !, \\+ holds(G).
one(G) :- holds(G).
law(link(X, Y), [{between(1, 4, X)}, {Y is X mod 3 + 1}]).
law(route(X, Y), [link(X, Y)]).
law(route(X, Z), [route(X, Y), link(Y, Z)]).
law(apart(X, Y), [link(X, _), link(Y, _), not(route(X, Y))]).
p(X, Ys) :- findall(Y, holds(apart(X, Y)), Found), msort(Found, Ys).
"""
PARSER = """
:- table parse/3.
parse(Name, S0, S) :- grammar(Name, Body), match(Body, S0, S).
match(t(T), [T|S], S).
match(n(Name), S0, S) :- parse(Name, S0, S).
match((A, B), S0, S) :- match(A, S0, S1), match(B, S1, S).
match((A ; B), S0, S) :- ( match(A, S0, S) ; match(B, S0, S) ).
grammar(sum, (n(sum), t(+), n(product) ; n(product))).
grammar(product, (n(product), t(*), n(product) ; t(x) ; t(<), n(sum), t(>))).
p(Text, Rests) :- is_list(Text), findall(S, parse(sum, Text, S), Found), msort(Found, Rests).
"""
VANILLA = """
:- table solve/1.
solve(true) :- !.
solve((A, B)) :- !, solve(A), solve(B).
solve(G) :- clause(G, Body), solve(Body).
path(X, Z) :- path(X, Y), edge(Y, Z).
path(X, Y) :- edge(X, Y).
edge(1, 2). edge(2, 3). edge(3, 1). edge(4, 1).
p(X, Ys) :- findall(Y, solve(path(X, Y)), Found), msort(Found, Ys).
"""
QUERIES = "p(1, Ys)", "p(4, Ys)", "p(X, Ys)", "p([x, +, x, *, x, *, <, x, >], Ys)"


def tables(result):
    return [each.key for each in result.outcome.generated if each.predicate.tabled]


@pytest.mark.parametrize("text", [DATALOG, PARSER, VANILLA], ids=["datalog", "parser", "vanilla"])
@pytest.mark.parametrize("strategy", ["default", "conjunctive", "minimal"])
def test_a_tabled_interpreter_gets_tabled_versions(text, strategy):
    result = residual(text, "p(X, Ys)", *QUERIES, strategy=strategy)
    if strategy == "default":
        assert len(tables(result)) >= 2
        assert not {"holds", "law", "parse", "grammar", "solve"}.intersection(defined(result))


@pytest.mark.parametrize(
    "hazard", ["C = count(0), nb_setarg(1, C, X), print(C)", "freeze(Ys, print(Ys))"]
)
def test_a_hazard_outside_the_table_does_not_concern_it(hazard):
    text = f"q(X, Ys) :- {hazard}, p(X, Ys). {DATALOG}"
    assert tables(residual(text, "q(X, Ys)", "q(1, Ys)", "q(4, Ys)", "freeze(X, true), q(X, Ys)"))


def test_a_table_that_changes_a_term_stays():
    text = """:- table t/2.
        t(k, R) :- C = count(0), setarg(1, C, 1), arg(1, C, R).
        q(R) :- t(k, R)."""
    assert not tables(residual(text, "q(R)", "q(R)"))


def test_the_entry_may_be_the_tabled_predicate(tmp_path):
    for fallback in False, True:
        result = residual(DATALOG, "holds(route(X, Y))", "holds(route(4, Y))", fallback=fallback)
        assert len(tables(result)) == 2
    (tmp_path / "r.pl").write_text(result.residual)
    assert output("aggregate_all(count, holds(apart(_, _)), N), print(N)", tmp_path / "r.pl") == "4"


def test_the_entry_shares_a_declaration():
    text = (
        DATALOG.replace("table holds/1", "table holds/1, other/1")
        + """
        other(X) :- other(X). other(1). q(X) :- other(X)."""
    )
    residual(text, ["holds(route(X, Y))", "q(X)"], "holds(route(4, Y))", "q(X)")


@pytest.mark.parametrize("goal", ["all([route(X, Y)])", "all([route(X, Y), link(Y, X)])"])
def test_an_error_quotes_the_original_call(goal):
    residual(DATALOG, goal, goal, f"dif(X, 1), {goal}", f"dif(Y, 1), {goal}")


def test_a_table_of_another_module(tmp_path):
    (tmp_path / "laws.pl").write_text(":- module(laws, [holds/1])." + DATALOG)
    text = f":- use_module('{tmp_path}/laws'). q(X, Y) :- holds(route(X, Y))."
    assert tables(residual(text, "q(X, Y)", "q(4, Y)", "dif(X, 1), q(X, Y)"))


def test_a_version_keeps_the_arguments_that_nobody_uses():
    text = """:- table t/3.
        t(k, X, Y) :- member(X-Y, [1-a, 1-b, 1-a]).
        p(X) :- t(k, X, _)."""
    assert [arity for _, arity in tables(residual(text, "p(X)", "p(X)", "p(1)"))] == [2]


def test_a_call_that_a_version_covers_shares_its_table():
    text = DATALOG + "q(X, Y) :- holds(route(X, Y)), holds(route(1, X))."
    assert len(tables(residual(text, "q(X, Y)", "q(X, Y)"))) == 2


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("law(link(X, X), [{X = 1}, {true}, {flag(calls, N, N + 1)}]).", "may call flag/3"),
        ("law(link(X, Y), [{road(X, Y)}]). :- dynamic road/2. road(1, 4).", "may call road/2"),
        ("law(link(4, 4), [not(apart(4, 1))]).", "not complete"),
        ("law(route(4, 4), [{once(holds(route(4, _)))}]).", "not complete"),
        ("law(route(4, 4), [{findall(Y, holds(route(4, Y)), [_|_])}]).", "not complete"),
        ("law(link(5, Y), [{Y is random(1)}]).", "whose value changes"),
        ("count(N) :- aggregate_all(count, current_table(holds(_), _), N).", "current_table"),
        ("law(link(5, 5), [{tnot(holds(link(6, 6)))}]).", "tnot"),
    ],
)
def test_a_program_that_could_tell_keeps_its_table(more, reason):
    text = ":- discontiguous law/2." + DATALOG + more
    result = lpe.specialize(lpe.parse_program(text), "p(X, Ys)")
    assert not tables(result)
    assert reason in result.explain()
    assert ":- table holds/1" in result.residual


def test_effects_happen_once_a_table():
    text = """:- table t/2.
        t(k, X) :- write(fill), X = 1.
        p(K, X) :- abolish_all_tables, t(k, X), t(K, X), t(k, _)."""
    assert not tables(residual(text, "p(K, X)", "p(k, X)", "p(k, 1)"))


@pytest.mark.parametrize("how", ["best(_, _, min)", "best/3 as subsumptive", "best/3 as shared"])
def test_other_kinds_of_table_stay(how):
    text = f""":- table {how}.
        best(k, X, N) :- member(X-N, [a-2, a-1, b-3]).
        p(L) :- findall(X-N, best(k, X, N), Found), msort(Found, L)."""
    assert not tables(residual(text, "p(L)", "p(L)"))


def test_a_call_with_only_numbers_stays():
    text = """:- table fib/2.
        fib(N, F) :- ( N < 2 -> F = N ; A is N - 1, B is N - 2, fib(A, G), fib(B, H), F is G + H ).
        p(F) :- fib(20, F)."""
    assert "fib" in called(residual(text, "p(F)", "p(F)"))


@pytest.mark.parametrize("steps", [10, 40, 80, 160])
def test_a_budget_may_end_inside_a_version(steps):
    residual(DATALOG, "p(X, Ys)", *QUERIES, budget=Budget(steps=steps))


def test_calls_outside_the_goal_still_have_a_table():
    text = ":- table q/2.\nq(A, _) :- q(A, _).\nq(a, 1).\nq(b, 2)."
    result = residual(text, "q(a, X)", "q(a, X)", fallback=True)
    with Session(result.residual) as session:
        assert len(session.query("call_with_inference_limit(q(b, 2), 9999, !)").answers) == 1


LISTED_RULES = """:- table demo/2.
    rules([path(X, Y)-[edge(X, Y)], path(X, Y)-[path(X, Z), edge(Z, Y)], edge(a, b)-[],
           edge(b, a)-[], edge(b, c)-[], small(a)-[], small(X)-[{X < 3}]]).
    all(_, []).
    all(Rs, [{G}|Gs]) :- !, G, all(Rs, Gs).
    all(Rs, [G|Gs]) :- demo(Rs, G), all(Rs, Gs).
    p(X, Ys) :- rules(Rs), findall(Y, demo(Rs, path(X, Y)), Found), msort(Found, Ys).
    q(X) :- rules(Rs), demo(Rs, small(X))."""
COPYING = "demo(Rs, G) :- member(R, Rs), copy_term(R, G-Body), all(Rs, Body)."


def test_a_list_of_rules_with_variables_compiles_away():
    result = residual(f"{LISTED_RULES} {COPYING}", "p(X, Ys)", "p(a, Ys)", "p(X, Ys)")
    assert "copy_term" not in called(result)


def test_a_call_with_a_list_of_rules_is_not_completed_as_a_ground_one():
    residual(f"{LISTED_RULES} {COPYING}", "q(X)", "q(a)", "q(1)", "q(5)")


def test_answers_that_differ_only_in_the_rules_stay_apart():
    text = """:- table fits/2.
        fits(Slots, X) :- member(slot(_, X), Slots).
        p(X, N) :- Slots = [slot(a, _), slot(b, _), slot(c, A), slot(d, A), slot(e, _)],
            findall(x, fits(Slots, X), Xs), length(Xs, N)."""
    residual(text, "p(X, N)", "p(1, N)", "p(X, N)")


def test_an_answer_to_a_large_pattern_is_still_a_copy(tmp_path):
    text = f""":- table twin/2. twin(X, row(X{", _" * 16})).
        p(X, Y) :- twin(X, row(Copy{", _" * 16})), Y = Copy."""
    (tmp_path / "r.pl").write_text(residual(text, "p(X, Y)", "p(a, Y)").residual)
    assert output("X = c(0), p(X, Y), setarg(1, Y, 1), print(X)", tmp_path / "r.pl") == "c(0)"


def test_a_pattern_may_have_more_variables_than_a_predicate_has_arguments():
    sums = ", ".join(f"V{at} is X + {at}" for at in range(1100))
    row = f"row({', '.join(f'V{at}' for at in range(1100))})"
    text = f":- table sums/2. sums(X, {row}) :- {sums}. p(X, Y) :- sums(X, {row}), Y = V9."
    assert not tables(residual(text, "p(X, Y)", "p(1, Y)"))

"""`lpe.adapt`. Which versions are kept rests on timing, so these look only for large gains."""

import math
import os
from pathlib import Path

import pytest

import lpe
from lpe.adaptive import contest, selection
from lpe.adaptive.candidates import candidates
from lpe.adaptive.monitor import Monitor
from lpe.swi import measure
from tests.adaptive.support import EXAMPLES
from tests.specializing import output

RULES = """
    :- dynamic fact/1.
    setup :- forall(between(1, 12, I), ( J is I + 1, assertz(implies(level(I), level(J))) )).
    follows(Fact) :- fact(Fact), !.
    follows(Fact) :- implies(Before, Fact), follows(Before), !.
    case(I) :- retractall(fact(_)), assertz(fact(other(I))), assertz(fact(level(1))).
    top(Fact) :- findall(F, implies(_, F), Facts), msort(Facts, Sorted), last(Sorted, Fact).
    decide(Fact) :- top(Fact), once(fact(level(_))).
"""


def test_a_rule_engine_makes_far_fewer_inferences():
    result = lpe.adapt(EXAMPLES / "rule_engine.pl", "offers(100, _)", max_versions=2)
    assert "concludes(applicant(_, _, _, _, _), offer(_))" in result.goals
    assert len(result.goals) <= 2
    assert set(result.versions.relies_on) >= {"rule_for/2"}
    old, new = measure([result.program, result.text], ["offers(100, _)"], rounds=0)
    assert old.inferences > 3 * new.inferences
    assert all(lpe.specialize(result.program, goal).residual for goal in result.goals)


@pytest.mark.parametrize(
    ("workload", "goal", "gain"),
    [
        ("scores(3000)", "score(risk, _, _)", 1.8),
        ("sheets(1000)", "value(gross, _, _)", 2.5),
        ("decisions(300)", "decide(req(_, _), _)", 1.2),
    ],
)
def test_small_interpreters_gain_more_than_their_guards_cost(workload, goal, gain):
    result = lpe.adapt(Path(__file__).with_name("interpreters.pl"), workload)
    assert goal in result.goals
    old, new = measure([result.program, result.text], [workload], rounds=0)
    assert old.inferences > gain * new.inferences


def test_more_predicates_take_no_more_copies_of_the_process(monkeypatch):
    """Each copy, and each attempt at a version, takes time in step with the program."""
    monkeypatch.setattr(selection, "FRUITLESS", 2)
    monkeypatch.setattr(contest, "GAIN", math.inf)
    aside, copies = Monitor.aside, []
    monkeypatch.setattr(Monitor, "aside", lambda self: copies.append(length) or aside(self))
    for length in 4, 40:
        chain = "".join(f"p{n}(X) :- p{n + 1}(X).\n" for n in range(length)) + f"p{length}(_)."
        lpe.adapt(lpe.parse_program(chain), "forall(between(1, 60, I), p0(I))")
    assert copies.count(40) == copies.count(4) > 0


def test_a_sample_that_ends_its_copy_does_not_hide_the_other_predicates():
    text = (
        "again(_) :- flag(n, N, N + 1), ( N >= 60 -> halt ; true ).\n"
        + Path(__file__).with_name("interpreters.pl").read_text()
    )
    workload = "forall(between(1, 60, I), again(I)), sheets(1000)"
    assert "value(gross, _, _)" in lpe.adapt(lpe.parse_program(text), workload).goals


def test_rules_that_the_workload_asserts_are_stable_and_its_facts_are_not():
    workload = ["setup", "forall(between(1, 100, I), ( case(I), decide(_) ))"]
    result = lpe.adapt(lpe.parse_program(RULES), workload, max_versions=1)
    (version,) = result.adapted.versions
    assert (version.predicate, version.relies_on) == (("decide", 1), [("implies", 2)])
    assert version.facts == [("fact", 1)]


def test_without_a_gain_the_program_stays_as_it_is(monkeypatch):
    raced = []

    def dead_heat(laps, rounds, seconds):
        raced.extend(laps)
        return [[seconds] * rounds for _ in laps]

    monkeypatch.setattr("lpe.adaptive.contest.race", dead_heat)
    program = lpe.parse_program("sorted(N, Ys) :- length(Xs, N), msort(Xs, Ys).")
    result = lpe.adapt(program, "forall(between(1, 60, I), ( N is 900 + I, sorted(N, _) ))")
    assert raced and result.goals == [] and "lpe_" not in result.text
    assert "sorted/2: 60 calls; left alone" in repr(result)


def test_files_are_written_only_by_the_workload_itself(tmp_path):
    path = tmp_path / "log"
    program = lpe.parse_program("log(F, X) :- open(F, append, S), write(S, X), close(S).")
    lpe.adapt(program, f"forall(between(1, 60, _), log('{path}', x))")
    assert path.read_text() == "x" * 60


def test_calls_with_streams_cycles_and_endless_answers():
    program = lpe.parse_program("p(_, _, N) :- between(1, inf, N).")
    workload = [
        "current_output(S), X = f(X), forall(between(1, 60, _), once(p(S, X, _)))",
        "p(a, b, N)",
    ]
    assert "p(" in lpe.adapt(program, workload).text


def test_goals_under_a_cleanup_handler_get_no_guard():
    program = lpe.parse_program("a :- setup_call_cleanup(true, b, c).  b :- d.  c :- d.  d.")
    assert candidates(program) == [("a", 0), ("c", 0)]


@pytest.mark.parametrize(
    ("text", "query", "message"),
    [
        ("p.", "q", "raises an error: Unknown procedure: q/0"),
        ("p.", "p(", "query"),
        ("p :- halt(3).", "p", r"ends in halt\(3\)"),
        ("p.\n:- halt.", "p", "loading the program ends in halt"),
        ("p :- p.", "p", "time limit"),
        ("p.  lpe_on(1).", "p", "adapt its original"),
    ],
)
def test_refusals(text, query, message):
    with pytest.raises(lpe.LpeError, match=message):
        lpe.adapt(lpe.parse_program(text), query, seconds=0.5)


def test_ctrl_c_during_the_workload_is_no_error_of_the_query():
    ctrl_c = f"shell('kill -INT {os.getpid()}'), repeat, fail"
    with pytest.raises(KeyboardInterrupt):
        lpe.adapt(lpe.parse_program("p."), ctrl_c)


def test_a_module_with_private_rules_is_adapted_from_outside(tmp_path):
    (tmp_path / "engine.pl").write_text(""":- module(engine, [score/3, add_rule/3]).
        :- dynamic rule/3.
        add_rule(Set, Test, Score) :- assertz(rule(Set, Test, Score)).
        rule(a, all([above(1), below(9), above(2), below(8)]), 10).
        rule(a, all([above(20), below(90)]), 20).
        holds(above(N), X) :- X > N.
        holds(below(N), X) :- X < N.
        holds(all([]), _).
        holds(all([T|Ts]), X) :- holds(T, X), holds(all(Ts), X).
        score(Set, X, S) :- ( rule(Set, T, S), holds(T, X) -> true ; S = 0 ).""")
    (tmp_path / "main.pl").write_text(":- use_module(engine).")
    work = "forall(between(1, 3000, N), (X is N mod 30, score(a, X, _)))"
    result = lpe.adapt(tmp_path / "main.pl", [work])
    assert result.goals == ["score(a, _, _)"]
    assert "clauses(engine:rule/3" in result.text
    result.save(tmp_path / "r.pl")
    query = "score(a, 10, A), add_rule(a, above(9), 5), score(a, 10, B), print(A-B)"
    assert output(query, tmp_path / "r.pl") == "0-5"

import json
from pathlib import Path

import pytest

from lpe.errors import LpeError
from lpe.swi import Limits, check, measure

MATCH = """
match(Pattern, Text) :- try(Pattern, Text, Pattern, Text).
try([], _, _, _).
try([A|_], [B|_], Pattern, [_|Text]) :- A \\== B, try(Pattern, Text, Pattern, Text).
try([A|As], [A|Bs], Pattern, Text) :- try(As, Bs, Pattern, Text).
"""
CALCULATOR = Path(__file__).parents[2] / "examples" / "calculator.pl"


def quick(original, residual, goal, queries=(), generated=60, **options):
    return check(original, residual, goal, queries, generated=generated, measured=False, **options)


@pytest.mark.parametrize(
    ("original", "residual", "reason"),
    [
        ("p(1). p(2).", "p(2). p(1).", "answer 1 differs"),
        ("p(1). p(1).", "p(1).", "lacks an answer"),
        ("p(1).", "p(1). p(1).", "extra answer"),
        ("p(1).", "p(1.0).", "answer 1 differs"),
        ("p(f(X, X)).", "p(f(_, _)).", "answer 1 differs"),
        ("p(_) :- write(a).", "p(_) :- write(b).", "output before answer 1"),
        ("p(_) :- write(x_100).", "p(_) :- write(x_101).", "output before answer 1"),
        ("p(1). p(2) :- write(a).", "p(1) :- write(a). p(2).", "output before answer 1"),
        ("p(_) :- write(a), fail.", "p(_) :- fail.", "output differs"),
        ("p(_) :- write(user_error, a).", "p(_).", "standard error"),
        ("p(_) :- throw(a).", "p(_) :- throw(b).", "exceptions differ"),
        ("p(X) :- _ is X.", "p(_) :- fail.", "exceptions differ"),
        ("p(X) :- dif(X, a).", "p(_).", "constraints"),
        ("p(error(a, b)).", "p(error(a, c)).", "answer 1 differs"),
        ("p(X) :- X = f(X).", "p(X) :- X = f(g(X)).", "answer 1 differs"),
        ("p(L) :- numlist(1, 9000, L).", "p(L) :- numlist(1, 9001, L).", "answer 1 differs"),
        ("p(0). p(s(X)) :- p(X).", "p(0). p(s(s(X))) :- p(X).", "answer 2 differs"),
        ("p(1).", "p(1). atom_length(_, _).", "does not load"),
    ],
)
def test_differences_are_found(original, residual, reason):
    report = quick(original, residual, "p(X)", generated=1)
    assert (report.verdict, report.exit_status) == ("different", 1)
    assert reason in report.reason


@pytest.mark.parametrize("queries", [[], ["p(X)"]])
@pytest.mark.parametrize(
    ("original", "residual", "shown"),
    [
        ("p(X) :- p(X).", "p(_) :- fail.", "residual: fails"),
        ("p(X) :- p(X).", "p(_).", "residual: answers"),
        ("p(_) :- halt.", "p(_) :- fail.", "residual: fails"),
    ],
)
def test_a_report_says_what_the_residual_does_where_the_original_is_cut_off(
    original, residual, shown, queries, monkeypatch
):
    monkeypatch.setattr("lpe.swi.checking.PATIENT", Limits(20, 50_000))
    report = quick(original, residual, "p(X)", queries, generated=1, limits=Limits(50, 50_000))
    assert report.verdict == "inconclusive"
    assert shown in str(report)


@pytest.mark.parametrize(
    ("original", "residual"),
    [
        ("p(X) :- write(a), print(X-_).", "p(X) :- length(_, 9), write(a), print(X-_)."),
        ("p(X) :- atom_length(X, _).", "p(X) :- atom_codes(X, _)."),
        (
            "p(E) :- catch(atom_length(_, _), E, print(E)).",
            "p(E) :- catch(atom_codes(_, _), E, print(E)).",
        ),
        ("p(X) :- X = f(X).", "p(X) :- X = f(f(X))."),
        ("p(X) :- dif(X, a), dif(X, b).", "p(X) :- dif(X, b), dif(X, a)."),
        ("p(S) :- open_string(a, S).", "p(S) :- open_string(b, _), open_string(a, S)."),
        (":- table p/1. p(X) :- member(X, [a, b, c]).", "p(X) :- member(X, [b, a, c])."),
        (":- module(m, []). :- op(200, xfx, to). p(a to b).", "p(to(a, b))."),
        (
            "p(T) :- d(60, T). d(0, a) :- !. d(N, f(X, X)) :- M is N - 1, d(M, X).",
            "p(T) :- numlist(1, 60, L), foldl([_, X, f(X, X)]>>true, L, a, T).",
        ),
    ],
)
def test_what_the_promise_leaves_open_is_no_difference(original, residual):
    report = quick(original, residual, "p(X)", generated=1)
    assert (report.verdict, report.exit_status) == ("same", 0), report


@pytest.mark.parametrize(
    ("original", "residual", "queries", "reason"),
    [
        ("p(X) :- p(X).", "p(X) :- p(X).", [], "original reaches the limit on inferences"),
        ("p(1).", "p(1) :- forall(between(1, 900000, _), true).", [], "residual reaches the"),
        ("p(_) :- \\+ (between(1, 30000, _), fail).", "p(X) :- p(X).", ["p(1)"], "residual reach"),
        ("p(1). p(X) :- X == a, p(X).", None, ["p(a)"], "original reaches the limit"),
        ("p(0). p(s(X)) :- p(X).", None, ["p(X)"], "limit on answers"),
        ("p(1). p(X) :- X == a, halt.", None, [], "halt"),
        ("p(_).", "p(_) :- halt.", [], "residual calls halt"),
        (":- initialization(halt). p(1).", None, [], "loading the original ends in halt"),
        ("p(T) :- get_time(T).", None, ["p(T)"], "world outside"),
        ("p(X) :- dif(X, a).", "p(X) :- when(nonvar(X), X \\== a).", [], "other constraints"),
        ("p(_) :- open('../above', write, _).", None, [], "kept from calling open/3"),
    ],
)
def test_limits_and_halts_are_inconclusive(original, residual, queries, reason, monkeypatch):
    monkeypatch.setattr("lpe.swi.checking.PATIENT", Limits(20, 50_000))
    limits = Limits(answers=50, inferences=50_000)
    report = quick(original, residual or original, "p(X)", queries, generated=20, limits=limits)
    assert (report.verdict, report.exit_status) == ("inconclusive", 3), report
    assert reason in report.reason


@pytest.mark.parametrize(
    ("original", "residual", "reason"),
    [
        (
            "p(1).",
            "p(X) :- p(X).",
            "gives answer 1 at once, and the residual not within 20,000,000",
        ),
        ("p(1).", "p(1). p(_) :- repeat, fail.", "ends at once"),
        ("p(1).", "p(X) :- q([X]). q(L) :- length(M, 90000000), q([M|L]).", "MB of stack"),
        ("p(1).", "p(1) :- repeat, X is 7 ** 300000, X < 0.", "s of CPU time"),
        ("p(1).", "p(2) :- forall(between(1, 900000, _), true).", "answer 1 differs"),
    ],
)
def test_a_residual_that_stalls_gets_a_far_larger_limit(original, residual, reason):
    report = quick(original, residual, "p(X)", generated=1)
    assert report.verdict == "different", report
    assert reason in report.reason


def test_generated_queries_that_run_forever_are_counted_apart():
    report = quick(MATCH, MATCH, "match([a, a, b], Text)", generated=100)
    assert report.verdict == "same"
    assert report.queries == 100
    assert 0 < report.cut_off < 50 < report.answered


def test_a_goal_that_is_merely_slow_gets_its_time():
    program = "p(done) :- forall(between(1, 500000, _), true)."
    assert quick(program, program, "p(done)").verdict == "same"


def test_a_binding_moved_across_a_test_is_found_and_shrunk():
    moved = MATCH.replace("[_|Text]) :- A \\== B,", "[_|Text]) :- A \\= B,")
    report = quick(MATCH, moved, "match([a], Text)", ["match([a], [b, c, d, e, f, X, g, a])"])
    assert report.verdict == "different"
    assert report.counterexample.query.count(",") <= 2
    assert report.counterexample.original != report.counterexample.residual
    assert report.counterexample.query in str(report)
    assert json.loads(json.dumps(report.to_json()))["counterexample"]["original"]["answers"]


def test_queries_reach_a_branch_behind_structure_and_arithmetic():
    original = """
    route(packet(tcp, Port, [Flags|_]), Queue) :-
        Class is Flags >> 2, ( Class =:= 3, Port > 1023 -> Queue = fast ; Queue = slow ).
    """
    wrong = original.replace("Port > 1023", "Port >= 1023")
    report = quick(original, wrong, "route(Packet, Queue)", generated=1000)
    assert "packet(tcp, 1023, [12" in report.counterexample.query


def test_the_same_seed_gives_the_same_report():
    reports = [quick(CALCULATOR, CALCULATOR, "tabulate(payment, R, V)", seed=s) for s in (1, 1, 2)]
    assert reports[0] == reports[1] != reports[2]
    assert reports[0].answered > reports[0].queries / 3


def test_a_conjunction_is_asked_through_its_entry():
    original = "p(1). p(2). q(2, a). q(1, b)."
    report = check(
        original, "p_q(1, b). p_q(2, a).", "p(X), q(X, Y)", ["p(1), q(1, Y)"], timed=False
    )
    assert report.verdict == "same"
    assert report.inferences == (2, 1)
    assert quick(original, "p_q(2, a). p_q(1, b).", "p(X), q(X, Y)").verdict == "different"


def test_every_goal_is_checked():
    assert quick("p(1). q(1).", "p(1). q(2).", ["p(X)", "q(X)"]).counterexample.query == "q(X)"


@pytest.mark.parametrize(
    ("goal", "query", "message"),
    [
        ("pairs(a, X)", "pair(a, X)", "did you mean pair/2"),
        ("pair(a, X)", "pairs(a, X)", "did you mean pair/2"),
        ("pair(a, X)", "pair(b, X)", "not an instance of the goal"),
        ("pair(a, X)", "pair(a, ", "syntax error"),
    ],
)
def test_bad_goals_and_queries_are_refused(goal, query, message):
    with pytest.raises(LpeError, match=message):
        quick("pair(a, 1). pair(b, 2).", "pair(a, X) => X = 1.", goal, [query])


def test_a_query_that_writes_a_file_is_not_repeated_for_timing(tmp_path):
    program = "log(F) :- open(F, append, S), write(S, x), close(S)."
    report = check(program, program, "log(F)", [f"log('{tmp_path}/log')"], generated=0)
    assert (report.verdict, report.speedup) == ("same", None)
    assert (tmp_path / "log").read_text() == "xx"


def test_measure_counts_and_times_each_program():
    slow = "p(N) :- numlist(1, N, L), walk(L). walk([]). walk([_|T]) :- walk(T)."
    programs = [slow, "p(_).", "p(N) :- p(N)."]
    old, new, looping = measure(programs, ["p(100)"], rounds=3, limits=Limits(inferences=10_000))
    assert old.inferences > 200
    assert new.inferences == 1
    assert old.speedup == 1
    assert new.seconds > 0
    assert looping.inferences is looping.speedup is None


def test_the_backtrace_of_a_failed_assertion_is_not_compared():
    original = "p(X) :- q(X), true.\nq(X) :- assertion(atom(X)), true."
    assert quick(original, "p(X) :- assertion(atom(X)), true.", "p(X)", ["p(1)"], 0).same


@pytest.mark.parametrize(("goal", "entry"), [("p(X, Y)", "p"), ("p(X, Y), true", "p_true")])
def test_a_difference_that_only_a_callers_constraint_shows(goal, entry):
    body = "( X = a -> Y = 1 ; var(X) -> Y = 2 ; Y = 3 )"
    original, right = f"p(X, Y) :- {body}.", f"{entry}(X, Y) :- {body}."
    wrong = right.replace("var(X) -> Y = 2 ; ", "")
    report = check(original, wrong, goal, generated=100, measured=False)
    assert report.verdict == "different" and report.counterexample.query.startswith("dif(")
    assert check(original, right, goal, generated=100, measured=False).verdict == "same"

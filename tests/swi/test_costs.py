"""A residual that gives the right answers and is a worse program."""

import pytest

from lpe.swi import check

COUNT = "p(N) :- ( N > 0 -> M is N - 1, p(M) ; true )."
WALK = "p([]). p([_|T]) :- p(T)."
DEEP = "p([]). p([_|T]) :- p(T), q. q."


def compared(original, residual, *queries, goal="p(X)"):
    return check(original, residual, goal, queries, generated=40, measured=False, costs=True)


@pytest.mark.parametrize(
    ("original", "residual", "goal"),
    [
        (COUNT, "p(N) :- ( N > 0 -> M is N - 1, p(M), q ; true ). q.", "p(N)"),
        (COUNT, "p(N) :- ( N > 0, M is N - 1, p(M) ; \\+ N > 0 ).", "p(N)"),
        (
            COUNT,
            "p(N) :- q(N, []). q(N, L) :- ( N > 0 -> M is N - 1, q(M, [N|L]) ; L \\== a ).",
            "p(N)",
        ),
        (WALK, DEEP, "p(L)"),
        ("p(L) :- reverse(L, _).", DEEP, "p(L)"),
        ("p(0). p(s(X)) :- p(X).", "p(0). p(s(X)) :- p(X), q. q.", "p(X)"),
        (f"r(a, job(L)) :- p(L). {WALK}", f"r(a, job(L)) :- p(L). {DEEP}", "r(a, Job)"),
        (f"r(L) :- p(L). {WALK}", f"r_p(L) :- p(L), p(L). {DEEP}", "r(L), p(L)"),
    ],
)
def test_stack_that_grows_faster_is_a_difference(original, residual, goal):
    report = compared(original, residual, goal=goal)
    assert (report.verdict, report.exit_status) == ("different", 1), report
    assert "of stack and the original" in report.reason


@pytest.mark.parametrize(
    ("original", "residual", "query"),
    [
        (WALK, "p([]). p([_|T]) :- ( ground(T) -> p(T) ; p(T) ).", "p([a])"),
        (COUNT, "p(N) :- ( N > 0 -> M is N - 1, p(M), p(M) ; true ).", "p(1)"),
    ],
)
def test_time_that_grows_faster_is_a_difference(original, residual, query):
    report = check(original, residual, "p(X)", [query], generated=0, timed=False)
    assert report.verdict == "different", report
    assert "of CPU time and the original" in report.reason


def test_a_given_query_needs_no_part_that_can_grow():
    residual = "p(N) :- ( N > 0 -> M is N - 1, p(M), q ; true ). q."
    report = compared(COUNT, residual, "p(100000)", goal="p(100000)")
    assert report.reason.endswith("on p(100000)")


def test_a_new_choice_point_is_a_difference_and_a_lost_one_is_not():
    indexed, tried = "p(a). p(b).", "p(X) :- ( X = a ; X = b )."
    report = compared(indexed, tried)
    assert report.verdict == "different"
    assert str(report.counterexample).splitlines() == [
        "  query:    p(a)",
        "  original: answers true",
        "  residual: answers true and leaves a choice point",
    ]
    assert compared(tried, indexed).verdict == "same"
    assert check(indexed, tried, "p(X)", generated=20, costs=False).verdict == "same"


def test_the_original_costs_what_it_does_with_the_default_flags():
    indexed, tried = "p(X) :- X = a. p(X) :- X = b.", "p(X) :- ( X = a ; X = b )."
    assert "choice point" in compared(indexed, tried).reason
    assert "choice point" in check(indexed, tried, "p(X)", ["p(a)"], generated=0).reason
    assert compared(indexed, indexed).verdict == "same"


@pytest.mark.parametrize(
    ("original", "residual"),
    [
        (DEEP, WALK),
        (
            "p(N) :- ( N > 0 -> M is N - 1, p(M), q(M) ; true ). q(_).",
            "p(N) :- ( N > 0 -> M is N - 1, T = f(M, M), p(M), q(T) ; true ). q(_).",
        ),
        (WALK, "p([]). p([_|T]) :- q, q, p(T). q."),
        (DEEP, f"p([]). p([_|T]) :- q({'_, ' * 200}_), p(T), q. q. q({'_, ' * 200}_)."),
    ],
)
def test_a_constant_factor_is_no_difference(original, residual, monkeypatch):
    monkeypatch.setattr("lpe.swi.costs.SLOWER", 10_000)  # No clock decides this test.
    report = compared(original, residual)
    assert report.verdict == "same", report


GOAL_LIST = """p(N) :- solve([nest(N)]).
    rule(nest(N), [if(N > 0, [{M is N - 1}, nest(M), {true}])]).
    solve([]).
    solve([G|Gs]) :- body(G, B), append(B, Gs, Next), solve(Next).
    body({G}, []) :- !, G.
    body(if(C, Then), B) :- !, ( C -> B = Then ; B = [] ).
    body(G, B) :- rule(G, B)."""
NESTED = "p(N) :- ( N > 0 -> M is N - 1, p(M), q ; true ). q."


def test_frames_may_stand_for_pending_goals(monkeypatch):
    monkeypatch.setattr("lpe.swi.costs.SLOWER", 10_000)
    report = compared(GOAL_LIST, NESTED, "p(20000)")
    assert report.verdict == "same", report


@pytest.mark.parametrize(
    "body",
    ["{M is N - 1}, nest(M)", "{M is N - 1}, if(M > 0, [if(M > 1, [{true}]), {true}]), nest(M)"],
)
def test_a_lost_last_call_of_the_object_program_is_a_difference(body):
    report = compared(GOAL_LIST.replace("{M is N - 1}, nest(M), {true}", body), NESTED, "p(3)")
    assert report.verdict == "different" and "of stack and the original" in report.reason, report


def test_goals_that_a_query_gives_are_no_excuse_for_frames():
    original = "p([]). p([a|T]) :- p(T). p([b|T]) :- p([a, a|T])."
    report = compared(original, "p([]). p([a|T]) :- p(T), q. p([b|T]) :- p(T), q. q.", "p([a, b])")
    assert report.verdict == "different" and "of stack and the original" in report.reason, report

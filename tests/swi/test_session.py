import os
import re
import signal
import subprocess
import threading

import psutil
import pytest

from lpe.swi import Session
from lpe.syntax import read_term
from lpe.terms import is_variant, make_list

PROGRAM = ":- dynamic seen/1. :- op(700, xfx, likes). ann likes tea. bo likes 'é'. loop :- loop."


@pytest.fixture(scope="module")
def shared():
    with Session() as session:
        yield session


@pytest.fixture
def session(shared):
    assert shared.load(PROGRAM).ok
    return shared


def shown(outcome):
    return [str(answer) for answer in outcome.answers]


def test_queries_and_answers_use_the_programs_operators(session):
    outcome = session.query("Fact = (Who likes _), Fact, write(Who).")
    assert shown(outcome) == ["Fact = (ann likes tea), Who = ann", "Fact = (bo likes é), Who = bo"]
    assert (outcome.output, outcome.more, outcome.ok) == ("annbo", False, True)


def test_answers_are_bounded(session):
    outcome = session.query("between(1, inf, X)", 2)
    assert (shown(outcome), outcome.more) == (["X = 1", "X = 2"], True)
    assert not session.query("between(1, 2, X)", 2).more


def test_bindings_are_also_terms(session):
    (answer,) = session.query('X = f(Y, _, "s", a likes b), dif(Y, a)').answers
    assert answer.constraints == ("dif(Y, a)",)
    expected = read_term('[f(Y, _, "s", likes(a, b)), Y]')
    assert is_variant(make_list(answer.terms.values()), expected)


@pytest.mark.parametrize(
    ("query", "message"),
    [("nothing(1)", "Unknown procedure: nothing/1"), ("p(", "Syntax error"), ("throw(x)", ": x")],
)
def test_errors_are_messages(session, query, message):
    outcome = session.query(query)
    assert outcome.end == "raised"
    assert message in outcome.detail


def test_state_lasts_until_the_next_load(session):
    session.query("assertz(seen(1))")
    session.consult("more(1).", name="more")
    session.consult("more(2).", name="more")
    assert shown(session.query("seen(X), more(Y)")) == ["X = 1, Y = 2"]
    session.load(PROGRAM)
    assert not session.query("seen(X)").answers


def test_halt_keeps_the_program(session):
    outcome = session.query("write(bye), halt")
    assert (outcome.end, outcome.output, outcome.reset) == ("halted", "bye", True)
    assert session.load(":- halt.").end == "halted"
    assert shown(session.query("ann likes X")) == ["X = tea"]


def test_a_load_error_is_reported(session):
    outcome = session.load("good.\nbad bad.\n", name="cell")
    assert not outcome.ok
    assert [(c.kind, c.line) for c in outcome.complaints] == [("syntax", 2)]


@pytest.mark.parametrize("ctrl_c", [False, True])
@pytest.mark.parametrize("query", ["loop", "sleep(100)"])
def test_an_interrupt_keeps_the_state(session, query, ctrl_c):
    session.query("assertz(seen(1))")
    stop = (lambda: os.kill(os.getpid(), signal.SIGINT)) if ctrl_c else session.interrupt
    threading.Timer(0.3, stop).start()
    assert session.query(query).end == "interrupted"
    assert shown(session.query("seen(X)")) == ["X = 1"]


def test_a_query_that_catches_the_interrupt_is_killed(session):
    threading.Timer(0.3, session.interrupt).start()
    outcome = session.query("repeat, catch(loop, _, fail)")
    assert (outcome.end, outcome.reset) == ("interrupted", True)
    assert shown(session.query("ann likes X")) == ["X = tea"]


def test_a_killed_worker_is_replaced(session):
    (answer,) = session.query("current_prolog_flag(pid, Pid)").answers
    bottom = psutil.Process(int(answer.values["Pid"]))
    assert bottom.ppid() == os.getpid()
    threading.Timer(0.2, bottom.kill).start()
    outcome = session.query("loop")
    assert (outcome.end, outcome.reset) == ("crashed", True)
    assert shown(session.query("ann likes X")) == ["X = tea"]


def test_queries_do_not_run_in_a_unit_of_tests(session):
    assert session.load(":- begin_tests(a).\n:- end_tests(a).\n").ok
    assert shown(session.query("context_module(M)")) == ["M = user"]


def test_a_query_that_catches_the_interrupt_does_not_answer(session):
    for recovery in "true", "fail":
        threading.Timer(0.3, session.interrupt).start()
        outcome = session.query(f"catch(loop, _, {recovery})")
        assert (outcome.end, outcome.answers) == ("interrupted", ())


ANSWERS = [
    "length(L, 2)",
    "X = f(X)",
    "X = Y",
    "X = Y, Y = Z, Z = [1]",
    "X = f(A, B, A, _)",
    "X = f(Y), Y = g(Y)",
    "copy_term([Z, Z, W], L)",
    "dif(X, f(_)), freeze(Y, print(X))",
    'X = "a", Y = (a :- b), Z = -',
    "true",
]


def test_answers_are_printed_as_swipl_prints_them(session):
    typed = "".join(f"{query} .\n" for query in ANSWERS)
    swipl = subprocess.run(
        ["swipl", "-q", "-f", "none"], input=typed, capture_output=True, text=True
    )
    expected = [" ".join(text.replace("% where", "").split()) for text in swipl.stdout.split(".\n")]
    assert [str(session.query(query).answers[0]) for query in ANSWERS] == expected[: len(ANSWERS)]


def test_threads_and_alarms_of_directives_go_on(session):
    session.load(
        "echo :- thread_get_message(M), thread_send_message(main, M).\n"
        ":- thread_create(echo, _, [alias(e)]).\n"
        ":- alarm(0.05, thread_send_message(e, rung), _, [remove(true)]).\n"
    )
    assert shown(session.query("thread_get_message(main, M, [timeout(30)])")) == ["M = rung"]


def test_an_alarm_ends_a_wait(session):
    outcome = session.query("catch(call_with_time_limit(0.05, sleep(20)), E, true)")
    assert shown(outcome) == ["E = time_limit_exceeded"]


def test_random_numbers_do_not_repeat_after_a_load(session):
    drawn = set()
    for _ in range(2):
        session.load(":- X is random(1 << 60), assertz(early(X)).")
        drawn |= {*session.query("early(X), Y is random(1 << 60)").answers[0].values.values()}
    assert len(drawn) == 4


def ports(outcome):
    return re.findall(r"(\w+): \(\d+\) (\S+)", re.sub(r"_\d+", "_", outcome.output))


def test_a_spy_point_needs_no_earlier_trace(session):
    if session.query("current_prolog_flag(version, V), V >= 100000").answers:
        pytest.skip("SWI-Prolog 10.1 does not call prolog_trace_interception/4 at a spy point")
    session.load("n(1). m(X) :- n(X).")
    session.query("spy(n/1)")
    assert ports(session.query("m(X)")) == [("Call", "n(_)"), ("Exit", "n(1)")]


def test_the_tracer_shows_the_ports_of_the_query_alone(session):
    session.load("n(1). n(2). big(X) :- n(X), X > 1. boom :- throw(x).")
    both = [("Call", "n(_)"), ("Exit", "n(1)"), ("Redo", "n(_)"), ("Exit", "n(2)")]
    assert ports(session.query("trace, n(X)")) == both
    assert session.query("n(X), current_prolog_flag(debug, false)").answers
    assert ports(session.query("trace")) == []
    assert ports(session.query("n(X)")) == both
    assert ports(session.query("n(3)")) == [("Call", "n(3)"), ("Fail", "n(3)")]
    assert ports(session.query("boom"))[-1] == ("Exception", "boom")
    session.query("notrace")
    assert ports(session.query("n(X)")) == []
    session.query("spy(n/1)")
    assert ports(session.query("big(X)"))[0] == ("Call", "n(_)")
    session.query("nospy(n/1)")
    assert ports(session.query("big(X)")) == []

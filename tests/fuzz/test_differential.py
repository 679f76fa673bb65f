"""A quick slice of `python -m benchmarks.differential`, and the cases that it has found."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.differential.__main__ import main
from benchmarks.differential.cases import Case, Made, random_case
from benchmarks.differential.judging import Judge
from benchmarks.differential.shrinking import shrink
from lpe.syntax import read_term
from tests.specializing import output

CASES = sorted(Path(__file__).with_name("cases").glob("*.pl"))


@pytest.fixture(scope="module")
def judge():
    with Judge() as judge:
        yield judge


@pytest.mark.parametrize(
    ("control", "first", "count"),
    [
        ("default", 0, 120),
        ("senseless", 1000, 80),
        ("preset", 2000, 30),
        ("axes", 3000, 30),
        ("offline", 4000, 30),
        ("cogen", 5000, 30),
        ("split", 6000, 30),
    ],
)
def test_residuals_of_random_programs_are_faithful(judge, control, first, count):
    results = {n: judge.judge(random_case(n, control)) for n in range(first, first + count)}
    assert {seed: result.fault for seed, result in results.items() if result.fault} == {}
    # Agreement means little unless many programs have answers and are changed.
    assert sum(result.answered and result.quicker for result in results.values()) > count / 5


def test_the_command_shares_its_seeds_among_processes(monkeypatch):
    monkeypatch.setattr("benchmarks.differential.pool.BATCH", 3)
    result = CliRunner().invoke(main, ["--programs", "5", "--jobs", "2"])
    assert result.exit_code == 0, result.output
    assert re.search(r"(?m)^all +5 ", result.output)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_fault_stays_mended(judge, path):
    result = judge.judge(Case.read(path.read_text()))
    assert not result.fault, result.detail
    assert result.compared or result.answered


def test_a_case_depends_only_on_its_seed_and_survives_saving():
    for seed in range(30):
        assert Case.read(str(random_case(seed))) == random_case(seed)


ORIGINAL = Case(
    "p(X) :- X \\== a, write(first), X = a.\np(b).\np(c) :- throw(oops).\n",
    ("p(X)",),
    ("p(X)", "p(a)"),
)


def judged_with(judge, case, change):
    program = case.parsed(judge.folder)
    made = Made(change(program.text), [read_term(case.goal[0])], True)
    return judge.confirm(case, judge.compare(case, program, made))


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("p(b)", "p(b)", ""),
        ("p(X) :-", "p(X) :- X = a,", "difference"),
        ("p(b).", "p(b). p(b).", "difference"),
        ("p(b).", "p(b) :- !.", "difference"),
        ("write(first), ", "", "difference"),
        ("oops", "other", "difference"),
        ("throw(oops)", "repeat, fail", "difference"),
        ("p(b).", "p(b). :- write(loading).", "difference"),
        ("p(b).", "p(b) :- Lonely = 1.", "warning singletons"),
    ],
)
def test_the_judge_sees_a_wrong_residual(judge, old, new, fault):
    result = judged_with(judge, ORIGINAL, lambda text: text.replace(old, new))
    assert result.fault[:18] == fault


LOOP = Case("p([]).\np([X|T]) :- atom(X), p(T).\n", ("p(L)",), ("p([a, b])",))
CONSTRAINED = Case(
    "p(X, Y) :- ( X = a -> Y = 1 ; Y = 2 ).\n", ("p(X, Y)",), ("dif(X, a), p(X, Y)",)
)
EXTENDED = Case(":- multifile p/1.\np(a).\n", ("p(X)",), ("p(X)",), plugin="p(b).")
MODULAR = Case(
    ":- module(helper, [q/1]).\nq(X) :- r(X).\nr(a).\n"
    ":- use_module(helper).\nr(b).\np(X) :- q(X).\n",
    ("p(X)",),
    ("p(X)",),
)


@pytest.mark.parametrize(
    ("case", "old", "new", "fault"),
    [
        (LOOP, "p(T).", "p(T), atom(X).", "stack"),
        (LOOP, "p([]).", "p([]) :- true ; fail.", "choice point"),
        (CONSTRAINED, "Y = 2", "nonvar(X), Y = 2", "difference"),
        (EXTENDED, "p(a).", "p(a) :- !.", "difference"),
        (MODULAR, ":- q(X)", ":- r(X)", "difference"),
    ],
)
def test_the_judge_sees_costs_and_surroundings(judge, case, old, new, fault):
    assert not judged_with(judge, case, str).fault
    assert judged_with(judge, case, lambda text: text.replace(old, new)).fault == fault


def test_a_miscompiled_original_is_no_fault_of_the_residual(judge):
    case = Case(
        "p(_, _) :- V = V, q(V, V, V).\nq(a, _, X) :- atom(X).\n", ("p(X, Y)",), ("p(1, 0)",)
    )
    assert not judged_with(judge, case, lambda _: "p(_, _).\n").fault
    plain = replace(case, program=case.program.replace("V = V, ", ""))
    assert judged_with(judge, plain, lambda _: "p(_, _) :- fail.\n").fault == "difference"


CYCLIC = Case("p(1).\np(_) :- X = X + 1, Y = X + 2, _ is Y.\n", ("p(X)",), ("p(X)",))
PRINTED = Case("p(1) :- X = f(X), print(X).\n", ("p(X)",), ("p(X)",))
CAUGHT = Case(
    "p(X) :- catch((X = a, fail), _, write(caught)).\np(1).\np(7).\n",
    ("p(X)",),
    ("clpfd:in(X, '..'(0, 2)), p(X)",),
)
HANDLER = Case(
    "p(X) :- catch(throw(a), X, undefined(1)).\np(1).\n",
    ("p(X)",),
    ("freeze(X, integer(X)), p(X)",),
)
WAKING = Case(
    ":- module(helper, [q/2]).\nq(X, Y) :- X = a, Y = b.\n:- use_module(helper).\n"
    "p(_, _) :- freeze(X, write(woke)), q(X, c).\np(X, Y) :- X = f(Y), Y = a.\n",
    ("p(X, Y)",),
    ("p(f(b), b)",),
)
INSPECTING = Case(
    "p(G) :- clause(G, _).\nq(1).\n", ("p(q(X))",), ("p(p(X))", "p(q(p(X)))"), fallback="yes"
)
ON_9 = pytest.mark.skipif(
    int(output("current_prolog_flag(version, V), print(V)")) >= 100_000,
    reason="SWI-Prolog 10 has not this fault",
)


@pytest.mark.parametrize(
    ("case", "allowed", "wrong"),
    [
        (CYCLIC, ("is Y", "is X"), ("p(1)", "p(2)")),
        (CYCLIC, ("is Y", "is X"), ("_ is X", "fail")),
        (PRINTED, ("f(X)", "f(f(X))"), ("p(1)", "p(2)")),
        (CAUGHT, ("(X = a, fail)", "(fail, X = a)"), ("p(1).", "p(1). p(1).")),
        (CAUGHT, ("(X = a, fail)", "(fail, X = a)"), ("p(1).\np(7).", "p(7) :- !.\np(7).")),
        pytest.param(HANDLER, ("undefined(1)", "call(undefined(1))"), ("p(1)", "p(2)"), marks=ON_9),
        pytest.param(WAKING, ("f(Y), Y", "f(Y), \\+ fail, Y"), ("\\+ fail,", ""), marks=ON_9),
        (INSPECTING, ("q(1).", "p(0) :- fail.\nq(1)."), ("q(1).", "q(_).")),
    ],
)
def test_an_allowed_difference_hides_no_fault(judge, case, allowed, wrong):
    result = judged_with(judge, case, lambda text: text.replace(*allowed))
    assert result.dismissed and not result.fault, result.detail
    result = judged_with(judge, case, lambda text: text.replace(*allowed).replace(*wrong))
    assert result.fault == "difference"


def test_shrinking_keeps_only_what_the_fault_needs(judge):
    def loses_a_cut(case):
        if judge.screen(case).fault:
            return False
        return (
            judged_with(judge, case, lambda text: text.replace("!", "true")).fault == "difference"
        )

    program = "q(1).\np(X) :- q(Y), member(X, [Y, b]), !, write(f(Y, X)).\np(c).\n"
    small = shrink(replace(ORIGINAL, program=program), loses_a_cut)
    assert loses_a_cut(small)
    assert len(small.query) == 1 and "q(" not in small.program and "write" not in small.program

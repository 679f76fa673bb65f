"""A user's pass, as the manual shows it."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import lpe
from lpe.strategies import PRESETS, vary
from lpe.terms import Struct
from tests.specializing import called, residual

MANUAL = Path(__file__).parents[2] / "docs" / "strategies.md"
SHOW = "show([]).\nshow([X|Xs]) :- format('~w', [X]), show(Xs).\n"


@pytest.fixture(scope="module")
def strategy():
    (example,) = re.findall(r"(?s)### A pass of your own.*?```python(.*?)```", MANUAL.read_text())
    exec(example, names := {})
    return names["strategy"]


def test_it_runs_and_can_be_switched_off(strategy):
    on = called(residual(SHOW, "show(L)", "show([a, 'B'])", strategy=strategy))
    assert "write" in on and "format" not in on
    plain = vary(strategy, without=["plain_writes", "output"])
    assert "format" in called(residual(SHOW, "show(L)", strategy=plain))


def test_a_grade_runs_it_and_finds_a_wrong_one(strategy, tmp_path, monkeypatch):
    def quoting(residual):
        residual.rewrite_goals(lambda g: Struct("writeq", g.args) if g.name == "write" else g)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "show.pl").write_text(SHOW)
    (problem := tmp_path / "show.bm").write_text(
        "orig_prog('show.pl'). pd_query([show(_)]). test_queries([[show(['B'])]]).\n"
    )
    wrong = replace(strategy, passes=(*strategy.passes, quoting))
    quickly = {"generated": 0, "timed": False, "counterexamples": False, "jobs": 1}
    frame = lpe.grade([problem], {"right": strategy, "wrong": wrong}, **quickly).frame
    verdicts = dict(zip(frame.strategy, frame.verdict, strict=True))
    assert verdicts == {"right": "same", "wrong": "different"}


def test_what_cannot_run_is_refused(strategy):
    with pytest.raises(lpe.LpeError, match="there is no pass inlin;"):
        replace(PRESETS["default"], passes=("inlin",))
    with pytest.raises(lpe.LpeError, match="no passes of your own"):
        lpe.specialize(lpe.parse_program("p(a)."), "p(X)", strategy, pure=True)

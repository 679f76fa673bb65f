from dataclasses import replace

import pytest

from lpe import LpeError, parse_program
from lpe.grading import tuning
from lpe.grading.cell import Result
from lpe.grading.rows import Row
from lpe.strategies import PRESETS

PROGRAM = parse_program("""
    scaled(X, Y) :- triangle(60, 0, T), Y is X * T.
    triangle(0, T, T) :- !.
    triangle(N, T0, T) :- T1 is T0 + N, M is N - 1, triangle(M, T1, T).
""")


@pytest.fixture(autouse=True)
def few_presets(monkeypatch):
    monkeypatch.setattr(tuning, "PRESETS", {n: PRESETS[n] for n in ("minimal", "default", "none")})
    monkeypatch.setattr(tuning, "SETTINGS", replace(tuning.SETTINGS, generated=10))


def test_the_fastest_preset_wins():
    tuned = tuning.tune(PROGRAM, ["scaled(_X, Y)"], ["scaled(2, Y)"], assume="integer(_X)")
    assert (tuned.name, tuned.best) == ("default", PRESETS["default"])
    assert [(row.strategy, row.verdict) for row in tuned.rows] == [
        ("minimal", "same"),
        ("default", "same"),
    ]
    assert str(tuned).splitlines()[-1] == "The fastest is default."


def test_a_faster_residual_that_differs_cannot_win(monkeypatch):
    def run(cells):
        for cell, verdict, text in zip(
            cells, ("same", "different"), (PROGRAM.text, "scaled(_, 0)."), strict=True
        ):
            yield cell, Result(Row("p", cell.entrant.name, "finished", verdict), residual=text)

    monkeypatch.setattr(tuning, "run_here", run)
    assert tuning.tune(PROGRAM, ["scaled(X, Y)"], ["scaled(2, Y)"]).name == "minimal"


@pytest.mark.parametrize(
    ("queries", "message"), [([], "needs a query"), (["triangle(1, 0, T)"], "not an instance")]
)
def test_queries_that_cannot_be_timed_are_refused(queries, message):
    with pytest.raises(LpeError, match=message):
        tuning.tune(PROGRAM, ["scaled(X, Y)"], queries)


def test_tuning_has_no_effect_on_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = parse_program("""
        :- open(trace, append, _, [alias(trace)]).
        p(log) :- open(log, append, S), nl(S), close(S).
        p(trace) :- nl(trace).
    """)
    with pytest.raises(LpeError, match="must write no file"):
        tuning.tune(program, ["p(X)"], ["p(log)"])
    assert tuning.tune(program, ["p(X)"], ["p(log)", "p(trace)"]).name
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("trace", "")]

from pathlib import Path

import pytest

POWER = """\
power(_, 0, 1).
power(X, N, Y) :- N > 0, M is N - 1, power(X, M, Z), Y is X * Z.
"""
PROBLEM = """\
orig_prog('power.pl').
pd_query([power(X, 4, Y)]).
run_time_queries([[power(2, 4, Y)], [power(1.5, 4, Y)]]).
test_queries([[power(two, 4, Y)]]).
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has a working directory and a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture
def power():
    Path("power.pl").write_text(POWER)
    Path("power.bm").write_text(PROBLEM)
    return "power.bm"


@pytest.fixture
def grade():
    """`lpe.grade`, with the slow parts of judging off."""
    import lpe

    def quickly(*arguments, **options):
        off = {"generated": 0, "timed": False, "counterexamples": False}
        return lpe.grade(*arguments, **off | {"jobs": 2} | options)

    return quickly

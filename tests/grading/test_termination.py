"""The search for counterexamples, against the built-in whistles and against near misses."""

import re
from pathlib import Path

import pytest

import lpe
from lpe.grading.fairness import on_equal_terms
from lpe.grading.rows import BUDGET
from lpe.grading.termination import search as searching
from lpe.grading.termination.programs import candidates
from lpe.grading.termination.verdicts import KINDS
from lpe.strategies import AXES, PRESETS, Generalization, UnfoldingRule, around, vary
from tests.grading.near_misses import DEFEATED, TERMINATING

SMALL = lpe.Budget(steps=10_000, comparisons=80_000)


@pytest.fixture
def shorter_branches(monkeypatch):
    """Twice the length takes ten times as long."""
    monkeypatch.setattr(searching, "LONG", 40)


def search(strategy, budget=SMALL):
    return searching.search(on_equal_terms(strategy, search=True), budget)


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in DEFEATED for name in DEFEATED[k]])
def test_a_near_miss_is_defeated(kind, name, monkeypatch, shorter_branches):
    monkeypatch.setattr(searching, "KINDS", [kind])
    whistle = DEFEATED[kind][name]
    found = search(around(whistle)).counterexample
    assert lpe.specialize(
        lpe.parse_program(found.program), found.goal, whistle, SMALL
    ).run.exhausted
    assert len(found.program) < 300


@pytest.mark.parametrize("name", TERMINATING)
def test_a_patient_whistle_is_not_accused(name, monkeypatch):
    def hardest(kind):
        piles = [each for each in candidates(kind) if "s(s(s(" in each.goal]
        return candidates(kind)[:3] + [each for each in piles if each.level == "global"][:2]

    monkeypatch.setattr(searching, "candidates", hardest)
    monkeypatch.setattr(searching, "ALLOWANCE", 10_000)
    found = search(around(TERMINATING[name]), BUDGET)
    assert (found.word, found.tried) == ("none found", 14)


def documented():
    page = (Path(__file__).parents[2] / "docs" / "strategies.md").read_text(encoding="utf-8")
    table = page[page.index("| Terminates |") :].split("\n\n")[0].splitlines()[2:]
    return {
        name: line.split("|")[-2].strip()
        for line in table
        for name in re.findall(r"`([a-z-]+)[`:]", line.split("|")[1])
    }


@pytest.mark.parametrize("name", AXES["whistle"])
def test_the_manual_says_what_the_search_finds(name, monkeypatch):
    monkeypatch.setattr(searching, "candidates", lambda kind: candidates(kind)[::7])
    strategy = vary(PRESETS["classic"], order="size" if name not in AXES["order"] else name)
    words = {
        "terms": "no",
        "numbers": "on a finite signature",
        "atoms": "without new atoms",
        "none found": "yes",
    }
    found = search(
        PRESETS["default"] if name == "patient" else vary(strategy, whistle=name), BUDGET
    )
    assert documented()[name] == words[found.word]


class Eager(UnfoldingRule):
    def stop(self, call):
        return None


@pytest.mark.parametrize(
    ("axes", "blame"),
    [
        ({"local": "never"}, "unfolding had not stopped"),
        ({"unfold": Eager()}, "unfolding had not stopped"),
        ({"whistle": "variant"}, "the global whistle had not blown"),
        ({"generalize": lambda node, alarm: Generalization(node.term)}, "the generaliser let it"),
    ],
)
def test_the_part_at_fault_is_named(axes, blame, shorter_branches):
    assert blame in search(vary(PRESETS["size"], **axes)).counterexample.explanation


def test_a_whistle_that_raises_or_hangs_is_not_called_sound_without_a_word(monkeypatch):
    def hangs(goal):
        while goal.repeats:
            pass

    monkeypatch.setattr(searching, "SECONDS_A_GOAL", 0.02)
    assert str(search(around(hangs))).endswith("the strategy took too long.")
    picky = search(around(lambda earlier, later: later.atoms[0].args[1]))
    assert picky.word == "none found?" and "IndexError" in str(picky)


@pytest.mark.parametrize("kind", KINDS)
def test_the_programs_go_on_for_ever(kind):
    budget = lpe.Budget(steps=200, nodes=20)
    strategy = vary(PRESETS["none"], "all")
    programs = candidates(kind)[::4]
    runs = [
        lpe.specialize(lpe.parse_program(c.program), c.goal, strategy, budget) for c in programs
    ]
    # The others come back to a variant, which global control folds.
    assert sum(bool(result.run.exhausted) for result in runs) > 0.8 * len(runs)

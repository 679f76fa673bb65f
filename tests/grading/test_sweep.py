import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lpe import Budget, LpeError
from lpe.api.grading import Grades
from lpe.grading.entrants import find_entrants
from lpe.strategies import PRESETS, Alarm, Criterion
from lpe.terms import embeds
from tests.grading.near_misses import sound, subterm

MINE = """\
import os
open("loads", "a").write(f"{os.getpid()}\\n")
LIMIT = int(open("limit").read())

def w(goal):
    return goal.repeats >= LIMIT
"""


def test_never_unfolding_and_never_stopping_both_lose(grade):
    grades = grade(
        ["count_up", "swelling_agenda"],
        ["minimal", "none", "default"],
        budget=Budget(steps=30_000, nodes=100),
    )
    assert set(grades.frame.verdict) == {"same"}
    best, *others = grades.results.standings
    assert best.strategy == "default" and all(other.score < best.score / 2 for other in others)
    endless = grades.feedback["none"].losses[0]
    assert endless[:2] == ("count_up", "termination") and "from/4" in endless.explanation
    assert grades.feedback["minimal"].losses[0][:2] == ("swelling_agenda", "precision")


def test_counts_repeat_and_match_a_rerun(grade, power):
    first = grade(power, ["default", "offline"], generated=20, timed=True, cache=False)
    second = grade(power, ["default", "offline"], cache=False)
    counted = first.frame.columns.difference(["seconds", "time_speedup"])
    assert first.frame[counted].equals(second.frame[counted])
    assert not Path("cache").exists()
    for row in first.results.rows:
        assert row.verdict == "same" and row.inference_speedup > 2 and row.time_speedup > 0
        figures = first.rerun("power", row.strategy).figures
        for name in "steps", "comparisons", "versions", "size", "original_size":
            assert figures[name] == getattr(row, name)


def test_a_row_is_kept_until_something_that_it_rests_on_changes(grade, power):
    def reused(**options):
        return grade(power, "mine.py:w", **options).results.reused

    Path("mine.py").write_text(MINE)
    Path("limit").write_text("2")
    assert (reused(), reused()) == (0, 1)
    for changed in "mine.py", "limit", "power.pl":
        Path(changed).write_text(Path(changed).read_text() + "\n")
        assert (reused(), reused()) == (0, 1), changed
    assert reused(budget=Budget(steps=999)) == reused(fresh=True) == 0
    for entry in Path("cache").rglob("*.json"):
        entry.write_text("{")
    assert reused() == 0


def test_a_file_is_rerun_without_being_loaded_here_and_also_from_saved_grades(grade, power):
    Path("mine.py").write_text(MINE)
    Path("limit").write_text("1")
    grades = grade(power, ["mine.py:w", "mine.py:absent"])
    grades.save("saved.json")
    assert "LIMIT" not in Path("saved.json").read_text()
    saved = Grades.load("saved.json")
    assert saved.rerun("power", "mine.py:w").figures["steps"] == grades.results.rows[0].steps
    assert str(os.getpid()) not in Path("loads").read_text().split()
    with pytest.raises(LpeError, match=r"not safe to repeat.*does not define absent"):
        grades.rerun("power", "mine.py:absent")
    Path("mine.py").write_text("")
    with pytest.raises(LpeError, match="has changed since"):
        saved.rerun("power", "mine.py:w")
    with pytest.raises(LpeError, match="would overwrite the input"):
        grades.to_csv("power.bm")


def test_saved_grades_remember_the_pure_local_control(grade):
    grade("tree_rotation", ["size"], pure=True).save("saved.json")
    saved = Grades.load("saved.json")
    again = saved.rerun("tree_rotation", "size")
    assert again.outcome.strategy.select is not None
    assert again.figures["steps"] == saved.results.rows[0].steps
    assert "static search: none" in saved.to_latex()


def test_a_strategy_with_no_module_travels_to_its_cell(grade, power):
    def bounded(limit):
        return lambda goal: goal.repeats >= limit and f"deeper than {limit}"

    grades = grade(power, {"short": bounded(1), "long": bounded(9)})
    short, long = grades.results.rows
    assert "deeper than 1" in short.detail and short.generalizations > long.generalizations
    assert grades.rerun("power", "long").figures["steps"] == long.steps
    assert type(grades.explore()).__name__ == "GradeTable"


def test_a_grid_is_the_product_of_its_axes(folder):
    grid = {"whistle": ["-", "depth:2"], "without": ["-", "raf+far"]}
    entrants = find_entrants(["mixtus"], grid)
    assert [each.name for each in entrants] == [
        "mixtus",
        "mixtus without=raf+far",
        "mixtus whistle=depth:2",
        "mixtus whistle=depth:2 without=raf+far",
    ]
    plain, *_, varied = (each.strategy(folder) for each in entrants)
    assert plain == PRESETS["mixtus"] and plain.whistle != varied.whistle
    assert set(plain.passes) - set(varied.passes) == {"raf", "far"}


def test_objects_get_distinct_names():
    given = [PRESETS["depth"], lambda goal: True, lambda goal: False]
    assert [each.name for each in find_entrants(given)] == ["depth", "<lambda>", "<lambda> (3)"]


def test_other_specialisers_join_the_table(grade, power):
    Path("wrong.pl").write_text("power(_, _, 16).\n")
    lpe = f"{shlex.quote(sys.executable)} -m lpe specialize {{program}} --goal={{goal}} -o {{out}}"
    external = {
        "itself": lpe,
        "copy": "cp {program} {out}",
        "wrong": "cp wrong.pl {out}",
        "failing": "cp absent.pl {out}",
        "silent": "true {out}",
    }
    grades = grade(power, "default", external=external)
    own, itself, copy, wrong, failing, silent = grades.results.records()
    for column in "verdict", "size", "inferences", "score":
        assert own[column] == itself[column]
    assert (copy["verdict"], copy["score"], copy["steps"]) == ("same", 1, None)
    assert (wrong["verdict"], wrong["score"]) == ("different", 0.1)
    assert "power(two" in wrong["detail"]
    assert failing["status"] == silent["status"] == "crashed"
    assert "absent.pl" in failing["detail"] and "wrote no residual" in silent["detail"]


class Counts(Criterion):
    def blows(self, goal, earlier):
        return Alarm("five repeats", goal.previous) if goal.repeats >= 5 else None


def test_whistles_that_decide_alike_get_equal_rows(grade):
    def own_embedding(earlier, later):
        return embeds(earlier.term, later.term)

    twins = [
        *(Counts(), lambda goal: Counts().blows(goal, ())),
        *("none", lambda earlier, later: False),
        *("classic", own_embedding),
    ]
    rows = grade("swelling_agenda", twins).results.rows
    rows = [replace(row, strategy="", seconds=0, detail="") for row in rows]
    assert rows[::2] == rows[1::2] and all(row.comparisons for row in rows)


def test_search_is_on_for_all_and_dead_code_is_no_size(grade):
    grid = {"search": ["-", "off"], "without": ["-", "dead"]}
    on, undead, off, _ = grade("dispatch", "classic", grid=grid).results.rows
    assert on.inference_speedup > 5 * off.inference_speedup
    assert undead.size == on.size


def test_a_search_is_kept_and_ranks_its_strategy_last(grade, power):
    def graded():
        return grade(power, ["mine.py:w", "minimal", "offline"], counterexamples=True)

    Path("mine.py").write_text(MINE.replace("goal.repeats >= LIMIT", "False"))
    Path("limit").write_text("0")
    grades = graded()
    assert list(grades.results.terminations) == ["mine.py:w", "minimal"]
    assert grades.feedback["mine.py:w"].counterexample.kind == "terms"
    assert "no proof" in repr(grades.feedback["minimal"])
    assert grades.results.standings[-1].strategy == "mine.py:w"
    loads = Path("loads").read_text()
    assert graded().results.terminations == grades.results.terminations
    assert Path("loads").read_text() == loads


def test_the_suite_tells_a_sound_whistle_from_a_broken_and_a_timid_one(grade):
    whistles = {"sound": sound, "subterm": subterm, "always": lambda earlier, later: True}
    grades = grade(["inner_growth", "continuation_stack"], whistles, budget=Budget(nodes=30))
    best, *others = grades.results.standings
    assert best.strategy == "sound" and all(other.score < best.score / 2 for other in others)
    assert list(grades.separation) == pytest.approx([2 / 3, 2 / 3])

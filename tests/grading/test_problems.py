import codecs
from collections import Counter
from pathlib import Path

import pytest

from lpe import swi
from lpe.api.grading import Grades
from lpe.errors import LpeError
from lpe.grading.problems import find_problems


def test_the_suite_has_four_groups_and_its_timed_queries_end(folder):
    problems, warnings = find_problems()
    assert not warnings
    groups = Counter(problem.tags[0] for problem in problems)
    assert set(groups) == {"classics", "interpreters", "applications", "stress"}
    assert min(groups.values()) >= 8
    for problem in problems:
        assert problem.description and problem.test_queries, problem.name
        with swi.loaded(problem.load(folder)[0]) as program:
            assert not program.complaints, problem.name
            runs = [program.run(query, swi.GIVEN) for query in problem.timed_queries]
        assert {run.end for run in runs} == {"finished"}, problem.name
        assert any(run.answers for run in runs), problem.name


def test_names_and_tags_select_from_the_suite_without_repeats():
    Path("counters").mkdir()  # A folder with no problems does not hide the tag.
    names = [problem.name for problem in find_problems(["power", "counters", "count_up"])[0]]
    assert names[0] == "power"
    assert names.count("count_up") == 1
    assert "count_down" in names and "fft" not in names


def test_the_habits_of_dppd_are_read(folder):
    Path("orig").mkdir()
    Path("orig/p.pro").write_text(":- op(700, xfx, likes).\nann likes tea.\nq(_).\n")
    Path("p.kmp.bm").write_text(
        "orig_prog('/orig/p.pro').\npd_query([_who likes X, q(X)]).\n"
        "run_time_nr(20). /* unused */\n"
        "test_queries([[ann likes Y, q(Y)], [q(1)]]).\ndescription('Two\\nlines.').\n"
    )
    (problem,), warnings = find_problems(["p.kmp.bm"])
    assert problem.name == "p.kmp"
    assert problem.goals == ("_who likes X, q(X)",)
    assert problem.timed_queries == problem.test_queries == ("ann likes Y, q(Y)",)
    assert problem.description == "Two lines."
    assert warnings == ["p.kmp.bm: left out query 2 of test_queries: not an instance of the goal"]


def test_a_file_saved_on_windows_is_the_same_problem(power):
    (clean,), _ = find_problems([power])
    Path(power).write_bytes(codecs.BOM_UTF8 + Path(power).read_bytes().replace(b"\n", b"\r\n"))
    assert find_problems([power])[0] == [clean]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no fact orig_prog/1"),
        ("orig_prog('power.pl').", "has no fact pd_query/1"),
        ("orig_prog('absent.pl').", "cannot read absent.pl"),
        ("orig_prog(f(x)).", "must name a file"),
        ("orig_prog('power.pl'). pd_query(power(_,1,_)).", "expected a list in pd_query"),
        ("orig_prog('power.pl'). pd_query([]).", "has no goal"),
        ("orig_prog('power.pl'). pd_query([powr(_,1,_)]).", "did you mean power/3"),
        ("orig_prog('power.pl'). pd_query([power(", "bad.bm:1:"),
    ],
)
def test_a_bad_problem_is_refused_alone_and_left_out_of_a_folder(power, text, message):
    Path("bad.bm").write_text(text)
    with pytest.raises(LpeError, match=message):
        find_problems(["bad.bm"])
    problems, (warning,) = find_problems(["."])
    assert [problem.name for problem in problems] == ["power"]
    assert warning.startswith("left out bad.bm") and message in warning


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("clasics", "nor a tag: .*classics"), ("power.pl", "give a .bm file"), ("empty", "no .bm")],
)
def test_what_is_no_problem_is_refused(power, wanted, message):
    Path("empty").mkdir()
    with pytest.raises(LpeError, match=message):
        find_problems([wanted])


def test_problems_of_one_name_are_told_apart(power):
    Path("more").mkdir()
    Path("more/power.bm").write_text(Path(power).read_text().replace("'power", "'../power"))
    names = [problem.name for problem in find_problems([".", "power"])[0]]
    assert names == ["more/power.bm", "power.bm", "power"]


def test_a_problem_keeps_its_files_when_they_change_or_go(power, folder):
    Path("lib").mkdir()
    Path("power.pl").rename("lib/rules.pl")
    Path("lib/all.pl").write_text(":- include(rules).\n")
    Path("power.pl").write_text(":- ensure_loaded('lib/all').\n")
    (problem,), _ = find_problems([power])
    Path("lib/rules.pl").write_text("power(_, _, changed).\n")
    assert find_problems([power])[0][0].digest != problem.digest
    program, _ = problem.load(folder / "scratch")
    assert len(program.predicates["power", 3]) == 2


def test_a_program_is_loaded_only_on_request(power, grade):
    macro = "goal_expansion(less(N, M), M is N - 1).\n"
    source = Path("power.pl")
    source.write_text(macro + source.read_text().replace("M is N - 1", "less(N, M)"))
    (read,), (loaded,) = (grade(power, "default", load=load).results.rows for load in (False, True))
    assert read.verdict == loaded.verdict == "same"
    assert loaded.inferences < read.inferences
    grade(power, "default", load=True).to_json("saved.json")
    assert Grades.load("saved.json").rerun("power", "default").program.modules.loaded

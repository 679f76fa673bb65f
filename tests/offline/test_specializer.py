import re
from pathlib import Path

import pytest

import lpe
from lpe.api.offline import break_even, specialize_offline
from lpe.errors import LpeError
from lpe.offline.editing import read_annotations, write_annotations
from lpe.offline.payoff import BreakEven
from lpe.program.loading import load_program

KERNELS = Path(__file__).parents[2] / "kernels" / "programs"
POWER = """
power(0, _, 1) :- !.
power(N, X, Y) :- M is N - 1, power(M, X, Z), times(X, Z, Y).
times(A, B, C) :- C is A*B.
both(N, K, X, Y) :- power(N, X, Z), times(K, Z, Y).
"""
WALK = """
walk(_, []).
walk(Tag, [X|Xs]) :- mark(Tag, X), walk(Tag, Xs).
mark(Tag, Tag-_).
"""
QUICK = {"generated": 60, "measured": False}


def edited(tmp_path, program, pattern, old, new):
    text = lpe.annotate(program, pattern).text
    assert old in text
    path = tmp_path / "notes.pl"
    path.write_text(text.replace(old, new))
    return path


@pytest.mark.parametrize(
    ("file", "goal", "gone"),
    [
        ("applications/packet_filter.pl", "capture(web_or_dns, Ps, Cs)", "ldb("),
        ("interpreters/while_lang.pl", "run_program(primes, [N], Out)", "memberchk"),
        ("interpreters/vanilla_cut.pl", "solve(sort_unique(L, S))", "rule("),
    ],
)
def test_the_interpretation_goes(file, goal, gone):
    result = specialize_offline(KERNELS / file, goal)
    assert gone not in re.sub("%.*", "", result.residual)
    assert result.check(**QUICK).verdict == "same"


@pytest.mark.parametrize("path", sorted(KERNELS.glob("stress/*.bm")), ids=lambda path: path.stem)
def test_it_ends_within_its_budget(path):
    goal = re.search(r"(?s)pd_query\(\[(.*?)\]\)\.", path.read_text())[1]
    assert specialize_offline(path.with_suffix(".pl"), goal).figures["status"] == "finished"


def test_a_pattern_may_say_less_than_the_goal():
    program = lpe.parse_program(POWER)
    assert specialize_offline(program, "power(3, X, Y)").nodes[0].atoms[0].args[0].ground
    result = specialize_offline(program, "power(3, X, Y)", "power(d, d, d)")
    assert not any(node.atoms[0].args[0].ground for node in result.nodes)
    assert result.check(**QUICK).verdict == "same"


def test_a_goal_may_not_say_less_than_the_pattern():
    with pytest.raises(LpeError, match="argument 1 is not s"):
        specialize_offline(lpe.parse_program(POWER), "power(N, X, Y)", "power(s, d, d)")


def test_a_conjunction_and_several_goals():
    program = lpe.parse_program(POWER)
    result = specialize_offline(program, ["power(2, X, Y), times(Y, 3, Z)", "both(1, 2, X, Y)"])
    assert result.check(**QUICK).verdict == "same"


def test_saved_annotations_give_the_same_residual(tmp_path):
    program = lpe.parse_program(WALK)
    annotated = lpe.annotate(program, "walk(s, d)")
    annotated.save(tmp_path / "notes.pl")
    commented = lpe.parse_program(f"% A comment changes nothing.\n{WALK}")
    saved = specialize_offline(commented, "walk(a, L)", annotations=tmp_path / "notes.pl")
    assert saved.residual.endswith(annotated.specialize("walk(a, L)").residual)
    assert "mark(" not in saved.residual


def test_an_edit_to_keep_leaves_the_call(tmp_path):
    program = lpe.parse_program(WALK)
    path = edited(tmp_path, program, "walk(s, d)", "call(1, 2, 1, unfold)", "call(1, 2, 1, keep)")
    result = specialize_offline(program, "walk(a, L)", annotations=path)
    assert "mark(a, " in result.residual
    assert result.check(**QUICK).verdict == "same"
    assert "mark(a, " in lpe.cogen(program, annotations=path).residual("walk(a, L)")


def test_an_edited_filter_generalises(tmp_path):
    program = lpe.parse_program(WALK)
    path = edited(tmp_path, program, "walk(s, d)", "filter(1, walk(s, d))", "filter(1, walk(d, d))")
    result = specialize_offline(program, "walk(a, L)", annotations=path)
    assert "a-" not in result.residual
    assert result.check(**QUICK).verdict == "same"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2, 2, memo)", "2, 2, unfold)", r"notes.pl:\d+:1: unfolding this call .* might never end"),
        ("2, 1, unfold)", "2, 1, evaluate)", "needs run-time data"),
        ("2, 1, unfold)", "2, 1, inline)", "inline is no action"),
        ("2, 1, unfold)", "7, 1, unfold)", "not a call that can be annotated"),
        ("filter(1, walk(s, d))", "filter(1, walk(s, s))", "argument 2 of walk/2 is d"),
        ("filter(1, walk(s, d))", "filter(9, walk(s, d))", "no variant 9"),
        ("annotations(3,", "annotations(4,", "format 4"),
        ("annotations(3,", "notes(3,", "not a file of annotations"),
    ],
)
def test_an_unsafe_edit_gets_a_message(tmp_path, old, new, message):
    program = lpe.parse_program(WALK)
    path = edited(tmp_path, program, "walk(s, d)", old, new)
    with pytest.raises(LpeError, match=message):
        specialize_offline(program, "walk(a, L)", annotations=path)


def test_annotations_of_other_clauses_are_refused(tmp_path):
    lpe.annotate(lpe.parse_program(WALK), "walk(s, d)").save(tmp_path / "notes.pl")
    with pytest.raises(LpeError, match="other clauses"):
        lpe.annotate(lpe.parse_program(f"{WALK}mark(_, x)."), annotations=tmp_path / "notes.pl")


def test_a_residual_can_be_specialised_again():
    program = lpe.parse_program(POWER)
    first = lpe.parse_program(specialize_offline(program, "both(2, K, X, Y)").residual)
    online = lpe.specialize(first, "both(2, 5, X, Y)").residual
    offline = specialize_offline(first, "both(2, 5, X, Y)").residual
    generated = lpe.cogen(first, "both(s, s, d, d)").residual("both(2, 5, X, Y)")
    for second in online, offline, generated:
        assert "5*" in second
        assert lpe.check(program, second, "both(2, 5, X, Y)", **QUICK).verdict == "same"


def test_break_even_is_the_first_run_that_has_saved_time():
    assert BreakEven(10.0, 3.0, 1.0).runs == 6
    assert BreakEven(10.0, 1.0, 1.0).runs is None
    assert "never pays" in str(BreakEven(10.0, 1.0, 2.0))


def test_break_even_times_an_instance_of_the_goal():
    result = specialize_offline(lpe.parse_program(POWER), "power(9, X, Y)")
    cost = result.break_even("power(9, 2, Y)")
    assert cost.preparation == result.seconds
    assert min(cost) > 0
    with pytest.raises(LpeError, match="not an instance"):
        break_even(result, "power(8, 2, Y)")


def test_old_annotations_open_whatever_numbers_the_libraries_have_taken(tmp_path):
    folder, notes = Path(__file__).with_name("format_1"), tmp_path / "notes.pl"
    saved = (folder / "plain.txt").read_text()
    notes.write_text(saved.replace("filter(", "filter(1").replace("call(", "call(1"))
    result = specialize_offline(folder / "plain.pl", "walk(a, L)", annotations=notes)
    assert "mark(a, " in result.residual  # The saved edit says keep.


@pytest.mark.parametrize("name", ["plain", "modular"])
def test_annotations_of_format_1_still_open(name):
    folder = Path(__file__).with_name("format_1")
    result = specialize_offline(
        folder / f"{name}.pl", "walk(a, L)", annotations=folder / f"{name}.txt"
    )
    assert "mark(a, " in result.residual  # The saved edit says keep.
    assert result.check(**QUICK).verdict == "same"


@pytest.mark.parametrize("name", ["plain", "modular"])
def test_annotations_of_format_1_open_once_they_are_saved_again(name, tmp_path):
    folder, saved = Path(__file__).with_name("format_1"), tmp_path / "again.txt"
    program = folder / f"{name}.pl"
    old = read_annotations((folder / f"{name}.txt").read_text(), name, load_program(program))
    saved.write_text(write_annotations(old))
    assert "mark(a, " in specialize_offline(program, "walk(a, L)", annotations=saved).residual

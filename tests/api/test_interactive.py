from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

import lpe
from lpe.grading.results import ProblemNote, Results, StrategyNote
from lpe.grading.rows import Row, SweepSettings
from lpe.views.widgets.grade_table import GradeTable
from tests.views.samples import MATCH, REVERSE, specialized

IMPURE = r"""
go([], N, N).
go([X|Xs], N, M) :- \+ bad(X), weight(X, W), write(W), N1 is N + W, go(Xs, N1, M).
bad(x).
bad(y).
weight(a, 1) :- !.
weight(X, W) :- ( integer(X), !, W = X ; W = 0 ).
"""


def manual(text, goal):
    return lpe.manual(lpe.parse_program(text), goal)


def test_choices_close_a_loop_and_undo_takes_them_back():
    hand = manual(REVERSE, "rev(L, [], R)")
    start = hand.result.residual
    assert "rev_original" in start
    hand.generalize(0, 2)
    hand.generalize(1, 2)
    assert "rev_original" not in hand.result.residual and len(hand.result.nodes) == 2
    assert hand.result.check(generated=50, measured=False).same
    hand.undo()
    hand.undo()
    assert hand.result.residual == start


def test_only_the_actions_that_apply_are_offered():
    def offered(text, goal, step):
        return manual(text, goal).manual_run.options(0, step).actions

    assert offered(REVERSE, "rev(L, [], R)", 0) == ["generalize"]
    assert offered(REVERSE, "rev(L, [], R)", 1) == []
    assert offered(REVERSE, "rev(L, [], R)", 2) == ["unfold", "stop", "generalize"]
    assert offered("p(X) :- \\+ q(X).\nq(a).\nq(b).", "p(X)", 2) == ["stop"]


def test_a_choice_acts_on_its_own_branch_alone():
    hand = manual("p(X) :- q(X).\np(X) :- q(X).\nq(a).\nq(b).", "p(X)")
    hand.unfold(0, 2)
    assert [v.kind for v in hand.scene.local(0).vertices] == [
        "goal",
        "open",
        "goal",
        "success",
        "success",
    ]
    hand.stop(0, 2)
    assert len(hand.result.nodes) == 2 and len(hand.scene.local(0).vertices) == 3


@pytest.mark.parametrize(
    ("text", "goal", "move", "reason"),
    [
        (REVERSE, "rev(L, [], R)", ("stop", 0, 0), "would only call itself"),
        (REVERSE, "rev(L, [], R)", ("unfold", 0, 1), "no literal is left"),
        (REVERSE, "rev(L, [], R)", ("unfold", 0, 9), "no step 9"),
        (REVERSE, "rev(L, [], R)", ("generalize", 0, 2, "rev(T, [], R)"), "not an instance"),
        (REVERSE, "rev(L, [], R)", ("generalize", 0, 2, "rev(T, [X], R)"), "no more general"),
        (REVERSE, "rev(L, [], R)", ("generalize", 0, 2, "Goal"), "same predicates"),
        (REVERSE, "rev(L, [], R)", ("undo",), "nothing to undo"),
        ("p(X) :- write(X).", "p(X)", ("unfold", 0, 1), "side effect"),
        ("p(X) :- \\+ q(X).\nq(a).\nq(b).", "p(X)", ("unfold", 0, 2), "inside a condition"),
    ],
)
def test_an_illegal_choice_is_refused_with_its_reason(text, goal, move, reason):
    hand = manual(text, goal)
    with pytest.raises(lpe.LpeError, match=reason):
        getattr(hand, move[0])(*move[1:])
    assert not hand.manual_run.moves


@pytest.mark.parametrize(
    ("text", "goal"), [(MATCH, "match([a, b], T)"), (IMPURE, "go([a|L], 0, M)")]
)
def test_random_clicks_give_a_faithful_residual(text, goal):
    random, hand = Random(1), manual(text, goal)
    for _ in range(60):
        node = random.randrange(len(hand.result.run.nodes))
        kinds = [vertex.kind for vertex in hand.scene.local(node).vertices]
        step = random.choice([at for at, kind in enumerate(kinds) if kind == "open"] or [0])
        with suppress(lpe.LpeError):
            random.choice([hand.unfold, hand.stop, hand.stop, hand.generalize])(node, step)
    assert len(hand.manual_run.moves) >= 5
    assert hand.result.check(generated=150, measured=False).same


def test_the_workbench_follows_its_controls():
    bench = lpe.workbench(lpe.parse_program(REVERSE), "rev(L, [], R)", "classic")
    assert bench.reports[0].same and len(bench.result.nodes) == 2
    bench.checked.value = False
    bench.menus.axes["whistle"].value = "depth"
    assert len(bench.result.nodes) > 2
    bench.rival.value = "classic"
    assert bench.runs.parting.goal == "rev(T, [H], R)"
    bench.source.value = "rev(<b>"
    bench.run()
    assert bench.result is None and bench.runs.layout.display == "none"
    assert "program:1:" in bench.status.value and "<b>" not in bench.status.value


def test_an_edited_program_finds_the_files_beside_it_and_is_not_saved(tmp_path):
    (tmp_path / "facts.pl").write_text("q(1).\n")
    main = tmp_path / "main.pl"
    main.write_text(":- include(facts).\np(X) :- q(X).\n")
    bench = lpe.workbench(main, "p(X)")
    bench.source.value += "p(2).\n"
    bench.run()
    assert "p(1).\np(2)." in bench.result.residual and bench.reports[0].same
    assert "p(2)" not in main.read_text()


def test_the_grade_table_marks_the_best_and_does_not_rerun_a_timeout():
    plain = Row("p", "b", "finished", "same", inferences=10, original_inferences=10)
    rows = [replace(plain, strategy="a", inferences=5), plain]
    rows += [Row("q", "a", "timeout"), replace(plain, problem="q", verdict="different")]
    opened = []

    def open_run(problem, strategy):
        opened.append((problem, strategy))
        return specialized(REVERSE, "rev(L, [], R)").outcome

    results = Results(
        rows,
        dict.fromkeys("pq", ProblemNote("", "", [], "")),
        dict.fromkeys("ab", StrategyNote("", {}, False, "")),
        SweepSettings(),
        {},
        [],
    )
    table = GradeTable(results, open_run)
    shown = table.children[1].table
    cells = [(cell["text"], cell["kind"]) for line in shown["body"] for cell in line[1:]]
    assert cells == [
        ("2.00", "best"),
        ("1.00", ""),
        ("■ timeout", "warning"),
        ("✗ different", "wrong"),
    ]
    assert shown["footer"] == [["geometric mean", "0.45", "0.32"]]
    table.choose("p", "b")
    assert table.explorer in table.children
    table.choose("q", "a")
    assert opened == [("p", "b")] and table.explorer not in table.children

"""Where residual clauses come from, and where two runs part."""

from pathlib import Path

import pytest

from lpe.strategies import PRESETS, vary
from lpe.views.comparing import first_parting
from lpe.views.scene import IN_PAGE, RunScene
from tests.views.samples import MATCH, REVERSE, specialized


def origins(text, goal, strategy="classic"):
    """For each residual clause, its text and the source clauses that light up."""
    data = RunScene(specialized(text, goal, strategy).outcome).to_json(IN_PAGE)

    def block(listing, at):
        return " ".join("".join(text for text, _ in data[listing][at]).split())

    return [
        (
            block("residual", at),
            [block("source", i) for i in data["parts"][f"clause:{at}"]["source"]],
        )
        for at in data["traced"]
    ]


def test_each_clause_has_its_own_branch():
    base, step = REVERSE.splitlines()
    assert [source for _, source in origins(REVERSE, "rev(L, [], R)")] == [
        [],
        *[[base], [step]] * 2,
    ]


def test_clauses_with_one_head_take_their_branches_in_order():
    text = "p(X) :- write(a(X)).\np(X) :- write(b(X)).\n"
    assert origins(text, "p(X)") == [(line, [line]) for line in text.splitlines()]


def test_a_clause_is_followed_into_the_nodes_inlined_in_it():
    text = "p(X, Y) :- q(X, Y).\nq(a, Y) :- r(Y).\nq(b, 0).\nr(1).\n"
    found = dict(origins(text, "p(X, Y)", "minimal"))
    assert found["p(a, 1)."] == ["p(X, Y) :- q(X, Y).", "q(a, Y) :- r(Y).", "r(1)."]
    assert found["p(b, 0)."] == ["p(X, Y) :- q(X, Y).", "q(b, 0)."]


def test_a_clause_has_the_facts_that_a_search_found_for_it_and_no_others():
    path = Path(__file__).parents[2] / "kernels/programs/interpreters/state_machine.pl"
    found = origins(path.read_text(), "simulate(vending, Events, Out)", "default")
    (source,) = (source for clause, source in found if "= taken" in clause)
    assert [text for text in source if text.startswith("transition")] == [
        "transition(vending, serving, taken, true, [report(credit), clear(credit)], idle)."
    ]
    text = "p(L) :- findall(X, q(X), L).\nq(1).\nq(2).\nr(3).\n"
    assert origins(text, "p(L)", "default") == [("p([1, 2]).", text.splitlines()[:3])]


def test_a_branch_that_a_pass_removes_is_not_lit():
    text = "p(X) :- integer(X), q(X).\nq(X) :- atom(X), write(a).\nq(X) :- write(X).\n"
    ((clause, source),) = origins(text, "p(X)", "minimal")
    assert "atom" not in clause and source == text.splitlines()[::2]


def test_clauses_of_modules_and_libraries_are_lit(tmp_path):
    (tmp_path / "m.pl").write_text(":- module(m, [r/1]).\nr(X) :- h(X).\nh(1).\nh(2).\n")
    text = f":- use_module('{tmp_path}/m').\np(X) :- r(X).\nq :- m:h(2).\n"
    found = dict(origins(text, "p(X)", "default"))
    assert found["p(2)."] == ["p(X) :- r(X).", "r(X) :- m:h(X).", "m:h(2)."]
    assert origins(text, "q", "default") == [("q.", ["q :- m:h(2).", "m:h(2)."])]

    text = ":- use_module(library(dcg/basics)).\np(T) :- digit(0'1, [0'1|T], T), member(T, [a]).\n"
    ((_, source),) = origins(text, "p(T)", "default")
    assert {"p", "digit", "member", "lpe:member"} <= {each.partition("(")[0] for each in source}


def test_merged_versions_light_the_branches_of_both():
    walks = "a([]).\na([x|T]) :- a(T).\nb([]).\nb([x|T]) :- b(T).\n"
    *_, (base, of_base), (step, of_step) = origins(
        f"p(X, Y) :- a(X), write(x), b(Y).\n{walks}", "p(X, Y)", "default"
    )
    assert "([])" in base and of_base == walks.splitlines()[::2]
    assert "[x|" in step and of_step == walks.splitlines()[1::2]


def test_a_node_that_is_still_called_is_not_followed():
    text = "p(X) :- write(X), q(X).\nq(a).\nq(b).\n"
    (_, source), *_ = origins(text, "p(X)", vary(PRESETS["classic"], without=["inline"]))[-3:]
    assert source == ["p(X) :- write(X), q(X)."]


@pytest.mark.parametrize("strategy", ["default", "classic", "conjunctive", "mixtus"])
def test_the_listings_are_the_texts_and_every_decision_is_replayed(strategy):
    result = specialized(MATCH, "match([a, a, b], T)", strategy)
    data = RunScene(result.outcome).to_json()
    for listing, text in ("source", MATCH), ("residual", result.residual):
        assert "".join(part for block in data[listing] for part, _ in block) == text
    assert len(data["tree"]) == len(data["replay"]) == len(result.run.decisions)
    assert len(data["traced"]) == result.figures["clauses"]


def test_parts_beyond_the_room_come_on_request():
    scene = RunScene(specialized(MATCH, "match([a, a, b], T)").outcome)
    assert list(scene.to_json(room=1)["parts"]) == ["node:0"]
    assert scene.part("node:1") == scene.to_json()["parts"]["node:1"]


def parting(text, goal, *strategies):
    return first_parting(*(specialized(text, goal, each).outcome for each in strategies))


def test_equal_runs_do_not_part():
    fewer_passes = vary(PRESETS["classic"], without=["all"])
    assert parting(MATCH, "match([a, b], T)", "classic", fewer_passes) is None


def test_runs_part_at_a_local_decision():
    found = parting(
        REVERSE, "rev([a, b|T], [], R)", "classic", vary(PRESETS["classic"], unfold="one-step")
    )
    assert found.goal == "rev([b|T], [a], R)"
    assert found.actions[0] == "unfolds it (clause 2)" and found.actions[1].startswith("stops")


def test_runs_part_at_the_rollback_and_not_at_the_node_that_it_replaces():
    found = parting(
        REVERSE, "rev(L, [], R)", "classic", vary(PRESETS["classic"], generalize="rollback")
    )
    assert found.goal == "rev(T, [H], R)"
    assert found.actions[0].startswith("generalises") and found.actions[1].startswith("rolls back")


def test_folding_at_once_differs_from_generalising_to_the_same_node():
    eager = vary(PRESETS["classic"], fold="general")
    found = parting(REVERSE, "rev(L, A, R)", eager, "classic")
    assert found.goal == "rev(T, [H|A], R)"
    assert found.actions[0].startswith("folds") and found.actions[1].startswith("generalises")

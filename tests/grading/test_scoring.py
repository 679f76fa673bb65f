from dataclasses import replace

import pytest

from lpe.grading.feedback import feedback
from lpe.grading.rows import Row
from lpe.grading.scoring import FLOOR, Scoring, mean, standings
from lpe.grading.termination.verdicts import EndlessRun, Termination

PLAIN = Row(
    *("p", "s", "finished", "same"),
    **{"steps": 0, "comparisons": 0, "versions": 1, "size": 100, "original_size": 100},
    **{"inferences": 1000, "original_inferences": 1000},
)
score = Scoring().score


def row(**changes):
    return replace(PLAIN, **changes)


def test_the_documented_rates_of_exchange():
    assert score(PLAIN) == 1
    assert score(row(inferences=500)) == 2
    assert score(row(inferences=500, size=1600)) == pytest.approx(1)
    assert score(row(inferences=500, steps=5_000, comparisons=250_000)) == pytest.approx(1)
    assert Scoring(with_cost=False).score(row(steps=255_000)) == 1


def test_times_do_not_count():
    assert score(row(seconds=50.0, time_speedup=9.0)) == score(PLAIN)


@pytest.mark.parametrize(
    "failure",
    [
        {"status": "budget"},
        {"status": "timeout"},
        {"status": "crashed"},
        {"verdict": "different"},
        {"verdict": "inconclusive", "inferences": None},
    ],
)
def test_a_failure_scores_the_floor_however_fast_and_nothing_scores_less(failure):
    assert score(row(**{"inferences": 1} | failure)) == FLOOR == score(row(inferences=10**9))


def test_a_residual_that_could_not_be_judged_earns_nothing_by_being_small():
    unmeasured = row(verdict="inconclusive", inferences=None, original_inferences=None, size=1)
    assert score(unmeasured) <= 1


def test_the_ranking_takes_geometric_means_and_shares_ties():
    rows = [
        *(row(strategy="wrong", verdict="different", inferences=1), row(strategy="wrong")),
        *(row(strategy="a", inferences=500), row(strategy="a", inferences=125)),
        *(row(strategy="b", inferences=125), row(strategy="b", inferences=500)),
    ]
    a, b, wrong = standings(rows, Scoring())
    assert [(each.rank, each.strategy) for each in (a, b, wrong)] == [
        (1, "a"),
        (1, "b"),
        (3, "wrong"),
    ]
    assert a.score == pytest.approx(4) == a.inference_speedup
    assert (wrong.different, wrong.inference_speedup, wrong.time_speedup) == (1, 1, None)


def test_the_marks_multiply_to_the_score():
    rows = [row(inferences=100, size=300, steps=4000), row(status="budget", size=10**6)]
    (each,) = standings(rows, Scoring(), {"s": defeated("numbers")})
    assert each.termination == pytest.approx(0.5 * FLOOR**0.5)
    assert each.termination * each.precision * each.size * each.cost == pytest.approx(each.score)


def test_the_figures_of_a_failed_run_stay_out_of_the_means_and_zeros_do_not():
    spent = row(status="budget", size=10**6, inferences=1, steps=10**6, generalizations=999)
    rows = [row(size=800, generalizations=0), row(generalizations=3), spent]
    means = [
        mean(rows, m, Scoring()) for m in ("size_ratio", "inference_speedup", "generalizations")
    ]
    assert means == pytest.approx([2, 1, 1])
    assert mean([spent], "steps", Scoring()) is None


def defeated(kind):
    return Termination(9, counterexample=kind and EndlessRun(kind, "", "", ""))


@pytest.mark.parametrize(
    "ranking",
    [
        [(None, 2), ("terms", 100)],
        [("functors", 2), ("atoms", 50), ("numbers", 100), ("terms", 1000)],
        [("terms", 100), ("terms", 50), (None, 0.9)],
        [(None, 7), ("functors", 10), (None, 5), ("terms", 100)],
    ],
)
def test_no_score_lifts_a_counterexample_above_a_useful_and_sounder_strategy(ranking):
    rows = [row(strategy=str(at), inferences=1000 / s) for at, (_, s) in enumerate(ranking)]
    found = {str(at): defeated(kind) for at, (kind, _) in enumerate(ranking)}
    ranked = standings(rows[::-1], Scoring(), found)
    assert [(each.strategy, each.rank - 1) for each in ranked] == [(n, int(n)) for n in found]


def test_a_strategy_that_was_not_searched_does_not_pass_for_sound():
    rows = [row(strategy="outside", inferences=500), row(inferences=10)]
    assert standings(rows, Scoring(), {"s": defeated("terms")})[0].strategy == "s"


def test_feedback_names_the_factor_that_lost_most():
    rows = [
        row(strategy="best", inferences=100),
        row(strategy="close", inferences=110),
        row(strategy="timid", detail="generalised q/1: too deep"),
        row(strategy="large", inferences=100, size=9000, versions=40),
        row(strategy="slow", inferences=100, comparisons=900_000),
        row(strategy="endless", status="budget", detail="the budget of steps ran out"),
    ]
    lost = {name: own.lines() for name, own in feedback(rows, Scoring()).items()}
    assert lost == {
        "best": [],
        "close": [],
        "timid": [
            "p (precision): a speedup of 1.00, against 10.00 for best; generalised q/1: too deep"
        ],
        "large": ["p (size): 9,000 symbols, against 100 for best; it made 40 versions"],
        "slow": ["p (cost): work of 900,000, against 0 for best; 900,000 of it in the whistle"],
        "endless": ["p (termination): the budget of steps ran out"],
    }


def test_a_lone_strategy_is_held_against_the_original():
    (loss,) = feedback([row(size=1600)], Scoring())["s"].losses
    assert loss.explanation == "1,600 symbols, against 100 for the original"

"""Presets, parts by name, and strategies in files, from Python and the command line."""

import json
import pickle
import subprocess
import sys

import cloudpickle
import pytest
from click.testing import CliRunner

import lpe
from lpe import strategies
from lpe.cli import main
from lpe.grading.accounts import account
from lpe.residual.passes import PASSES
from lpe.strategies import AXES, MAIN, PRESETS, as_strategy, vary

REVERSE = "rev([], A, A).\nrev([H|T], A, R) :- rev(T, [H|A], R).\n"
GOAL = "rev([a,b|T], [], R)"
MINE = """
from __future__ import annotations
from dataclasses import dataclass
from lpe.strategies import PRESETS, Order, vary

def grown(earlier, later):
    print("comparing")
    return earlier.term.size <= later.term.size

@dataclass(frozen=True)
class Slack(Order):
    slack: int = 2

    def precedes(self, earlier, later):
        return earlier.term.size + self.slack <= later.term.size

whole = vary(PRESETS["classic"], whistle=grown)
number = 3

def raises(goal):
    return 1 / 0

def exits(goal):
    raise SystemExit(0)

def junk(node, alarm):
    return "nonsense"
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rev.pl").write_text(REVERSE)
    (tmp_path / "mine.py").write_text(MINE, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "broken.py").write_text("def whistle(goal:\n")
    (tmp_path / "early.py").write_text("\nimport no_such_module\n")
    return tmp_path


def specialize(*options):
    return CliRunner().invoke(main, ["specialize", "rev.pl", "-g", GOAL, *options])


def repeated(strategy):
    names = {}
    exec("from lpe.strategies import *", names)
    return eval(repr(strategy), names)


EVERY_PART = [(axis, name) for axis, parts in AXES.items() for name in parts]


@pytest.mark.parametrize(("axis", "name"), EVERY_PART)
def test_a_repr_repeats_the_experiment(axis, name):
    strategy = vary(PRESETS["classic"], **{axis: name})
    assert repeated(strategy) == strategy
    assert pickle.loads(pickle.dumps(strategy)) == strategy


def test_the_repr_of_a_preset_repeats_it_too():
    for strategy in strategies.PURE, *PRESETS.values():
        assert repeated(strategy) == strategy


@pytest.mark.parametrize("name", PRESETS)
def test_presets_are_faithful_and_only_none_needs_the_budget(name):
    result = lpe.specialize(lpe.parse_program(REVERSE), GOAL, name, lpe.Budget(nodes=25))
    assert (result.figures["status"] == "budget") == (name == "none")
    assert result.check(generated=20).exit_status == 0


def test_vary_changes_only_what_it_names():
    varied = vary(PRESETS["mixtus"], ["raf"], unfold="determinate:2", whistle="mixtus:max_depth=2")
    assert varied.unfold == strategies.Determinate(strategies.Mixtus(), lookahead=2)
    assert varied.whistle == strategies.Mixtus(max_depth=2)
    assert varied.generalize == PRESETS["mixtus"].generalize
    assert set(PRESETS["mixtus"].passes) - set(varied.passes) == {"raf"}
    assert vary(PRESETS["default"], local="size").unfold.whistle == strategies.TermSize()


def test_one_axis_sets_both_whistles_and_another_the_search():
    assert vary(PRESETS["classic"], order="size") == PRESETS["size"]
    varied = vary(PRESETS["classic"], order="size", whistle="always", search="on:50")
    assert (varied.unfold.whistle, varied.whistle) == (strategies.TermSize(), strategies.Always())
    assert varied.unfold.search == 50
    assert vary(PRESETS["default"], search="off").unfold == strategies.StaticControl(search=0)
    assert vary(PRESETS["default"], search=True) == PRESETS["default"]
    assert vary(PRESETS["minimal"], search="70").unfold == strategies.OneStep(search=70)


class NoWriting(strategies.UnfoldingRule):
    def stop(self, call):
        return strategies.Alarm("it writes") if call.atoms[0].name == "say" else None


@pytest.mark.parametrize(
    ("base", "unfold", "reasons"),
    [
        (vary(PRESETS["size"], unfold=NoWriting()), None, {"it writes", "its size has not fallen"}),
        (PRESETS["size"], NoWriting(), {"it writes", "its size has not fallen"}),
        (PRESETS["size"], "static", {"its size has not fallen"}),
    ],
)
def test_a_local_whistle_joins_a_rule_that_has_none(base, unfold, reasons):
    program = lpe.parse_program("top :- say, up(z).  say :- write(1).  up(X) :- up(s(X)).")
    result = lpe.specialize(program, "top", vary(base, unfold=unfold, local="size"))
    assert {
        step.alarm.reason for step, _, _ in result.nodes[0].tree.walk() if step.alarm
    } == reasons


def test_a_proposal_that_is_rejected_is_blamed_on_the_generaliser(folder):
    def wrong(node, alarm):
        return strategies.Generalization(alarm.ancestor.term)

    result = lpe.specialize("rev.pl", "rev(L, [], R)", vary(PRESETS["classic"], generalize=wrong))
    assert "because the generaliser's proposal does not cover it" in result.explain()
    assert account(result.outcome).startswith("gave up rev/3: the generaliser's")


def test_a_tree_is_drawn_under_the_axes(folder):
    def tree(*options):
        return CliRunner().invoke(main, ["tree", "rev.pl", "-g", GOAL, *options])

    assert tree("-s", "classic", "--order", "size").stdout == tree("-s", "size").stdout
    assert tree("-s", "size").stdout != tree("-s", "classic").stdout
    assert "no --node or --fold" in tree("--sld", "--fold", "general").stderr


@pytest.mark.parametrize("name", ["grown", "Slack", "whole"])
def test_a_strategy_from_a_file_travels_without_the_file(folder, name):
    sent = cloudpickle.dumps(as_strategy(f"mine.py:{name}"))
    (folder / "mine.py").unlink()
    assert lpe.specialize("rev.pl", GOAL, pickle.loads(sent)).figures["generalizations"] > 0


def test_what_a_strategy_prints_stays_out_of_the_residual(folder):
    done = specialize("--strategy", "mine.py:grown")
    assert done.exit_code == 0 and "comparing" in done.stderr
    assert done.stdout == lpe.specialize("rev.pl", GOAL, "mine.py:grown").residual


def test_options_reach_the_engine(folder):
    done = specialize("-s", "classic", "--whistle", "depth:3", "--without", "inline,raf")
    strategy = vary(PRESETS["classic"], ["inline", "raf"], whistle="depth:3")
    assert done.stdout == lpe.specialize("rev.pl", GOAL, strategy).residual != specialize().stdout
    assert "budget of nodes" in specialize("-s", "none", "--budget", "nodes=5").stderr


@pytest.mark.parametrize("axis", AXES)
def test_each_axis_is_an_option(folder, axis):
    name = list(AXES[axis])[-1]
    base = PRESETS["classic"] if axis != "select" else strategies.as_pure("classic")
    done = specialize("-s", "classic", f"--{axis}", name, "--json")
    expected = lpe.specialize("rev.pl", GOAL, vary(base, **{axis: name}))
    printed = json.loads(done.stdout)
    assert (printed["residual"], printed["steps"]) == (expected.residual, expected.figures["steps"])


def test_tuning_and_offline_give_residuals(folder):
    tuned = specialize("--tune", "-q", "rev([a,b,c], [], R)")
    assert tuned.exit_code == 0 and "The fastest is" in tuned.stderr
    offline = json.loads(specialize("--offline", "--check", "--json").stdout)
    assert offline["check"]["verdict"] == "same"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-s clasic", "there is no strategy clasic; give one of default, classic"),
        ("-s lost.py:x", "there is no file lost.py"),
        ("-s mine.py", "write mine.py:NAME; it has grown, Slack, whole"),
        ("-s mine.py:other", "mine.py does not define other"),
        ("-s mine.py:number", "3 is not a Strategy"),
        ("-s broken.py:whistle", "broken.py:1: "),
        ("-s early.py:x", "early.py:2: the strategy raised ModuleNotFoundError"),
        ("-s mine.py:raises", "mine.py:21: the strategy raised ZeroDivisionError"),
        ("--whistle mine.py:exits", "mine.py:24: the strategy raised SystemExit"),
        ("-s classic --generalize mine.py:junk", "must return Generalization"),
        ("-s classic --split mine.py:junk", "could not use what the strategy gave it"),
        ("--unfold mine.py:grown", "is not a part for the axis unfold"),
        ("--whistle deep", "has no part deep"),
        ("--whistle depth:x", "depth takes whole numbers for depth"),
        ("--whistle size:3", "size takes no parameters"),
        ("--whistle patient+size", "cannot be combined"),
        ("--against all", "needs an order"),
        ("--without unfolding", "there is no pass unfolding"),
        ("--budget seconds=3", "one of steps, nodes"),
        ("--offline -s classic", "--strategy cannot be combined with --offline"),
        ("--tune --split atoms", "--split cannot be combined with --tune"),
        ("--tune", "needs a query"),
        ("-s mine.py:grown -o mine.py", "would overwrite the input mine.py"),
    ],
)
def test_mistakes_get_a_message(folder, options, message):
    done = specialize(*options.split())
    assert done.exit_code == 2
    assert message in done.stderr


def test_the_list_names_everything():
    words = CliRunner().invoke(main, ["strategies"]).stdout.split()
    assert {*PRESETS, *PASSES, *(name for _, name in EVERY_PART)} <= set(words)
    assert {words[at - 1] for at, word in enumerate(words) if word == "*"} - {"a"} == set(MAIN)
    assert CliRunner().invoke(main, ["strategies", "depth"]).stdout == f"{PRESETS['depth']!r}\n"


def test_the_default_strategy_loads_no_other(folder):
    command = [sys.executable, "-X", "importtime", "-m", "lpe", "specialize", "rev.pl", "-g", GOAL]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    loaded = {name.split(".")[2] for name in imported if name.startswith("lpe.strategies.")}
    assert loaded == {"default", "strategy"}

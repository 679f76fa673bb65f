"""The options that put a strategy together, for the commands that specialise."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import click

from lpe.api.specialization import Specialization, specialize
from lpe.engine.protocols import Budget
from lpe.program.program import Program
from lpe.residual.passes import PASSES
from lpe.terms import Term

AXES = {
    "unfold": "The unfolding rule.",
    "search": "Whether static calls are solved by search: on or off.",
    "order": "The whistle at both levels.",
    "local": "The whistle of the unfolding rule.",
    "whistle": "The global whistle.",
    "against": "The earlier goals that whistles see.",
    "generalize": "What replaces a goal when the whistle blows.",
    "fold": "Which earlier version a goal may reuse.",
    "split": "How conjunctions are split.",
    "select": "The computation rule. Implies --pure.",
}

_OPTIONS = [
    click.option(
        "--pure",
        is_flag=True,
        default=None,
        help="Classical partial deduction, of a pure program: the same set of answers.",
    ),
    click.option(
        "--strategy",
        "-s",
        metavar="NAME",
        help="A preset, or FILE.py:NAME. `lpe strategies` lists the presets and the parts.",
    ),
    click.option(
        "--without",
        multiple=True,
        metavar="PASS",
        help=f"Switch off a pass: {', '.join(PASSES)}, or all. May be repeated.",
    ),
    *(click.option(f"--{name}", metavar="PART", help=text) for name, text in AXES.items()),
    click.option(
        "--budget",
        multiple=True,
        metavar="KIND=N",
        help="Bound the work. May be repeated.  "
        f"[default: {', '.join(f'{kind}={n}' for kind, n in vars(Budget()).items())}]",
    ),
]


def control_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def scripts(control: dict[str, Any]) -> list[str]:
    """The strategy files that the options may name, which no output must overwrite."""
    return [spec.partition(".py:")[0] + ".py" for spec in map(str, control.values())]


def controlled(
    program: Program,
    goals: Sequence[Term | str],
    control: dict[str, Any],
    fallback: bool = False,
    assume: str | None = None,
) -> Specialization:
    from lpe.strategies import axes, own, selection

    budget = axes.vary_budget(Budget(), control.get("budget", ()))
    parts = {axis: control[axis] for axis in AXES if axis in control}
    name = control.get("strategy", "default")
    without = [each for listed in control.get("without", ()) for each in listed.split(",")]
    # What a strategy prints must not end up in the residual.
    with redirect_stdout(sys.stderr), own.blaming(name, *parts.values()):
        base = selection.starting_point(name, "pure" in control, parts)
        strategy = axes.vary(base, without, **parts)
        return specialize(program, goals, strategy, budget, fallback=fallback, assume=assume)

"""The options that several commands take, in a terminal or in a cell.

Those that are functions take the words in which one command differs from another.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from lpe.engine.budget import Budget
from lpe.residual.passes import PASSES

Option = Callable[[Any], Any]
PATH = click.Path(path_type=Path)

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
"""The help for each axis. It is not in the registry, which a default run does not import."""


def repeated(*names: str, help: str, **settings: Any) -> Option:
    return click.option(*names, multiple=True, help=f"{help} May be repeated.", **settings)


def output(help: str) -> Option:
    return click.option("--output", "-o", "out", type=PATH, metavar="FILE", help=help)


def annotations_file(help: str) -> Option:
    return click.option("--annotations", type=PATH, metavar="FILE", help=help)


def timeout(seconds: int, what: str = "each query") -> Option:
    return click.option(
        "--timeout",
        type=click.IntRange(1, 1_000_000),
        default=seconds,
        show_default=True,
        help=f"Seconds of CPU time for {what}.",
    )


goals = partial(repeated, "--goal", "-g", "given", metavar="GOAL")
queries = partial(repeated, "--query", "-q", "queries", metavar="QUERY")
pattern = partial(
    click.option,
    "--pattern",
    "-p",
    metavar="PATTERN",
    help="Which arguments will be known, as in 'match(s, d)'.",
)
pure = partial(
    click.option,
    "--pure",
    is_flag=True,
    help="Classical partial deduction, of a pure program: the same set of answers.",
)
as_json = partial(click.option, "--json", "as_json", is_flag=True)

program = click.argument("path", metavar="PROGRAM", type=PATH)
load = click.option(
    "--load",
    is_flag=True,
    help="Have SWI-Prolog load the program first, which runs its directives and macros.",
)
fallback = click.option(
    "--fallback", is_flag=True, help="Have calls outside the goals run the original."
)
assume = click.option(
    "--assume", metavar="TESTS", help="Such as 'ground(S), integer(N)': gives a quicker path."
)
node = click.option(
    "--node", type=int, metavar="N", help="Draw the local SLD tree of this global node."
)
picture = output("Save it as .svg, .png, .pdf, .dot, .tex or .txt; or .html, for the explorer.")


def budget(default: Budget) -> Option:
    bounds = ", ".join(f"{kind}={n}" for kind, n in vars(default).items())
    return repeated("--budget", metavar="KIND=N", help=f"Bound the work. By default {bounds}.")


def control(command: Callable[..., None]) -> Callable[..., None]:
    """The options that put a strategy together. One that is not given is None, or empty."""
    each = [
        pure(default=None),
        click.option(
            "--strategy",
            "-s",
            metavar="NAME",
            help="A preset, or FILE.py:NAME. `lpe strategies` lists the presets and the parts.",
        ),
        repeated(
            "--without", metavar="PASS", help=f"Switch off a pass: {', '.join(PASSES)}, or all."
        ),
        *(click.option(f"--{name}", metavar="PART", help=text) for name, text in AXES.items()),
        budget(Budget()),
    ]
    for option in reversed(each):
        command = option(command)
    return command

"""`lpe tree`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lpe.api import options
from lpe.api.control import controlled, given_options, scripts
from lpe.api.specialization import source_files
from lpe.errors import LpeError
from lpe.files import refuse_to_overwrite
from lpe.program.program import Program
from lpe.swi.programs import load_program

if TYPE_CHECKING:
    from lpe.views.tree import Tree


@click.command("tree")
@options.program
@click.option("--goal", "-g", required=True, metavar="GOAL", help="A call, or a conjunction.")
@options.picture
@click.option("--sld", is_flag=True, help="Draw the goal as a plain query: its SLD tree.")
@click.option("--depth", type=int, metavar="N", help="Implies --sld, to N steps.  [default: 20]")
@options.node
@options.control
@click.option(
    "--theme",
    type=click.Choice(["light", "dark"]),
    help="By default light, and in a .html file the reader's.",
)
@options.load
def command(
    path: Path,
    load: bool,
    goal: str,
    out: Path | None,
    sld: bool,
    depth: int | None,
    node: int | None,
    theme: str | None,
    **chosen: Any,
) -> None:
    """Draw the trees of a specialisation, or of a plain query.

    By default it draws the global tree of specialising for the goal. Without -o it prints text, in
    which «...» marks the selected literal.
    """
    from lpe.api.trees import DEPTH, sld_tree
    from lpe.views.tree import format_of

    sld = sld or depth is not None
    control = given_options(chosen)
    if sld and (node is not None or control):
        other = next(iter(control), "strategy")
        raise LpeError(f"--sld and --depth draw a plain query, which has no --node or --{other}")
    program = load_program(path, load)
    if out is not None:
        format_of(out)
        refuse_to_overwrite(out, [*source_files(program), *scripts(control)])
    if sld:
        tree: Tree = sld_tree(program, goal, DEPTH if depth is None else depth)
    else:
        tree = _of_run(program, goal, control, node)
    if out is None:
        click.echo(str(tree).encode(), nl=False)
    else:
        tree.save(out, theme)


def _of_run(program: Program, goal: str, control: dict[str, Any], node: int | None) -> Tree:
    with redirect_stdout(sys.stderr):  # What a strategy prints is no part of the tree.
        result = controlled(program, [goal], control)
    if result.outcome.kept:
        click.echo(f"The original program is kept: {result.outcome.kept}.", err=True)
    return result.global_tree if node is None else result.local_tree(node)

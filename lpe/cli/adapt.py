"""`lpe adapt`."""

from __future__ import annotations

from pathlib import Path

import click

from lpe.api import options
from lpe.api.adaptive import MAX_VERSIONS, SECONDS, THRESHOLD, adapt
from lpe.files import refuse_to_overwrite
from lpe.swi.programs import load_program
from lpe.views.adaptive import report, summary


@click.command("adapt")
@options.program
@click.argument("more", metavar="[QUERY]...", nargs=-1)
@options.queries(required=True, help="The workload. Further queries may follow without the option.")
@options.output("Write the adapted program here.")
@click.option(
    "--threshold",
    type=click.IntRange(1),
    default=THRESHOLD,
    show_default=True,
    help="The calls that make a predicate hot.",
)
@click.option(
    "--max-versions",
    type=click.IntRange(1),
    default=MAX_VERSIONS,
    show_default=True,
    help="For the whole program.",
)
@options.timeout(SECONDS)
@options.load
def command(
    path: Path,
    load: bool,
    more: tuple[str, ...],
    queries: tuple[str, ...],
    out: Path | None,
    threshold: int,
    max_versions: int,
    timeout: int,
) -> None:
    """Specialise a program for the calls that a workload makes.

    The queries run in SWI-Prolog, in order and with their side effects. The adapted program
    replaces the whole original, and stays right when its dynamic predicates change.

    With -o, the goals that were found go to standard output. Without it the program does, and they
    go to standard error. Exit status: 0 done, 2 bad input.
    """
    if more and len(queries) > 1:
        raise click.UsageError("give --query once for all queries, or before each of them")
    program = load_program(path, load)
    if out is not None:
        refuse_to_overwrite(out, program.files)
    result = adapt(
        program, queries + more, threshold=threshold, max_versions=max_versions, seconds=timeout
    )
    if out is not None:
        result.save(out)
    else:
        click.echo(result.text_in(Path()).encode(), nl=False)
    for warning in result.warnings:
        click.echo(f"warning: {warning}", err=True)
    click.echo(report(result.adapted), err=out is None, nl=False)
    click.echo(summary(result.adapted), err=True)

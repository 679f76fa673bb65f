"""`lpe cogen`."""

from __future__ import annotations

from pathlib import Path

import click

from lpe.api import options
from lpe.api.offline import DataSpecialization, GeneratingExtension, cogen
from lpe.swi.programs import load_program

output_option = options.output("Write the Prolog text here.")
query_option = options.queries(
    help="Time this query in SWI-Prolog, and say after how many runs specialising pays."
)


@click.command("cogen")
@options.program
@options.pattern()
@options.annotations_file("Follow this file from `lpe annotate`.")
@click.option("--module", metavar="NAME", help="By default the predicate's name, with _gen.")
@output_option
@query_option
@options.load
def command(
    path: Path,
    load: bool,
    pattern: str | None,
    annotations: Path | None,
    module: str | None,
    out: Path | None,
    queries: tuple[str, ...],
) -> None:
    """Write a module that specialises a program at run time.

    The module needs only SWI-Prolog. Its specialize(+Goal, -Call) compiles the program for the
    known arguments of Goal, and gives the goal to call.
    """
    result = cogen(load_program(path, load), pattern, annotations, module=module)
    summary = f"The module {result.module} specialises {result.annotated.pattern}."
    deliver(result, out, summary, queries)


def deliver(
    result: GeneratingExtension | DataSpecialization,
    out: Path | None,
    summary: str,
    queries: tuple[str, ...],
) -> None:
    timings = [result.break_even(query) for query in queries]  # A bad query must leave no output.
    if out is None:
        click.echo(result.text_in(Path()).encode(), nl=False)
    else:
        result.save(out)
    kept = f" It only runs the original: {result.kept}." if result.kept else ""
    click.echo(summary + kept, err=True)
    for timing in timings:
        click.echo(str(timing), err=True)

"""`lpe annotate`."""

from __future__ import annotations

from pathlib import Path

import click
from rich.console import Console

from lpe.api import options
from lpe.api.offline import annotate
from lpe.files import write_atomically
from lpe.swi.programs import load_program
from lpe.views.annotations import for_terminal


@click.command("annotate")
@options.program
@options.pattern()
@options.annotations_file("Check and show these saved annotations instead.")
@options.output("Save the annotations here, for editing.")
@options.load
def command(
    path: Path, load: bool, pattern: str | None, annotations: Path | None, out: Path | None
) -> None:
    """Show a program coloured by binding time.

    In a pattern, s is known, d is unknown, p is partly known, list(d) is a list of known length,
    and any other term, such as s-d, is a shape.
    """
    result = annotate(load_program(path, load), pattern, annotations)
    if out is None:
        console = Console(soft_wrap=True)
        with console.capture() as page:
            console.print(for_terminal(result.annotations), end="")
        click.echo(page.get().encode(), nl=False)
    else:
        write_atomically(out, result.text, [*result.program.files, annotations])
        click.echo(f"Saved the annotations for {result.pattern}.", err=True)

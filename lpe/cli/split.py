"""`lpe split`."""

from __future__ import annotations

from pathlib import Path

import click

from lpe.api import options
from lpe.api.offline import split
from lpe.cli.cogen import deliver, output_option, query_option
from lpe.swi.programs import load_program


@click.command("split")
@options.program
@options.pattern(required=True, help="Which arguments the loader gets, as in 'render(s, s, d, d)'.")
@output_option
@query_option
@options.load
def command(
    path: Path, load: bool, pattern: str, out: Path | None, queries: tuple[str, ...]
) -> None:
    """Split a program into a loader and a reader.

    The loader does the work that needs only the static arguments, and fills a cache term. The
    reader takes that cache and the other arguments. The code does not grow with the data.
    """
    result = split(load_program(path, load), pattern)
    (_, arity), _ = result.annotated.annotations.patterns[0]
    static = len(result.static)
    summary = (
        f"{result.loader}/{static + 1} fills the cache, and "
        f"{result.reader}/{arity - static + 1} reads it."
    )
    deliver(result, out, summary, queries)

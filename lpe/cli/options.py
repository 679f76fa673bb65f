"""Options that several commands take."""

from __future__ import annotations

import click

load_option = click.option(
    "--load",
    is_flag=True,
    help="Have SWI-Prolog load the program first, which runs its directives and macros.",
)

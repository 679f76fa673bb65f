"""`lpe check`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from lpe.api import options
from lpe.files import file_path
from lpe.swi import DEFAULT_GENERATED, GIVEN, Limits, check
from lpe.swi.programs import load_program


@click.command("check")
@click.argument("program", type=options.PATH)
@click.argument("residual", type=options.PATH)
@options.goals(required=True, help="The goal that RESIDUAL was made for.")
@options.queries(help="A query of your own, to compare and to time.")
@click.option(
    "--generated",
    type=click.IntRange(0),
    default=DEFAULT_GENERATED,
    show_default=True,
    help="The most queries to generate.",
)
@click.option("--seed", default=0, show_default=True, help="Another gives other queries.")
@click.option(
    "--max-answers",
    type=click.IntRange(1),
    default=GIVEN.answers,
    show_default=True,
    help="Where each --query is cut off.",
)
@options.timeout(int(GIVEN.seconds), "each --query")
@click.option("--time/--no-time", "timed", default=True, help="Measure the speedup in CPU time.")
@options.pure(help="Compare only the sets of answers.")
@options.as_json(help="Print the report as JSON.")
@options.load
def command(
    program: Path,
    residual: Path,
    load: bool,
    given: tuple[str, ...],
    queries: tuple[str, ...],
    generated: int,
    seed: int,
    max_answers: int,
    timeout: int,
    timed: bool,
    pure: bool,
    as_json: bool,
) -> None:
    """Compare a residual with its program in SWI-Prolog.

    Both run on your queries and on instances of the goal that are generated from the program.
    Answers, their order and number, output, exceptions and changes to the database and to files
    must agree. The residual may leave no new choice point, nor need far more time or stack.

    Exit status: 0 same, 1 different, 2 bad input, 3 inconclusive.
    """
    if not file_path(program) and not file_path(residual):
        raise click.UsageError("only one of PROGRAM and RESIDUAL can be standard input")
    limits = Limits(max_answers, GIVEN.inferences * timeout // int(GIVEN.seconds), timeout)
    report = check(
        load_program(program, load) if load else program,
        residual,
        given,
        queries,
        generated=generated,
        seed=seed,
        timed=timed,
        limits=limits,
        pure=pure,
    )
    if report.verdict == "different" and not report.counterexample:
        load_program(residual)  # It did not load. A syntax error in it is bad input, with a place.
    click.echo(json.dumps(report.to_json(), indent=2) if as_json else str(report))
    raise SystemExit(report.exit_status)

"""`lpe specialize`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

from lpe.api import options
from lpe.api.control import controlled, given_options, scripts
from lpe.api.specialization import Specialization, source_files, specialize
from lpe.errors import LpeError
from lpe.files import refuse_to_overwrite, write_atomically
from lpe.program.goals import goals_for
from lpe.swi.programs import load_program
from lpe.views.notes import remarks


@click.command("specialize")
@options.program
@options.goals(
    help="A partly known call, a conjunction, or name/arity. By default, those of the "
    "source's lines `% lpe: specialize GOAL`."
)
@click.option("--exports", is_flag=True, help="Specialise each export of the module.")
@options.load
@options.output("Write the residual here.")
@options.fallback
@options.assume
@click.option("--explain", is_flag=True, help="Say where static data was lost, and why.")
@click.option("--check", is_flag=True, help="Compare residual and original in SWI-Prolog.")
@options.queries(help="A query of your own, to check and to time. Implies --check.")
@options.as_json(help="Print the residual and its figures as JSON.")
@options.control
@click.option("--stages", is_flag=True, help="Show each stage of the textbook. Implies --pure.")
@click.option(
    "--slice",
    "sliced",
    is_flag=True,
    help="Give the source without the clauses that the goal cannot use. Implies --pure.",
)
@click.option("--tune", is_flag=True, help="Try the presets on your queries, and keep the fastest.")
@click.option("--offline", is_flag=True, help="Follow annotations, instead of a strategy.")
@options.pattern(help="With --offline: which arguments are static.")
@options.annotations_file("With --offline: a file from `lpe annotate`.")
def command(
    path: Path,
    given: tuple[str, ...],
    exports: bool,
    load: bool,
    out: Path | None,
    fallback: bool,
    assume: str | None,
    explain: bool,
    check: bool,
    queries: tuple[str, ...],
    as_json: bool,
    stages: bool,
    sliced: bool,
    tune: bool,
    offline: bool,
    pattern: str | None,
    annotations: Path | None,
    **chosen: Any,
) -> None:
    """Specialise a program for a partly known goal.

    The residual goes to standard output, or to the file given with -o, and a summary to standard
    error. Exit status: 0 done, 2 bad input; with --check, 1 different and 3 inconclusive.
    """
    control = given_options(chosen) | ({"pure": True} if stages or sliced else {})
    if sliced:
        others = {"json": as_json, "check": check or queries, "explain": explain}
        _refuse("--slice", {name: value or None for name, value in others.items()})
    offline = offline or pattern is not None or annotations is not None
    if offline:
        _refuse("--offline", {**control, "tune": tune or None, "assume": assume})
    elif tune:
        _refuse("--tune", control)
    program = load_program(path, load)
    goals = goals_for(program, given, exports)
    if out is not None:
        refuse_to_overwrite(out, [*source_files(program), annotations, *scripts(control)])

    result: Specialization
    if offline:
        from lpe.api.offline import specialize_offline

        result = specialize_offline(program, goals, pattern, annotations, fallback)
    elif tune:
        from lpe.grading import tuning

        tuned = tuning.tune(program, goals, queries, fallback=fallback, assume=assume)
        click.echo(str(tuned), err=True)
        result = specialize(program, goals, tuned.best, fallback=fallback, assume=assume)
    elif control:
        with redirect_stdout(sys.stderr):  # What a strategy prints is no part of the residual.
            result = controlled(program, goals, control, fallback=fallback, assume=assume)
    else:
        result = specialize(program, goals, fallback=fallback, assume=assume)

    if stages:
        click.echo(f"{result.stages}\n", err=True)
    if sliced:
        if out is None:
            click.echo(result.slice.encode(), nl=False)
        else:
            write_atomically(out, result.slice, source_files(program))
        return
    if out is not None:
        result.save(out)
    elif not as_json:
        click.echo(result.outcome.text_in(Path()).encode(), nl=False)
    click.echo(_summary(result), err=True)
    if explain and not as_json:
        click.echo(f"\n{result.explain()}", err=True, nl=False)
    report = result.check(*queries) if check or queries else None
    if as_json:
        import json

        extra = {"explanation": result.explain()} if explain else {}
        checked = {"check": report.to_json()} if report else {}
        click.echo(
            json.dumps(
                {"residual": result.residual, **result.figures, **extra, **checked}, indent=2
            )
        )
    elif report is not None:
        click.echo(str(report), err=True)
        if offline and queries and report.verdict == "same":
            from lpe.api.offline import break_even

            with suppress(LpeError):  # A query outside the goal has no such point.
                click.echo(str(break_even(result, queries[0])), err=True)
    raise SystemExit(report.exit_status if report else 0)


def _refuse(mode: str, given: dict[str, Any]) -> None:
    for name, value in given.items():
        if value is not None:
            raise LpeError(f"--{name} cannot be combined with {mode}")


def _summary(result: Specialization) -> str:
    figures = result.figures
    if figures["kept_original"]:
        kept = f"Kept the original program: {figures['kept_original']}."
        return " ".join([kept, *remarks(result.outcome)])

    def counted(key: str, noun: str) -> str:
        return f"{figures[key]:,} {noun}{'' if figures[key] == 1 else 's'}"

    summary = (
        f"{counted('clauses', 'clause')} in {counted('predicates', 'predicate')}, from "
        f"{counted('steps', 'step')} and {counted('generalizations', 'generalisation')} "
        f"in {figures['seconds']:.2f} s."
    )
    if result.run.exhausted:
        summary += f" The budget of {result.run.exhausted} ran out: some goals call the original."
    if figures["fallback"]:
        summary += " Calls outside the goal run the original."
    return " ".join([summary, *remarks(result.outcome)])

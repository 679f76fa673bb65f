"""python -m benchmarks.differential: see README.md beside this file."""

from __future__ import annotations

import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.differential.cases import CONTROLS, Case
from benchmarks.differential.judging import Judge, Result
from benchmarks.differential.pool import judged
from benchmarks.differential.shrinking import shrink
from lpe.grading.pools import default_jobs
from lpe.strategies import PRESETS

COLUMNS = ("programs", "answered", "specialised", "quicker", "compared", "dismissed", "faults")


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--programs", "-n", default=1000, show_default=True)
@click.option("--seed", default=0, show_default=True, help="That of the first program.")
@click.option("--control", type=click.Choice([*{**CONTROLS, **PRESETS}]), help="[default: a mix]")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Save cases here.")
@click.option("--jobs", "-j", default=default_jobs, type=click.IntRange(1), help="[default: cores]")
@click.option("--shrink", "most", default=5, show_default=True, help="Cases of each kind of fault.")
def main(
    files: tuple[Path, ...],
    programs: int,
    seed: int,
    control: str,
    keep: Path | None,
    jobs: int,
    most: int,
) -> None:
    """Compare random programs, or the saved cases in FILES, with their residuals."""
    start = time.monotonic()
    rows: dict[str, Counter[str]] = {name: Counter() for name in [*CONTROLS, "all"]}
    faults: Counter[str] = Counter()
    saved = [(path.stem, Case.read(path.read_text())) for path in files]
    seeds = range(seed, seed + programs)
    # Ctrl-C still gives the table.
    with (
        suppress(KeyboardInterrupt),
        Judge() as judge,
        closing(judged(seeds, control, jobs)) as drawn,
    ):
        for name, case, result in ((n, c, judge.judge(c)) for n, c in saved) if saved else drawn:
            kind = case.control.split()[0]
            for row in (kind if kind in CONTROLS else "preset", "all"):
                rows[row].update(_counts(result))
            if result.fault:
                faults[result.fault] += 1
                click.echo(f"== {name} ({kind}): {result.fault}")
                if faults[result.fault] <= most:
                    case, result = _shrunk(judge, case, result)
                    click.echo(f"{case}-- {result.detail}\n{result.residual}")
                if keep:
                    keep.mkdir(parents=True, exist_ok=True)
                    (keep / f"{name}.pl").write_text(str(case))
    click.echo(f"{'':10}" + "".join(f"{column:>13}" for column in COLUMNS))
    for name, row in rows.items():
        click.echo(f"{name:10}" + "".join(f"{row[column]:13,}" for column in COLUMNS))
    click.echo(f"{time.monotonic() - start:.0f} s")
    raise SystemExit(bool(faults))


def _counts(result: Result) -> dict[str, int]:
    counts = {column: int(getattr(result, column)) for column in COLUMNS[1:-1]}
    return counts | {"programs": 1, "faults": int(bool(result.fault))}


def _shrunk(judge: Judge, case: Case, result: Result) -> tuple[Case, Result]:
    if result.fault in ("too slow", "too large"):
        return case, result
    case = replace(case, query=result.queries or case.query[:1])
    for test in (judge.screen, judge.judge):  # The screen is quick, but it can be led astray.
        small = shrink(case, lambda other, test=test: test(other).fault == result.fault)
        if (again := judge.judge(small)).fault == result.fault:
            return small, again
    return case, result


if __name__ == "__main__":
    main()

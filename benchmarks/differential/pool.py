"""Judges random cases in several processes."""

from __future__ import annotations

from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from benchmarks.differential.cases import Case, random_case
from benchmarks.differential.judging import Judge, Result

Judged = tuple[str, Case, Result]
BATCH = 250
"""Cases for one judge, whose SWI-Prolog takes as long to start as 20 of them."""


def judged(seeds: range, control: str | None, jobs: int) -> Generator[Judged, None, None]:
    """In the order of the seeds."""
    batches = [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
    pool = ProcessPoolExecutor(jobs, get_context("spawn"))
    try:
        for batch in pool.map(partial(_batch, control), batches):
            yield from batch
    finally:
        pool.shutdown(cancel_futures=True)


def _batch(control: str | None, seeds: range) -> list[Judged]:
    with Judge() as judge:
        cases = {seed: random_case(seed, control) for seed in seeds}
        return [(f"seed_{seed}", case, judge.judge(case)) for seed, case in cases.items()]

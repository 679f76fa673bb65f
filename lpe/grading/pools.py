"""Where cells run: on this machine, or on a Dask cluster. Results come in any order."""

from __future__ import annotations

import os
import selectors
from collections import deque
from collections.abc import Generator, Sequence
from importlib import import_module

from lpe.errors import LpeError
from lpe.grading.cell import Cell, Result
from lpe.grading.process import CellProcess
from lpe.grading.snapshots import source_digest

Finished = Generator[tuple[Cell, Result], None, None]
"""Closing it ends the cells that still run."""

CONNECTING_SECONDS = 10


def default_jobs() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_here(cells: Sequence[Cell], jobs: int | None = None) -> Finished:
    jobs = default_jobs() if jobs is None else jobs
    if jobs < 1:
        raise LpeError("the number of jobs must be at least 1")
    waiting = deque(cells)
    running: dict[CellProcess[Result], Cell] = {}
    with selectors.DefaultSelector() as selector:
        try:
            while waiting or running:
                while waiting and len(running) < jobs:
                    process = CellProcess(waiting[0])
                    running[process] = waiting.popleft()
                    selector.register(process, selectors.EVENT_READ, process)
                for key, _ in selector.select():
                    selector.unregister(key.data)
                    cell = running.pop(key.data)
                    yield cell, _result(key.data, cell)
        finally:
            for process in running:
                process.close()


def _result(process: CellProcess[Result], cell: Cell) -> Result:
    try:
        return process.result()
    except LpeError as error:
        return Result(cell.row("crashed", str(error)))


def run_on_dask(cells: Sequence[Cell], address: str) -> Finished:
    """Dask gives the cells of a worker that dies to another."""
    if not cells:
        return
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise LpeError("a scheduler needs Dask: pip install 'lpe[dask]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LpeError(f"cannot reach the scheduler {address}: {error}") from None
    with client:
        futures = {client.submit(_on_worker, c, source_digest(), pure=False): c for c in cells}
        for future in distributed.as_completed(futures, loop=client.loop):
            cell = futures[future]
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = Result(cell.row("crashed", "several workers died while running it"))
            except distributed.CancelledError:
                raise LpeError(f"lost the scheduler {address}; run again to resume") from None
            except Exception as error:
                raise LpeError(f"a Dask worker cannot run lpe: {error}") from error
            yield cell, result


def _on_worker(cell: Cell, wanted: str) -> Result:
    if source_digest() != wanted:
        raise LpeError("it has another version than this machine")
    return _result(CellProcess(cell), cell)

"""Python's limits, set for work as deep as a global tree."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])

RARE_COLLECTIONS = 500_000
"""The objects that are made between two garbage collections."""


@contextmanager
def deep_recursion() -> Iterator[None]:
    """The driver recurses as deep as the global tree, which its budget bounds. Since Python 3.11
    such calls take no room on the C stack. Nearly all that it allocates stays in the record, so
    frequent garbage collections would only walk that again and again."""
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(limit, 1_000_000))
    gc.set_threshold(max(thresholds[0], RARE_COLLECTIONS), *thresholds[1:])
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)


def roomy(function: Function) -> Function:
    """CPython keeps its frames in blocks of 16 KB, and asks the system for a new one each time that
    a recursion crosses an edge: a tenth of a deep run's time. A frame of just over 4 MB gets a
    block of 8, and the calls below it have the rest. Room that is not touched costs nothing."""
    function.__code__ = function.__code__.replace(co_stacksize=2**19)
    return function

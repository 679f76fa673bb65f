"""Python's limits, set for work as deep as a global tree."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deep_recursion() -> Iterator[None]:
    """The driver recurses as deep as the global tree, which its budget bounds. Since Python 3.11
    such calls take no room on the C stack. Nearly all that it allocates stays in the record, so
    frequent garbage collections would only walk that again and again."""
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(limit, 1_000_000))
    gc.set_threshold(max(thresholds[0], 200_000), *thresholds[1:])
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)

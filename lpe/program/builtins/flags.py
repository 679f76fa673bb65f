"""Notes the Prolog flags on which work that is done in advance has relied, as `1/2` does on
`prefer_rationals`. The residual then checks those, and no others, when it is loaded."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lpe.terms import Atom, Term, struct

DEFAULTS = {"prefer_rationals": "false", "iso": "false", "double_quotes": "string"}

_relied_on: ContextVar[set[str]] = ContextVar("relied_on")


def has_default(flag: str) -> Term:
    return struct("current_prolog_flag", Atom(flag), Atom(DEFAULTS[flag]))


def rely_on(*flags: str) -> None:
    _relied_on.get(set()).update(flags)


@contextmanager
def noting_flags() -> Iterator[set[str]]:
    """Gives a set, which gains the flags that evaluators rely on meanwhile."""
    flags: set[str] = set()
    token = _relied_on.set(flags)
    try:
        yield flags
    finally:
        _relied_on.reset(token)

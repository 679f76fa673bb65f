"""Strategies and parts that users write."""

from __future__ import annotations

import inspect
import os
import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lpe.errors import LpeError
from lpe.strategies.whistles import Condition, Criterion, Relation


def names_file(spec: str) -> bool:
    return spec.endswith(".py") or ".py:" in spec


def _split(spec: str) -> tuple[str, str]:
    path, _, name = spec.rpartition(":") if ".py:" in spec else (spec, "", "")
    return path, name


def load(spec: str) -> object:
    """Runs the file of `mine.py:name`, and gives what it calls `name`. A class is instantiated."""
    path, name = _split(spec)
    if not os.path.isfile(path):
        raise LpeError(f"cannot read the strategy {spec}: there is no file {path}")
    with blaming(spec):
        names = runpy.run_path(path, run_name="lpe_strategy")
        if name not in names:
            own = [n for n, v in names.items() if n[0] != "_" and _is_candidate(v)]
            problem = f"{path} does not define {name}" if name else f"write {path}:NAME"
            raise LpeError(f"{problem}; it has {', '.join(own) or 'no strategy'}")
        found = names[name]
        return found() if isinstance(found, type) else found


def _is_candidate(value: object) -> bool:
    if isinstance(value, type) or inspect.isfunction(value):
        return value.__module__ == "lpe_strategy"
    return callable(value) or hasattr(value, "whistle")


def as_whistle(given: Any) -> Criterion:
    """A criterion, from a function of one goal or of two: an earlier and a later one."""
    given = given() if isinstance(given, type) else given
    if isinstance(given, Criterion):
        return given
    parameters = inspect.signature(given).parameters.values() if callable(given) else ()
    needed = sum(parameter.default is parameter.empty for parameter in parameters)
    if needed not in (1, 2):
        raise LpeError(
            f"{getattr(given, '__name__', repr(given))} is not a Strategy, nor a whistle "
            "(a function of a goal), nor an order (a function of an earlier and a later goal)"
        )
    return Condition(given) if needed == 1 else Relation(given)


@contextmanager
def blaming(*specs: str) -> Iterator[None]:
    """Turns what the strategy files among `specs` raise into one message, with the line."""
    files = [spec for spec in specs if names_file(spec)]
    try:
        yield
    except (LpeError, MemoryError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        if not files:
            raise
        raise LpeError(_blame(error, files)) from error


def _blame(error: BaseException, specs: list[str]) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename or specs[0]}:{error.lineno or 1}: {error.msg}"
    what = traceback.format_exception_only(error)[0].strip()
    paths = [_split(spec)[0] for spec in specs]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_code.co_filename in paths:
            return f"{frame.f_code.co_filename}:{line}: the strategy raised {what}"
    return f"{', '.join(specs)}: lpe could not use what the strategy gave it ({what})"

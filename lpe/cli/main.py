"""The group of commands, and the one place where a failure becomes a message and a status."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import FrameType
from typing import Any, NoReturn

import click

from lpe.engine.recursion import RARE_COLLECTIONS
from lpe.errors import LpeError

COMMANDS = (
    "specialize",
    "check",
    "strategies",
    "grade",
    "tree",
    "kernel",
    "annotate",
    "cogen",
    "split",
    "adapt",
)
"""Each is the attribute `command` of the module of that name in this package."""

BAD_INPUT = 2
BY_SIGNAL = 128  # A shell adds the number of the signal that ended a command.
SIGPIPE = 13  # Windows has no name for it.


class Commands(click.Group):
    """Imports a command only when it is asked for, so that each starts at its own speed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"lpe.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            for near in get_close_matches(args[0], COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reporting():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _reporting():
            return super().invoke(ctx)


@contextmanager
def _reporting() -> Iterator[None]:
    # Left to click, an interrupt or a closed pipe gives status 1, which here means "different".
    previous = signal.signal(signal.SIGTERM, _unwind)
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except LpeError as error:
        _leave(BAD_INPUT, f"error: {error}")
    except KeyboardInterrupt:
        _leave(BY_SIGNAL + signal.SIGINT, "interrupted")
    except BrokenPipeError:
        _leave(BY_SIGNAL + SIGPIPE)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _leave(BAD_INPUT, f"error: {where}{error.strerror or error}")
    except MemoryError:
        _leave(BAD_INPUT, "error: out of memory")
    finally:
        signal.signal(signal.SIGTERM, previous)


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """Ends by an exception, so that temporary files and workers are cleared away."""
    raise SystemExit(BY_SIGNAL + number)


def _leave(status: int, message: str | None = None) -> NoReturn:
    if message:
        with suppress(OSError):
            click.echo(message, err=True)
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            # Python flushes once more on exit, and would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise SystemExit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lpe")
def main() -> None:
    """A partial evaluator for Prolog. Give - for a program that is on standard input."""
    # The command is imported by now. From here on it may have things to clear away.
    if not gc.isenabled():
        gc.freeze()
        gc.set_threshold(RARE_COLLECTIONS)
        gc.enable()
    if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
        signal.signal(signal.SIGINT, signal.default_int_handler)

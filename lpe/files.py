"""Opening inputs, and writing files so that no failure loses data."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from lpe.errors import LpeError

AnyPath = str | os.PathLike[str]

_MOST_INPUT = 64 << 20  # More than any reader accepts, so that an endless stream ends in its error.


def file_path(path: AnyPath) -> Path | None:
    """None for `-`, which is standard input."""
    return None if Path(path) == Path("-") else Path(path)


def open_input(path: AnyPath) -> BinaryIO:
    """Standard input too can be opened again."""
    if file_path(path):
        return open(path, "rb")
    if sys.stdin is None:
        raise LpeError("cannot read standard input: it is closed")
    return io.BytesIO(_contents(sys.stdin.buffer))


@lru_cache(1)
def _contents(stream: BinaryIO) -> bytes:
    return stream.read(_MOST_INPUT)


def refuse_to_overwrite(path: AnyPath, inputs: Iterable[AnyPath | None]) -> None:
    """Raises if `path` is one of `inputs`, under any name. Call it before long work, too.

    Any Python file counts as an input: a strategy may come from it, by name or by import.
    """
    if not os.path.isfile(path):
        return
    for source in inputs:
        if source and os.path.exists(source) and os.path.samefile(path, source):
            raise LpeError(f"cannot write {path}: that would overwrite the input {source}")
    if os.path.realpath(path).endswith(".py"):
        raise LpeError(f"cannot write {path}: that would overwrite a Python file")


def write_atomically(
    path: AnyPath, content: str | bytes, inputs: Iterable[AnyPath | None] = ()
) -> None:
    """Leaves either the whole of `content` at `path`, text as UTF-8, or what was there before.

    A symbolic link stays a link, and an existing file keeps its mode. A device, a pipe or an open
    descriptor such as `/dev/stdout` cannot be replaced, so it is written to directly.
    """
    refuse_to_overwrite(path, inputs)
    data = content.encode() if isinstance(content, str) else content
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LpeError(f"cannot write {path}: {error.strerror}") from None


def folder_of(path: AnyPath) -> Path:
    """Where a file that is written there will be. For a stream, the working directory."""
    return Path() if _is_stream(path) else Path(path).absolute().parent


def _is_stream(path: AnyPath) -> bool:
    name = os.path.abspath(path)
    if name in ("/dev/stdout", "/dev/stderr") or name.startswith(("/dev/fd/", "/proc/self/fd/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def _replace(target: Path, data: bytes) -> None:
    mode = None
    if os.path.lexists(target):
        os.close(os.open(target, os.O_WRONLY))  # Renaming would get round a read-only mode.
        mode = stat.S_IMODE(target.stat().st_mode)
    draft = target.with_name(f".lpe-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if mode is not None:
                draft.chmod(mode)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

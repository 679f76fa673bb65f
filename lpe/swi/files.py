"""What a query or a directive has left in the files that writing.pl saw it change."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable
from typing import Any

from lpe.swi.behaviour import Change, plain
from lpe.swi.worker import MAX_OUTPUT

_TEMPORARY = re.compile(r"(?<=/swipl_)(.*?)\d+_\d+")
"""The part of a name from tmp_file/2 that is the process's own."""


def file_changes(written: Iterable[list[Any]], directory: str) -> tuple[Change, ...]:
    inside = os.path.join(directory, "")
    return tuple(
        Change("the file " + _TEMPORARY.sub(r"\1", path.removeprefix(inside)), _text(path, start))
        for path, start in written
        if os.path.isfile(path) or not os.path.exists(path)  # A device keeps nothing to read.
    )


def _text(path: str, start: int) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(start, 0))
            data = file.read(MAX_OUTPUT)
            rest = hashlib.file_digest(file, "sha256").hexdigest() * (len(data) == MAX_OUTPUT)
    except OSError:
        return "so that it cannot be read"
    text = plain(data.decode(errors="backslashreplace")) + rest
    return f"to hold {text!r}" if start < 0 else f"by appending {text!r}"


def empty(directory: str) -> None:
    for entry in list(os.scandir(directory)):
        if not entry.is_dir(follow_symlinks=False):  # The guard lets a query make none.
            os.unlink(entry)

"""Files as they were when a sweep began."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from lpe.errors import LpeError


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def file_digest(path: str | Path) -> str | None:
    """None if there is no such plain file to read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def source_digest() -> str:
    """Changes with any edit of lpe itself, which a version number does not."""
    root = Path(__file__).parents[1]
    sources = [path for path in sorted(root.rglob("*")) if path.suffix in (".py", ".pl", ".txt")]
    suite = root / "grading" / "programs"
    return digest(*(file_digest(path) for path in sources if not path.is_relative_to(suite)))


@dataclass(frozen=True)
class FileCopies:
    """It travels with a cell, so that neither a later edit nor another machine changes a result."""

    contents: dict[str, bytes] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, paths: Iterable[str]) -> FileCopies:
        try:
            return cls({path: Path(path).read_bytes() for path in paths})
        except OSError as error:
            raise LpeError(f"cannot read {error.filename}: {error.strerror}") from None

    @property
    def digest(self) -> str:
        return digest(*self.contents.values())

    def locate(self, path: str, scratch: Path) -> str:
        """`path` itself while the files are intact, and otherwise its place in a copy of them."""
        if all(file_digest(p) == hashlib.sha256(c).hexdigest() for p, c in self.contents.items()):
            return path
        copies = {p: scratch / os.path.abspath(p).lstrip(os.sep) for p in self.contents}
        for original, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(self.contents[original])
        return str(copies[path])

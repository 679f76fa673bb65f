"""Results kept on disk as they come, under a key made of all that they depend on."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path

from platformdirs import user_cache_path

from lpe.errors import LpeError
from lpe.files import AnyPath, write_atomically
from lpe.grading.cell import Cell, Result
from lpe.grading.saved import Damaged, decoded
from lpe.grading.snapshots import digest, file_digest, source_digest


def default_folder() -> Path:
    return user_cache_path("lpe", appauthor=False) / "grades"


class ResultCache:
    """`versions` are those of the software that a result depends on, besides lpe."""

    def __init__(self, folder: AnyPath, versions: dict[str, str]) -> None:
        self.folder, self.versions = Path(folder), versions
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = f"{error.strerror}; name another folder as the cache"
            raise LpeError(f"cannot keep results in {folder}: {cause}") from None

    def get(self, cell: Cell) -> Result | None:
        """None also for a damaged entry, which a new run then replaces."""
        try:
            result = decoded(Result, json.loads(self._path(cell).read_bytes()))
        except (OSError, ValueError, Damaged):
            return None
        if any(file_digest(path) != known for path, known in result.reads.items()):
            return None
        row = replace(result.row, problem=cell.problem.name, strategy=cell.entrant.name)
        return replace(result, row=row)

    def put(self, cell: Cell, result: Result) -> None:
        if result.lasting:
            write_atomically(self._path(cell), json.dumps(asdict(result)))

    def _path(self, cell: Cell) -> Path:
        inputs = cell.problem.digest, cell.entrant.digest, cell.settings
        return self.folder / f"{digest(source_digest(), self.versions, inputs)}.json"

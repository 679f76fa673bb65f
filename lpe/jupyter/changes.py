"""Whether a notebook's program has changed in a way that matters."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from lpe.jupyter.cells import CellPart
from lpe.jupyter.listing import Listing

_WORD = re.compile(r"\w+")


def stamps(paths: Iterable[Path]) -> dict[Path, int | None]:
    """The time of each file's last change."""
    return {path: path.stat().st_mtime_ns if path.exists() else None for path in paths}


def only_grew(then: Listing, goal: str, now: Listing) -> bool:
    """Whether all that is new is about predicates that neither the old text nor the goal names."""
    texts, whole = [part.text for part in then.parts], f"{goal}\n{then.text}"
    old, mentioned = set(texts), set(_WORD.findall(whole))
    defined = {part.name for part in then.parts if part.defines}

    def matters(part: CellPart) -> bool:
        if part.kind == "directive":
            return not defined.isdisjoint(_WORD.findall(part.text))
        return part.name in (mentioned if _WORD.fullmatch(part.name) else whole)

    return texts == [part.text for part in now.parts if part.text in old or matters(part)]

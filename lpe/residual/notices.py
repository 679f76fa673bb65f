"""The copyright notices that go with the code which a residual has taken from other files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from textwrap import dedent

from lpe.errors import LpeError
from lpe.program.loading import read_text

_COMMENT = re.compile(r"^[ \t]*/\*(.*?)\*/|^((?:%[^\n]*\n)+)", re.DOTALL | re.MULTILINE)
_NOTICE = re.compile(r"copyright|\(c\)\s*\d|©|licen[cs]e\b", re.IGNORECASE)


def notices(files: Iterable[str]) -> list[str]:
    """As comments. Files with the same notice share one."""
    found: dict[str, list[str]] = {}
    for file in files:
        try:
            text = read_text(file)
        except LpeError:  # A library may be installed without its source.
            continue
        comments = (_plain(*match.groups()) for match in _COMMENT.finditer(text))
        if notice := "\n\n".join(filter(_NOTICE.search, comments)):
            found.setdefault(notice, []).append(os.path.basename(file))
    return [
        f"Some code above comes from {', '.join(names)}, under this notice:\n\n{notice}"
        for notice, names in found.items()
    ]


def _plain(block: str | None, lines: str | None) -> str:
    text = f"  {block}" if block is not None else re.sub(r"(?m)^%+", "", lines or "")
    return dedent(text.expandtabs()).strip("\n").rstrip()

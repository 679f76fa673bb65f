"""The copyright notices that go with the code which a residual has taken from other files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from lpe.errors import LpeError
from lpe.program.loading import read_text

_COMMENT = r"(?sm)^[ \t]*/\*(.*?)\*/|^((?:%[^\n]*\n)+)"
_NOTICE = r"(?i)copyright|\(c\)\s*\d|©|licen[cs]e\b"


def notices(files: Iterable[str]) -> list[str]:
    """As comments. Files with the same notice share one."""
    found: dict[str, list[str]] = {}
    for file in files:
        try:
            text = read_text(file)
        except LpeError:  # A library may be installed without its source.
            continue
        comments = (_plain(*match.groups()) for match in re.finditer(_COMMENT, text))
        if notice := "\n\n".join(each for each in comments if re.search(_NOTICE, each)):
            found.setdefault(notice, []).append(os.path.basename(file))
    return [
        f"Some code above comes from {', '.join(names)}, under this notice:\n\n{notice}"
        for notice, names in found.items()
    ]


def _plain(block: str | None, lines: str | None) -> str:
    from textwrap import dedent  # Slow to import, and most residuals have no notice.

    text = f"  {block}" if block is not None else re.sub(r"(?m)^%+", "", lines or "")
    return dedent(text.expandtabs()).strip("\n").rstrip()

"""Finding and decoding source files."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path

from lpe.errors import LpeError
from lpe.files import AnyPath, open_input

MAX_BYTES = 32 * 2**20
"""Of one program, with all the files that it loads."""

TOO_LARGE = f"a program may have at most {MAX_BYTES >> 20} MB of text"

# `re` compiles these when they are first used, which few files need.
_LATIN_1 = r"(?m)^(:-\s*encoding\(\s*)(?:iso_latin_1|octet)(?=\s*\))"
_ESCAPE = r"\\(?:x[0-9a-fA-F]+\\?|[0-7]+\\?|\r\n|(?s:.))"
_QUOTED = "|".join(rf"{q}(?:[^{q}\\]+|{_ESCAPE})*+{q}" for q in "'\"`")
_PIECE = (
    rf"(?s)\r\n|%[^\n]*\n?|/\*.*?(?:\*/|\Z)|\b0'(?:{_ESCAPE}|''|.)|\b[0-9]+'|(?P<quoted>{_QUOTED})"
)
"""Line ends, quoted text, and what else may hold a quote."""


def read_text(path: AnyPath) -> str:
    """The file's text, without a byte order mark and with plain line ends.

    It is UTF-8 unless it says otherwise in one of SWI-Prolog's two ways: the mark of UTF-16, or
    `:- encoding(iso_latin_1)`, which is changed to `utf8` since it is untrue of the decoded text.
    """
    try:
        with open_input(path) as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LpeError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise LpeError(f"{path} is too large: {TOO_LARGE}")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = plain_text(data.decode("utf-16" if wide else "utf-8", "replace"))
    if not wide and re.search(_LATIN_1, text):
        return re.sub(_LATIN_1, r"\1utf8", plain_text(data.decode("latin-1")))
    return text


def plain_text(text: str) -> str:
    """With `\\n` for each line end, except between quotes, where SWI-Prolog keeps a CR."""

    def plain(found: re.Match[str]) -> str:
        if found["quoted"]:
            return re.sub(_ESCAPE, lambda escape: escape[0].replace("\r\n", "\n"), found[0])
        return found[0].replace("\r\n", "\n")

    text = text.removeprefix("\ufeff")
    if "\n" not in text:
        return text.replace("\r", "\n")
    return re.sub(_PIECE, plain, text) if "\r\n" in text else text


def find_source(name: str, beside: Path | None) -> Path | None:
    """The file that a directive in the file `beside` means by `name`."""
    for folder in [beside.parent, Path()] if beside else [Path()]:
        for extension in (".pl", ".prolog", ""):
            path = folder / os.path.expanduser(name + extension)
            if os.path.isfile(path):
                return path
    return None

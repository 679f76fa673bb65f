"""Reads programs, with SWI-Prolog at hand for their libraries and macros."""

from __future__ import annotations

import re
from os.path import exists
from pathlib import Path

from lpe.errors import LpeError
from lpe.files import AnyPath
from lpe.program import loading
from lpe.program.program import Program
from lpe.swi.inspecting import Inspector


def load_program(path: AnyPath, load: bool = False) -> Program:
    """The program in a file, with the user's files that it loads.

    None of its code runs, unless `load` is set. SWI-Prolog then loads it, and starts no `main`.
    """
    return loading.load_program(path, Inspector(), load)


def parse_program(
    text: str, name: str = "<text>", path: Path | None = None, load: bool = False
) -> Program:
    """The program in a text. Files that it loads are looked for in the working directory, or
    beside `path`, if the text is an edited copy of that file."""
    return loading.parse_program(text, name, path, Inspector(), load)


def as_program(program: Program | AnyPath, load: bool = False) -> Program:
    """With `load`, a program that was only read is read again."""
    if isinstance(program, str) and re.search(r":-|\n|\)\.$", program) and not exists(program):
        raise LpeError("a string is taken as a path: for text, pass lpe.parse_program(text)")
    if not isinstance(program, Program):
        return load_program(program, load)
    if load and not program.modules.loaded:
        name = program.spans[-1].position.file if program.spans else str(program.path or "<text>")
        return parse_program(program.text, name, program.path, load)
    return program

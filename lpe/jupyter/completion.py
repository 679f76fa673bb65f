"""Completion and help for the name at the cursor."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

import click

from lpe.jupyter.commands import COMMANDS
from lpe.jupyter.context import CommandContext
from lpe.program.builtins import home
from lpe.program.builtins.table import rows
from lpe.program.program import Program
from lpe.strategies.registry import PRESETS
from lpe.syntax import write_term
from lpe.terms import Atom, Indicator

_NAMES = re.compile(r"\w+")
_BRACKETS = re.compile(r"""0'.|'.*?'|".*?"|(?:^|\s)%\s.*|[()]|(?<![.=])\.(?=\s)""")
"""Brackets and full stops, and what hides them: characters, quotes and comments."""
_MOST_CLAUSES = 40


class Match(NamedTuple):
    text: str
    type: str
    signature: str = ""


def complete(text: str, cursor: int, context: CommandContext) -> tuple[int, list[Match]]:
    """Where the word before the cursor starts, and what may take its place."""
    line = text[:cursor].rpartition("\n")[2]
    word = _ending(line, r"\w")
    command = COMMANDS.get(line[1:].partition(" ")[0]) if line.startswith("%") else None
    dashed = _ending(line, r"[\w-]")
    if line == f"%{word}":
        word, found = line, [Match(f"%{name}", "magic") for name in COMMANDS]
    elif command and line.removesuffix(dashed).endswith((" -s ", " --strategy ")):
        word, found = dashed, [Match(name, "keyword") for name in PRESETS]
    elif command and dashed.startswith("--"):
        flags = [flag for param in command.params for flag in param.opts]
        word, found = dashed, [Match(flag, "param") for flag in flags]
    else:
        own = _predicates(_defined(text, line, context))
        others = _NAMES.findall(text[: cursor - len(word)] + " " + text[cursor:])
        found = own + [Match(name, "text") for name in others if word and not name[0].isdigit()]
        found += _predicates(_built_in()) if word else []
    unique: dict[str, Match] = {}
    for match in found:
        if match.text.startswith(word):
            unique.setdefault(match.text, match)
    return cursor - len(word), list(unique.values())


def _defined(text: str, line: str, context: CommandContext) -> list[Indicator]:
    """The predicates of the program that the line names, or of the cell's. A line magic has all."""
    named = re.match(r"%.* (?:-p|--program) +(\w+)", line) or re.match(r"%%prolog *(\w*)", text)
    names = [named[1]] if named else context.programs
    spaces = [context.programs[name] for name in names if name in context.programs]
    variable = context.namespace.get(named[1]) if named else None
    keys = [key for workspace in spaces for _, own in workspace.cells().values() for key in own]
    return [
        *dict.fromkeys([*keys, *(variable.predicates if isinstance(variable, Program) else ())])
    ]


def describe(text: str, cursor: int, context: CommandContext) -> str:
    """About the name at the cursor, or else the nearest call whose arguments the cursor is in."""
    places = [cursor, *reversed(_open_brackets(text[:cursor]))]
    return next(filter(None, (_about(text, at, context) for at in places)), "")


def _open_brackets(text: str) -> list[int]:
    places = []
    for token in _BRACKETS.finditer(text):
        if token[0] == "(":
            places.append(token.start())
        elif token[0] == ")":
            del places[-1:]
        elif token[0] == ".":
            places.clear()
    return places


def _about(text: str, at: int, context: CommandContext) -> str:
    """A command's help, a predicate's clauses and their cell, or where a built-in comes from."""
    start, after = _ending(text[:at], r"\w"), _NAMES.match(text, at)
    name = start + (after[0] if after else "")
    if text[:at].removesuffix(start).endswith("%") and name in COMMANDS:
        return command_help(name)
    clauses = []
    for cell, keys in context.programs[""].cells().values():
        own = {key for key in keys if key[0] == name}
        clauses += [f"% From {cell.label}"] * bool(own)
        clauses += [part.text for part in cell.parts if part.defines in own]
    if len(clauses) > _MOST_CLAUSES:
        clauses[_MOST_CLAUSES:] = ["% and more"]
    return "\n".join(clauses or [_origin(key) for key in _built_in() if key[0] == name])


def command_help(name: str) -> str:
    return click.Context(COMMANDS[name], info_name=f"%{name}").get_help()


def _ending(text: str, character: str) -> str:
    found = re.match(f"{character}*", text[::-1])
    assert found
    return found[0][::-1]


def _built_in() -> list[Indicator]:
    split = (key.rpartition("/") for key in rows("predicates.txt"))
    return [(name, int(arity)) for name, _, arity in split]


def _origin(key: Indicator) -> str:
    library = home(key)
    where = "built in" if library == "system" else f"in library({library})"
    return f"{key[0]}/{key[1]} is {where}."


def _predicates(keys: Iterable[Indicator]) -> list[Match]:
    arities: dict[str, list[int]] = {}
    for name, arity in keys:
        arities.setdefault(name, []).append(arity)
    return [
        Match(write_term(Atom(name)), "function", ", ".join(f"/{n}" for n in sorted(found)))
        for name, found in sorted(arities.items())
    ]

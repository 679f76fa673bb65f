"""Takes a cell apart into clauses, directives, queries and commands."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from lpe.errors import LpeError
from lpe.program.libraries import library_name
from lpe.program.loading import parse_program
from lpe.program.loading.bodies import split_rule
from lpe.program.loading.directives import (
    declared,
    loads,
    syntax_after,
    syntax_directives,
    unqualified,
)
from lpe.syntax import GrammarError, Position, Reader, Syntax, translate_rule, write_clause
from lpe.syntax.tokens import comment_end
from lpe.terms import Atom, CallableTerm, Indicator, Struct, Term, arguments, conjuncts, indicator

_COMMENT = re.compile(r"/\*|%(\w+(?=\.?\s*$|\s))?.*", re.MULTILINE)
"""With its first word, if that could be a command's name: `%check: it works` has none."""
_BLOCKS = {"if": "endif", "begin_tests": "end_tests"}
_SPREAD = ("discontiguous", "multifile")


@dataclass(frozen=True)
class CellPart:
    """`term` is the goal of a directive or a query, or the head of a clause, or the name of a
    command. A clause that goes into another module, as a unit test does, has none."""

    kind: Literal["clause", "directive", "query", "command"]
    text: str
    position: Position
    term: Term | None = None

    @property
    def name(self) -> str:
        return self.term.name if isinstance(self.term, CallableTerm) else ""

    @property
    def defines(self) -> Indicator | None:
        head = self.term
        return indicator(head) if self.kind == "clause" and isinstance(head, CallableTerm) else None

    @property
    def is_program(self) -> bool:
        return self.kind in ("clause", "directive")


@dataclass(frozen=True, eq=False)
class PrologCell:
    """`label` is its name in messages. `settings` are the goals that may change the syntax.
    `doubts` are warnings of comments that look like misspelt commands."""

    label: str
    text: str
    parts: tuple[CellPart, ...]
    settings: tuple[Term, ...]
    doubts: tuple[str, ...]

    @property
    def defined(self) -> list[Indicator]:
        return list(dict.fromkeys(key for part in self.parts if (key := part.defines)))

    @property
    def directives(self) -> list[Term]:
        return [part.term for part in self.parts if part.kind == "directive" and part.term]

    @property
    def declarations(self) -> list[tuple[Indicator, Struct]]:
        steps = (step for goal in self.directives for step in conjuncts(goal))
        return [pair for step in steps for pair in declared(step, "user") or ()]

    @property
    def spread(self) -> list[Indicator]:
        """The predicates that it allows to have clauses in several cells."""
        return [key for key, declaration in self.declarations if declaration.name in _SPREAD]

    @property
    def loads_files(self) -> bool:
        return any(map(_loads_files, self.directives))

    @property
    def has_program(self) -> bool:
        return any(part.is_program for part in self.parts)


def read_cell(text: str, label: str, syntax: Syntax, commands: Collection[str]) -> PrologCell:
    text += "\n"  # Only a term without a full stop reaches the very end now.
    reader = Reader(text, syntax, label)
    parts: list[CellPart] = []
    settings: list[Term] = []
    blocks: list[CellPart] = []
    doubts: list[LpeError] = []
    while (found := reader.read(stop_optional=True)) and found[0] is not Atom("end_of_file"):
        part = _part(*found, reader)
        if part.kind == "directive" and part.term:
            _follow_blocks(part, blocks)
            for setting in *_syntax_of_files(part.term), part.term:
                reader.syntax = syntax_after(setting, reader.syntax)
                settings.append(setting)
        elif part.kind == "clause" and any(block.name == "begin_tests" for block in blocks):
            part = replace(part, term=None)
        parts.append(part)
    if blocks:
        cause = f"this `:- {blocks[-1].name}` must be closed in the same cell"
        raise reader.error(cause, blocks[-1].position.start)
    for comment in [] if found else list(_last_comments(reader, parts)):
        if comment.name in commands and comment.position.column == 1:
            parts.append(comment)
        elif close := get_close_matches(comment.name, commands, 1, 0.8):
            cause = f"this is a comment; did you mean %{close[0]}, at the start of the line?"
            doubts.append(reader.error(cause, comment.position.start))
    if doubts and not parts:  # The cell would do nothing at all.
        raise doubts[0]
    parts.sort(key=lambda part: part.position.start)
    return PrologCell(label, text, tuple(parts), tuple(settings), tuple(map(str, doubts)))


def _follow_blocks(directive: CellPart, blocks: list[CellPart]) -> None:
    """A block that is left open would take in all the later cells."""
    if directive.name in _BLOCKS:
        blocks.append(directive)
    elif blocks and directive.name == _BLOCKS[blocks[-1].name]:
        blocks.pop()


def _part(term: Term, position: Position, reader: Reader) -> CellPart:
    text = reader.text[position.start : position.end]
    stopped = position.end < len(reader.text)
    if (goal := arguments(term, "?-", 1)) and text.startswith("?-"):
        if all(_is_setting(step) for step in conjuncts(goal[0]) or goal):
            return CellPart("directive", f":-{text[2:]}{'' if stopped else '.'}", position, goal[0])
        return CellPart("query", text[2:].strip(), position, goal[0])
    if not stopped:
        cause = "syntax error: this clause has no full stop (a query starts with `?-`)"
        raise reader.error(cause, position.start + len(text.rstrip()))
    if goal := arguments(term, ":-", 1):
        return CellPart("directive", text, position, goal[0])
    try:
        rule = translate_rule(term) if arguments(term, "-->", 2) else term
    except GrammarError as error:
        raise reader.error(str(error), position.start) from None
    rule, module = unqualified(rule, "user")
    head, module = unqualified(split_rule(rule)[0], module)
    if arguments(head, ",", 2):
        raise reader.error("this is no clause (a query starts with `?-`)", position.start)
    return CellPart("clause", text, position, head if module == "user" else None)


def _is_setting(goal: Term) -> bool:
    """Whether a query loads code or sets syntax. The specialiser must know of it, too."""
    blank = Syntax()
    return goal.ground and bool(loads(goal) or syntax_after(goal, blank) is not blank)


def _loads_files(goal: Term) -> bool:
    steps = conjuncts(goal)
    files = [load for step in steps for load in loads(step) if not library_name(load.spec)]
    return bool(files) or any(arguments(step, "include", 1) for step in steps)


def _syntax_of_files(goal: Term) -> list[Term]:
    """The goals that set the syntax as do the user's files that a directive loads."""
    if _loads_files(goal):
        with suppress(LpeError):  # SWI-Prolog reports a bad file when it loads the cell.
            return syntax_goals(parse_program(write_clause(Struct(":-", (goal,)))).syntax)
    return []


def syntax_goals(syntax: Syntax) -> list[Term]:
    """The calls of `op/3` and `set_prolog_flag/2` that give this syntax."""
    directives = syntax_directives(Syntax(), syntax)
    return [goal for directive in directives for goal in arguments(directive, ":-", 1) or ()]


def _last_comments(reader: Reader, parts: list[CellPart]) -> Iterator[CellPart]:
    """Those that may be commands: each has a line of its own, after the last clause."""
    text = reader.text
    at = max((part.position.end for part in parts if part.kind == "clause"), default=0)
    spans = [(part.position.start, part.position.end) for part in parts]
    for gap_end, next_gap in [*(span for span in spans if span[0] >= at), (len(text), len(text))]:
        while comment := _COMMENT.search(text, at, gap_end):
            start = comment.start()
            at = comment_end(text, start) if comment[0] == "/*" else comment.end()
            before = text[text.rfind("\n", 0, start) + 1 : start]
            if comment[1] and not before.strip():
                line = text.count("\n", 0, start) + 1
                position = Position(reader.file, line, len(before) + 1, line, start, at)
                yield CellPart("command", comment[0], position, Atom(comment[1]))
        at = next_gap

"""Joins neighbouring goals that write. Each one finds, locks and releases the stream anew.

write(name), put_char(:), write(X), nl            format('name:~w~n', [X])
write(S, name), put_char(S, :), write(S, X)       write(S, 'name:'), write(S, X)
"""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from lpe.engine.code import Code, Instruction
from lpe.engine.origins import inheriting
from lpe.program.builtins.formats import formatted
from lpe.program.builtins.goals import proper_list
from lpe.program.builtins.text import character_of, name_of
from lpe.program.database import Database
from lpe.residual.passes.templates import Hole, pieces_of
from lpe.residual.predicates import Residual, map_blocks
from lpe.terms import NIL, Atom, Float, Int, Struct, Term, indicator, make_list, struct

_ARITIES = {"nl": 0, "write": 1, "writeln": 1, "put_char": 1, "put_code": 1, "tab": 1, "format": 2}
"""Without a stream."""
WIDEST_TAB = 80

Piece = str | Term
"""Known text, or a term to write."""


class Output(NamedTuple):
    """`stream` has the goal's argument for it, if there is one."""

    stream: tuple[Term, ...]
    pieces: list[Piece]


def join_output(residual: Residual) -> None:
    database = residual.database

    def block(code: Code) -> Code:
        out = inheriting([], code)
        pairs = [(each, _output(each, database)) for each in code]
        for stream, group in groupby(pairs, lambda pair: pair[1] and pair[1].stream):
            run = list(group)
            pieces = [piece for _, output in run if output for piece in output.pieces]
            joined = [] if stream is None else _goals(stream, pieces)
            quicker = 0 < _cost(joined) < _cost([each for each, _ in run])
            out += joined if quicker else [map_blocks(each, block) for each, _ in run]
        return out

    if database.is_library(("format", 2)) and not database.redefines_format:
        for predicate in residual.predicates.values():
            predicate.body = block(predicate.body)


def _cost(code: Code) -> int:
    """`format/2` takes twice the time of `write/1`."""
    return sum(2 if type(each) is Struct and each.name == "format" else 1 for each in code)


def _output(goal: Instruction, database: Database) -> Output | None:
    """What the goal writes, if it cannot raise an error of its own."""
    if not isinstance(goal, Atom | Struct) or goal.name not in _ARITIES:
        return None
    if not database.is_library(indicator(goal)):
        return None
    split = int(len(goal.args) > _ARITIES[goal.name])
    pieces: list[Piece] | None = None
    match goal.name, *goal.args[split:]:
        case ("nl",):
            pieces = ["\n"]
        case "write", Term() as term:
            pieces = [_written(term)]
        case "writeln", Term() as term:
            pieces = [_written(term), "\n"]
        case "tab", Int() as width if 0 < width.value <= WIDEST_TAB:
            pieces = [" " * width.value]
        case ("put_char", Atom() as term) | ("put_code", Int() as term):
            pieces = [text] if (text := character_of(term)) else None
        case "format", *_ if not split:  # The first argument of format/3 need not be a stream.
            pieces = _formatted(*goal.args)
    plain = pieces and all(_is_plain(piece) for piece in pieces if isinstance(piece, str))
    return Output(goal.args[:split], pieces) if pieces and plain else None


def _formatted(template: Term = NIL, arguments: Term = NIL) -> list[Piece] | None:
    if (text := formatted(template, arguments)) is not None:
        return [text]
    items = proper_list(arguments)
    parts = None if items is None else pieces_of(template, items)
    if not parts or any(part.directive != "w" for part in parts if isinstance(part, Hole)):
        return None
    return [_written(part.item) if isinstance(part, Hole) else part for part in parts]


def _written(term: Term) -> Piece:
    text = None if type(term) is Float else name_of(term)
    return text if text and _is_plain(text) else term


def _is_plain(text: str) -> bool:
    """Every encoding has these characters, so no stream refuses one halfway."""
    return all(" " <= char <= "~" or char == "\n" for char in text)


def _goals(stream: tuple[Term, ...], pieces: list[Piece]) -> Code:
    """`format/2` is the quicker from three pieces on."""
    joined: list[Piece] = []
    for is_text, group in groupby(pieces, lambda piece: isinstance(piece, str)):
        run = list(group)
        joined += ["".join(map(str, run))] if is_text else run
    if stream or len(joined) < 3:
        return [struct("write", *stream, Atom(p) if isinstance(p, str) else p) for p in joined]
    template = "".join(
        piece.replace("~", "~~").replace("\n", "~n") if isinstance(piece, str) else "~w"
        for piece in joined
    )
    items = make_list(piece for piece in joined if isinstance(piece, Term))
    return [struct("format", Atom(template), items)]

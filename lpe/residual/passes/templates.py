"""Gives `format/3` with a known template a quick path, which opens no stream and parses nothing.

format(atom(A), "~a: ~d", [K, N])    ( var(A), atom(K), integer(N)
                                     -> atomic_list_concat([K, ': ', N], A)
                                     ;  format(atom(A), "~a: ~d", [K, N]) )
"""

from __future__ import annotations

from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction
from lpe.program.builtins.formats import split_template
from lpe.program.builtins.goals import proper_list
from lpe.residual.predicates import Residual, replaced
from lpe.terms import (
    Atom,
    Struct,
    Term,
    Var,
    arguments,
    make_list,
)

_JOINERS = {"atom": "atomic_list_concat", "string": "atomics_to_string"}
_SPELLERS = {"codes": "string_codes", "chars": "string_chars"}
_SINKS = _JOINERS | _SPELLERS
_PLAIN = {"w": ("atom", "integer", "string"), "a": ("atom", "string"), "d": ("integer",)}
"""The kinds of term that each directive writes as their bare text, whatever the flags are."""
_CHARACTERS = {"~": "~", "n": "\n"}
_USED = [("format", 3), ("string", 1), *((name, 2) for name in _SINKS.values())]


class Hole(NamedTuple):
    directive: str
    item: Term


def join_templates(residual: Residual) -> None:
    database = residual.database
    if all(map(database.is_library, _USED)) and not database.redefines_format:
        for predicate in residual.predicates.values():
            predicate.body = replaced(predicate.body, _quick)


def _quick(goal: Instruction) -> Code | None:
    args = arguments(goal, "format", 3) if type(goal) is Struct else None
    if not args or type(sink := args[0]) is not Struct or sink.name not in _SINKS:
        return None
    items = proper_list(args[2])
    if len(sink.args) != 1 or type(sink.args[0]) is not Var:
        return None
    if items is None or (pieces := pieces_of(args[1], items)) is None:
        return None
    holes = [piece for piece in pieces if isinstance(piece, Hole)]
    if any(type(item) is Struct for _, item in holes):
        return None
    tests = [_any_of(_PLAIN[directive], item) for directive, item in holes]
    parts = [piece.item if isinstance(piece, Hole) else Atom(piece) for piece in pieces]
    source: Term = make_list(parts)
    code: Code = []
    if sink.name in _SPELLERS:
        code.append(Struct(_JOINERS["string"], (source, source := Var("Text"))))
    code.append(Struct(_SINKS[sink.name], (source, *sink.args)))
    return [If([Struct("var", sink.args), *tests], code, [goal])]


def pieces_of(template: Term, items: list[Term]) -> list[str | Hole] | None:
    """Its stretches of text and its holes, if these are plain and take all the items."""
    if (split := split_template(template)) is None:
        return None
    pieces: list[str | Hole] = []
    text, rest = "", items[::-1]
    for piece in split:
        if isinstance(piece, str):
            text += piece
        elif not piece.argument and piece.letter in _CHARACTERS:
            text += _CHARACTERS[piece.letter]
        elif not piece.argument and piece.letter in _PLAIN and rest:
            pieces += [*filter(None, [text]), Hole(piece.letter, rest.pop())]
            text = ""
        else:
            return None
    return None if rest else [*pieces, *filter(None, [text])]


def _any_of(kinds: tuple[str, ...], item: Term) -> Instruction:
    test: Instruction = Struct(kinds[-1], (item,))
    for kind in reversed(kinds[:-1]):
        test = If([Struct(kind, (item,))], [], [test])
    return test

"""Evaluates `format/3` into text, for the directives that operators and flags cannot affect."""

from __future__ import annotations

import re
from typing import NamedTuple

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import LONGEST_RESULT, Args, proper_list
from lpe.program.builtins.text import character_of, is_word, name_of, spelt, text_of, written
from lpe.program.knowledge import Knowledge
from lpe.terms import Atom, Constant, Indicator, Int, Number, Term

_DIRECTIVE = re.compile(r"~((?:`.|\*|[0-9]*):?)(.?)", re.DOTALL)


class Directive(NamedTuple):
    """`~2f` has the `argument` 2. The `letter` is empty if the template ends first."""

    argument: str
    letter: str


def split_template(template: Term) -> list[str | Directive] | None:
    """Its stretches of text and its directives, in order. None if it is not known text."""
    text = None if isinstance(template, Number) else text_of(template)
    if text is None:
        return None
    first, *rest = _DIRECTIVE.split(text)
    pieces: list[str | Directive] = [first]
    for argument, letter, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [Directive(argument, letter), after]
    return pieces


def formatted(template: Term, arguments: Term) -> str | None:
    """The text that `format/2` writes, wherever in a line it starts."""
    pieces, items = split_template(template), proper_list(arguments)
    if items is None and isinstance(arguments, Constant):
        items = [arguments]
    if pieces is None or items is None:
        return None
    texts, rest = [], items[::-1]
    for piece in pieces:
        if (text := piece if isinstance(piece, str) else _directive(*piece, rest)) is None:
            return None
        texts.append(text)
    return None if rest else "".join(texts)


def _directive(count: str, letter: str, rest: list[Term]) -> str | None:
    """Its text. It takes its arguments from the end of `rest`."""
    if not re.fullmatch(r"[0-9]{0,3}|\*", count):
        return None
    if count == "*":
        given = rest.pop() if rest else None
        if type(given) is not Int or not 0 <= given.value <= LONGEST_RESULT:
            return None
        count = str(given.value)
    if letter == "n":
        return "\n" * int(count or 1)
    if letter == "~" and not count:
        return "~"
    if not rest:
        return None
    item = rest.pop()
    if letter == "c" and type(item) is Int and (char := character_of(item)):
        return char * int(count or 1)
    if count:
        return None
    if letter == "s":
        return spelt(item)
    plain = type(item) is Atom and is_word(item.name)
    # Version 10 refuses a number for ~a.
    fitting = {"w": True, "d": type(item) is Int, "a": not isinstance(item, Number), "q": plain}
    return name_of(item) if fitting.get(letter) else None


def _format(args: Args, knowledge: Knowledge) -> Term | None:
    text = formatted(args[1], args[2])
    return None if text is None else written(args[0], text, knowledge)


EVALUATORS: dict[Indicator, Evaluator] = {("format", 3): _format}

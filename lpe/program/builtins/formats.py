"""Evaluates `format/3` into text, for the directives that operators and flags cannot affect."""

from __future__ import annotations

import re

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import LONGEST_RESULT, Args, proper_list
from lpe.program.builtins.text import character_of, is_word, name_of, spelt, text_of, written
from lpe.program.knowledge import Knowledge
from lpe.terms import Atom, Constant, Indicator, Int, Number, Term


def formatted(template: Term, arguments: Term) -> str | None:
    """The text that `format/2` writes, wherever in a line it starts."""
    text, items = text_of(template), proper_list(arguments)
    if items is None and isinstance(arguments, Constant):
        items = [arguments]
    if text is None or isinstance(template, Number) or items is None:
        return None
    pieces = re.split(r"(~(?:[0-9]{1,3}|\*)?.?)", text, flags=re.DOTALL)
    rest = items[::-1]
    for at in range(1, len(pieces), 2):
        if (piece := _directive(pieces[at][1:-1], pieces[at][1:][-1:], rest)) is None:
            return None
        pieces[at] = piece
    return None if rest else "".join(pieces)


def _directive(count: str, letter: str, rest: list[Term]) -> str | None:
    """Its text. It takes its arguments from the end of `rest`."""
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

"""Evaluators for the built-ins that read and write the text of numbers, and of single words."""

from __future__ import annotations

import re
from functools import partial

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import Args, equal, is_unbound
from lpe.program.builtins.text import (
    Maker,
    chars,
    codes,
    is_word,
    made,
    name_of,
    spelling_of,
    spelt,
)
from lpe.program.knowledge import Knowledge
from lpe.terms import FAIL, Atom, Float, Indicator, Int, Number, String, Term

_DECIMAL = re.compile(r"[-+]?[0-9]{1,200}(\.[0-9]{1,15}([eE][-+]?[0-9]{1,2})?)?")
_HEXADECIMAL = re.compile("0x[0-9a-fA-F]{1,200}")
_NO_NUMBER = re.compile(r"[ -/:-~]*|[!#$&(*,:-\[^_a-~][ -~]*|[1-9][0-9]*[-+*,:;)a-df-qs-z][ -~]*")
"""Text with no digit, or with a start that no number has: `dup`, `r1`, `2dup`."""


def _number_of(text: str | None) -> Number | None:
    """The value of a plain numeral. SWI-Prolog reads many other forms, which are left to it."""
    if text and _HEXADECIMAL.fullmatch(text):
        return Int(int(text, 16))
    if not (found := _DECIMAL.fullmatch(text or "")):
        return None
    return Float(float(found[0])) if found[1] else Int(int(found[0]))


def _number_text(make: Maker, args: Args, knowledge: Knowledge) -> Term | None:
    number, text = args
    if isinstance(number, Number) and is_unbound(text, knowledge):
        return made(text, make, name_of(number), knowledge)
    value = _number_of(spelt(text))
    return equal(number, value) if value and is_unbound(number, knowledge) else None


def _number_string(args: Args, knowledge: Knowledge) -> Term | None:
    """It fails where `number_codes/2` raises a syntax error."""
    number, text = args
    if type(text) is String and _NO_NUMBER.fullmatch(text.value):
        return FAIL if is_unbound(number, knowledge) else None
    return _number_text(String, args, knowledge)


def _atom_number(args: Args, knowledge: Knowledge) -> Term | None:
    atom, number = args
    text = name_of(atom) if type(atom) in (Atom, String) else None
    if text is not None and _NO_NUMBER.fullmatch(text):
        return FAIL
    value = _number_of(text)
    return value and equal(number, value)


def _name(args: Args, knowledge: Knowledge) -> Term | None:
    if not is_unbound(args[0], knowledge):
        return made(args[1], codes, name_of(args[0]), knowledge)
    text = spelling_of(args[1])
    is_atom = text and text not in ("inf", "nan", "[]") and _NO_NUMBER.fullmatch(text)
    value = Atom(text) if text and is_atom else _number_of(text)
    return value and equal(args[0], value)


def _term_text(make: Maker, args: Args, knowledge: Knowledge) -> Term | None:
    """Only a word or a numeral, which no operator and no flag can change."""
    term, text = args
    if is_unbound(text, knowledge):
        plain = type(term) is Int or (type(term) is Atom and is_word(term.name))
        return made(text, make, name_of(term), knowledge) if plain else None
    name = name_of(text) if type(text) in (Atom, String) else None
    if name and name.isdecimal() and (value := _number_of(name)):
        return equal(term, value)
    return equal(term, Atom(name)) if name and is_word(name) else None


EVALUATORS: dict[Indicator, Evaluator] = {
    ("number_codes", 2): partial(_number_text, codes),
    ("number_chars", 2): partial(_number_text, chars),
    ("number_string", 2): _number_string,
    ("atom_number", 2): _atom_number,
    ("name", 2): _name,
    ("term_to_atom", 2): partial(_term_text, Atom),
    ("term_string", 2): partial(_term_text, String),
}

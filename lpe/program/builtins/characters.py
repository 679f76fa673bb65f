"""Evaluators for `char_type/2` and `code_type/2`. Beyond ASCII they depend on the locale."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import Args, equal, is_unbound, truth
from lpe.program.builtins.text import Maker, character_of
from lpe.program.knowledge import Knowledge
from lpe.terms import FAIL, Atom, Indicator, Int, String, Struct, Term

_CLASSES: dict[str, Callable[[str], bool]] = {
    "alnum": str.isalnum,
    "alpha": str.isalpha,
    "csym": lambda c: c.isalnum() or c == "_",
    "csymf": lambda c: c.isalpha() or c == "_",
    "digit": str.isdigit,
    "lower": str.islower,
    "upper": str.isupper,
    "space": lambda c: c in " \t\n\v\f\r",
    "white": lambda c: c in " \t",
    "punct": lambda c: "!" <= c <= "~" and not c.isalnum(),
    "graph": lambda c: "!" <= c <= "~",
    "cntrl": lambda c: not " " <= c <= "~",
    "ascii": lambda c: True,
    "end_of_line": lambda c: c in "\n\v\f\r",
    "newline": lambda c: c == "\n",
    "period": lambda c: c in ".!?",
    "quote": lambda c: c in "'\"`",
    "prolog_var_start": lambda c: c.isupper() or c == "_",
    "prolog_atom_start": str.islower,
    "prolog_identifier_continue": lambda c: c.isalnum() or c == "_",
    "prolog_symbol": lambda c: c in "#$&*+-./:<=>?@\\^~",
}


def _lowered(char: str) -> str | None:
    return char.lower() if char.isupper() else None


def _raised(char: str) -> str | None:
    return char.upper() if char.islower() else None


_CASES: dict[str, tuple[Callable[[str], str | None], ...]] = {
    "upper": (_lowered, _raised),
    "lower": (_raised, _lowered),
    "to_lower": (str.upper, str.lower),
    "to_upper": (str.lower, str.upper),
}
"""What each gives for a known character, and which character it gives for a known argument."""
_DIGITS = {"digit": "0123456789", "xdigit": "0123456789abcdef"}


def _ascii(term: Term) -> str | None:
    char = term.value if type(term) is String and len(term.value) == 1 else character_of(term)
    return char if char and "\0" < char < "\x80" else None


def _character_type(make: Maker, args: Args, knowledge: Knowledge) -> Term | None:
    char, wanted = _ascii(args[0]), args[1]
    if type(wanted) is Atom and wanted.name in _CLASSES and char:
        return truth(_CLASSES[wanted.name](char))
    if type(wanted) is not Struct or len(wanted.args) != 1:
        return None
    if wanted.name in _DIGITS:
        return _weight(make, _DIGITS[wanted.name], args[0], wanted.args[0], knowledge)
    if wanted.name not in _CASES:
        return None
    sides = args[0], wanted.args[0]
    for recase, (known, output) in zip(_CASES[wanted.name], (sides, sides[::-1]), strict=True):
        if (given := _ascii(known)) and is_unbound(output, knowledge):
            other = recase(given)
            return FAIL if other is None else equal(output, make(other))
    return None


def _weight(
    make: Maker, digits: str, digit: Term, weight: Term, knowledge: Knowledge
) -> Term | None:
    known = weight.value if type(weight) is Int and 0 <= weight.value < len(digits) else None
    if (char := _ascii(digit)) and (known is not None or is_unbound(weight, knowledge)):
        return equal(weight, Int(int(char, 16))) if char.lower() in digits else FAIL
    if known is not None and is_unbound(digit, knowledge):
        return equal(digit, make(digits[known]))
    return None


EVALUATORS: dict[Indicator, Evaluator] = {
    ("char_type", 2): partial(_character_type, Atom),
    ("code_type", 2): partial(_character_type, lambda char: Int(ord(char))),
}

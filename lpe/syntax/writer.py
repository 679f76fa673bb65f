"""Writes a term so that SWI-Prolog reads back the same term, spaced as a person would."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from lpe.errors import LpeError
from lpe.syntax.naming import is_portable, variable_names
from lpe.syntax.operators import DEFAULT, Operator, Syntax
from lpe.syntax.reserved import NIL_FUNCTOR, QUALIFIED, dict_pairs, split_name
from lpe.syntax.tokens import SYMBOL_CHARS
from lpe.terms import (
    CONS,
    NIL,
    Atom,
    CallableTerm,
    Float,
    Int,
    Number,
    String,
    Struct,
    Term,
    Var,
    list_items,
    struct,
)

MAX_SYMBOLS = 50_000_000
"""A term that shares subterms can be small in memory and too large to write."""

COMMA = ", "
"""The piece of text after which a line may be broken."""

_SYMBOLS = frozenset(SYMBOL_CHARS)
_NEWER_OPERATORS = frozenset(["tnot", "==>", "divmod", "tdiv"])  # Bracketed, for later versions.
_BARE = re.compile(rf"(?!/\*|\.\Z)[{re.escape(SYMBOL_CHARS)}]+|[!;]|\{{\}}")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}

_Work = list[str | tuple[Term, int]]
"""Text, and terms with the highest priority that they may have without parentheses."""

_ARGUMENT = 999
_AFTER_PREFIX = ""  # Keeps `-` apart from a following `(` or digit, which would change its meaning.


def write_term(
    term: Term,
    syntax: Syntax | None = None,
    names: Mapping[Var, str] | None = None,
    priority: int = 1200,
) -> str:
    """The term on one line, in parentheses if its own priority is above `priority`."""
    names = variable_names(term) if names is None else names
    return "".join(pieces(term, syntax or DEFAULT, lambda v: names.get(v, v.name), priority))


def check_size(term: Term) -> None:
    if term.size > MAX_SYMBOLS:
        raise LpeError(f"cannot write a term of more than {MAX_SYMBOLS:,} symbols")


def pieces(term: Term, syntax: Syntax, name_of: Callable[[Var], str], priority: int) -> list[str]:
    """The text in pieces. Each bracket and each `COMMA` is a piece of its own.

    `name_of` is asked once for each occurrence of a variable, from left to right.
    """
    check_size(term)
    out = [""]
    stack: _Work = [(term, priority)]
    after_prefix = False
    while stack:
        top = stack.pop()
        if isinstance(top, str):
            if top == _AFTER_PREFIX:
                after_prefix = True
                continue
            text = top
        else:
            term, priority = top
            if isinstance(term, CallableTerm) and term.name.startswith(QUALIFIED):
                term = spelt_out(term)
            if type(term) is Struct:
                stack += _compound(term, priority, syntax)[::-1]
                continue
            if type(term) is Var:
                text = name_of(term)
            elif type(term) is Atom:
                text = "[]" if term is NIL else _name(term.name, syntax)
                if priority != _ARGUMENT and priority < 1200 and _is_operator(term.name, syntax):
                    stack += ")", text, "("
                    continue
            else:
                text = _constant(term, syntax)
        first, last = text[0], out[-1][-1:]
        if (last in _SYMBOLS and (first in _SYMBOLS or first == "{")) or (
            after_prefix and (first == "(" or first.isdigit())
        ):
            out.append(" ")
        after_prefix = False
        out.append(text)
    return out


def spelt_out(goal: CallableTerm) -> Term:
    """A goal whose name holds its module, as `module:goal`."""
    module, name = split_name(goal.name)
    plain = struct(name, *goal.args)
    return Struct(":", (Atom(module), plain)) if module else plain


def _is_operator(name: str, syntax: Syntax) -> bool:
    return syntax.is_operator(name) or name in _NEWER_OPERATORS


def _compound(term: Struct, priority: int, syntax: Syntax) -> _Work:
    name, args = term.name, term.args
    if name == CONS and len(args) == 2:
        items, tail = list_items(term)
        end: _Work = ["]"] if tail is NIL else ["|", (tail, _ARGUMENT), "]"]
        return ["[", *_separated(items), *end]
    if name == "{}" and len(args) == 1:
        return ["{", (args[0], 1200), "}"]
    if (pairs := dict_pairs(term)) is not None:
        return _dict(args[0], pairs)
    if name == "." and len(args) == 2 and _is_dict_access(*args):
        return [(args[0], 0), ".", (args[1], _ARGUMENT)]
    op = _operator_of(term, syntax)
    if op is None:
        return ["[]" if name == NIL_FUNCTOR else _name(name, syntax), "(", *_separated(args), ")"]
    spaced = name[0] not in _SYMBOLS or op.priority >= 700
    work: _Work = []
    if op.left >= 0:
        work.append((args[0], _operand(op.left)))
    if op.right < 0:
        work.append(f" {name}")
    else:
        right = args[-1]
        inner = _operator_of(right, syntax) if type(right) is Struct else None
        # In `a xfy b yfx c` at one priority, the reader would give `b` to the first operator.
        limit = op.right - 1 if inner and inner.left == op.right == op.priority else op.right
        if op.left < 0:
            # ISO Prolog reads `- 2^X` as `(-2)^X`.
            limit = 0 if name == "-" and _starts_with_number(right, syntax) else limit
            work += [f"{name} "] if spaced else [name, _AFTER_PREFIX]
        elif name == ",":
            work.append(COMMA)
        else:
            work.append(f" {name} " if spaced else name)
        work.append((right, _operand(limit)))
    return ["(", *work, ")"] if op.priority > priority else work


def _starts_with_number(term: Term, syntax: Syntax) -> bool:
    while type(term) is Struct and (op := _operator_of(term, syntax)) and op.left >= 0:
        term = term.args[0]
    return isinstance(term, Number)


def _operand(limit: int) -> int:
    """An atom that is an operator needs parentheses as an operand, but not as an argument."""
    return limit - 1 if limit in (_ARGUMENT, 1200) else limit


def _operator_of(term: Struct, syntax: Syntax) -> Operator | None:
    """The operator that the term is written with, if any."""
    name, args = term.name, term.args
    op = None
    if len(args) == 2:
        op = syntax.infix.get(name)
    elif len(args) == 1 and name in syntax.prefix:
        if not (name in "+-" and isinstance(args[0], Number)):
            op = syntax.prefix[name]
    elif len(args) == 1 and name not in syntax.infix:
        op = syntax.postfix.get(name)
    # An operator that needs quotes is written as a functor, which any Prolog reads.
    if op and (name in (",", "|") or (_name(name, syntax) == name and name != "{}")):
        return op
    return None


def _separated(terms: list[Term] | tuple[Term, ...]) -> _Work:
    work: _Work = []
    for term in terms:
        work += COMMA, (term, _ARGUMENT)
    return work[1:]


def _dict(tag: Term, pairs: Mapping[Term, Term]) -> _Work:
    work: _Work = []
    for key, value in pairs.items():
        work += COMMA, (key, _ARGUMENT), ": ", (value, 599)
    if type(tag) is Atom and not tag.name[:1].isalpha():
        return [_quote(tag.name, "'"), "{", *work[1:], "}"]
    return [(tag, _ARGUMENT), "{", *work[1:], "}"]


def _is_dict_access(left: Term, right: Term) -> bool:
    """Whether `'.'(left, right)` can be written `left.right`."""
    return type(left) is Var and isinstance(right, Atom) and right.name[:1].isalpha()


def _name(name: str, syntax: Syntax) -> str:
    return quote_atom(name) if syntax.unicode_names or name.isascii() else _quote(name, "'")


@lru_cache(maxsize=4096)
def quote_atom(name: str) -> str:
    """The atom's name, quoted if it must be."""
    if name[:1].islower() and name.isidentifier() and is_portable(name):
        return name
    return name if _BARE.fullmatch(name) else _quote(name, "'")


def _quote(text: str, quote: str) -> str:
    if not text.isprintable() or "\\" in text or "\ufffd" in text:
        text = "".join(map(_escaped, text))
    return quote + text.replace(quote, "\\" + quote) + quote


def _escaped(char: str) -> str:
    if char in _ESCAPES or (char.isprintable() and char != "\ufffd"):
        return _ESCAPES.get(char, char)
    # SWI-Prolog 9.0.4 rejects `\x` for the codes from D8000 to DFFFF.
    return f"\\x{ord(char):X}\\" if ord(char) <= 0xFFFF else f"\\U{ord(char):08X}"


def _constant(term: Term, syntax: Syntax) -> str:
    if type(term) is Int:
        return _integer(term.value)
    if type(term) is String:
        back = syntax.double_quotes != "string" and syntax.back_quotes == "string"
        return _quote(term.value, "`" if back else '"')
    if type(term) is Float:
        return _float(term.value)
    assert isinstance(term, Number)
    return f"{_integer(term.value.numerator)}r{_integer(term.value.denominator)}"


def _integer(value: int) -> str:
    # Python refuses to write more than 4,300 decimal digits, which takes quadratic time.
    return str(value) if value.bit_length() < 14_000 else hex(value)


def _float(value: float) -> str:
    if math.isnan(value):
        return "1.5NaN"
    if math.isinf(value):
        return "1.0Inf" if value > 0 else "-1.0Inf"
    mantissa, _, exponent = repr(value).partition("e")
    return mantissa + ".0" * ("." not in mantissa) + (f"e{int(exponent)}" if exponent else "")

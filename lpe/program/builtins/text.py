"""Evaluators for the built-ins on atoms, strings and characters."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import (
    LONGEST_PATTERN,
    LONGEST_RESULT,
    Args,
    checked,
    converted,
    disjoin,
    equal,
    fits,
    if_then_else,
    is_unbound,
    proper_list,
    truth,
)
from lpe.program.knowledge import UNBOUND, Knowledge
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    Float,
    Indicator,
    Int,
    Number,
    String,
    Struct,
    Term,
    Var,
    conjoin,
    list_items,
    make_list,
    variables,
)

Maker = Callable[[str], Term]
"""Makes a term of some text: `Atom`, `String`, `codes` or `chars`."""


def codes(text: str) -> Term:
    return make_list(Int(ord(char)) for char in text)


def chars(text: str) -> Term:
    return make_list(map(Atom, text))


def name_of(term: Term) -> str | None:
    """The text of an atom, a string or a number."""
    if type(term) is Atom:
        return None if term is NIL else term.name
    if type(term) is String:
        return term.value
    if type(term) is Int and term.value.bit_length() <= LONGEST_RESULT:
        return str(term.value)
    # Outside this range SWI-Prolog and Python choose the exponent differently.
    if type(term) is Float and (term.value == 0 or 1e-4 <= abs(term.value) < 1e15):
        return repr(term.value)
    return None


def is_word(text: str) -> bool:
    """Whether it is an atom's name that is read and written without quotes, whatever the flags."""
    return re.fullmatch("[a-z][a-zA-Z0-9_]*", text) is not None


def character_of(term: Term) -> str | None:
    """The character that a code or a one-letter atom stands for."""
    if type(term) is Int:
        return chr(term.value) if 0 < term.value < 0xD800 else None
    return term.name if type(term) is Atom and len(term.name) == 1 else None


def spelling_of(term: Term) -> str | None:
    """The text of a list of codes or of characters."""
    items = proper_list(term)
    if items is None or any(type(item) is not type(items[0]) for item in items):
        return None
    letters = [letter for letter in map(character_of, items) if letter]
    return "".join(letters) if len(letters) == len(items) else None


def text_of(term: Term) -> str | None:
    return spelling_of(term) if type(term) is Struct else name_of(term)


def made(output: Term, make: Maker, text: str | None, knowledge: Knowledge) -> Term | None:
    # Without a limit, a loop that doubles an atom would exhaust memory within its budget.
    if text is None or len(text) > LONGEST_RESULT:
        return None
    return converted(output, make(text), knowledge)


_SINKS: dict[str, Maker] = {"atom": Atom, "string": String, "codes": codes, "chars": chars}


def written(sink: Term, text: str, knowledge: Knowledge) -> Term | None:
    """The answer of a call that writes the text to a sink such as `atom(A)`."""
    if type(sink) is not Struct or sink.name not in _SINKS or len(sink.args) != 1:
        return None
    return made(sink.args[0], _SINKS[sink.name], text, knowledge)


def spelt(term: Term) -> str | None:
    """The text of what stands for a list of codes: such a list, or a string."""
    return term.value if type(term) is String else spelling_of(term)


def _conversion(
    make_left: Maker,
    make_right: Maker,
    read_right: Callable[[Term], str | None],
    args: Args,
    knowledge: Knowledge,
) -> Term | None:
    """The text gets no longer, so it may have any length."""
    left, right = args
    if is_unbound(left, knowledge):
        output, make, text = left, make_left, read_right(right)
    else:
        output, make, text = right, make_right, name_of(left)
    return None if text is None else converted(output, make(text), knowledge)


def _length(name: str, args: Args, knowledge: Knowledge) -> Term | None:
    text = name_of(args[0])
    if text is None:
        return None
    return checked(Struct(name, args), [(args[1], Int(len(text)))], knowledge)


def _char_code(args: Args, knowledge: Knowledge) -> Term | None:
    char, code = args
    call = Struct("char_code", args)
    if type(char) is Atom and (letter := character_of(char)):
        return checked(call, [(code, Int(ord(letter)))], knowledge)
    if type(code) is Int and (letter := character_of(code)):
        return converted(char, Atom(letter), knowledge)
    return None


def _recase(
    make: Maker, change: Callable[[str], str], args: Args, knowledge: Knowledge
) -> Term | None:
    text = name_of(args[0])
    # Beyond ASCII, case depends on the locale.
    if text is None or not text.isascii():
        return None
    return made(args[1], make, change(text), knowledge)


def _text_to_string(args: Args, knowledge: Knowledge) -> Term | None:
    text = None if isinstance(args[0], Number) else text_of(args[0])
    return made(args[1], String, text, knowledge)


def _normalize_space(args: Args, knowledge: Knowledge) -> Term | None:
    text = name_of(args[1])
    if text is None or not all(" " <= char <= "~" or char in "\t\n" for char in text):
        return None
    return written(args[0], " ".join(text.split()), knowledge)


def _string_code(args: Args, knowledge: Knowledge) -> Term | None:
    index, text = args[0], name_of(args[1])
    if type(index) is not Int or not 0 <= index.value < 2**31:
        return None
    if text is None or isinstance(args[1], Number):
        return None
    if not 0 < index.value <= len(text):
        return FAIL
    return converted(args[2], Int(ord(text[index.value - 1])), knowledge)


def _concat(name: str, make: Maker, args: Args, knowledge: Knowledge) -> Term | None:
    left, right, whole = map(name_of, args)
    if left is not None and right is not None:
        if whole is not None:
            return truth(left + right == whole)
        return made(args[2], make, left + right, knowledge)
    if whole is None:
        return None
    if left is not None or right is not None:
        other = args[left is not None]
        if not (whole.startswith(left or "") and whole.endswith(right or "")):
            return _no_answer(Struct(name, args), other, knowledge)
        rest = whole.removeprefix(left or "").removesuffix(right or "")
        return equal(other, make(rest)) if is_unbound(other, knowledge) else None
    if not _distinct_and_fresh(args[:2], knowledge) or len(whole) >= LONGEST_PATTERN:
        return None
    return disjoin(
        [
            conjoin([equal(args[0], make(whole[:i])), equal(args[1], make(whole[i:]))])
            for i in range(len(whole) + 1)
        ]
    )


def _no_answer(call: Struct, output: Term, knowledge: Knowledge) -> Term | None:
    """No text would do for the output, but a term that is no text raises."""
    if is_unbound(output, knowledge):
        return FAIL
    if type(output) is not Var or not knowledge.kind(output) & UNBOUND:
        return None
    return if_then_else(Struct("var", (output,)), FAIL, conjoin([call, FAIL]))


def _distinct_and_fresh(terms: Args, knowledge: Knowledge) -> bool:
    fresh = all(type(term) is Var and knowledge.is_fresh(term) for term in terms)
    return fresh and len(variables(*terms)) == len(terms)


def _atomic_list_concat(args: Args, knowledge: Knowledge) -> Term | None:
    parts, whole = args[0], args[-1]
    separator = name_of(args[1]) if len(args) == 3 else ""
    if separator is None:
        return None
    items, tail = list_items(parts)
    texts = [text for text in map(name_of, items) if text is not None]
    if tail is NIL and len(texts) == len(items):
        return made(whole, Atom, separator.join(texts), knowledge)
    text = name_of(whole)
    # A field that is given may also match as a number or a string, unless it is an atom.
    holes = tuple(item for item in items if type(item) is not Atom or item is NIL)
    holes += () if tail is NIL else (tail,)
    if not separator or text is None or not holes or not _distinct_and_fresh(holes, knowledge):
        return None
    return equal(parts, make_list(map(Atom, text.split(separator))))


def _joined(make: Maker, parts: list[Term], output: Term, knowledge: Knowledge) -> Term | None:
    known = [text for text in map(name_of, parts) if text is not None]
    return made(output, make, "".join(known), knowledge) if len(known) == len(parts) else None


def _atomics_to_string(args: Args, knowledge: Knowledge) -> Term | None:
    return _joined(String, proper_list(args[0]) or [NIL], args[1], knowledge)


def _atomic_concat(args: Args, knowledge: Knowledge) -> Term | None:
    return _joined(Atom, list(args[:2]), args[2], knowledge)


def _string_to_atom(args: Args, knowledge: Knowledge) -> Term | None:
    return _conversion(Atom, String, name_of, args[::-1], knowledge)


def _sub_text(make: Maker, args: Args, knowledge: Knowledge) -> Term | None:
    text, part = name_of(args[0]), name_of(args[4])
    before, length, after = bounds = [t.value if type(t) is Int else None for t in args[1:4]]
    known = [*bounds, part]
    outputs = tuple(arg for arg, value in zip(args[1:], known, strict=True) if value is None)
    if text is None or not _distinct_and_fresh(outputs, knowledge):
        return None
    if any(bound is not None and not 0 <= bound < 2**31 for bound in bounds):
        return None
    if length is None and part is not None:
        length = len(part)
    answers = []
    for start in range(len(text) + 1) if before is None else [before]:
        if length is not None:
            ends = range(start + length, start + length + 1)
        elif after is not None:
            ends = range(len(text) - after, len(text) - after + 1)
        else:
            ends = range(start, len(text) + 1)
        for end in ends:
            if not start <= end <= len(text) or after not in (None, len(text) - end):
                continue
            if part in (None, text[start:end]):
                values = Int(start), Int(end - start), Int(len(text) - end), make(text[start:end])
                pairs = zip(args[1:], values, strict=True)
                answers.append(conjoin(equal(a, b) for a, b in pairs if type(a) is Var))
            if len(answers) > LONGEST_PATTERN:
                return None
    return disjoin(answers)


def _split_string(args: Args, knowledge: Knowledge) -> Term | None:
    text, separators, pad = (None if isinstance(t, Number) else text_of(t) for t in args[:3])
    if text is None or separators is None or pad is None or "\0" in text:
        return None
    if len({separator in pad for separator in separators}) > 1:
        return None
    fields = []
    # Padding goes first, and may run over separators: that is how runs of them collapse.
    text, start = text.strip(pad), 0
    while True:
        while start < len(text) and text[start] in pad:
            start += 1
        end = next((i for i in range(start, len(text)) if text[i] in separators), len(text))
        fields.append(String(text[start:end].rstrip(pad)))
        if end == len(text):
            break
        start = end + 1
    value = make_list(fields)
    return equal(args[3], value) if fits(args[3], value, knowledge) else None


EVALUATORS: dict[Indicator, Evaluator] = {
    ("atom_codes", 2): partial(_conversion, Atom, codes, spelt),
    ("atom_chars", 2): partial(_conversion, Atom, chars, spelt),
    ("atom_string", 2): partial(_conversion, Atom, String, name_of),
    ("string_codes", 2): partial(_conversion, String, codes, spelt),
    ("string_chars", 2): partial(_conversion, String, chars, spelt),
    ("atom_length", 2): partial(_length, "atom_length"),
    ("string_length", 2): partial(_length, "string_length"),
    ("char_code", 2): _char_code,
    ("upcase_atom", 2): partial(_recase, Atom, str.upper),
    ("downcase_atom", 2): partial(_recase, Atom, str.lower),
    ("string_upper", 2): partial(_recase, String, str.upper),
    ("string_lower", 2): partial(_recase, String, str.lower),
    ("text_to_string", 2): _text_to_string,
    ("normalize_space", 2): _normalize_space,
    ("string_code", 3): _string_code,
    ("atom_concat", 3): partial(_concat, "atom_concat", Atom),
    ("string_concat", 3): partial(_concat, "string_concat", String),
    ("atomic_list_concat", 2): _atomic_list_concat,
    ("atomic_list_concat", 3): _atomic_list_concat,
    ("atomics_to_string", 2): _atomics_to_string,
    ("sub_atom", 5): partial(_sub_text, Atom),
    ("sub_string", 5): partial(_sub_text, String),
    ("split_string", 4): _split_string,
    ("atomic_concat", 3): _atomic_concat,
    # The names that older programs use.
    ("concat", 3): partial(_concat, "atom_concat", Atom),
    ("concat_atom", 2): _atomic_list_concat,
    ("concat_atom", 3): _atomic_list_concat,
    ("string_to_atom", 2): _string_to_atom,
    ("string_to_list", 2): partial(_conversion, String, codes, spelt),
}

"""SWI-Prolog as the judge of the reader and the writer."""

import math
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from lpe.syntax import PrologSyntaxError, read_term
from lpe.syntax.reserved import NIL_FUNCTOR, dict_pairs, is_dict
from lpe.terms import NIL, Atom, Float, Int, Rational, String, Struct, Var
from tests.specializing import SWIPL

DUMP = Path(__file__).with_name("dump.pl")


def swipl(*arguments, **options):
    command = [*SWIPL, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", input="", timeout=300, **options
    )


@cache
def swi_major():
    return (
        int(swipl("-g", "current_prolog_flag(version, V), print(V)", "-t", "halt").stdout) // 10000
    )


def swi_reads(texts, mode="texts"):
    """The dump of the term in each text, or "error". The modes are those of dump.pl."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "texts")
        file.write_text("".join(f"{[ord(c) for c in text] + [10]}.\n" for text in texts))
        lines = swipl(DUMP, mode, file).stdout.splitlines()
    assert len(lines) == len(texts)
    return lines


def lpe_reads(text):
    try:
        return dump(read_term(text))
    except PrologSyntaxError:
        return "error"


def dump(term):
    """What dump.pl prints for the term."""
    numbers, out, stack = {}, [], [term]
    while stack:
        term = stack.pop()
        if type(term) is Var:
            out.append(f"v{numbers.setdefault(term, len(numbers))}")
        elif type(term) is not Struct:
            out.append(_leaf(term))
        elif is_dict(term):
            pairs = sorted(dict_pairs(term).items(), key=_key_order)
            out.append("dict")
            stack += [term.args[0], *[k for k, _ in pairs], *[v for _, v in pairs]][::-1]
        else:
            out += f"c{len(term.args)}", _leaf(NIL if term.name == NIL_FUNCTOR else Atom(term.name))
            stack += term.args[::-1]
    return " ".join(out) + " "


def _key_order(pair):
    return (0, pair[0].value) if type(pair[0]) is Int else (1, pair[0].name)


def _leaf(term):
    if term is NIL:
        return "nil"
    if type(term) in (Int, Rational):
        return f"n{term.value.numerator:x}/{term.value.denominator:x}"
    if type(term) is Float:
        if math.isfinite(term.value):
            return f"f{term.value:.17e}"
        return "f" + {"inf": "1.0Inf", "-inf": "-1.0Inf", "nan": "1.5NaN"}[str(term.value)]
    kind, text = ("s", term.value) if type(term) is String else ("a", term.name)
    return f"{kind}[{','.join(str(ord(c)) for c in text)}]"

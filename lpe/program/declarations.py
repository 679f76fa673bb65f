"""Declarations of how a predicate behaves, for those whose clauses lpe cannot or must not see.

They are comments, such as `% lpe: logical edge/2, node/1`, so the file loads as it did before.
"""

from __future__ import annotations

import re

from lpe.errors import LpeError
from lpe.program.builtins import Builtin, is_protected
from lpe.program.loading.directives import parse_indicator
from lpe.program.program import Program
from lpe.syntax import PrologSyntaxError, read_term
from lpe.terms import Indicator, conjuncts

BEHAVIOURS = {"logical": Builtin(effects=False, raises=False), "effects": Builtin(), "keep": None}
"""logical: it only unifies. effects: it may do anything but call the program's predicates. keep:
nothing is promised. A call of any of them stays a call."""

_DECLARATION = re.compile(rf"^%[ \t]*lpe:[ \t]*({'|'.join(BEHAVIOURS)})\b(.*)$", re.MULTILINE)


def declarations(program: Program) -> dict[Indicator, str]:
    """The behaviour of each predicate that the main file declares."""
    found: dict[Indicator, str] = {}
    for match in _DECLARATION.finditer(program.text):
        behaviour = match[1]
        line = program.text.count("\n", 0, match.start()) + 1
        where = f"{program.path or '<text>'}:{line}"
        try:
            keys = [parse_indicator(each) for each in conjuncts(read_term(match[2]))]
        except PrologSyntaxError:
            keys = []
        for key in keys or [None]:
            if key is None:
                raise LpeError(f"{where}: expected name/arity, as in `% lpe: {behaviour} edge/2`")
            if is_protected(key):
                raise LpeError(f"{where}: {key[0]}/{key[1]} is built in, and cannot be declared")
            if found.setdefault(key, behaviour) != behaviour:
                raise LpeError(f"{where}: {key[0]}/{key[1]} is already declared {found[key]}")
    return found

"""Keeps the order in which `get_dict(Key, Dict, _)` finds the keys of the program's dicts.

SWI-Prolog sorts them by when it first met their atoms, and the residual's text names them in
another order than the original's. So a directive at its start names them as the original did.
Any name may come to be a key, through `dict_pairs/3` or in JSON that is read.
"""

from __future__ import annotations

from collections.abc import Iterator

from lpe.program.clauses import Directive
from lpe.program.loading.directives import directive
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.syntax import tokens
from lpe.syntax.reserved import split_name
from lpe.terms import Atom, Struct, Term, Var, arguments, make_list

_KEY_AT = {("get_dict", 3): 0, ("del_dict", 4): 0, (".", 3): 1}


def naming_keys(program: Program, reach: Reach) -> list[Directive | str]:
    if not any(map(_may_enumerate, reach.goals())):
        return []
    ordered = list(dict.fromkeys(_atoms(program)))
    comment = "The keys of a dict come in the order in which they were first read."
    return [comment, Directive(directive("ground", make_list(ordered)), runs=False)]


def _may_enumerate(goal: Term) -> bool:
    if type(goal) is not Struct:
        return False
    at = _KEY_AT.get((split_name(goal.name)[1], len(goal.args)))
    return at is not None and type((arguments(goal.args[at], "get", 1) or goal.args[at:])[0]) is Var


def _atoms(program: Program) -> Iterator[Atom]:
    """In the order of the text, which the terms that were read from it have lost."""
    pattern = tokens.token_pattern(True, False)
    for span in program.spans:
        for found in pattern.finditer(program.text, span.position.start, span.position.end):
            if name := found[tokens.NAME]:
                yield Atom(name)
            elif (quoted := found[tokens.QUOTED] or "").startswith("'"):
                yield Atom(quoted[1:-1])

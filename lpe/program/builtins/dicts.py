"""Evaluators for dicts whose keys are known. `Dict.key` has been expanded to a call of `./3`."""

from __future__ import annotations

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import Args, equal, if_then_else, names, truth
from lpe.program.knowledge import ATOM, COMPOUND, Knowledge
from lpe.syntax.reserved import as_it_is, dict_pairs, is_dict, make_dict
from lpe.terms import FAIL, Atom, Indicator, Int, Struct, Term, Var, arguments, make_list, variables

BLIND_TO_LAYOUT = names(
    r"== \== \= var nonvar atom number atomic integer float string is_list ground copy_term "
    "copy_term_nat once ignore not forall findall phrase call_dcg >> / length nth0 nth1 memberchk "
    "strip_module . get_dict put_dict is_dict dict_pairs"
)
"""The evaluators that may be given a dict. Others could see its arguments, whose order depends on
where SWI-Prolog has put the keys' atoms."""

_SMALL = 1 << 23
_MOST_TESTS = 8


def _is_key(term: Term) -> bool:
    return type(term) is Atom or (type(term) is Int and abs(term.value) < _SMALL)


def _get(key: Term, pairs: dict[Term, Term], value: Term) -> Term:
    return equal(value, pairs[key]) if key in pairs else FAIL


def _get_dict(args: Args, knowledge: Knowledge) -> Term | None:
    key, pairs = args[0], dict_pairs(args[1])
    return _get(key, pairs, args[2]) if pairs is not None and _is_key(key) else None


def _put_dict(args: Args, knowledge: Knowledge) -> Term | None:
    if len(args) == 4:
        key, old, value, new = args
        added = {key: value} if _is_key(key) else None
    else:
        added, old, new = dict_pairs(args[0]), *args[1:]
    pairs = dict_pairs(old)
    if added is None or pairs is None or type(old) is not Struct:
        return None
    return equal(new, make_dict(old.args[0], pairs | added))


def _dot(args: Args, knowledge: Knowledge) -> Term | None:
    whole, function, value = args
    pairs = dict_pairs(whole)
    if pairs is None:
        return None
    if _is_key(function):
        return _get(function, pairs, value) if function in pairs else None
    if put := arguments(function, "put", 1) or arguments(function, "put", 2):
        return _put_dict((put[0], whole, *put[1:], value), knowledge)
    if (get := arguments(function, "get", 2)) and _is_key(get[0]):
        return equal(value, pairs.get(get[0], get[1]))
    if (get := arguments(function, "get", 1)) and _is_key(get[0]):
        return _get(get[0], pairs, value)
    key = get[0] if get else function
    if type(key) is not Var or not knowledge.kind(key) & ATOM or len(pairs) > _MOST_TESTS:
        return None
    # An unknown key is tried against each. The last resort is not evaluated again.
    goal: Term = as_it_is(Struct(".", args))
    for known in reversed(pairs):
        goal = if_then_else(Struct("==", (key, known)), equal(value, pairs[known]), goal)
    return goal


def _is_dict(args: Args, knowledge: Knowledge) -> Term | None:
    term = args[0]
    if type(term) is Var:
        return None if knowledge.kind(term) & COMPOUND else FAIL
    if type(term) is Struct and is_dict(term) and len(args) == 2:
        return equal(args[1], term.args[0])
    return truth(is_dict(term))


def _dict_pairs(args: Args, knowledge: Knowledge) -> Term | None:
    whole, pairs = args[0], dict_pairs(args[0])
    if type(whole) is not Struct or pairs is None or not all(type(key) is Atom for key in pairs):
        return None
    if not all(key.name.isascii() and key.name != "[]" for key in pairs if type(key) is Atom):
        return None
    if not (type(args[2]) is Var and knowledge.is_fresh(args[2])) or args[2] in variables(
        *args[:2]
    ):
        # It would be checked for being a list.
        return None
    listed = make_list(Struct("-", pair) for pair in pairs.items())
    return equal(Struct("-", args[1:]), Struct("-", (whole.args[0], listed)))


EVALUATORS: dict[Indicator, Evaluator] = {
    (".", 3): _dot,
    ("get_dict", 3): _get_dict,
    ("put_dict", 3): _put_dict,
    ("put_dict", 4): _put_dict,
    ("is_dict", 1): _is_dict,
    ("is_dict", 2): _is_dict,
    ("dict_pairs", 3): _dict_pairs,
}

"""Evaluators for dicts whose keys are known. `Dict.key` has been expanded to a call of `./3`."""

from __future__ import annotations

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import (
    Args,
    disjoin,
    equal,
    if_then_else,
    is_unbound,
    names,
    proper_list,
    truth,
)
from lpe.program.knowledge import ATOM, COMPOUND, Knowledge
from lpe.syntax.reserved import as_it_is, dict_pairs, is_dict, make_dict
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    make_list,
    variables,
)

BLIND_TO_LAYOUT = names(
    r"== \== \= var nonvar atom number atomic integer float string is_list ground copy_term "
    "copy_term_nat once ignore not forall findall phrase call_dcg >> / length nth0 nth1 memberchk "
    "strip_module . get_dict put_dict is_dict dict_pairs dict_create del_dict :<"
)
"""The evaluators that may be given a dict. Others could see its arguments, whose order depends on
where SWI-Prolog has put the keys' atoms."""

_MAKERS = names("dict_pairs dict_create")
_SMALL = 1 << 23
_MOST_TESTS = 8


def shows_dicts(part: Term) -> bool:
    """Whether a program with this term in it may come to have a static dict."""
    return is_dict(part) or (isinstance(part, CallableTerm) and part.name in _MAKERS)


def _listed(term: Term) -> dict[Term, Term] | None:
    """The pairs of a list such as `[a=1, b-2, c:3, d(4)]`, if no key comes twice."""
    items, pairs = proper_list(term), {}
    for item in items or ():
        if type(item) is Struct and len(item.args) == 2 and item.name in ("=", "-", ":"):
            pairs[item.args[0]] = item.args[1]
        elif type(item) is Struct and len(item.args) == 1 and item.name.isidentifier():
            pairs[Atom(item.name)] = item.args[0]
    whole = items is not None and len(pairs) == len(items)
    return pairs if whole and all(map(_is_key, pairs)) else None


def _is_key(term: Term) -> bool:
    return type(term) is Atom or (type(term) is Int and abs(term.value) < _SMALL)


def _get(key: Term, pairs: dict[Term, Term], value: Term) -> Term:
    return equal(value, pairs[key]) if key in pairs else FAIL


def _get_dict(args: Args, knowledge: Knowledge) -> Term | None:
    key, pairs = args[0], dict_pairs(args[1])
    if pairs is None:
        return None
    if _is_key(key):
        return _get(key, pairs, args[2])
    return _each_key(Struct("get_dict", args), key, pairs, knowledge)


def _each_key(
    call: Struct, key: Term, pairs: dict[Term, Term], knowledge: Knowledge
) -> Term | None:
    """An unknown key is tried against each. The last resort is not evaluated again."""
    if type(key) is not Var or not knowledge.kind(key) & ATOM or len(pairs) > _MOST_TESTS:
        return None
    goal: Term = as_it_is(call)
    for known in reversed(pairs):
        goal = if_then_else(Struct("==", (key, known)), equal(call.args[2], pairs[known]), goal)
    return goal


def _put_dict(args: Args, knowledge: Knowledge) -> Term | None:
    if len(args) == 4:
        key, old, value, new = args
        added = {key: value} if _is_key(key) else None
    else:
        added, old, new = (dict_pairs if is_dict(args[0]) else _listed)(args[0]), *args[1:]
    pairs = dict_pairs(old)
    if added is None or pairs is None or type(old) is not Struct:
        return None
    return equal(new, make_dict(old.args[0], pairs | added))


def _del_dict(args: Args, knowledge: Knowledge) -> Term | None:
    key, old, value, new = args
    pairs = dict_pairs(old)
    if pairs is None or type(old) is not Struct or not _is_key(key):
        return None
    if key not in pairs:
        return FAIL
    others = {other: pairs[other] for other in pairs if other != key}
    return conjoin([equal(value, pairs[key]), equal(new, make_dict(old.args[0], others))])


def _dict_create(args: Args, knowledge: Knowledge) -> Term | None:
    whole, tag, pairs = args[0], args[1], _listed(args[2])
    writable = type(tag) in (Var, Atom) and tag is not NIL
    if pairs is None or not writable or not is_unbound(whole, knowledge):
        return None
    return equal(whole, make_dict(tag, pairs))


def _select(args: Args, knowledge: Knowledge) -> Term | None:
    """`_{a: X} :< Dict`"""
    part, whole = args
    wanted, pairs = map(dict_pairs, args)
    if wanted is None or pairs is None or type(part) is not Struct or type(whole) is not Struct:
        return None
    if not wanted.keys() <= pairs.keys():
        return FAIL
    return equal(part, make_dict(whole.args[0], {key: pairs[key] for key in wanted}))


def _path(term: Term) -> list[Term]:
    """`a/b/c` is the key `c` of the dict under `b` of that under `a`."""
    keys: list[Term] = []
    while pair := arguments(term, "/", 2):
        term = pair[0]
        keys.insert(0, pair[1])
    return [term, *keys]


def _get_at(whole: Term, path: list[Term]) -> list[Term] | None:
    """The value, if there is one."""
    for key in path:
        if (pairs := dict_pairs(whole)) is None or not _is_key(key):
            return None
        if key not in pairs:
            return []
        whole = pairs[key]
    return [whole]


def _put_at(whole: Term, path: list[Term], value: Term) -> Term | None:
    key, *rest = path
    pairs = dict_pairs(whole)
    if pairs is None or type(whole) is not Struct or not _is_key(key):
        return None
    inner = _put_at(pairs.get(key, NIL), rest, value) if rest else value
    return inner and make_dict(whole.args[0], pairs | {key: inner})


def _dot(args: Args, knowledge: Knowledge) -> Term | None:
    whole, function, value = args
    pairs = dict_pairs(whole)
    if pairs is None:
        return None
    if _is_key(function):
        return _get(function, pairs, value) if function in pairs else None
    if put := arguments(function, "put", 1):
        return _put_dict((put[0], whole, value), knowledge)
    if put := arguments(function, "put", 2):
        new = _put_at(whole, _path(put[0]), put[1])
        return new and equal(value, new)
    get = arguments(function, "get", 1) or arguments(function, "get", 2)
    if get and (found := _get_at(whole, _path(get[0]))) is not None:
        return disjoin([equal(value, each) for each in found or get[1:]])
    key = get[0] if get and len(get) == 1 else function
    return _each_key(Struct(".", args), key, pairs, knowledge)


def _is_dict(args: Args, knowledge: Knowledge) -> Term | None:
    term = args[0]
    if type(term) is Var:
        return None if knowledge.kind(term) & COMPOUND else FAIL
    if type(term) is Struct and is_dict(term) and len(args) == 2:
        return equal(args[1], term.args[0])
    return truth(is_dict(term))


def _dict_pairs(args: Args, knowledge: Knowledge) -> Term | None:
    whole, pairs = args[0], dict_pairs(args[0])
    if pairs is None:
        only_pairs = all(arguments(item, "-", 2) for item in proper_list(args[2]) or ())
        return _dict_create(args, knowledge) if only_pairs else None
    if type(whole) is not Struct or not all(type(key) is Atom for key in pairs):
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
    ("dict_create", 3): _dict_create,
    ("del_dict", 4): _del_dict,
    (":<", 2): _select,
}

"""Names that lpe keeps for itself. Those for what in SWI-Prolog is no atom start with a
noncharacter."""

from __future__ import annotations

from collections.abc import Mapping

from lpe.terms import NIL, Atom, CallableTerm, Indicator, Int, Struct, Term, struct

NIL_FUNCTOR = "\uffff[]"
"""The name of `[](a)`, which is not `'[]'(a)`."""

DICT = "\uffffdict"
"""Starts the name of a dict. The keys are in the name, and the tag and the values are the
arguments, so that unification and the msg treat a dict like any other term."""

QUALIFIED = "\uffff:"
"""Starts the name of a predicate of another module. A goal of that name is written `m:goal`."""

RESERVED = "lpe$"
"""Before a name, it means SWI-Prolog's predicate even where the program has one of that name."""


def public_part(name: str) -> str:
    """`append` of `lpe$append`, and `join` of `lpe$lists$join`."""
    return name.rpartition("$")[2] if name.startswith(RESERVED) else name


def derived_name(key: Indicator, role: str) -> str:
    """For a predicate that lpe makes out of this one. People read only `solve_top`."""
    return f"{RESERVED}{key[0]}/{key[1]}${public_part(split_name(key[0])[1])}_{role}"


def make_dict(tag: Term, pairs: Mapping[Term, Term]) -> Struct:
    """The keys are atoms and integers."""
    import json  # Few programs have dicts.

    coded = {_code(key): value for key, value in pairs.items()}
    keys = sorted(coded, key=lambda key: (type(key).__name__, key))
    return Struct(DICT + json.dumps(keys), (tag, *[coded[key] for key in keys]))


def is_dict(term: Term) -> bool:
    return type(term) is Struct and term.name.startswith(DICT)


def dict_pairs(term: Term) -> dict[Term, Term] | None:
    if type(term) is not Struct or not term.name.startswith(DICT):
        return None
    import json

    codes = json.loads(term.name.removeprefix(DICT))
    keys = [NIL if c is None else Int(c) if type(c) is int else Atom(c) for c in codes]
    return dict(zip(keys, term.args[1:], strict=True))


def _code(key: Term) -> int | str | None:
    assert isinstance(key, Atom | Int)
    return None if key is NIL else key.name if isinstance(key, Atom) else key.value


def qualified_name(module: str, name: str) -> str:
    return f"{QUALIFIED}{module}\uffff{name}"


def as_it_is(goal: CallableTerm) -> CallableTerm:
    """The goal under a name that is written the same, but that means nothing to the engine."""
    return (
        goal
        if goal.name.startswith(QUALIFIED)
        else struct(qualified_name("", goal.name), *goal.args)
    )


def is_hidden(term: Term) -> bool:
    """Whether it has come from `as_it_is`."""
    return isinstance(term, CallableTerm) and split_name(term.name)[0] == ""


def split_name(name: str) -> tuple[str | None, str]:
    """The module that a name holds, if any, and the name within it."""
    if not name.startswith(QUALIFIED):
        return None, name
    module, _, own = name.removeprefix(QUALIFIED).partition("\uffff")
    return module, own

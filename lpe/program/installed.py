"""Which predicates of the installed libraries are unfolded, and which stay calls."""

from __future__ import annotations

from lpe.program import builtins
from lpe.program.builtins.hazards import ONLY_ASK
from lpe.program.loading.directives import unqualified
from lpe.program.modules import Definition
from lpe.program.opacity import CLEAR, Opaque
from lpe.syntax.reserved import split_name
from lpe.terms import CallableTerm, Var

SUSPENDING = {
    "bounds", "chr", "chr/chr_runtime", "clp_distinct", "clpb", "clpfd", "clpq", "clpr", "inclpr",
    "lazy_lists", "pio", "pure_input", "when",
}  # fmt: skip
"""The libraries that put attributes on their callers' variables."""

FINDING_THEIR_FRAMES = {"intercept", "stomp", "thread", "dialect/xsb/timed_call"}
"""One export looks on the stack for the frame of another, which must therefore stay a call."""

CALLING_BY_NAME = {"prolog_stream"}
"""They are given a module, and call predicates with agreed names in it."""

_NOTHING_TO_GAIN = {
    "backcomp", "charsio", "codesio", "date", "debug", "dif", "error", "gensym", "listing",
    "operators", "random", "readutil", "statistics", "system", "time", "yall",
}  # fmt: skip
"""Their work is an effect, or lpe evaluates it."""


def is_worth_asking(found: Definition, goal: CallableTerm) -> bool:
    """For a call of a library predicate that the table of built-ins describes."""
    builtin, name = builtins.lookup(found.key), found.library or "system"
    if builtin is None or builtin.evaluate or builtin.hazard or name in _NOTHING_TO_GAIN:
        return False
    # A nonterminal on unknown input still joins the grammar around it.
    if name.startswith("dcg/"):
        return True
    # `rb_empty(Tree)` is where a static tree begins.
    return not {"empty", "new"}.isdisjoint(goal.name.split("_")) or any(
        type(arg) is not Var for arg in goal.args
    )


def is_a_way_in(found: Definition) -> bool:
    """An export of a library, or a part of a solver, whose macros call such parts directly."""
    return found.origin == "library" and (found.exported or found.library in SUSPENDING)


def hazard(goal: CallableTerm, callee: Definition | None) -> Opaque:
    """Why a library predicate that makes this call of a built-in must stay a call, if it must."""
    name = split_name(goal.name)[1]
    builtin = builtins.lookup((name, len(goal.args))) if callee and callee.is_builtin else None
    if builtin is None:
        return Opaque.INTERNAL if name.startswith("$") else CLEAR
    if builtin.hazard == "attributes":
        # The lazy list of `phrase_from_file/2` goes only to the library's own grammar.
        return Opaque.INTERNAL if callee and callee.library == "pure_input" else Opaque.ATTRIBUTES
    if builtin.hazard == "mutation":
        return Opaque.MUTATION
    looks = builtin.hazard in ("frames", "reflection") and name not in {"$", *ONLY_ASK}
    if name == "clause" and type(unqualified(goal.args[0], "")[0]) is not Var:
        return CLEAR  # It is about a predicate that the library names, such as its own hook.
    return Opaque.INTERNAL if looks or name == "set_prolog_flag" else CLEAR

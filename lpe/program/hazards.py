"""Finds what in a program rules out rearranging its terms or its unifications."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from lpe.program import builtins
from lpe.program.clauses import Clause, Directive, Program
from lpe.program.loading.directives import loads
from lpe.program.loading.files import path_text
from lpe.program.loading.libraries import is_known, library_name
from lpe.program.reachability import Reach
from lpe.syntax import write_term
from lpe.terms import Atom, Callable, Indicator, Struct, Term, arguments, indicator, subterms

_FLAGS = builtins.ASSUMED_FLAGS | {"optimise", "unknown"}
_CLEANUP = {"setup_call_cleanup", "call_cleanup", "setup_call_catcher_cleanup"}
_SUSPENDING = {
    "bounds", "chr", "clp_distinct", "clpb", "clpfd", "clpq", "clpr", "inclpr", "lazy_lists", "pio",
    "pure_input", "when",
}  # fmt: skip
_RECORD_SETTER = re.compile("(nb_)?set_.+_of_.+")
_RUN_NOTHING_YET = {
    ("initialization", 1), ("module", 2), ("public", 1), ("export", 1), ("meta_predicate", 1),
}  # fmt: skip


class Hazards(NamedTuple):
    """`fatal` says why nothing may be specialised. `wakeups`: a unification may run suspended
    goals."""

    fatal: str | None = None
    wakeups: bool = False

    def join(self, other: Hazards) -> Hazards:
        flags = [a or b for a, b in zip(self[1:], other[1:], strict=True)]
        return Hazards(self.fatal or other.fatal, *flags)


def find_hazards(reach: Reach, functors: dict[Indicator, None]) -> Hazards:
    """In the code reached. `functors` are all those of the program and the goals: if a goal is
    built at run time, any of them may come to be called."""
    program = reach.database.program
    unseen = Struct("", program.unseen.terms)
    elsewhere = dict.fromkeys(indicator(t) for t in subterms(unseen) if isinstance(t, Callable))
    functors = functors | elsewhere
    names = {name for name, _ in functors}
    called = dict(reach.builtins)
    # Such calls may run what lpe has not followed: the program's data, or a library's code.
    opened = reach.unknown is not None or "effects" in map(reach.database.declared.get, called)
    for name, arity in functors if opened else ():
        # A closure has fewer arguments than the predicate that it calls.
        for key in ((name, arity + extra) for extra in range(4)):
            home = builtins.home(key) or ""
            if reach.database.builtin(key) and (home in names or not home.startswith("clp")):
                called[key] = None
    found = {
        builtin.hazard: key
        for key in called
        if (builtin := builtins.lookup(key))
        and ("reset" in names or not key[0].startswith("shift"))
    }
    specs = list(_libraries(program)) if opened else []
    libraries = set(map(library_name, specs))
    for key in functors if "record" in libraries else ():
        if key[1] <= 2 and _RECORD_SETTER.fullmatch(key[0]):
            found["mutation"] = key
    called_names = {name for name, _ in called}
    any_flag = None in reach.flags or (opened and ("set_prolog_flag", 0) in functors)
    fatal = None
    if "mutation" in found:
        fatal = "{}/{} depends on the identity of terms".format(*found["mutation"])
    elif flags := sorted(_FLAGS & (names if any_flag else reach.flags)):
        fatal = f"the program sets the flag {flags[0]}"
    elif reach.unread is not None:
        fatal = f"{write_term(reach.unread)} loads code that may change any predicate"
    elif strange := [spec for spec in specs if not is_known(library_name(spec))]:
        fatal = f"lpe does not know what {write_term(strange[0])} does with the program's terms"
    elif reach.calls_entry and not _CLEANUP.isdisjoint(called_names):
        fatal = "a cleanup handler may see which choice points the entry leaves"
    elif reach.calls_entry and _checks_determinism(reach):
        fatal = "a det/1 check may see which choice points the entry leaves"
    elif _runs_entry_early(reach):
        fatal = "a directive calls the entry before all the clauses that it needs are loaded"
    wakeups = "attributes" in found or not _SUSPENDING.isdisjoint(libraries)
    return Hazards(fatal, wakeups)


def _libraries(program: Program) -> Iterator[Term]:
    """What directives load other than the user's own files, in this module or in another."""
    directives = [item.term for item in program.items if isinstance(item, Directive)]
    for term in *directives, *program.unseen.terms:
        for goal in subterms(term) if arguments(term, ":-", 1) else ():
            # A list anywhere else than at the top is data.
            if type(goal) is Struct and (goal.name != "[|]" or term == Struct(":-", (goal,))):
                specs = (load.spec for load in loads(goal))
                yield from (s for s in specs if type(s) is Struct and not path_text(s))


def _checks_determinism(reach: Reach) -> bool:
    """Whether a predicate that is declared `det` calls an entry."""
    checked = Reach(reach.database)
    checked.entries = reach.entries
    for item in reach.database.program.items:
        if isinstance(item, Directive) and (goal := _goal(item)) and goal.name == "det":
            checked.add(predicates=[key for key in item.declares if key in reach.predicates])
    return checked.calls_entry


def _runs_entry_early(reach: Reach) -> bool:
    """Whether a directive may call an entry while clauses that the call can reach are still to
    come. The new code has them all at once."""
    program = reach.database.program
    last: dict[Indicator, int] = {}
    for at, item in enumerate(program.items):
        if isinstance(item, Clause) and indicator(item.head) not in program.opaque:
            last[indicator(item.head)] = at
    early, defined = Reach(reach.database), False
    for at, item in enumerate(program.items[: max(last.values(), default=0)]):
        if isinstance(item, Clause):
            defined = defined or indicator(item.head) in reach.entries
        elif defined and not item.declares and (goal := _goal(item)) and _runs_at_once(goal):
            early.add([goal])
            early.add_named()
            calls_entry = not reach.entries.isdisjoint(early.predicates)
            if calls_entry and any(last.get(key, 0) > at for key in early.predicates):
                return True
    return False


def _goal(directive: Directive) -> Callable | None:
    body = arguments(directive.term, ":-", 1)
    return body[0] if body and isinstance(body[0], Callable) else None


def _runs_at_once(goal: Callable) -> bool:
    if indicator(goal) == ("initialization", 2):
        return goal.args[1] is Atom("now")
    return indicator(goal) not in _RUN_NOTHING_YET and not loads(goal)

"""Which predicates may be given a guard."""

from __future__ import annotations

from lpe.errors import LpeError
from lpe.program.calls import within
from lpe.program.database import Database
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.terms import TRUE, Indicator, Struct, Term, most_general, subterms

PREFIX = "lpe_"
"""Of the names that are added to a program."""

_WATCH_CHOICES = {
    ("call_cleanup", 2): 0, ("call_cleanup", 3): 0, ("setup_call_cleanup", 3): 1,
    ("setup_call_catcher_cleanup", 4): 1, ("$", 1): 0, ("call_det", 2): 0,
    ("call_with_inference_limit", 3): 0, ("call_with_depth_limit", 3): 0,
}  # fmt: skip
"""These can tell how the goal at that position runs, which a version changes."""


def candidates(program: Program) -> list[Indicator]:
    """The plain predicates with rules, but for those whose choice points may be watched."""
    for name, arity in program.predicates:
        if name.startswith(PREFIX):
            raise LpeError(
                f"the program defines {name}/{arity}, but names that begin with {PREFIX} are for "
                "adapted programs; if this is one, adapt its original"
            )
    database = Database(program)
    watched = Reach(database, _watched_goals(program))
    for module in program.modules.read.values():
        checked = (key for key, why in module.opaque.items() if Opaque.DET in why)
        watched.add(within(module.name, most_general(key)) for key in checked)
    if watched.unknown is not None:
        return []
    return [
        key
        for key in plain_predicates(database)
        if key not in watched.predicates
        and any(c.body is not TRUE for c in database.clauses(key) or ())
    ]


def plain_predicates(database: Database) -> list[Indicator]:
    """The static predicates, own or imported from the user's modules, that would do the same under
    another name."""
    program = database.program
    keys = dict.fromkeys([*program.predicates, *program.modules.predicates(program.home)])
    plain = (key for key in keys if database.is_users(key) and database.procedure(key))
    return [key for key in plain if not database.modes(most_general(key))]


def _watched_goals(program: Program) -> list[Term]:
    return [
        within(module.name, term.args[at])
        for module in program.modules.read.values()
        for item in module.items
        for term in subterms(item.term)
        if type(term) is Struct
        and (at := _WATCH_CHOICES.get((term.name, len(term.args)))) is not None
    ]

"""Finds what in the code that a goal reaches rules out rearranging its terms or unifications."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from lpe.program import builtins
from lpe.program.clauses import Clause, Directive
from lpe.program.database import Database
from lpe.program.installed import SUSPENDING
from lpe.program.libraries import library_name
from lpe.program.loading.directives import loads
from lpe.program.opacity import Opaque
from lpe.program.reachability import DEFAULT_FLAGS, Reach
from lpe.syntax import write_term
from lpe.terms import Atom, CallableTerm, Indicator, Term, indicator, subterms

_CLEANUP = {"setup_call_cleanup", "call_cleanup", "setup_call_catcher_cleanup"}
_CONTINUATIONS = {"shift", "shift_for_copy", "call_continuation"}


class Hazards(NamedTuple):
    """`fatal` says why nothing may be specialised. `wakeups`: a unification may run suspended
    goals. `mutation`: some terms are changed in place. `opened`: and a goal is built at run time.
    `lent` has the names of the records that unseen code may change. `module`: the name of the
    module that loads the file is data, and must be asked for at run time.
    """

    fatal: str | None = None
    wakeups: bool = False
    mutation: bool = False
    opened: bool = False
    lent: frozenset[str] = frozenset()
    module: bool = False

    @property
    def changes_terms(self) -> bool:
        return self.mutation or bool(self.lent)

    def join(self, other: Hazards) -> Hazards:
        return Hazards(
            self.fatal or other.fatal,
            self.wakeups or other.wakeups,
            self.mutation or other.mutation,
            self.opened or other.opened,
            self.lent | other.lent,
            self.module or other.module,
        )


def reach_of_goals(reach: Reach, goals: Iterable[Term], data: Iterable[Term] = ()) -> Reach:
    """Extends it by all that running the goals may come to."""
    reach.add(goals)
    rules = reach_of_loading(reach.database).asserted if reach.is_open else []
    reach.unknown = reach.unknown or next(iter(rules), None)
    reach.add_hooks()
    reach.add_unknown_callees([*data, *rules])
    return reach


def reach_of_loading(database: Database, entries: Iterable[Indicator] = ()) -> Reach:
    reach = Reach(database)
    reach.entries = set(entries)
    reach.add_directives()
    reach.add_named()
    reach.add_stored()
    return reach


def find_hazards(reach: Reach, loading: Reach) -> Hazards:
    """`reach` is of the goals. Of what `loading` the program runs, only lasting changes count."""
    called = _called(reach)
    names = {name for name, _ in called}
    found = {builtin.hazard for key in called if (builtin := builtins.lookup(key))}
    wakeups = "attributes" in found or bool(reach.sealed & Opaque.ATTRIBUTES)
    if reach.unknown is not None:
        wakeups |= not SUSPENDING.isdisjoint(_libraries(reach.database))
    mutators = {n for n, a in called if (b := builtins.lookup((n, a))) and b.hazard == "mutation"}
    mutation = bool(mutators - _CONTINUATIONS or reach.sealed & Opaque.MUTATION)
    fatal = _fatal(reach, loading, names)
    opened = mutation and reach.unknown is not None
    return Hazards(fatal, wakeups, mutation, opened)


def printing_mutates(database: Database) -> bool:
    """Whether a hook such as `portray/1` may change a term that is printed."""
    reach = Reach(database)
    reach.runs_hooks = True
    return find_hazards(reach_of_goals(reach, ()), reach).mutation


def only_solves(reach: Reach) -> bool:
    """Whether all the goals that may be suspended are a constraint solver's. Those have no
    effects, and come to the same whether two unifications wake them together or in turn."""
    found = {key: builtins.lookup(key) for key in _called(reach)}
    homes = {builtins.home(key) or "" for key, b in found.items() if b and b.hazard == "attributes"}
    unseen = reach.unknown is not None or reach.sealed & Opaque.ATTRIBUTES
    return bool(homes) and not unseen and all(home.startswith("clp") for home in homes)


def _called(reach: Reach) -> dict[Indicator, None]:
    """If a goal is built at run time, any built-in that the code reached names may be called."""
    called = dict(reach.builtins)
    functors = reach.functors() if reach.unknown is not None else {}
    names = {name for name, _ in functors}
    for name, arity in functors:
        # A closure has fewer arguments than the predicate that it calls.
        for key in ((name, arity + extra) for extra in range(4)):
            home = builtins.home(key)
            own = key in reach.database.program.predicates
            if home and not own and (home in names or not home.startswith("clp")):
                called[key] = None
    return called


def _fatal(reach: Reach, loading: Reach, names: set[str]) -> str | None:
    modules = reach.database.program.modules
    if modules.flags:
        return f"the program sets the flag {modules.flags[0]}"
    for each in reach, loading:
        named = {name for name, _ in each.functors()} if None in each.flags else ()
        for flag in sorted(DEFAULT_FLAGS.keys() & {*each.flags, *named}):
            goal = each.flags.get(flag) or each.flags[None]
            return f"the program sets the flag {flag}{_at(each, goal)}"
        if each.unread is not None and not (each is loading and modules.loaded):
            what = f"{write_term(each.unread)} loads code that may change any predicate"
            advice = " (--load would see that code)" if each is loading else ""
            return f"{what}{_at(each, each.unread)}{advice}"
        looks = [goal for key, goal in each.inspected.items() if key in reach.entries]
        for goal in filter(None, [each.inspects_any, *looks] if reach.entries else []):
            return f"the program looks at its own clauses or frames at run time{_at(each, goal)}"
    if "reset" in names and not _CONTINUATIONS.isdisjoint(names):
        return "a continuation that shift/1 captures may run twice over the same terms"
    if reach.unknown is not None and modules.unknown:
        spec = write_term(modules.unknown[0])
        return (
            f"lpe cannot find {spec}, which may do anything with the program's terms (try --load)"
        )
    return None


def _at(reach: Reach, goal: Term) -> str:
    place = reach.place(goal)
    return f", at {place.file}:{place.line}" if place else ""


def watches_entry(everything: Reach) -> str | None:
    """How code that stays can tell an entry from its original, if it can."""
    if everything.calls_entry and _is_under_cleanup(everything):
        return "a cleanup handler may see which choice points the entry leaves"
    if everything.calls_entry and _checks_determinism(everything):
        return "a det/1 check may see which choice points the entry leaves"
    if _runs_entry_early(everything):
        return "a directive calls the entry before all the clauses that it needs are loaded"
    return None


def _libraries(database: Database) -> set[str | None]:
    return {
        library_name(load.spec)
        for module in database.program.modules.read.values()
        for item in module.items
        if isinstance(item, Directive) and item.goal
        for goal in subterms(item.goal)
        for load in loads(goal)
    }


def _reaches_entry(reach: Reach, goals: Iterable[Term], keys: Iterable[Indicator] = ()) -> bool:
    part = Reach(reach.database)
    part.entries = reach.entries
    part.add(goals, keys)
    part.add_named()
    return part.calls_entry or (
        part.unknown is not None and not part.entries.isdisjoint(part.predicates)
    )


def _is_under_cleanup(reach: Reach) -> bool:
    return _reaches_entry(reach, [goal for goal in reach.goals() if _is_cleanup(goal)])


def _is_cleanup(goal: Term) -> bool:
    return isinstance(goal, CallableTerm) and goal.name in _CLEANUP


def _checks_determinism(reach: Reach) -> bool:
    definitions = ((key, reach.database.definition(key)) for key in reach.predicates)
    checked = [key for key, found in definitions if found and found.opaque & Opaque.DET]
    return _reaches_entry(reach, (), checked)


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
            defined |= indicator(item.head) in reach.entries and not item.implicit
            continue
        defined |= not reach.entries.isdisjoint(item.imports)
        if defined and item.goal and _runs_at_once(item):
            early.add([item.goal])
            early.add_named()
            calls_entry = not reach.entries.isdisjoint(early.predicates)
            if calls_entry and any(last.get(key, 0) > at for key in early.predicates):
                return True
    return False


def _runs_at_once(item: Directive) -> bool:
    goal = item.goal
    if isinstance(goal, CallableTerm) and goal.name == "initialization" and not item.implicit:
        return Atom("now") in goal.args[1:]
    return item.runs

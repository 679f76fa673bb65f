"""Directives that make a residual complain if the application that loads it breaks one of the
assumptions on which it was specialised. It gets only those that it relies on."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from lpe.program import builtins
from lpe.program.builtins.flags import DEFAULTS
from lpe.program.calls import calls_in
from lpe.program.clauses import Clause, Directive, bodies_of
from lpe.program.database import Database
from lpe.program.loading.directives import directive, indicator_term
from lpe.program.program import Program
from lpe.residual.assembly import Assembly, Item, after_clauses
from lpe.residual.targets.swi_optimise import switches_optimise
from lpe.terms import (
    NIL,
    TRUE,
    Atom,
    Indicator,
    String,
    Struct,
    Term,
    arguments,
    conjoin,
    indicator,
    make_list,
    struct,
    subterms,
)

_STANDARD = {"append", "member", "select", "reverse", "nth0", "nth1", "maplist", "foldl"}
"""Many programs have their own copy of these, with the same meaning."""
_NOT_IMPORTED = {"error", "yall", "debug", "apply_macros", "arithmetic", "record"}
"""The first has only standard names. To load the others changes how later clauses are compiled."""
_TAKING_ANY_TEXT = {"format", "debug", "write", "writeln"}


def with_checks(assembly: Assembly, flags: Collection[str]) -> list[Item]:
    """The residual's items. `flags` are those that static arithmetic has relied on."""
    items, database = assembly.items(), assembly.database
    program, checks = database.program, list[Item]()
    # A module starts with the default syntax, and is written for the library's predicates.
    if program.module is None and program.path is not None:
        unfolded = [c for key in database.unfolded() for c in program.predicates.get(key, ())]
        code = [clause for each in assembly.generated for clause in each.clauses]
        if not _sets_quotes(program) and any(map(_has_string, [*unfolded, *code])):
            flags = [*flags, "double_quotes"]
        checks += _imports(assembly, unfolded)
    if flags:
        checks.append(_flag_check(sorted(flags)))
    at = after_clauses(items)
    # A library that is loaded while the flag `optimise` is on would inherit it.
    at += any(isinstance(item, Directive) and switches_optimise(item) for item in items[at:][:1])
    return [*items[:at], *checks, *items[at:]]


def _flag_check(flags: list[str]) -> Directive:
    tests = conjoin(struct("current_prolog_flag", Atom(f), Atom(DEFAULTS[f])) for f in flags)
    values = ", ".join(f"{flag}={DEFAULTS[flag]}" for flag in flags)
    message = struct("format", Atom(f"Specialised for {values}"), NIL)
    check = struct(";", struct("->", tests, TRUE), struct("print_message", Atom("error"), message))
    return Directive(struct(":-", check), runs=False)


def _sets_quotes(program: Program) -> bool:
    goals = (item.goal for item in program.items if isinstance(item, Directive) and item.goal)
    settings = (arguments(goal, "set_prolog_flag", 2) for goal in goals)
    return any(pair and pair[0] is Atom("double_quotes") for pair in settings)


def _has_string(clause: Clause) -> bool:
    """Other than one that is only printed."""
    parts = (part for part in subterms(clause.term) if type(part) is Struct)
    args = (arg for part in parts if part.name not in _TAKING_ANY_TEXT for arg in part.args)
    return any(type(arg) is String for arg in args)


def _imports(assembly: Assembly, unfolded: Iterable[Clause]) -> Iterator[Directive]:
    """The original would call the application's own `delete/3`, if it had one, and the residual
    has the library's built in. With an import, SWI-Prolog reports the clash."""
    database, reach = assembly.database, assembly.reach
    built_in: dict[Term, list[Indicator]] = {}
    for key in dict.fromkeys(map(indicator, calls_in(bodies_of(unfolded), database.modes))):
        is_called = key in reach.builtins or key in reach.libraries
        if (spec := _autoloaded_from(database, key)) and not is_called:
            built_in.setdefault(spec, []).append(key)
    for spec, keys in built_in.items():
        names = make_list(map(indicator_term, keys))
        yield Directive(directive("use_module", spec, names), runs=False)


def _autoloaded_from(database: Database, key: Indicator) -> Term | None:
    found = database.definition(key)
    if found is None or found.origin != "library" or key in database.program.modules.main.imports:
        return None
    is_exempt = key[0] in _STANDARD or found.library in _NOT_IMPORTED or builtins.is_protected(key)
    return None if is_exempt else found.spec

"""Directives that make a residual complain if the application that loads it breaks one of the
assumptions on which it was specialised. It gets only those that it relies on."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from lpe.program import builtins
from lpe.program.builtins.flags import DEFAULTS, has_default
from lpe.program.calls import calls_in
from lpe.program.clauses import Clause, Directive, bodies_of
from lpe.program.database import Database
from lpe.program.loading.directives import directive, indicator_term
from lpe.program.modules import Definition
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
    struct,
    subterms,
)

_STANDARD = {"append", "member", "select", "reverse", "nth0", "nth1", "maplist", "foldl"}
"""Many programs have their own copy of these, with the same meaning."""
_NOT_IMPORTED = {"error", "yall", "debug", "apply_macros", "arithmetic", "record"}
"""The first has only standard names. To load the others changes how later clauses are compiled."""
_TAKING_ANY_TEXT = {"format", "debug", "split_string", "text_to_string", "string_code"}
_NEVER_BUILT_IN = {"listing", "operators", "readutil", "statistics", "time"}
_MODULES = {"backcomp": "backward_compatibility", "option": "swi_option"}
"""Of the other libraries that the table has, those that are not named after their files."""
_IMPORT = "$import"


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
    tests = conjoin(map(has_default, flags))
    values = ", ".join(f"{flag}={DEFAULTS[flag]}" for flag in flags)
    message = struct("format", Atom(f"Specialised for {values}"), NIL)
    check = struct(";", struct("->", tests, TRUE), struct("print_message", Atom("error"), message))
    return Directive(struct(":-", check), runs=False)


def _sets_quotes(program: Program) -> bool:
    goals = (item.goal for item in program.items if isinstance(item, Directive) and item.goal)
    settings = (arguments(goal, "set_prolog_flag", 2) for goal in goals)
    return any(pair and pair[0] is Atom("double_quotes") for pair in settings)


def _has_string(clause: Clause) -> bool:
    """Other than one that would mean the same as a list of codes or characters."""
    parts = (part for part in subterms(clause.term) if type(part) is Struct)
    args = (arg for part in parts if part.name not in _TAKING_ANY_TEXT for arg in part.args)
    return any(type(arg) is String for arg in args)


def _imports(assembly: Assembly, unfolded: Iterable[Clause]) -> Iterator[Directive]:
    """The original would call the application's own `delete/3`, if it had one, and the residual
    has the library's built in. With a weak import, SWI-Prolog warns of that. An import list would
    refuse the application's definition, even if that only repeats the library's."""
    database, reach = assembly.database, assembly.reach
    built_in: dict[Term, list[Term]] = {}
    for key in dict.fromkeys(map(indicator, calls_in(bodies_of(unfolded), database.modes))):
        is_called = key in reach.builtins or key in reach.libraries
        if (found := _autoloaded(database, key)) and found.spec and not is_called:
            library = str(found.library)
            module = Atom(found.module or _MODULES.get(library, library))
            built_in.setdefault(found.spec, []).append(struct(":", module, indicator_term(key)))
    for spec, names in built_in.items():
        yield Directive(directive("use_module", spec, NIL), runs=False)
        yield from (Directive(directive(_IMPORT, name, Atom("weak")), runs=False) for name in names)


def is_import(item: Directive) -> bool:
    """Whether it is one of the checks for a library's predicate."""
    return arguments(item.goal or TRUE, _IMPORT, 2) is not None


def _autoloaded(database: Database, key: Indicator) -> Definition | None:
    found = database.definition(key)
    if found is None or found.origin != "library" or key in database.program.modules.main.imports:
        return None
    is_exempt = found.library in _NOT_IMPORTED | _NEVER_BUILT_IN
    is_exempt |= key[0] in _STANDARD or builtins.is_protected(key)
    return None if is_exempt else found

"""Has SWI-Prolog load the program, and takes the main module's clauses from there.

The text is still read, as far as it can be, to find the directives and the places of the clauses.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lpe.errors import LpeError
from lpe.program.clauses import Clause, Directive
from lpe.program.libraries import path_text
from lpe.program.loading.bodies import compile_clause
from lpe.program.loading.conditions import CONDITIONALS
from lpe.program.loading.directives import declarations, loads, syntax_after
from lpe.program.loading.files import find_source
from lpe.program.loading.hooks import takes
from lpe.program.loading.loader import END_OF_FILE, end_of
from lpe.program.loading.relocation import located
from lpe.program.modules import Module, Modules
from lpe.program.opacity import Opaque
from lpe.syntax import Position, PrologSyntaxError, Reader, Syntax, translate_rule
from lpe.syntax.operators import FLAG_VALUES
from lpe.terms import Atom, CallableTerm, Indicator, Struct, Term, Var, arguments, indicator

_UNDERSTOOD = {"module", "op", "record", "predicate_options", "encoding", "include", "style_check"}

_Written = dict[Indicator, list[Position]]


def consult(
    modules: Modules, text: str, name: str, path: Path | None
) -> tuple[list[Position], list[Path]]:
    """Fills in the main module. Gives the terms of the text that it has items for, and the user's
    files."""
    file = Path(os.path.abspath(path or "<text>"))
    consulted = modules.prolog.consult(text, file)
    main = Module(consulted.module, consulted.syntax, path, consulted.exports)
    modules.main = modules.read[main.name] = main
    modules.loaded, modules.flags, modules.hooks = True, consulted.flags, consulted.hooks
    modules.errors = consulted.errors

    written: _Written = {}
    defined = dict.fromkeys(modules.prolog.predicates(main.name))
    for term, position in _terms(text, name, consulted.syntax):
        if term is END_OF_FILE:
            end = position
            break
        if is_unseen := term is None or _may_be_expanded(modules, term):
            main.items.append(Directive(Struct(":-", (Var(),)), implicit=True))
        if term is not None and Directive(term).goal is not None:
            main.items.append(_directive(modules, term, position, file))
        elif term is None:
            continue
        elif is_unseen:
            item = Directive(term, position=position, runs=False, file=file)
            main.items += [item] if located(item, modules) is not item else []
        elif (key := _defined_by(term, main.name)) is not None:
            written.setdefault(key, []).append(position)
            if key not in defined:  # It is a test, say, or under a false condition.
                main.items.append(Directive(term, implicit=True, runs=False))
        else:
            main.items.append(Directive(term, position=position, runs=False))
    for key in defined:
        _define(modules, key, written.get(key, []), str(file))
    main.items.sort(key=_place)
    terms = [item.position for item in main.items if item.position and not item.implicit]
    return [*terms, end], [each for each in consulted.files if each != file or path]


def _terms(text: str, name: str, final: Syntax) -> Iterator[tuple[Term | None, Position]]:
    """With the operators that hold at the end. None stands for a term that cannot be read."""
    reader = Reader(text, Syntax(final.prefix, final.infix, final.postfix), name)
    while True:
        try:
            found = reader.read()
        except PrologSyntaxError as error:
            yield None, error.position
            if not reader.skip_clause():
                found = None
                break
            continue
        if found is None or found[0] is END_OF_FILE:
            break
        if (goal := Directive(found[0]).goal) is not None:
            flags = syntax_after(goal, reader.syntax)
            for flag in FLAG_VALUES:
                reader.syntax = reader.syntax.with_flag(flag, getattr(flags, flag))
        yield found
    yield END_OF_FILE, end_of(text, name, found)


def _may_be_expanded(modules: Modules, term: Term) -> bool:
    hooks = (pair for pair in modules.hooks if pair[1].head.name == "term_expansion")
    return any(takes(modules, context, hook, term) for context, hook in hooks)


def _directive(modules: Modules, term: Term, position: Position, file: Path) -> Directive:
    item = Directive(term, position=position, file=file)
    goal = item.goal
    if not isinstance(goal, CallableTerm):
        return item
    found = loads(goal)
    understood = goal.name in _UNDERSTOOD or indicator(goal) in CONDITIONALS
    imports: list[Indicator] = []
    for load in found if len(found) == 1 else ():
        name = path_text(load.spec)
        beside = find_source(name, file) if name else None
        library = modules.prolog.library(Atom(str(beside)) if beside else load.spec, False)
        if library and library.origin == "user":
            imports += [
                k for k, original in load.imported(library.exports)[0].items() if k == original
            ]
    runs = not (understood or found or declarations(goal, ""))
    return replace(item, runs=runs, imports=tuple(imports))


def _defined_by(term: Term, module: str) -> Indicator | None:
    with suppress(LpeError):
        rule = translate_rule(term) if arguments(term, "-->", 2) else term
        owner, clause = compile_clause(rule, module, None)
        return indicator(clause.head) if owner == module else None
    return None


def _define(modules: Modules, key: Indicator, written: list[Position], file: str) -> None:
    """The clauses count as the text's own if they pair off with its terms."""
    main = modules.main
    definition = modules.prolog.definition(main.name, key)
    if definition is None or definition.module != main.name:
        return
    clauses = modules.prolog.clauses(definition)
    if clauses is None:
        clauses = []
        main.mark(key, Opaque.UNREADABLE)
    places = [
        clause.position and (clause.position.file, clause.position.line) for clause in clauses
    ]
    if places == [(file, place.line) for place in written]:
        clauses = [replace(c, position=place) for c, place in zip(clauses, written, strict=True)]
    else:
        clauses = [replace(clause, implicit=True) for clause in clauses]
    main.predicates[key] = clauses
    main.items += clauses
    if definition.opaque:
        main.mark(key, definition.opaque)
    if definition.modes:
        main.modes[key] = definition.modes


def _place(item: Clause | Directive) -> tuple[int, int]:
    """Where it stands in the text. What is implicit comes first, in the order that it has."""
    place = item.position
    return (0, 0) if item.implicit or place is None else (1, place.start)

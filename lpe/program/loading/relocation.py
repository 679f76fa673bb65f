"""Makes a term mean the same when it stands in a file in another folder."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from lpe.program.builtins import home
from lpe.program.clauses import Clause, Directive
from lpe.program.control import CONNECTIVES
from lpe.program.libraries import path_text
from lpe.program.loading.bodies import Walk, run
from lpe.program.loading.conditions import CONDITIONALS
from lpe.program.loading.directives import loads, unqualified
from lpe.program.loading.files import find_source
from lpe.program.loading.hooks import takes
from lpe.program.loading.running import names_in, names_reached, runs_in_place
from lpe.program.modules import Modules
from lpe.program.program import Program
from lpe.syntax import read_terms
from lpe.terms import (
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    make_list,
    struct,
    substitute,
    subterms,
    variables,
)

_AROUND_GOALS = CONNECTIVES | {
    *[(name, 1) for name in (":-", "?-", "if", "elif", "ignore", "once")],
    ("catch", 3),
    (":", 2),
}
_NAME_A_FILE = {("load_files", 2), ("exists_source", 1), ("include", 1)}
_START_AT_THE_FILE = {
    "source_location", "absolute_file_name", "exists_source", "read_file_to_terms",
    "read_file_to_string", "read_file_to_codes", "load_files", "consult", "ensure_loaded",
    "use_module", "attach_packs", "pack_attach", "use_foreign_library",
}  # fmt: skip
"""While a file is loaded, these take a relative path to start at that file."""
_PLACES = {"directory", "file", "source", "stream"}
"""Of the keys of `prolog_load_context/2`."""
_TELL_A_FILE = {("module_property", 2), ("source_file", 2), ("predicate_property", 2)}
_FIND_A_NEIGHBOUR = {"file_directory_name", "directory_file_path", "relative_to"}


def located(item: Clause | Directive, modules: Modules) -> Clause | Directive:
    """Marks a term whose loading runs code that, as far as names tell, asks where it stands."""
    if isinstance(item, Clause) or item.implicit or (item.goal and loads(item.goal)):
        return item
    names = names_reached(make_list(_code_for(item, modules)), modules.named)
    if _is_condition(item):
        names.discard("exists_source")  # Its path is simply changed.
    asks = "prolog_load_context" in names and not _PLACES.isdisjoint(names)
    return replace(item, located=True) if asks or names & _START_AT_THE_FILE else item


def _code_for(item: Directive, modules: Modules) -> list[Term]:
    """Its own goal, and the bodies of the hooks that may expand it."""
    goal = item.goal
    code = [item.term] if runs_in_place(item) or _is_condition(item) else []
    key = indicator(goal) if isinstance(goal, CallableTerm) else None
    if key and (key in CONDITIONALS or key[0] == "module" or home(key)):
        return code
    hooks = (pair for pair in modules.hooks if pair[1].head.name == "term_expansion")
    return code + [hook.body for owner, hook in hooks if takes(modules, owner, hook, item.term)]


def _is_condition(item: Directive) -> bool:
    return isinstance(item.goal, Struct) and indicator(item.goal) in CONDITIONALS


def relocated(item: Clause | Directive, folder: Path | None, program: Program | None) -> list[Term]:
    """The item of the program for a file in `folder`, or, without one, in any folder. It is an
    equal term if nothing has to change."""
    term = _with_own_file(item.term, folder, program) if program else item.term
    if isinstance(item, Clause) or _is_beside(item.file, folder):
        return [term]
    if not item.located:
        moved = run(_relocated(term, item.file, folder))
        return [term if moved == term else moved]
    pretence = Path(__file__).with_name("elsewhere.pl").read_text("utf-8")
    before, after = (each for each, _ in read_terms(pretence))
    (original,) = (var for var in variables(before) if var.name == "Original")
    before = substitute(before, {original: _from(folder, item.file or Path("<text>"))})
    if not _is_condition(item):
        return [before, term, after]
    # A directive after a condition might be skipped.
    start, condition, end = (Directive(each).goal for each in (before, term, after))
    assert start and end and type(condition) is Struct
    test = struct("setup_call_cleanup", start, struct("once", *condition.args), end)
    return [struct(":-", struct(condition.name, test))]


def _is_beside(file: Path | None, folder: Path | None) -> bool:
    here = file.parent if file else Path()
    return folder is not None and os.path.realpath(here) == os.path.realpath(folder)


def _with_own_file(term: Term, folder: Path | None, program: Program) -> Term:
    """A clause that asks for its own file, to find what lies beside it, is told the original:

    source_file(p, F)   becomes   source_file(p, Own), absolute_file_name('../p.pl', F, ...)
    """
    if not any(key in program.functors for key in _TELL_A_FILE) or program.path is None:
        return term
    if _FIND_A_NEIGHBOUR.isdisjoint(names_in(term)) or _is_beside(program.path.absolute(), folder):
        return term
    changes: dict[int, Term] = {}
    for goal in subterms(term):
        if type(goal) is Struct and (found := _asks_for_own_file(goal, program)):
            own, (asked, path) = Var("Own"), found
            answer = own if goal.args[1] is asked else struct("file", own)
            options = make_list([struct("relative_to", own)])
            original = struct("absolute_file_name", _from(folder, path), asked, options)
            changes[id(goal)] = conjoin([struct(goal.name, goal.args[0], answer), original])
    return run(_replaced(term, changes)) if changes else term


def _asks_for_own_file(goal: Struct, program: Program) -> tuple[Term, Path] | None:
    """The place for the answer, and the original's answer."""
    if indicator(goal) not in _TELL_A_FILE or program.path is None:
        return None
    asked = goal.args[1:] if goal.name == "source_file" else arguments(goal.args[1], "file", 1)
    subject, module = unqualified(goal.args[0], program.home)
    if not asked or not isinstance(subject, CallableTerm) or module != program.home:
        return None
    if goal.name == "module_property":
        return (asked[0], program.path) if subject is Atom(program.module or "") else None
    clauses = program.predicates.get(indicator(subject), ())
    place = next((clause.position for clause in clauses if not clause.implicit), None)
    return (asked[0], Path(place.file)) if place else None


def _replaced(term: Term, changes: dict[int, Term]) -> Walk:
    if type(term) is not Struct or id(term) in changes:
        return changes.get(id(term), term)
    args = []
    for arg in term.args:
        args.append((yield _replaced(arg, changes)))
    return Struct(term.name, tuple(args))


def _relocated(goal: Term, file: Path | None, folder: Path | None) -> Walk:
    if type(goal) is not Struct:
        return goal
    # Any other initialization runs after loading, when paths start at the working directory.
    at_once = goal.name == "initialization" and goal.args[1:] == (Atom("now"),)
    if at_once or indicator(goal) in _AROUND_GOALS:
        args = []
        for arg in goal.args:
            args.append((yield _relocated(arg, file, folder)))
        return Struct(goal.name, tuple(args))
    if found := loads(goal):
        moved = [load._replace(spec=_found(load.spec, file, folder)) for load in found]
        return goal if moved == found else conjoin(load.goal() for load in moved)
    if indicator(goal) in _NAME_A_FILE:
        return Struct(goal.name, (_found(goal.args[0], file, folder), *goal.args[1:]))
    return goal


def _found(spec: Term, file: Path | None, folder: Path | None) -> Term:
    name = path_text(spec)
    path = find_source(name, file) if name else None
    return _from(folder, path) if path else spec


def _from(folder: Path | None, path: Path) -> Atom:
    """SWI-Prolog takes `..` off the text of a path, and does not follow links for it."""
    absolute = os.path.abspath(path)
    same_drive = folder is not None and Path(absolute).drive == folder.absolute().drive
    return Atom(Path(os.path.relpath(absolute, folder) if same_drive else absolute).as_posix())

"""Makes a directive mean the same when it stands in a file in another folder."""

from __future__ import annotations

import os
from pathlib import Path

from lpe.program.clauses import Directive
from lpe.program.control import CONNECTIVES
from lpe.program.libraries import path_text
from lpe.program.loading.bodies import Walk, run
from lpe.program.loading.directives import loads
from lpe.program.loading.files import find_source
from lpe.syntax import read_terms
from lpe.terms import Atom, Struct, Term, conjoin, indicator, substitute, variables

_AROUND_GOALS = CONNECTIVES | {
    *[(name, 1) for name in (":-", "?-", "if", "elif", "ignore", "once")],
    ("catch", 3),
    (":", 2),
}
_NAME_A_FILE = {("load_files", 2), ("exists_source", 1), ("include", 1)}


def relocated(item: Directive, folder: Path | None) -> list[Term]:
    """The directive for a file in `folder`, or, without one, in any folder. It is the very same
    term if nothing has to change."""
    here = item.file.parent if item.file else Path()
    if folder is not None and os.path.realpath(here) == os.path.realpath(folder):
        return [item.term]
    if item.located:
        pretence = Path(__file__).with_name("elsewhere.pl").read_text("utf-8")
        before, after = (term for term, _ in read_terms(pretence))
        (original,) = (var for var in variables(before) if var.name == "Original")
        source = _from(folder, item.file or Path("<text>"))
        return [substitute(before, {original: source}), item.term, after]
    moved = run(_relocated(item.term, item.file, folder))
    return [item.term if moved == item.term else moved]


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

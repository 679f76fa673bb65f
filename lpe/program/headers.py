"""A file without a header may be loaded into any module, though lpe reads it as `user`.

`user:Goal` in the residual is easily given the right module. A bare `user` is not: it may be the
program's own data, or what `setting(Module:Name, X) :- value(Name, Module, X)` has taken off.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from lpe.program.clauses import Clause
from lpe.program.database import Database
from lpe.program.hazards import Hazards
from lpe.syntax.singletons import occurrences
from lpe.terms import Atom, Struct, Term, Var, arguments, subterms

USER = Atom("user")


def is_for_any_module(database: Database) -> bool:
    """Unfolded code that writes `user:` itself is taken to be meant for that module."""
    program = database.program
    clauses = (c for key in database.unfolded() for c in program.predicates.get(key, ()))
    written = (clause.term for clause in clauses if not clause.implicit)
    return program.module is None and all(USER not in _qualifiers(term) for term in written)


def module_as_data(database: Database, code: Sequence[Clause]) -> Hazards:
    """Whether the generated `code` may have the name of the file's module as plain data, or may
    rest on a test such as `Module == user`."""
    unfolded = (c for key in database.unfolded() for c in database.clauses(key) or ())
    has_user = any(_has_bare_user(clause.term) for clause in chain(code, unfolded))
    if not has_user or not is_for_any_module(database):
        return Hazards()
    parts = (part for clause in code for part in subterms(clause.term))
    if any(arguments(part, "strip_module", 3) for part in parts):  # To be compared with `user`.
        return Hazards(module=True)
    clauses = (clause for key in database.linked_keys() for clause in database.linked(key) or ())
    return Hazards(module=any(_takes_a_module_off(clause.term) for clause in clauses))


def _has_bare_user(term: Term) -> bool:
    parts = (part for part in subterms(term) if type(part) is Struct)
    return any(USER in (part.args[1:] if part.name == ":" else part.args) for part in parts)


def _takes_a_module_off(clause: Term) -> bool:
    counts = Counter(occurrences(clause))
    modules = Counter(each for each in _qualifiers(clause) if type(each) is Var)
    return any(counts[var] > count for var, count in modules.items())


def _qualifiers(term: Term) -> Iterator[Term]:
    for part in subterms(term):
        if pair := arguments(part, ":", 2):
            yield pair[0]
        elif stripping := arguments(part, "strip_module", 3):
            yield stripping[1]

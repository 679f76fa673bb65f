"""Tabled versions in the residual."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.engine.code import Code, Instruction, Meta
from lpe.engine.record import Node
from lpe.program.analysis.graphs import reachable
from lpe.program.database import Database
from lpe.residual.names import Names
from lpe.residual.predicates import Predicate, Residual, calls_in, map_blocks
from lpe.terms import Atom, CallableTerm, Struct, Term, Var, indicator, rename, struct


def seal_tables(residual: Residual, tabled: Sequence[Node], names: Names) -> None:
    """Such a version gets its name at once. The passes then take it for an entry, which any call
    may reach with any arguments, and its calls for those of a predicate that they cannot see."""
    if not tabled:
        return
    predicates = residual.predicates
    versions = {node.name: predicates[node.name] for node in tabled}

    def callees(name: str) -> list[str]:
        return [call.name for call in calls_in(predicates[name].body) if call.name not in versions]

    outside = set(reachable((name for name, p in predicates.items() if p.is_entry), callees))
    # SWI-Prolog completes a ground call at its first answer, and would miss a later error. So a
    # version whose call has fresh variables keeps one.
    spare = {node.name: range(bool(node.goal.fresh)) for node in tabled}
    for name, version in versions.items():
        version.params = [*version.params, *(Var() for _ in spare[name])]
        version.head, version.tabled = struct(names.version(version), *version.params), True

    def renamed(each: Instruction, is_outside: bool) -> Instruction:
        if type(each) is not Struct or each.name not in versions:
            return map_blocks(each, lambda code: [renamed(inner, is_outside) for inner in code])
        version = versions[each.name]
        call = struct(names.version(version), *each.args, *(Var() for _ in spare[each.name]))
        guarded = is_outside and not each.ground
        return _with_own_errors(call, version, residual.database) if guarded else call

    for name, predicate in predicates.items():
        predicate.body = [renamed(each, name in outside) for each in predicate.body]


def _with_own_errors(call: CallableTerm, version: Predicate, database: Database) -> Meta:
    """SWI-Prolog 9 refuses a tabled call with a constrained variable, and the error quotes it."""
    assert version.node is not None and version.head is not None
    atom = version.node.atoms[0]
    assert isinstance(atom, CallableTerm)
    module, name, _ = database.address(indicator(atom))
    here, kind, context = Var("Module"), Var("Type"), Var("Context")

    def error(owner: Term, goal: Term) -> Struct:
        return Struct("error", (Struct("type_error", (kind, Struct(":", (owner, goal)))), context))

    caught = error(here, version.head)
    owner = here if module == database.program.home else Atom(module)
    both = rename(Struct("", (caught, error(owner, struct(name, *atom.args)))))
    assert type(both) is Struct
    handler: Code = [Struct("throw", both.args[1:])]
    return Meta("catch", [[call], both.args[0], handler])

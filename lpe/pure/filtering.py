"""Redundant argument filtering on clauses (Leuschel and Sørensen, 1996).

Both directions start by erasing every argument, and put back those whose erasure is unsafe.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from lpe.program.control import subgoals
from lpe.pure.clauses import Clauses, calls_in, is_call, rewritten
from lpe.pure.deduction import Resultant
from lpe.residual.predicates import occurrences
from lpe.terms import CallableTerm, Term, Var, struct

Position = tuple[str, int]


def from_callers(program: Clauses) -> Clauses:
    """RAF: every caller passes a variable of no other use, as in `p(X) :- q(X, _)`."""

    def unsafe(clause: Resultant, kept: set[Position]) -> Iterator[Position]:
        uses = occurrences(_erased(clause.head, kept), *clause.body)
        for call in calls_in(clause.body):
            yield from _not_alone(call, uses)

    return _erase(program, unsafe)


def from_heads(program: Clauses) -> Clauses:
    """FAR: every clause has a variable of no other use there, as in `q(X, _) :- r(X)`."""

    def unsafe(clause: Resultant, kept: set[Position]) -> Iterator[Position]:
        body = [_erased(goal, kept) for literal in clause.body for goal in subgoals(literal)]
        return _not_alone(clause.head, occurrences(clause.head, *body))

    return _erase(program, unsafe)


def _not_alone(atom: CallableTerm, uses: Counter[Var]) -> Iterator[Position]:
    for at, arg in enumerate(atom.args):
        if type(arg) is not Var or uses[arg] > 1:
            yield atom.name, at


def _erase(
    program: Clauses, unsafe: Callable[[Resultant, set[Position]], Iterator[Position]]
) -> Clauses:
    clauses = [clause for own in program.values() for clause in own]
    mentions: dict[str, set[int]] = {}
    for at, clause in enumerate(clauses):
        for atom in (clause.head, *calls_in(clause.body)):
            mentions.setdefault(atom.name, set()).add(at)
    kept: set[Position] = set()
    pending = set(range(len(clauses)))
    while pending:
        new = {position for at in pending for position in unsafe(clauses[at], kept)} - kept
        kept |= new
        pending = {at for name in {name for name, _ in new} for at in mentions[name]}
    return rewritten(program, lambda atom: _only(atom, kept))


def _erased(goal: Term, kept: set[Position]) -> Term:
    return _only(goal, kept) if is_call(goal) and isinstance(goal, CallableTerm) else goal


def _only(atom: CallableTerm, kept: set[Position]) -> CallableTerm:
    return struct(atom.name, *[a for at, a in enumerate(atom.args) if (atom.name, at) in kept])

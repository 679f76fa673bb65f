"""Most specific versions (Marriott, Naish and Lassez, 1988).

Bottom-up, each predicate gets the msg of all its answers. Every call is then made an instance of
that. A predicate with no answer loses its clauses, and so infinite failure becomes finite:

    last([], a).  last([_|T], X) :- last(T, X).     gives     last([_|T], a) :- last(T, a).
    odd(s(s(X))) :- odd(X).                         gives     no clause
"""

from __future__ import annotations

from collections import Counter

from lpe.pure.clauses import ENTRIES, GROWTH, Clauses, calls_in, instance, is_call, rewritten
from lpe.pure.deduction import Resultant
from lpe.pure.logic import Logic
from lpe.pure.post_unfolding import evaluated
from lpe.terms import (
    CallableTerm,
    Struct,
    Substitution,
    Term,
    Var,
    is_instance,
    msg,
    rename,
    resolve,
    struct,
    subterms,
    unifiable,
    unify,
)


def most_specific(program: Clauses, logic: Logic) -> Clauses:
    answers = _answers(program)
    useful = {name: _without_shapes(answer) for name, answer in answers.items()}

    def specific(clause: Resultant) -> Resultant | None:
        found = _with_answers(clause, answers) and _with_answers(clause, useful)
        return found and evaluated(found, logic)

    program = {name: [*filter(None, map(specific, own))] for name, own in program.items()}
    return _filtered(program, useful)


def _without_shapes(answer: Term) -> Term:
    """That an answer is `[_|_]` can rule a clause out. But a caller need not build it."""
    assert isinstance(answer, CallableTerm)
    shapes = [type(a) is Struct and not any(t.ground for t in subterms(a)) for a in answer.args]
    pairs = zip(answer.args, shapes, strict=True)
    return struct(answer.name, *[Var() if shape else arg for arg, shape in pairs])


def _answers(program: Clauses) -> dict[str, Term]:
    """The least fixpoint. Tests and negations are taken to succeed. A large answer may widen a
    symbol at a time, so a predicate's guesses have `GROWTH` symbols between them."""
    callers: dict[str, dict[str, None]] = {name: {} for name in program}
    for name, clauses in program.items():
        for call in calls_in([literal for clause in clauses for literal in clause.body]):
            callers[call.name][name] = None
    answers: dict[str, Term] = {}
    guessed: Counter[str] = Counter()
    pending = dict.fromkeys(program)
    while pending:
        name, _ = pending.popitem()
        for clause in program[name] if name != ENTRIES else ():
            found, known = _with_answers(clause, answers), answers.get(name)
            if found and not (known and is_instance(found.head, known)):
                wider = msg(known, found.head) if known else found.head
                guessed[name] += wider.size
                if guessed[name] > GROWTH:
                    wider = struct(name, *[Var() for _ in clause.head.args])
                answers[name] = wider
                pending |= callers[name]
    return answers


def _with_answers(clause: Resultant, answers: dict[str, Term]) -> Resultant | None:
    bindings: Substitution = {}
    for literal in filter(is_call, clause.body):
        call = resolve(literal, bindings)
        assert isinstance(call, CallableTerm)
        if call.name not in answers:
            return None
        answer = rename(answers[call.name])
        if (unifier := unify(call, answer)) is None and not unifiable(call, answer):
            return None
        if unifier and call.size <= literal.size + GROWTH:
            bindings |= unifier
    bound = instance(clause, bindings)
    return bound if bound.size <= 2 * clause.size + GROWTH else clause


def _filtered(program: Clauses, answers: dict[str, Term]) -> Clauses:
    """An argument that is now the same in all heads and calls, or repeats another, is dropped."""
    needed = {
        name: [at for at, arg in enumerate(args) if not arg.ground and arg not in args[:at]]
        for name, answer in answers.items()
        for args in [answer.args if isinstance(answer, CallableTerm) else ()]
    }
    for clauses in program.values():
        for atom in calls_in([atom for each in clauses for atom in (each.head, *each.body)]):
            if atom.name in needed and not is_instance(atom, answers[atom.name]):
                del needed[atom.name]  # As a negated call is not.

    def filtered(atom: CallableTerm) -> CallableTerm:
        kept = needed.get(atom.name, range(len(atom.args)))
        return struct(atom.name, *[atom.args[at] for at in kept])

    return rewritten(program, filtered)

"""From a deduction to the text of its residual: plain clauses, which any ISO Prolog reads."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.engine.origins import Traced
from lpe.errors import LpeError
from lpe.program.clauses import Clause, Directive
from lpe.program.goals import MOST_ARGUMENTS
from lpe.program.loading.directives import directive, syntax_after
from lpe.pure import filtering
from lpe.pure.clauses import ENTRIES, Clauses, calls_in, is_call, reachable, rewritten
from lpe.pure.deduction import Deduction, Resultant
from lpe.pure.post_unfolding import post_unfold
from lpe.pure.renaming import Renamed
from lpe.pure.specific import most_specific
from lpe.residual.assembly import Generated, Item, Unspecializable
from lpe.residual.comments import comment_on, shown_key
from lpe.residual.predicates import Predicate
from lpe.syntax import Syntax, write_clause
from lpe.terms import (
    FAIL,
    Atom,
    CallableTerm,
    Int,
    Struct,
    Term,
    Var,
    conjoin,
    indicator,
    make_list,
    struct,
    subterms,
    variables,
)

_ISO_OPERATORS = (
    r":- --> ?- ; -> , \+ = \= == \== @< @> @=< @>= =.. is =:= =\= < > =< >= : + - /\ \/ * / // "
    r"rem mod << >> ** ^ \ "
)
LARGEST = 1_000_000
"""The symbols in a resultant. Shared parts can make it far larger as text than in memory."""
POLISHED = 300
"""The most predicates that go through the passes once a budget has run out."""


def improved(program: Clauses, deduction: Deduction) -> Clauses:
    passes, logic = deduction.passes, deduction.logic
    if deduction.run.exhausted and len(program) > POLISHED:
        return program
    if "success" in passes:
        program = reachable(most_specific(program, logic))
    if "inline" in passes:
        program = reachable(post_unfold(program, logic))
    if "raf" in passes:
        program = filtering.from_callers(program)
    if "far" in passes:
        program = filtering.from_heads(program)
    return program


def residual_of(deduction: Deduction) -> tuple[list[Generated], list[Item], str]:
    renamed = Renamed(deduction)
    if any(each.size > LARGEST for own in renamed.program.values() for each in own):
        raise Unspecializable("a resultant is too large to write")
    generated = named(improved(renamed.program, deduction), renamed, deduction)
    items: list[Item] = [*_operators(deduction.context.database.program.syntax)]
    for each in generated:
        items.append(each.comment)
        items += each.clauses
    try:
        return generated, items, text_of(items)
    except LpeError as error:  # A computed term is too large to write.
        raise Unspecializable(str(error)) from None


def named(program: Clauses, renamed: Renamed, deduction: Deduction) -> list[Generated]:
    """The predicates with their final names, entries first."""
    source = deduction.context.database.program
    bodies = [literal for own in program.values() for each in own for literal in each.body]
    arities = {call.name: len(call.args) for call in calls_in(bodies)}
    program, names = dict(program), dict(renamed.names)
    entries = program.pop(ENTRIES)
    predicates: dict[str, Predicate] = {}
    for entry, root in zip(deduction.entries, deduction.run.roots, strict=True):
        key = shown_key(indicator(entry.head))
        if key not in predicates:
            predicates[key] = Predicate([], [], root.node, entry.head)
            names[key], arities[key] = indicator(entry.head)
            program[key] = [
                each for each in entries if indicator(each.head) == indicator(entry.head)
            ]
            if (callee := _alias(program[key])) and callee in program:
                program[key], names[callee] = program.pop(callee), entry.head.name
    predicates |= {
        k: Predicate([], [], renamed.nodes.get(k)) for k in program if k not in predicates
    }
    program = rewritten(program, lambda atom: _atom(names[atom.name], atom.args))
    generated = []
    for key, predicate in predicates.items():
        nothing = Resultant(_atom(names[key], [Var() for _ in range(arities[key])]), [FAIL])
        own = program[key] or [nothing]
        predicate.written = [Traced([], each.steps) for each in own]
        copied = renamed.copies.get(key)
        comment = f"A copy of {shown_key(copied)}" if copied else comment_on(predicate, source)
        clauses = [Clause(each.head, conjoin(each.body)) for each in own]
        generated.append(Generated(predicate, comment, clauses))
    return generated


def _atom(name: str, args: Sequence[Term]) -> CallableTerm:
    """With more arguments than a predicate may have, all but the first go in a list."""
    return struct(name, *(args if len(args) <= MOST_ARGUMENTS else [args[0], make_list(args[1:])]))


def _alias(clauses: list[Resultant]) -> str | None:
    """After `rev(X, Y) :- rev_1(X, Y).`, the new predicate can have the entry's own name."""
    if len(clauses) != 1 or len(clauses[0].body) != 1:
        return None
    head, call = clauses[0].head, clauses[0].body[0]
    same = isinstance(call, CallableTerm) and list(call.args) == list(head.args) == variables(head)
    return call.name if same and is_call(call) and isinstance(call, CallableTerm) else None


def _operators(syntax: Syntax) -> list[Directive]:
    """The program's own, so that its queries can still be read."""
    changes = syntax.operator_changes(Syntax())
    return [Directive(directive("op", Int(p), Atom(kind), Atom(name))) for p, kind, name in changes]


def text_of(items: list[Item]) -> str:
    """An operator that only SWI-Prolog has is written as a functor: `xor(A, B)`."""
    parts = (subterms(item.term) for item in items if isinstance(item, Clause))
    functors = {part.name for each in parts for part in each if type(part) is Struct}
    syntax = Syntax(unicode_names=False)
    for name in functors.difference(_ISO_OPERATORS.split()):
        syntax = syntax.with_operator(0, "fx", name) if name in syntax.prefix else syntax
        syntax = syntax.with_operator(0, "xfx", name) if name in syntax.infix else syntax
    lines = []
    for item in items:
        if isinstance(item, Clause | Directive):
            lines.append(write_clause(item.term, syntax))
        if isinstance(item, Directive):
            assert item.goal is not None and isinstance(item.goal, CallableTerm)
            syntax = syntax_after(item.goal, syntax)
        elif isinstance(item, str):
            lines.append(f"\n% {item}\n")
    text = "".join(lines)
    if not text.isascii():  # Or SWI-Prolog would read it as the locale says.
        text = write_clause(directive("encoding", Atom("utf8"))) + text
    return text.lstrip("\n")

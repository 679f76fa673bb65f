"""Annotations as a file of Prolog facts, which a user may edit.

Reading one repeats the analysis and applies what differs. An edit that could keep specialisation
from ending, or that claims knowledge which is not there, is refused. No edit can make a residual
wrong, since the engine decides what is legal.
"""

from __future__ import annotations

import math
from dataclasses import replace
from hashlib import sha256

from lpe.errors import LpeError
from lpe.offline import termination
from lpe.offline.analysis import PATIENCE, analyze_forms
from lpe.offline.annotations import Action, Annotations, Note, PredicateVariant, pattern_term, place
from lpe.offline.forms import Forms
from lpe.offline.patterns import read_pattern, shown
from lpe.offline.types import DYNAMIC, STATIC, Type, from_term, is_known, is_static, parts_of
from lpe.program.clauses import Clause
from lpe.program.database import Database
from lpe.program.library import plain_name
from lpe.program.loading import parse_program, write_program
from lpe.program.program import Program
from lpe.syntax import read_terms, shortened, write_term
from lpe.syntax.reserved import is_dict, split_name
from lpe.terms import Atom, Int, Struct, Term, arguments, subterms

FORMAT = 3
_ACTIONS: dict[Term, Action] = {
    Atom("evaluate"): "evaluate",
    Atom("unfold"): "unfold",
    Atom("memo"): "memo",
    Atom("keep"): "keep",
}
_EDITED = "the annotations say so"
_HELP = """\
% Binding-time annotations, for `lpe specialize --annotations` and `lpe cogen --annotations`.
%
% call(Variant, Clause, Goal, Action): Action is evaluate, unfold, memo or keep.
% filter(Variant, Pattern): what a memoised version keeps of its arguments. Any part may become d.
"""


def write_annotations(annotations: Annotations) -> str:
    program, version = annotations.program, annotations.format or FORMAT
    lines = [
        _HELP,
        f"annotations({version}, {shown(annotations.patterns[0])}, '{_fingerprint(program)}').",
    ]
    for variant in _editable(annotations):
        kept = write_term(
            pattern_term(plain_name(variant.key[0]), tuple(map(_plain, variant.filter))),
            priority=999,
        )
        lines += ["", f"% {variant.shown()}", f"filter({variant.number}, {kept})."]
        for (clause, number), note in _calls(variant).items():
            fact = f"call({variant.number}, {clause}, {number}, {note.action})."
            lines.append(f"{fact:32}% {write_term(shortened(note.literal.goal), program.syntax)}")
    return "\n".join(lines) + "\n"


def read_annotations(text: str, name: str, program: Program) -> Annotations:
    facts = list(read_terms(text, file=name))
    header = arguments(facts[0][0], "annotations", 3) if facts else None
    if header is None:
        raise LpeError(f"{name} is not a file of annotations: write one with lpe annotate -o")
    if type(header[0]) is not Int or not 1 <= header[0].value <= FORMAT:
        formats = f"{write_term(header[0])}, and this lpe reads 1 to {FORMAT}"
        raise LpeError(f"{name} has format {formats}")
    if header[0] == Int(1):
        program, fits = _as_in_format_1(program, header[2])
    else:
        fits = header[2] is Atom(_fingerprint(program))
    if not fits:
        raise LpeError(f"{name} was made for other clauses than these: run lpe annotate again")
    # These change the variants, so a file gets the analysis that it was written from.
    patience = math.inf if header[0] == Int(1) else PATIENCE
    shares_tails = header[0] not in (Int(1), Int(2))
    patterns = [read_pattern(header[1], program)]
    annotations = analyze_forms(Forms(Database(program)), patterns, patience, shares_tails)
    annotations.format = header[0].value
    variants: dict[Term, PredicateVariant] = {
        Int(each.number): each for each in _editable(annotations)
    }
    if header[0] != Int(FORMAT):
        variants = _as_numbered(variants, [fact for fact, _ in facts])
    calls = {number: _calls(variant) for number, variant in variants.items()}
    edited: dict[Note, str] = {}
    for fact, position in facts[1:]:
        args = arguments(fact, "filter", 2) or arguments(fact, "call", 4)
        try:
            if args is None:
                raise LpeError("expected filter/2 or call/4")
            if args[0] not in variants:
                raise LpeError(f"there is no variant {write_term(args[0])}")
            if len(args) == 2:
                _set_filter(variants[args[0]], args[1])
            elif note := _set_action(variants[args[0]], calls[args[0]], *args[1:]):
                edited[note] = str(position)
        except LpeError as error:
            raise LpeError(f"{position}: {error}") from None
    for group in termination.recursions(annotations):
        if notes := [note for loop in termination.unsafe_loops(group) for note in loop.notes]:
            note = next((note for note in notes if note in edited), notes[0])
            raise LpeError(
                f"{edited.get(note, name)}: unfolding this call in {place(note.template)}, might "
                "never end, since no known argument shrinks and static data does not stop it"
            )
    return annotations


def _as_numbered(
    variants: dict[Term, PredicateVariant], facts: list[Term]
) -> dict[Term, PredicateVariant]:
    """The numbers also count the variants of libraries, whose definitions differ between releases.
    A file that has a filter for each of the program's own still gives their order."""
    filters = filter(None, (arguments(fact, "filter", 2) for fact in facts))
    numbers = sorted({number.value for number, _ in filters if type(number) is Int})
    if len(numbers) != len(variants):
        return variants
    return dict(zip(map(Int, numbers), variants.values(), strict=True))


def carry_over(edited: Annotations, other: Annotations) -> None:
    """Gives another analysis of the program the edits that leave more to run time."""
    variants = {(variant.key, variant.pattern): variant for variant in edited.variants}
    for variant in other.variants:
        variant.filter = variants.get((variant.key, variant.pattern), variant).filter
    actions = {
        (caller.key, note.template.rule.number, callee.key): note.action
        for caller, note, callee in edited.calls()
        if note.why == _EDITED and note.action != "unfold"
    }
    for caller, note, callee in other.calls():
        if action := actions.get((caller.key, note.template.rule.number, callee.key)):
            note.action, callee.watched = action, True


def _set_action(
    variant: PredicateVariant,
    calls: dict[tuple[int, int], Note],
    clause: Term,
    number: Term,
    name: Term,
) -> Note | None:
    """Gives the note if it has changed."""
    note = None
    if type(clause) is Int and type(number) is Int:
        note = calls.get((clause.value, number.value))
    if note is None or note.callee is None:
        where = f"goal {write_term(number)} of clause {write_term(clause)}"
        raise LpeError(f"{where} of {variant.shown()} is not a call that can be annotated")
    if name not in _ACTIONS:
        raise LpeError(f"{write_term(name)} is no action: write evaluate, unfold, memo or keep")
    if _ACTIONS[name] == note.action:
        return None
    if _ACTIONS[name] == "evaluate":
        raise LpeError(
            f"{note.callee.shown()} cannot be evaluated: it needs run-time data, or has effects"
        )
    note.action, note.why = _ACTIONS[name], _EDITED
    note.callee.watched |= note.action == "memo"
    return note


def _set_filter(variant: PredicateVariant, term: Term) -> None:
    name, arity = plain_name(variant.key[0]), variant.key[1]
    # Format 1 has `module_name` for a private predicate whose name another module uses too.
    names = name, f"{split_name(variant.key[0])[0]}_{name}"
    if not isinstance(term, Atom | Struct) or term.name not in names or len(term.args) != arity:
        raise LpeError(f"variant {variant.number} is of {name}/{arity}")
    types = tuple(from_term(arg, "sdpf") for arg in term.args)
    for at, (new, old) in enumerate(zip(types, variant.pattern, strict=True)):
        if not _forgets(new, _plain(old)):
            why = f": {variant.why[at]}" if variant.why[at] else ""
            raise LpeError(
                f"argument {at + 1} of {name}/{arity} is {old}, and cannot be {new}{why}"
            )
    variant.filter = types


def _forgets(new: Type, old: Type) -> bool:
    """Whether the new type claims no more than the old."""
    if new in (DYNAMIC, old):
        return True
    if not is_known(old) or new.kind in ("s", "f"):
        return False
    if new.kind == "list":
        return _forgets(new.args[0], old.args[0] if old.kind == "list" else old)
    return all(map(_forgets, new.args, parts_of(old, new.name, len(new.args))))


def _plain(type_: Type) -> Type:
    """Without the names of closures, which are not types."""
    return STATIC if is_static(type_) else type_._replace(args=tuple(map(_plain, type_.args)))


def _editable(annotations: Annotations) -> list[PredicateVariant]:
    return [each for each in annotations.variants if annotations.forms.database.is_users(each.key)]


def _calls(variant: PredicateVariant) -> dict[tuple[int, int], Note]:
    """By the numbers of the clause and of the goal."""
    return {
        (template.rule.number, number): note
        for template in variant.templates
        for number, literal in enumerate(template.literals, 1)
        if (note := variant.notes.get(literal)) and note.callee is not None
    }


def _fingerprint(program: Program) -> str:
    """Comments and layout may change."""
    modules = (module for module in program.modules.read.values() if module.name != program.home)
    items = [*program.items, *(item for module in modules for item in module.items)]
    clauses = [replace(item, implicit=False) for item in items if isinstance(item, Clause)]
    return sha256(write_program(clauses).encode()).hexdigest()[:16]


def _as_in_format_1(program: Program, fingerprint: Term) -> tuple[Program, bool]:
    """Format 1 numbers the variants of a program whose libraries and macros are not looked into.
    Gives that program, and whether the fingerprint may be its own."""
    plain = parse_program(program.text, str(program.path or "<text>"), program.path)
    plain.modules.prolog.missing = False
    plain.modules.missed.clear()
    # It was taken with the modules merged, and with the keys of dicts in their written order.
    parts = subterms(plain.source)
    unsure = len(plain.files) > 1 or any(is_dict(t) or arguments(t, ":", 2) for t in parts)
    return plain, unsure or fingerprint is Atom(_fingerprint(plain))

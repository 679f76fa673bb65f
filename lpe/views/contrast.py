"""Why did it stop here? A goal beside its ancestor, with the embedding marked in both."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from lpe.engine.record import Alarm, Decision, Node
from lpe.terms import EmbeddingTest, Number, Struct, Term, Var, match, resolve, variables
from lpe.terms.embedding import Path, same_symbol
from lpe.views.diagram import Fact, Line, TextSpan
from lpe.views.terms import Occurrence, Printer

THIS_GOAL = "This goal"
WIDTH = 150
MOST_LOST = 8
LARGEST_WITNESS = 1500
"""In larger terms only the differences are marked."""
MOST_COMPARED = 5_000
MOST_MARKED = WIDTH // 3
"""No line has room for more differences."""


def stop_facts(printer: Printer, alarm: Alarm, atoms: Sequence[Term], why: str) -> list[Fact]:
    """The reason, under the heading `why`, and the ancestor that it speaks of."""
    facts = [Fact(why, sentence(alarm.reason))]
    if alarm.ancestor is None or alarm.rollback:  # After a rollback, this is the ancestor.
        return facts
    now = [resolve(atom, printer.bindings) for atom in atoms]
    with printer.aside():
        before, after, embedded = contrast(printer, alarm.ancestor.atoms, now)
    where = f" (node {alarm.ancestor.number})" if isinstance(alarm.ancestor, Node) else ""
    facts += Fact(f"Ancestor{where}", before), Fact(THIS_GOAL, after)
    if any(span.mark == "differs" for span in after):
        key = "Underlined: the ancestor, embedded. Bold: what is new."
        facts.append(Fact("", key if embedded else "Bold: where the two differ."))
    return facts


def decision_facts(printer: Printer, decision: Decision) -> list[Fact]:
    """The whistle behind a decision of global control, and the generalisation that followed."""
    if decision.alarm is None:
        return []
    with printer.aside():
        why = "Why it is left" if decision.kind == "close" else "Why the whistle blew"
        facts = stop_facts(printer, decision.alarm, decision.goal.atoms, why)
        if decision.general is None:
            return facts
        # The new goal has its own names, the same as in its box of the global tree.
        own = Printer(printer.syntax)
        general = own.part(decision.general.term)
        # A rollback is decided on a descendant, and generalises the ancestor.
        rolled_back = decision.node if decision.kind == "rollback" else None
        replaced = (rolled_back or decision).goal.term
        mark_differences(own, general, own.part(replaced))
        facts.append(Fact("Generalised to", own.conjunction(own.arguments(general), WIDTH)))
        image = match(decision.general.term, replaced) or {}
        lost = [(var, term) for var, term in image.items() if type(term) is not Var]
        for at, (var, term) in enumerate(lost[:MOST_LOST]):
            line = [TextSpan(own.name(var), "variable"), TextSpan(" was ", "muted")]
            facts.append(Fact("" if at else "Forgotten", line + printer.spans(term, 60)))
    return facts


def contrast(
    printer: Printer, first: Sequence[Term], second: Sequence[Term]
) -> tuple[Line, Line, bool]:
    """Two conjunctions, their differences marked, and whether the first embeds in the second."""
    small, large = Struct("", tuple(first)), Struct("", tuple(second))
    witness = None
    if small.size <= large.size <= LARGEST_WITNESS:
        shared = set(variables(large))

        def itself(a: Term, b: Term) -> bool:
            """The clearest embedding takes a variable to itself, where it can."""
            return a is b if type(a) is Var and a in shared else same_symbol(a, b)

        tries = (
            EmbeddingTest(each).witness(small, large) for each in (itself, same_symbol, _alike)
        )
        witness = next(filter(None, tries), None)
    left = printer.part(small, "embedded" if witness else "")
    right = printer.part(large, "differs" if witness else "")
    if witness:
        _mark_embedding(printer, left, right, witness)
    else:
        mark_differences(printer, left, right)
    before, after = (printer.conjunction(printer.arguments(s), WIDTH) for s in (left, right))
    return before, after, bool(witness)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def _alike(small: Term, large: Term) -> bool:
    """Orders for an open signature let one number stand for another."""
    return (isinstance(small, Number) and isinstance(large, Number)) or same_symbol(small, large)


def _mark_embedding(
    printer: Printer, left: Occurrence, right: Occurrence, witness: list[tuple[Path, Path]]
) -> None:
    def follow(part: Occurrence, path: Path) -> Occurrence:
        for position in path:
            part = printer.arguments(part)[position]
        return part

    pairs = [(follow(left, here), follow(right, there)) for here, there in witness]
    for a, b in pairs:
        printer.arguments(a), printer.arguments(b)
        a.mark = b.mark = "embedded" if same_symbol(a.term, b.term) else "differs"
    for a, b in pairs:
        if b.mark == "differs" or (b.parent is not None and b.parent.mark == "differs"):
            a.want()
            b.want()


def mark_differences(
    printer: Printer, left: Occurrence, right: Occurrence, mark: str = "differs"
) -> None:
    """Keeps in view the places where the two terms differ, other than in the names of variables."""
    pairs = [(left, right)]
    forth: dict[Term, Term] = {}
    back: dict[Term, Term] = {}
    marked = 0
    for a, b in islice(pairs, MOST_COMPARED):
        if a.term is b.term and a.term.ground:
            continue
        if type(a.term) is Var and type(b.term) is Var:
            partners = forth.setdefault(a.term, b.term), back.setdefault(b.term, a.term)
            if partners == (b.term, a.term):
                continue
        elif same_symbol(a.term, b.term):
            pairs += zip(printer.arguments(a), printer.arguments(b), strict=True)
            continue
        for part in a, b:
            part.mark = mark
            part.want()
        if (marked := marked + 1) == MOST_MARKED:
            break

"""Terms for the eye: shortened to a width, with readable variables and marks on single symbols."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import heappop, heappush
from itertools import count

from lpe.program.control import CONTROL, is_control
from lpe.program.library import plain_name
from lpe.syntax import Syntax, write_term
from lpe.syntax.tokens import SYMBOL_CHARS
from lpe.syntax.writer import quote_atom
from lpe.terms import CONS, NIL, Atom, Struct, Substitution, Term, Var
from lpe.views.diagram import COLUMNS, Line, TextSpan, wrapped

GAP = TextSpan("…", "muted")
LONGEST_SYMBOL = 32
MOST_ARGUMENTS = 16
LONGEST_APPROACH = 6
"""On the way to a part that must be seen, any more symbols than these are skipped."""


class Occurrence:
    """One occurrence of a subterm. It is `wanted` if it, or a part of it, must stay visible."""

    __slots__ = ("args", "mark", "open", "parent", "skips", "term", "wanted")

    def __init__(self, term: Term, parent: Occurrence | None, mark: str) -> None:
        self.term = term
        self.parent = parent
        self.mark = mark
        self.args: list[Occurrence] | None = None
        self.wanted = self.open = self.skips = False

    def want(self) -> None:
        part: Occurrence | None = self
        while part is not None and not part.wanted:
            part.wanted, part = True, part.parent


class Printer:
    """Writes terms under `bindings`, in time that depends on the width and not on the term.

    A variable keeps the name that it is first given, until `undo` goes back past that moment.
    """

    def __init__(self, syntax: Syntax, bindings: Substitution | None = None) -> None:
        self.syntax = syntax
        self.bindings: Substitution = {} if bindings is None else bindings
        self._names: dict[Var, tuple[str, str, int]] = {}
        self._taken: set[str] = set()
        self._next: dict[str, int] = {}
        self._written: dict[Term, str] = {}

    def mark(self) -> int:
        return len(self._names)

    def undo(self, mark: int) -> None:
        while len(self._names) > mark:
            name, stem, self._next[stem] = self._names.popitem()[1]
            self._taken.remove(name)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For terms from another moment: they are written as they are, and their names lapse."""
        bindings, self.bindings, mark = self.bindings, {}, self.mark()
        yield
        self.bindings = bindings
        self.undo(mark)

    def knows(self, var: Var) -> bool:
        return var in self._names

    def name(self, var: Var) -> str:
        if var not in self._names:
            name = var.name.lstrip("_")[:LONGEST_SYMBOL]
            name = name if name[:1].isupper() else ""
            stem = name.rstrip("0123456789")
            number = first = self._next.get(stem, 0)
            while not name or name in self._taken:
                letter = chr(ord("A") + number % 26) + str(number // 26 or "")
                number += 1
                name = f"{stem}{number}" if stem else letter
            self._next[stem] = number
            self._names[var] = name, stem, first
            self._taken.add(name)
        return self._names[var][0]

    def part(self, term: Term, mark: str = "", parent: Occurrence | None = None) -> Occurrence:
        while type(term) is Var and term in self.bindings:
            term = self.bindings[term]
        return Occurrence(term, parent, mark)

    def arguments(self, part: Occurrence) -> list[Occurrence]:
        if part.args is None:
            terms = part.term.args if type(part.term) is Struct else ()
            part.args = [self.part(term, part.mark, part) for term in terms]
        return part.args

    def spans(self, term: Term | Occurrence, width: int, priority: int = 999) -> Line:
        """About `width` characters, with the deepest and least wanted parts left out."""
        part = term if isinstance(term, Occurrence) else self.part(term)
        self._open(part, width)
        line: Line = []
        self._write(part, priority, line)
        return line

    def conjunction(self, parts: Sequence[Occurrence], width: int) -> Line:
        line: Line = []
        for part in parts:
            line += [TextSpan(", ")] * bool(line) + self.spans(part, max(24, width // len(parts)))
        return line

    def goal(
        self, literals: Sequence[Occurrence], selected: range, more: bool = False
    ) -> list[Line]:
        """The lines of a box. Selected literals get more room; a literal is broken last of all."""
        lines: list[Line] = []
        room = 0
        for at, literal in enumerate(literals):
            if len(lines) >= 4 and at >= selected.stop:
                more = True
                break
            first = len(literals) == 1 or (at in selected and len(selected) < 3)
            rows = 1 + (first or literal.wanted) + (first and is_control(literal.term))
            spans = self.spans(
                literal, rows * (COLUMNS - 4) + 2, 1200 if len(literals) == 1 else 999
            )
            spans += [TextSpan(",")] * (more or at + 1 < len(literals))
            length = sum(len(span.text) for span in spans)
            if length < room and length <= COLUMNS:
                lines[-1] += [TextSpan(" "), *wrapped(spans)[0]]
                room -= length + 1
            else:
                lines += wrapped(spans)
                room = COLUMNS - length
        if more:
            lines[-1] += [TextSpan(" "), GAP]
        return lines

    def equations(self, pairs: Iterable[tuple[str, Term]], most: int = 3) -> list[Line]:
        """`X = f(Y), ...` on at most so many lines."""
        lines: list[Line] = []
        room = 0
        for name, value in pairs:
            if len(lines) == most and room < 12:
                lines[-1] += [TextSpan(", "), GAP]
                break
            width = room - 2 if len(lines) == most else COLUMNS - 6
            spans = [
                TextSpan(name, "variable"),
                TextSpan(" = "),
                *self.spans(value, width - len(name), 699),
            ]
            length = sum(len(span.text) for span in spans)
            if length + 2 <= room or len(lines) == most:
                lines[-1] += [TextSpan(", "), *spans]
                room -= length + 2
            else:
                lines.append(spans)
                room = COLUMNS - 8 - length
        return lines

    def _open(self, root: Occurrence, width: int) -> None:
        """Chooses the parts to show: the wanted ones, and then the others from the outside in."""
        order = count()
        heap = [(False, 0.0, next(order), root)]

        def offer(part: Occurrence, depth: float) -> None:
            heappush(heap, (not part.wanted, depth, next(order), part))

        while heap:
            _, depth, _, part = heappop(heap)
            if part.wanted:
                self._skip(part)
            args = self.arguments(part)[:MOST_ARGUMENTS]
            # `a-…` says little, so an operator comes with its constants and variables.
            tied = [a for a in args if type(a.term) is not Struct and self._is_infix(part.term)]
            cost = sum(self._cost(each.term) for each in (part, *tied))
            if cost > max(width, 1) and part is not root:
                continue
            width -= cost
            for each in part, *tied:
                each.open = True
            for at, arg in enumerate(args):
                # Nor is there any use in more of a list, after an element that had no room.
                if not arg.open and (at == 0 or arg.wanted or not _is_cell(part.term)):
                    offer(arg, depth + _distance(part.term, at, arg.term))
            cell = part.parent
            if part is not root and cell and cell.args and _is_cell(cell.term):
                head, tail = cell.args
                if part is head and not tail.wanted:
                    offer(tail, depth + 0.1)

    def _is_infix(self, term: Term) -> bool:
        return type(term) is Struct and len(term.args) == 2 and term.name in self.syntax.infix

    def _skip(self, part: Occurrence) -> None:
        chain = [part]
        while len(wanted := [a for a in chain[-1].args or () if a.wanted]) == 1:
            if chain[-1].mark == "differs":
                break
            chain += wanted
        if len(chain) > LONGEST_APPROACH + 3:
            assert chain[2].args is not None
            chain[2].args[chain[2].args.index(chain[3])] = chain[-2]
            chain[-2].skips = True

    def _cost(self, term: Term) -> int:
        """The characters that showing the outermost symbol adds to the gap that stood for it."""
        if type(term) is Var:
            return len(self._names[term][0] if term in self._names else term.name) - 1
        if type(term) is not Struct:
            return len(self._constant(term)) - 1
        if _is_cell(term):
            return 3
        arity = min(len(term.args), MOST_ARGUMENTS)
        if arity == 2 and (operator := self.syntax.infix.get(term.name)):
            return len(term.name) + (3 if operator.priority >= 700 else 1)
        return len(_clipped(plain_name(term.name))) + 3 * arity - 1

    def _constant(self, term: Term) -> str:
        if type(term) is Atom and term is not NIL:
            return _clipped(quote_atom(plain_name(term.name)))
        if term not in self._written:
            self._written[term] = _clipped(write_term(term, self.syntax))
        return self._written[term]

    def _write(self, part: Occurrence, priority: int, line: Line) -> None:
        term = part.term

        def put(text: str, style: str = "", owner: Occurrence = part) -> None:
            if line and line[-1].text[-1] in SYMBOL_CHARS and text[0] in SYMBOL_CHARS:
                line.append(TextSpan(" ", "", owner.mark))
            line.append(TextSpan(text, style, owner.mark))

        if not part.open or (self._is_infix(term) and not any(a.open for a in part.args or ())):
            return put(GAP.text, GAP.style)
        if part.skips:
            part.skips = False
            put("…(", GAP.style)
            self._write(part, 999, line)
            return put(")…", GAP.style)
        if type(term) is Var:
            return put(self.name(term), "variable")
        if type(term) is not Struct:
            operand = priority < 999 and type(term) is Atom and self.syntax.is_operator(term.name)
            return put(f"({self._constant(term)})" if operand else self._constant(term))
        args, name = self.arguments(part), quote_atom(plain_name(term.name))
        if _is_cell(term):
            cell = part
            while cell.open and _is_cell(cell.term):
                put("[" if cell is part else ", ", "", cell)
                if cell.skips:
                    put("…, ", GAP.style)
                last, (head, cell) = cell, self.arguments(cell)
                self._write(head, 999, line)
                if not head.open and not cell.open:
                    return put("]")
            if cell.term is not NIL:
                put(", " if _is_cell(cell.term) else "|", "", last)
                self._write(cell, 999, line)
            return put("]", "", cell if cell.term is NIL else part)
        if term.name == "{}" and len(args) == 1:
            put("{")
            self._write(args[0], 1200, line)
            return put("}")
        table = self.syntax.infix if len(args) == 2 else self.syntax.prefix
        operator = table.get(term.name) if 0 < len(args) < 3 else None
        if operator is None or (len(args) == 1 and name in "+-" and args[0].term.ground):
            put(f"{_clipped(name)}(")
            shown = args[:MOST_ARGUMENTS] if any(arg.open for arg in args) else args[:1]
            for at, arg in enumerate(shown):
                if at:
                    put(", ")
                self._write(arg, 999, line)
            return put(", …)" if len(args) > MOST_ARGUMENTS else ")")
        if operator.priority > priority:
            put("(")
        spaced = " " * (name[0] not in SYMBOL_CHARS or operator.priority >= 700)
        if len(args) == 2:
            self._write(args[0], operator.left, line)
            put(", " if term.name == "," else f"{spaced}{name}{spaced}")
        else:
            put(f"{name}{spaced}")
        self._write(args[-1], operator.right, line)
        if operator.priority > priority:
            put(")")


def _is_cell(term: Term) -> bool:
    return type(term) is Struct and term.name == CONS and len(term.args) == 2


def _distance(term: Term, position: int, argument: Term) -> float:
    """How much less an argument matters than the term around it."""
    assert type(term) is Struct
    if type(argument) is not Struct:
        return 0.1
    if (term.name, len(term.args)) in CONTROL:
        # The condition runs first, and the outline of the branches is worth more than their detail.
        nested = (argument.name, len(argument.args)) in CONTROL and argument.name != ","
        return 0.1 if position == 0 or nested else 1.2
    return 0.4 if _is_cell(term) else 1


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST_SYMBOL else f"{text[: LONGEST_SYMBOL - 8]}…{text[-7:]}"

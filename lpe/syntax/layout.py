"""Lays out a clause in the conventional way: a goal a line, and if-then-else in blocks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from lpe.errors import LpeError
from lpe.syntax.naming import distinct_names
from lpe.syntax.operators import DEFAULT, Syntax
from lpe.syntax.reader import MAX_NESTING
from lpe.syntax.singletons import lone_occurrences, lone_under_macros, occurrences
from lpe.syntax.tokens import SYMBOL_CHARS
from lpe.syntax.writer import COMMA, check_size, pieces
from lpe.terms import TRUE, Struct, Term, arguments

WIDTH = 79
_STEP = 4
_MAX_INDENT = 60  # Or the text of a deep term would grow with the square of its depth.
_BLOCKS = {";": 1100, "->": 1050, "*->": 1050}
_GOAL = 998
_OPEN, _CLOSE = ("(", "[", "{"), (")", "]", "}")
_VOID_CALL = re.compile(r"(?:\w+:)*_(?::.*)?")


def write_clause(term: Term, syntax: Syntax | None = None, exact: bool = False) -> str:
    """A fact, rule or directive that loads without warnings of singletons. It ends in ".\\n".

    A variable that is alone in its branch or negation is written `_`. With `exact` it gets a name
    such as `_1`, so that the text reads back as the very same term. So does one that a macro would
    leave alone.
    """
    check_size(term)
    if term.ground:
        return _Page(syntax or DEFAULT, iter(())).clause(term)
    every = list(zip(occurrences(term), lone_occurrences(term), strict=True))
    doubtful = lone_under_macros(term)
    if exact:
        counts = Counter(var for var, _ in every)
        doubtful += [var for var, lone in every if lone and counts[var] > 1]
    quiet = {var: f"_{at}" for at, var in enumerate(dict.fromkeys(doubtful), 1)}
    names = distinct_names(var for var, lone in every if not lone and var not in quiet)
    in_order = (quiet.get(var) or ("_" if lone else names[var]) for var, lone in every)
    return _Page(syntax or DEFAULT, in_order).clause(term)


class _Page:
    """The text so far, and the column where it ends."""

    def __init__(self, syntax: Syntax, names: Iterator[str]) -> None:
        self.syntax, self.names = syntax, names
        self.out: list[str] = []
        self.column = 0

    def clause(self, term: Term) -> str:
        if not self.has_usual_control():
            self.term(term, 1200)
        elif directive := arguments(term, ":-", 1):
            self.put(":- ")
            self.body(directive[0], 3, 1150)
        elif rule := arguments(term, ":-", 2) or arguments(term, "=>", 2):
            assert type(term) is Struct
            head, body = rule
            self.term(head, 1199)
            if body is not TRUE or term.name == "=>":
                self.put(f" {term.name}")
                self.new_line(_STEP)
                self.body(body, _STEP, _GOAL)
        else:
            self.term(term, 1199)
        text = "".join(self.out)
        return text + (" .\n" if text[-1] in SYMBOL_CHARS else ".\n")

    def has_usual_control(self) -> bool:
        """Whether the operators that the layout writes are as SWI-Prolog declares them."""
        infix, prefix = self.syntax.infix, self.syntax.prefix
        return self.syntax is DEFAULT or (
            all(infix.get(name) == DEFAULT.infix[name] for name in (":-", "=>", *_BLOCKS))
            and all(prefix.get(name) == DEFAULT.prefix[name] for name in (":-", "\\+"))
        )

    def put(self, text: str) -> None:
        self.out.append(text)
        self.column += len(text)

    def new_line(self, indent: int) -> None:
        self.column = min(indent, _MAX_INDENT)
        self.out.append("\n" + " " * self.column)

    def body(self, body: Term, indent: int, priority: int) -> None:
        # The stack holds text, line breaks (as their indent) and goals with the highest priority
        # of control construct that may stand there without a block of its own.
        stack: list[str | int | tuple[Term, int, int]] = [(body, indent, 1000)]
        while stack:
            top = stack.pop()
            if isinstance(top, str):
                self.put(top)
                continue
            if isinstance(top, int):
                self.new_line(top)
                continue
            goal, indent, limit = top
            own = _control_priority(goal)
            negated = arguments(goal, "\\+", 1)
            if negated:
                stack += (negated[0], indent + 3, 0), "\\+ "
            elif not own:
                self.term(
                    goal, priority if goal is body else min(limit or 900, _GOAL), is_goal=True
                )
            elif own > limit:
                stack += ")", indent, (goal, indent + _STEP, 1100), "(".ljust(_STEP)
            else:
                assert type(goal) is Struct
                left, right = goal.args
                stack.append((right, indent, 1000 if own == 1050 else own))
                if goal.name == ",":
                    stack += indent, ","
                else:
                    stack += goal.name.ljust(_STEP), indent - _STEP
                stack.append((left, indent, own - 1))

    def term(self, term: Term, priority: int, is_goal: bool = False) -> None:
        """Writes a term, and breaks the line before each argument that does not fit on it."""
        parts = pieces(term, self.syntax, lambda _: next(self.names), priority)
        text = "".join(parts)
        if is_goal and _VOID_CALL.fullmatch(text):
            text = f"call({text})"  # SWI-Prolog rejects the clause otherwise.
            parts = [text]
        if self.column + len(text) <= WIDTH:
            self.put(text)
            return
        widths = _widths_after_commas(parts)
        margin = self.column
        indents = [margin + _STEP]
        for i, part in enumerate(parts):
            if part == COMMA and self.column + widths[i] > WIDTH:
                self.put(",")
                self.new_line(indents[-1])
                continue
            self.put(part)
            if part in _OPEN:
                if len(indents) > MAX_NESTING:
                    raise LpeError(f"cannot write a term that nests more than {MAX_NESTING:,} deep")
                aligned = self.column <= margin + WIDTH // 2
                indents.append(self.column if aligned else indents[-1] + 2)
            elif part in _CLOSE:
                indents.pop()


def _control_priority(goal: Term) -> int:
    if type(goal) is Struct and len(goal.args) == 2:
        return 1000 if goal.name == "," else _BLOCKS.get(goal.name, 0)
    return 0


def _widths_after_commas(parts: list[str]) -> dict[int, int]:
    """For each comma, its width with that of the argument after it and what closes that."""
    widths = {}
    ends = [0]  # For each open bracket, where its current argument ends, counted from the right.
    offset = 0
    for i in reversed(range(len(parts))):
        part = parts[i]
        if part in _CLOSE:
            ends.append(offset)
        elif part in _OPEN:
            ends.pop()
        offset += len(part)
        if part == COMMA:
            widths[i] = offset - ends[-1] + 1
            ends[-1] = offset
    return widths

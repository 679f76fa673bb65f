"""Writes a program's items as one file that SWI-Prolog loads without new warnings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from lpe.program.clauses import Clause, Directive
from lpe.program.loading.collector import collector_paused
from lpe.program.loading.conditions import CONDITIONALS
from lpe.program.loading.directives import (
    directive,
    indicator_term,
    syntax_after,
    syntax_directives,
)
from lpe.program.loading.relocation import relocated
from lpe.program.program import Program, SourceTerm
from lpe.syntax import Position, Syntax, write_clause
from lpe.syntax.singletons import has_idle_test
from lpe.terms import Atom, CallableTerm, Indicator, String, Struct, Term, indicator, subterms

Item = Clause | Directive | Position | str
"""A string is a comment. A position has the source's text written up to there."""

_PLAIN_FLAGS = {
    "character_escapes": "true",
    "var_prefix": "false",
    "rational_syntax": "compatibility",
}
_REST_OF_LINE = re.compile(r"[ \t]*(?:%[^\n]*)?(?:\n|\Z)|[ \t]*")
_SHEBANG = re.compile(r"#![^\n]*\n?|")


@collector_paused()
def write_program(
    items: Iterable[Item], source: Program | None = None, folder: Path | None = None
) -> str:
    """The text of the items in order, for a file in `folder`. Without one, paths are absolute.

    With a `source`, that program's text is edited: its comments stay, and so does the layout of
    each term whose items are all there.
    """
    items = [item for item in items if not getattr(item, "implicit", False)]
    start = _after_header(items)
    items[start:start] = map(Directive, _against_warnings(items))
    page = _Output(source, folder)
    for span, group in groupby(items, page.span_of):
        page.add_all(list(group), span)
    page.copy_to(None)
    text = "".join(page.out).strip("\n") + "\n"
    if not text.isascii() and not text.startswith(":- encoding(utf8)."):
        text = write_clause(directive("encoding", Atom("utf8"))) + text
    return page.shebang + text


def _goal(item: Item) -> CallableTerm | None:
    goal = item.goal if isinstance(item, Directive) else None
    return goal if isinstance(goal, CallableTerm) else None


def _after_header(items: list[Item]) -> int:
    """The place after the module header, or else before the comment on the first item."""
    first = next((i for i, item in enumerate(items) if not isinstance(item, str)), 0)
    goal = _goal(items[first]) if items else None
    if goal and goal.name == "encoding":
        return first + 1 + _after_header(items[first + 1 :])
    if goal:
        return first + (goal.name == "module")
    return max(first - 1, 0)


def _against_warnings(items: list[Item]) -> list[Term]:
    """Directives that allow scattered clauses, and tests whose result the compiler knows."""
    finished: set[Indicator | None] = set()
    allowed: set[Indicator] = set()
    directives: list[Term] = []
    current, idle = None, False
    for item in items:
        if isinstance(item, Clause):
            key = indicator(item.head)
            if key != current:
                if key in finished and key not in allowed:
                    allowed.add(key)
                    directives.append(directive("discontiguous", indicator_term(key)))
                finished.add(key)
            current = key
        elif isinstance(item, Directive):
            goal = _goal(item)
            if goal is None:
                current = None
            elif goal.name in ("discontiguous", "multifile"):
                allowed.update(item.declares)
        idle = idle or (isinstance(item, Clause | Directive) and has_idle_test(item.term))
    if idle:
        directives.append(directive("style_check", Struct("-", (Atom("no_effect"),))))
    return directives


class _Output:
    """`wanted` is the syntax that the items' directives set. `actual` is in force in the text so
    far: it differs while a flag is switched, so that a clause can be written at all."""

    def __init__(self, source: Program | None, folder: Path | None) -> None:
        self.out: list[str] = []
        self.source, self.folder = source, folder
        self.wanted = self.actual = Syntax()
        self.before_if: list[Syntax] = []
        self.group: Indicator | str | None = None
        self.text = source.text if source else ""
        self.spans = {span.position: span for span in source.spans} if source else {}
        self.ahead = list(reversed(self.spans.values()))
        self.shebang = _matched(_SHEBANG, self.text, 0)
        self.copied = len(self.shebang)

    def span_of(self, item: Item) -> SourceTerm | None:
        place = item.position if isinstance(item, Clause | Directive) else item
        return self.spans.get(place) if isinstance(place, Position) else None

    def add_all(self, items: list[Item], span: SourceTerm | None) -> None:
        if span is not None and span.position.start >= self.copied:
            self.copy_to(span)
            if tuple(items) == span.items and all(map(self.stays, span.items)):
                self.use(self.wanted)
                self.put(self.text[self.copied : self.end_of(span)])
                self.copied, self.group = self.end_of(self.ahead.pop()), "source"
                for kept in span.items:
                    self.obey(kept)
                return
        for item in items:
            self.add(item)

    def stays(self, item: Clause | Directive) -> bool:
        return relocated(item, self.folder, self.source) == [item.term]

    def end_of(self, span: SourceTerm) -> int:
        """A remark on the rest of its line belongs to a term."""
        return span.position.end + len(_matched(_REST_OF_LINE, self.text, span.position.end))

    def copy_to(self, span: SourceTerm | None) -> None:
        """Copies what lies between the terms before this one."""
        self.use(self.wanted)
        while True:
            upcoming = self.ahead[-1] if self.ahead else None
            gap = self.text[self.copied : upcoming.position.start if upcoming else None]
            if gap.strip() and self.group not in ("source", None):
                self.end_paragraph()
            ended = self.out and (self.out[-1] == "\n" or self.out[-1].endswith("\n\n"))
            self.put(gap.lstrip("\n") if ended else gap)
            self.copied += len(gap)
            if gap.strip():  # A comment right above a term belongs to what takes its place.
                is_above = upcoming is span and span and span.position.end > span.position.start
                self.group = None if is_above else "source"
            if upcoming is span or upcoming is None:
                return
            self.copied = self.end_of(self.ahead.pop())

    def put(self, text: str) -> None:
        if text:
            self.out.append(text)

    def end_line(self) -> None:
        if self.out and not self.out[-1].endswith("\n"):
            self.out[-1] = self.out[-1].rstrip(" \t") + "\n"

    def end_paragraph(self) -> None:
        self.end_line()
        if self.out and self.out[-1] != "\n" and not self.out[-1].endswith("\n\n"):
            self.out.append("\n")

    def add(self, item: Item) -> None:
        self.end_line()
        if isinstance(item, Position):
            return
        if isinstance(item, str):
            if self.group is not None:
                self.end_paragraph()
            self.out += [f"% {line}".rstrip() + "\n" for line in item.splitlines()]
            self.group = "comment"
            return
        group = indicator(item.head) if isinstance(item, Clause) else "directive"
        beside = self.group == "source" and item.position is not None
        if self.group not in ("comment", None, group) and not beside:
            self.end_paragraph()
        self.group = "source" if item.position in self.spans else group
        for term in relocated(item, self.folder, self.source):
            self.use(self.readable(term))
            # What was in the source may be looked at by clause/2, so it keeps all its variables.
            self.put(write_clause(term, self.actual, exact=item.position is not None))
        self.obey(item)

    def obey(self, item: Clause | Directive) -> None:
        if goal := _goal(item):
            assert isinstance(item, Directive)
            self.actual = syntax_after(goal, self.actual)
            self.wanted = syntax_after(goal, self.wanted)
            if item.syntax:
                self.use(self.wanted)
                self.actual = self.wanted = item.syntax
            if indicator(goal) in CONDITIONALS:
                self.branch(goal.name)

    def readable(self, term: Term) -> Syntax:
        """The nearest syntax to the wanted one in which the term can be written."""
        syntax = self.wanted
        for flag, value in _PLAIN_FLAGS.items():
            if getattr(syntax, flag) != value:
                syntax = syntax.with_flag(flag, value)
        if "string" not in (syntax.double_quotes, syntax.back_quotes) and any(
            type(part) is String for part in subterms(term)
        ):
            syntax = syntax.with_flag("double_quotes", "string")
        return syntax

    def use(self, syntax: Syntax) -> None:
        if syntax is not self.actual:
            for change in syntax_directives(self.actual, syntax):
                self.end_line()
                self.put(write_clause(change))
            self.actual = syntax

    def branch(self, name: str) -> None:
        """After a branch that may not have been loaded, writes without the operators it set."""
        if name == "if":
            self.before_if.append(self.wanted)
        elif self.before_if:
            before = self.before_if.pop() if name == "endif" else self.before_if[-1]
            for _, kind, operator in list(self.wanted.operator_changes(before)):
                self.wanted = self.wanted.with_operator(0, kind, operator)
                self.actual = self.actual.with_operator(0, kind, operator)


def _matched(pattern: re.Pattern[str], text: str, at: int) -> str:
    found = pattern.match(text, at)
    assert found is not None
    return found[0]

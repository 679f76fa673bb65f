"""A program coloured by binding time, for terminals and notebooks, and the break-even plot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import TYPE_CHECKING

from lpe.offline.annotations import Annotations, PredicateVariant
from lpe.offline.forms import Fork, Form, Literal, Template
from lpe.offline.patterns import shown
from lpe.offline.payoff import BreakEven
from lpe.offline.types import DYNAMIC, FRESH, Type, is_static, needs_run_time, simplified
from lpe.syntax import shortened, variable_names
from lpe.syntax.singletons import occurrences
from lpe.syntax.writer import pieces
from lpe.terms import Struct, Term, variables
from lpe.views.theme import asset, palette

if TYPE_CHECKING:
    from rich.text import Text

    from lpe.views.charts import Plot

TextSpan = tuple[str, str]
"""Text, and the name of its colour in the palette, or none."""
Line = list[TextSpan]

MOST_FACTS = 6
_MARGIN = 12
_ACTION_INKS = {"evaluate": "green", "unfold": "blue", "memo": "variable", "keep": "red"}
_TERMINAL = {"green": "green", "blue": "blue", "variable": "magenta", "red": "red"}
_TERMINAL |= {"amber": "yellow", "muted": "dim", "": ""}
_LEGEND: Line = [
    ("% Variables: ", "muted"),
    ("static", "green"),
    (", ", "muted"),
    ("partly static", "amber"),
    (", ", "muted"),
    ("dynamic", "red"),
    (". Types: s known, d unknown, p partly known, f fresh.", "muted"),
]


def lines(annotations: Annotations) -> Iterator[Line]:
    """The program's own predicates, once for each variant."""
    yield [(f"% Binding times for {', '.join(map(shown, annotations.patterns))}", "muted")]
    yield _LEGEND
    for key, _ in annotations.patterns:
        if why := annotations.forms.database.why_kept(key):
            yield [(f"% {key[0]}/{key[1]} is {why}, so its calls stay as they are.", "muted")]
    for variant in _listed(annotations):
        yield []
        yield from _heading(variant)
        if annotations.forms.database.is_users(variant.key):
            facts = 0
            for template in variant.templates:
                facts += not template.literals
                if template.literals or facts <= MOST_FACTS:
                    yield from _AnnotatedSource(annotations, variant, template).clause()
            if facts > MOST_FACTS:
                yield [(f"{'':{_MARGIN}}% and {facts - MOST_FACTS:,} more facts", "muted")]


def _listed(annotations: Annotations) -> list[PredicateVariant]:
    """Those that the entry reaches, and one for each predicate that only a closure may name."""
    found = dict.fromkeys(annotations.roots)
    pending = list(found)
    while pending:
        callees = [note.callee for note in pending.pop().notes.values() if note.callee]
        pending += [callee for callee in callees if callee not in found]
        found |= dict.fromkeys(callees)
    keys = {variant.key for variant in found}
    found |= {v: None for key, v in annotations.general.items() if key not in keys}
    is_users = annotations.forms.database.is_users
    return [v for v in annotations.variants if v in found and (is_users(v.key) or v.loops)]


def _heading(variant: PredicateVariant) -> Iterator[Line]:
    title = f"% {variant.number}. {variant.shown()}"
    if variant.result is None:
        title += ", which never returns"
    elif variant.returned != tuple(map(simplified, variant.pattern)):
        title += f", which returns {variant.shown(variant.returned)}"
    if any(new == DYNAMIC != old for new, old in zip(variant.filter, variant.pattern, strict=True)):
        title += f", memoised as {variant.shown(variant.filter)}"
    yield [(title, "")]
    reasons: dict[str, list[str]] = {}
    for at, type_ in enumerate(variant.pattern):
        if needs_run_time(type_) and variant.why[at]:
            reasons.setdefault(variant.why[at], []).append(f"argument {at + 1}")
        elif variant.result and needs_run_time(variant.result[at]) and variant.result_why[at]:
            reasons.setdefault(variant.result_why[at], []).append(f"result {at + 1}")
    for why, subjects in reasons.items():
        yield [(f"%    {', '.join(subjects)}: {why}", "muted")]


class _AnnotatedSource:
    def __init__(
        self, annotations: Annotations, variant: PredicateVariant, template: Template
    ) -> None:
        self.annotations = annotations
        self.variant = variant
        self.template = template
        terms = template.rule.head, *(literal.goal for literal in template.literals)
        whole = Struct("", terms)
        uses = Counter(occurrences(whole))
        self.names = {
            var: "_" if var.name == "_" and uses[var] == 1 else name
            for var, name in variable_names(whole).items()
        }
        self.rows: list[tuple[TextSpan, Line, str]] = []

    def clause(self) -> Iterator[Line]:
        guard, rest = self.template.body
        self._add(self._term(self.template.rule.head, 1199))
        if guard is not None or rest:
            self._append(" :-")
            self._body([*(guard or ()), *([] if guard is None else [None]), *rest], "    ", "    ")
        self._append(".")
        for (action, ink), spans, why in self.rows:
            yield [(f"{action:{_MARGIN}}", ink), *spans, *([(f"  % {why}", "muted")] * bool(why))]

    def _body(self, forms: list[Form | None], first: str, indent: str) -> None:
        """None is the cut after a guard. `first` starts the first line."""
        if not forms:
            self._add([(f"{first}true", "")])
        for at, form in enumerate(forms):
            start = indent if at else first
            if at:
                self._append(",")
            if isinstance(form, Literal):
                self._literal(form, start)
            elif isinstance(form, Fork):
                self._choice(form, start, indent)
            else:
                self._add([(f"{start}!", "")])

    def _choice(self, choice: Fork, start: str, indent: str) -> None:
        for at, (guard, rest) in enumerate(choice.alternatives):
            lead = f"{indent};   " if at else f"{start}(   "
            if guard is not None:
                self._body([*guard], lead, f"{indent}    ")
                lead = indent + ("*-> " if choice.soft else "->  ")
            self._body([*rest], lead, f"{indent}    ")
        split = choice in self.annotations.splits
        self._add([(f"{indent})", "")], why="what follows is copied into each branch" * split)

    def _literal(self, literal: Literal, start: str) -> None:
        spans = [(start, ""), *self._term(literal.goal, 999)]
        if (note := self.variant.notes.get(literal)) is None:
            return self._add(spans)
        action = f"{note.action} {note.callee.number}" if note.callee else note.action
        told = note.action == "memo" or note.why not in self.variant.why
        self._add(spans, (action, _ACTION_INKS[note.action]), note.why * told)

    def _term(self, term: Term, priority: int) -> Line:
        types = self.variant.variables
        inks = {self.names[var]: _ink(types.get(var, FRESH)) for var in variables(term)}
        inks.pop("_", None)
        term = shortened(term) if term.size > 60 else term
        syntax = self.annotations.program.syntax
        parts = pieces(term, syntax, lambda var: self.names.get(var, var.name), priority)
        return [(part, inks.get(part.strip(), "")) for part in parts]

    def _add(self, spans: Line, action: TextSpan = ("", ""), why: str = "") -> None:
        self.rows.append((action, spans, why))

    def _append(self, text: str) -> None:
        self.rows[-1][1].append((text, ""))


def _ink(type_: Type) -> str:
    if type_ == FRESH:
        return ""
    return "green" if is_static(type_) else "red" if type_ == DYNAMIC else "amber"


def as_text(annotations: Annotations) -> str:
    return "".join("".join(text for text, _ in line) + "\n" for line in lines(annotations))


def for_terminal(annotations: Annotations) -> Text:
    from rich.text import Text

    spans = (span for line in lines(annotations) for span in (*line, ("\n", "")))
    return Text.assemble(*((text, _TERMINAL[ink]) for text, ink in spans))


def as_html(annotations: Annotations) -> str:
    from lpe.views.highlighting import coloured

    rows = ("".join(coloured(text, ink) for text, ink in line) for line in lines(annotations))
    return asset("source.html").strip().format(code="\n".join(rows))


def break_even_plot(results: Mapping[str, BreakEven]) -> Plot:
    """Total time over the original's, by the number of runs. Specialising pays below 1."""
    from lpe.views.charts import Plot

    inks = palette("light")
    plot = Plot((7.5, 4), layout="constrained")
    axes = plot.subplots()
    last = 30 * max((result.runs or 1 for result in results.values()), default=1)
    runs = [last ** (step / 200) for step in range(201)]
    axes.axhline(1, color=inks["muted"], linewidth=1, label="the original")
    for (name, result), style in zip(results.items(), cycle(["-", "--"])):
        totals = [(result.preparation / n + result.specialized) / result.original for n in runs]
        pays = f"pays from run {result.runs:,}" if result.runs else "never pays"
        (curve,) = axes.plot(runs, totals, style, label=f"{name}: {pays}".replace("$", r"\$"))
        if result.runs:
            crossing = result.preparation / (result.original - result.specialized)
            axes.plot(max(crossing, 1), 1, "o", color=curve.get_color())
    axes.set(xscale="log", yscale="log", xlabel="runs", ylabel="total time, over the original's")
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    return plot

"""How programs, residuals and checks show themselves in a notebook."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lpe.program.program import Program
    from lpe.swi import Report

STAGES = (
    "atoms", "trees", "resultants", "closedness", "independence", "renaming", "renamed", "filtered",
)  # fmt: skip
"""Those of a classical partial deduction, in order."""
_VERDICTS = {"same": ("✓", "green"), "different": ("✗", "red"), "inconclusive": ("?", "amber")}


def register_formatters() -> None:
    """Teaches IPython the classes of the lower layers, by name, so that none is imported yet."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    if shell is None or shell.display_formatter is None:
        return
    formatters = shell.display_formatter.formatters
    for module, name, html, text in (
        ("lpe.program.program", "Program", program_html, lambda program: program.text),
        ("lpe.swi.report", "Report", report_html, str),
    ):
        formatters["text/html"].for_type_by_name(module, name, html)
        formatters["text/plain"].for_type_by_name(
            module, name, lambda value, printer, cycle, text=text: printer.text(text(value))
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def program_html(program: Program) -> str:
    from lpe.views.highlighting import highlight

    return highlight(program.text)


def summary(figures: dict[str, Any]) -> str:
    """A specialisation's figures in one line."""
    if figures["kept_original"]:
        return f"The original program was kept: {figures['kept_original']}."
    nouns = {"clauses": "clause", "predicates": "predicate", "steps": "step"}
    clauses, predicates, steps = (counted(figures[key], noun) for key, noun in nouns.items())
    generalizations = counted(figures["generalizations"], "generalisation")
    text = f"{clauses} in {predicates}, from {steps} and {generalizations}."
    if figures["status"] == "budget":
        text += " The budget ran out, so some goals call the original."
    return text


def residual_html(residual: str, figures: dict[str, Any]) -> str:
    from lpe.views.highlighting import coloured, highlight

    return card(f"<b>Residual</b> · {coloured(summary(figures), 'muted')}", highlight(residual))


def report_html(report: Report) -> str:
    from lpe.views.highlighting import coloured
    from lpe.views.theme import asset

    sign, ink = _VERDICTS[report.verdict]
    heading = (
        f"<b>{coloured(f'{sign} {report.verdict.capitalize()}', ink)}</b> · {escape(report.reason)}"
    )
    rows = []
    for line in str(report).removeprefix(f"{report.verdict}: {report.reason}").splitlines()[1:]:
        name, colon, value = line.partition(":")
        name, value = (name.strip(), escape(value.strip())) if colon else ("", escape(line))
        if line.startswith(" ") and colon:
            value = f"<code>{value}</code>"
        else:
            value = value.replace("-&gt;", "→")
        rows.append(asset("row.html").format(name=escape(name), value=value))
    return card(heading, "".join(rows))


def card(heading: str, body: str) -> str:
    """Both are HTML."""
    from lpe.views.theme import asset

    return asset("card.html").format(heading=heading, body=body)

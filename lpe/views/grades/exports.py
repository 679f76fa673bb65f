"""Results as CSV and as LaTeX. Names from users stay text in both."""

from __future__ import annotations

import csv
import io

from lpe.grading.results import COLUMNS, Results
from lpe.grading.tables import matrix_table, means_table, ranking_table, title_of

_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the end of a line or a rule, these two would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "\n": " ",
    "\r": " ",
}


def as_csv(results: Results) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\r\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_inert, record.values()) for record in results.records())
    return out.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def as_latex(results: Results, measure: str = "score") -> str:
    """The ranking, the means and the matrix, as tabulars for the package booktabs."""
    notes = [f"{key}: {value}" for key, value in results.conditions().items()]
    lines = [f"% {' '.join(note.split())}" for note in [*notes, str(results.scoring)]]
    for title, table in [
        ("ranking", ranking_table(results)),
        ("geometric means", means_table(results)),
        (title_of(measure), matrix_table(results, measure)),
    ]:
        header, *body = (
            " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in line) + r" \\"
            for line in table.lines
        )
        if table.footer:
            body.insert(len(table.body), r"\midrule")
        lines += ["", f"% {title}", rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}"]
        lines += [r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"

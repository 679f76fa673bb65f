"""The HTML report: one file, with no script and no outside request."""

from __future__ import annotations

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from lpe.grading import tables
from lpe.grading.feedback import feedback
from lpe.grading.results import COLUMNS, Results

_TEMPLATES = Environment(
    loader=PackageLoader("lpe.views.grades", "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def summary(results: Results) -> str:
    """The ranking and the scores, as a fragment for a notebook."""
    return _render("summary.html", results)


def page(results: Results) -> str:
    from lpe.views.grades import plots

    drawn = {
        "heat_map": plots.heat_map(results, "inference_speedup"),
        "pareto": plots.speed_against_size(results),
        "cactus": plots.cactus(results),
    }
    rows = [
        [tables.TableEntry(v if isinstance(v, str) else tables.figure(v)) for v in record.values()]
        for record in results.records()
    ]
    return _render(
        "report.html",
        results,
        images={name: base64.b64encode(p.image("svg")).decode() for name, p in drawn.items()},
        rows=tables.Table([column.replace("_", " ") for column in COLUMNS], rows),
    )


def _render(template: str, results: Results, **more: object) -> str:
    return _TEMPLATES.get_template(template).render(
        results=results,
        ranking=tables.ranking_table(results),
        means=tables.means_table(results),
        scores=tables.matrix_table(results),
        feedback=feedback(results.rows, results.scoring, results.terminations),
        **more,
    )

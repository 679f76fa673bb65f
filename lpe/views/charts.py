"""The figure that every chart is drawn on."""

from __future__ import annotations

import io

import matplotlib
from matplotlib.figure import Figure


class Plot(Figure):
    """A figure that shows itself in a notebook, without pyplot and its global state."""

    def image(self, kind: str) -> bytes:
        """The same bytes for the same figure; `kind` is png, svg or pdf."""
        out = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        with matplotlib.rc_context({"svg.hashsalt": "lpe", "pdf.fonttype": 42}):
            self.savefig(out, format=kind, dpi=110, metadata=undated)
        return out.getvalue()

    def _repr_png_(self) -> bytes:
        return self.image("png")

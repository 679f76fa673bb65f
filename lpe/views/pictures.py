"""Trees as PNG images inside a notebook."""

from __future__ import annotations

from base64 import b64encode
from html import escape

from lpe.views.diagram import Vertex
from lpe.views.drawing import Drawing, overview
from lpe.views.theme import asset


def picture(vertices: list[Vertex], title: str) -> tuple[str, str]:
    """An `<img>` element that even an untrusted notebook shows, and its PNG in base 64."""
    png = png_of(overview(vertices))
    return asset("picture.html").format(title=escape(title), png=png), png


def png_of(drawing: Drawing) -> str:
    from lpe.views.plotting import render

    return b64encode(render(drawing, "png", "light", scale=1)).decode()

"""A drawing as SVG."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, tostring

from lpe.views.drawing import Drawing, Rectangle, Stroke
from lpe.views.layout import Point
from lpe.views.theme import Look, asset, palette

MONOSPACE = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
SANS = "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"
CELL = 900
"""About the width of a notebook's cell."""


def to_svg(drawing: Drawing, title: str, theme: str) -> str:
    """With the theme `auto` the picture is light, unless the page that shows it is dark, and
    no wider than that page."""
    colours = palette("light" if theme == "auto" else theme)
    bounds = drawing.left, drawing.top, drawing.width, drawing.height
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    root.attrib |= {
        "width": _number(drawing.width),
        "height": _number(drawing.height),
        "viewBox": " ".join(map(_number, bounds)),
        "font-family": MONOSPACE,
        "xml:space": "preserve",
    }
    if theme == "auto" and drawing.width > CELL:  # With no size of its own, it takes the cell's.
        del root.attrib["width"], root.attrib["height"]
    SubElement(root, "title").text = title
    if theme == "auto":
        rules = (
            f'[{paint}="{colours[name]}"]{{{paint}:{dark}}}'
            for name, dark in palette("dark").items()
            for paint in ("fill", "stroke")
        )
        SubElement(root, "style").text = asset("svg.css").replace("/* rules */", "".join(rules))

    def paint(look: Look) -> dict[str, str]:
        attributes = {"fill": colours.get(look.fill, "none")}
        if look.stroke:
            attributes |= {"stroke": colours[look.stroke], "stroke-width": _number(look.weight)}
        return attributes | ({"stroke-dasharray": "4 3"} if look.dashed else {})

    for shape in (Rectangle(*bounds, Look("", "", "paper")), *drawing.shapes):
        if isinstance(shape, Rectangle):
            sizes = map(_number, (*shape[:4], shape.look.radius))
            place = dict(zip(("x", "y", "width", "height", "rx"), sizes, strict=True))
            SubElement(root, "rect", place | paint(shape.look))
        elif isinstance(shape, Stroke):
            moves = (" LQ"[len(each)] + " ".join(map(_point, each)) for each in shape.segments)
            SubElement(root, "path", paint(shape.look), d=f"M{_point(shape.start)}{''.join(moves)}")
        else:
            text = SubElement(root, "text", x=_number(shape.x), y=_number(shape.y))
            text.text = shape.text
            text.attrib |= {"font-size": _number(shape.size), "fill": colours[shape.ink]}
            if shape.width:  # Whatever font the reader has, the marks stay under their text.
                text.set("textLength", _number(shape.width))
            else:
                text.attrib |= {"text-anchor": "middle", "font-family": SANS}
    return tostring(root, encoding="unicode") + "\n"


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _point(point: Point) -> str:
    return f"{_number(point[0])},{_number(point[1])}"

"""A tree that can show, plot and save itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpe.errors import LpeError
from lpe.files import AnyPath, write_atomically
from lpe.views import exports
from lpe.views.diagram import Vertex, top
from lpe.views.drawing import Drawing, overview
from lpe.views.pictures import png_of
from lpe.views.svg import to_svg

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lpe.views.scene import Scene
    from lpe.views.widgets.explorer import Explorer

FORMATS = ("svg", "png", "pdf", "dot", "tex", "txt", "html")


def format_of(path: AnyPath) -> str:
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in FORMATS:
        endings = ", ".join(f".{each}" for each in FORMATS)
        raise LpeError(
            f"cannot tell what to write to {path}: its name must end in one of {endings}"
        )
    return form


class Tree:
    """An SLD tree or a global tree. In a notebook it shows as a picture, and `str` gives text.

    `scene` makes what the explorer shows. `inputs` are the
    program's files, which `save` will not overwrite.
    """

    def __init__(
        self,
        vertices: list[Vertex],
        title: str,
        inputs: Sequence[AnyPath | None],
        scene: Callable[[], Scene],
    ) -> None:
        self.vertices = vertices
        self.title = title
        self._inputs = inputs
        self._scene = scene

    def __len__(self) -> int:
        return len(self.vertices)

    def __str__(self) -> str:
        return exports.to_text(self.vertices)

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self):,} nodes>"

    def top(self, nodes: int = 60, leaves: int = 8) -> Tree:
        """The part nearest the root, with a count of the nodes left out below each branch."""
        return Tree(top(self.vertices, nodes, leaves), self.title, self._inputs, self._scene)

    def svg(self, theme: str = "light") -> str:
        """`theme` is light, dark, or auto to follow the page that shows the picture."""
        return to_svg(Drawing(self.vertices), self.title, theme)

    def dot(self, theme: str = "light") -> str:
        return exports.to_dot(self.vertices, theme)

    def latex(self, theme: str = "light") -> str:
        return exports.to_latex(Drawing(self.vertices), theme)

    def html(self, theme: str | None = None) -> str:
        """The explorer, as one page that needs nothing else. With no theme, it has the reader's."""
        return self._scene().page(theme)

    def plot(self, ax: Axes | None = None, theme: str = "light") -> Axes:
        """Draws the tree with matplotlib: on `ax`, or else on a new figure of the right size."""
        from lpe.views import plotting

        drawing = Drawing(self.vertices)
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=plotting.figure_size(drawing, 30)).add_axes((0, 0, 1, 1))
        plotting.draw(drawing, ax, theme)
        return ax

    def save(self, path: AnyPath, theme: str | None = None) -> None:
        """The file's ending picks the format: .svg, .png, .pdf, .dot, .tex, .txt or .html."""
        form = format_of(path)
        content: str | bytes
        if form in ("png", "pdf"):
            from lpe.views.plotting import render

            content = render(Drawing(self.vertices), form, theme or "light")
        elif form in ("txt", "html"):
            content = str(self) if form == "txt" else self.html(theme)
        else:
            content = {"svg": self.svg, "dot": self.dot, "tex": self.latex}[form](theme or "light")
        write_atomically(path, content, self._inputs)

    def explore(self, height: int = 460) -> Explorer:
        """A widget to pan, zoom, collapse and question the tree."""
        from lpe.views.widgets.explorer import Explorer

        return Explorer(self._scene(), height=height)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """SVG, and a PNG for the places that will not show it, such as an untrusted notebook."""
        drawing = overview(self.vertices)
        svg = to_svg(drawing, self.title, "auto")
        return {"text/plain": repr(self), "image/svg+xml": svg, "image/png": png_of(drawing)}

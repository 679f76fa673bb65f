"""What stands in for a widget when no kernel is behind it.

A widget's output is only the number of a model in the kernel. So a second output follows it, with
a still of the widget, which a style sheet hides for as long as the widget is alive.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from IPython.display import publish_display_data

from lpe.views.highlighting import coloured, line
from lpe.views.theme import template

GONE = "No kernel is behind this widget, so this is how it last stood. Run the cell to use it."


class Still(NamedTuple):
    """`png` is in base 64, for viewers that show no HTML."""

    html: str
    png: str | None = None


class Lasting:
    """For a widget class, which gives `still`, and calls `changed` when that would differ."""

    model_id: str
    _displayed = False

    def still(self) -> Still:
        raise NotImplementedError

    def changed(self) -> None:
        if self._displayed:
            self._publish_still(update=True)

    def _ipython_display_(self: Any) -> None:
        self.add_class(f"lpe-live-{self.model_id}")
        bundle = self._repr_mimebundle_()
        publish_display_data(bundle[0] if isinstance(bundle, tuple) else bundle)  # type: ignore[no-untyped-call]
        self._publish_still(update=False)
        self._displayed = True

    def _publish_still(self, update: bool) -> None:
        still = self.still()
        note = line(coloured(GONE, "muted"))
        bundle = {
            "text/plain": "",
            "text/html": template("still.html", ID=self.model_id, NOTE=note, BODY=still.html),
        }
        publish_display_data(  # type: ignore[no-untyped-call]
            bundle | ({"image/png": still.png} if still.png else {}),
            transient={"display_id": self.model_id},
            update=update,
        )

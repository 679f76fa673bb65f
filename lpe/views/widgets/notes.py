"""Lines of text among widgets."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import ipywidgets

from lpe.errors import LpeError
from lpe.views.highlighting import coloured
from lpe.views.theme import asset


def note(value: str = "") -> ipywidgets.HTML:
    widget = ipywidgets.HTML(value, layout=ipywidgets.Layout(margin="6px 2px"))
    widget.add_class("lpe-note")
    return widget


@contextmanager
def reporting(place: ipywidgets.HTML) -> Iterator[None]:
    """Shows what went wrong in the widget. From a callback, it would go only to Jupyter's log."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        place.value = asset("source.html").format(code=coloured(f"✗ {_cause(error)}", "red"))


def _cause(error: BaseException) -> str:
    if isinstance(error, LpeError | KeyboardInterrupt):
        return str(error) or "interrupted"
    # Most likely it is in the user's own strategy, so the last frame is theirs.
    return "".join(traceback.format_exception(error, limit=-1, chain=False)[1:]).strip()

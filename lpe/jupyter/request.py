"""What the front end says about the cell that is running."""

from __future__ import annotations

from IPython.core.getipython import get_ipython


def cell_id() -> str | None:
    """It stays the same when the cell is edited or moved. A console gives none."""
    metadata = getattr(get_ipython(), "parent_header", {}).get("metadata") or {}
    found: str | None = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    return found

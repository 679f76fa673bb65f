"""Runs notebooks, by default all in notebooks/, and stores them with their output.

.venv/bin/python scripts/store_notebooks.py [NOTEBOOK]...
"""

import os
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_output

from lpe.files import write_atomically

COURSE = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
IN_PLACE_OF_A_WIDGET = {"text/plain": "▶ Run this cell in JupyterLab for the live widget."}


def execute(notebook: nbformat.NotebookNode, folder: Path) -> nbformat.NotebookNode:
    """The notebook with new output, from a new kernel. An error in any cell is raised."""
    client = NotebookClient(
        notebook,
        timeout=600,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    # Plots belong in the notebook, whatever backend the caller's shell has chosen.
    client.execute(env={name: value for name, value in os.environ.items() if name != "MPLBACKEND"})
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        # A stored widget has no kernel behind it. Of the still that follows it the picture
        # will do, since a notebook from elsewhere is not trusted to run scripts.
        for widget, still in list(pairwise(cell.get("outputs", ()))):
            if WIDGET in widget.get("data", {}):
                cell.outputs.remove(widget)
                if "image/png" in still.data:
                    still.data = {"image/png": still.data["image/png"], "text/plain": "<Picture>"}
                    cell.outputs.append(new_output("display_data", IN_PLACE_OF_A_WIDGET))
    return notebook


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or COURSE:
        notebook = execute(nbformat.read(path, as_version=4), path.parent)
        write_atomically(path, nbformat.writes(notebook) + "\n")
        print(f"stored {path.name}")

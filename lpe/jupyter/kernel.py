"""The `lpe` kernel. It is built on IPython's, which knows how to show pictures and widgets."""

from __future__ import annotations

from contextlib import nullcontext
from importlib.metadata import version
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.utils.capture import capture_output
from traitlets import Type

from lpe.jupyter.completion import complete, describe
from lpe.jupyter.notebook import Notebook


class PrologShell(ZMQInteractiveShell):
    """IPython keeps the history and the count, but must not read the text: it would run a line such
    as `!.` in a shell."""

    def transform_cell(self, raw_cell: str) -> str:
        return f"get_ipython().kernel.run_prolog({raw_cell!r})" if raw_cell.strip() else ""

    @property
    def silent(self) -> bool:
        return bool(self.parent_header["content"].get("silent"))

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        if self.silent:
            self._last_traceback = stb  # For the reply alone.
        else:
            super()._showtraceback(etype, evalue, stb)  # type: ignore[no-untyped-call]


class PrologKernel(IPythonKernel):
    shell_class = Type(PrologShell)
    implementation = "lpe"
    implementation_version = version("lpe")
    banner = "lpe: SWI-Prolog, with a partial evaluator. %help lists the commands."
    language_info = {  # noqa: RUF012 - as in the base class.
        "name": "prolog",
        "mimetype": "text/x-prolog",
        "file_extension": ".pl",
        "pygments_lexer": "prolog",
        "codemirror_mode": "erlang",  # JupyterLab has no mode for Prolog.
    }
    help_links = [{"text": "SWI-Prolog manual", "url": "https://www.swi-prolog.org/pldoc/"}]  # noqa: RUF012

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)  # type: ignore[no-untyped-call]
        assert self.shell is not None
        self.notebook = Notebook(self.shell)

    def run_prolog(self, text: str) -> None:
        assert isinstance(self.shell, PrologShell)
        with capture_output() if self.shell.silent else nullcontext():
            self.notebook.run_cell(text)

    def do_history(  # type: ignore[override]
        self, hist_access_type: str, output: bool, raw: bool, **options: Any
    ) -> Any:
        """Always raw: what is not is the Python call that ran the cell."""
        return super().do_history(hist_access_type, output, True, **options)  # type: ignore[no-untyped-call]

    async def do_complete(self, code: str, cursor_pos: int) -> dict[str, Any]:
        start, matches = complete(code, cursor_pos, self.notebook.context)
        typed = [{"start": start, "end": cursor_pos, **match._asdict()} for match in matches]
        return {
            "status": "ok",
            "matches": [match.text for match in matches],
            "cursor_start": start,
            "cursor_end": cursor_pos,
            "metadata": {"_jupyter_types_experimental": typed},
        }

    async def do_inspect(
        self, code: str, cursor_pos: int, *args: Any, **kwargs: Any
    ) -> dict[str, Any]:
        text = describe(code, cursor_pos, self.notebook.context)
        data = {"text/plain": text} if text else {}
        return {"status": "ok", "found": bool(text), "data": data, "metadata": {}}

    async def do_is_complete(self, code: str) -> dict[str, str]:
        """In a console a query or a command ends the input, and clauses go on to a blank line."""
        last = code.rpartition("\n")[2].strip()
        asks = code.lstrip().startswith(("?-", ":-")) and last.endswith(".")
        if not last or asks or (code.startswith("%") and "\n" not in code):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": "" if last.endswith(".") else "    "}

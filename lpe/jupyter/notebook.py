"""What one kernel remembers of its Prolog cells, and the running of one."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from IPython.display import display

from lpe.errors import LpeError
from lpe.jupyter.commands import COMMANDS, run_command
from lpe.jupyter.context import CommandContext
from lpe.jupyter.request import cell_id
from lpe.jupyter.workspace import Workspace
from lpe.program.loading.files import MAX_BYTES, TOO_LARGE, plain_text
from lpe.program.program import Program
from lpe.views.display import register_formatters

show: Callable[[object], None] = display


class PrologError(LpeError):
    """IPython shows it as one message, without a Python traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"\x1b[31merror:\x1b[0m {self}"]


class Notebook:
    """The unnamed program, and those that `%%prolog NAME` has named.

    Only running counts. Front ends tell a kernel of deleted cells late, wrongly or not at all.
    """

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._was_prolog = False
        self.context = CommandContext(shell.user_ns)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        register_formatters()

    def run_cell(self, text: str, name: str = "") -> None:
        context, self._was_prolog = self.context, True
        with _reporting():
            if name and (not name.isidentifier() or keyword.iskeyword(name)):
                raise LpeError(f"{name} cannot name a program: it is no Python variable")
            if len(text) > MAX_BYTES:
                raise LpeError(f"the cell is too large: {TOO_LARGE}")
            workspace = context.programs.get(name) or Workspace()
            # A console gives cells no identity: there, only a new definition replaces an old one.
            key = cell_id() or text
            label = f"In[{self._shell.displayhook.prompt_count}]"
            cell = workspace.read(key, plain_text(text), label, COMMANDS)
            for other in context.programs.values():
                if other is not workspace:
                    other.forget(key)
            context.programs.pop(name, None)
            context.programs[name] = workspace
            if name:
                context.namespace[name] = workspace.program()
            for part in cell.parts:
                place = f"{cell.label}:{part.position.line}"
                if part.kind == "query":
                    workspace.ask(part.text, context.answers, place)
                elif part.kind == "command":
                    try:
                        result = run_command(part.text[1:], context, within=name)
                    except LpeError as error:
                        raise LpeError(f"{place}: {error}") from None
                    if result is not None:
                        show(result)

    def run_command(self, line: str) -> object:
        with _reporting():
            result = run_command(line, self.context)
            self._update_variables()
            return result

    def _before_cell(self, info: ExecutionInfo) -> None:
        self._was_prolog = False
        self.context.headings.drop(cell_id())
        self._update_variables()

    def _after_cell(self, result: ExecutionResult | None) -> None:
        # JupyterLab sends no blank cell, so one from another front end must not count either.
        ran = result and result.success and result.info and (result.info.raw_cell or "").strip()
        if ran and not self._was_prolog and (key := cell_id()):
            for workspace in self.context.programs.values():
                workspace.forget(key)  # It may have been a Prolog cell until now.
        self.context.headings.revise()

    def _update_variables(self) -> None:
        namespace = self.context.namespace
        for name, workspace in self.context.programs.items():
            if name and isinstance(namespace.get(name), Program):
                with suppress(LpeError):  # The next command on that program reports it.
                    namespace[name] = workspace.program()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except LpeError as error:
        raise PrologError(str(error)) from None
    except KeyboardInterrupt:
        raise PrologError("interrupted") from None

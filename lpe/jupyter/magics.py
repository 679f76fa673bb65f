"""`%load_ext lpe`: Prolog cells and the short commands in a Python notebook."""

from __future__ import annotations

from collections.abc import Callable

from IPython.core import completer
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand

from lpe.jupyter.commands import COMMANDS
from lpe.jupyter.completion import command_help, complete
from lpe.jupyter.notebook import Notebook


def load_ipython_extension(shell: InteractiveShell) -> None:
    notebook = Notebook(shell)

    def prolog(line: str, cell: str) -> None:
        """Clauses, `?- Queries.` and commands. `%%prolog NAME` is a program in that variable."""
        # The line of `%%prolog` counts, so that messages give the lines that the editor shows.
        notebook.run_cell(f"\n{cell}", line.strip())

    def line_magic(name: str) -> Callable[[str], object]:
        def magic(line: str) -> object:
            return notebook.run_command(f"{name} {line}")

        magic.__doc__ = command_help(name)
        return magic

    # IPython would otherwise take Prolog's {X} and $X for Python expressions.
    shell.register_magic_function(no_var_expand(prolog), "cell", "prolog")
    for name in COMMANDS:
        shell.register_magic_function(no_var_expand(line_magic(name)), "line", name)

    if hasattr(completer, "context_matcher"):  # Colab's IPython 7 has none.
        _complete_prolog(shell, notebook)


def _complete_prolog(shell: InteractiveShell, notebook: Notebook) -> None:
    @completer.context_matcher(identifier="lpe", priority=100)  # type: ignore[untyped-decorator]
    def matcher(context: completer.CompletionContext) -> completer.SimpleMatcherResult:
        lines = context.full_text.split("\n")
        in_cell = lines[0].startswith("%%prolog") and context.cursor_line > 0
        name, blank, _ = context.text_until_cursor.partition(" ")
        if not in_cell and not (blank and name[:1] == "%" and name[1:] in COMMANDS):
            return {"completions": []}
        cursor = (
            sum(len(line) + 1 for line in lines[: context.cursor_line]) + context.cursor_position
        )
        start, matches = complete(context.full_text, cursor, notebook.context)
        return {
            "completions": [completer.SimpleCompletion(m.text, type=m.type) for m in matches],
            "matched_fragment": context.full_text[start:cursor],
            "suppress": True,
        }

    shell.Completer.custom_matchers.append(matcher)

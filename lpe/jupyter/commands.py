"""The short commands: lines such as `%specialize GOAL` in a Prolog cell, and line magics."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import lpe
from lpe.api import options
from lpe.api.control import controlled, given_options, scripts
from lpe.errors import LpeError
from lpe.files import refuse_to_overwrite
from lpe.jupyter.context import CommandContext, Wish
from lpe.jupyter.toplevel import ask_once
from lpe.jupyter.workspace import names
from lpe.program.entries import entry_head
from lpe.program.goals import read_goal
from lpe.program.program import Program
from lpe.syntax import write_term
from lpe.terms import is_instance
from lpe.views.display import STAGES

if TYPE_CHECKING:
    from lpe.api.specialization import Specialization

_WORD = re.compile(r"""\s*((?:[^\s'"]|'[^']*'|"[^"]*")+)""")
_QUOTES = re.compile(r"""'([^']*)'|"([^"]*)\"""")


@click.group()
def commands() -> None:
    pass


COMMANDS = commands.commands


def run_command(line: str, context: CommandContext, within: str | None = None) -> object:
    """Options come first. The rest of the line is Prolog, and is taken as it is."""
    name, *rest = line.split(None, 1)
    name, context.within = name.removesuffix("."), within
    command = COMMANDS[name]
    try:
        with command.make_context(f"%{name}", _words(command, "".join(rest)), obj=context) as call:
            return command.invoke(call)
    except click.exceptions.Exit:
        return None
    except click.UsageError as error:
        raise LpeError(f"{error.format_message()} See %{name} --help.") from None


def _words(command: click.Command, text: str) -> list[str]:
    known = (param for param in command.params if isinstance(param, click.Option))
    with_value = {flag for option in known if not option.is_flag for flag in option.opts}
    words: list[str] = []
    at = 0
    while (word := _WORD.match(text, at)) and (word[1][0] == "-" or with_value & {*words[-1:]}):
        words.append(_QUOTES.sub(r"\1\2", word[1]))
        at = word.end()
    rest = text[at:].strip()
    if rest in ("", ".") and words:  # A full stop may end any command.
        words[-1] = words[-1].removesuffix(".")
    rest = rest.removesuffix(".") if re.fullmatch(r"\w*\.|In\[\d+]\.", rest) else rest
    return [*words, "--", rest.removeprefix("?-")] if rest else words


_program = click.option(
    "--program", "-p", metavar="NAME", help="A named program, in place of the cell's own."
)
_STRATEGY: dict[str, Any] = {
    "metavar": "STRATEGY",
    "help": "A preset, FILE.py:NAME, or a variable.",
}
_strategy = click.option("--strategy", "-s", default="default", **_STRATEGY)
_strategies = click.option("--strategy", "-s", "strategies", multiple=True, **_STRATEGY)


@commands.command()
@_program
@options.control
@options.fallback
@options.assume
@options.load
@options.output("Save the residual.")
@click.argument("goal")
@click.pass_obj
def specialize(
    context: CommandContext,
    /,
    goal: str,
    program: str | None,
    out: Path | None,
    fallback: bool,
    assume: str | None,
    load: bool,
    **chosen: Any,
) -> Specialization:
    """Specialise the program for a partly known goal.

    The strategy, or a part of it, may be a Python variable.
    """
    name, given = context.choose(program, goal), given_options(chosen)
    control = {option: context.part(option, spec) for option, spec in given.items()}
    context.wishes.pop(name, None)
    if out:
        refuse_to_overwrite(out, scripts(given))
    settings = {"fallback": fallback, "assume": assume, "load": load}
    wish = Wish(goal, lambda source: controlled(source, [goal], control, **settings))
    result = wish.result_for(context.program(name))
    context.wishes[name] = wish
    if out:
        result.save(out)
    context.announce(name, goal)
    return result


@commands.command()
@_program
@click.argument("query", required=False)
@click.pass_obj
def check(context: CommandContext, query: str | None, program: str | None) -> object:
    """Compare the latest residual with the program, and time them."""
    return context.specialization(program, query).check(*[query] if query else [])


@commands.command()
@_program
@click.argument("query")
@click.pass_obj
def residual(context: CommandContext, query: str, program: str | None) -> None:
    """Run a query on the latest residual."""
    text = context.specialization(program, query).residual
    ask_once(text, query, context.answers, "the residual")


@commands.command()
@_program
@click.pass_obj
def explain(context: CommandContext, program: str | None) -> None:
    """Say where the latest specialisation lost static data, and why."""
    result = context.specialization(program)
    text = result.explain()
    for workspace in context.programs.values():
        if workspace.listing.text == result.program.text:
            text = workspace.listing.relocate(text)
    print(text, end="")


@commands.command()
@_program
@click.argument("stage", type=click.Choice(STAGES), required=False)
@click.pass_obj
def stages(context: CommandContext, stage: str | None, program: str | None) -> object:
    """Show the textbook's stages of the latest pure specialisation."""
    found = context.specialization(program).stages
    return getattr(found, stage) if stage else found


@commands.command("slice")
@_program
@click.pass_obj
def show_slice(context: CommandContext, program: str | None) -> None:
    """Show the clauses that the latest pure specialisation can use."""
    print(context.specialization(program).slice, end="")


@commands.command()
@_program
@click.option("--depth", default=20, show_default=True, help="Where a query's branches are cut.")
@options.node
@click.option("--explore", is_flag=True, help="A widget to pan, zoom and question the tree.")
@options.picture
@click.argument("query", required=False)
@click.pass_obj
def tree(
    context: CommandContext,
    /,
    query: str | None,
    program: str | None,
    depth: int,
    node: int | None,
    explore: bool,
    out: Path | None,
) -> object:
    """Draw a query's SLD tree, or else the latest global tree."""
    if query and node is not None:
        raise LpeError("give a query or --node, but not both")
    if query:
        drawn = lpe.sld_tree(context.open(program, query), query, depth)
    else:
        result = context.specialization(program)
        drawn = result.global_tree if node is None else result.local_tree(node)
    if out:
        drawn.save(out)
    return drawn.explore() if explore else drawn


@commands.command()
@_strategies
@_program
@click.option(
    "--suite", multiple=True, metavar="TAG", help="Grade on these problems: tags, names or files."
)
@options.pure()
@click.option("--explore", is_flag=True, help="A table in which a click opens a run.")
@click.argument("query", required=False)
@click.pass_obj
def grade(
    context: CommandContext,
    /,
    query: str | None,
    strategies: list[str],
    program: str | None,
    suite: list[str],
    pure: bool,
    explore: bool,
) -> object:
    """Rank strategies on the latest goal, timed on a query, or on the suite."""
    from lpe.grading.problems import Problem

    if suite and query:
        raise LpeError("give a query or --suite, but not both")
    problems: list[object] = [*suite]
    if not suite:
        latest = context.specialization(program, query)
        pure = pure or latest.outcome.strategy.select is not None
        source, goals = latest.program, latest.outcome.goals
        queries = [read_goal(query, source)] if query else []
        if queries and not is_instance(queries[0], goals[0]):
            raise LpeError(f"the query is not an instance of {write_term(goals[0], source.syntax)}")
        problems = [Problem.of(entry_head(goals[0], source).name, source, goals, queries, queries)]
    named = {spec: context.strategy(spec) for spec in strategies}
    grades = lpe.grade(problems, named, progress=bool(suite), pure=pure)
    return grades.explore() if explore else grades


@commands.command()
@_strategies
@_program
@options.pure()
@click.argument("goal")
@click.pass_obj
def compare(
    context: CommandContext, /, goal: str, strategies: list[str], program: str | None, pure: bool
) -> object:
    """Show two strategies side by side, and where they part."""
    if len(strategies) > 2:
        raise LpeError("only two strategies can be compared; %grade ranks more")
    specs = ["default", *strategies][-2:] if strategies else []
    return lpe.compare(context.open(program, goal), goal, *map(context.strategy, specs), pure=pure)


@commands.command()
@_strategy
@_program
@options.pure()
@click.argument("goal", default="", required=False)
@click.pass_obj
def workbench(
    context: CommandContext, /, goal: str, strategy: str, program: str | None, pure: bool
) -> object:
    """Open a copy of the program, with a menu for each axis of the strategy."""
    source = context.open(context.choose(program, goal), None)  # It names its own goal.
    return lpe.workbench(source, goal, context.strategy(strategy), pure=pure)


@commands.command()
@_program
@options.pure()
@click.argument("goal")
@click.pass_obj
def manual(context: CommandContext, /, goal: str, program: str | None, pure: bool) -> object:
    """Specialise by hand: click what to unfold, stop or generalise."""
    return lpe.manual(context.open(program, goal), goal, pure=pure)


@commands.command()
@_program
@click.pass_obj
def program(context: CommandContext, program: str | None) -> Program:
    """Show the program, as all its cells now define it."""
    return context.open(program, None)


@commands.command()
@click.pass_obj
def cells(context: CommandContext) -> None:
    """List the cells that count, and the predicates that come from each."""
    rows = [
        f"{cell.label:<8} {f'{name}: ' * bool(name)}"
        + (names(keys, len(keys)) or ("(all replaced)" if cell.defined else "(directives)"))
        for name, workspace in sorted(context.programs.items())
        for cell, keys in workspace.cells().values()
    ]
    print("\n".join(rows) or "% no cell with clauses has been run")


@commands.command()
@click.argument("cell")
@click.pass_obj
def forget(context: CommandContext, cell: str) -> None:
    """Take a cell, such as In[3], or all cells out of the program."""
    found = False
    for name, workspace in context.programs.items():
        every = cell == "all" and context.within in (None, name)
        labels = {key: each.label for key, (each, _) in workspace.cells().items()}
        keys = [key for key in labels if every or labels[key] in (cell, f"In[{cell}]")]
        workspace.forget(*keys)
        found = found or every or bool(keys)
    if not found:
        raise LpeError(f"no cell {cell} is part of a program: %cells lists those that are")


@commands.command()
@click.argument("count", type=click.IntRange(1, 10_000))
@click.pass_obj
def answers(context: CommandContext, count: int) -> None:
    """Set how many answers a query shows."""
    context.answers = count


@commands.command("help")
def list_commands() -> None:
    """List these commands."""
    print("A cell holds clauses, `?- Queries.` and, after its last clause, commands:\n")
    for name, command in COMMANDS.items():
        arguments = [p for p in command.params if isinstance(p, click.Argument)]
        usage = [
            p.human_readable_name if p.required else f"[{p.human_readable_name}]" for p in arguments
        ]
        print(f"  %{' '.join([name, *usage]):<20} {command.get_short_help_str(80)}")
    print("\nFor a command's options, add --help.")

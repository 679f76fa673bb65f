"""`lpe strategies`."""

from __future__ import annotations

import click

from lpe.residual.passes import PASSES
from lpe.strategies.registry import AXES, DESCRIPTIONS, MAIN, Part, as_strategy


@click.command("strategies")
@click.argument("names", metavar="[STRATEGY]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """List the presets, the parts of each axis, and the passes.

    Given presets or FILE.py:NAME, print the Python expression of each instead.
    """
    if names:
        click.echo("\n".join(repr(as_strategy(name)) for name in names))
        return
    page = click.HelpFormatter()
    with page.section("Presets, for --strategy (lpe grade runs those with a * by default)"):
        page.write_dl([(n + " *" * (n in MAIN), text) for n, text in DESCRIPTIONS.items()])
    for axis, parts in AXES.items():
        if axis in ("order", "local"):  # Their parts are listed with the global whistles.
            continue
        with page.section("--whistle, --local and --order" if axis == "whistle" else f"--{axis}"):
            page.write_dl([(name, _described(axis, name, part)) for name, part in parts.items()])
    with page.section("Passes, for --without"):
        page.write_dl([(name, f"{text[0].upper()}{text[1:]}.") for name, text in PASSES.items()])
    page.write_paragraph()
    page.write_text(
        "Parameters follow a colon, by position or by name: depth:3, mixtus:maxrec=3. "
        "Two whistles that must both blow are joined by a plus: embedding+size. "
        "FILE.py:NAME gives a strategy or a part of your own."
    )
    click.echo(page.getvalue(), nl=False)


def _described(axis: str, name: str, part: Part) -> str:
    notes = [f"{key}={int(value)}" for key, value in part.parameters.items()]
    if axis == "whistle" and name not in AXES["local"]:
        notes.append("global only")
    return part.description.replace("`", "") + (f" [{', '.join(notes)}]" if notes else "")

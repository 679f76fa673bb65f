"""Menus that put a strategy together: a preset, a part for each axis, and the passes."""

from __future__ import annotations

from collections.abc import Callable

import ipywidgets

from lpe.residual.passes import PASSES
from lpe.strategies.registry import AXES, PRESETS, as_strategy, starting_point
from lpe.strategies.strategy import Strategy
from lpe.strategies.varying import vary

TITLES = {
    "order": "both whistles",
    "local": "local whistle",
    "whistle": "global whistle",
    "generalize": "generalise",
}


def menu(title: str, options: list[tuple[str, object]]) -> ipywidgets.Dropdown:
    """No option's value may be None, which a menu takes for no choice at all, and shows blank."""
    layout = ipywidgets.Layout(width="auto")
    return ipywidgets.Dropdown(options=options, description=title, layout=layout)


def name_of(strategy: object, otherwise: str) -> str:
    return strategy if isinstance(strategy, str) else otherwise


class StrategyMenus(ipywidgets.VBox):  # type: ignore[misc]
    """`changed` is called after each choice. A menu left alone keeps the preset's own part.

    `switches`, the row of passes, is wide, and so is left to the caller to place.
    """

    def __init__(self, strategy: object, changed: Callable[[], None], pure: bool = False) -> None:
        own = name_of(strategy, "your own")
        self.strategies = PRESETS | {own: as_strategy(strategy)}
        self.preset = menu("strategy", [(name, name) for name in self.strategies])
        self.preset.value = own
        self.axes = {
            axis: menu(
                TITLES.get(axis, axis),
                [("(as in the strategy)", ""), *zip(parts, parts, strict=True)],
            )
            for axis, parts in AXES.items()
        }
        self.passes = {
            name: ipywidgets.Checkbox(True, description=name, tooltip=text, indent=False)
            for name, text in PASSES.items()
        }
        classical = "Classical partial deduction, of a pure program"
        self.pure = ipywidgets.Checkbox(pure, description="pure", tooltip=classical, indent=False)
        for box in (self.pure, *self.passes.values()):
            box.layout.width = "auto"
            box.layout.margin = "0 10px 0 0"
        for control in (self.preset, self.pure, *self.axes.values(), *self.passes.values()):
            control.observe(lambda change: changed(), "value")
        grid = ipywidgets.Layout(grid_template_columns="repeat(2, minmax(0, 1fr))")
        super().__init__([ipywidgets.GridBox([self.preset, *self.axes.values()], layout=grid)])
        row = ipywidgets.Layout(flex_flow="row wrap", margin="4px 2px 0")
        label = ipywidgets.Label("passes", layout=ipywidgets.Layout(margin="0 12px 0 0"))
        self.switches = ipywidgets.HBox([self.pure, label, *self.passes.values()], layout=row)
        for control in (self.preset, *self.axes.values()):
            control.style.description_width = "96px"

    @property
    def name(self) -> str:
        varied = any(control.value for control in self.axes.values()) or self._without
        return f"{self.preset.value}{', varied' * bool(varied)}"

    @property
    def strategy(self) -> Strategy:
        parts = {axis: control.value or None for axis, control in self.axes.items()}
        base = starting_point(self.strategies[self.preset.value], self.pure.value, parts)
        return vary(base, self._without, **parts)

    @property
    def _without(self) -> list[str]:
        return [name for name, box in self.passes.items() if not box.value]

"""Colours, and how each kind of node looks. Kinds differ in outline and sign as well as colour."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lpe.errors import LpeError

STATIC = Path(__file__).with_name("static")


def asset(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def template(name: str, **fields: object) -> str:
    """The file, with each `@FIELD@` filled in. For those with braces of their own."""
    return re.sub(r"@([A-Z]+)@", lambda found: str(fields[found[1]]), asset(name))


@cache
def palette(theme: str) -> dict[str, str]:
    if theme not in ("light", "dark"):
        raise LpeError(f"there is no theme {theme}: choose light or dark")
    rows = re.findall(r"--([\w-]+): light-dark\((#\w+), (#\w+)\)", asset("theme.css"))
    return {name: dark if theme == "dark" else light for name, light, dark in rows}


class Look(NamedTuple):
    sign: str
    stroke: str
    fill: str
    weight: float = 1
    dashed: bool = False
    radius: float = 6


LOOKS = {
    "goal": Look("", "line", "paper"),
    "success": Look("✓", "green", "green-tint", 1.5, radius=13),
    "failure": Look("✗", "red", "red-tint", radius=0),
    "error": Look("⚠", "red", "red-tint", 2, radius=0),
    "pruned": Look("✂", "muted", "paper", dashed=True),
    "stopped": Look("■", "amber", "amber-tint", 2, radius=2),
    "kept": Look("▷", "muted", "panel"),
    "version": Look("", "blue", "blue-tint", 1.5),
    "fold": Look("↩", "blue", "paper", dashed=True, radius=13),
    "whistle": Look("⚑", "amber", "amber-tint", 2, radius=2),
    "open": Look("?", "amber", "paper", 1.5, dashed=True),
    "discarded": Look("", "muted", "paper", dashed=True),
    "more": Look("", "muted", "panel", dashed=True, radius=13),
}

EDGES = {
    "step": Look("", "line", "", 1.2),
    "inner": Look("", "line", "", 1.2, dashed=True),
    "pruned": Look("", "line", "", 1, dashed=True),
    "general": Look("", "amber", "", 2),
    "fold": Look("", "blue", "", 1.2, dashed=True),
}

INKS = {"": "ink", "variable": "variable", "muted": "muted", "rule": "blue"}
"""The colour of each style of text."""

MARKS = {"selected": "blue-mark", "embedded": "blue-mark", "differs": "amber-mark"}
"""The colour behind each kind of marked text."""

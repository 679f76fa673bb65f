"""The table of SWI-Prolog's predicates, put together a row at a time from two data files."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import cast

from lpe.program import knowledge
from lpe.program.builtins import (
    characters,
    comparison,
    constraints,
    control,
    dicts,
    formats,
    lists,
    numerals,
    numeric,
    ordered,
    structure,
    text,
    types,
)
from lpe.program.builtins.builtin import Builtin, Evaluator, Touches
from lpe.program.builtins.goals import reroute
from lpe.program.builtins.hazards import MODULE_SENSITIVE, hazard_of
from lpe.syntax.reserved import RESERVED
from lpe.terms import Indicator

ASSUMED_FLAGS = {
    "occurs_check": "false",
    "iso": "false",
    "prefer_rationals": "false",
    "max_rational_size": None,
    "max_rational_size_action": "error",
    "max_integer_size": None,
    "float_format": None,
    "float_overflow": "error",
    "float_zero_div": "error",
    "float_undefined": "error",
    "float_underflow": "ignore",
    "float_rounding": "to_nearest",
}
"""The table holds while these Prolog flags have their default values, given where constant."""

EVALUATORS: dict[Indicator, Evaluator] = {
    key: evaluate
    for family in (
        *(characters, comparison, constraints, control, dicts, formats, lists),
        *(numerals, numeric, ordered, structure, text, types),
    )
    for key, evaluate in family.EVALUATORS.items()
}


@cache
def rows(file: str) -> dict[str, str]:
    """The rest of each row of a data file, under its `name/arity`."""
    lines = Path(__file__).with_name(file).read_text("utf-8").splitlines()
    split = (line.partition(" ") for line in lines if line and not line.startswith("# "))
    return {key: rest for key, _, rest in split}


def _surveyed(indicator: Indicator) -> list[str]:
    return rows("predicates.txt").get(f"{indicator[0]}/{indicator[1]}", "").split()


def home(indicator: Indicator) -> str | None:
    """`system`, or the library that exports the predicate, such as `dcg/basics`."""
    row = _surveyed(indicator)
    return None if not row else "system" if row[0] == "iso" else row[0]


def is_protected(indicator: Indicator) -> bool:
    """Whether SWI-Prolog rejects a file's clauses for it. It protects only its ISO core."""
    return _surveyed(indicator)[:1] == ["iso"]


@cache
def lookup(indicator: Indicator) -> Builtin | None:
    """What is known of a predicate that the program does not define. None: it may do anything."""
    name, arity = indicator
    if name.startswith(RESERVED):
        public = lookup((name.removeprefix(RESERVED), arity))
        if public is None or public.evaluate is None:
            return public
        return public._replace(evaluate=reroute(public.evaluate))
    row = _surveyed(indicator)
    if not row:
        return None
    library, *modes = row
    builtin = Builtin(
        evaluate=EVALUATORS.get(indicator),
        meta=() if name in MODULE_SENSITIVE else _meta(name, modes),
        hazard=hazard_of(indicator, library),
    )
    properties = rows("properties.txt").get(f"{name}/{arity}")
    if properties is None:
        return builtin
    words, _, after = properties.partition(" : ")
    flags = {flag: value for flag, _, value in (word.partition("=") for word in words.split())}
    return builtin._replace(
        effects="effects" in flags,
        touches=cast(Touches, flags.get("effects") or "any"),
        raises="raises" in flags,
        binds="binds" in flags,
        semidet="semidet" in flags,
        succeeds="never" not in flags,
        selects="selects" in flags,
        shallow="shallow" in flags,
        kinds_after=tuple(map(_kind, after.split())),
    )


def _meta(name: str, modes: list[str]) -> tuple[int | str | None, ...]:
    if name == ">>":
        # Declared `:`, since spare arguments extend the body. `calls_unknown` spots those.
        modes = [mode.replace(":", "0") for mode in modes]
    if all(mode == "?" for mode in modes):
        return ()
    return tuple(None if m == "?" else int(m) if m.isdigit() else m for m in modes)


def _kind(names: str) -> int:
    return sum(getattr(knowledge, name.upper()) for name in names.split("|"))

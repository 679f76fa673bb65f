"""Saved grades, as JSON. Format 1 had no search for counterexamples, and still opens."""

from __future__ import annotations

import json
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from lpe.errors import LpeError
from lpe.grading.results import Results
from lpe.grading.termination.verdicts import KINDS

FORMAT = 2
T = TypeVar("T")

_WORDS = {
    str: "text",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Damaged(Exception):
    """The message says what is wrong, and where in the file."""


def to_json(results: Results) -> str:
    saved = {
        "format": FORMAT,
        "versions": results.versions,
        "settings": asdict(results.settings),
        "problems": {name: asdict(note) for name, note in results.problems.items()},
        "strategies": {name: asdict(note) for name, note in results.strategies.items()},
        "terminations": {name: asdict(found) for name, found in results.terminations.items()},
        "warnings": results.warnings,
        "ranking": [standing._asdict() for standing in results.standings],
        "rows": results.records(),
    }
    return json.dumps(saved, indent=1) + "\n"


def from_json(data: bytes, name: str) -> Results:
    refusal = f"{name} is not a file of saved grades"
    try:
        saved = json.loads(data)
    except json.JSONDecodeError as error:
        raise LpeError(f"{refusal}: it is cut short, or not JSON, at line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise LpeError(f"{refusal}: it is not JSON") from None
    if not isinstance(saved, dict) or type(saved.get("format")) is not int:
        raise LpeError(f"{refusal}: it names no format")
    if not 1 <= saved["format"] <= FORMAT:
        raise LpeError(f"{name} has format {saved['format']}, and this lpe reads 1 to {FORMAT}")
    try:
        results = decoded(Results, saved)
        _check(results)
    except (Damaged, LpeError) as damage:
        raise LpeError(f"the saved grades in {name} are damaged: {damage}") from None
    return results


def _check(results: Results) -> None:
    wanted = [(p, s) for p in results.problems for s in results.strategies]
    for problem, strategy in wanted:
        if (problem, strategy) not in results.cells:
            raise Damaged(f"there is no row for the problem {problem} and the strategy {strategy}")
    if not wanted or len(wanted) != len(results.rows):
        raise Damaged("there must be just one row for each problem and strategy")
    for name, found in results.terminations.items():
        if found.counterexample and found.counterexample.kind not in KINDS:
            raise Damaged(f"the counterexample to {name} is of no known kind")


def decoded(kind: type[T], value: object, where: str = "") -> T:
    """The JSON `value` as a `kind`, which is made of dataclasses, lists, dicts and plain values."""
    result: T = _decoded(kind, value, where)
    return result


def _decoded(kind: Any, value: Any, where: str) -> Any:
    if isinstance(kind, UnionType):
        (other,) = set(get_args(kind)) - {NoneType}
        return None if value is None else _decoded(other, value, where)
    plain = dict if is_dataclass(kind) else get_origin(kind) or kind
    fits = type(value) is plain or (plain is float and type(value) is int)
    if not fits or (plain in (int, float) and not 0 <= value < 2**63):
        raise Damaged(f"{where} should be {_WORDS[plain]}, but is {json.dumps(value)[:40]}")
    if plain is list:
        inner = get_args(kind)[0]
        return [_decoded(inner, item, f"item {at} of {where}") for at, item in enumerate(value, 1)]
    if plain is not dict:
        return value
    within = f" in {where}" if where else ""
    if not is_dataclass(kind):
        return {k: _decoded(get_args(kind)[1], v, f'"{k}"{within}') for k, v in value.items()}
    types, parts = _hints(kind), {}
    for field in fields(kind):
        if field.name in value:
            parts[field.name] = _decoded(
                types[field.name], value[field.name], f'"{field.name}"{within}'
            )
        elif not field.metadata.get("optional"):
            raise Damaged(f'there is no "{field.name}"{within}')
    return kind(**parts)  # type: ignore[operator]


_hints: Any = cache(get_type_hints)

"""The operator table and the flags that decide how text is read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Operator(NamedTuple):
    """`left` and `right` are the highest priorities of the operands; -1 where there is none."""

    priority: int
    left: int
    right: int


TABLE_OF_TYPE = {
    **dict.fromkeys(["fy", "fx"], "prefix"),
    **dict.fromkeys(["xfx", "xfy", "yfx"], "infix"),
    **dict.fromkeys(["xf", "yf"], "postfix"),
}

FLAG_VALUES = {
    "double_quotes": ("string", "codes", "chars", "atom"),
    "back_quotes": ("codes", "chars", "string", "symbol_char"),
    "character_escapes": ("true", "false"),
    "var_prefix": ("false", "true"),
    "rational_syntax": ("compatibility", "natural"),
}
"""The flags that the reader obeys. The first value of each is SWI-Prolog's default."""

_DEFAULTS = (
    (1200, "xfx", ":- --> =>"),
    (1200, "fx", ":- ?-"),
    (1150, "fx", "discontiguous dynamic initialization meta_predicate module_transparent"),
    (1150, "fx", "multifile public table thread_initialization thread_local volatile"),
    (1105, "xfy", "|"),
    (1100, "xfy", ";"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (900, "fy", "\\+"),
    (800, "xfx", ":="),
    (700, "xfx", "< = =.. =@= \\=@= =:= =< == =\\= > >= @< @=< @> @>= \\= \\== as is >:< :<"),
    (600, "xfy", ":"),
    (500, "yfx", "+ - /\\ \\/"),
    (400, "yfx", "* / // << >> div mod rdiv rem xor"),
    (200, "xfx", "**"),
    (200, "xfy", "^"),
    (200, "fy", "+ - \\"),
    (100, "yfx", "."),
    (1, "fx", "$"),
)


def _operator(priority: int, kind: str) -> Operator:
    bound = {"": -1, "x": priority - 1, "y": priority}
    left, right = kind.split("f")
    return Operator(priority, bound[left], bound[right])


def _default_table(table: str) -> dict[str, Operator]:
    return {
        name: _operator(priority, kind)
        for priority, kind, names in _DEFAULTS
        if TABLE_OF_TYPE[kind] == table
        for name in names.split()
    }


@dataclass(frozen=True, repr=False)
class Syntax:
    """Operators and flags. `Syntax()` is SWI-Prolog's default; changes give a new value."""

    prefix: Mapping[str, Operator] = field(
        default_factory=_default_table("prefix").copy, hash=False
    )
    infix: Mapping[str, Operator] = field(default_factory=_default_table("infix").copy, hash=False)
    postfix: Mapping[str, Operator] = field(default_factory=dict, hash=False)
    double_quotes: str = "string"
    back_quotes: str = "codes"
    character_escapes: str = "true"
    var_prefix: str = "false"
    rational_syntax: str = "compatibility"
    unicode_names: bool = True
    """Whether an atom such as `café` is written without quotes, which ISO Prolog needs."""

    def with_operator(self, priority: int, kind: str, name: str) -> Syntax:
        """The syntax after `op(priority, kind, name)`."""
        which = TABLE_OF_TYPE[kind]
        table = {**getattr(self, which), name: _operator(priority, kind)}
        if priority == 0:
            del table[name]
        return replace(self, **{which: table})  # type: ignore[arg-type]

    def with_flag(self, flag: str, value: str) -> Syntax:
        """The syntax after `set_prolog_flag(flag, value)`, for one of `FLAG_VALUES`."""
        return replace(self, **{flag: value})  # type: ignore[arg-type]

    def is_operator(self, name: str) -> bool:
        return name in self.infix or name in self.prefix or name in self.postfix

    def operator_changes(self, base: Syntax) -> Iterator[tuple[int, str, str]]:
        """The arguments of the calls to `op/3` that turn the operators of `base` into these."""
        for which in ("prefix", "infix", "postfix"):
            old, new = getattr(base, which), getattr(self, which)
            for name, op in {**old, **new}.items():
                if old.get(name) != new.get(name):
                    letter = {-1: "", op.priority - 1: "x", op.priority: "y"}
                    kind = f"{letter[op.left]}f{letter[op.right]}"
                    yield (op.priority if name in new else 0), kind, name

    def __repr__(self) -> str:
        calls = [f".with_operator{change!r}" for change in self.operator_changes(DEFAULT)]
        for flag, values in FLAG_VALUES.items():
            if getattr(self, flag) != values[0]:
                calls.append(f".with_flag{(flag, getattr(self, flag))!r}")
        return "Syntax()" + "".join(calls)


DEFAULT = Syntax()

"""What a query did, and whether two programs did the same."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

Kind = Literal["same", "different", "cut off", "unspecified", "undecided"]

_ADDRESS = re.compile(r"(<\w+>)\((?:\d+,)?0x[0-9a-f]+\)")
_VARIABLE = re.compile(r"(?<!\w)_[GL]?\d+")
_VARIABLE_IN_WORD = re.compile(r"_[GL]?\d+")
_CONTEXT = re.compile(r"(?<=[,\s])context\((?:[^()]|\([^()]*\))*\)(?=\))")


@dataclass(frozen=True)
class Change:
    """`text` says what became of the `place`: a predicate, a global variable or a file, say."""

    place: str
    text: str
    serialised: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.place} {self.text}"


@dataclass(frozen=True)
class ObservedAnswer:
    """`values` has a text for each variable of the query, and `printed` the output since the last
    answer. Cyclic or huge values are abbreviated, and then `serialised` holds them in full.
    The first few answers have the `changes` that the query has made until then."""

    values: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    printed: str = ""
    serialised: str = field(default="", repr=False)
    changes: tuple[Change, ...] = ()
    leaves_choice: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Behaviour:
    """`end` is finished, raised, loaded, limit, blocked, halted or crashed.

    `detail` has the exception, or what stopped the query. `printed` is the output after the last
    answer, and `errors` all that went to standard error. `changes` are those that it leaves behind.
    `tabled` says that it reached a table, so that the order of what it did is unspecified.
    """

    names: tuple[str, ...]
    answers: tuple[ObservedAnswer, ...]
    end: str
    detail: str = ""
    printed: str = ""
    errors: str = ""
    work: int = field(default=0, compare=False, repr=False)
    serialised: str = field(default="", repr=False)
    changes: tuple[Change, ...] = ()
    tabled: bool = False

    @property
    def complete(self) -> bool:
        return self.end in ("finished", "raised", "loaded")

    @property
    def output(self) -> str:
        return "".join(answer.printed for answer in self.answers) + self.printed

    def show(self, answer: ObservedAnswer) -> str:
        bindings = (
            f"{name} = {text}" for name, text in zip(self.names, answer.values, strict=True)
        )
        return ", ".join([*bindings, *answer.constraints]) or "true"

    def ending(self) -> str:
        return {
            "finished": "has no more answers" if self.answers else "fails",
            "raised": f"raises {self.detail}",
            "loaded": "is loaded",
            "limit": f"reaches {self.detail}",
            "blocked": f"is kept from calling {self.detail}",
            "halted": f"calls {self.detail}",
            "crashed": f"crashes SWI-Prolog ({self.detail})",
        }[self.end]

    def without_variable_names(self) -> Behaviour:
        """Also takes `a_123` for `a` and a variable, which is right only if it is known to be."""
        answers = (replace(a, printed=_VARIABLE_IN_WORD.sub("_", a.printed)) for a in self.answers)
        printed, errors = (_VARIABLE_IN_WORD.sub("_", text) for text in (self.printed, self.errors))
        return replace(self, answers=tuple(answers), printed=printed, errors=errors)

    def in_any_order(self) -> Behaviour:
        def jumbled(text: str) -> str:
            return "".join(sorted(plain(text)))

        answers = (replace(answer, printed="", changes=()) for answer in self.answers)
        return replace(
            self,
            answers=tuple(sorted(answers, key=lambda answer: answer.values)),
            printed=jumbled(self.output),
            changes=tuple(Change(c.place, jumbled(c.text)) for c in self.changes),
        )

    @property
    def all_changes(self) -> list[tuple[Change, ...]]:
        return [*(answer.changes for answer in self.answers), self.changes]

    def ignoring(self, how: set[str], whether: set[str]) -> Behaviour:
        """Forgets `how` it changed some places, and `whether` it changed others."""

        def rest(changes: tuple[Change, ...]) -> tuple[Change, ...]:
            kept = (change for change in changes if change.place not in whether)
            return tuple(Change(c.place, "") if c.place in how else c for c in kept)

        answers = tuple(replace(a, changes=rest(a.changes)) for a in self.answers)
        return replace(self, answers=answers, changes=rest(self.changes))


@dataclass(frozen=True)
class Agreement:
    """`cut off`: the original stopped early, and until then they agree. `unspecified`: the original
    does not agree with itself. `undecided`: anything else that is neither same nor different.
    `index` counts the answers that they share."""

    kind: Kind
    reason: str = ""
    index: int = 0


Variants = Callable[[str, str], bool]
"""Whether two serialised terms are variants."""


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(r"\1", text) if "0x" in text else text


def changed_differently(
    old: tuple[Change, ...], new: tuple[Change, ...], variants: Variants = str.__eq__
) -> list[str]:
    """The places in which the two lists of changes part."""
    left, right = ({change.place: change for change in changes} for changes in (old, new))

    def same(a: Change | None, b: Change | None) -> bool:
        return a == b or bool(
            a and b and a.serialised and b.serialised and variants(a.serialised, b.serialised)
        )

    return [place for place in left | right if not same(left.get(place), right.get(place))]


def compare(old: Behaviour, new: Behaviour, variants: Variants = str.__eq__) -> Agreement:
    """Compares the original's behaviour with the residual's, as far as both are known."""

    def same(left: object, right: object, left_whole: str, right_whole: str) -> bool:
        if left_whole and right_whole:
            return left_whole == right_whole or variants(left_whole, right_whole)
        return left == right

    doubt = None
    for index, (a, b) in enumerate(zip(old.answers, new.answers, strict=False)):
        if not same(a.values, b.values, a.serialised, b.serialised):
            return Agreement("different", f"answer {index + 1} differs", index)
        if plain(a.printed) != plain(b.printed):
            return Agreement("different", f"the output before answer {index + 1} differs", index)
        if places := changed_differently(a.changes, b.changes, variants):
            reason = f"by answer {index + 1} they have changed {places[0]} differently"
            return Agreement("different", reason, index)
        if a.constraints != b.constraints and not doubt:
            # Constraints that are written differently may still mean the same.
            kind: Kind = "undecided" if a.constraints and b.constraints else "different"
            doubt = Agreement(kind, f"answer {index + 1} has other constraints", index)
    shared = min(len(old.answers), len(new.answers))
    if old.complete and len(new.answers) > shared:
        return Agreement("different", "the residual has an extra answer", shared)
    if new.complete and len(old.answers) > shared:
        return Agreement("different", "the residual lacks an answer", shared)
    if old.complete and new.complete:
        if old.end != new.end or not same(old.detail, new.detail, old.serialised, new.serialised):
            return Agreement("different", "the exceptions differ", shared)
        if plain(old.printed) != plain(new.printed):
            return Agreement("different", "the output differs", shared)
        if plain(old.errors) != plain(new.errors):
            reason = "the output to standard error, or to a stream that a directive opened, differs"
            return Agreement("different", reason, shared)
        if places := changed_differently(old.changes, new.changes, variants):
            return Agreement("different", f"they change {places[0]} differently", shared)
        return doubt or Agreement("same", index=shared)
    if old.complete or len(old.answers) > shared:
        return Agreement("undecided", f"the residual {new.ending()}", shared)
    kind = "undecided" if old.end in ("halted", "crashed") else "cut off"
    return doubt or Agreement(kind, f"the original {old.ending()}", shared)


def plain(output: str) -> str:
    """Without what the promise leaves open: names of variables, and contexts of errors."""
    if not output:
        return output
    return _VARIABLE.sub("_", _CONTEXT.sub("_", without_addresses(output)))

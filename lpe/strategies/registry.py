"""Every part and every preset, by name. `lpe strategies`, the menus and `vary` read these tables.

To add a part, write its class with a docstring that describes it, and give it a line in `AXES`.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lpe.errors import LpeError
from lpe.strategies import user_defined
from lpe.strategies.default import (
    DEFAULT,
    MsgFromTheTop,
    OnDemand,
    OpenLists,
    Patient,
    StaticControl,
)
from lpe.strategies.embeddings import (
    CharacteristicTrees,
    Embedding,
    MagnitudeEmbedding,
    OpenEmbedding,
    TypedEmbedding,
)
from lpe.strategies.folders import MoreGeneral, SameTree, Variant
from lpe.strategies.generalizers import DepthCut, Msg, MsgRollback, OneVersion, TreeKeepingMsg
from lpe.strategies.measures import (
    Always,
    DepthBound,
    Mixtus,
    Never,
    SamePredicate,
    TermSize,
    WellFounded,
)
from lpe.strategies.orders import IsInstance, IsVariant, NotMoreGeneral, TagBags
from lpe.strategies.selection import DeterminateFirst, LeftmostCall, ShrinkingOrEmbedding, Thrifty
from lpe.strategies.splitters import Atoms, Connected
from lpe.strategies.strategy import Strategy
from lpe.strategies.unfolding import BranchFirst, BranchLast, Determinate, Leftmost, OneStep
from lpe.strategies.whistles import SCOPES, Against


class Part(NamedTuple):
    make: partial[Any]
    description: str

    @property
    def parameters(self) -> dict[str, int]:
        """Those that a name can set, as in `depth:3`, with their defaults."""
        found = inspect.signature(self.make).parameters
        return {name: p.default for name, p in found.items() if isinstance(p.default, int)}


def _part(make: Callable[..., Any], description: str = "", **fixed: Any) -> Part:
    summary = " ".join((make.__doc__ or "").split("\n\n")[0].split())
    return Part(partial(make, **fixed), description or summary)


def _searching(steps: int = StaticControl.search) -> int:
    """A call that needs no run-time data is solved outright, by search, in at most `steps`."""
    return steps


_ORDERS = {
    "never": _part(Never),
    "always": _part(Always),
    "variant": _part(IsVariant),
    "instance": _part(IsInstance),
    "depth": _part(DepthBound),
    "predicate": _part(SamePredicate),
    "size": _part(TermSize),
    "well-founded": _part(WellFounded),
    "not-more-general": _part(NotMoreGeneral),
    "embedding": _part(Embedding),
    "strict-embedding": _part(
        Embedding,
        "Embedding in which no part embeds in one of which it is a strict instance.",
        strict=True,
    ),
    "magnitude-embedding": _part(MagnitudeEmbedding),
    "open-embedding": _part(OpenEmbedding),
    "typed-embedding": _part(TypedEmbedding),
    "mixtus": _part(Mixtus),
    "tag-bags": _part(TagBags),
}

AXES: dict[str, dict[str, Part]] = {
    "unfold": {
        "static": _part(StaticControl),
        "one-step": _part(OneStep),
        "determinate": _part(Determinate),
        "branch-first": _part(BranchFirst),
        "branch-last": _part(BranchLast),
        "leftmost": _part(Leftmost),
        "rightward": _part(
            Determinate,
            "Determinate steps, also to the right of logical goals in a conjunction.",
            rightward=True,
        ),
    },
    "search": {
        "on": _part(_searching),
        "off": _part(lambda: 0, "A call with several matching clauses is never solved outright."),
    },
    "order": _ORDERS,
    "local": _ORDERS,
    "whistle": {
        "patient": _part(Patient),
        **_ORDERS,
        "trees": _part(CharacteristicTrees),
    },
    "against": {scope: Part(partial(lambda s: s, scope), text) for scope, text in SCOPES.items()},
    "generalize": {
        "msg-top": _part(MsgFromTheTop),
        "msg": _part(Msg),
        "rollback": _part(MsgRollback),
        "depth": _part(DepthCut),
        "one-version": _part(OneVersion),
        "tree-keeping": _part(TreeKeepingMsg),
    },
    "fold": {
        "open-lists": _part(OpenLists),
        "variant": _part(Variant),
        "general": _part(MoreGeneral),
        "same-tree": _part(SameTree),
    },
    "split": {
        "on-demand": _part(OnDemand),
        "atoms": _part(Atoms),
        "connected": _part(Connected),
        "thrifty": _part(Thrifty),
    },
    "select": {
        "faithful": _part(
            lambda: None, "No computation rule: Prolog's order and effects are kept."
        ),
        "leftmost": _part(LeftmostCall),
        "determinate": _part(DeterminateFirst),
    },
}
"""`local` is the whistle of the unfolding rule, `whistle` the global one, and `order` sets both.
`against` says which earlier goals they are shown."""


def around(whistle: object) -> Strategy:
    """Classical partial deduction in which one whistle, or order, decides at both levels."""
    criterion = user_defined.as_whistle(whistle)
    return Strategy(Determinate(criterion), criterion, Msg(), Variant(), Atoms()).without("stacks")


_TABLE = {
    "default": (
        DEFAULT,
        "Static work on fuel, embedding with characteristic trees, conjunctions on demand.",
    ),
    "classic": (
        around(Embedding()),
        "The textbook: determinate steps, embedding and msg, on atoms.",
    ),
    "open-embedding": (
        around(OpenEmbedding()),
        "As classic, with ECCE's embedding, which also stops counters and new symbols.",
    ),
    "conjunctive": (
        Strategy(
            Determinate(OpenEmbedding(), rightward=True),
            CharacteristicTrees(),
            MsgRollback(),
            SameTree(),
            Connected(),
        ),
        "Conjunctive partial deduction with characteristic trees, in the manner of ECCE.",
    ),
    "mixtus": (
        Strategy(
            Leftmost(Mixtus(), branchings=3),
            Against(Mixtus(), "all"),
            Msg(),
            MoreGeneral(),
            Atoms(),
        ),
        "Leftmost unfolding that branches, under the loop prevention of Mixtus.",
    ),
    "depth": (
        Strategy(Determinate(DepthBound(8)), DepthBound(4), Msg(), Variant(), Atoms()),
        "Depth bounds alone: 8 steps in a local tree, 4 in the global one.",
    ),
    "size": (around(TermSize()), "As classic, but a goal must be smaller than its ancestor."),
    "well-founded": (around(WellFounded()), "As classic, but some set of arguments must shrink."),
    "tag-bags": (around(TagBags()), "As classic, with the tag bags of supercompilers."),
    "minimal": (
        Strategy(OneStep(), Always(), OneVersion(), Variant(), Atoms()),
        "One step, and one version a predicate: what the passes alone achieve.",
    ),
    "none": (around(Never()), "No whistle. Only the budget ends a loop."),
}

PRESETS: dict[str, Strategy] = {
    name: strategy if strategy is DEFAULT else strategy.without("stacks")
    for name, (strategy, _) in _TABLE.items()
}
"""Splitting stacks would make up for a whistle that blows too soon, and so hide it."""
DESCRIPTIONS: dict[str, str] = {name: text for name, (_, text) in _TABLE.items()}
MAIN = ("default", "classic", "open-embedding", "conjunctive", "mixtus", "depth", "none")
"""The presets that are graded when none is named."""

PURE = Strategy(
    unfold=Leftmost(ShrinkingOrEmbedding(), lookahead=2, branchings=1),
    whistle=CharacteristicTrees(),
    generalize=MsgRollback(),
    fold=SameTree(),
    split=Thrifty(),
    select=DeterminateFirst(),
)
"""What `default` means with `--pure`."""


def as_strategy(spec: object) -> Strategy:
    """The strategy for a preset's name, for `mine.py:name`, or for a lone whistle or order."""
    if isinstance(spec, str) and not user_defined.names_file(spec):
        if spec not in PRESETS:
            names = ", ".join(PRESETS)
            raise LpeError(f"there is no strategy {spec}; give one of {names}, or FILE.py:NAME")
        return PRESETS[spec]
    found = user_defined.load(spec) if isinstance(spec, str) else spec
    return found if isinstance(found, Strategy) else around(found)


def as_pure(spec: object) -> Strategy:
    """A strategy, or its name, for the pure local control. The default one has a counterpart, and
    any other gains the computation rule that is nearest to its own unfolding."""
    strategy = as_strategy(spec)
    if strategy == DEFAULT:
        return PURE
    nearest = DeterminateFirst() if strategy.unfold.rightward else LeftmostCall()
    return replace(strategy, select=strategy.select or nearest)


def starting_point(spec: object, pure: bool, axes: Mapping[str, object]) -> Strategy:
    """The strategy that the axes are to vary. To name a computation rule is to ask for `pure`."""
    if pure and axes.get("select") == "faithful":
        raise LpeError("--pure needs a computation rule, and --select faithful is none")
    selects = axes.get("select") not in (None, "faithful")
    return as_pure(spec) if pure or selects else as_strategy(spec)

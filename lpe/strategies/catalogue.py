"""The presets, and every part that their `repr` names."""

from __future__ import annotations

from lpe.engine.protocols import Alarm, Generalization, UnfoldingRule
from lpe.strategies.axes import AXES, Part, part, vary
from lpe.strategies.default import (
    MsgFromTheTop,
    OnDemand,
    OpenLists,
    Patient,
    StaticControl,
    Variant,
)
from lpe.strategies.embeddings import (
    CharacteristicTrees,
    Embedding,
    MagnitudeEmbedding,
    OpenEmbedding,
    TypedEmbedding,
)
from lpe.strategies.folders import MoreGeneral, SameTree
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
from lpe.strategies.own import as_whistle
from lpe.strategies.presets import DEFAULT, MAIN, as_strategy
from lpe.strategies.selection import (
    PURE,
    DeterminateFirst,
    LeftmostCall,
    ShrinkingOrEmbedding,
    Thrifty,
    as_pure,
)
from lpe.strategies.splitters import Atoms, Connected
from lpe.strategies.strategy import Strategy
from lpe.strategies.unfolding import (
    BranchFirst,
    BranchLast,
    Determinate,
    Leftmost,
    OneStep,
    Whistled,
)
from lpe.strategies.whistles import Against, Both, Condition, Criterion, Order, Relation, charge

__all__ = [
    "AXES",
    "DESCRIPTIONS",
    "MAIN",
    "PRESETS",
    "PURE",
    "Against",
    "Alarm",
    "Always",
    "Atoms",
    "Both",
    "BranchFirst",
    "BranchLast",
    "CharacteristicTrees",
    "Condition",
    "Connected",
    "Criterion",
    "DepthBound",
    "DepthCut",
    "Determinate",
    "DeterminateFirst",
    "Embedding",
    "Generalization",
    "IsInstance",
    "IsVariant",
    "Leftmost",
    "LeftmostCall",
    "MagnitudeEmbedding",
    "Mixtus",
    "MoreGeneral",
    "Msg",
    "MsgFromTheTop",
    "MsgRollback",
    "Never",
    "NotMoreGeneral",
    "OnDemand",
    "OneStep",
    "OneVersion",
    "OpenEmbedding",
    "OpenLists",
    "Order",
    "Part",
    "Patient",
    "Relation",
    "SamePredicate",
    "SameTree",
    "ShrinkingOrEmbedding",
    "StaticControl",
    "Strategy",
    "TagBags",
    "TermSize",
    "Thrifty",
    "TreeKeepingMsg",
    "TypedEmbedding",
    "UnfoldingRule",
    "Variant",
    "WellFounded",
    "Whistled",
    "around",
    "as_pure",
    "as_strategy",
    "charge",
    "part",
    "vary",
]


def around(whistle: object) -> Strategy:
    """Classical partial deduction in which one whistle, or order, decides at both levels."""
    criterion = as_whistle(whistle)
    return Strategy(Determinate(criterion), criterion, Msg(), Variant(), Atoms())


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

PRESETS: dict[str, Strategy] = {name: strategy for name, (strategy, _) in _TABLE.items()}
DESCRIPTIONS: dict[str, str] = {name: text for name, (_, text) in _TABLE.items()}

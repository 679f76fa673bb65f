"""Unfolding rules, orders, generalisers, splitters and presets. `registry` lists them all.

They can be imported from here, and so the `repr` of a strategy can be evaluated. They are loaded on
first use, because a run with the default strategy needs none but `default`.
"""

from functools import cache
from importlib.util import find_spec
from typing import Any


@cache
def _public() -> dict[str, Any]:
    from lpe.engine.protocols import Generalization, UnfoldingRule
    from lpe.engine.record import Alarm
    from lpe.strategies import registry, selection, strategy, unfolding, varying, whistles

    made = [part.make.func for parts in registry.AXES.values() for part in parts.values()]
    found: list[Any] = [
        *(each for each in made if isinstance(each, type)),
        *(Alarm, Generalization, UnfoldingRule, strategy.Strategy),
        *(unfolding.Whistled, selection.ShrinkingOrEmbedding),
        *(whistles.Against, whistles.Both, whistles.Condition, whistles.Criterion),
        *(whistles.Order, whistles.Relation, whistles.charge),
        *(registry.Part, registry.around, registry.as_pure, registry.as_strategy),
        *(varying.part, varying.vary),
    ]
    tables = "AXES", "DESCRIPTIONS", "MAIN", "PRESETS", "PURE"
    return {each.__name__: each for each in found} | {n: getattr(registry, n) for n in tables}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return list(_public())
    # `from lpe.strategies import orders` asks here before it looks for a module.
    if name.startswith("_") or find_spec(f"{__name__}.{name}") or name not in _public():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _public()[name]

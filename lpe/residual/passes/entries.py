"""Spares the call from an entry to its version."""

from __future__ import annotations

from lpe.residual.matching import is_chain
from lpe.residual.predicates import Residual, is_call
from lpe.terms import Struct


def absorb_entries(residual: Residual) -> None:
    """An entry that takes every call, and only passes it on, is the version itself.

    p(X, Y) :- p_1(X, Y).  p_1(a, b).        p(a, b).
    """
    for name, entry in [(n, p) for n, p in residual.predicates.items() if p.head is not None]:
        call = entry.body[0] if len(entry.body) == 1 else None
        if not entry.guarded and type(call) is Struct and is_call(call):
            version = residual.predicates[call.name]
            plain = version.head is None and not is_chain(version.body)
            if plain and list(call.args) == entry.params:
                assert entry.head is not None
                version.head = (
                    Struct(entry.head.name, tuple(version.params)) if version.params else entry.head
                )
                version.tabled = entry.tabled
                del residual.predicates[name]
    residual.prune()

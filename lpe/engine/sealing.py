"""Goals and nodes are shown to strategies, and the residual rests on them: only the engine sets."""

from __future__ import annotations

from typing import TYPE_CHECKING


class Sealed:
    """An attribute can be set once. Later on, only `amend` changes it."""

    if not TYPE_CHECKING:  # Or mypy would let every misspelt attribute pass.

        def __setattr__(self, name: str, value: object) -> None:
            if name in self.__dict__:
                raise AttributeError(
                    f"a strategy may read {type(self).__name__}.{name}, not set it"
                )
            self.__dict__[name] = value


def amend(target: Sealed, **values: object) -> None:
    vars(target).update(values)

"""Weighs the hot predicates, by running their sampled calls again in a copy of the process."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from statistics import median_low
from typing import Any, NamedTuple

from lpe.adaptive.guards import counter
from lpe.adaptive.monitor import DynamicState, Monitor
from lpe.swi.worker import Ended
from lpe.terms import Indicator

SECONDS = 10.0
"""CPU time for one measurement."""
WORK = 2_000_000
"""Inferences that the predicates share. Each runs at least one sample."""


class Profile(NamedTuple):
    """A predicate's work, and the dynamic predicates that were `changing` under its samples.

    An average call makes so many `inferences`. `nested` is how often its work is counted, since it
    may call itself through a closure.
    """

    predicate: Indicator
    changing: tuple[Indicator, ...]
    inferences: float
    nested: float


def profiles_of(
    monitor: Monitor, keys: Collection[Indicator], dynamic: Mapping[Indicator, DynamicState]
) -> dict[Indicator, Profile]:
    """Of those whose samples can be run."""
    found, pending = {}, [*keys][::-1]
    while pending:  # One copy serves all, until a call ends it.
        key = pending.pop()
        with suppress(Ended), monitor.aside():
            while True:
                if profile := _profile(monitor, key, dynamic, WORK // len(keys)):
                    found[key] = profile
                if not pending:
                    break
                key = pending.pop()
    return found


def _profile(
    monitor: Monitor, key: Indicator, dynamic: Mapping[Indicator, DynamicState], work: int
) -> Profile | None:
    """A dynamic predicate is changing unless most of the samples saw it as it is now."""
    if not (dates := monitor.ask("sample_dates", counter(key))):
        return None
    middle = median_low(dates)
    changing = tuple(each for each in dynamic if dynamic[each].generation > middle)
    if not (reply := _run(monitor, key, changing, work, [key])):
        return None
    runs, inferences, (own,) = reply
    return Profile(key, changing, inferences / runs, max(1.0, own / runs))


def calls_within(monitor: Monitor, profile: Profile) -> dict[Indicator, float]:
    """How many calls of each watched predicate an average call makes."""
    watched = list(monitor.guarded)
    with suppress(Ended), monitor.aside():
        if reply := _run(monitor, profile.predicate, profile.changing, WORK, watched):
            runs, _, calls = reply
            return {key: n / runs / profile.nested for key, n in zip(watched, calls, strict=True)}
    return dict.fromkeys(watched, 0.0)


def _run(
    monitor: Monitor,
    key: Indicator,
    changing: Sequence[Indicator],
    work: int,
    counted: Sequence[Indicator],
) -> Any:
    counters, addresses = [*map(counter, counted)], monitor.addresses(changing)
    return monitor.ask("profile", counter(key), addresses, work, counters, seconds=SECONDS)

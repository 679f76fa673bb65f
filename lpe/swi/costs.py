"""Finds a query on which a residual needs far more time or stack, or leaves a new choice point.

A cost that grows faster shows only on large data. So one part of a query, a number or a recursive
term, grows fourfold at each step, until the original has done a fixed amount of work.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from lpe.program.analysis.stacks import find_stack
from lpe.program.database import Database
from lpe.swi.behaviour import Behaviour
from lpe.swi.comparing import Pair, PairedRun
from lpe.swi.instances import Instance, Place, replace_at
from lpe.swi.running import GIVEN, Cost, Effects, Limits, Loaded
from lpe.swi.sources import Query, as_query, program_of
from lpe.syntax import write_term
from lpe.terms import (
    Atom,
    Int,
    Struct,
    Term,
    Var,
    list_items,
    make_list,
    match,
    struct,
    substitute,
    variables,
)

SIZES = [4**power for power in range(1, 10)]
GROWN = Limits(answers=20, inferences=2_000_000, seconds=1.0, stack=256 << 20)
WORK = 12_000_000
"""Inferences for all grown queries together."""
WORK_PER_RUN = 5000
FIRST_CALLS = 256
"""Below this size, the work of linking a predicate at its first call can hide all growth."""
QUERIES_PER_PART = 3
MOST_SUSPECTS = 200
DEPTH = 3
"""How far inside an argument parts are looked for."""

SLOWER = 25
DEEPER, DEEPER_IF_GROWING = 64, 8
"""Factors over the original's cost that no constant overhead explains."""
LEAST = Cost("finished", 0, seconds=0.002, frames=32 << 10, terms=256 << 10)
"""What is less than this is lost in the noise, or in the sizes that stacks start with."""
FRAME = 128
"""The bytes of a frame, for each cell of a list of pending goals."""
CALLS_TO_WATCH = 20
"""How many times more work a run may take when such a list is watched."""


@dataclass(frozen=True)
class Growable:
    """A number, or with a `layer` a term of which that outer layer can be repeated."""

    place: Place
    term: Term
    hole: Var | None = None
    layer: Term | None = None

    def growth(self, grown: Var) -> Term:
        """The instruction for costing.pl."""
        if self.hole is None or self.layer is None:
            return struct("number", grown)
        items, tail = list_items(self.term)
        template, core = struct("-", self.hole, self.layer), tail if items else self.term
        return struct("layers", grown, template, Int(len(items) or 1), core)


def new_choice(pair: Pair, trials: Sequence[PairedRun], effects: Effects) -> PairedRun | None:
    """Of trials that agreed, the smallest after which only the residual has a choice point."""
    suspects = [t for t in trials if _ends_open(t.residual) and not t.original.tabled]
    for trial in sorted(suspects, key=lambda trial: trial.query.term.size)[:MOST_SUSPECTS]:
        limits = Limits(len(trial.original.answers), 2 * trial.original.work + WORK_PER_RUN)
        if _ends_open(pair.original.run(trial.query, limits, effects)):
            continue
        # Earlier queries have made indexes, which the same query in a new process does not find.
        pair.original.restore()
        pair.residual.restore()
        old = pair.original.run(trial.query, limits, effects)
        wider = replace(limits, inferences=GIVEN.inferences)
        new = pair.residual.run(pair.for_residual(trial.query), wider, effects)
        if len(old.answers) == limits.answers and _ends_open(new) and not _ends_open(old):
            old, new = (
                replace(first, answers=again.answers)
                for first, again in ((trial.original, old), (trial.residual, new))
            )
            return replace(trial, original=old, residual=new)
    return None


def _ends_open(run: Behaviour) -> bool:
    return bool(run.answers) and run.answers[-1].leaves_choice


def excess_of_given(pair: Pair, queries: Sequence[Query], limits: Limits) -> str | None:
    """Says in words which of the queries costs the residual far more, if one does."""
    for query in queries:
        costs = _costs(pair, query, (), 0, limits, "read")
        if costs and (excess := _excess(*costs)):
            return f"{excess}, on {_shown(pair, query.term)}"
    return None


def excess_of_grown(pair: Pair, goals: Sequence[Term], queries: Sequence[Query]) -> str | None:
    """The same for larger versions of the queries, of which the first are preferred."""
    work = WORK
    for goal, instance, parts in _candidates(goals, queries):
        holes = [Var() for _ in parts]
        opened = instance
        for part, hole in zip(parts, holes, strict=True):
            opened = replace_at(opened, part.place, hole)
        query = as_query(_filled(goal, opened))
        growths = [part.growth(hole) for part, hole in zip(parts, holes, strict=True)]
        earlier: tuple[Cost, Cost] | None = None
        for size in SIZES:
            costs = _costs(pair, query, growths, size, GROWN, "none")
            work -= WORK_PER_RUN + size + (costs[0] if costs else GROWN).inferences
            if costs and (excess := _excess(*costs, earlier)):
                return f"{excess}, on {_described(pair, goal, instance, parts, size)}"
            if not costs or (earlier and not _worth_growing(earlier, costs, size)):
                break
            earlier = costs
        if work < 0:
            break
    return None


def _worth_growing(earlier: tuple[Cost, Cost], now: tuple[Cost, Cost], size: int) -> bool:
    """The size matters to either program, and the original can be expected to finish the next."""
    matters = size < FIRST_CALLS or any(
        b.inferences - a.inferences > size // 4 for a, b in zip(earlier, now, strict=True)
    )
    expected = now[0].inferences ** 2 // max(1, earlier[0].inferences)
    return matters and expected < GROWN.inferences


def _costs(
    pair: Pair, query: Query, growths: Sequence[Term], size: int, limits: Limits, effects: Effects
) -> tuple[Cost, Cost] | None:
    """None if the original does not finish."""
    old = pair.original.cost(query, growths, size, limits, effects)
    if old.end != "finished":
        return None
    enough = SLOWER * max(old.seconds, LEAST.seconds)
    seconds = min(1 + enough, 4 * limits.seconds)
    wider = replace(limits, inferences=1 << 60, seconds=seconds)
    arguments = pair.for_residual(query), growths, size, wider, effects
    new = pair.residual.cost(*arguments)
    if new.end == "finished" and new.seconds >= enough:
        new = pair.residual.cost(*arguments)  # The first call builds indexes.
    if new.end == "overflowed" or new.frames >= DEEPER_IF_GROWING * max(old.frames, LEAST.frames):
        cells = _pending_goals(pair.original, query, growths, size, limits, effects)
        old = replace(old, frames=old.frames + FRAME * cells)
    return old, new


def _pending_goals(
    original: Loaded,
    query: Query,
    growths: Sequence[Term],
    size: int,
    limits: Limits,
    effects: Effects,
) -> int:
    """The most cells that the program pushes on a list that it uses as a stack. A residual may have
    a frame for each. A last call of the object program pushes none, so it must still stay last."""
    database = Database(program_of(original.source))
    watched = [
        struct("watched", struct("/", Atom(name), Int(arity)), Int(place + 1))
        for name, arity in database.program.predicates
        for place in range(arity)
        if find_stack(database, (name, arity), place)
    ]
    if not watched:
        return 0
    inferences, seconds = CALLS_TO_WATCH * limits.inferences, CALLS_TO_WATCH * limits.seconds
    wider = replace(limits, inferences=inferences, seconds=seconds)
    cost = original.cost(query, [*growths, *watched], size, wider, effects)
    original.restore()
    return cost.cells


def _stacks(cost: Cost) -> tuple[int, int]:
    """Frames count alone too, or a large argument would hide a lost last call."""
    return cost.frames, cost.frames + cost.terms


def _excess(old: Cost, new: Cost, earlier: tuple[Cost, Cost] | None = None) -> str | None:
    if new.end == "overflowed":
        used = old.frames + old.terms
        excess = f"the residual runs out of stack where the original needs {_bytes(used)}"
        return excess if DEEPER_IF_GROWING * used < GROWN.stack else None
    for stack, least in enumerate(_stacks(LEAST)):
        used, needed = _stacks(old)[stack], _stacks(new)[stack]
        # The original's stack has stayed as it was, and the residual's has not.
        growing = earlier and (
            used <= max(_stacks(earlier[0])[stack], least) and needed > _stacks(earlier[1])[stack]
        )
        if needed >= max(used, least) * (DEEPER_IF_GROWING if growing else DEEPER):
            return f"the residual needs {_bytes(needed)} of stack and the original {_bytes(used)}"
    if new.seconds >= SLOWER * max(old.seconds, LEAST.seconds):
        taken = f"{'over ' if new.end == 'out of time' else ''}{new.seconds * 1000:,.0f} ms"
        return (
            f"the residual needs {taken} of CPU time and the original {old.seconds * 1000:.1f} ms"
        )
    return None


def _candidates(
    goals: Sequence[Term], queries: Sequence[Query]
) -> Iterator[tuple[Term, Instance, list[Growable]]]:
    """Every place gets its turn before any gets a second. Arguments also grow all together, as
    two lists that must be equally long have to."""
    by_places: dict[object, list[tuple[Term, Instance, list[Growable]]]] = {}
    for query in queries:
        for number, goal in enumerate(goals):
            if (bindings := match(goal, query.term)) is None:
                continue
            instance = tuple(bindings[var] for var in variables(goal))
            parts = _parts(instance)
            outermost = [part for part in parts if len(part.place) == 1]
            for chosen in *([part] for part in parts), *[outermost] * (len(outermost) > 1):
                key = number, *(part.place for part in chosen)
                by_places.setdefault(key, []).append((goal, instance, chosen))
    turns = sorted(by_places.values(), key=lambda found: len(found[0][2][0].place))
    for turn in zip_longest(*(found[:QUERIES_PER_PART] for found in turns)):
        yield from filter(None, turn)


def _parts(instance: Instance) -> list[Growable]:
    parts = []
    found: list[tuple[Place, Term]] = [((index,), term) for index, term in enumerate(instance)]
    for place, term in found:
        if type(term) is Int:
            parts.append(Growable(place, term))
        if type(term) is not Struct:
            continue
        hole, shape = Var(), (term.name, len(term.args))
        alike = [type(a) is Struct and (a.name, len(a.args)) == shape for a in term.args]
        if items := list_items(term)[0]:
            parts.append(Growable(place, term, hole, make_list(items, hole)))
            alike = [False, True]
        elif any(alike):
            parts.append(
                Growable(place, term, hole, *replace_at((term,), (0, alike.index(True)), hole))
            )
        if len(place) < DEPTH:
            found += [((*place, at), a) for at, a in enumerate(term.args) if not alike[at]]
    return parts


def _filled(goal: Term, instance: Instance) -> Term:
    return substitute(goal, dict(zip(variables(goal), instance, strict=True)))


def _described(pair: Pair, goal: Term, instance: Instance, parts: list[Growable], size: int) -> str:
    for part in parts:
        if part.layer is None:
            instance = replace_at(instance, part.place, Int(size))
    terms = " and ".join(_shown(pair, part.term) for part in parts if part.layer is not None)
    repeated = f" with {terms} repeated to a size of {size:,}" if terms else ""
    return _shown(pair, _filled(goal, instance)) + repeated


def _shown(pair: Pair, term: Term) -> str:
    text = write_term(term, pair.original.syntax)
    return text if len(text) <= 200 else f"{text[:200]}..."


def _bytes(count: int) -> str:
    return f"{count / 2**20:,.1f} MB" if count >= 2**20 else f"{count >> 10} kB"

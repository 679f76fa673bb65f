"""Small programs whose goals go on for ever: those of `families.pl`, and seeded variations."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from lpe.program.clauses import Clause
from lpe.program.loading import write_program
from lpe.syntax import Reader, write_term
from lpe.terms import (
    CONS,
    TRUE,
    Atom,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    list_items,
    rename,
    subterms,
)

VARIATIONS = {"terms": 180, "numbers": 50, "atoms": 30, "functors": 20}
"""How many random programs there are of each kind."""
LARGEST_WRAPPER = 18
"""A hundred of them must fit in the budget of size."""

Arguments = tuple[Term, ...]
Context = Callable[[Term], Term]
"""A term with a hole."""


class Rewrite(NamedTuple):
    old: Arguments
    new: Arguments
    goal: Term = TRUE


@dataclass(frozen=True)
class Family:
    what: str
    start: Arguments
    steps: tuple[Rewrite, ...]

    @property
    def size(self) -> int:
        parts = (term for old, new, goal in self.steps for term in (*old, *new, goal))
        return sum(term.size for term in (*self.start, *parts))


class Loop(NamedTuple):
    level: str
    goal: Term
    clauses: list[Term]


class Suspect(NamedTuple):
    """In a sequence of many phases, even a sound whistle needs `stretch` times as many goals."""

    what: str
    level: str
    program: str
    goal: str
    stretch: int


@cache
def candidates(kind: str) -> list[Suspect]:
    """The simplest sequence first, so that the first counterexample is a small one."""
    families, loops = _read(kind)
    random = Random(kind)
    if kind == "terms":
        families += _every_nesting()
    pairs = [*product(families, loops[:2]), *product(families[::9], loops)]
    for _ in range(VARIATIONS[kind]):
        fresh = kind == "terms" and random.random() < 0.5
        family = _nesting(random) if fresh else random.choice(families)
        pairs.append((_varied(family, random), random.choice(loops)))
    pairs.sort(key=lambda pair: (pair[0].size, loops.index(pair[1])))
    return list(dict.fromkeys(_candidate(family, loop) for family, loop in pairs))


def _read(kind: str) -> tuple[list[Family], list[Loop]]:
    def items(term: Term) -> Arguments:
        return tuple(list_items(term)[0])

    families, loops = [], []
    facts: Any = Reader(Path(__file__).with_name("families.pl").read_text(encoding="utf-8"))
    for fact, _ in facts:
        label, *rest = fact.args
        if fact.name == "loop":
            loops.append(Loop(label.name, rest[0], list(items(rest[1]))))
        elif label.name == kind:
            parts = (arguments(step, "step", 3) or () for step in items(rest[2]))
            steps = tuple(Rewrite(items(old), items(new), goal) for old, new, goal in parts)
            families += [Family(rest[0].name, items(start), steps) for start in items(rest[1])]
    return families, loops


def _every_nesting() -> Iterator[Family]:
    """A term is wrapped, in each argument of each arity up to five."""
    hole, start = Var("X"), Struct("h", (Atom("b"),))
    for arity in range(2, 6):
        for at in range(arity):
            wrapped = Struct("f", tuple(hole if i == at else Atom("a") for i in range(arity)))
            yield Family("a term is wrapped", (start,), (Rewrite((hole,), (wrapped,)),))


# Variations. Each hides a sequence from some kind of shortcut in a whistle.


def _varied(family: Family, random: Random) -> Family:
    if random.random() < 0.5:
        family = _inside(family, _context(random, random.choice([1, 1, 2, 3, 7])))
    for _ in range(random.choice([0, 1, 1, 2])):
        others = [_idle, _idle, _cycle, _nesting]
        other = random.choice(others if len(family.steps) == 1 else [_idle])(random)
        pair = random.sample([family, other], 2)
        family = replace(_beside(*pair), what=family.what)
    return family


def _nesting(random: Random) -> Family:
    """For a whistle that dives only into some arguments, or only so far."""
    hole = Var("X")
    while True:
        wrapped = _context(random, random.choice([1, 1, 1, 2, 3, 5, 9, 16]))(hole)
        if wrapped.size <= LARGEST_WRAPPER:
            start = random.choice([Struct("h", (Atom("c"),)), _small(random)])
            return Family("a term is wrapped", (start,), (Rewrite((hole,), (wrapped,)),))


def _idle(random: Random) -> Family:
    """For one that wants every argument to grow, or looks at only some."""
    same = (Var("K"),)
    return Family("nothing changes", (_small(random),), (Rewrite(same, same),))


def _cycle(random: Random) -> Family:
    """For one that looks only at the nearest ancestors, or only at the first."""
    count = random.choice([2, 2, 3, 4, 7, 12])
    tags = [(Struct(f"t{at}", (_small(random),)),) for at in range(count)]
    following = [*tags[1:], tags[random.choice([0, 1])]]
    return Family("tags take turns", tags[0], tuple(map(Rewrite, tags, following)))


def _inside(family: Family, context: Context) -> Family:
    """For one that looks only so deep."""

    def put(args: Arguments) -> Arguments:
        return (context(args[0]), *args[1:])

    steps = tuple(Rewrite(put(old), put(new), goal) for old, new, goal in family.steps)
    return Family(family.what, put(family.start), steps)


def _beside(left: Family, right: Family) -> Family:
    steps = (
        Rewrite(a.old + b.old, a.new + b.new, conjoin(conjuncts(a.goal) + conjuncts(b.goal)))
        for a, b in product(left.steps, right.steps)
    )
    return Family(left.what, left.start + right.start, tuple(steps))


def _context(random: Random, depth: int) -> Context:
    layers = []
    for _ in range(depth):
        arity = random.choice([1, 2, 2, 3, 4] if depth < 4 else [1] * depth + [2])
        name = random.choice([CONS, "f", "-"] if arity == 2 else ["f", "g"])
        layers.append((name, [_small(random) for _ in range(arity - 1)], random.randrange(arity)))

    def fill(term: Term) -> Term:
        for name, others, at in layers:
            term = Struct(name, (*others[:at], term, *others[at:]))
        return term

    return fill


def _small(random: Random) -> Term:
    term = random.choice([Atom("a"), Atom("b"), Int(0), Var("V")])
    return Struct("k", (term,)) if random.random() < 0.3 else term


# From a family and a loop to a program.


def _candidate(family: Family, loop: Loop) -> Suspect:
    anything = tuple(Var("A") for _ in family.start)
    clauses = [
        _filled(clause, {"old": old, "new": new, "step": (goal,), "any": anything})
        for clause in loop.clauses
        for old, new, goal in family.steps[: None if Atom("old") in subterms(clause) else 1]
    ]
    goal = rename(_filled(loop.goal, {"start": family.start}))
    text = write_program([_clause(clause) for clause in clauses])
    return Suspect(
        family.what, loop.level, text, write_term(goal), 4 if len(family.steps) > 2 else 1
    )


def _filled(template: Term, parts: Mapping[str, Sequence[Term]]) -> Term:
    def spliced(args: Arguments) -> Iterator[Term]:
        for arg in args:
            yield from parts.get(arg.name, [arg]) if type(arg) is Atom else [_filled(arg, parts)]

    if type(template) is not Struct:
        return template
    term = Struct(template.name, tuple(spliced(template.args)))
    return conjoin(conjuncts(term)) if term.name == "," else term


def _clause(term: Term) -> Clause:
    head, body = arguments(term, ":-", 2) or (term, TRUE)
    assert type(head) is Struct
    return Clause(head, body)

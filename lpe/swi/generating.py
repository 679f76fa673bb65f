"""Makes up instances of a goal.

Seeds come from random derivations (exploring.pl) and from the user's queries, so they have the
shape that the program expects. A query is a seed with some of the goal's variables open again and
perhaps a few mutations. Choices that led to answers are made more often.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from random import Random
from typing import TypeVar

from lpe.errors import LpeError
from lpe.program.clauses import Clause
from lpe.program.control import is_control
from lpe.program.program import Program
from lpe.swi.behaviour import Behaviour
from lpe.swi.instances import Instance, places, replace_at
from lpe.swi.running import Loaded
from lpe.swi.sources import Query
from lpe.swi.worker import Ended
from lpe.syntax import read_term, write_term
from lpe.terms import (
    CONS,
    NIL,
    Atom,
    Constant,
    Float,
    Int,
    Number,
    String,
    Struct,
    Term,
    Var,
    arguments,
    list_items,
    make_list,
    match,
    rename,
    substitute,
    subterms,
    variables,
    variant_key,
)

T = TypeVar("T", bound=Hashable)

EXPLORING = 400_000
"""Inferences for one batch of derivations."""
MAX_SIZE = 2000
ODD: tuple[Term, ...] = (
    *(NIL, Int(0), Int(-1), Float(1.0), Float(0.5), Float(float("nan")), Atom("z")),
    *(String("s"), Struct("f", (Atom("z"),)), Struct("+", (Int(1), Int(1)))),
)
GENTLE = ("constant", "graft", "near")
MUTATIONS = (*GENTLE, "loosen", "loosen", "alias", "splice", "odd")
ANSWERED = 0.6
"""While fewer queries than this have answers, more are gentle mutations of those that do."""


class Vocabulary:
    """The terms that the goals and the clauses pass around as data."""

    def __init__(self, program: Program, goals: Iterable[Term]) -> None:
        calls = list(goals)
        given = [term for term in _data(calls) if type(term) is Atom and term is not NIL]
        for item in program.items:
            if isinstance(item, Clause):
                calls += item.head, item.body
        terms = list({variant_key(term): term for term in _data(calls)}.values())
        self.compounds = [term for term in terms if type(term) is Struct]
        self.numbers: list[Term] = [*(t for t in terms if isinstance(t, Number)), Int(1), Int(2)]
        atoms = [t for t in terms if type(t) is Atom and t is not NIL]
        self.atoms: list[Term] = [*given, *atoms, *map(Atom, "abc")]
        self.predicates: list[Term] = [
            Struct("/", (Atom(name), Int(arity))) for name, arity in program.predicates
        ]
        # A program may build a goal from a name, or from the end of one.
        parts = (part for name, _ in program.predicates for part in (name, name.split("_", 1)[-1]))
        self.names: list[Term] = [*map(Atom, dict.fromkeys(parts))]
        self.strings = [term for term in terms if type(term) is String]


def _data(calls: Sequence[Term]) -> Iterable[Term]:
    stack = list(reversed(calls))
    while stack:
        call = stack.pop()
        if type(call) is Struct and is_control(call):
            stack += call.args
        elif type(call) is Struct:
            for argument in call.args:
                yield from (t for t in subterms(argument) if t.size <= 12 and type(t) is not Var)


class Bandit:
    """Prefers the choices that have paid, and still tries the others."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.tries: Counter[Hashable] = Counter()
        self.wins: Counter[Hashable] = Counter()
        self.chosen: list[Hashable] = []

    def choose(self, options: Sequence[T], floor: float = 0.01) -> T:
        weights = [((self.wins[o] + 1) / (self.tries[o] + 1)) ** 2 + floor for o in options]
        (option,) = self.random.choices(options, weights)
        self.chosen.append(option)
        return option

    def settle(self, won: bool) -> None:
        self.tries.update(self.chosen)
        self.wins.update(self.chosen if won else ())
        self.chosen = []


class Generator:
    """Call `propose` and `learn` in turn."""

    def __init__(self, goal: Term, vocabulary: Vocabulary, random: Random) -> None:
        self.goal = goal
        self.variables = variables(goal)
        self.vocabulary = vocabulary
        self.random = random
        self.bandit = Bandit(random)
        self.open = tuple(self.variables)
        self.seeds: dict[Hashable, Instance] = {}
        self.fresh: list[Instance] = []
        self.good: list[Instance] = []
        self.modes: dict[int, None] = {}  # Sets of open arguments, as bits, that gave answers.
        self.mode = 0
        self.exploring = True
        self.tried: set[Hashable] = set()

    def term(self, instance: Instance) -> Term:
        return substitute(self.goal, dict(zip(self.variables, instance, strict=True)))

    def add_query(self, query: Term) -> Instance | None:
        """Takes a user's query as a seed, if it is an instance of the goal and not too large."""
        bindings = match(self.goal, query)
        if bindings is None or query.size - self.goal.size > MAX_SIZE:
            return None
        instance = tuple(bindings[var] for var in self.variables)
        self._add_seed(instance)
        self.good.append(instance)
        return instance

    def explore(self, program: Loaded, query: Query) -> None:
        """Adds seeds from derivations of `query`, which is the goal as `program` knows it."""
        pools = self.vocabulary.numbers, self.vocabulary.atoms, self.vocabulary.predicates
        samples = (make_list(self.random.choices(pool, k=30) if pool else ()) for pool in pools)
        constants = write_term(Struct("constants", tuple(samples)))
        seed = self.random.getrandbits(30)
        try:
            texts = program.call(
                "none", "explore", query.text, constants, seed, EXPLORING, seconds=1
            )
        except Ended:
            self.exploring = False  # The next batch would take as long.
            return
        program.restore()
        for text in texts:
            try:
                values = read_term(text)
            except LpeError:
                continue  # A stream or a dict cannot be put in a query.
            unnamed = substitute(values, {var: Var() for var in variables(values)})
            self._add_seed(tuple(list_items(unnamed)[0]))

    def _add_seed(self, seed: Instance) -> None:
        if self.seeds.setdefault(_key(seed), seed) is seed:
            self.fresh.append(seed)

    def propose(self) -> Instance | None:
        """A new instance, or None if they seem to have run out."""
        for _ in range(30):
            self.bandit.chosen, self.mode = [], 0
            instance = self._make() if self.tried else self.open
            key = _key(instance)
            if key not in self.tried and sum(value.size for value in instance) <= MAX_SIZE:
                self.tried.add(key)
                return instance
        return None

    def learn(self, instance: Instance, behaviour: Behaviour) -> None:
        won = behaviour.end == "finished" and bool(behaviour.answers)
        self.bandit.settle(won)
        if won:
            self.good.append(instance)
            if self.mode:
                self.modes[self.mode] = None

    def _make(self) -> Instance:
        random = self.random
        if not self.variables:
            return self.open
        if self.good and len(self.good) < ANSWERED * len(self.tried) and random.random() < 0.4:
            return self._mutate(random.choice(self.good), GENTLE, 0.0)
        if self.good and not self.fresh and random.random() < 0.5:
            instance, mutations = random.choice(self.good), random.choice((1, 1, 1, 2))
        else:
            fresh = self.fresh and random.random() < 0.7
            seed = self.fresh.pop() if fresh else random.choice([*self.seeds.values(), self.open])
            instance = self._reopen(self._fill(seed))
            mutations = 0 if fresh else random.choice((0, 0, 1, 1, 2))
        for _ in range(mutations):
            instance = self._mutate(instance, MUTATIONS, 0.08)
        return instance

    def _reopen(self, instance: Instance) -> Instance:
        """Unbinds some arguments. Open ones show more, so there usually is one."""
        count = len(instance)
        modes = [*self.modes, *(1 << i for i in range(count))]
        if self.random.random() < 0.25:
            modes += 0, self.random.getrandbits(count)
        opened = self.mode = self.bandit.choose(list(dict.fromkeys(modes)))
        values = [
            Var(var.name) if opened >> i & 1 else value
            for i, (var, value) in enumerate(zip(self.variables, instance, strict=True))
        ]
        return tuple(values)

    def _fill(self, instance: Instance) -> Instance:
        """Binds the variables that a derivation left open."""
        if all(term.ground for term in instance):
            return instance
        how = self.bandit.choose(("integers", "atoms", "few", "any", "open"))
        if how == "open":
            return instance
        random, vocabulary = self.random, self.vocabulary
        few = [*random.choices(vocabulary.atoms[:8], k=2), random.choice(vocabulary.atoms)]
        tails = {cell[1] for t in subterms(make_list(instance)) if (cell := arguments(t, CONS, 2))}

        def value() -> Term:
            if how == "integers":
                return Int(random.randrange(10))
            if how == "any":
                return self._any()
            return random.choice(few if how == "few" else vocabulary.atoms)

        bindings = {
            var: make_list(value() for _ in range(random.choice((0, 0, 1, 3))))
            if var in tails
            else value()
            for var in variables(*instance)
        }
        return tuple(substitute(term, bindings) for term in instance)

    def _any(self) -> Term:
        vocabulary = self.vocabulary
        constants = vocabulary.atoms, vocabulary.numbers, vocabulary.strings, vocabulary.names
        pools = (*constants, vocabulary.compounds, ODD)
        return rename(self.random.choice(self.random.choice([pool for pool in pools if pool])))

    def _mutate(self, instance: Instance, ways: Sequence[str], floor: float) -> Instance:
        random = self.random
        # An argument first, so that a short one is not lost among the places of a long one.
        index, how = self.bandit.choose(list(product(range(len(instance)), ways)), floor)
        spots = places(instance, index)
        leaves = [spot for spot in spots if type(spot[1]) is not Struct]
        path, term = random.choice(leaves if leaves and random.random() < 0.5 else spots)
        if how == "constant":
            constants = [spot for spot in leaves if spot[1].ground and spot[1] is not NIL]
            path, term = random.choice(constants or leaves or spots)
        if how == "graft":
            parts = places(random.choice(self.good or [instance]), index)
            kin = [other for _, other in parts if _functor(other) == _functor(term)]
            return replace_at(instance, path, random.choice(kin or [term]))
        if how == "alias":
            shared = term if type(term) is Var else Var()
            other, _ = random.choice(places(instance, random.randrange(len(instance))))
            if other[: len(path)] != path:
                instance = replace_at(instance, path, shared)
            return replace_at(instance, other, shared)
        if how == "splice":
            donor = random.choice([*self.seeds.values(), instance])
            return replace_at(instance, path, random.choice(places(donor, index))[1])
        if how == "loosen" and type(term) is not Var:
            return replace_at(instance, path, Var())
        if how in ("near", "constant"):
            return replace_at(instance, path, self._near(term, [leaf for _, leaf in leaves]))
        return replace_at(instance, path, random.choice(ODD) if how == "odd" else self._any())

    def _near(self, term: Term, siblings: list[Term]) -> Term:
        """Something of the same type."""
        random, vocabulary = self.random, self.vocabulary
        items, tail = list_items(term)
        if items:
            at = random.randrange(len(items))
            edits = (
                items[:at] + items[at + 1 :],
                [*items[:at], random.choice(items), *items[at:]],
                items[at:] + items[:at],
                items[:at],
                items + items[at:],
            )
            return make_list(random.choice(edits), tail)
        if type(term) is Int and random.random() < 0.6:
            return Int(term.value + random.choice((-1, 1, -1, 1, 2, 5, -term.value)))
        if term is NIL:
            return make_list([random.choice(siblings)])
        if type(term) is Struct:
            kin = [t for t in vocabulary.compounds if len(t.args) == len(term.args)]
            return Struct(random.choice([*kin, term]).name, term.args[:: random.choice((1, -1))])
        if not isinstance(term, Constant):
            return self._any()
        alike = [t for t in siblings if type(t) is type(term) and t is not NIL and t != term]
        pool = vocabulary.numbers if isinstance(term, Number) else vocabulary.atoms
        return random.choice(alike if alike and random.random() < 0.5 else pool)


def _functor(term: Term) -> object:
    return (term.name, len(term.args)) if type(term) is Struct else type(term)


def _key(instance: Instance) -> Hashable:
    return variant_key(make_list(instance))

"""Prolog terms. They are immutable, and know their size and whether they are ground."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from fractions import Fraction

Indicator = tuple[str, int]
"""A predicate's name and arity."""
SHALLOW = 16
"""A term of so many symbols is too small to overflow Python's stack, or to gain from sharing."""


class Term:
    """`size` counts symbols as if nothing were shared, so it can be astronomically large."""

    __slots__ = ()
    size: int
    ground: bool

    def __deepcopy__(self, memo: object) -> Term:
        return self


class Var(Term):
    """A variable. It equals only itself: `name` is a hint for printing."""

    __slots__ = ("name",)
    size = 1
    ground = False

    def __init__(self, name: str = "_") -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


class Constant(Term):
    """An atom, a number or a string."""

    __slots__ = ()
    size = 1
    ground = True


class Atom(Constant):
    """Atoms are interned, so `is` compares them."""

    __slots__ = ("name",)
    name: str
    args: ClassVar[tuple[Term, ...]] = ()
    _table: ClassVar[dict[str, Atom]] = {}

    def __new__(cls, name: str) -> Atom:
        atom = cls._table.get(name)
        if atom is None:
            atom = cls._table[name] = object.__new__(cls)
            atom.name = name
        return atom

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "NIL" if self is NIL else (Atom, (self.name,))

    def __repr__(self) -> str:
        return self.name


class Value(Constant):
    """A constant that wraps a Python value. 1 and 1.0 differ, as do 0.0 and -0.0."""

    __slots__ = ("value",)
    value: Any

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


class Number(Value):
    __slots__ = ()


class Int(Number):
    __slots__ = ()
    value: int


class Rational(Number):
    """A fraction whose denominator is not 1."""

    __slots__ = ()
    value: Fraction


class Float(Number):
    __slots__ = ()
    value: float

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Float) and self.value.hex() == other.value.hex()

    def __hash__(self) -> int:
        return hash(self.value.hex())


class String(Value):
    __slots__ = ()
    value: str


class Struct(Term):
    """A compound term. `==` is Prolog's `==`."""

    __slots__ = ("_hash", "args", "ground", "name", "size")

    def __init__(self, name: str, args: tuple[Term, ...]) -> None:
        self.name = name
        self.args = args
        size, ground = 1, True
        for arg in args:
            size += arg.size
            if not arg.ground:
                ground = False
        self.size = size
        self.ground = ground
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is not None:
            return self._hash
        stack = [self]
        while self._hash is None:
            term = stack[-1]
            for arg in term.args:
                if type(arg) is Struct and arg._hash is None:
                    stack.append(arg)
            if stack[-1] is term:
                stack.pop()._hash = hash((term.name, term.args))
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not Struct or self.size != other.size or self.name != other.name:
            return False
        if self.size <= SHALLOW:
            return self.args == other.args
        stack = [(self, other)]
        seen = set()
        while stack:
            left, right = stack.pop()
            if left.size != right.size or left.name != right.name:
                return False
            if len(left.args) != len(right.args):
                return False
            for a, b in zip(left.args, right.args, strict=True):
                if a is b:
                    continue
                if type(a) is not Struct or type(b) is not Struct or a.size <= SHALLOW:
                    if a != b:
                        return False
                elif (id(a), id(b)) not in seen:
                    seen.add((id(a), id(b)))
                    stack.append((a, b))
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickled as a flat table, since pickle recurses once for each list cell.
        rows: list[tuple[str, list[Term | int]]] = []
        row_of: dict[int, int] = {}
        stack = [self]
        while stack:
            term = stack[-1]
            pending = [a for a in term.args if type(a) is Struct and id(a) not in row_of]
            if pending:
                stack += pending
            elif id(stack.pop()) not in row_of:
                row_of[id(term)] = len(rows)
                rows.append((term.name, [row_of.get(id(a), a) for a in term.args]))
        return _from_rows, (rows,)

    def __repr__(self) -> str:
        inside = ", ".join(map(repr, self.args)) if self.size <= 100 else "..."
        return f"{self.name}({inside})"


def _from_rows(rows: list[tuple[str, list[Term | int]]]) -> Struct:
    built: list[Struct] = []
    for name, args in rows:
        built.append(Struct(name, tuple(built[a] if isinstance(a, int) else a for a in args)))
    return built[-1]


CallableTerm = Atom | Struct
"""What can be a goal. Both have `name` and `args`."""

NIL: Atom = object.__new__(Atom)
"""`[]`, which in SWI-Prolog is not the atom `'[]'`."""
NIL.name = "[]"
CONS = "[|]"
TRUE, FAIL, CUT = Atom("true"), Atom("fail"), Atom("!")


def struct(name: str, *args: Term) -> CallableTerm:
    """`name(args...)`, or the atom if there are none."""
    return Struct(name, args) if args else Atom(name)


def most_general(key: Indicator) -> CallableTerm:
    """`p(_, _)` for p/2."""
    return struct(key[0], *[Var() for _ in range(key[1])])


def indicator(goal: CallableTerm) -> Indicator:
    return goal.name, len(goal.args)


def arguments(term: Term, name: str, arity: int) -> tuple[Term, ...] | None:
    """The arguments of `term` if its functor is `name/arity`."""
    if type(term) is Struct and term.name == name and len(term.args) == arity:
        return term.args
    return None


def make_list(items: Iterable[Term], tail: Term = NIL) -> Term:
    for item in reversed(list(items)):
        tail = Struct(CONS, (item, tail))
    return tail


def list_items(term: Term) -> tuple[list[Term], Term]:
    """The elements of a list and what ends it: `NIL` for a proper list."""
    if term.ground and term.size > LONG_LIST and (cell := arguments(term, CONS, 2)):
        items, end = _items_of_table(cell[1], id(cell[1]))
        return [cell[0], *items], end
    return _items(term)


def list_item(term: Term, at: int) -> Term | None:
    """The element at that place, from 0, if the list has one. A long, static list is not walked."""
    while cell := arguments(term, CONS, 2):
        if at == 0:
            return cell[0]
        term, at = cell[1], at - 1
        if at >= NEAR and term.ground:
            items, _ = _items_of_table(term, id(term))
            return items[at] if at < len(items) else None
    return None


NEAR = 32
"""So many cells are quicker to walk than a whole list is to index."""
LONG_LIST = 200


@lru_cache(maxsize=16)
def _items_of_table(tail: Term, identity: int) -> tuple[list[Term], Term]:
    """An interpreter looks at its long, static code again for each instruction. Equal lists have
    elements of their own, hence the `identity`."""
    return _items(tail)


def _items(term: Term) -> tuple[list[Term], Term]:
    items = []
    while type(term) is Struct and term.name == CONS and len(term.args) == 2:
        items.append(term.args[0])
        term = term.args[1]
    return items, term


def conjuncts(body: Term) -> list[Term]:
    """The goals of a conjunction, however it is bracketed, without `true`."""
    goals, stack = [], [body]
    while stack:
        goal = stack.pop()
        if type(goal) is Struct and goal.name == "," and len(goal.args) == 2:
            stack += reversed(goal.args)
        elif goal is not TRUE:
            goals.append(goal)
    return goals


def conjoin(goals: Iterable[Term]) -> Term:
    *rest, body = list(goals) or [TRUE]
    for goal in reversed(rest):
        body = Struct(",", (goal, body))
    return body


def symbol(term: Term) -> Hashable:
    """The outermost symbol of a term; None for a variable."""
    if type(term) is Struct:
        return term.name, len(term.args)
    return None if type(term) is Var else term

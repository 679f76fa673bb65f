"""Which compound terms are one and the same at run time, and which are only equal.

A caller can tell, by changing one with `setarg/3`. And a term that is passed on costs nothing,
while one that is built again costs its size. Here a Python object stands for a run-time term.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import is_not

from lpe.terms import Struct, Substitution, Term, Var

LARGE_TERM = 16
"""The symbols from which a term is better passed on than built again."""
DEEPEST = 200
"""The symbols in a term, beyond which only its arguments are looked at."""


class Identities:
    """Those of one store, whose `bindings` these are."""

    def __init__(self, bindings: Substitution) -> None:
        self.bindings = bindings
        self._built: dict[int, Struct] = {}
        self.sources: dict[int, tuple[Struct, Struct]] = {}
        """For each large term that `built` has made: itself, and what it is a copy of."""
        self._held: dict[int, tuple[Term, Var, object]] = {}
        """For a term: itself, a run-time variable that holds it, and a token of that binding."""
        self._tokens: dict[Var, object] = {}

    def built(self, term: Term) -> Term:
        """The term as a variable's value. All uses of a clause share its ground terms, which
        are new ones each time at run time."""
        if type(term) is Struct and term.ground and id(term) not in self._built:
            source, term = term, Struct(term.name, term.args)
            self._built[id(term)] = term
            if term.size >= LARGE_TERM:
                self.sources[id(term)] = term, source
        return term

    def hold(self, var: Var) -> None:
        """Notes that residual code has bound the variable."""
        term = self.bindings[var]
        if type(term) is Struct and self._holder(id(term)) is None:
            self._tokens[var] = token = object()
            self._held[id(term)] = term, var, token

    def release(self, var: Var) -> None:
        self._tokens.pop(var, None)

    def forget(self) -> None:
        """After `findall/3`, whose answers are copies."""
        self._built.clear()
        self._held.clear()

    def carry_over(self, rebuilt: dict[int, Term]) -> None:
        """A term with its bindings filled in is still that term. `rebuilt` has them by `id`."""
        for key in self._held.keys() & rebuilt.keys() if self._held else ():
            self._held[id(rebuilt[key])] = (rebuilt[key], *self._held[key][1:])

    def named(self, term: Term) -> Term:
        """A resolved term, with variables in place of the parts that they hold."""
        return with_holders(term, self._holder) if self._held else term

    def holders_in(self, term: Struct) -> dict[int, Var]:
        """Those that `named` would use, for when the bindings have been undone."""
        found: dict[int, Var] = {}

        def note(key: int) -> None:
            if (var := self._holder(key)) is not None:
                found[key] = var

        for arg in term.args if self._held else ():
            with_holders(arg, note)
        return found

    def _holder(self, key: int) -> Var | None:
        if key not in self._held:
            return None
        _, var, token = self._held[key]
        return var if var in self.bindings and self._tokens.get(var) is token else None


def with_holders(term: Term, holder: Callable[[int], Var | None]) -> Term:
    if type(term) is not Struct:
        return term
    if (var := holder(id(term))) is not None:
        return var
    args = [
        with_holders(arg, holder) if arg.size <= DEEPEST else holder(id(arg)) or arg
        for arg in term.args
    ]
    changed = any(map(is_not, args, term.args))
    return Struct(term.name, tuple(args)) if changed else term


def kept_apart(general: Term, specific: Term) -> Term:
    """`general`, with a variable split where it stands for compound terms that are only equal:
    `p(c(0), c(0))` and `p(d(1), d(1))` generalise to `p(X, Y)`, and not to `p(X, X)`."""
    first: dict[Var, Term] = {}
    others: dict[tuple[Var, int], Var] = {}
    done: dict[tuple[int, int], Term] = {}

    def split(term: Term, own: Term) -> Term:
        if term.ground or type(own) is not Struct:
            return term
        if type(term) is Var:
            same = first.setdefault(term, own) is own
            return term if same else others.setdefault((term, id(own)), Var(term.name))
        assert type(term) is Struct
        if (id(term), id(own)) not in done:
            args = tuple([split(a, b) for a, b in zip(term.args, own.args, strict=False)])
            changed = len(args) == len(term.args) and any(map(is_not, args, term.args))
            done[id(term), id(own)] = Struct(term.name, args) if changed else term
        return done[id(term), id(own)]

    return split(general, specific)

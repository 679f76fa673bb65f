"""Has a chain of unifications with constants test with `==`, which needs no choice point.

An unbound key is first bound as the chain would have bound it:

    ( K = a -> A            ( nonvar(K) -> true ; K = a -> true ; K = b -> true ; true ),
    ; K = b -> B            ( K == a -> A
    ; C )                   ; K == b -> B
                            ; C )

That cannot be done for links with other tests, as in `K = a, N > 0`. A small chain of those is
copied: `( nonvar(K) -> Chain ; Chain )`.
"""

from __future__ import annotations

from itertools import takewhile

from lpe.engine.code import Code, If, Instruction
from lpe.engine.origins import inheriting
from lpe.program.knowledge import NONVAR
from lpe.residual.known import Known
from lpe.residual.matching import is_chain
from lpe.residual.predicates import constructs_in, sides, size_of
from lpe.residual.simplifier import Block, Simplifier
from lpe.terms import Constant, Struct, Var

SHORTEST = 3
"""The links from which the first test pays."""
LARGEST = 48
"""Goals in a chain that is copied."""


class IdentityTests(Simplifier):
    def applies_to(self, body: Code) -> bool:
        if is_chain(body):  # It will be `=>` rules, with an index.
            return False
        return any(type(each) is If and _keys(each) for each in constructs_in(body))

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        links = _links(test)
        bare = list(takewhile(lambda link: len(_keys(link)) == len(link.condition), links))
        keys = [key for link in (bare if len(bare) >= SHORTEST else links) for key in _keys(link)]
        unsure = [key for key in dict.fromkeys(keys) if not _is_bound(key, known)]
        if unsure and not any(map(known.is_fresh, unsure)):
            if len(bare) >= SHORTEST and len(bare) > len(unsure):
                return self._bound_first(bare, unsure, known, block)
            keyed = sum(unsure[0] in _keys(link) for link in links)
            if keyed >= SHORTEST and size_of([test]) <= LARGEST:
                return self._copied(test, unsure[0], known, block)
        bound = {key for key in _keys(test) if _is_bound(key, known)}
        return super().conditional(_with_tests(test, bound), known, block)

    def _bound_first(self, links: list[If], keys: list[Var], known: Known, block: Block) -> bool:
        binding, chain = Code(), _chain(links, set(keys))
        for link in reversed(links):
            binding = [If(link.condition, [], binding)]
        first = If([Struct("nonvar", (key,)) for key in keys], [], binding)
        tests, _ = self.plain().block([first], known, block, chain)
        block.out += tests
        return self.instead(chain, known, block)

    def _copied(self, test: If, key: Var, known: Known, block: Block) -> bool:
        both: Code = [If([Struct("nonvar", (key,))], _chain(_links(test), {key}), [test])]
        return self.plain().instead(both, known, block)


def _links(test: If) -> list[If]:
    """The start of the chain, as far as each link has a key."""
    links: list[If] = []
    rest: Code = [test]
    while len(rest) == 1 and type(link := rest[0]) is If and not link.soft and _keys(link):
        links.append(link)
        rest = link.otherwise
    return links


def _chain(links: list[If], keys: set[Var]) -> Code:
    code = links[-1].otherwise
    for link in reversed(links):
        code = [_with_tests(link._replace(otherwise=inheriting(code, link.otherwise)), keys)]
    return code


def _key(goal: Instruction) -> Var | None:
    var, value = sides(goal) or (None, None)
    return var if type(var) is Var and isinstance(value, Constant) else None


def _keys(test: If) -> list[Var]:
    return [key for key in map(_key, test.condition) if key is not None]


def _is_bound(key: Var, known: Known) -> bool:
    return known.within(known.current(key), NONVAR)


def _with_tests(test: If, keys: set[Var]) -> If:
    condition: Code = [
        Struct("==", goal.args) if type(goal) is Struct and _key(goal) in keys else goal
        for goal in test.condition
    ]
    return test._replace(condition=inheriting(condition, test.condition))

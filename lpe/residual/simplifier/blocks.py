"""Which variables of a residual body belong to one branch alone."""

from __future__ import annotations

from collections.abc import Iterable

from lpe.engine.code import Code, If, Instruction, Meta, blocks
from lpe.engine.origins import inheriting
from lpe.residual.known import Known
from lpe.terms import Struct, Substitution, Term, Var


class Mentions:
    """Sets of one body's variables, as bits. A construct mentions all that those inside it do, so
    real sets would take time in the square of the depth of a chain of if-then-else."""

    def __init__(self) -> None:
        self._bits: dict[Var, int] = {}
        self._variables: list[Var] = []
        self._found: dict[int, tuple[int, int, object]] = {}

    def bit(self, var: Var) -> int:
        if (bit := self._bits.get(var)) is None:
            bit = self._bits[var] = 1 << len(self._variables)
            self._variables.append(var)
        return bit

    def members(self, bits: int) -> list[Var]:
        found = []
        while bits:
            found.append(self._variables[(at := bits.bit_length() - 1)])
            bits ^= 1 << at
        return found

    def within(self, code: Iterable[Instruction | Term]) -> tuple[int, int]:
        """The variables that occur in the code, and those that occur twice on some path."""
        once = twice = 0
        for each in code:
            if type(each) is Var:
                first, second = self.bit(each), 0
            else:
                if (found := self._found.get(id(each))) is None:
                    found = self._found[id(each)] = (*self._of(each), each)
                first, second, _ = found
            once, twice = once | first, twice | second | once & first
        return once, twice

    def _of(self, instruction: Instruction | Term) -> tuple[int, int]:
        once = twice = 0
        if isinstance(instruction, Term):
            pending = [instruction]
            for term in pending:
                if type(term) is Var:
                    bit = self.bit(term)
                    once, twice = once | bit, twice | once & bit
                elif not term.ground and type(term) is Struct:
                    pending += term.args
            return once, twice
        paths = blocks(instruction)
        if type(instruction) is Meta:
            data = Struct("", tuple(arg for arg in instruction.args if isinstance(arg, Term)))
            paths = [[data, *(each for path in paths for each in path)]]
        elif type(instruction) is If:
            paths = [instruction.condition + instruction.then, instruction.otherwise]
        for first, second in map(self.within, paths):
            once, twice = once | first, twice | second
        return once, twice


class Block:
    """A sequence of instructions being rewritten into `out`. `later` is code that the enclosing
    construct runs afterwards, as a then-branch follows its condition."""

    def __init__(self, code: Code, outer: Block | Mentions, later: Code, known: Known) -> None:
        self.mentions: Mentions = outer.mentions if isinstance(outer, Block) else outer
        self.is_body = not isinstance(outer, Block)
        self.out = inheriting([], code)
        self.renamed: Substitution = {}
        """Variables of `out` that must give way to others, once it is complete."""
        self._inherited = known.modes.copy()
        self._outside: int = self.mentions.within(later)[0]
        self._outside |= outer.live if isinstance(outer, Block) else 0
        self._pinned = once = twice = 0
        self._ahead: list[tuple[int, int]] = []
        for each in reversed(code):
            self._ahead.append((once, twice))
            first, second = self.mentions.within([each])
            once, twice = once | first, twice | second | once & first
        self._once, self._twice = once, twice

    def advance(self) -> None:
        """On to the next instruction."""
        self._once, self._twice = self._ahead.pop()

    @property
    def live(self) -> int:
        """The variables that code after the current instruction may mention."""
        return self._outside | self._once | self._pinned

    def remaining(self, var: Var) -> int:
        """Its occurrences in the rest of the block: 0, 1, or 2 for more."""
        bit = self.mentions.bit(var)
        return 2 if self._twice & bit else 1 if self._once & bit else 0

    def pin(self, term: Term) -> None:
        """The term replaces a variable, so its own may turn up anywhere in the rest."""
        self._pinned |= self.mentions.within([term])[0]

    def owns(self, var: Var) -> bool:
        """Whether the variable begins and ends its life in this block."""
        return var not in self._inherited and not self._outside & self.mentions.bit(var)

    def is_dead(self, var: Var, also: Code) -> bool:
        """Whether it is the block's own, and neither the rest nor that code mentions it."""
        used = self.live | self.mentions.within(also)[0]
        return var not in self._inherited and not used & self.mentions.bit(var)

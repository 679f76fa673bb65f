"""A forward walk over a residual body, which drops what the facts gathered on the way make
redundant. The passes that need those facts extend it."""

from __future__ import annotations

from collections import Counter
from typing import Protocol

from lpe.engine.code import Code, If, Instruction, Meta, Or, equation, goals_in
from lpe.engine.identity import LARGE_TERM
from lpe.engine.origins import inheriting
from lpe.program.builtins import expression_kind, partial_evaluate
from lpe.program.knowledge import INTEGER, NONVAR, NUMBER
from lpe.residual.blocks import Block
from lpe.residual.choices import flattens, selector
from lpe.residual.facts import COMPARISONS, FREE, OPEN, UNKNOWN, Facts
from lpe.residual.predicates import (
    Predicate,
    Residual,
    Uses,
    is_call,
    occurrences,
    sides,
    substituted,
    variables_in,
)
from lpe.terms import (
    CUT,
    FAIL,
    TRUE,
    Atom,
    Struct,
    Term,
    Var,
    occurs,
    subterms,
    symbol,
    variables,
)


class Modes(Protocol):
    def after(self, name: str, modes: list[int]) -> list[int] | None:
        """The modes of a call's arguments once it has succeeded; None if it never does."""


class Walker:
    shares = True
    """Whether to reuse the results of pure computations."""

    def __init__(self, residual: Residual, modes: Modes) -> None:
        self.residual = residual
        self.modes = modes
        self.uses = Uses()
        self._harmless: dict[int, Struct] = {}
        """Emitted comparisons that cannot raise where they stand."""

    def predicate(self, predicate: Predicate, called: list[int]) -> tuple[Code, list[int] | None]:
        facts = Facts()
        facts.modes = {v: m for v, m in zip(predicate.params, called, strict=True) if m != FREE}
        code, succeeds = self.block(predicate.body, facts, None, Counter(predicate.params))
        modes = [facts.mode(facts.current(var)) for var in predicate.params]
        return code, modes if succeeds else None

    def block(
        self, code: Code, facts: Facts, outer: Block | None, later: Counter[Var] | None = None
    ) -> tuple[Code, bool]:
        """The rewritten code, and whether it can succeed. Leaves `facts` as they are at its end."""
        block = Block(code, self.uses, outer, later or Counter(), facts)
        for instruction in code:
            block.remaining.subtract(self.uses.of(instruction))
            if not self.instruction(instruction, facts, block):
                out = block.out
                while len(out) > 1 and out[-1] is FAIL and self.is_quiet(out[-2]):
                    del out[-2]
                return out, False
        return block.out, True

    def instruction(self, instruction: Instruction, facts: Facts, block: Block) -> bool:
        if type(instruction) is If:
            return self.conditional(instruction, facts, block)
        if type(instruction) is Or:
            return self.disjunction(instruction, facts, block)
        if type(instruction) is Meta:
            return self.meta(instruction, facts, block)
        goal = facts.current(instruction)  # type: ignore[arg-type]
        assert isinstance(goal, Atom | Struct)
        if (pair := sides(goal)) is not None:
            return self.equate(pair[0], pair[1], facts, block)
        if type(goal) is Struct and is_call(goal):
            return self.call(goal, facts, block)
        if type(goal) is Struct and self.residual.builtin(goal):
            return self.builtin(goal, facts, block)
        if goal is not TRUE:
            block.out.append(goal)
        facts.touch(goal)
        facts.differing.clear()
        return goal is not FAIL

    def is_quiet(self, instruction: Instruction) -> bool:
        """It ends, with no effect and no error, so it need not run before a certain failure."""
        for goal in goals_in([instruction]):
            builtin = self.residual.builtin(goal)
            if goal is CUT or builtin is None or builtin.effects or builtin.meta:
                return False
            if not builtin.semidet or (builtin.raises and id(goal) not in self._harmless):
                return False
        return True

    def is_semidet(self, code: Code) -> bool:
        return all(
            (not each.soft and self.is_semidet(each.then) and self.is_semidet(each.otherwise))
            if type(each) is If
            else isinstance(each, Atom | Struct)
            and each is not CUT
            and (builtin := self.residual.builtin(each)) is not None
            and builtin.semidet
            for each in code
        )

    def equate(self, left: Term, right: Term, facts: Facts, block: Block) -> bool:
        pairs, opened = [(left, right)], set()
        while pairs:
            a, b = map(facts.current, pairs.pop())
            if a is b or (a.size == b.size and a == b):
                continue
            if type(a) is Struct and type(b) is Struct:
                if a.name != b.name or len(a.args) != len(b.args):
                    return self.fail(block)
                pairs += zip(a.args[::-1], b.args[::-1], strict=True)
                continue
            if not facts.may_unify(a, b):
                return self.fail(block)
            if _rank(b, facts, block) > _rank(a, facts, block):
                a, b = b, a
            assert type(a) is Var
            if a in facts.values and type(b) is Struct and a not in opened:
                opened.add(a)  # Once only, as the values may form a cycle.
                pairs.append((facts.value(a), b))
            else:
                self.bind(a, b, facts, block)
        return True

    def bind(self, var: Var, term: Term, facts: Facts, block: Block) -> None:
        cyclic = type(term) is Struct and occurs(var, term, {})
        if facts.is_fresh(var) and not cyclic:
            # A large constant stays where it is, which may be ahead of a generator.
            most = 0 if term.ground and term.size >= LARGE_TERM else 1
            movable = type(term) is not Struct or block.remaining[var] <= most
            if movable and block.owns(var, facts):
                facts.replaced[var] = term
                for inner in variables(term):
                    facts.pinned.setdefault(inner, block.depth)
                return
            if type(term) is Var and block.owns(term, facts):
                return self._rename(term, var, facts, block)
        else:
            facts.differing.clear()
        self.emit_equation(var, term, facts, block)
        if cyclic:
            facts.touch(var, term)
        else:
            facts.identify(var, term)

    def emit_equation(self, var: Var, term: Term, facts: Facts, block: Block) -> None:
        block.out.append(equation(var, term))

    def _rename(self, old: Var, new: Var, facts: Facts, block: Block) -> None:
        """Has the earlier goals bind `new` themselves, in place of a go-between."""
        block.out = substituted(block.out, {old: new})
        if new.name == "_":
            new.name = old.name
        facts.replaced[old] = new
        facts.modes[new] = facts.modes.get(old, UNKNOWN)
        if old in facts.values:
            facts.values[new] = facts.values[old]

    def shared(self, term: Term, facts: Facts) -> Term:
        """The term, with variables in place of the parts that they equal. This is only for goals
        that read it: a caller could tell if such a part came back in an answer."""
        if type(term) is not Struct or not facts.holders:
            return term
        if (holder := facts.holders.get(term)) is not None:
            return facts.current(holder)
        if term.size > 200:
            return term
        return Struct(term.name, tuple([self.shared(arg, facts) for arg in term.args]))

    def fail(self, block: Block) -> bool:
        block.out.append(FAIL)
        return False

    def call(self, goal: Struct, facts: Facts, block: Block) -> bool:
        counts = occurrences(goal)
        modes = [
            FREE if type(a) is Var and facts.is_fresh(a) and counts[a] == 1 else facts.mode(a)
            for a in goal.args
        ]
        block.out.append(goal)
        facts.touch(goal)
        facts.differing.clear()
        after = self.modes.after(goal.name, modes)
        for arg, mode in zip(goal.args, after or (), strict=False):
            facts.narrow(arg, mode)
        return after is not None

    def builtin(self, goal: Struct, facts: Facts, block: Block) -> bool:
        if len(goal.args) == 2 and goal.name == "\\=":
            return self.conditional(If([equation(*goal.args)], [FAIL], []), facts, block)
        if len(goal.args) == 2 and (goal.name == "is" or goal.name in COMPARISONS):
            return self.arithmetic(goal, facts, block)
        return self.test(goal, facts, block)

    def arithmetic(self, goal: Struct, facts: Facts, block: Block) -> bool:
        left, right = goal.args[0], partial_evaluate(goal.args[1], facts)
        if goal.name != "is":
            left = partial_evaluate(left, facts)
            exact = facts.within(left, INTEGER) and facts.within(right, INTEGER)
            name = {"=:=": "==", "=\\=": "\\=="}.get(goal.name) if exact else None
            return self.test(Struct(name or goal.name, (left, right)), facts, block)
        if facts.within(right, NUMBER):
            return self.equate(left, right, facts, block)
        key = Struct("\0is", (right,))
        if key in facts.holders:
            return self.equate(left, facts.holders[key], facts, block)
        kind = expression_kind(right, facts)
        repeats = all(facts.within(var, NUMBER) for var in variables(right)) and _is_pure(right)
        block.out.append(Struct("is", (left, right)))
        facts.touch(left, right)
        facts.differing.clear()
        facts.narrow(left, kind)
        facts.narrow(right, NONVAR)
        if repeats and self.shares:
            facts.holders[key] = left
        return True

    def test(self, goal: Struct, facts: Facts, block: Block) -> bool:
        builtin = self.residual.builtin(goal)
        assert builtin is not None
        if goal.name in ("==", "\\==") and len(goal.args) == 2:
            goal = Struct(goal.name, _difference(*goal.args))
        outcome = facts.decide(goal)
        if outcome is None and builtin.evaluate and not builtin.meta and not builtin.binds:
            result = builtin.evaluate(goal.args, facts)
            outcome = True if result is TRUE else False if result is FAIL else None
        if outcome is not None:
            return outcome or self.fail(block)
        if self.shares and goal.name in _FUNCTIONS and len(goal.args) > 1:
            key, output = Struct("\0" + goal.name, goal.args[:-1]), goal.args[-1]
            if type(output) is Var and facts.is_fresh(output) and not facts.mode(key) & OPEN:
                if key in facts.holders:
                    return self.equate(output, facts.holders[key], facts, block)
                facts.holders[key] = output
        reads = builtin.selects or not (builtin.binds or builtin.effects or builtin.meta)
        args = [self.shared(arg, facts) for arg in goal.args] if reads else goal.args
        block.out.append(emitted := Struct(goal.name, tuple(args)))
        if goal.name in COMPARISONS and all(facts.within(arg, NUMBER) for arg in goal.args):
            self._harmless[id(emitted)] = emitted
        facts.touch(goal)
        if builtin.binds:
            facts.differing.clear()
        for arg, kind in zip(goal.args, builtin.kinds_after, strict=False):
            facts.narrow(arg, kind | OPEN)
        facts.learn(goal, True)
        return builtin.succeeds

    def conditional(self, test: If, facts: Facts, block: Block) -> bool:
        yes, no = facts.copy(), facts.copy()
        condition, holds = self.block(test.condition, yes, block, self.uses.within(test.then))
        if yes.differing and not self.is_semidet(condition):
            yes.differing.clear()  # Committing may run a cleanup handler, which may bind.
        then, first = self.block(test.then, yes, block) if holds else ([], False)
        if not condition:
            facts.become(yes)
            block.out += then
            return first
        self.learn_failure(condition, no)
        otherwise, second = self.block(test.otherwise, no, block)
        if condition == [FAIL]:
            facts.become(no)
            block.out += otherwise
            return second
        once = not test.soft or self.is_semidet(condition)
        if then == otherwise and once and self._is_idle(condition):
            code = inheriting(then, otherwise)
        elif otherwise == [FAIL] and (test.soft or self.is_semidet(condition)):
            code = inheriting(condition + then, condition, then)
        else:
            code = [_simplest(If(condition, then, otherwise, test.soft))]
        return self.join(
            code, [f for f, reached in ((yes, first), (no, second)) if reached], facts, block
        )

    def _is_idle(self, condition: Code) -> bool:
        builtins = [self.residual.builtin(goal) for goal in goals_in(condition)]
        return all(map(self.is_quiet, condition)) and not any(
            b is None or b.binds for b in builtins
        )

    def learn_failure(self, condition: Code, facts: Facts) -> None:
        test = condition[0] if len(condition) == 1 else None
        if type(test) is not Struct or not self.residual.builtin(test):
            return
        if (pair := sides(test)) is None:
            if not any(map(facts.is_fresh, variables(test))):
                facts.learn(test, False)
            return
        facts.separate(*pair)  # Either side may still be unbound, under a constraint.

    def disjunction(self, choice: Or, facts: Facts, block: Block) -> bool:
        branches, ends = self.branches(choice, facts, block)
        if not branches:
            return self.fail(block)
        code: Code = branches[0] if len(branches) == 1 else [Or(branches, _is_indexed(choice))]
        return self.join(code, ends, facts, block)

    def branches(self, choice: Or, facts: Facts, block: Block) -> tuple[list[Code], list[Facts]]:
        branches, ends = [], []
        bound = facts.modes.keys()
        outer = selector(choice.branches, bound)
        for branch in choice.branches:
            here = facts.copy()
            code, succeeds = self.block(branch, here, block)
            ends += [here] if succeeds else []
            if len(code) == 1 and type(code[0]) is Or and flattens(outer, [], code[0], bound):
                branches += [inheriting(inner, code) for inner in code[0].branches]
            elif code != [FAIL]:
                branches.append(code)
            if code[:1] == [CUT]:
                break
        return branches, ends

    def join(self, code: Code, ends: list[Facts], facts: Facts, block: Block) -> bool:
        """Emits a branching construct, and keeps what its branches agree on."""
        block.out += code
        found = variables_in(code)
        if len(ends) == 1:
            facts.become(ends[0])
        elif ends:
            for var in found:
                mode = 0
                for end in ends:
                    mode |= end.mode(end.current(var))
                facts.modes[var] = mode
            facts.differing.clear()
        facts.touch(*found)
        return bool(ends)

    def meta(self, meta: Meta, facts: Facts, block: Block) -> bool:
        data = [facts.current(arg) for arg in meta.args if isinstance(arg, Term)]
        if meta.name != "findall":
            facts.touch(*data)
        facts.differing.clear()  # Even a handler runs after a binding: that of the ball.
        used = occurrences(*data)
        args: list[Term | Code] = []
        for arg in meta.args:
            if isinstance(arg, Term):
                args.append(facts.current(arg))
            else:
                inner = facts.copy()
                if meta.name in ("bagof", "setof"):  # A variable from outside would group answers.
                    inner.holders, inner.values = {}, {}
                args.append(self.block(arg, inner, block, used)[0])
        block.out.append(Meta(meta.name, args))
        facts.touch(*variables_in(block.out[-1:]))
        return True


_OPPOSITES = {"==": ("\\==", 2), "\\==": ("==", 2), "var": ("nonvar", 1), "nonvar": ("var", 1)}
# Their last argument is a function of the others, when those are ground. None builds a compound
# term: two that are equal must still be two, for a caller who changes one in place.
_FUNCTIONS = {
    "atom_length", "char_code", "length", "arg", "atom_concat", "succ", "sum_list", "string_length",
}  # fmt: skip


def _is_indexed(choice: Or) -> bool:
    """With the choices inside it, which may have joined it."""
    inner = (each for branch in choice.branches for each in branch if type(each) is Or)
    return choice.indexed or any(map(_is_indexed, inner))


def _simplest(test: If) -> Instruction:
    """A negated identity or `var/1` test has a plain opposite."""
    only = test.condition[0] if len(test.condition) == 1 else None
    if type(only) is Struct and test.then == [FAIL] and not test.otherwise:
        name, arity = _OPPOSITES.get(only.name, ("", -1))
        if len(only.args) == arity:
            return Struct(name, only.args)
    return test


def _difference(left: Term, right: Term) -> tuple[Term, Term]:
    """The smallest parts that are identical exactly if the two terms are."""
    while type(left) is Struct and type(right) is Struct and symbol(left) == symbol(right):
        pairs = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
        if len(pairs) != 1:
            break
        left, right = pairs[0]
    return left, right


def _rank(term: Term, facts: Facts, block: Block) -> int:
    """Which side of an equation to take as the one that is bound."""
    if type(term) is not Var:
        return 0
    return 1 if not facts.is_fresh(term) else 3 if block.owns(term, facts) else 2


def _is_pure(expression: Term) -> bool:
    return not any(
        isinstance(term, Atom | Struct) and term.name.startswith(("random", "cputime", "realtime"))
        for term in subterms(expression)
    )

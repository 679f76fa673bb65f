"""Simplifies blocks and the control constructs that join them."""

from __future__ import annotations

from functools import reduce
from operator import or_

from lpe.engine.code import Code, If, Instruction, Meta, Or, equation, goals_in
from lpe.engine.mere_tests import binds_nothing, demands, is_semidet
from lpe.engine.origins import inheriting
from lpe.program.knowledge import INTEGER
from lpe.residual.choices import flattens, selector
from lpe.residual.known import FREE, Known
from lpe.residual.predicates import (
    Predicate,
    negated,
    sides,
    substituted,
    variables_in,
)
from lpe.residual.simplifier.blocks import Block, Mentions
from lpe.residual.simplifier.certainty import cannot_fail, needs_no_undoing
from lpe.residual.simplifier.goals import GoalSimplifier, is_repeatable
from lpe.terms import (
    CUT,
    FAIL,
    TRUE,
    Atom,
    Struct,
    Substitution,
    Term,
    Var,
    arguments,
    variables,
)


class Simplifier(GoalSimplifier):
    """Each branch starts with a copy of what is known, and what they agree on holds after them."""

    def applies_to(self, body: Code) -> bool:
        """False spares a walk over a body in which a pass has nothing to do."""
        return True

    def predicate(self, predicate: Predicate, called: list[int]) -> tuple[Code, list[int] | None]:
        known = Known()
        known.modes = {v: m for v, m in zip(predicate.params, called, strict=True) if m != FREE}
        mentions = self._mentions.setdefault(predicate, Mentions())
        head: Code = [Struct("head", tuple(predicate.params))]
        code, succeeds = self.block(predicate.body, known, mentions, head)
        modes = [known.mode(known.current(var)) for var in predicate.params]
        return code, modes if succeeds else None

    def block(
        self, code: Code, known: Known, outer: Block | Mentions, later: Code | None = None
    ) -> tuple[Code, bool]:
        """The rewritten code, and whether it can succeed. Leaves `known` as it is at its end."""
        block, succeeds = Block(code, outer, later or [], known), True
        for instruction in code:
            block.advance()
            if not (succeeds := self.instruction(instruction, known, block)):
                break
        out = block.out
        while len(out) > 1 and out[-1] is FAIL and self.is_quiet(out[-2]):
            del out[-2]
        return substituted(out, block.renamed) if block.renamed else out, succeeds

    def instead(self, code: Code, known: Known, block: Block) -> bool:
        """Goes through the code in place of the present instruction."""
        code, succeeds = self.block(code, known, block)
        block.out += code
        return succeeds

    def plain(self) -> Simplifier:
        """One that only simplifies, for code that a pass must not rewrite again."""
        return Simplifier(self.residual, self.successes)

    def instruction(self, instruction: Instruction, known: Known, block: Block) -> bool:
        if type(instruction) is If:
            return self.conditional(instruction, known, block)
        if type(instruction) is Or:
            return self.disjunction(instruction, known, block)
        if type(instruction) is Meta:
            return self.meta(instruction, known, block)
        goal = known.current(instruction)  # type: ignore[arg-type]
        assert isinstance(goal, Atom | Struct)
        if (pair := arguments(goal, "\\=", 2)) and self.residual.builtin(goal):
            return self.conditional(If([equation(*pair)], [FAIL], []), known, block)
        return self.goal(goal, known, block)

    def is_quiet(self, instruction: Instruction) -> bool:
        """It ends, with no effect and no error, so it need not run before a certain failure."""
        for goal in goals_in([instruction]):
            builtin = self.residual.builtin(goal)
            if goal is CUT or builtin is None or builtin.effects or builtin.meta:
                return False
            if not builtin.semidet or (builtin.raises and id(goal) not in self._harmless):
                return False
        return True

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        if (simpler := self._with_less_undone(test, known, block)) is not None:
            return self.instead(simpler, known, block)
        if self.shares and (ahead := _computed_ahead(test, known, block)):
            return self.instead(ahead, known, block)
        yes, no = known.copy(), known.copy()
        condition, holds = self.block(test.condition, yes, block, test.then)
        if yes.differing and not is_semidet(condition, self.residual.builtin):
            # The commit in `( setup_call_cleanup(S, G, X = Y), X \== Y -> ... )` may bind.
            yes.differing.clear()
        then, first = self.block(test.then, yes, block) if holds else ([], False)
        if cannot_fail(condition, known, self.residual, []):
            known.become(yes)
            block.out += condition
            block.out += then
            return first
        self.learn_failure(condition, no)
        otherwise, second = self.block(test.otherwise, no, block)
        if condition == [FAIL]:
            known.become(no)
            block.out += otherwise
            return second
        once = not test.soft or is_semidet(condition, self.residual.builtin)
        if then == otherwise and once and self._is_idle(condition):
            code = inheriting(then, otherwise)
        elif otherwise == [FAIL] and (test.soft or is_semidet(condition, self.residual.builtin)):
            code = inheriting(condition + then, condition, then)
        else:
            code = [_simplest(If(condition, then, otherwise, test.soft))]
        return self.join(
            code, [f for f, reached in ((yes, first), (no, second)) if reached], known, block
        )

    def _with_less_undone(self, test: If, known: Known, block: Block) -> Code | None:
        """The same choice with a simpler condition."""
        *before, last = test.condition or [TRUE]
        inner = None if before else negated(last)
        if inner and self._is_test(inner, known) and not self._has_opposite(inner, known):
            return [If(_apart(inner, known), test.otherwise, test.then)]
        if (inner := negated(test)) and self._has_opposite(inner, known):
            return self._opposite(_apart(inner, known), known)
        if not before or test.soft:
            return None
        *before, last = _current(test.condition, known)
        # `( write(a), fail -> A ; B )`, as in `forall/2`, is `write(a), B`.
        if last is FAIL and needs_no_undoing(before, known, self.residual, []):
            later = block.live | block.mentions.within(test.otherwise)[0]
            made = filter(known.is_fresh, variables_in(before))
            if not any(later & block.mentions.bit(var) for var in made):
                return inheriting([*before, *test.otherwise], test.condition, test.otherwise)
        # `( X < 0, S = minus -> ... )` needs a choice point, and a bare test does not.
        if sides(last) and cannot_fail([last], known, self.residual, before):
            then = inheriting([last, *test.then], test.then)
            return [If(inheriting(before, test.condition), then, test.otherwise)]
        return None

    def _is_test(self, condition: Code, known: Known) -> bool:
        """Whether it binds only variables of its own, and so needs no negation to undo it."""
        if binds_nothing(condition, self.residual.builtin):
            return True
        once: Code = [If(_current(condition, known), [], [FAIL])]
        return demands(once, known, self.residual.builtin) == []

    def _has_opposite(self, code: Code, known: Known) -> bool:
        """Whether code with fewer negations holds where this fails. `forall/2` over a static list
        leaves `\\+ ( A -> \\+ B ; true )`, which is `( A -> \\+ \\+ B ; fail )`."""
        if type(first := code[0]) is not If:
            return False
        return _ends_in_negations(code) and self._is_test(first.condition, known)

    def _opposite(self, code: Code, known: Known) -> Code:
        """It goes down a whole chain at once, as each walk of the rest would cost its length."""
        test = code[0] if code else None
        if type(test) is not If or not self._is_test(test.condition, known):
            return [If(code, [FAIL], [])]
        held = known.copy()
        held.touch(*variables_in(test.condition))
        then, otherwise = self._opposite(test.then, held), self._opposite(test.otherwise, known)
        return [If(test.condition, then, otherwise)]

    def _is_idle(self, condition: Code) -> bool:
        quiet = all(map(self.is_quiet, condition))
        return quiet and binds_nothing(condition, self.residual.builtin)

    def learn_failure(self, condition: Code, known: Known) -> None:
        test = condition[0] if len(condition) == 1 else None
        if type(test) is not Struct or not self.residual.builtin(test):
            return
        if (pair := sides(test)) is None:
            if not any(map(known.is_fresh, variables(test))):
                known.learn(test, False)
            return
        known.separate(*pair)  # Either side may still be unbound, under a constraint.

    def disjunction(self, choice: Or, known: Known, block: Block) -> bool:
        branches, ends = self.branches(choice, known, block)
        if not branches:
            return self.fail(block)
        code: Code = branches[0] if len(branches) == 1 else [Or(branches, _is_indexed(choice))]
        return self.join(code, ends, known, block)

    def branches(self, choice: Or, known: Known, block: Block) -> tuple[list[Code], list[Known]]:
        branches, ends = [], []
        bound = known.modes.keys()
        outer = selector(choice.branches, bound)
        for branch in choice.branches:
            here = known.copy()
            code, succeeds = self.block(branch, here, block)
            ends += [here] if succeeds else []
            if len(code) == 1 and type(code[0]) is Or and flattens(outer, [], code[0], bound):
                branches += [inheriting(inner, code) for inner in code[0].branches]
            elif code != [FAIL]:
                branches.append(code)
            if code[:1] == [CUT]:
                break
        return branches, ends

    def join(self, code: Code, ends: list[Known], known: Known, block: Block) -> bool:
        """Emits a branching construct, and keeps what its branches agree on."""
        block.out += code
        found = block.mentions.members(block.mentions.within(code)[0] & block.live)
        if len(ends) == 1:
            known.become(ends[0])
        elif ends:
            for var in found:
                mode = 0
                for end in ends:
                    mode |= end.mode(end.current(var))
                known.modes[var] = mode
                if mode == INTEGER:
                    known.bound(var, reduce(or_, (end.range(end.current(var)) for end in ends)))
            known.differing.clear()
        known.touch(*found)
        return bool(ends)

    def meta(self, meta: Meta, known: Known, block: Block) -> bool:
        data = [known.current(arg) for arg in meta.args if isinstance(arg, Term)]
        if meta.name != "findall":  # The variables of a template stay fresh for the goal.
            known.touch(*data[meta.name == "aggregate_all" :])
        known.differing.clear()  # Even a handler runs after a binding: that of the ball.
        used: Code = [Struct("data", tuple(data))]
        args: list[Term | Code] = []
        for arg in meta.args:
            if isinstance(arg, Term):
                args.append(known.current(arg))
            else:
                inner = known.copy()
                if meta.name in ("bagof", "setof"):  # A variable from outside would group answers.
                    inner.holders, inner.values = {}, {}
                args.append(self.block(arg, inner, block, used)[0])
        block.out.append(Meta(meta.name, args))
        known.touch(*variables_in(block.out[-1:]))
        return True


_OPPOSITES = {"==": ("\\==", 2), "\\==": ("==", 2), "var": ("nonvar", 1), "nonvar": ("var", 1)}


def _is_indexed(choice: Or) -> bool:
    """With the choices inside it, which may have joined it."""
    inner = (each for branch in choice.branches for each in branch if type(each) is Or)
    return choice.indexed or any(map(_is_indexed, inner))


def _current(code: Code, known: Known) -> Code:
    """Without this, a variable that has been replaced would pass for a new one."""
    return substituted(code, {var: known.current(var) for var in variables_in(code)})


def _apart(code: Code, known: Known) -> Code:
    """With other names for its new variables, which later goals must still find unbound."""
    code = _current(code, known)
    return substituted(code, {v: Var(v.name) for v in variables_in(code) if known.is_fresh(v)})


def _computed_ahead(test: If, known: Known, block: Block) -> Code | None:
    """Does a condition's first evaluation ahead of it, if the next condition can then share it:

    ( A is N /\\ 7, A > 3 -> P ; B is N /\\ 7, B > 1 -> Q )
    """
    first, other = (code[0] if code else TRUE for code in (test.condition, test.otherwise))
    if type(first) is not Struct or type(other) is not If or not arguments(first, "is", 2):
        return None
    result, expression = map(known.current, first.args)
    if type(result) is not Var or not known.is_fresh(result):
        return None
    if block.live & block.mentions.bit(result) or not is_repeatable(expression, known):
        return None
    repeated = (arguments(goal, "is", 2) for goal in goals_in(other.condition))
    if not any(pair and known.current(pair[1]) == expression for pair in repeated):
        return None
    own: Substitution = {result: Var(result.name)}
    (evaluation, *condition), then = (substituted(_current(code, known), own) for code in test[:2])
    return [evaluation, test._replace(condition=inheriting(condition, test.condition), then=then)]


def _ends_in_negations(code: Code) -> bool:
    """Whether each branch is decided, or has an opposite that is no dearer."""
    if code in ([], [FAIL]) or type(_simplest(If(code, [FAIL], []))) is Struct:
        return True
    if len(code) > 1 or type(test := code[0]) is not If or test.soft:
        return False
    return _ends_in_negations(test.then) and _ends_in_negations(test.otherwise)


def _simplest(test: If) -> Instruction:
    """A negated identity or `var/1` test has a plain opposite."""
    only = test.condition[0] if len(test.condition) == 1 else None
    if type(only) is Struct and test.then == [FAIL] and not test.otherwise:
        name, arity = _OPPOSITES.get(only.name, ("", -1))
        if len(only.args) == arity:
            return Struct(name, only.args)
    return test

"""Local control: building one SLD tree, and with it the residual code of its root.

The leftmost literal is always selected. One that cannot be unfolded stays in the residual, in its
place, and the tree goes on with the literals after it, under whatever is known about its answers.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from lpe.engine.budget import INPUT_COPIES
from lpe.engine.code import VERSION, Code, If, Or, code_of, equation, spelled_out
from lpe.engine.context import Context
from lpe.engine.faithful import alternatives
from lpe.engine.faithful.alternatives import Alternative, never_succeeds, search
from lpe.engine.faithful.ambiguity import first_and_others, first_of_many
from lpe.engine.faithful.branches import Branch, Exit, origin_of, prepend
from lpe.engine.faithful.holding import hold_back
from lpe.engine.faithful.inner import inside
from lpe.engine.faithful.learning import learn_failure
from lpe.engine.faithful.scopes import SCOPES
from lpe.engine.faithful.search import Search
from lpe.engine.faithful.steps import Stepper
from lpe.engine.goals import Moded
from lpe.engine.origins import Traced
from lpe.engine.record import Alarm, Call, Node, Step
from lpe.engine.store import NOTHING, Mark, Store, Unsolved, instantiate
from lpe.program.control import confine_cuts, has_cut, is_control, skeleton, subgoals
from lpe.program.rules import Procedure, Rule, need_their_index
from lpe.terms import (
    CUT,
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Number,
    Struct,
    Substitution,
    Term,
    conjoin,
    indicator,
    symbol,
    variables,
)

UNROLLED = 8
"""The turns from which a recursion counts as long."""
MOST_IN_VAIN = 1_000
"""The calls that a search may make in vain, and still be tried on that predicate again."""
WORTH_KEEPING = 50
"""The steps that unrolling must save for each goal or symbol that it adds to the residual."""
DEAD_ENDS, DEAD_END_STEPS = 10, 500
"""How often an else-branch that never succeeds is unfolded, if it takes so many steps or more. An
interpreter's error report comes up at every operation, and would use up the budget."""


class _Saved(NamedTuple):
    owner: Branch
    tip: Branch
    mark: Mark
    emitted: int
    exits: int


class _Retreat(Exception):
    def __init__(self, saved: _Saved, alarm: Alarm) -> None:
        self.saved = saved
        self.alarm = alarm


class Unfolder(Stepper):
    """Builds the tree of `node`. `hand_over` passes a stopped call to global control."""

    def __init__(
        self,
        context: Context,
        node: Node,
        hand_over: Callable[[Unfolder, Branch], None],
        store: Store | None = None,
    ) -> None:
        super().__init__(context, store or Store(context.wakeups))
        self.node = node
        self.hand_over = hand_over
        self.exits: list[Exit] = []
        self.root: Step | None = None
        self._saved: dict[Call, _Saved] = {}

    def unfold(self) -> Code:
        goal = self.node.goal
        for var in goal.inputs:
            self.store.learn(var, NOTHING)
            for key in goal.excluded.get(var, ()):
                self.store.exclude(var, key)
        resolvent = prepend(list(zip(goal.atoms, goal.sites, strict=True)), None, None)
        self.root = Step(resolvent)
        branch = Branch(resolvent, self.root, None, 0)
        branch.code = Traced([], [self.root])
        self.solve(branch)
        return branch.code

    def solve(self, branch: Branch) -> bool:
        while branch.open and branch.resolvent is not branch.until:
            try:
                self._select(branch)
            except _Retreat as retreat:
                if retreat.saved.owner is not branch:
                    raise
                self._retreat(branch, retreat)
        reached, branch.open = branch.open, False
        if reached and not branch.nested:
            self._succeed(branch)
        return reached

    def version(self, name: str) -> Node | None:
        number = name.removeprefix(VERSION)
        node = self.node.run.nodes[int(number)] if number != name else None
        return node if node and node.status == "done" else None

    def advice(self, call: Call) -> Alarm | None:
        alarm = self.context.strategy.unfold.stop(call)
        # Often enough to see a runaway.
        if alarm is None and call.repeats >= UNROLLED and call.repeats.bit_count() == 1:
            self.context.meter.measure(call.term)
        return alarm

    def _select(self, branch: Branch) -> None:
        """One step on the leftmost literal. If its unifier cannot be made now, it is kept."""
        goal, context = branch.literal.term, self.context
        assert isinstance(goal, Atom | Struct)
        context.counts.steps += 1 + self.store.effort()
        key = indicator(goal)
        mark, emitted, exits = self.store.mark(), len(branch.code), len(self.exits)
        try:
            if goal is FAIL:
                self.fail(branch)
            elif goal is CUT:
                self.keep(branch)
            elif context.meter.ran_out():
                self._give_up(branch)
            elif goal is TRUE or key == (",", 2):
                self.replace(branch, goal)
            elif key == ("=", 2):
                self._equate(branch, *goal.args)
            elif is_control(goal) and key not in SCOPES:
                self._control(branch)
            elif type(goal) is Struct and goal.name == "call":
                self._meta_call(branch, goal)
            elif type(goal) is Struct and is_control(goal):
                SCOPES[key](self, branch, goal)
            elif isinstance(meaning := context.meaning(goal, self.store), Procedure):
                self._resolve(branch, goal, context.candidates(meaning, goal, self.store))
            elif meaning is not None:
                self.replace(branch, confine_cuts(meaning))
            elif type(goal) is Struct and key in SCOPES and context.database.is_library(key):
                SCOPES[key](self, branch, goal)
            elif search(context, self.store).passes_its_check(goal):
                self.advance(branch, "evaluate", branch.rest)
            elif not hold_back(self, branch):
                self._opaque(branch, goal)
        except Unsolved:
            self.store.undo(mark)
            del branch.code[emitted:], self.exits[exits:], branch.step.children[:]
            self.keep(branch)

    # Steps that do not branch.

    def _opaque(self, branch: Branch, goal: CallableTerm) -> None:
        """A call with no rules to unfold in place. A tabled one may have a version."""
        tables, node = self.context.tabling, self.node
        procedure = tables and tables.procedure(indicator(goal))
        if not tables or not procedure:
            self.keep(branch)
        elif branch.step is self.root and tables.is_table(node):
            self._resolve(branch, goal, self.context.candidates(procedure, goal, self.store))
        elif tables.wants(args := [self.store.deref(arg) for arg in goal.args], node):
            self.context.note(tuple(None if isinstance(a, Number) else symbol(a) for a in args))
            self._stop(branch, Alarm("it is tabled, so it needs a predicate of its own"))
        else:
            self.keep(branch)

    def _equate(self, branch: Branch, left: Term, right: Term) -> None:
        equations = self.store.unify(left, right, in_place=True)
        if equations is None:
            return self.fail(branch)
        self.emit(branch, [goal for each in equations for goal in spelled_out(each)])
        self.advance(branch, "evaluate", branch.rest)

    def _meta_call(self, branch: Branch, goal: Struct) -> None:
        body = self.context.called(goal, self.store)
        if body is None:
            return self.keep(branch)
        self.context.note("called")  # To know the goal is a gain, even if it is a built-in.
        confined = confine_cuts(body)
        if not (type(confined) is Struct and confined.name == "call" and has_cut(body)):
            self.replace(branch, confined)
        elif branch.step is self.root:
            self.replace(branch, body)
        else:
            self._stop(branch, _CUT_IN_BRANCH)

    # Steps that may branch.

    def _control(self, branch: Branch) -> None:
        literal = branch.literal
        choices = alternatives.of_control(self.context, self.store, literal)
        failure: Code = [FAIL]
        if len(choices) == 2 and choices[0].guard and never_succeeds(self.context, choices[1]):
            otherwise = conjoin(goal for goal, _ in choices[1].rest)
            if not has_cut(otherwise):
                failure = self._dead_end(branch, otherwise)
                del choices[1]
        if len(choices) == 1:
            return self._follow(branch, choices[0], literal.parent, failure)
        call = Call(branch.resolvent, self.store, self.node, branch.before, len(choices))
        if has_cut(literal.term) or self._may_unfold(branch, call, choices):
            self._branch_out(branch, call, choices, literal.parent)

    def _dead_end(self, branch: Branch, body: Term) -> Code:
        """It may do the work of a `repeat` loop. But if it only calls built-ins it must stay as it
        is: `functor(X, f, 1)` comes to `( X = f(_) -> true ; functor(X, f, 1), fail )`."""
        context, site, before = self.context, branch.literal.site, self.context.counts.steps
        goals = (goal for goal in subgoals(body) if isinstance(goal, Atom | Struct))
        rows = (context.database.builtin(indicator(goal)) for goal in goals)
        is_spent = context.dead_ends[site] >= DEAD_ENDS * DEAD_END_STEPS
        if context.probing or is_spent or all(row and not row.meta for row in rows):
            return code_of(self.store.resolve(body))
        code = inside(self, branch, body)[0]
        context.dead_ends[site] += min(context.counts.steps - before, DEAD_END_STEPS)
        return code

    def _resolve(self, branch: Branch, goal: CallableTerm, rules: list[Rule]) -> None:
        """Unfolds a call with the clauses that may apply, or with its answers if a static search
        finds them all."""
        context, at_root = self.context, branch.step is self.root
        if len(rules) > context.budget.choices or need_their_index(rules):
            return self._solve_or_keep(branch, goal)
        if not at_root and self._runs_to_its_end(branch, goal):
            return None
        choices = alternatives.of_rules(context, self.store, goal, rules)
        if len(choices) == 1:
            choices = alternatives.with_split_guards(context, self.store, goal, choices)
        cuts = any(choice.rule and choice.rule.parts.branch_cut for choice in choices)
        if (cuts or len(choices) > 1) and context.strategy.unfold.search:
            most = context.budget.choices if at_root else 1
            searcher = search(context, self.store)
            answers = searcher.answers(goal, goal, most)
            joined = len(self.node.atoms) > 1
            if at_root and (first := first_of_many(searcher, goal, answers, joined)):
                choices, cuts = first_and_others(self, branch, goal, first), False
            elif answers is not None:
                choices, cuts = alternatives.of_answers(goal, answers, searcher.proofs), False
        if not choices:
            return self.fail(branch)
        if cuts and not at_root:
            return self._stop(branch, _CUT_IN_BRANCH)
        call = Call(branch.resolvent, self.store, self.node, branch.before, len(choices))
        if not self._may_unfold(branch, call, choices):
            return
        if len(choices) > 1:
            choices = alternatives.with_split_guards(context, self.store, goal, choices)
            return self._branch_out(branch, call, choices, call)
        self._follow(branch, choices[0], call, [FAIL])

    def _solve_or_keep(self, branch: Branch, goal: CallableTerm) -> None:
        """Too many clauses match to give each a branch, but their guards may all be static."""
        searcher = search(self.context, self.store)
        answers = searcher.answers(goal, goal, 1) if self.context.strategy.unfold.search else None
        if answers is None:
            return self.keep(branch)
        self.replace(branch, equation(goal, answers[0]) if answers else FAIL)
        branch.step.proofs = searcher.proofs

    def _runs_to_its_end(self, branch: Branch, goal: CallableTerm) -> bool:
        """A long recursion that only static data steers, such as a walk down an environment, is
        run by search, which is several times as quick as building its branch of the tree."""
        context, store, key = self.context, self.store, indicator(goal)
        if context.walkers.get(key) is False:
            return False
        if key not in context.walkers:
            parent = branch.literal.parent
            turn = parent and parent.covering(skeleton(goal))
            if not turn or turn.repeats != UNROLLED:
                return False
        if not context.strategy.unfold.search or context.probing:
            return False
        most, mark = INPUT_COPIES * context.meter.input_size, store.mark()
        searcher = Search(context, store, most, 0)
        if searcher.only_answer(goal) and store.resolve(goal).size <= most:
            context.walkers[key] = True
            self.advance(branch, "evaluate", branch.rest)
            branch.step.proofs = searcher.proofs
            return True
        context.walkers.pop(key, None)
        if searcher.calls > min(searcher.fuel, MOST_IN_VAIN):
            context.walkers[key] = False
        store.undo(mark)
        return False

    def _may_unfold(self, branch: Branch, call: Call, choices: list[Alternative]) -> bool:
        """Asks the unfolding rule, and stops if it says so or if a branching would be illegal."""
        if branch.step is self.root:
            branch.before = call
            return True
        alarm = self.advice(call)
        if alarm is None and len(choices) > 1 and branch.nested:
            alarm = Alarm("it branches inside a condition or a meta-call")
        if alarm is None:
            state = self.store.mark(), len(branch.code), len(self.exits)
            self._saved[call] = _Saved(branch, branch.fork(), *state)
            branch.before = call
            return True
        if alarm.rollback:
            self._roll_back(call, alarm)
        self._stop(branch, alarm)
        return False

    def _give_up(self, branch: Branch) -> None:
        """The budget has run out. A recursion that is partly unrolled stays so if that saves much
        work for its bulk, less the static data that it has used up. The original does the rest."""
        parent = branch.literal.parent
        for call in parent.recursions if parent else ():
            if call.repeats >= UNROLLED:
                steps, code, *_ = call.first.work_since
                if steps < WORTH_KEEPING * (code + call.term.size - call.first.term.size):
                    alarm = Alarm(self.context.meter.reason, call.first, rollback=True)
                    self._roll_back(call, alarm)
        self.keep(branch)

    def _roll_back(self, call: Call, alarm: Alarm) -> None:
        # The root cannot be undone, so the next call of its predicate stands in for it.
        between = [*takewhile(lambda other: other is not alarm.ancestor, call.ancestors)]
        between += [other for other in call.branch if other is alarm.ancestor]
        for ancestor in reversed(between):
            if ancestor in self._saved and self._saved[ancestor].owner.open:
                raise _Retreat(self._saved[ancestor], alarm)

    def _retreat(self, branch: Branch, retreat: _Retreat) -> None:
        _, tip, mark, emitted, exits = retreat.saved
        self.store.undo(mark)
        del branch.code[emitted:], self.exits[exits:]
        branch.resolvent, branch.step, branch.before = tip.resolvent, tip.step, tip.before
        branch.recorded, branch.open = tip.recorded, True
        branch.step.children.clear()
        self._stop(branch, retreat.alarm)

    def _stop(self, branch: Branch, alarm: Alarm) -> None:
        branch.step.alarm = alarm
        self.hand_over(self, branch)

    def enter(
        self, branch: Branch, choice: Alternative, parent: Call | None
    ) -> tuple[Code, bool, bool]:
        """Takes one alternative up to the end of its guard. Gives the code for that, whether it can
        succeed, and whether the later alternatives are still to be cut off."""
        literal, rest, store = branch.literal, branch.rest, self.store
        guard, body = choice.guard or (), choice.rest
        code: Code = []
        if choice.rule is not None:
            self.context.note(choice.rule.number)
            renaming: Substitution = {}
            equations = store.unify_head(choice.rule.head, literal.term, renaming, in_place=True)
            if equations is None:
                return [FAIL], False, False
            code = [goal for each in equations for goal in spelled_out(each)]
            guard, body = (
                [(instantiate(goal, renaming), site) for goal, site in part]
                for part in (guard, body)
            )
        else:
            self.context.note(choice.label)
        body = [(choice.picks, literal.site), *body]
        rest = prepend([pair for pair in body if pair[0] is not TRUE], parent, rest)
        if choice.answered:
            asked = conjoin(goal for goal, _ in guard[: choice.answered])
            first = [equation(asked, choice.answer), *choice.remaining]
            guard = [*((goal, guard[0][1]) for goal in first), *guard[choice.answered :]]
        goals = [goal for goal, _ in guard]
        searcher = search(self.context, store)
        if choice.soft or (goals and not searcher.succeeds(goals)):
            self.advance(branch, "unfold", prepend(guard, parent, rest), choice.rule, choice.label)
            branch.step.proofs = (choice.proof,)
            inner = branch.fork()
            inner.code, inner.nested, inner.until = code, True, rest
            succeeds = self.solve(inner)
            branch.resolvent, branch.step, branch.recorded = rest, inner.step, inner.recorded
            return code, succeeds, True
        self.advance(branch, "unfold", rest, choice.rule, choice.label)
        branch.step.proofs = (choice.proof, *searcher.proofs)
        # A goal that the head wakes may have more answers.
        return code, True, choice.guard is not None and self.context.wakeups

    def _follow(
        self, branch: Branch, choice: Alternative, parent: Call | None, failure: Code
    ) -> None:
        code, succeeds, cuts = self.enter(branch, choice, parent)
        self.emit(branch, [If(code, [], failure, choice.soft)] if cuts and code else code)
        branch.open = succeeds

    def _branch_out(
        self, branch: Branch, call: Call, choices: list[Alternative], parent: Call | None
    ) -> None:
        """Builds a subtree for each alternative. Guarded ones become an if-then-else:

        p(X) :- X < 0, !, a.        ( X < 0 -> a
        p(1) :- b.                  ; ( X = 1, b
        p(_) :- c.                    ; c ) )
        """
        branch.before = call
        start = self.store.mark()
        code, disjunction = branch.code, None
        indexed = alternatives.is_indexed(self.store, branch.literal.term, choices)
        for choice in choices:
            mark = self.store.mark()
            child = branch.fork()
            earlier = len(branch.step.children)
            condition, child.open, _ = self.enter(child, choice, parent)
            entered = branch.step.children[earlier:]
            child.code = Traced(condition if choice.guard is None else [], entered)
            self.solve(child)
            self.store.undo(mark)
            self.context.note("next")
            if choice.guard is None:
                if disjunction is None:
                    code.append(disjunction := Or([], indexed))
                disjunction.branches.append(child.code)
                continue
            if disjunction is not None:
                disjunction.branches.append(code := [])
            code.append(test := If(condition, child.code, [], choice.soft))
            code, disjunction = test.otherwise, None
            if not condition:
                break
            learn_failure(self.context, self.store, condition)
        if disjunction is None:
            code.append(FAIL)
        self.store.undo(start)
        branch.open = False

    def _succeed(self, branch: Branch) -> None:
        branch.step.action = "success"
        goal, store = self.node.goal, self.store
        state = store.resolve(Struct("exit", (*goal.inputs, *goal.outputs)))
        assert type(state) is Struct
        found = variables(state)
        origins = {var: origin for var in found if (origin := origin_of(store, var))}
        moded = Moded(state, filter(store.is_fresh, found))
        self.exits.append(Exit(branch.code, moded, origins, store.identities.holders_in(state)))


_CUT_IN_BRANCH = Alarm("it cuts from inside a branch, so it needs a predicate of its own")

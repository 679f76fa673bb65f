"""Writes the clauses that load and read the cache of a split program.

The cache is a tree with a node for each call that has static work below it. A node has an entry for
each clause that static data leaves possible, with the values that the clause's dynamic goals need.
Work that dynamic data may never ask for is done only if it is cheap. Otherwise its node is
*deferred*: it has empty slots, which the reader fills when it comes to them.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, count, groupby

from lpe.offline.staging import Args, Dynamic, Nested, Plan, Stage, Static
from lpe.program.analysis.graphs import reachable, transposed
from lpe.program.clauses import Clause
from lpe.terms import (
    CONS,
    CUT,
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    make_list,
    rename,
    struct,
    substitute,
    subterms,
    unifiable,
    variables,
)

LONG_BRANCH = 100
"""The symbols in an else-branch that may be written again."""


class CacheWriter:
    """`names` has the stages with static work in or below them. Other calls stay as they are."""

    def __init__(self, stages: list[Stage], prefix: str, wakeups: bool) -> None:
        self.prefix = prefix
        self.wakeups = wakeups
        steps = {stage: [step for plan in stage.plans for step in plan.steps] for stage in stages}
        below = {s: [step.stage for step in steps[s] if type(step) is Nested] for s in stages}
        working = (stage for stage in stages if Static in map(type, steps[stage]))
        useful = set(reachable(working, transposed(below).__getitem__))
        numbered = enumerate((stage for stage in stages if stage in useful), 1)
        self.names = {stage: f"{stage.routine.name}_{number}" for number, stage in numbered}

    def load(self, stage: Stage, args: Args, budget: Var, node: Var) -> CallableTerm:
        return struct(
            f"{self.prefix}load_{self.names[stage]}", *stage.divide(args)[0], budget, node
        )

    def read(self, stage: Stage, args: Args, node: Term) -> CallableTerm:
        return struct(f"{self.prefix}read_{self.names[stage]}", node, *stage.divide(args)[1])

    def clauses(self) -> list[Clause]:
        return [clause for stage in self.names for clause in self._stage(stage)]

    def _stage(self, stage: Stage) -> list[Clause]:
        routine, budget, node = stage.routine, Var("Budget"), Var("Node")
        known, unknown = stage.divide(routine.parameters)
        load = self.load(stage, routine.parameters, budget, node)
        original = struct("original", *known)
        parts = [self._clause(stage, n, plan, budget) for n, plan in enumerate(stage.plans, 1)]
        forms = _clauses_left(stage)
        closures = [
            Struct("-", (struct(loader.head.name, *known), Atom(_reaches_cut(stage, plan))))
            for (loader, _, _), plan in zip(parts, stage.plans, strict=True)
        ]
        positions = count(1)
        deferring = [self._deferring(stage, plan, positions) for plan in stage.plans]
        empty = struct("slots", *[Atom("empty")] * (next(positions) - 1))
        deferred = struct("deferred", *known, empty)
        arguments = make_list(closures), Atom(forms), original, deferred, budget, node
        clauses = [Clause(load, Struct(f"{self.prefix}cache_node", arguments))]
        clauses += [loader for loader, _, _ in parts]
        read = self.read(stage, routine.parameters, original)
        clauses.append(Clause(read, self._original(stage)))
        slots = Var("Slots")
        deferred = struct("deferred", *known, slots)
        resume = struct(f"{read.name}_deferred", *routine.parameters, deferred, slots)
        clauses.append(Clause(self.read(stage, routine.parameters, deferred), resume))
        several = []
        for at, (plan, (_, entry, body)) in enumerate(zip(stage.plans, parts, strict=True)):
            if forms != "any":
                head = self.read(stage, plan.head, entry)
                clauses.append(Clause(head, substitute(body, {plan.node: entry})))
            # With the dynamic arguments first, SWI-Prolog's indexing picks among the clauses.
            entries = [entry if at == other else Var() for other in range(len(parts))]
            head = struct(f"{read.name}_any", *stage.divide(plan.head)[1], *entries)
            body = substitute(body, {plan.node: struct("any", *entries)})
            wakes = self.wakeups and stage.binds(plan.head)  # A woken goal may have more answers.
            if forms == "both" and not wakes and (later := entries[at + 1 :]):
                # The original's index on a static argument leaves no choice point for these.
                last = conjoin(struct("==", other, Atom("absent")) for other in later)
                body = conjoin([struct(";", struct("->", last, CUT), TRUE), body])
            several.append(Clause(head, body))
        if forms == "one":
            return [*clauses, *deferring]
        entries = [Var() for _ in parts]
        head = self.read(stage, routine.parameters, struct("any", *entries))
        choosing = Clause(head, struct(f"{read.name}_any", *unknown, *entries))
        return [*clauses, choosing, *several, *deferring]

    def _original(self, stage: Stage) -> Term:
        """The goal as it was. A long else-branch is left to its own stage, which has it already:
        each link of a chain would otherwise repeat all the later ones."""
        goal = stage.routine.goal
        match stage.plans[-1].steps if arguments(goal, ";", 2) else ():
            case [Nested(later, below, args, None)] if (
                type(goal) is Struct
                and later is goal.args[1]
                and later.size > LONG_BRANCH
                and below in self.names
            ):
                call = self.read(below, args, struct("original", *below.divide(args)[0]))
                return Struct(";", (goal.args[0], call))
        return goal

    def _deferring(self, stage: Stage, plan: Plan, positions: Iterator[int]) -> Clause:
        """The original clause, in which each piece of static work goes through a slot."""
        slots = Var("Slots")
        name = f"{self.prefix}read_{self.names[stage]}_deferred"
        head = struct(name, *plan.head, plan.node, slots)
        bound = set(variables(*stage.divide(plan.head)[0]))
        goals: list[Term] = []
        # `V is 1/K, Y is X+V` is `Y is X+1/K` again: alone, 1/K might raise before X does.
        hoisted = [step for step in plan.steps if type(step) is Static and step.hoisted]
        pairs = (arguments(step.goal, "is", 2) or () for step in hoisted)
        values = {value: expression for value, expression in pairs if type(value) is Var}
        kept = (step for step in plan.steps if not (type(step) is Static and step.hoisted))
        for is_static, group in groupby(kept, lambda step: type(step) is Static):
            steps = list(group)
            if is_static:
                work, later = conjoin(step.goal for step in steps), Var("Slots")
                results = make_list(var for var in variables(work) if var not in bound)
                bound.update(variables(work))
                args = Int(next(positions)), slots, work, results, later
                goals.append(Struct(f"{self.prefix}cache_deferred", args))
                slots = later
                continue
            for step in steps:
                # A recursion that dynamic data steers would fill slots without end.
                if type(step) is not Nested or step.stage not in self.names or step.fuelled:
                    goals.append(step.goal)
                    continue
                below = step.node or Var("Below")
                if step.node is None:
                    known, _ = step.stage.divide(step.args)
                    loader = struct(f"{self.prefix}load_{self.names[step.stage]}", *known)
                    args = Int(next(positions)), slots, loader, struct("original", *known), below
                    goals.append(Struct(f"{self.prefix}cache_below", args))
                goals.append(self.read(step.stage, step.args, below))
        return Clause(head, substitute(conjoin(goals), values))

    def _clause(
        self, stage: Stage, number: int, plan: Plan, budget: Var
    ) -> tuple[Clause, Term, Term]:
        """The clause's loader, its entry in the cache, and the body of its reader."""
        known, unknown = stage.divide(plan.head)
        work: list[Term | list[Term]] = []
        read: list[Term] = []
        nodes: list[Var] = []
        at = 0
        for is_static, group in groupby(plan.steps, lambda step: type(step) is Static):
            steps = list(group)
            at += len(steps)
            if is_static:
                goals = [step.goal for step in steps]
                tests = plan.tests if at == len(steps) else 0
                cut = plan.steps[at : at + 1] == [Dynamic(CUT)]
                work += [[Struct("once", (conjoin(goals),))] if cut else goals[:tests] or goals]
                work += [goals[tests:]] if not cut and 0 < tests < len(goals) else []
                continue
            for step in steps:
                if type(step) is not Nested or step.stage not in self.names:
                    read.append(step.goal)
                    continue
                if step.node is None:
                    nodes.append(Var("Below"))
                    work += [struct(f"{self.prefix}cache_spend", budget)] if step.fuelled else []
                    work.append(self.load(step.stage, step.args, budget, nodes[-1]))
                read.append(self.read(step.stage, step.args, step.node or nodes[-1]))
        goals = [conjoin(each) if isinstance(each, list) else each for each in work]
        static = set(variables(*known, *(step.goal for step in plan.steps if type(step) is Static)))
        needed = [var for var in variables(*unknown, *read) if var in static]
        entry = struct(f"clause_{number}", *needed, *nodes)
        bound = set(variables(*known))
        last_use = {var: at for at, term in enumerate([*goals, entry]) for var in variables(term)}
        for at, each in enumerate(work):
            if isinstance(each, list):
                results = [v for v in variables(goals[at]) if last_use[v] > at and v not in bound]
                bound.update(results)
                how = "cache_test" if at == 0 and plan.tests else "cache_value"
                goals[at] = struct(self.prefix + how, goals[at], make_list(results), budget)
        head = struct(f"{self.prefix}load_{self.names[stage]}_{number}", *known, budget, entry)
        return Clause(head, conjoin(goals)), entry, conjoin(read)


def _reaches_cut(stage: Stage, plan: Plan) -> str:
    """Whether a clause that static data selects reaches its cut `always`, is `likely` to, since
    only its dynamic arguments could clash, or `maybe` does. It `usually` does if those arguments
    are only lists of variables, which is how a loop builds its result."""
    known, unknown = stage.divide(plan.head)
    if plan.steps[plan.tests : plan.tests + 1] != [Dynamic(CUT)]:
        return "maybe"
    if not stage.binds(plan.head):
        return "always"
    if not plan.tests and list(known) == variables(*known):
        return "maybe"
    parts = [part for arg in unknown for part in subterms(arg)]
    lists = all(type(part) is Var or part is NIL or arguments(part, CONS, 2) for part in parts)
    return "usually" if lists else "likely"


def _clauses_left(stage: Stage) -> str:
    """Whether static data always leaves `one` clause, never narrows `any` down, or does `both`."""
    heads = [struct("head", *stage.divide(plan.head)[0]) for plan in stage.plans]
    if all(
        _reaches_cut(stage, stage.plans[i]) == "always" or not unifiable(heads[i], rename(heads[j]))
        for i, j in combinations(range(len(heads)), 2)
    ):
        return "one"
    general = all(list(head.args) == variables(head) for head in heads)
    return "any" if general and not any(plan.tests for plan in stage.plans) else "both"

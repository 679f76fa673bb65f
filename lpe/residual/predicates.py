"""The residual as the passes see it: each predicate has parameters and one body."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property, partial, reduce
from operator import add

from lpe.engine.code import VERSION, Code, If, Instruction, Meta, Or, blocks, goals_in
from lpe.engine.origins import inheriting
from lpe.engine.record import Node
from lpe.program.builtins import Builtin
from lpe.program.database import Database
from lpe.program.reachability import Reach
from lpe.residual.known import FREE
from lpe.terms import (
    CUT,
    FAIL,
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    indicator,
    substitute,
    variables,
)

MOST_REPEATED = 400
"""Symbols of a call's arguments that its body may repeat, if it is to be inlined."""


class Walk:
    """One step of the mode analysis: under the modes with which a predicate is `called`, and the
    answers to its own `calls`, its simplified body and the modes after it."""

    def __init__(self, called: dict[Var, int]) -> None:
        self.called = called
        self.calls: list[tuple[str, list[int], list[int] | None]] = []
        self.body: Code = []
        self.succeeds_with: list[int] | None = None


class Predicate:
    """`node` is the version that it comes from. An entry has the user's goal as its `head`.
    `part` marks a predicate that was cut out of the version's body. `modes` has what was last
    known of the parameters at every call, and `succeeds_with` after it, if it can succeed."""

    def __init__(
        self, params: list[Var], body: Code, node: Node | None, head: CallableTerm | None = None
    ) -> None:
        self.params = params
        self._body = body
        self.node = node
        self.head = head
        self.part = False
        self.fused: list[Node | None] = []
        """The versions whose loops it runs as one, if it does."""
        self.tabled = False
        """Such a version has a `head` too, though it is no entry."""
        self.modes: dict[Var, int] = {}
        self.succeeds_with: list[int] | None = None
        self.walks: list[Walk] = []
        """Those over the body as it is now."""
        self.written: list[Code] = []
        """The code of each of its clauses, once it has them."""

    @property
    def body(self) -> Code:
        return self._body

    @body.setter
    def body(self, code: Code) -> None:
        if self.walks and code != self._body:
            self.walks = []
        self._body = inheriting(code, self._body)

    @property
    def inputs(self) -> set[Var]:
        """The parameters that a call may have bound."""
        return {var for var in self.params if self.modes.get(var) != FREE}

    def uses(self) -> Counter[Var]:
        """How often each variable occurs, at most, in the head and on one path through the body."""
        return uses(self.body) + Counter(self.params)

    @property
    def is_entry(self) -> bool:
        return self.head is not None and not self.tabled

    @property
    def guarded(self) -> bool:
        """Whether it is an entry that takes only some calls."""
        return self.head is not None and list(self.head.args) != self.params


class Residual:
    """`wakeups`: the program suspends goals of its own, which see each unification."""

    def __init__(self, database: Database, wakeups: bool) -> None:
        self.database = database
        self.wakeups = wakeups
        self.predicates: dict[str, Predicate] = {}
        self._added = 0

    @cached_property
    def runs_unseen_code(self) -> bool:
        """Such as a plug-in's, which may change the caller's terms in place."""
        goals = (goal for each in self.predicates.values() for goal in goals_in(each.body))
        reach = Reach(self.database, [goal for goal in goals if not is_call(goal)])
        return reach.unknown is not None or reach.is_open

    def add(self, predicate: Predicate) -> str:
        self._added += 1
        name = f"{VERSION}+{self._added}"
        self.predicates[name] = predicate
        return name

    def builtin(self, goal: CallableTerm) -> Builtin | None:
        return None if is_call(goal) else self.database.builtin(indicator(goal))

    def rewrite_goals(self, change: Callable[[Struct], Struct]) -> None:
        """Replaces each goal that has arguments, however deep in control constructs."""
        for predicate in self.predicates.values():
            predicate.body = map_goals(predicate.body, change)

    def rewrite_calls(self, names: Collection[str], change: Callable[[Struct], Struct]) -> None:
        """The same, for the calls of these generated predicates alone."""
        for predicate in self.predicates.values() if names else ():
            if any(goal.name in names for goal in goals_in(predicate.body)):
                predicate.body = map_goals(
                    predicate.body, lambda goal: change(goal) if goal.name in names else goal
                )

    def call_graph(self) -> dict[str, list[str]]:
        """The callees of each predicate, once for each call."""
        return {name: [c.name for c in calls_in(p.body)] for name, p in self.predicates.items()}

    def prune(self) -> None:
        """Removes dead code, and puts callers before the predicates that they call."""
        stack = [name for name, p in reversed(self.predicates.items()) if p.head is not None]
        live = {name: self.predicates[name] for name in reversed(stack)}
        seen = set()
        while stack:
            name = stack.pop()
            if name not in seen:
                seen.add(name)
                live[name] = self.predicates[name]
                stack += [call.name for call in calls_in(live[name].body)][::-1]
        self.predicates = live


def is_call(instruction: Instruction) -> bool:
    return type(instruction) is Struct and instruction.name.startswith(VERSION)


def calls_in(code: Code) -> Iterator[Struct]:
    return (g for g in goals_in(code) if type(g) is Struct and g.name.startswith(VERSION))


def constructs_in(code: Code) -> Iterator[Instruction]:
    """The control constructs, however deep."""
    pending = [code]
    for block in pending:
        for each in block:
            if not isinstance(each, Term):
                yield each
                pending += blocks(each)


def sides(instruction: Instruction) -> tuple[Term, ...] | None:
    """The two sides of an equation."""
    if type(instruction) is Struct and instruction.name == "=" and len(instruction.args) == 2:
        return instruction.args
    return None


def negated(instruction: Instruction) -> Code | None:
    """`G` of `\\+ G`."""
    match instruction:
        case If(condition, [last], [], soft=False) if last is FAIL:
            return condition
    return None


def leading_equations(code: Code) -> list[tuple[Term, ...]]:
    found = []
    for instruction in code:
        if (pair := sides(instruction)) is None:
            break
        found.append(pair)
    return found


def only_equations(code: Code) -> bool:
    return all(sides(instruction) for instruction in code)


def size_of(code: Code) -> int:
    return sum(1 for _ in goals_in(code))


def cuts(code: Code) -> bool:
    return any(goal is CUT for goal in goals_in(code))


def map_blocks(instruction: Instruction, change: Callable[[Code], Code]) -> Instruction:
    def changed(block: Code) -> Code:
        return inheriting(change(block), block)

    if type(instruction) is If:
        condition, then, otherwise, soft = instruction
        return If(changed(condition), changed(then), changed(otherwise), soft)
    if type(instruction) is Or:
        return Or([changed(branch) for branch in instruction.branches], instruction.indexed)
    if type(instruction) is Meta:
        args = [changed(a) if isinstance(a, list) else a for a in instruction.args]
        return Meta(instruction.name, args)
    return instruction


def ends(code: Code) -> Iterator[Code]:
    """The innermost blocks with which the code can end."""
    last = code[-1] if code else None
    if type(last) is If or type(last) is Or:
        for block in blocks(last)[type(last) is If :]:
            yield from ends(block)
    elif last is not FAIL:
        yield code


def map_ends(code: Code, change: Callable[[Code], Code]) -> Code:
    """Changes each of the `ends`."""
    last = code[-1] if code else None
    if type(last) is If:
        last = last._replace(
            then=map_ends(last.then, change), otherwise=map_ends(last.otherwise, change)
        )
    elif type(last) is Or:
        last = map_blocks(last, lambda branch: map_ends(branch, change))
    else:
        return code if last is FAIL else inheriting(change(code), code)
    return inheriting([*code[:-1], last], code)


def replaced(code: Code, change: Callable[[Instruction], Code | None]) -> Code:
    """Puts in the code that `change` gives for an instruction, or else looks inside that."""
    out = inheriting([], code)
    for each in code:
        out += change(each) or [map_blocks(each, lambda block: replaced(block, change))]
    return out


def map_goals(code: Code, change: Callable[[Struct], Struct]) -> Code:
    return [
        change(each) if type(each) is Struct else map_blocks(each, lambda b: map_goals(b, change))
        for each in code
    ]


def substituted(code: Code, substitution: Mapping[Var, Term]) -> Code:
    result = inheriting([], code)
    for each in code:
        if type(each) is Struct:
            each = Struct(each.name, tuple([substitute(a, substitution) for a in each.args]))
        elif type(each) is not Atom:
            each = map_blocks(each, lambda block: substituted(block, substitution))
        if type(each) is Meta:
            args = [a if isinstance(a, list) else substitute(a, substitution) for a in each.args]
            each = Meta(each.name, args)
        result.append(each)
    return result


def variables_in(code: Code) -> list[Var]:
    return variables(*goals_in(code))


def called_with(predicate: Predicate, args: tuple[Term, ...]) -> Code:
    """The predicate's body in place of a call."""
    renaming: dict[Var, Term] = {var: Var(var.name) for var in variables_in(predicate.body)}
    return substituted(predicate.body, renaming | dict(zip(predicate.params, args, strict=True)))


def swells(callee: Predicate, call: Struct) -> bool:
    """Whether the body would repeat much of the arguments. Inlining doubles them at each link of
    `a(X) :- b(f(X, X)).  b(X) :- c(f(X, X)).  ...`"""
    if call.size == 1 + len(call.args):
        return False
    used, pairs = uses(callee.body), zip(callee.params, call.args, strict=True)
    return sum(max(0, used[param] - 1) * (arg.size - 1) for param, arg in pairs) > MOST_REPEATED


def occurrences(*terms: Term) -> Counter[Var]:
    found, stack = [], list(terms)
    while stack:
        term = stack.pop()
        if type(term) is Var:
            found.append(term)
        elif not term.ground and type(term) is Struct:
            stack += term.args
    return Counter(found)


def uses(code: Code) -> Counter[Var]:
    """How often each variable occurs, at most, on one path through the code."""
    total: Counter[Var] = occurrences(*[each for each in code if isinstance(each, Term)])
    for each in code:
        if type(each) is Meta:
            data = Struct("", tuple(arg for arg in each.args if isinstance(arg, Term)))
            paths = [[data, *(goal for block in blocks(each) for goal in block)]]
        elif type(each) is If:
            paths = [each.condition + each.then, each.otherwise]
        elif not (paths := blocks(each)):
            continue
        total = _combined(total, reduce(partial(_combined, how=max), [uses(p) for p in paths]), add)
    return total


def _combined(a: Counter[Var], b: Counter[Var], how: Callable[[int, int], int]) -> Counter[Var]:
    """Puts the smaller into the larger, so that deep nesting does not count one again and again."""
    small, large = (a, b) if len(a) < len(b) else (b, a)
    for var, count in small.items():
        large[var] = how(large.get(var, 0), count)
    return large

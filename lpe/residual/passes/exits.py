"""Turns a `throw/1` into a jump to its handler, where nothing has to be undone.

    catch(( Y is X*2, ( Y > 9 -> throw(big(Y)) ; R = Y ) ), big(_), R = 9)
    Y is X*2, ( Y > 9 -> R = 9 ; R = Y )

`catch/3` moves right, past all goals that are mere tests, into branches and into loops. It goes
when it comes to a ball, or has no ball left to catch. Ahead of any other goal it stays.
"""

from __future__ import annotations

from collections import Counter

from lpe.engine.balls import balls_for, is_own
from lpe.engine.code import Code, If, Instruction, Meta, Or, blocks, equation, goals_in
from lpe.engine.faithful.rows import copying
from lpe.engine.mere_tests import demands, guard_of
from lpe.engine.origins import inheriting
from lpe.program.knowledge import NONVAR
from lpe.residual.choices import CHAIN, keys_of, switch_of
from lpe.residual.known import FREE, OPEN, Known
from lpe.residual.modes import infer_modes, simplify
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    constructs_in,
    cuts,
    is_call,
    map_blocks,
    map_ends,
    sides,
    size_of,
    substituted,
    swells,
    uses,
    variables_in,
)
from lpe.terms import (
    FAIL,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    match,
    most_general,
    rename,
    substitute,
    variables,
)

GROWTH, SPARE = 6, 200
"""The goals that may be written for one `catch/3`: so many for each of its own, and some more."""


def jump_to_handlers(residual: Residual) -> None:
    owners = [
        predicate
        for predicate in residual.predicates.values()
        if any(_parts(each) for each in constructs_in(predicate.body))
    ]
    if not owners:
        return
    infer_modes(residual)
    for owner in reversed(owners):  # The inner ones first.
        owner.body = _rewritten(residual, owner, owner.uses(), owner.body, owner.inputs)
    simplify(residual)


def _parts(each: Instruction) -> tuple[Code, Term, Code] | None:
    match each:
        case Meta("catch", [list() as goal, Term() as catcher, list() as handler]):
            if is_own(catcher) and not cuts([each]):
                return goal, catcher, handler
    return None


def _rewritten(
    residual: Residual, owner: Predicate, total: Counter[Var], code: Code, met: set[Var]
) -> Code:
    """`met` has the variables that may be bound, and gains those of the code."""
    out, jumps = inheriting([], code), None
    for each in code:
        if jumps and sides(each):  # It takes apart what each branch has just built.
            out = map_ends(out, lambda end, each=each: [*end, each])  # type: ignore[misc]
            met.update(variables_in([each]))
            continue
        before, inside = (set(met), uses(parts[0])) if (parts := _parts(each)) else (met, total)
        if not blocks(each) or type(each) is Meta:
            met.update(variables(next(goals_in([each]), FAIL)))
        each = map_blocks(each, lambda block: _rewritten(residual, owner, total, block, met))
        jumps = None
        if parts := parts and _parts(each):
            live = {var for var in inside if total[var] > inside[var]}
            jumps = _Mover(residual, *parts, before, live).code()
        out += jumps or [each]
    return out


class _TooLarge(Exception):
    pass


class _Mover:
    """Moves one `catch/3`. Variables that it has not `met` are new, and those that are `live` are
    mentioned outside its goal."""

    def __init__(
        self,
        residual: Residual,
        goal: Code,
        catcher: Term,
        handler: Code,
        met: set[Var],
        live: set[Var],
    ) -> None:
        self.residual, self.catcher, self.handler = residual, catcher, handler
        # A throw unbinds the new variables. So the goal gets others, and hands them over last. But
        # SWI-Prolog matches the ball first, so the catcher's count as the caller's.
        mentioned = variables_in(goal)
        self.met = met | set(variables(catcher)).intersection(mentioned)
        new = {var: Var(var.name) for var in mentioned if var not in self.met}
        results = [var for var in new if var in live]
        self.goal = substituted(goal, new) + [equation(var, new[var]) for var in results]
        self.context = variables(catcher, *variables_in(handler), *results)
        self._loops: list[tuple[Struct, Code, str, list[Var]]] = []
        self._room, self._jumps = SPARE + GROWTH * size_of(goal), 0

    def code(self) -> Code | None:
        """None unless a throw has gone."""
        if not self._balls(self.goal):
            return None
        known = Known()
        known.touch(*self.met)
        try:
            code = self._moved(self.goal, known)
        except _TooLarge:
            return None
        return code if self._jumps else None

    def _balls(self, code: Code) -> list[CallableTerm] | None:
        predicates = self.residual.predicates
        return balls_for(
            self.catcher,
            code,
            self.residual.database,
            lambda name: None if predicates[name].tabled else predicates[name].body,
        )

    def _spend(self, code: Code) -> Code:
        self._room -= size_of(code)
        if self._room < 0:
            raise _TooLarge
        return code

    def _caught(self, code: Code) -> Code:
        return self._spend([Meta("catch", [code, self.catcher, self.handler])])

    def _moved(self, code: Code, known: Known) -> Code:
        """The same as `catch(Code, ...)`."""
        if self._balls(code) == []:
            return self._spend(code)
        out, known = inheriting([], code), known.copy()
        for at, each in enumerate(code):
            rest = code[at + 1 :]
            if type(each) is Struct and (thrown := arguments(each, "throw", 1)):
                return out + self._thrown(each, thrown[0])
            if (guard := self._guard([each], known)) is None:
                return out + self._through(each, rest, known)
            _learn([*guard, each], known)
            if guard:
                quick = [*self._spend([each]), *self._moved(rest, known)]
                return [*out, If(guard, quick, self._caught(code[at:]))]
            out += self._spend([each])
        return out

    def _guard(self, code: Code, known: Known) -> Code | None:
        """The tests under which the code leaves nothing to undo, and throws nothing to catch."""
        if self._balls(code) != []:
            return None
        needs = demands(code, known, self.residual.builtin)
        return None if needs is None else guard_of(needs)

    def _thrown(self, throw: Struct, ball: Term) -> Code:
        """The handler gets a copy of the ball."""
        if not (balls := self._balls([throw])):
            return self._caught([throw]) if balls is None else [throw]
        self._jumps += 1
        parts = Struct("ball", tuple(variables(ball)))
        copies = rename(parts)
        copy = substitute(ball, dict(zip(variables(ball), variables(copies), strict=True)))
        match handler := self.handler:
            case [Meta("call", [list() as called])]:
                handler = called
        code: Code = [equation(copy, self.catcher), *handler]
        if match(self.catcher, copy) is None or not self.met.isdisjoint(variables(self.catcher)):
            # SWI-Prolog fails if only a constraint refuses the ball, and it shows the next catcher
            # what a failed match has bound. So it is left to do that.
            refused: Code = [Meta("catch", [[throw], self.catcher, [FAIL]]), FAIL]
            code = [If(code[:1], handler, refused)]
        return self._spend([copying(parts, copies), *code] if parts.args else code)

    def _through(self, each: Instruction, rest: Code, known: Known) -> Code:
        code = None
        if type(each) is If and not each.soft:
            code = self._branched(each, rest, known)
        elif type(each) is Or:
            code = self._switched(each, rest, known)
        elif type(each) is Struct and is_call(each):
            code = self._called(each, rest, known)
        return code or self._caught([each, *rest])

    def _branched(self, test: If, rest: Code, known: Known) -> Code | None:
        if (guard := self._guard([If(test.condition, [], [])], known)) is None:
            return None
        _learn(guard, known)
        _learn(test.condition, held := known.copy())
        then, otherwise = self._moved(test.then + rest, held), test.otherwise + rest
        code: Code = [If(test.condition, then, self._moved(otherwise, known))]
        return [If(guard, code, self._caught([test, *rest]))] if guard else code

    def _switched(self, choice: Or, rest: Code, known: Known) -> Code | None:
        """Clauses for `[]` and `[_|_]` are an if-then-else, if the list is bound."""
        key = switch_of(choice.branches, known.modes)
        if key is None:
            return None
        symbols = [keys_of(branch).get(key) for branch in choice.branches]
        if None in symbols or not len(set(symbols)) == len(symbols) <= CHAIN:
            return None
        _learn(bound := Code([Struct("nonvar", (key,))]), known)
        code: Code = [FAIL]
        for found, branch in zip(symbols[::-1], choice.branches[::-1], strict=True):
            shell = most_general(found) if type(found) is tuple else found
            assert isinstance(shell, Term)
            code = [If([equation(key, shell)], self._moved(branch + rest, known), code)]
        return [If(bound, code, self._caught([choice, *rest]))]

    def _called(self, call: Struct, rest: Code, known: Known) -> Code | None:
        """A new predicate does the call and the rest. A loop comes back to it with the same."""
        callee = self.residual.predicates[call.name]
        if callee.head is not None or cuts(callee.body) or swells(callee, call):
            return None
        inputs, pairs = callee.inputs, [*zip(callee.params, call.args, strict=True)]
        given = [arg for param, arg in pairs if param in inputs]
        results = Struct(call.name, tuple(arg for param, arg in pairs if param not in inputs))
        if not all(type(arg) is Var and known.is_fresh(arg) for arg in results.args):
            return None
        known.touch(*given)
        used = variables(*self.context, *variables_in(rest))
        shared = [var for var in used if var in self.context or not known.is_fresh(var)]
        for earlier, after, name, passed in self._loops:
            # Another branch may have left a variable of the rest new, which this one has bound.
            if earlier == results and after == rest and set(shared) <= set(passed):
                return [Struct(name, (*given, *passed))]
        if sum(earlier.name == call.name for earlier, *_ in self._loops) >= CHAIN:
            raise _TooLarge
        params = {param: Var(param.name) for param in callee.params if param in inputs}
        loop = Predicate([*params.values(), *shared], [], callee.node)
        name, loop.part = self.residual.add(loop), True
        loop.modes = {var: FREE for var in self.context if var not in self.met}
        self._loops.append((results, rest, name, shared))
        self._room += GROWTH * size_of(callee.body) * (len(self._loops) <= CHAIN)
        inner = Known()
        inner.touch(*loop.params)
        body = called_with(callee, tuple(params.get(param, arg) for param, arg in pairs))
        loop.body = self._moved(body + rest, inner)
        return [Struct(name, (*given, *shared))]


def _learn(code: Code, known: Known) -> None:
    """After code that has succeeded."""
    known.touch(*goals_in(code))
    for each in code:
        if type(each) is Struct and each.name in ("nonvar", "is"):
            known.narrow(each.args[0], NONVAR | OPEN)

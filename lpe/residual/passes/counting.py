"""A recursion that counts on its way back counts on its way down, and so gets a last call.

    len([], 0).                                       len([], A, A).
    len([_|T], N) :- len(T, M), N is M+1.             len([_|T], A, N) :- B is A+1, len(T, B, N).

Only integer constants are added, so no sum can raise, and their order does not matter. The
result must be a new variable at every call.
"""

from __future__ import annotations

from lpe.engine.code import Code
from lpe.residual.modes import simplify
from lpe.residual.predicates import Predicate, Residual, ends, map_ends, sides
from lpe.terms import Int, Struct, Term, Var, arguments


def count_ahead(residual: Residual) -> None:
    changed = False
    for name, predicate in residual.predicates.items():
        results = (r[0] for end in ends(predicate.body) if end and (r := _addition(end[-1])))
        result = next(results, None)
        if type(result) is Var and result in predicate.params and predicate.head is None:
            changed |= _Counter(name, predicate, result).rewrite(residual)
    if changed:
        simplify(residual)


def _addition(goal: object) -> tuple[Term, Var, Int] | None:
    """`N`, `M` and `1` of `N is M+1` or `N is 1+M`."""
    pair = arguments(goal, "is", 2) if type(goal) is Struct else None
    match pair and arguments(pair[1], "+", 2):
        case (Var() as count, Int() as step) | (Int() as step, Var() as count) if pair:
            return pair[0], count, step
    return None


class _Counter:
    def __init__(self, name: str, predicate: Predicate, result: Var) -> None:
        self.name, self.predicate, self.result = name, predicate, result
        self.place, self.used = predicate.params.index(result), predicate.uses()
        self.sum = Var("Count")

    def rewrite(self, residual: Residual) -> bool:
        predicate = self.predicate
        if self.result in predicate.inputs or self.used[self.result] != 2:
            return False
        if not all(self._counted(end) for end in ends(predicate.body)):
            return False
        predicate.body = map_ends(predicate.body, self._counted)
        predicate.params = [*predicate.params, self.sum]
        arity = len(predicate.params)
        residual.rewrite_calls(
            {self.name}, lambda call: Struct(call.name, (*call.args, Int(0))[:arity])
        )
        return True

    def _counted(self, code: Code) -> Code:
        """One way through the body, with the sum. Nothing, if it gets its result otherwise."""
        for at, each in enumerate(code):
            match sides(each):
                case var, Int() as base if var is self.result:
                    return [*code[:at], self._plus(self.result, base), *code[at + 1 :]]
        count, total = self.result, 0
        while code and (added := _addition(code[-1])) and added[0] is count:
            code, count, total = code[:-1], added[1], total + added[2].value
            if self.used[count] != 2:
                return []
        match code:
            case [*before, Struct(name=self.name, args=args)] if args[self.place] is count:
                more = Var("Count")
                args = (*args[: self.place], self.result, *args[self.place + 1 :], more)
                return [*before, self._plus(more, Int(total)), Struct(self.name, args)]
        return []

    def _plus(self, total: Var, step: Int) -> Struct:
        return Struct("is", (total, Struct("+", (self.sum, step))))

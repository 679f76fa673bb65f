"""A choice as clauses, and what SWI-Prolog's indexes can make of them.

An index spares a choice point if no later clause has the symbol that the call has. Among a few
clauses SWI-Prolog looks at the first argument alone, if that is bound. So a choice that the
original makes by an index needs a predicate of its own, with that argument first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Hashable, Sequence, Set

from lpe.engine.code import Code, If, Instruction, Or
from lpe.engine.origins import inheriting
from lpe.residual.predicates import (
    Predicate,
    Residual,
    cuts,
    leading_equations,
    only_equations,
    sides,
    variables_in,
)
from lpe.terms import CUT, FAIL, Struct, Var, symbol, variables

CHAIN = 4
"""The cases from which clauses with cuts beat a chain of if-then-else. Twice as many with a
default, which an index cannot skip."""


def is_table(code: Code) -> bool:
    """Whether the code only unifies, as facts do."""
    return all(
        all(map(is_table, each.branches)) if type(each) is Or else sides(each) for each in code
    )


def keys_of(branch: Code) -> dict[Var, Hashable]:
    """The outermost symbols that the branch starts by giving to variables."""
    keys: dict[Var, Hashable] = {}
    for var, term in leading_equations(branch):
        if type(var) is Var and type(term) is not Var:
            keys.setdefault(var, symbol(term))
    return keys


def switch_of(branches: Sequence[Code], among: Container[Var] | None = None) -> Var | None:
    """The variable that most of the branches give a symbol, not all of them the same. Of equals it
    takes the one bound first, since programmers put the known arguments first."""
    symbols: dict[Var, list[Hashable]] = {}
    for branch in branches:
        for var, key in keys_of(branch).items():
            if among is None or var in among:
                symbols.setdefault(var, []).append(key)
    scores = {var: len(keys) for var, keys in symbols.items() if len(set(keys)) > 1}
    return max(scores, key=scores.__getitem__, default=None)


def selector(branches: Sequence[Code], bound: Container[Var]) -> Var | None:
    """The variable, of those that may be `bound`, by which an index could spare a choice point.
    The last branch must give it a symbol: it is `K` in `( K = a, P ; K = b, Q )`, and there is none
    in `( K = a, P ; Q )`. The equations are in the order of the original's head."""
    if all(any(each is CUT for each in branch) for branch in branches[:-1]):
        return None
    cases = [*branches[:-1], *arms(branches[-1])]
    while len(cases) > len(branches) and len(cases[-1]) == 1 and type(tail := cases[-1][0]) is Or:
        branches = cases[:-1] + tail.branches
        cases = [*branches[:-1], *arms(branches[-1])]
    *earlier, last = map(keys_of, cases)
    keyed = [var for var in last if var in bound]
    telling = [var for var in keyed if any(keys.get(var) != last[var] for keys in earlier)]
    deep = [var for var in keyed if type(last[var]) is tuple]
    return next(iter(telling or deep), None)


def arms(code: Code) -> list[Code]:
    """How each case of a chain of if-then-else begins, and its last else-branch."""
    found = []
    while len(code) == 1 and type(test := code[0]) is If and not test.soft:
        if not keys_of(test.condition):
            break
        found.append(test.condition)
        code = test.otherwise
    return found if found and code == [FAIL] else [*found, code]


def reached(equations: Code, bound: Set[Var]) -> set[Var]:
    """The variables that may be bound after the equations."""
    found = set(bound)
    for equation in equations:
        if not found.isdisjoint(mentioned := variables_in([equation])):
            found.update(mentioned)
    return found


def flattens(outer: Var | None, before: Code, inner: Or, bound: Set[Var]) -> bool:
    """Whether a choice, after some equations, can join the one around it, whose selector is
    `outer`. Not if that takes two indexes: `next(red, 0, green). next(red, 1, red). ...`"""
    if not inner.indexed:
        return True
    own = selector(inner.branches, reached(before, bound) if before else bound)
    if own is None:
        return True
    # In `X = Y, ( X = 1 ; X = 2 )`, a call may give only `Y`.
    is_given = own in bound and not (before and own in reached(before, set(bound) - {own}))
    return is_given and outer in (None, own)


def _misleads(equations: Code, table: Or, bound: Set[Var]) -> bool:
    """Whether one of the equations is a cell that the pass `index` keeps out of the rows."""
    pairs = leading_equations(equations) if len(table.branches) > 2 else []
    cells = [(var, term) for var, term in pairs if var in bound and type(term) is Struct]
    own = set(variables_in([table])) if cells else set()
    return any(own.isdisjoint(variables(*pair)) for pair in cells)


def is_indexable(instruction: Instruction) -> bool:
    """Whether an index would pick the branch."""
    cases = instruction.branches if type(instruction) is Or else _with_cuts([instruction], set())
    return switch_of(cases) is not None


def bodies_of(residual: Residual, predicate: Predicate) -> list[Code]:
    return clause_bodies(predicate.body, predicate.inputs, not residual.wakeups)


def clause_bodies(body: Code, bound: Set[Var], copying: bool) -> list[Code]:
    """The body as clauses. With `copying`, the equations around a table go into its rows."""
    return _with_cuts(body, bound, copying) or _disjuncts(body, bound, copying)


def _disjuncts(code: Code, bound: Set[Var], copying: bool, outer: Var | None = None) -> list[Code]:
    at = len(leading_equations(code))
    if at == len(code) or type(choice := code[at]) is not Or or not choice.branches:
        return [code]
    before, after = code[:at], code[at + 1 :]
    if (before or after) and not (copying and only_equations(after) and is_table([choice])):
        return [code]
    if not flattens(outer, before, choice, bound) or _misleads(before + after, choice, bound):
        return [code]
    outer = outer or selector(choice.branches, bound)
    return [
        clause
        for branch in choice.branches
        for clause in _disjuncts(
            inheriting(before + branch + after, code, branch), bound, copying, outer
        )
    ]


def _with_cuts(code: Code, bound: Set[Var], copying: bool = True) -> list[Code]:
    """A chain of if-then-else and disjunction as the clauses that it may have come from. None at
    all, unless an index on them would save many tests or a choice point.

        ( K = a -> P ; K = b -> Q ; ... )        p(a) :- !, P.  p(b) :- !, Q.  ...
    """
    cases: list[Code] = []
    tests, rest = 0, code
    while rest != [FAIL]:
        *others, rest = _disjuncts(rest, bound, copying)
        cases += others
        test = rest[0] if len(rest) == 1 else None
        if type(test) is not If or test.soft or not keys_of(test.condition):
            cases.append(rest)
            break
        cases.append(inheriting([*test.condition, CUT, *test.then], rest, test.then))
        tests, rest = tests + 1, inheriting(test.otherwise, rest)
    has_default = not cases or set(keys_of(cases[0])).isdisjoint(keys_of(cases[-1]))
    least = 2 * CHAIN if has_default else CHAIN
    if tests >= least - 1 and len(cases) >= least and _most_symbols(cases) > 2:
        return cases
    # A choice in an else-branch can have a predicate of its own instead, unless it cuts.
    entangled = tests and (type(code[0]) is not If or cuts(code))
    return cases if entangled and selector(cases, bound) else []


def _most_symbols(cases: list[Code]) -> int:
    """Of any one variable. With two, as in a truth table, an index would still leave half."""
    pairs = {pair for case in cases for pair in keys_of(case).items()}
    return max(Counter(var for var, _ in pairs).values(), default=0)

"""Removes choice points between branches that exclude each other.

Two branches that begin with complementary tests both apply when the tested variable is unbound,
so no plain if-then-else is faithful. A run-time test picks the quick path, and the branches stay,
in order, for the other calls:

    ( B == a -> Matched ; nonvar(B) -> Mismatched ; ( B \\== a, Mismatched ; B = a, Matched ) )
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby, pairwise

from lpe.engine.code import Code, If, Instruction, Or, equation
from lpe.program.builtins import may_raise
from lpe.program.knowledge import NONVAR, NUMBER, TYPE_TESTS
from lpe.residual.choices import is_indexable, is_table, keys_of, selector, switch_of
from lpe.residual.known import COMPARISONS, Known
from lpe.residual.predicates import (
    Residual,
    constructs_in,
    leading_equations,
    negated,
    sides,
    size_of,
)
from lpe.residual.simplifier import Block, Simplifier, Successes
from lpe.terms import FAIL, Constant, Float, Struct, Term, Var, symbol, variables

LARGEST = 40
"""The most goals in a disjunction that is copied for a quick path."""
LARGEST_SWITCH = 8
"""The same, where an indexed predicate would do nearly as well."""
MOST_COPIED = 1_500
"""The goals that are copied in all. A residual with more choices has no hot spot to speak of."""
FEW = 3
"""The most branches that tests tell apart as quickly as an index."""

Candidate = tuple[Code, Code, Code]


class Switching(Simplifier):
    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._copied = 0
        self._clausal: dict[int, Or] = {}
        """The rewritten disjunctions that will be clauses."""
        self._settled: dict[int, Or] = {}
        """The disjunctions kept for the calls that no quick path takes."""
        self._for_floats: dict[int, Or] = {}
        """Those of them that get a second quick path, after one for integers."""
        self._tails: dict[int, tuple[Instruction, Var]] = {}
        """The last clauses of an indexed choice, with the variable of its index. In
        `( K = a, P ; ( K = b, Q ; K = c, R ) )` a quick path for the inner choice would hide `b`
        and `c` from the index, and a call with `a` would leave a choice point."""

    def applies_to(self, body: Code) -> bool:
        return any(type(e) is not If or keys_of(e.condition) for e in constructs_in(body))

    def disjunction(self, choice: Or, known: Known, block: Block) -> bool:
        plain = self.plain()
        if self._for_floats.pop(id(choice), None):
            candidates = _comparisons(choice.branches, known, "float")
            if quick := self._quick_path(choice.branches, known, block, plain, candidates):
                return self.instead(quick, known, block)
        if id(choice) in self._settled:
            return plain.disjunction(choice, known, block)
        branches, _ = plain.branches(choice, known, block)
        clausal = (block.is_body and not block.out) or id(choice) in self._clausal
        better = _with_common_equation(branches, known) or self._factored(branches, known, clausal)
        if id(choice) in self._tails:
            _, key = self._tails[id(choice)]
            if better and (keys := keys_of(better)) and key not in keys:
                better = None
            self._tails |= {id(each): (each, key) for each in better or ()}
        elif better is None:
            better = _unify_or_not(branches, known) or self._quick_path(
                branches, known, block, plain, self._candidates(branches, known, clausal)
            )
            better = better or (None if clausal else self._without_index(branches, known))
        if better is None:
            if index := selector(branches, known.modes):
                self._tails |= {id(each): (each, index) for each in _last_clauses(branches[-1])}
            return super().disjunction(Or(branches, choice.indexed), known, block)
        if clausal and type(better[0]) is Or:
            self._clausal[id(better[0])] = better[0]
        return self.instead(better, known, block)

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        """`( L = [X|T], G -> A ; L = [Y|U], B )`, from two clauses and a cut, unifies `L` first."""
        _, index = self._tails.get(id(test), (test, None))
        for var, term in leading_equations(test.condition):
            if type(var) is not Var or type(term) is Var or test.otherwise == [FAIL]:
                continue
            if index not in (None, var):
                continue
            unopened = var in known.modes and var not in known.values and var not in known.replaced
            if unopened and _begins_with(test.otherwise, var, symbol(term)):
                return self.instead([equation(var, _shell(term)), test], known, block)
        return super().conditional(test, known, block)

    def _factored(self, branches: list[Code], known: Known, clausal: bool) -> Code | None:
        """Does once the unification with which neighbouring branches all begin.

        ( L = [] ; L = [X|_], a(X) ; L = [_|T], b(T) )    ( L = [] ; L = [X|T], ( a(X) ; b(T) ) )
        """
        # Tables are best left to SWI-Prolog's own indexes.
        table = is_table([Or(branches)]) and not _blurs_a_deep_key(branches, known)
        if len(branches) < 2 or (table and len(branches) > FEW):
            return None
        keys = [keys_of(branch) for branch in branches]
        common = [
            v
            for v in keys[0]
            if v in known.modes and all(each.get(v) == keys[0][v] for each in keys)
        ]
        switch = (None if table else switch_of(branches, known.modes)) or next(iter(common), None)
        if switch is None:
            return None
        groups = [
            (key, list(group)) for key, group in groupby(branches, lambda b: keys_of(b).get(switch))
        ]
        if all(key is None or len(group) == 1 for key, group in groups):
            return None
        # A call that leaves the switch unbound needs the other keys in the head, for their index.
        others = {var for each in keys for var in each if var in known.modes} - {switch}
        finest = max((len({each.get(var) for each in keys} - {None}) for var in others), default=0)
        index = selector(branches, known.modes)
        needed = index not in (None, switch) or finest > len(groups)
        # A cell after the key, as in `insert/3`, is mostly a result, and heads build those best.
        is_result = clausal and [v for v in keys[-1] if v in (index, switch)] == [index, switch]
        if needed and (len(groups) > 1 or is_result) and not known.within(switch, NONVAR):
            return None
        factored: list[Code] = []
        for key, group in groups:
            if key is None or len(group) == 1:
                factored += group
                continue
            term = next(
                t for v, t in leading_equations(group[0]) if v is switch and type(t) is not Var
            )
            factored.append([equation(switch, _shell(term)), Or(group)])
        return factored[0] if len(factored) == 1 else [Or(factored)]

    def _quick_path(
        self,
        branches: list[Code],
        known: Known,
        block: Block,
        plain: Simplifier,
        candidates: Iterable[Candidate],
    ) -> Code | None:
        """`( Guard -> ( Test -> Choice ; Converse -> Choice ; Slow ) ; Slow )`, if both copies of
        the choice then lose a branch, and share one at most."""
        choice = Or(branches)
        if len(branches) < 2 or size_of([choice]) > LARGEST or self._copied > MOST_COPIED:
            return None

        for guard, test, converse in candidates:
            supposed = known.copy()
            plain.block(guard, supposed, block, [choice])
            yes = supposed.copy()
            decided, _ = plain.block(test, yes, block, [choice])
            if not decided or decided == [FAIL]:
                continue
            plain.learn_failure(decided, supposed)
            plain.block(converse, supposed, block, [choice])
            left = [len(plain.branches(choice, case, block)[0]) for case in (yes, supposed)]
            in_both = sum(left) - len(branches)
            if max(left) >= len(branches) or in_both > 1:
                continue
            self._copied += size_of([choice])
            slow: Code = [settled := Or(branches)]
            self._settled[id(settled)] = settled
            if in_both <= 0 and _has_brackets(branches, guard, test):
                self._for_floats[id(settled)] = settled
            otherwise: Code = slow if converse == test else [If(converse, [choice], slow)]
            quick: Code = [If(test, [choice], otherwise)]
            return [If(guard, quick, slow)]
        return None

    def _without_index(self, branches: list[Code], known: Known) -> Code | None:
        """An index that can only rule out the last branch is not worth its call. In `select/3` it
        would be on the result:

        ( P ; R = [X|T], Q )        ( nonvar(R) -> ( R = [_|_] -> Both ; P ) ; Both )
        """
        both = Or(branches)
        if len(branches) != 2 or size_of([both]) > LARGEST_SWITCH or is_table([both]):
            return None
        if (key := selector(branches, known.modes)) is None:
            return None
        term = next((t for var, t in leading_equations(branches[1]) if var is key), key)
        if key in keys_of(branches[0]) or type(term) is Var:
            return None
        self._settled[id(both)] = both
        matching = If([equation(key, _shell(term))], [both], branches[0])
        return [If([Struct("nonvar", (key,))], [matching], [both])]

    def _candidates(self, branches: list[Code], known: Known, clausal: bool) -> Iterator[Candidate]:
        """Tests that may tell the branches apart, as `Guard, Test, Converse`. No later binding can
        change the outcome of `Test` once `Guard` holds, nor its failure once `Converse` does:

            for X > 0:     integer(X),  X > 0,   true
            for X \\== a:   true,        X == a,  nonvar(X)

        `clausal`: the choice would otherwise become clauses.
        """
        for test in dict.fromkeys(test for branch in branches for test in _tests(branch)):
            if any(map(known.is_fresh, variables(test))) or not self.residual.builtin(test):
                continue
            name, args = test.name, test.args
            if len(args) == 2 and name in ("==", "\\==", "\\="):
                var, other = args if type(args[0]) is Var else args[::-1]
                lasting: Code = [If([equation(var, other)], [FAIL], [])]
                if isinstance(other, Constant):
                    lasting = [Struct("nonvar", (var,))]
                elif type(other) is Var:
                    lasting = [Struct("atomic", (var,)), Struct("nonvar", (other,))]
                if not (known.mode(var) | known.mode(other)) & ~NONVAR:
                    lasting = []
                yield [], [Struct("==", (var, other))], lasting
            elif name in COMPARISONS:
                yield from _comparisons([[test]], known, "integer")
            elif len(args) == 1 and name in TYPE_TESTS and name != "var":
                yield [], [test], [Struct("nonvar", args)]
        switch = switch_of(branches, known.modes)
        if switch is None:
            return
        # An index leaves a choice point for `a` in `p(a). p(b). p(a).`, and then has to search.
        symbols = [key for branch in branches if (key := keys_of(branch).get(switch)) is not None]
        constants = all(isinstance(key, Constant) for key in symbols)  # Others are dear to test.
        repeats = constants and len(set(symbols)) < len(symbols) and not is_table([Or(branches)])
        if (clausal and not repeats) or len(branches) > FEW + repeats:
            return
        if size_of([Or(branches)]) <= LARGEST_SWITCH or repeats or known.within(switch, NONVAR):
            for var, term in leading_equations(branches[0]):
                if var is switch and isinstance(term, Constant):
                    yield [], [Struct("==", (var, term))], [Struct("nonvar", (var,))]
                elif var is switch and type(term) is Struct:
                    yield [Struct("nonvar", (var,))], [equation(var, _shell(term))], []


def _comparisons(branches: list[Code], known: Known, kind: str) -> Iterator[Candidate]:
    """Each is guarded by that type test: an operand such as `random(9)` is another each time."""
    for test in (test for branch in branches for test in _tests(branch)):
        args = test.args
        is_comparison = len(args) == 2 and test.name in COMPARISONS
        if not is_comparison or any(map(known.is_fresh, variables(test))):
            continue
        if all(known.within(arg, NUMBER) for arg in args):
            yield [], [test], []
            continue
        guard, supposed = [Struct(kind, (var,)) for var in variables(test)], known.copy()
        for each in guard:
            supposed.learn(each, True)
        # The test moves ahead of the equations before it, as in `K = a, X mod Y > 0`.
        if not any(may_raise(arg, supposed) for arg in args):
            yield [*guard], [test], []


def _has_brackets(branches: list[Code], guard: Code, test: Code) -> bool:
    """Whether one operand is set against several constants, or against a float. Then it may well
    be a measurement, and a float."""
    operands = [arg for each in test if type(each) is Struct for arg in each.args]
    for_integers = len(guard) == 1 and type(guard[0]) is Struct and guard[0].name == "integer"
    return for_integers and (len(branches) > 2 or Float in map(type, operands))


def _blurs_a_deep_key(rows: list[Code], known: Known) -> bool:
    """As in `p(f(_)). p(f(0)). p(b).` Whether SWI-Prolog looks inside `f/1` then hangs on the share
    of such rows, so dropping another row could bring a choice point."""
    switch = switch_of(rows, known.modes)
    cells = [next((t for v, t in leading_equations(row) if v is switch), None) for row in rows]
    return any(
        type(a) is Var and type(b) is not Var
        for first, second in pairwise(cells)
        if type(first) is Struct and type(second) is Struct and symbol(first) == symbol(second)
        for a, b in zip(first.args, second.args, strict=True)
    )


def _last_clauses(code: Code) -> Iterator[Instruction]:
    """Each link of a chain of if-then-else that tests keys, and the start of its last branch."""
    while code:
        yield (first := code[0])
        if len(code) > 1 or type(first) is not If or not keys_of(first.condition):
            return
        code = first.otherwise


def _shell(term: Term) -> Term:
    """The term's outermost symbol, over new variables."""
    if type(term) is not Struct:
        return term
    return Struct(term.name, tuple(Var(a.name if type(a) is Var else "_") for a in term.args))


def _begins_with(code: Code, var: Var, key: Hashable) -> bool:
    """Whether every way through the code starts by giving the variable this symbol."""
    pending = [code]
    for code in pending:
        first = code[0] if code else None
        if type(first) is If:
            pending += first.condition, first.otherwise
        elif type(first) is Or:
            pending += first.branches
        elif first is not FAIL and keys_of(code).get(var) != key:
            return False
    return True


def _with_common_equation(branches: list[Code], known: Known) -> Code | None:
    """`( X = Y, P ; X = Y, Q )` becomes `X = Y, ( P ; Q )`, where a quick path may be found."""
    if len(branches) < 2 or (len(branches) > FEW and is_indexable(Or(branches))):
        return None
    for pair in leading_equations(branches[0]):
        outer = all(type(side) is Var for side in pair) and not all(
            map(known.is_fresh, variables(*pair))
        )
        if outer and all(pair in leading_equations(branch) for branch in branches[1:]):
            return [equation(*pair), Or(branches)]
    # In `noun(n(dog)) --> [dog]`, either the tree or the word may be given. One test serves both.
    columns: dict[Hashable, Var] = {}
    rows = [keys_of(branch) for branch in branches]
    for var in (each for each in rows[0] if not known.is_fresh(each)):
        column = tuple(row.get(var) for row in rows)
        twin = columns.setdefault(column, var)
        if twin is not var and all(isinstance(key, Constant) for key in column):
            return [equation(var, twin), Or(branches)]
    return None


def _unify_or_not(branches: list[Code], known: Known) -> Code | None:
    """`( A = B, P ; A \\= B, Q )` is an if-then-else for every call, if nothing is bound first."""
    opening = [_refusal(branch, known) for branch in branches]
    pair = next(filter(None, opening), None)
    if pair is None or any(map(known.is_fresh, variables(*pair))):
        return None
    same = (pair, pair[::-1])
    refusing = [branch for branch, first in zip(branches, opening, strict=True) if first in same]
    unifying = [b for b in branches if any(each in same for each in leading_equations(b))]
    if not unifying or len(refusing) + len(unifying) != len(branches):
        return None
    return [If([equation(*pair)], [Or(unifying)], [Or(refusing)])]


def _refusal(branch: Code, known: Known) -> tuple[Term, ...] | None:
    """The two terms, if all that the branch does first is to test that they do not unify."""
    equations = leading_equations(branch)
    bound = [var for var, _ in equations if type(var) is Var and known.is_fresh(var)]
    inside = variables(*[term for _, term in equations])
    if len(set(bound).difference(inside)) < len(equations):
        return None
    test = next(_tests(branch[len(equations) :][:1]), None)
    return test.args if test is not None and test.name == "\\=" else None


def _tests(branch: Code) -> Iterator[Struct]:
    """The tests with which a branch begins, among its equations."""
    for each in branch:
        if len(inner := negated(each) or []) == 1:
            each = Struct("\\=", pair) if (pair := sides(inner[0])) else inner[0]
        if type(each) is not Struct:
            return
        if sides(each) is None:
            yield each

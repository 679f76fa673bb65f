"""Places equations: before the last call, so that it stays last, and as few as possible."""

from __future__ import annotations

from itertools import pairwise

from lpe.engine.code import Code, If, Meta, blocks, equation
from lpe.engine.origins import inheriting
from lpe.residual.known import Known
from lpe.residual.predicates import (
    Residual,
    calls_in,
    constructs_in,
    is_call,
    leading_equations,
    map_blocks,
    occurrences,
    sides,
    uses,
)
from lpe.residual.simplifier import Block, Simplifier
from lpe.terms import Struct, Substitution, Term, Var, substitute

LARGEST_SUNK = 12
"""Symbols of a call that is copied into branches."""


class Hoisting(Simplifier):
    """Binds a fresh variable before the call in front of it. Nothing can see it any sooner.

    copy(Xs, Ys), R = [X|Ys]        R = [X|Ys], copy(Xs, Ys)
    """

    shares = False

    def applies_to(self, body: Code) -> bool:
        inner = (block for each in constructs_in(body) for block in blocks(each))
        return any(
            sides(each) and not sides(before)
            for block in (body, *inner)
            for before, each in pairwise(block)
        )

    def emit_equation(self, var: Var, term: Term, known: Known, block: Block) -> None:
        out, at = block.out, len(block.out)
        if known.is_fresh(var) and out and any(calls_in(out[-1:])):
            at -= 1
            # If only calls and equations come before, it can go on into the clause's head.
            if all(is_call(each) or sides(each) for each in out):
                at = len(leading_equations(out))
        out.insert(at, equation(var, term))


def keep_last_calls(residual: Residual) -> None:
    """What `Hoisting` must do even in a residual that is not simplified. A version binds its
    results at its exits, so `loop(M, S), Result = S` must become `Result = S, loop(M, S)`."""

    def moved(code: Code, results: set[Var]) -> Code:
        at = len(code)
        while at and (pair := sides(code[at - 1])) and pair[0] in results:
            at -= 1
        if at and is_call(code[at - 1]):
            return [*code[: at - 1], *code[at:], code[at - 1]]
        return [map_blocks(each, lambda block: moved(block, results)) for each in code]

    for predicate in residual.predicates.values():
        predicate.body = moved(predicate.body, set(predicate.params) - predicate.inputs)


def sink_last_calls(residual: Residual) -> None:
    """Spares a filter the equation that only passes its result on:

    ( ok(X) -> R = [X|T] ; R = T ), p(Xs, T)        ( ok(X) -> R = [X|T], p(Xs, T) ; p(Xs, R) )
    """

    def sunk(code: Code) -> Code:
        test, call = code[-2:] if len(code) > 1 else (None, None)
        if type(test) is If and type(call) is Struct and is_call(call) and _passes_on(test, call):
            then, otherwise = (inheriting([*block, call], block) for block in test[1:3])
            code = inheriting([*code[:-2], test._replace(then=then, otherwise=otherwise)], code)
        last = code[-1:] if code and type(code[-1]) is not Meta else []
        return inheriting(
            [*code[: len(code) - len(last)], *(map_blocks(e, sunk) for e in last)], code
        )

    for predicate in residual.predicates.values():
        predicate.body = sunk(predicate.body)


def _passes_on(test: If, call: Struct) -> bool:
    pairs = (pair for block in test[1:3] for each in block if (pair := sides(each)))
    aliases = (pair for pair in pairs if Struct not in map(type, pair))
    passed = (side for pair in aliases for side in pair if type(side) is Var)
    return call.size <= LARGEST_SUNK and any(var in call.args for var in passed)


def fuse_equations(residual: Residual) -> None:
    """`S = [a|T], T = [b|U]` becomes `S = [a, b|U]`, when `T` has no other use."""
    for predicate in residual.predicates.values():
        used = uses(predicate.body)
        links = {var for var, count in used.items() if count == 2}.difference(predicate.params)
        predicate.body = _fused(predicate.body, links)


def _fused(code: Code, links: set[Var]) -> Code:
    out: Code = []
    # The equations of the current run, from its end, that bind a variable with one other use.
    waiting: dict[Var, tuple[int, Term]] = {}
    for each in reversed(code):
        pair = sides(each)
        if pair is None:
            waiting.clear()
            out.append(map_blocks(each, lambda block: _fused(block, links)))
            continue
        var, term = pair
        inner: Substitution = {}
        for link in occurrences(term):
            if link in waiting:
                at, inner[link] = waiting.pop(link)
                out[at] = _GONE
        term = substitute(term, inner)
        if type(var) is Var and var in links:
            waiting[var] = len(out), term
        out.append(equation(var, term))
    return [each for each in reversed(out) if each is not _GONE]


_GONE = equation(Var(), Var())

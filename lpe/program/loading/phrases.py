"""In SWI-Prolog 9, library(apply_macros) compiles `phrase(g, L)` to `g(L, [])` in every later file.

So it no longer checks that `L` is a list, and is the same as `call_dcg(g, L, [])`.
"""

from __future__ import annotations

from dataclasses import replace

from lpe.program import builtins, calls  # As modules: `calls` imports from this package in turn.
from lpe.program.clauses import Clause
from lpe.program.loading.directives import unqualified
from lpe.program.loading.state import State
from lpe.program.modules import Modes
from lpe.syntax import read_term
from lpe.terms import CONS, NIL, CallableTerm, String, Struct, Term, indicator, list_items, subterms

_LOADING_THE_MACROS = {"apply_macros", "chr", "clpb", "clpfd", "protobufs", "sandbox"}
_MACROS = {"maplist", ">>"}
_PHRASES = {("phrase", 2), ("phrase", 3)}
_LEFT_ALONE = {
    ("!", 0),
    ("{}", 1),
    ("\\+", 1),
    *((n, 2) for n in (",", ";", "|", "->", "*->", ":")),
}
_PROBE = read_term("probe(List) :- phrase(nonterminal, List)")


def with_compiled_phrases(clause: Clause, state: State) -> Clause:
    if _LOADING_THE_MACROS.isdisjoint(state.libraries) or not _has_phrase(clause.term):
        return clause
    module = state.file.module
    probed = state.modules.prolog.expand(module.name, _PROBE, state.setting)
    if not probed or _has_phrase(probed[0]):
        return clause

    def modes(goal: CallableTerm) -> Modes:
        """Macros reach into a meta-predicate that is known by then, and autoload none."""
        key = indicator(goal)
        if key in module.imports and (found := state.modules.find(module.name, key)):
            return found.modes
        is_known = builtins.home(key) == "system" or goal.name in _MACROS
        return module.modes.get(key, calls.builtin_modes(goal) if is_known else ())

    guard = clause.guard and calls.map_calls(clause.guard, modes, _unchecked)
    return replace(clause, guard=guard, body=calls.map_calls(clause.body, modes, _unchecked))


def _has_phrase(term: Term) -> bool:
    return any(type(part) is Struct and indicator(part) in _PHRASES for part in subterms(term))


def _unchecked(goal: CallableTerm) -> Term:
    if indicator(goal) in _PHRASES and _is_compiled(unqualified(goal.args[0], "")[0]):
        return Struct("call_dcg", (*goal.args, NIL)[:3])
    return goal


def _is_compiled(body: Term) -> bool:
    if not isinstance(body, CallableTerm):
        return body is NIL or type(body) is String
    key = indicator(body)
    return list_items(body)[1] is NIL if key == (CONS, 2) else key not in _LEFT_ALONE

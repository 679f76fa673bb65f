"""The second comparison, by `lpe.swi`, of what the screen suspects.

Some differences are allowed. So that none hides a fault, its cause is taken away, and the two
programs must then agree.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from benchmarks.differential.cases import Case, after_header
from lpe import swi
from lpe.swi.behaviour import Behaviour
from lpe.swi.comparing import Pair, PairedRun
from lpe.swi.running import loaded
from lpe.swi.sources import Entries, Query, as_term, text_of
from lpe.syntax import read_term
from lpe.terms import CallableTerm, Term, conjoin, conjuncts, indicator, subterms

LIMITS = swi.Limits(answers=8, inferences=100_000, seconds=1, stack=64 << 20)

_OF_A_CYCLE = re.compile(r"(?s)(@\(|type_error\((?:expression|acyclic_term),).*")
_LATE_NIL = "type_error([],"
_CLPFD = re.compile(r"clpfd:[^(]+\((\w+), (?:'\.\.'\(0, 2\)|[^)]*)\)")
_CONSTRAINED = re.compile(r"(dif|freeze|when)\(|clpfd:")
_UNOPTIMISED = """:- current_prolog_flag(optimise_unify, Old),
   initialization(set_prolog_flag(optimise_unify, Old)),
   set_prolog_flag(optimise_unify, false).
"""
_CALLED_HANDLERS = """user:goal_expansion(catch(G, B, H), catch(G, B, call(H))) :-
    \\+ subsumes_term(call(_), H).
"""

Queries = tuple[str, ...]
Finding = tuple[str, Queries]
"""What is wrong, and the queries that show it."""


@dataclass(frozen=True)
class Suspect:
    """A case with its residual, and the queries on which the screen doubts it."""

    case: Case
    folder: Path
    residual: str
    queries: Queries

    def excess(self) -> Finding | None:
        """A choice point, or a stack that grows."""
        report = swi.check(
            self.case.parsed(self.folder, self._after),
            self.residual + self._after,
            self.case.goal,
            self.queries,
            generated=0,
            measured=False,
            costs=True,
            limits=LIMITS,
        )
        return (str(report), self.queries) if report.verdict == "different" else None

    def difference(self) -> Finding | None:
        program = self.case.parsed(self.folder, self._after)
        # lpe does not touch the module beside the residual, so both must compile that alike.
        self.case.write_helper(self.folder, _UNOPTIMISED)
        goals = [as_term(goal, program.syntax, "goal") for goal in self.case.goal]
        with swi.paired(program, self.residual + self._after, Entries(goals, program)) as pair:
            if (loading := pair.compare_loading().comparison).kind == "different":
                return f"while loading, {loading.reason}", ()
            for query in self.queries:
                trial = pair.trial(query)
                old, new = trial.original, trial.residual
                if trial.comparison.kind == "unspecified" or _agree(pair, old, new):
                    continue
                is_covered = _CONSTRAINED.match(query) or pair.entries.translate(trial.query)
                if not is_covered and self._is_outside_the_promise(trial, goals):
                    continue
                if not self._has_an_allowed_cause(pair, query, trial):
                    return f"original: {_shown(old)}\nresidual: {_shown(new)}", (query,)
        return None

    @property
    def _after(self) -> str:
        needs_clpfd = any("clpfd:" in query for query in self.queries)
        return f"{self.case.plugin}\n" + ":- use_module(library(clpfd), []).\n" * needs_clpfd

    def _is_outside_the_promise(self, trial: PairedRun, goals: list[Term]) -> bool:
        is_refused = trial.residual.end == "raised" and not trial.residual.answers
        inspects = "clause(" in self.case.program and _has_as_data(trial.query.term, goals)
        return inspects or (is_refused and not self.case.fallback)

    def _has_an_allowed_cause(self, pair: Pair, query: str, trial: PairedRun) -> bool:
        old, new, catches = trial.original, trial.residual, "catch(" in self.case.program
        # In a branch that fails anyway, a suspended goal may raise in only one of the two.
        if "clpfd:" in query and (catches or "type_error(integer," in old.detail + new.detail):
            tame = pair.trial(_CLPFD.sub(r"freeze(\1, (integer(\1), \g<0>))", query))
            if _agree(pair, tame.original, tame.residual):
                return True
        # SWI-Prolog 9 runs a built-in or undefined goal at the start of a handler of catch/3 before
        # the goals that the ball wakes.
        if catches and (_CONSTRAINED.match(query) or "freeze(" in self.case.program):
            source = pair.original.source
            text = _CALLED_HANDLERS.join(after_header(text_of(source)))
            with loaded(text, reference=True, beside=source) as original:
                meant = original.run(trial.query)
            if not _agree(pair, old, meant) and _agree(pair, meant, new):
                return True
        # SWI-Prolog 9 calls `r(_, _)` in `p :- X = X, r(X, X)`, but only as a last call.
        runs = _without_last_calls(pair, trial.query)
        return not _agree(pair, old, runs[0]) and _agree(pair, *runs)


def _without_last_calls(pair: Pair, query: Query) -> list[Behaviour]:
    setup = read_term("set_prolog_flag(last_call_optimisation, false)")
    return [
        program.run(replace(asked, call=conjoin([setup, asked.call])))
        for program, asked in ((pair.original, query), (pair.residual, pair.for_residual(query)))
    ]


def _agree(pair: Pair, old: Behaviour, new: Behaviour) -> bool:
    """Apart from what depends on how a term is laid out in memory."""
    old, new = _without_cycles(old), _without_cycles(new)
    # SWI-Prolog 9 refuses to evaluate `[0|T]` if `T` was bound to `[]` later.
    if _LATE_NIL in old.detail + old.output:
        before = takewhile(lambda answer: _LATE_NIL not in answer.printed, old.answers)
        old = replace(old, end="limit", answers=tuple(before))
    return pair.compare(old, new).kind != "different" and (new.complete or not old.complete)


def _without_cycles(run: Behaviour) -> Behaviour:
    """Where a cyclic term is cut, when it is printed or quoted in an error, is left open."""

    def cut(text: str) -> str:
        return _OF_A_CYCLE.sub(r"\1", text)

    run = run.without_variable_names()
    return replace(
        run,
        answers=tuple(replace(answer, printed=cut(answer.printed)) for answer in run.answers),
        printed=cut(run.printed),
        errors=cut(run.errors),
        detail=cut(run.detail),
        serialised="" if _OF_A_CYCLE.search(run.detail) else run.serialised,
    )


def _has_as_data(query: Term, goals: list[Term]) -> bool:
    """Under `--fallback`, `solve(solve(G))` has `clause/2` look at the entry itself."""
    calls = (each for goal in goals for each in conjuncts(goal))
    entries = {indicator(call) for call in calls if isinstance(call, CallableTerm)}
    assert isinstance(query, CallableTerm)
    parts = (part for argument in query.args for part in subterms(argument))
    return any(isinstance(part, CallableTerm) and indicator(part) in entries for part in parts)


def _shown(run: Behaviour) -> str:
    return f"{[*map(run.show, run.answers[:4])]}, prints {run.output[:80]!r}, {run.ending()}"

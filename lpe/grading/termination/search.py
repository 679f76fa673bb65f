"""Runs a strategy on endless programs, until one of them defeats it.

The real engine does the work, so any part can be at fault: either whistle, the unfolding rule or
the generaliser. A spent budget alone is no counterexample, since a patient strategy spends it on
many branches that all end. One branch must be the longest yet, and still be growing.
"""

from __future__ import annotations

import signal
import time
import traceback
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from lpe import online
from lpe.engine.budget import Budget
from lpe.engine.record import Alarm, Call, Run
from lpe.grading.termination.programs import Suspect, candidates
from lpe.grading.termination.verdicts import KINDS, EndlessRun, Termination
from lpe.program.goals import read_goal
from lpe.program.loading import parse_program
from lpe.strategies.strategy import Strategy
from lpe.strategies.varying import altered
from lpe.strategies.whistles import AnyWhistle, Selected

LONG = 100
"""The fewest goals of one predicate that pass for an endless sequence."""
ALLOWANCE = 40
"""The goals to decide on, on average, for each program. A more patient strategy meets fewer."""
SECONDS_A_KIND, SECONDS_A_PROGRAM, SECONDS_A_GOAL, MOST_SLOW = 25.0, 10.0, 1.0, 3
"""CPU time matters only for a very slow whistle, as embedding can be without a memo table."""
_SLOW = "the strategy took too long"


def search(strategy: Strategy, budget: Budget) -> Termination:
    """Finds the gravest kind of counterexample that it can. Only for a process's main thread."""
    tried = 0
    skipped: Counter[str] = Counter()
    for kind in KINDS:
        programs, used = Counter(each.level for each in candidates(kind)), Counter[str]()
        slow, deadline = 0, time.process_time() + SECONDS_A_KIND
        for candidate in candidates(kind):
            if used[candidate.level] > ALLOWANCE * programs[candidate.level]:
                continue
            if slow >= MOST_SLOW or time.process_time() > deadline:
                skipped[_SLOW] += 1
                continue
            trial, ending = _Attempt(candidate), None
            try:
                exhausted = trial.run(strategy, budget).exhausted
            except _TooSlow:
                ending, slow = "it ran out of time", slow + 1
                skipped[_SLOW] += 1
            except (Exception, SystemExit) as error:
                skipped[f"it raised {traceback.format_exception_only(error)[-1].strip()}"] += 1
            else:
                ending, tried = exhausted and f"the budget of {exhausted} ran out", tried + 1
            used[candidate.level] += trial.goals
            if ending and trial.growing:
                why = f"In it {candidate.what}. {next(iter(trial.growing.values()))}; {ending}."
                found = EndlessRun(kind, candidate.program, candidate.goal, why)
                return Termination(max(tried, 1), counterexample=found)
    return Termination(tried, skipped.total(), max(skipped, key=skipped.__getitem__, default=""))


class _TooSlow(BaseException):
    """No `except Exception` in a whistle must catch it."""


class _Attempt:
    """One run. `growing` describes the long branches that are open, by level and predicate."""

    def __init__(self, candidate: Suspect) -> None:
        self.candidate = candidate
        self.goals = 0
        self.growing: dict[Hashable, str] = {}
        self._longest: Counter[Hashable] = Counter()
        self._ticks: list[int] = []

    def run(self, strategy: Strategy, budget: Budget) -> Run:
        program = parse_program(self.candidate.program)
        goal = read_goal(self.candidate.goal, program)
        watched = replace(
            strategy,
            unfold=altered(strategy.unfold, stop=self._watching(strategy.unfold.stop)),
            whistle=self._watching(strategy.whistle),
            # The other passes come after control, and would only take time.
            passes=tuple(name for name in strategy.passes if name in ("success", "dead")),
        )
        budget = replace(budget, comparisons=budget.comparisons * self.candidate.stretch**2)
        previous = signal.signal(signal.SIGPROF, self._tick)
        signal.setitimer(signal.ITIMER_PROF, SECONDS_A_GOAL, SECONDS_A_GOAL)
        try:
            return online.specialize(program, [goal], watched, budget).run
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, previous)

    def _tick(self, *_: object) -> None:
        stuck = self._ticks[-1:] == [self.goals]
        self._ticks.append(self.goals)
        allowed = SECONDS_A_PROGRAM * (3 if self.growing else 1)
        if stuck or len(self._ticks) * SECONDS_A_GOAL > allowed:
            raise _TooSlow

    def _watching(self, decide: AnyWhistle) -> Any:
        def watched(goal: Selected) -> Alarm | None:
            alarm = decide(goal)
            self._note(goal, alarm)
            return alarm

        return watched

    def _note(self, goal: Selected, alarm: Alarm | None) -> None:
        self.goals += 1
        local, count = isinstance(goal, Call), goal.repeats + 1
        key = local, goal.skeleton if isinstance(goal, Call) else goal.goal.skeleton
        self.growing.pop(key, None)
        if local and alarm:
            # The rule does stop at this length, so only a much longer branch would be a sign.
            self._longest[key] = max(self._longest[key], 2 * count)
        elif count >= max(LONG * self.candidate.stretch, self._longest[key]):
            self._longest[key] = count
            silent = "unfolding had not stopped" if local else "the global whistle had not blown"
            fault = "the whistle blew, but the generaliser let it grow" if alarm else silent
            self.growing[key] = f"After {count:,} goals on one branch {fault}"

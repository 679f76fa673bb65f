"""Checks a residual against its original, on given and on generated queries."""

from __future__ import annotations

import re
from bisect import insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

from lpe.errors import LpeError
from lpe.program.goals import read_goal
from lpe.program.program import Program
from lpe.swi.behaviour import Behaviour
from lpe.swi.comparing import UNSTEADY, Pair, PairedRun, paired
from lpe.swi.costs import excess_of_given, excess_of_grown, new_choice
from lpe.swi.generating import Generator, Vocabulary
from lpe.swi.instances import Instance, shrink
from lpe.swi.measuring import ROUNDS, measure
from lpe.swi.report import Counterexample, Report, Verdict
from lpe.swi.running import GENERATED, GIVEN, Effects, Limits
from lpe.swi.sets import SetPair, by_sets
from lpe.swi.sources import Entries, Query, Source, as_query, program_of, text_of
from lpe.swi.worker import Ended, WorkerLost
from lpe.syntax import read_term, write_term
from lpe.terms import Struct, Term, variables

DEFAULT_GENERATED = 1000
BATCH = 125
"""Generated queries for each batch of new seeds."""
WORK_PER_QUERY = 15_000
"""Generating stops early when the original has spent this many inferences for each query asked."""
WORK_PER_FORK = WORK_PER_HUGE_ANSWER = 50_000
WORK_PER_KILL = 2_500_000
FEW_INFERENCES = 4000
CONSTRAINED_SHARE = 10
"""For this many generated queries, one more follows a constraint."""
MAX_UNDECIDED = 5
MAX_MEASURED = 100
PATIENT = replace(GENERATED, inferences=20_000_000, seconds=3.0, stack=GIVEN.stack)
_CONSTANT = re.compile(r"[a-z]\w*|\d+|\[\]")


def check(
    original: Source,
    residual: Source,
    goals: Sequence[Term | str] | Term | str,
    queries: Sequence[Term | str] = (),
    *,
    generated: int = DEFAULT_GENERATED,
    seed: int = 0,
    timed: bool = True,
    measured: bool = True,
    costs: bool | None = None,
    limits: Limits = GIVEN,
    effects: Effects = "allowed",
    pure: bool = False,
) -> Report:
    """Runs both programs in SWI-Prolog and compares answers, their order, effects and exceptions.

    A program is a `Program`, a `Path` or text. `queries` run under `limits`, with their `effects`
    on files. Up to `generated` more are made from `goals` and `seed`, and may have no such effects.
    Without `timed` the report has no CPU time, and without `measured` no inferences either.
    With `costs`, which follows `measured`, a residual also differs if it is a worse program: if
    it leaves a new choice point, or needs far more time or stack. With `pure`, only the sets of
    answers are compared, and no costs.
    """
    program = program_of(original)
    goals = [goals] if isinstance(goals, Term | str) else goals
    terms = [read_goal(goal, program) for goal in goals]
    given = [as_query(query, program.syntax) for query in queries]
    entries = Entries(terms, program)
    for query in given:
        if not entries.translate(query):
            read_goal(query.term, program)  # Both programs would agree on a misspelt query.
    try:
        with paired(program, residual, entries) as pair:
            if problem := _loading_problem(pair, pure):
                return problem
            pair = by_sets(pair, program, terms) if pure else pair
            run = _Check(pair, program, terms, Random(seed))
            run.ask_given(given, limits, effects)
            run.ask_generated(generated)
            run.ask_constrained(0 if pure else generated // CONSTRAINED_SHARE)
            run.settle_stalled()
            report = run.report()
        costs = measured and not pure if costs is None else costs
        if report.verdict == "different" or not (costs or measured):
            return report
        race = partial(
            measure,
            queries=given or [trial.query for trial in run.agreed[:MAX_MEASURED]],
            goals=terms,
            rounds=ROUNDS if timed else 0,
            limits=limits if given else PATIENT,
            effects="read" if given else "none",
        )
        with paired(program, residual, entries, reference=False) as pair:
            report = run.with_costs(report, pair, given, limits) if costs else report
            if report.verdict == "different" or not measured:
                return report
            old, new = race([pair.original, pair.residual])
        if new.speedup and "set_prolog_flag(optimise, true)" in text_of(residual):
            _, level = race([program, residual], optimise=True)
            report = replace(report, speedup_optimised=level.speedup)
    except WorkerLost as lost:
        return Report("inconclusive", str(lost))
    except Ended as ended:
        return Report("inconclusive", f"a comparison ends in {ended.detail}")
    if old.inferences is None or new.inferences is None:
        return report
    measured_on = "the given queries" if given else "generated queries with answers"
    inferences = old.inferences, new.inferences
    return replace(report, inferences=inferences, speedup=new.speedup, measured_on=measured_on)


def _loading_problem(pair: Pair, pure: bool) -> Report | None:
    for name, program in ("original", pair.original), ("residual", pair.residual):
        if program.failure:
            return Report("inconclusive", f"loading the {name} ends in {program.failure.detail}")
    for complaint in pair.original.complaints:
        if complaint.kind == "syntax":
            raise LpeError(str(complaint))
    errors = [complaint for complaint in pair.residual.complaints if complaint.kind != "warning"]
    excused = any(complaint.kind == "error" for complaint in pair.original.complaints)
    for complaint in errors:
        if complaint.kind == "syntax" or not excused:
            return Report("different", f"the residual does not load: {complaint}")
    # A pure residual is clauses alone, so it does not print what the directives did.
    if not pure and (run := pair.compare_loading()).comparison.kind == "different":
        example = Counterexample("(loading)", run.original, run.residual, 0)
        reason = f"while loading, {run.comparison.reason}"
        return Report("different", reason, counterexample=example)
    return None


def _limits(costs: list[int], number: int) -> Limits:
    """Many generated queries run forever, so each gets little more than the others needed."""
    if costs:
        inferences = min(
            max(FEW_INFERENCES, 8 * costs[len(costs) * 3 // 4]), PATIENT.inferences // 10
        )
    else:
        inferences = GENERATED.inferences * 3 if number % 25 == 24 else FEW_INFERENCES
    return replace(GENERATED, inferences=inferences)


def _work(behaviour: Behaviour) -> int:
    """A stand-in for time that is the same on every run, in inferences."""
    huge = sum(bool(answer.serialised) for answer in behaviour.answers)
    return (behaviour.work or WORK_PER_KILL) + huge * WORK_PER_HUGE_ANSWER


class _Check:
    def __init__(self, pair: Pair, program: Program, goals: list[Term], random: Random) -> None:
        self.pair = pair
        self.program, self.random = program, random
        vocabulary = Vocabulary(program, goals)
        self.generators = [Generator(goal, vocabulary, random) for goal in goals]
        self.kinds: Counter[str] = Counter()
        self.given = self.answered = 0
        self.agreed: list[PairedRun] = []
        self.difference: PairedRun | None = None
        self.doubt: PairedRun | None = None
        self.stalled: list[PairedRun] = []

    def ask_given(self, queries: list[Query], limits: Limits, effects: Effects) -> None:
        for query in queries:
            if self.difference:
                return
            trial = self.pair.trial(query, limits, effects)
            trial = trial if self.doubt else self.pair.for_show(trial, limits, effects)
            self.given += 1
            self._record(trial)
            unpromised = trial.comparison.kind == "cut off" and trial.original.end == "raised"
            if trial.comparison.kind not in ("same", "different") and not unpromised:
                self.doubt = self.doubt or trial
            for generator in self.generators:
                instance = generator.add_query(query.term)
                if instance is not None and self.difference is trial:
                    self._shrink(generator, instance)
            if self.difference:
                self._refuse_if_outside(trial)

    def _refuse_if_outside(self, trial: PairedRun) -> None:
        assert self.pair.entries
        refused = trial.residual.detail.startswith("error(existence_error(")
        if refused and not self.pair.entries.translate(trial.query):
            query = write_term(trial.query.term, self.program.syntax)
            raise LpeError(f"the query {query} is not an instance of the goal")

    def ask_generated(self, count: int) -> None:
        for index, generator in enumerate(self.generators if count else ()):
            share = max(1, (count + index) // len(self.generators))
            if not self.difference:
                self._ask_instances(generator, share)

    def _ask_instances(self, generator: Generator, count: int) -> None:
        goal = as_query(generator.goal)
        work = max(count, BATCH) * WORK_PER_QUERY
        costs: list[int] = []
        unfinished: list[PairedRun] = []
        for number in range(count):
            if number % BATCH == 1 and generator.exploring:
                # The residual's own branches suggest queries that the original's do not.
                generator.explore(self.pair.residual, self.pair.for_residual(goal))
                generator.explore(self.pair.original, goal)
            instance = generator.propose()
            if instance is None or work < 0 or self.kinds["undecided"] >= MAX_UNDECIDED:
                break
            forks = self.pair.original.forks
            trial = self.pair.trial(generator.term(instance), _limits(costs, number))
            generator.learn(instance, trial.original)
            if self._record(trial):
                insort(costs, trial.original.work)
            if self.difference:
                self._shrink(generator, instance)
                return
            work -= _work(trial.original) + (self.pair.original.forks - forks) * WORK_PER_FORK
            if not trial.original.complete:
                unfinished.append(trial)
        if unfinished and not costs:
            self._insist(unfinished)

    def _insist(self, unfinished: list[PairedRun]) -> None:
        """Queries that merely fail say little if all that could have answers were cut off."""
        for earlier in unfinished[:2]:
            trial = self.pair.trial(earlier.query, PATIENT)
            if trial.comparison.kind in ("same", "different"):
                self.kinds[earlier.comparison.kind] -= 1
                self.answered -= bool(earlier.original.answers)
                self._record(trial)
                return
        if not self.agreed or len(self.generators) > 1:
            self.doubt = self.doubt or unfinished[0]

    def ask_constrained(self, count: int) -> None:
        """Asks queries again, after `dif/2` has ruled out a value that one of their answers gave.
        Only a difference counts, since equal constraints may be written differently."""
        for trial in islice(filter(None, map(self._constrained, self.agreed)), count):
            if trial.comparison.kind == "different":
                self._record(trial)
                return

    def _constrained(self, earlier: PairedRun) -> PairedRun | None:
        query, values = earlier.query, earlier.original.answers[0].values
        pairs = zip(variables(query.term), values, strict=True)
        bound = [(var, text) for var, text in pairs if _CONSTANT.fullmatch(text)]
        if self.difference or not bound:
            return None
        var, text = self.random.choice(bound)
        term = Struct(",", (Struct("dif", (var, read_term(text))), query.term))
        limits = replace(GENERATED, inferences=GENERATED.inferences + 2 * earlier.original.work)
        return self.pair.trial(term, limits)

    def settle_stalled(self) -> None:
        """Of the queries that only the original finished, the cheapest may show a difference."""
        if self.stalled and not self.difference:
            self.difference = self.pair.outlast(min(self.stalled, key=lambda t: t.original.work))

    def _record(self, trial: PairedRun) -> bool:
        """Says whether the trial is good evidence that the programs are the same."""
        kind = trial.comparison.kind
        self.kinds[kind] += 1
        self.answered += bool(trial.original.answers)
        if kind == "different":
            self.difference = trial
        elif kind == "undecided":
            self.doubt = self.doubt or trial
            if trial.residual.end == "limit":
                self.stalled.append(trial)
        evidence = kind == "same" and bool(trial.original.answers)
        if evidence:
            self.agreed.append(trial)
        return evidence

    def _shrink(self, generator: Generator, instance: Instance) -> None:
        assert self.difference
        limits = replace(
            GENERATED, inferences=max(FEW_INFERENCES, 2 * self.difference.original.work)
        )

        def differs(candidate: Instance) -> bool:
            trial = self.pair.trial(generator.term(candidate), limits)
            if trial.comparison.kind == "different":
                self.difference = trial
            return self.difference is trial

        shrink(instance, differs)

    def with_costs(self, report: Report, pair: Pair, given: list[Query], limits: Limits) -> Report:
        """`pair` has both programs as their users load them."""
        busiest = sorted(self.agreed[:MAX_MEASURED], key=lambda trial: -trial.original.work)
        goals = [generator.goal for generator in self.generators]
        samples = list(dict.fromkeys([*given, *(trial.query for trial in busiest)]))
        if reason := excess_of_given(pair, given, limits) or excess_of_grown(pair, goals, samples):
            return replace(report, verdict="different", reason=reason, counterexample=None)
        asked = [trial for trial in self.agreed if trial.query in given]
        generated = [trial for trial in self.agreed if trial.query not in given]
        if trial := new_choice(pair, asked, "read") or new_choice(pair, generated, "none"):
            reason = "the residual leaves a choice point where the original leaves none"
            example = self._example(trial, len(trial.original.answers) - 1)
            return replace(report, verdict="different", reason=reason, counterexample=example)
        return report

    def _example(self, trial: PairedRun, index: int) -> Counterexample:
        query = write_term(trial.query.term, self.program.syntax)
        return Counterexample(query, trial.original, trial.residual, index)

    def report(self) -> Report:
        verdict: Verdict = "same"
        sets = isinstance(self.pair, SetPair)
        compared = "the sets of answers" if sets else "answers, their order, output and exceptions"
        reason = f"{compared} agree"
        example = None
        if trial := self.difference or self.doubt:
            verdict = "different" if self.difference else "inconclusive"
            reason = trial.comparison.reason
            example = self._example(self.pair.for_show(trial), trial.comparison.index)
        elif self.kinds["unspecified"] > self.kinds["same"]:
            verdict, reason = "inconclusive", UNSTEADY
        elif not self.kinds["same"]:
            verdict, reason = "inconclusive", "no query could be compared to its end"
        elif not self.answered:
            compared = "failures" if sets else "output and exceptions"
            reason = f"{compared} agree, but no query had an answer"
        known = {complaint.message for complaint in self.pair.original.complaints}
        complaints = [c for c in self.pair.original.complaints if c.kind == "error"]
        complaints += [c for c in self.pair.residual.complaints if c.message not in known]
        return Report(
            verdict,
            reason,
            queries=self.kinds.total(),
            given=self.given,
            answered=self.answered,
            cut_off=self.kinds["cut off"],
            unspecified=self.kinds["unspecified"],
            counterexample=example,
            warnings=tuple(map(str, complaints)),
        )

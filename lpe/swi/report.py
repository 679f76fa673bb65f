"""The result of a check."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, Literal

from lpe.swi.behaviour import Behaviour

Verdict = Literal["same", "different", "inconclusive"]
FORMAT = 1
WIDTH = 200


@dataclass(frozen=True)
class Counterexample:
    """A query, and what each program does with it. They share the first `index` answers."""

    query: str
    original: Behaviour
    residual: Behaviour
    index: int

    def __str__(self) -> str:
        runs = self.original, self.residual
        lines = [f"  query:    {_clip(self.query, 0, 5 * WIDTH)}"]
        if self.index:
            lines.append(f"  both give the same first {_count(self.index, 'answer')}, and then")
        steps = [_next_step(run, other, self.index) for run, other in (runs, runs[::-1])]
        parting = next((i for i, (a, b) in enumerate(zip(*steps, strict=False)) if a != b), 0)
        start = max(0, parting - WIDTH // 2)
        for label, step in zip(("original", "residual"), steps, strict=True):
            lines.append(f"  {label}: {_clip(step, start if len(step) > WIDTH else 0, WIDTH)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Report:
    """What `check` found.

    Of the `queries`, `given` are the user's, and `answered` had answers in the original. Those that
    were `cut_off` in the original, or whose behaviour is `unspecified`, are no evidence for "same".
    `counterexample` is the query behind any other verdict, if there is one. `inferences` holds the
    original's and the residual's, and `speedup` is the ratio of their CPU times. If the residual
    sets the flag `optimise`, `speedup_optimised` is that ratio with the flag on for both.
    """

    verdict: Verdict
    reason: str = ""
    queries: int = 0
    given: int = 0
    answered: int = 0
    cut_off: int = 0
    unspecified: int = 0
    counterexample: Counterexample | None = None
    inferences: tuple[int, int] | None = None
    speedup: float | None = None
    speedup_optimised: float | None = None
    measured_on: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def same(self) -> bool:
        return self.verdict == "same"

    @property
    def exit_status(self) -> int:
        return {"same": 0, "different": 1, "inconclusive": 3}[self.verdict]

    def to_json(self) -> dict[str, Any]:
        """A value for `json.dumps`."""
        fields = {"format": FORMAT, **asdict(self)}
        if self.inferences:
            fields["inferences"] = dict(zip(("original", "residual"), self.inferences, strict=True))
        if example := self.counterexample:
            fields["counterexample"] = {
                "query": example.query,
                "original": _behaviour_json(example.original),
                "residual": _behaviour_json(example.residual),
            }
        return fields

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.reason}"]
        if self.counterexample:
            lines.append(str(self.counterexample))
        if self.queries:
            counts = [f"{self.answered:,} with answers"]
            if self.cut_off:
                counts.append(f"{self.cut_off:,} cut off in the original")
            if self.unspecified:
                counts.append(f"{self.unspecified:,} with unspecified behaviour")
            origin = f"{self.given:,} given, {self.queries - self.given:,} generated"
            lines.append(f"queries:    {self.queries:,} ({origin}), {', '.join(counts)}")
        if self.inferences:
            old, new = self.inferences
            lines.append(f"inferences: {old:,} -> {new:,} ({old / new:.2f}x) on {self.measured_on}")
        if self.speedup:
            lines.append(f"speedup:    {self.speedup:.2f}x in CPU time")
        if self.speedup and self.speedup_optimised:
            lines[-1] += f", {self.speedup_optimised:.2f}x with the flag optimise on for both"
        return "\n".join([*lines, *(f"warning: {warning}" for warning in self.warnings)])


def _count(number: int, noun: str) -> str:
    return noun if number == 1 else f"{number:,} {noun}s"


def _clip(text: str, start: int, width: int) -> str:
    return "..." * (start > 0) + text[start : start + width] + "..." * (len(text) > start + width)


def _next_step(run: Behaviour, other: Behaviour, index: int) -> str:
    """Of changes and choice points, it tells only what the `other` run does not share."""
    changes, theirs = (each.all_changes[index : index + 1] or [()] for each in (run, other))
    steps = [f"changes {change}" for change in changes[0] if change not in theirs[0]]
    if index < len(run.answers):
        printed, answer = run.answers[index].printed, run.answers[index]
        steps.append(f"answers {run.show(answer)}")
        if answer.leaves_choice and answer in other.answers[index : index + 1]:
            steps.append("leaves a choice point")
    else:
        printed = run.printed
        if run.errors:
            steps.append(f"prints {run.errors!r} to standard error")
        steps.append(run.ending())
    return " and ".join([f"prints {printed!r}", *steps] if printed else steps)


def _behaviour_json(run: Behaviour) -> dict[str, Any]:
    return {
        "answers": [run.show(answer) for answer in run.answers],
        "output": run.output,
        "errors": run.errors,
        "changes": [str(change) for change in run.changes],
        "end": run.end,
        "detail": run.detail,
    }

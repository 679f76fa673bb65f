"""What adaptation found and did: as text, as tables, and as a picture of a session."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from lpe.adaptive.batch import Adapted
from lpe.adaptive.live import Asked, Live
from lpe.adaptive.versions import Version
from lpe.program.loading.directives import indicator_term
from lpe.program.program import Program
from lpe.syntax import write_term
from lpe.terms import Indicator, Term, variables
from lpe.views.display import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lpe.views.charts import Plot

LABEL = 76
"""Characters of a pattern, in the picture."""


def goal_text(pattern: Term, program: Program) -> str:
    """As `lpe specialize --goal` takes it. A pattern repeats no variable."""
    return write_term(pattern, program.syntax, dict.fromkeys(variables(pattern), "_"))


def predicates_text(keys: Iterable[Indicator]) -> str:
    return ", ".join(write_term(indicator_term(key)) for key in keys)


def report(adapted: Adapted) -> str:
    """Everything but the goals is a comment."""
    lines = []
    for finding in adapted.findings:
        heading = f"% {predicates_text([finding.predicate])}: {counted(finding.calls, 'call')}"
        if not finding.kept:
            lines.append(f"{heading}; left alone: {finding.reason}")
            continue
        lines.append(f"{heading}, {counted(len(finding.kept), 'version')}")
        for version in finding.kept:
            lines.append(goal_text(version.pattern, adapted.program))
            relies = predicates_text(version.relies_on) or "no dynamic predicate"
            figures = f"{version.share:.0%} of the calls, {version.speedup:.1f}x"
            lines.append(f"    % {figures}; relies on {relies}")
    return "".join(f"{line}\n" for line in lines)


def summary(adapted: Adapted) -> str:
    if not adapted.versions:
        why = "no version measured faster" if adapted.findings else "no predicate is hot"
        reasons = {finding.reason for finding in adapted.findings}
        return f"Kept the original program: {reasons.pop() if len(reasons) == 1 else why}."
    text = f"Kept {counted(len(adapted.versions), 'version')}."
    if adapted.speedup is not None:
        text += f" The workload runs {adapted.speedup:.1f} times as fast."
    return text


def version_row(version: Version, program: Program) -> dict[str, Any]:
    return {
        "goal": goal_text(version.pattern, program),
        "relies_on": predicates_text(version.relies_on),
        "speedup": round(version.speedup, 2),
    }


def version_rows(live: Live) -> list[dict[str, Any]]:
    return [
        version_row(entry.version, live.program)
        | {
            "hits": entry.hits,
            "break_even": entry.break_even,
            "made_after": entry.made,
            "dropped_after": entry.dropped,
            "cause": entry.cause,
        }
        for entry in live.entries
    ]


def history_rows(live: Live) -> list[dict[str, Any]]:
    return [
        {
            "query": asked.query,
            "seconds": asked.seconds,
            "hits": asked.hits,
            "saved": asked.saved,
            "adapting": asked.adapting,
            "made": len(asked.made),
            "dropped": len(asked.dropped),
        }
        for asked in live.history
    ]


def balance(history: Iterable[Asked]) -> list[float]:
    """After each query, the seconds saved so far less those spent on adapting."""
    return list(accumulate(asked.saved - asked.adapting for asked in history))


def break_even(live: Live) -> int | None:
    """The query from which the session has been ahead."""
    ahead = None
    for asked, seconds in zip(live.history, balance(live.history), strict=True):
        ahead = (ahead or asked.number) if seconds > 0 else None
    return ahead


def session_summary(live: Live) -> str:
    dropped = len(live.entries) - len(live.active)
    text = (
        f"After query {len(live.history)}: "
        f"{counted(len(live.active), 'version')} in use and {dropped} dropped, "
        f"with {counted(sum(entry.hits for entry in live.entries), 'hit')}."
    )
    if live.entries:
        ahead, seconds = break_even(live), balance(live.history)[-1]
        text += (
            f" Broke even at query {ahead}, and is {seconds:.1f} s ahead."
            if ahead
            else f" {-seconds:.1f} s short of breaking even."
        )
    return text


def picture(live: Live) -> Plot:
    """The time of each query, the life of each version, and the balance, on one axis of queries."""
    from matplotlib.ticker import MaxNLocator

    from lpe.views.charts import Plot
    from lpe.views.theme import palette

    inks, height = palette("light"), 0.3 + 0.2 * max(len(live.entries), 2)
    figure = Plot(figsize=(11.5, 4.2 + height), layout="constrained")
    times, lives, gains = figure.subplots(3, sharex=True, height_ratios=[1.9, height, 1.5])
    _draw_times(times, live, inks)
    _draw_lives(lives, live, inks)
    _draw_balance(gains, live, inks)
    for axes in times, lives, gains:
        axes.spines[["top", "right"]].set_visible(False)
        for asked in live.history:
            if asked.dropped:
                axes.axvline(asked.number, color=inks["red"], linewidth=1, linestyle="--")
    gains.set_xlim(0.4, len(live.history) + 0.6 if live.history else 1.6)
    gains.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    gains.set_xlabel("query")
    return figure


def _draw_times(axes: Axes, live: Live, inks: dict[str, str]) -> None:
    history = live.history
    numbers, took = [a.number for a in history], [1000 * a.seconds for a in history]
    saved = [1000 * asked.saved for asked in history]
    axes.bar(numbers, took, color=inks["blue"], label="taken")
    axes.bar(numbers, saved, bottom=took, color=inks["blue-mark"], label="saved (estimated)")
    for asked in history:
        if asked.dropped:
            cause = _plain(asked.dropped[0].cause)
            place = axes.get_xaxis_transform()
            axes.text(asked.number, 1.02, cause, transform=place, color=inks["red"], ha="center")
    axes.use_sticky_edges = False
    axes.set_ylim(bottom=0)
    axes.set_ylabel("CPU time (ms)")
    if history:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_lives(axes: Axes, live: Live, inks: dict[str, str]) -> None:
    labels = []
    for row, entry in enumerate(live.entries):
        version, active = entry.version, entry.dropped is None
        end = entry.dropped or len(live.history) + 0.5
        colour = inks["green" if active else "line"]
        axes.barh(row, end - entry.made - 0.5, left=entry.made + 0.5, height=0.6, color=colour)
        note = (
            f"{entry.hits:,} hits, even at {entry.break_even:,}; "
            f"{predicates_text(version.relies_on) or 'static'}"
        )
        place, ink = axes.get_yaxis_transform(), inks["ink" if active else "muted"]
        axes.text(1.01, row, _plain(note), transform=place, va="center", fontsize=8, color=ink)
        goal = goal_text(version.pattern, live.program).replace(" = ", "=")
        labels.append(_plain(goal if len(goal) <= LABEL else f"{goal[: LABEL - 1]}…"))
    axes.set_yticks(range(len(labels)), labels, fontsize=7)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)


def _draw_balance(axes: Axes, live: Live, inks: dict[str, str]) -> None:
    numbers, seconds = [asked.number for asked in live.history], balance(live.history)
    axes.axhline(0, color=inks["line"], linewidth=1)
    axes.plot(numbers, seconds, color=inks["blue"], marker=".")
    if (ahead := break_even(live)) is not None:
        axes.plot(ahead, seconds[ahead - 1], "o", color=inks["green"], label="break-even")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set_ylabel("saved less\nspent (s)")


def _plain(text: str) -> str:
    """matplotlib would read text between dollar signs as a formula."""
    return text.replace("$", r"\$")

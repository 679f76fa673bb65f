"""Compares generating extensions, their residual files and split programs with random originals.

    python -m benchmarks.offline_fuzz [PROGRAMS [FIRST_SEED]]

The programs are those of `benchmarks.differential`, which itself covers `lpe specialize --offline`.
"""

import sys
from collections import Counter
from collections.abc import Iterator

import lpe
from benchmarks.differential.cases import random_case
from lpe.offline.patterns import patterns_of, shown
from lpe.swi import Limits, Report, check
from lpe.syntax import read_term, write_term
from lpe.terms import Var, indicator, is_instance, struct

OPTIONS = {
    "generated": 0,
    "measured": False,
    "costs": True,
    "limits": Limits(answers=20, inferences=100_000, seconds=1, stack=64 << 20),
}


def reports(seed: int) -> Iterator[tuple[str, str, bool, Report]]:
    """Each has its kind, its goal, and whether anything was specialised."""
    case = random_case(seed, "offline")
    program = lpe.parse_program(case.program)
    asked = [read_term(query, program.syntax) for query in case.query]
    calls = [query for query in asked if indicator(query) in program.predicates]
    if not calls:
        return
    # The case's own goal, or else one that knows every other ground argument of a query.
    goal = read_term(case.goal[0], program.syntax)
    if seed % 2 or indicator(goal) not in program.predicates:
        args = [
            a if a.ground and (at + seed // 2) % 3 else Var() for at, a in enumerate(calls[0].args)
        ]
        goal = struct(calls[0].name, *args)
    queries = [query for query in calls if is_instance(query, goal)]
    pattern, text = shown(patterns_of([goal])[0]), write_term(goal)
    extension = lpe.cogen(program, pattern)
    yield "cogen", text, not extension.kept, extension.check(goal, *queries, **OPTIONS)
    if seed % 4 == 0:
        residual = extension.residual(goal)
        yield "file", text, not extension.kept, check(program, residual, [goal], queries, **OPTIONS)
    if any(arg.ground for arg in goal.args):
        parts = lpe.split(program, pattern)
        yield "split", text, not parts.kept, parts.check(goal, *queries, **OPTIONS)


def main(programs: int = 300, first: int = 0) -> int:
    counts: Counter[tuple[str, str]] = Counter()
    for seed in range(first, first + programs):
        for kind, goal, specialised, report in reports(seed):
            counts[kind, report.verdict] += 1
            counts[kind, "specialised"] += specialised
            if report.verdict == "different":
                print(f"== seed {seed}, {kind} for {goal}\n{report}", flush=True)
    for (kind, what), count in sorted(counts.items()):
        print(f"{kind:6} {what:13} {count:6,}")
    return int(any(what == "different" for _, what in counts))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

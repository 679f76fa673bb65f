"""Adapts programs to a workload, with no goal given, and races the result against the original.

.venv/bin/python benchmarks/adaptive.py

A speedup is the median ratio of CPU times over interleaved rounds, on a query that was not watched.
"""

import time
from pathlib import Path

import lpe
from lpe.swi import measure

ROOT = Path(__file__).parents[1]
SHIPPING = ROOT / "examples" / "generic_functions.pl"
LOANS = ROOT / "examples" / "rule_engine.pl"
OTHERS = Path(__file__).with_suffix(".pl")
SMALL = ROOT / "tests" / "adaptive" / "interpreters.pl"
ROUNDS = 15

CHURN = (
    "forall(between(1, {}, I), ( order(I, P, C), asserta(method(quote, [parcel, air], packing)), "
    "send(quote, [P, C], _), once(retract(method(_, _, _))) ))"
).format
OTHER_SLOTS = (
    "forall(between(1, 10000, I), ( order(I, obj(K, [G, V]), C), "
    "send(quote, [obj(K, [V, G]), C], _) ))"
)
STALE = "assertz(method(weigh, [object], by_weight)), revenue(10000, _)"

CASES = [
    ("dispatcher", SHIPPING, "revenue(2000, _)", "revenue(20000, _)"),
    ("rule engine", LOANS, "offers(2000, _)", "offers(20000, _)"),
    ("three scoring rules", SMALL, "scores(20000)", "scores(100000)"),
    ("three spreadsheet formulas", SMALL, "sheets(2000)", "sheets(20000)"),
    ("three access policies", SMALL, "decisions(1000)", "decisions(10000)"),
    ("forward chaining", OTHERS, "patients(1000)", "patients(10000)"),
    ("no pattern: random expressions", OTHERS, "expressions(1, 500)", "expressions(501, 4000)"),
    ("no pattern: a method changes at each call", SHIPPING, CHURN(1000), CHURN(10000)),
    ("dispatcher, then every call misses", SHIPPING, "revenue(2000, _)", OTHER_SLOTS),
    ("dispatcher, then a method is added", SHIPPING, "revenue(2000, _)", STALE),
]


def main() -> None:
    print(f"{'workload':44}{'versions':>9}{'seconds':>9}{'speedup':>9}")
    adapted = {}
    for name, path, watched, timed in CASES:
        if (path, watched) not in adapted:
            start = time.perf_counter()
            adapted[path, watched] = lpe.adapt(path, watched), time.perf_counter() - start
        result, seconds = adapted[path, watched]
        speedup = measure([result.program, result.text], [timed], rounds=ROUNDS)[1].speedup
        print(f"{name:44}{len(result.goals):9}{seconds:9.1f}{speedup:9.2f}", flush=True)


if __name__ == "__main__":
    main()

"""The proof that a version is safe, tried on programs that nobody designed."""

from collections import Counter
from random import Random

from lpe.adaptive.guards import adapted_text
from lpe.program.loading import parse_program
from lpe.swi import Session
from tests.adaptive import random_programs
from tests.adaptive.support import seen, versions_for


def compare(seeds: range) -> Counter[str]:
    """Each query begins in the state that the versions assume, and updates between its answers."""
    kinds: Counter[str] = Counter()
    with Session() as original, Session() as adapted:
        for seed in seeds:
            random = Random(seed)
            program = parse_program(random_programs.program(random))
            firsts = ("a_", "a_", "a", "_")[seed % 4]  # A sole version is called in another way.
            patterns = [f"{name}({x}, _)" for name in random_programs.STATIC[1:] for x in firsts]
            versions = versions_for(program, patterns, [("d2", 2)] * (seed % 3 == 0))
            kinds.update(
                "replays" if each.replays else "plain" if each.snapshots else "static"
                for each in versions
            )
            # Both go through the writer, which avoids a shape that SWI-Prolog miscompiles.
            original.load(adapted_text(program, []))
            assert adapted.load(adapted_text(program, versions)).ok
            for _ in range(24):
                name, first = random.choice(random_programs.STATIC[1:]), random.choice("aabX")
                updates = ", ".join(random_programs.update(random) for _ in range(3))
                query = (
                    f"snapshot(findall(X-Y, ( call_nth({name}({first}, Y), _N), "
                    f"( _N =:= {random.randint(1, 2)} -> {updates} ; _N > 50 -> ! ; true ) ), L))"
                )
                expected = seen(original.query(query, seconds=5))
                assert seen(adapted.query(query, seconds=5)) == expected, (seed, query)
    return kinds


def test_updates_between_answers_and_in_the_middle():
    kinds = compare(range(25))
    assert min(kinds["replays"], kinds["plain"], kinds["static"]) >= 10

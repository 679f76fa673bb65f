from random import Random

from lpe.adaptive.reading import Reading
from lpe.program.database import Database
from lpe.program.loading import parse_program
from lpe.program.reachability import Reach
from lpe.terms import most_general

CALLS = ["p{}(X)"] * 6 + ["findall(Y, p{}(Y), X)", "maplist(p{}, X)", "\\+ p{}(X)", "X = {}"] * 3


def test_it_agrees_with_a_walk_of_the_whole_call_graph():
    random, sizes = Random(1), set()
    for _ in range(60):
        goals = [random.choice([*CALLS, "call(X, {})"]) for _ in range(12)]
        text = "".join(
            f"p{n % 8}(X) :- {g.format(random.randrange(8))}.\n" for n, g in enumerate(goals)
        )
        database = Database(parse_program(text))
        frozen = frozenset(random.sample(list(database.program.predicates), 4))
        reading = Reading(database, frozen)
        for goal in map(most_general, database.program.predicates):
            reach = Reach(database, [goal])
            expected = frozen if reach.unknown else frozen.intersection(reach.predicates)
            assert reading.of(goal) == expected, text
            sizes.add(len(expected))
    assert sizes == {0, 1, 2, 3, 4}

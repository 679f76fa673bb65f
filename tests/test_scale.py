"""Work grows in step with the input. It is counted in Python's calls, since no test is timed."""

import cProfile
import pstats

import pytest

import lpe
from benchmarks import scale
from lpe.api.offline import specialize_offline
from lpe.offline.patterns import patterns_of, shown
from lpe.syntax import read_term


def split(program, goal):
    lpe.split(program, shown(patterns_of([read_term(goal)])[0]))


def offline(program, goal):
    specialize_offline(program, [read_term(goal)])


def pure(program, goal):
    lpe.specialize(program, goal, pure=True)


def tree(program, goal):
    str(lpe.specialize(program, goal).global_tree)


def calls_made(interface, text, goal, _):
    profile = cProfile.Profile()
    profile.runcall(lambda: interface(lpe.parse_program(text), goal))
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    ("interface", "case", "size"),
    [
        (split, scale.long_body, 100),
        (split, scale.static_chain, 20),
        (split, scale.long_sum, 200),
        (split, scale.many_operators, 60),
        (offline, scale.interpreted_cycle, 25),
        (pure, scale.many_helpers, 30),
        (pure, scale.long_body, 200),
        (pure, scale.static_input, 200),
        (pure, scale.open_accumulator, 200),
        (tree, scale.right_nested, 150),
        (lpe.specialize, scale.predicates, 40),
        (lpe.specialize, scale.many_helpers, 20),
        (lpe.specialize, scale.left_nested, 100),
        (lpe.specialize, scale.right_nested, 100),
    ],
)
def test_three_times_the_input_is_less_than_four_times_the_work(interface, case, size):
    small = calls_made(interface, *case(size))
    assert calls_made(interface, *case(3 * size)) < 4 * small


def test_a_long_chain_of_data_is_not_generalised_to_a_chain_of_variables():
    chain = "".join(f"c({i}, " for i in range(400)) + "end" + ")" * 400
    program = lpe.parse_program("has(X, c(Y, T)) :- ( X < Y, print(X) ; has(X, T) ).")
    result = lpe.specialize(program, f"has(X, {chain})")
    assert max(len(node.goal.variables) for node in result.run.nodes) < 10

"""Each whistle, on branches that tell it from its neighbours."""

import pytest

import lpe
from lpe.engine.budget import Budget, Meter
from lpe.engine.context import Context
from lpe.engine.faithful.control import FaithfulDriver
from lpe.engine.goals import Goal
from lpe.engine.record import Alarm, Node
from lpe.program.database import Database
from lpe.program.hazards import Hazards
from lpe.strategies import AXES, PRESETS, Criterion, Embedding, Never, Order, part, vary
from lpe.syntax import read_term

PROGRAM = "p(a, _).  p(b, f(_)).  p([_|T], X) :- p(T, X).  p(g(_), _).  p(5, _).  p(6, _)."


def branch(goals):
    """The nodes of one branch of a global tree, the root first."""
    database = Database(lpe.parse_program(PROGRAM))
    run = FaithfulDriver(Context(database, PRESETS["classic"], Meter(Budget(), 100), Hazards())).run
    nodes = [None]
    for text in goals.split(";"):
        nodes.append(Node(Goal([read_term(text)]), nodes[-1], nodes[-1], run))
    return nodes[1:]


@pytest.mark.parametrize(
    ("goals", "blow", "spare"),
    [
        ("p(X, Y); p(Y, X)", "variant always", "never"),
        ("p(X, Y); p(f(X), a)", "instance", "variant"),
        ("p(a, Y); p(f(a), Y)", "embedding size", "instance variant"),
        ("p(X, X); p(X, Y)", "embedding", "strict-embedding not-more-general"),
        ("p(f(a), Y); p(b, Y)", "not-more-general predicate", "size embedding predicate:2"),
        ("p(a, Y); p(b, Y)", "size depth:1", "embedding open-embedding tag-bags depth:2"),
        ("p([a,b], []); p([b], [a])", "size", "well-founded embedding"),
        ("p([a], []); p([], [a]); p([a], [])", "well-founded", "depth:3"),
        ("p([a,b], []); p([b], [a,a]); p([], [a,a,a])", "predicate:2", "well-founded"),
        ("p(0, Y); p(1, Y); p(2, Y)", "magnitude-embedding open-embedding tag-bags", "embedding"),
        ("p(3, Y); p(2, Y); p(1, Y)", "open-embedding", "magnitude-embedding"),
        ("p(a, Y); p(a, 5); p(a, 6)", "typed-embedding", "open-embedding"),
        ("p(a, Y); p(5, Y); p(6, Y)", "magnitude-embedding", "typed-embedding"),
        ("p(new1, Y); p(new2, Y); p(new3, Y)", "open-embedding", "magnitude-embedding"),
        ("p(f(g(a)), Y); p(g(f(a)), Y)", "tag-bags", "embedding"),
        ("p(f(a), Y); p(f(g(a)), Y)", "embedding", "tag-bags embedding+tag-bags"),
        ("p(f(a), Y); p(f(f(a)), Y)", "embedding+tag-bags embedding+depth:1", "embedding+depth:2"),
        ("p(7, Y); p(8, Y); p(9, Y)", "mixtus", "mixtus:3 mixtus:maxfinite=10 embedding"),
        ("p(a, Y); p(X, Y)", "mixtus:1", "embedding"),
        ("p(X, Y); p(a, Y)", "instance", "mixtus:1"),
        ("p(g(h(X, X)), a); p(g(h(X, Y)), f(a))", "embedding", "strict-embedding"),
        ("p([X|X], a); p([X|Y], f(a))", "embedding", "open-embedding typed-embedding"),
        (
            "p(g(6), 6); p(n(a, b), Y); p(m(5), Y)",
            "open-embedding typed-embedding",
            "embedding",
        ),
        ("p(g(6), 6); p(n(a), Y); p(n(b, b), Y)", "open-embedding mixtus:1", "magnitude-embedding"),
        ("p(a, Y); p(n(a), Y)", "open-embedding", "tag-bags"),
        ("p(f(a), Y); p(f(f(a)), Y)", "mixtus:1:2", "mixtus:1:3"),
        ("p(f(f(a)), Y); p(f(a), Y)", "predicate", "mixtus:1:2"),
        ("p(a, Y); p(g(a), Y)", "open-embedding", "trees"),
        ("p(g(a), Y); p(g(g(a)), Y)", "trees", "variant"),
    ],
)
def test_whistles_differ(goals, blow, spare):
    node = branch(goals)[-1]
    blown = [name for name in (blow + " " + spare).split() if part("whistle", name)(node)]
    assert blown == blow.split()


def test_two_orders_must_agree_on_the_ancestor():
    node = branch("p(g(f(a)), Y); p(a, Y); p(f(g(a)), Y)")[-1]
    assert part("whistle", "embedding")(node) and part("whistle", "tag-bags")(node)
    assert part("whistle", "embedding+tag-bags")(node) is None


def test_an_alarm_names_the_nearest_ancestor_that_fits():
    _, embedded, _, node = branch("p(a, Y); p(f(a), Y); p(b, Y); p(f(f(a)), Y)")
    assert Embedding()(node).ancestor is embedded


class Smaller(Order):
    def precedes(self, earlier, later):
        return earlier.term.size <= later.term.size


def by_pair(earlier, later):
    return earlier.term.size <= later.term.size


def by_goal(goal):
    return next((Alarm("grown", a) for a in goal.ancestors if by_pair(a, goal)), None)


@pytest.mark.parametrize(
    "whistle", [*sorted(AXES["local"].keys() - {"never", "always"}), Smaller, by_pair, by_goal]
)
def test_work_is_counted(whistle):
    node = branch("p(a, Y); p(f(a), Y)")[-1]
    part("whistle", whistle)(node)
    assert node.run.counts.comparisons > 0


@pytest.mark.parametrize("own", [Smaller, Smaller(), by_pair, by_goal, lambda goal: goal.repeats])
def test_a_whistle_of_ones_own_serves_at_both_levels(own):
    program = lpe.parse_program("up(X) :- up(s(X)).")
    result = lpe.specialize(program, "up(z)", own)
    assert result.figures["status"] == "finished"
    assert result.figures["generalizations"] > 0


def test_the_budget_ends_an_order_that_never_blows():
    program = lpe.parse_program("up(N) :- M is N + 1, up(M).")
    result = lpe.specialize(program, "up(0)", lambda earlier, later: False, Budget(comparisons=999))
    assert result.run.exhausted == "comparisons"


def versions(text, goal, **axes):
    result = lpe.specialize(lpe.parse_program(text), goal, vary(PRESETS["classic"], **axes))
    return [str(node.atoms[0].args[0]) for node in result.nodes[1:]]


def test_the_branch_holds_calls_that_are_no_ancestors():
    text = "top(X) :- q(a, X), q(f(a), X).  q(A, X) :- write(A-X)."
    assert versions(text, "top(X)", against="ancestors") == []
    assert len(versions(text, "top(X)", against="branch")) == 1


def test_all_nodes_include_those_on_other_branches():
    text = "top(X) :- q(a, X), q(f(a), X).  q(A, X) :- write(A-X)."
    options = {"unfold": "one-step"}
    assert versions(text, "top(X)", against="branch", **options)[1].startswith("f(")
    assert not versions(text, "top(X)", against="all", **options)[1].startswith("f(")


def test_a_library_predicate_is_no_new_symbol():
    program = lpe.parse_program("top(L) :- maplist(q, [a, b, a, b], L).  q(a, 1).  q(b, 2).")
    for order in "open-embedding", "typed-embedding", "mixtus":
        result = lpe.specialize(program, "top(L)", vary(PRESETS["classic"], order=order))
        assert len(result.nodes) == 1, order


class Counts(Criterion):
    def blows(self, goal, earlier):
        return Alarm("nine repeats", goal.previous) if goal.repeats >= 9 else None


@pytest.mark.parametrize(
    "twins",
    [
        (Counts, lambda goal: goal.repeats >= 9),
        (Never, lambda goal: False, lambda earlier, later: False),
    ],
)
def test_the_same_test_costs_the_same_however_it_is_written(twins):
    program = lpe.parse_program("up(N, X) :- N > 0, M is N - 1, up(M, s(X)).  up(0, _).")
    costs = {lpe.specialize(program, "up(30, z)", each).figures["comparisons"] for each in twins}
    assert len(costs) == 1 and costs != {0}

"""Unfolding rules, generalisers, folders and splitters, each beside its neighbours."""

import pytest

import lpe
from lpe.strategies import PRESETS, Alarm, vary
from lpe.syntax import read_term, write_term
from lpe.terms import conjoin, is_variant


def run(text, goal, **axes):
    return lpe.specialize(lpe.parse_program(text), goal, vary(PRESETS["classic"], **axes))


def assert_goals(result, expected):
    """The goals of the finished global nodes, up to renaming."""
    found = [conjoin(node.atoms) for node in result.nodes]
    wanted = [read_term(text) for text in expected.split(";")]
    assert len(found) == len(wanted), [write_term(goal) for goal in found]
    assert all(map(is_variant, found, wanted)), [write_term(goal) for goal in found]


CHAIN = """
top(X, Y) :- before, first(X), between, second(Y).
before :- write(1).
between :- write(2).
first(a).  first(b).
second(a).  second(b).
"""


@pytest.mark.parametrize(
    ("unfold", "stopped"),
    [
        ("one-step", "before; first(X); between; second(Y)"),
        ("determinate", "first(X); second(Y)"),
        ("branch-first", "second(Y)"),
        ("branch-last", "between; second(Y)"),
        ("leftmost:branchings=1", "second(Y)"),
        ("leftmost", ""),
    ],
)
def test_unfolding_rules_stop_at_different_calls(unfold, stopped):
    assert_goals(run(CHAIN, "top(X, Y)", unfold=unfold), f"top(X, Y); {stopped}".rstrip("; "))


def test_lookahead_sees_that_a_clause_is_doomed():
    text = "top(X) :- q(X).  q(a) :- r(1).  q(b).  r(N) :- s(N).  s(2)."
    assert_goals(run(text, "top(X)", unfold="determinate:1"), "top(X); q(X)")
    assert_goals(run(text, "top(X)", unfold="determinate:2"), "top(X)")


APPEND = "app([], L, L).  app([H|T], L, [H|R]) :- app(T, L, R)."


def test_rightward_steps_fuse_two_appends():
    goal = "app(A, B, I), app(I, C, R)"
    text = f"double(A, B, C, R) :- {goal}. {APPEND}"
    fused = run(text, "double(A, B, C, R)", split="connected", unfold="rightward")
    assert_goals(fused, f"double(A, B, C, R); {goal}; app(B, C, R)")
    plain = run(text, "double(A, B, C, R)", split="connected", unfold="determinate")
    assert len(plain.nodes) > len(fused.nodes)


GROWING = "p([], _, _).  p([_|T], k(a), A) :- p(T, k(a), f(A))."


@pytest.mark.parametrize(
    ("generalize", "goals"),
    [
        ("msg", "p(L, k(a), z); p(L, k(a), A)"),
        ("rollback", "p(L, k(a), A)"),
        ("depth:1", "p(L, k(a), z); p(L, k(K), f(A)); p(L, k(a), f(f(A)))"),
        ("one-version", "p(L, k(a), z); p(L, K, A); p(L, k(a), f(A))"),
    ],
)
def test_generalisers_keep_different_parts(generalize, goals):
    assert_goals(run(GROWING, "p(L, k(a), z)", generalize=generalize), goals)


def test_the_tree_keeping_msg_keeps_what_steers():
    text = "p([], _, _).  p([_|T], a, N) :- p(T, f(a), s(N)).  p([_|_], f(a), _)."
    plain = run(text, "p(L, a, z)", generalize="msg")
    assert_goals(plain, "p(L, a, z); p(L, K, N); p(L, f(a), s(N))")
    assert_goals(run(text, "p(L, a, z)", generalize="tree-keeping"), "p(L, a, z); p(L, f(a), N)")


@pytest.mark.parametrize(
    ("fold", "goals"),
    [
        ("variant", "q(X, Y); q(X, k); q(a, Y)"),
        ("same-tree", "q(X, Y); q(a, Y)"),
        ("general", "q(X, Y)"),
    ],
)
def test_folders_reuse_more_or_less(fold, goals):
    text = """top(X, Y) :- q(X, Y), q(X, k), q(a, Y).
              q(a, Y) :- write(Y).  q(b, Y) :- print(Y)."""
    assert_goals(run(text, "top(X, Y)", fold=fold, unfold="one-step"), f"top(X, Y); {goals}")


@pytest.mark.parametrize(
    ("split", "first"), [("atoms", 1), ("connected", 3), ("connected:2", 2), ("on-demand", 1)]
)
def test_splitters_take_different_parts(split, first):
    text = "top(X, Y, Z) :- q(X, _), q(X, Y), q(Y, _), q(Z, _).  q(_, _).  q(_, _)."
    assert len(run(text, "top(X, Y, Z)", split=split).nodes[1].atoms) == first


def test_a_growing_conjunction_is_split_at_the_part_that_matches():
    text = f"rev([], []).  rev([H|T], R) :- rev(T, S), app(S, [H], R).  {APPEND}"
    result = run(text, "rev(L, R)", split="connected:16")
    assert result.figures["status"] == "finished"
    assert {len(node.atoms) for node in result.nodes} == {1}


MUTUAL = "p([], A, A).  p([H|T], A, R) :- q(T, [H|A], R).  q(L, A, R) :- ( p(L, A, R) ; R = [] )."


@pytest.mark.parametrize("generalize", ["msg", "rollback", "msg-top", "tree-keeping"])
def test_an_alarm_may_name_an_ancestor_with_other_predicates(generalize):
    def blames_the_parent(node):
        return Alarm("it is deep", node.parent) if node.depth > 1 else None

    result = run(MUTUAL, "p(L, [], R)", whistle=blames_the_parent, generalize=generalize)
    assert result.figures["generalizations"]
    assert result.check("p([a, b], [], R)", generated=0, timed=False).same


def test_a_whistle_cannot_take_nodes_out_of_the_tree():
    def pops(node):
        return Alarm("it came before", node.earlier.pop()) if node.earlier else None

    result = run(MUTUAL, "p(L, [], R)", whistle=pops, generalize="rollback")
    assert result.check("p([a, b], [], R)", generated=0, timed=False).same


@pytest.mark.parametrize(
    ("axis", "part"), [("generalize", lambda node, alarm: node.term), ("fold", lambda node: True)]
)
def test_a_part_is_told_what_it_must_return(axis, part):
    with pytest.raises(lpe.LpeError, match="must return"):
        run(MUTUAL, "p(L, [], R)", **{axis: part})

"""Global control: folding, generalisation, conjunctions and success patterns."""

from dataclasses import replace

import pytest

import lpe
from lpe.engine.protocols import UnfoldingRule
from lpe.engine.record import Alarm
from lpe.strategies import vary
from lpe.strategies.default import DEFAULT
from lpe.syntax import read_term
from lpe.terms import Struct, conjoin, is_variant
from tests.specializing import called, code, defined, residual

APPEND = "app([], L, L).\napp([X|A], B, [X|C]) :- app(A, B, C).\n"
REVERSE = "rev([], A, A).\nrev([X|Xs], A, R) :- rev(Xs, [X|A], R).\n"
VANILLA = """
    solve(true).
    solve((A, B)) :- solve(A), solve(B).
    solve(H) :- rule(H, B), solve(B).
"""
COUNTING = """
    run(N, Sum) :- loop([i-0, sum-0, n-N], Env), memberchk(sum-Sum, Env).
    loop(E0, E) :-
        memberchk(i-I, E0), memberchk(n-N, E0),
        (   I < N
        ->  selectchk(sum-S, E0, sum-T, E1), T is S + I,
            selectchk(i-_, E1, i-J, E2), J is I + 1,
            loop(E2, E)
        ;   E = E0
        ).
"""


def test_an_accumulator_is_generalised_and_the_record_says_why():
    result = residual(REVERSE, "rev(L, [], R)", "rev([1, 2, 3], [], R)")
    (rollback,) = [d for d in result.run.decisions if d.kind == "rollback"]
    assert rollback.node.status == "abandoned"
    assert rollback.alarm.ancestor is rollback.node
    assert result.run.decisions[-1].kind == "fold"
    assert len(defined(result)) == 2


def test_a_producer_fuses_with_its_consumer():
    text = APPEND + "three(A, B, C, D) :- app(A, B, T), app(T, C, D)."
    report = residual(text, "three(A, B, C, D)").check(
        "three([1,2,3,4,5,6,7,8], [], [], D)", timed=False
    )
    original, fused = report.inferences
    assert fused < 0.7 * original


def test_two_logical_walks_of_one_list_become_one():
    text = """
        both(L, N, C) :- len(L, N), copy(L, C).
        len([], z). len([_|T], s(N)) :- len(T, N).
        copy([], []). copy([X|T], [X|U]) :- copy(T, U).
    """
    assert defined(residual(text, "both(L, N, C)", "both([a, b], N, C)")) == ["both"]


@pytest.mark.parametrize("call", ["G =.. [P, X, Y], call(G)", "call(P, X, Y)"])
def test_maps_with_known_closures_become_one_loop(call):
    text = f"""
        go(A, C) :- map(swap, A, B), map(fst, B, C).
        map(_, [], []). map(P, [X|Xs], [Y|Ys]) :- {call}, map(P, Xs, Ys).
        swap(A-B, B-A). fst(A-_, A).
    """
    assert defined(residual(text, "go(A, C)", "go([a-1, b-2], C)", "go([a, b], C)")) == ["go"]


def test_an_environment_splits_into_arguments_across_a_loop():
    result = residual(COUNTING, "run(N, S)", "run(5, S)")
    assert "sum" not in code(result)
    assert "memberchk" not in called(result)


def test_it_is_the_success_pattern_that_carries_the_shape_out():
    strategy = vary(DEFAULT, without=["success"], split="atoms")
    assert "sum-" in code(residual(COUNTING, "run(N, S)", "run(5, S)", strategy=strategy))


def test_a_program_counter_stays_static_while_a_loop_counter_does_not():
    text = """
        code(c(test(5), add, dec, jump(1), halt)).
        run(PC, N, S, R) :- code(C), arg(PC, C, I), Q is PC + 1, step(I, Q, N, S, R).
        step(test(T), Q, N, S, R) :- ( N =:= 0 -> run(T, N, S, R) ; run(Q, N, S, R) ).
        step(add, Q, N, S, R) :- T is S + 2, run(Q, N, T, R).
        step(dec, Q, N, S, R) :- M is N - 1, run(Q, M, S, R).
        step(jump(T), _, N, S, R) :- run(T, N, S, R).
        step(halt, _, _, R, R).
    """
    result = residual(text, "run(1, N, 0, R)", "run(1, 4, 0, R)")
    assert "arg" not in called(result)
    assert len(defined(result)) <= 2


@pytest.mark.parametrize(
    ("clauses", "goal"),
    [
        (["app([], L, L)", "app([X|A], B, [X|C]) :- app(A, B, C)"], "app(A, B, C)"),
        (
            [
                "times(z, _, z)",
                "times(s(X), Y, Z) :- times(X, Y, W), plus(Y, W, Z)",
                "plus(z, Y, Y)",
                "plus(s(X), Y, s(Z)) :- plus(X, Y, Z)",
            ],
            "times(A, B, C)",
        ),
    ],
)
def test_the_vanilla_interpreter_gives_the_program_back(clauses, goal):
    parts = [clause.partition(" :- ") for clause in clauses]
    rules = "".join(f"rule({head}, ({body or 'true'})).\n" for head, _, body in parts)
    result = residual(VANILLA + rules, f"solve({goal})")

    def as_term(text):
        items = lpe.parse_program(text).items[-len(clauses) :]
        return [Struct(":-", (clause.head, clause.body)) for clause in items]

    ours = as_term(result.residual.replace("solve1__rule_", ""))
    assert len(result.outcome.generated[0].clauses) + len(clauses) == result.figures["clauses"]
    assert all(map(is_variant, ours, as_term(".\n".join(clauses) + ".")))


def test_an_interpreter_that_uses_clause_is_compiled_away():
    text = """
        solve(true) :- !.
        solve((A, B)) :- !, solve(A), solve(B).
        solve(G) :- predicate_property(G, built_in), !, call(G).
        solve(G) :- clause(G, B), solve(B).
        count([], 0).
        count([_|T], N) :- count(T, M), N is M + 1.
    """
    result = residual(text, "solve(count(L, N))", "solve(count([a, b], N))")
    assert result.outcome.kept is None
    assert not {"clause", "call", "predicate_property"} & set(called(result))


class Meddling(UnfoldingRule):
    def stop(self, call):
        assert call.store.resolve(call.literal.term) == call.atoms[0]
        assert not {"bindings", "unify", "unify_head", "undo", "learn"} & set(dir(call.store))
        call.choices = 1


def meddling_split(leaf):
    assert not {"store", "branch", "unfolder", "literals"} & set(dir(leaf))
    assert isinstance(leaf.atoms, tuple) and isinstance(leaf.node.goal.inputs, tuple)
    return 1


def test_a_strategy_can_only_look():
    text = "p(X) :- ( q(X), X \\== a -> true ; X = c ).\nq(a). q(b)."
    strategy = replace(DEFAULT, unfold=Meddling(), split=meddling_split)
    residual(text, "p(X)", "p(X)", "p(b)", "p(c)", strategy=strategy)


@pytest.mark.parametrize(
    "work", ["memberchk(0, L)", "msort(L, _)", "sum_list(L, _)", "nth1(4000, L, _)", "L = M"]
)
def test_work_on_a_long_list_counts_as_many_steps(work):
    def steps(goal):
        text = f"p :- numlist(1, 4000, L), numlist(1, 4000, M), \\+ \\+ ( {goal} ; true )."
        return lpe.specialize(lpe.parse_program(text), "p").figures["steps"]

    assert steps(work) > steps("L \\== a") + 50


class Stale(UnfoldingRule):
    """At `c`, it rolls back to `a`, and the next time to a `b` that this has undone."""

    def __init__(self):
        self.calls, self.targets = {}, ["b", "a"]

    def stop(self, call):
        name = call.atoms[0].name
        if name == "c" and self.targets:
            return Alarm("back", self.calls[self.targets.pop()], rollback=True)
        self.calls.setdefault(name, call)
        return None


def test_a_rollback_to_a_call_that_has_been_undone_only_stops():
    text = """p(X) :- a(Y), c, write(X-Y).
        a(Y) :- write(a), Z = f(W), W = 1, b(Z), Y = 2. b(Z) :- write(Z). c."""
    rule = Stale()
    residual(text, "p(X)", "p(1)", strategy=replace(DEFAULT, unfold=rule))
    assert not rule.targets


class Watching(UnfoldingRule):
    def __init__(self, looks):
        self.looks, self.calls = looks, []

    def stop(self, call):
        self.calls.append(call)
        if self.looks(call):
            assert all(each.term.size for each in (call, *call.ancestors))
        return Alarm("deep enough") if call.repeats > 3 else None


@pytest.mark.parametrize("looks", [lambda c: True, lambda c: c.repeats == 3, lambda c: False])
def test_a_call_is_as_it_was_selected_whenever_it_is_read(looks):
    rule = Watching(looks)
    program = lpe.parse_program("q(s(X), N) :- q(X, f(N)).")
    lpe.specialize(program, "q(X, a)", replace(DEFAULT, unfold=rule))
    expected = "q(X, f(a)), q(Y, f(f(a))), q(Z, f(f(f(a))))"
    assert is_variant(conjoin(call.atoms[0] for call in rule.calls[:3]), read_term(expected))
    assert is_variant(rule.calls[0].first.atoms[0], read_term("q(X, a)"))


@pytest.mark.parametrize("slip", ["node.goal = node.parent.goal", "node.goal.fresh = frozenset()"])
def test_a_strategy_cannot_set_what_the_residual_rests_on(slip):
    def whistle(node):
        if node.parent:
            exec(slip)

    program = lpe.parse_program("p(X) :- ( X = a ; X = b ), q(X, _).  q(_, 1).  q(_, 2).")
    with pytest.raises(AttributeError, match="a strategy may read"):
        lpe.specialize(program, "p(X)", replace(DEFAULT, whistle=whistle))

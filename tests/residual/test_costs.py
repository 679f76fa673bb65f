"""A residual is never a worse program: it keeps last calls and indexes, and adds no choice."""

import pytest

import lpe
from lpe import Budget
from lpe.strategies import vary
from lpe.strategies.default import DEFAULT
from lpe.terms import Var, arguments, subterms
from tests.residual.observing import no_worse, observed
from tests.specializing import called, code

TOTAL = "total(N, A, S) :- ( N =:= 0 -> S = A ; B is A + N, M is N - 1, total(M, B, S) ).\n"


def clauses(result):
    return [clause for each in result.outcome.generated for clause in each.clauses]


def test_a_last_call_stays_last_beside_suspended_goals():
    text = TOTAL + "p(N, R) :- total(N, 0, S), freeze(S, R = S)."
    no_worse(text, "p(N, R)", "p(100000, R)")


def test_a_last_call_stays_last_without_simplification():
    text = TOTAL + "p(N, R) :- total(N, 0, S), R is S + 1."
    no_worse(text, "p(N, R)", "p(100000, R)", strategy=vary(DEFAULT, without=["simplify"]))


def test_a_spent_budget_loses_no_last_call_and_no_index():
    steps = "".join(f"s{i}(X) :- X > {i}.\ns{i}(X) :- X =< {i}, s{i + 1}(X).\n" for i in range(120))
    text = f"""
        p(N, K, R) :- total(N, 0, S), key(N, K), \\+ \\+ s0(S), R = S.
        key(N, K) :- kind(K, N).
        kind(a, N) :- N > 0.
        kind(b, N) :- N > 1.
        {TOTAL}{steps}s120(_).
    """
    result = no_worse(text, "p(N, K, R)", "p(100000, a, R)", budget=Budget(nodes=115))
    assert result.run.exhausted


def test_a_leading_equation_is_indexed_beside_suspended_goals():
    text = """
        p(L, R) :- freeze(S, R = S), size(L, 0, S).
        size(L, A, N) :- L = [_|T], B is A + 1, size(T, B, N).
        size(L, A, N) :- L = [], N = A.
    """
    no_worse(text, "p(L, R)", "p([a, b, c], R)")


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        # One index after another.
        (
            """p(S, K, R) :- next(S, K, T), R = T.
            next(red, K, S) :- pick(K, green, red, S).
            next(green, K, S) :- pick(K, amber, red, S).
            next(amber, K, S) :- pick(K, red, green, S).
            pick(0, A, _, A). pick(1, _, B, B).""",
            ["p(red, 0, R)", "p(green, 0, R)"],
        ),
        # The second is on a part of the first key.
        (
            """p(f(X), _, R) :- q(X, R). p(g(X), _, R) :- q(X, R). p(h, _, 0).
            q(a, 1). q(b, 2). q(c, 3). q(d, 4).""",
            ["p(f(a), 0, R)", "p(g(b), 0, R)"],
        ),
        # The key is not the entry's first argument.
        ("p(_, K, R) :- q(K, R). q(a, 1). q(b, 2). q(c, 3).", ["p(0, a, R)"]),
        # Only the later clause has a key.
        ("p(X, K, R) :- X > 0, q(K, R). q(K, K). q(a, 1).", ["p(1, b, R)"]),
        # A later argument has more keys than the first.
        ("p(X, K, R) :- X > 0, q(K, R). q(_, 1). q(a, 2). q(b, 3).", ["p(1, c, R)"]),
        # Only some clauses cut.
        (
            """p(X, K, R) :- X > 0, q(K, X, R).
            q(a, X, X). q(b, X, 1) :- X > 1, !. q(c, X, 2) :- X > 2. q(d, X, 3) :- X > 3.""",
            ["p(5, a, R)", "p(5, c, R)"],
        ),
        # The branches cut the caller's clause.
        (
            """p(X, K, R) :- X > 0, q(K, Y), ( X > Y -> !, R = cut ; R = Y ).
            q(a, 5). q(b, 6). q(c, 7). q(d, 8).""",
            ["p(1, a, R)", "p(9, b, R)", "p(1, _, R)", "p(6, _, R)"],
        ),
        # An index inside an early clause, and another that rules out the later one.
        ("p(_, K, R) :- q(K, R). p(a, _, 0). q(u, 1). q(v, 2). q(w, 3). q(x, 4).", ["p(b, u, R)"]),
        # Neighbours share their first key, which the call leaves unbound.
        (
            """p(g, a, R) :- R is 1. p(g, b, R) :- atom_length(R, 1).
            p(h, c, R) :- atom(R). p(h, d, R) :- integer(R).""",
            ["p(_, a, R)"],
        ),
    ],
)
def test_a_choice_that_an_index_makes_leaves_no_choice_point(text, queries):
    no_worse(text, "p(X, K, R)", *queries)


@pytest.mark.parametrize(
    "goal",
    [
        "member(R, L)",
        "member(R, [a, b|L])",
        "select(R, [a|L], _)",
        "last([a|L], R)",
        "nth1(R, [X, Y], _), L = [X|Y]",
        "maplist(atom_length, L, R)",
        "foldl([X, A, B]>>(B = X-A), L, 0, R)",
        "exclude(==(x), L, R)",
    ],
)
def test_an_unfolded_library_predicate_leaves_no_choice_point(goal):
    no_worse(f"p(L, R) :- {goal}.", "p(L, R)", "p([], R)", "p([x], R)", "p([x, y], R)")


def test_a_second_argument_stays_in_the_head():
    text = "".join(f"t(g{i // 2}, v{i}, N) :- N > -{i}.\n" for i in range(40))
    heads = [clause.head for clause in clauses(no_worse(text, "t(G, K, N)", "t(R, v4, 1)"))]
    assert [head.args[1].name for head in heads] == [f"v{i}" for i in range(40)]


@pytest.mark.parametrize(
    "rule",
    [
        "code(k{i}, _, C) => C = {i}.",
        "code(k{i}(X), _, C) => C is X + {i}.",
        "code(k(k{i}(X)), _, C), X > 0 => C is X + {i}.",
        "code(_, k{i}, C) => C = {i}.",
        "code(k{i}(X, X), _, C) => C = {i}.",
        "code(K, _, C), K = k{i}(_) => C = K.",
        "code(k{i}(X), Y, C), Y = X => C = {i}.",
        "code(k{i}(X), Y, C), memberchk(X, Y) => C = {i}.",
        "code(k{i}, Y, C), true, Y = 1 => C = {i}.",
        "code(K, _, C) :- K == k{i}, !, C = {i}.",
        "code(k(k{i}), _, C) :- !, C = {i}.",
    ],
)
def test_many_rules_keep_their_keys_where_an_index_finds_them(rule):
    rules = "\n".join(rule.format(i=i) for i in range(12))
    text = f"p(K, Y, R) :- code(K, Y, C), R = C.\n{rules}"
    keys = ["k9", "k9(1)", "k(k9(1))", "k(k9)", "k(_)", "_", "none"]
    queries = [f"p({key}, {other}, R)" for key in keys for other in ("k9", "1", "[1]", "_")]
    result = no_worse(text, "p(K, Y, R)", *queries)
    assert "code(" not in result.residual.replace("rule, code(", "")
    starts = [f"{clause.head} {clause.guard}" for clause in clauses(result)]
    assert all(any(f"k{i}" in start for start in starts) for i in range(11))
    assert called(result).count("==") <= 1


def test_a_large_table_of_rules_gets_no_clause_without_a_key():
    rules = "".join(f"code(N, k{i}, C), N > 0 => C = {i}.\n" for i in range(130))
    result = no_worse(f"{rules} p(K, R) :- code(1, K, R).", "p(K, R)", "p(k7, R)", "p(none, R)")
    assert called(result) == ["code"]
    known = no_worse(f"{rules} p(K, R) :- code(1, K, R).", "p(k7, R)", "p(k7, R)")
    assert "code" not in called(known)


def test_a_position_in_a_static_list_is_found_by_an_index():
    text = f"p(I, R) :- integer(I), nth0(I, [{', '.join(f'e{i}' for i in range(20))}], R)."
    result = no_worse(text, "p(I, R)", "p(0, R)", "p(19, R)", "p(20, R)", "p(-1, R)")
    assert sum(type(clause.head.args[0]) is not Var for clause in clauses(result)) == 20


@pytest.mark.parametrize(
    ("rule", "unfolded"),
    [
        ("q(X, _), X = f(_)", True),
        ("q(X, _), f(_) = X", True),
        ("q(X, Y), X = Y", True),
        ("q(g(X), _), X = f(_)", True),
        ("q(X, Y), nonvar(Y), X = f(_)", True),
        ("q(X, Y), Y = Z, X = f(Z)", True),
        ("q(X, Y), X = f(Y)", True),
        ("q(X, _), X = f(Z), Z = a", True),
        ("q(X, _), X = f(_), X = f(a)", True),
        ("q(X, X), X = a", False),
        ("q(f(X), X), X = a", False),
    ],
)
def test_an_equation_in_a_guard_binds_only_where_swi_prolog_has_it_bind(rule, unfolded):
    text = f"p(X, Y, R) :- q(X, Y), R = X-Y.\n{rule} => true.\nq(_, _) => fail."
    values = ["_", "a", "f(_)", "f(a)", "g(_)"]
    queries = [f"p({x}, {y}, R)" for x in values for y in values]
    result = no_worse(text, "p(X, Y, R)", *queries, "p(X, X, R)", "p(f(X), X, R)")
    assert ("q" not in called(result)) is unfolded


TABLE = f"table(t({', '.join(map(str, range(1, 61)))})).\n"


@pytest.mark.parametrize(
    "text",
    [
        """p(N, R) :- table(T), loop(N, T, 0, R).
        loop(0, _, A, A) :- !.
        loop(N, T, A, R) :-
            I is N mod 60 + 1, arg(I, T, V), B is A + V, M is N - 1, loop(M, T, B, R).""",
        # The loop is of two predicates, and a third reads the table.
        """p(N, R) :- table(T), even(N, T, R).
        even(N, T, R) :- ( N =:= 0 -> R = [] ; R = [V|Vs], at(N, T, V), M is N - 1, odd(M, T, Vs) ).
        odd(N, T, R) :- ( N =:= 0 -> R = [] ; R = [V|Vs], at(N, T, V), M is N - 1, even(M, T, Vs) ).
        at(N, T, V) :- N > 60, !, M is N - 60, at(M, T, V).
        at(N, T, V) :- arg(N, T, V).""",
        # One entry is known only at run time.
        """p(N, R) :- table(T), T =.. [_|L], U =.. [t, N|L], loop(N, U, 0, R).
        loop(N, T, A, R) :-
            ( N > 0 -> arg(N, T, V), B is A + V, M is N - 1, loop(M, T, B, R) ; R = A ).""",
        # The loops are driven by failure.
        "p(N, R) :- table(T), findall(V, ( between(1, N, I), arg(I, T, V) ), R).",
        "p(N, R) :- table(T), between(1, N, I), ( I > 1 -> arg(I, T, R) ; R = 0 ), R >= N.",
        "p(N, R) :- table(T), numlist(1, N, L), member(I, L), arg(I, T, R), R >= N.",
    ],
)
def test_a_static_table_is_not_built_at_every_turn(text):
    result = no_worse(TABLE + text, "p(N, R)", "p(0, R)", "p(7, R)")
    for clause in clauses(result):
        reads = [goal for goal in subterms(clause.body) if arguments(goal, "arg", 3)]
        looping = clause.head.name != "p" or "between" in text or "member" in text
        assert not looping or all(type(goal.args[1]) is Var for goal in reads), result.residual
    assert "arg(" in result.residual


@pytest.mark.parametrize(
    "use",
    [
        "call(G, T)",
        "limit(1, ( arg(N, T, _), true ))",
        "( N > 9 -> undefined_here(T) ; true )",
        "S = c(0), setarg(1, S, T)",
        "S = c(N, T), setarg(1, S, 0)",
    ],
)
def test_a_static_table_is_passed_into_a_goal_that_stays(use):
    text = f"""
        p(G, N) :- table(T), loop(N, G, T).
        loop(N, G, T) :- ( N > 0 -> {use}, M is N - 1, loop(M, G, T) ; true ).
    """
    result = no_worse(TABLE + text, "p(G, N)", "p(nonvar, 3)")
    loops = [clause for clause in clauses(result) if clause.head.name != "p"]
    assert loops and all(clause.body.size < 60 for clause in loops)


def test_a_small_table_is_not_built_at_every_turn_either():
    text = """p(Is, R) :- numlist(1, 20, L), T =.. [t|L], maplist(at(T), Is, R).
        at(T, I, V) :- arg(I, T, V)."""
    result = no_worse(text, "p(Is, R)", "p([1, 20], R)")
    assert all(clause.body.size < 20 for clause in clauses(result) if clause.head.name != "p")


@pytest.mark.parametrize("use", ["setarg(1, S, 2)", "call(G, S)"])
def test_an_equation_on_a_term_that_may_change_stays_indexed(use):
    text = f"""p(G, S, R) :- nonvar(G), kind(S, R), {use}.
        kind(S, R) :- S = c(R).
        kind(S, R) :- S = d(R)."""
    no_worse(text, "p(G, S, R)", "p(nonvar, c(1), R)")


def test_an_entry_passes_on_the_large_argument_that_it_has_matched():
    table = f"t({', '.join(map(str, range(60)))})"
    queries = f"p({table}, 3, R)", f"T = {table}, p(T, 3, _-U), setarg(1, U, x), arg(1, T, R)"
    result = no_worse("p(T, I, V-T) :- arg(I, T, V).", f"p({table}, I, R)", *queries)
    assert code(result).count("59)") == 1
    assert observed(result.residual, ["p(_, 3, R)"])[0][0].startswith("raised(existence_error")


def test_an_entry_that_costs_more_than_it_saves_is_not_written():
    program = lpe.parse_program(
        """
        scaled([K|_], X, Y) :- Y is K * X.
        each(_, [], []).
        each(Ks, [X|Xs], [Y|Ys]) :- scaled(Ks, X, Y), each(Ks, Xs, Ys).
        some(Ks, N, Y) :- between(1, N, X), scaled(Ks, X, Y).
        total([], X, X).
        total([K|Ks], X, Y) :- Z is X + K, total(Ks, Z, Y).
        """
    )

    def kept(name, length):
        return lpe.specialize(program, f"{name}({list(range(length))}, X, Y)").outcome.kept

    assert "would cost more" in kept("scaled", 1000)
    assert not kept("scaled", 100)
    assert not any(kept(name, 1000) for name in ("each", "some", "total"))


def test_a_position_in_a_long_list_is_left_to_swi_prolog():
    text = f"p(I, R) :- nth0(I, {list(range(300))}, R)."
    assert called(no_worse(text, "p(I, R)", "p(299, R)")) == ["nth0"]


def test_many_rules_keep_their_index_beside_suspended_goals():
    rules = "".join(f"code(k{i}(X), Y, C), true, X = Y => C = {i}.\n" for i in range(12))
    text = f"p(K, Y, R) :- freeze(C, R = C), code(K, Y, C).\n{rules}"
    queries = "p(k9(1), 1, R)", "p(k9(_), 1, R)", "freeze(K, throw(woken)), p(K, 1, R)"
    result = no_worse(text, "p(K, Y, R)", *queries)
    assert sum(clause.guard is not None for clause in clauses(result)) >= 12


def test_a_kept_clause_keeps_its_index_beside_a_constraint_solver():
    text = """
        :- use_module(library(clpfd)).
        p(L, R) :- size(L, 0, N), R #= N + 1.
        size(L, A, A) :- L = [].
        size(L, A, N) :- L = [_|T], B is A + 1, size(T, B, N).
        size(L, A, s(A)) :- L = other.
    """
    no_worse(text, "p(L, R)", "p([a, b, c], R)")


def test_a_spent_budget_leaves_no_loop_inside_a_meta_call():
    text = "p(N, R) :- N > 0, !, ( N mod 2 =:= 0 -> ! ; true ), M is N - 1, p(M, R).\np(_, done)."
    assert no_worse(text, "p(N, R)", "p(100000, R)", budget=Budget(steps=3)).run.exhausted


def test_a_table_keeps_its_index_behind_an_alias_of_its_key():
    no_worse("p(X, X) :- t(X).  t(_).  t(2).", "p(A, B)", "p(a, B)", "p(A, a)")

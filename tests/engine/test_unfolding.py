"""Local control: what is decided now, and what stays in its place."""

from lpe import Budget, parse_program, specialize
from lpe.terms import conjuncts
from tests.specializing import called, code, defined, residual

POWER = """
    power(_, 0, 1) :- !.
    power(X, N, Y) :- M is N - 1, power(X, M, Z), Y is X * Z.
"""


def test_a_static_counter_unrolls():
    result = residual(POWER, "power(X, 5, Y)", "power(2, 5, Y)", "power(a, 5, Y)")
    assert defined(result) == ["power"]
    assert set(called(result)) <= {"is", "=", "integer", "throw"}


def test_unrolling_is_rolled_back_when_the_code_would_be_large():
    result = residual(POWER, "power(X, 100000, Y)", "power(1, 100000, Y)")
    assert result.figures["size"] < 400
    assert result.figures["status"] == "finished"


def test_a_binding_stays_to_the_right_of_a_test():
    result = residual("p(X, R) :- var(X), q(X, R).\nq(a, b).", "p(X, R)", "p(X, R)", "p(a, R)")
    assert code(result) == "p(X, R) :- var(X), X = a, R = b."


def test_a_static_error_waits_for_its_branch():
    text = "p(a, 1).\np(b, X) :- write(hello), X is 1 / 0."
    assert "1/0" in code(residual(text, "p(K, X)", "p(a, X)", "p(K, X)"))


def test_a_decided_cut_drops_the_later_clauses():
    text = "size(N, small) :- N < 10, !.\nsize(_, large).\np(X, S) :- size(3, T), S = T-X."
    assert code(residual(text, "p(X, S)")) == "p(X, small-X)."


def test_static_all_solutions_are_collected():
    text = """
        colour(red). colour(green).
        p(L, N) :- findall(C, colour(C), L), aggregate_all(count, colour(_), N).
    """
    assert code(residual(text, "p(L, N)", "p(L, N)", "p([X], N)")) == "p([red, green], 2)."


def test_goals_inside_other_goals_are_specialised():
    text = """
        holds(gt(K), X) :- X > K.
        holds(and(A, B), X) :- holds(A, X), holds(B, X).
        p(C, Xs, r(L, S, E)) :-
            findall(X, (member(X, Xs), holds(C, X)), L),
            setof(X, K^(member(K-X, [a-3, b-9]), holds(C, X), \\+ memberchk(X, Xs)), S),
            catch(forall(member(X, Xs), holds(C, X)), error(E, _), true).
    """
    goal = "p(and(gt(1), gt(2)), Xs, R)"
    result = residual(text, goal, "p(and(gt(1), gt(2)), [4, 5], R)")
    assert "gt(" not in code(result).partition("=>")[2]


def test_bagof_groups_by_the_same_variables_in_the_same_order():
    text = """
        row(Who, Day, X) :- fact(Day, Who, X, _).
        fact(tue, al, 1, u). fact(mon, bo, 2, v). fact(mon, al, 3, w). fact(mon, al, 4, x).
        p(A, B, L) :- bagof(X, row(A, B, X), L).
    """
    result = residual(text, "p(A, B, L)", "p(A, B, L)", "p(A, mon, L)", "p(A, A, L)")
    assert "row" not in defined(result)


def test_a_table_in_a_condition_keeps_its_static_data():
    text = """
        run([], S, S).
        run([E|Es], S, F) :- ( edge(S, E, T) -> run(Es, T, F) ; run(Es, S, F) ).
        edge(idle, start, busy). edge(busy, stop, idle). edge(busy, fault, broken).
    """
    result = residual(text, "run(Es, idle, F)", "run([start, x, fault], idle, F)")
    assert not any("edge" in name for name in defined(result))


def test_maplist_over_a_known_closure_is_a_first_order_loop():
    text = "triple(L, M) :- maplist([X, Y]>>(Y is 3 * X), L, M)."
    result = residual(text, "triple(L, M)", "triple([1, 2], M)")
    assert not {"maplist", "call", ">>"} & set(called(result))


def test_single_sided_rules_unfold():
    text = """
        kind([], K) => K = empty.
        kind([_|_], K) => K = cell.
        p(X, A-B) :- kind([1], A), kind(X, B).
    """
    assert "kind" not in defined(residual(text, "p(X, R)", "p(X, R)", "p([], R)", "p(7, R)"))


def test_suspended_goals_see_each_unification():
    text = """
        p(X, Y) :- freeze(X, write(x)), freeze(Y, write(y)), set(Y, b), set(X, a), fail.
        p(_, _).
        set(V, V).
    """
    result = residual(text, "p(X, Y)", "p(X, Y)")
    assert result.outcome.kept is None


def test_a_spent_budget_leaves_the_rest_to_the_original():
    result = residual(POWER, "power(X, 50, Y)", "power(2, 50, Y)", budget=Budget(steps=40))
    assert result.run.exhausted == "steps"
    assert "power_original" in defined(result)


def test_unfolded_equations_do_not_wake_goals_together():
    text = """
        p(L, R) :- freeze(X, ( var(Y) -> R = early ; R = late )), loop(L, X, Y).
        eq(A, B) :- A = B.
        loop(L, X, Y) :- eq(X, a), eq(Y, b), L = [].
        loop(L, X, Y) :- L = [_|T], loop(T, X, Y).
    """
    residual(text, "p(L, R)", "p([], R)")


def test_a_commit_may_run_a_cleanup_handler_that_binds():
    text = """
        p(R) :-
            (   call_cleanup(member(_, [1, 2]), D = true), D \\== true
            ->  ( D == true -> R = yes ; R = no )
            ).
    """
    residual(text, "p(R)", "p(R)")


def test_shared_subterms_are_written_once():
    steps = ", ".join(f"d(X{i}, X{i + 1})" for i in range(10))
    text = f"""
        d(X, D) :- A = f(X, X), B = f(A, A), C = f(B, B), D = f(C, C).
        p(X0, N) :- {steps}, term_variables(X10, Vs), length(Vs, N).
    """
    assert len(residual(text, "p(X, N)", "p(_, N)").residual) < 5000


def test_a_very_long_branch_is_no_trouble():
    writes = ", ".join(f"writeq({i})" for i in range(20_000))
    result = specialize(parse_program(f"p(X) :- ( X > 0 -> {writes} ; true )."), "p(X)")
    assert result.residual.count("writeq(") == 20_000


def test_a_builtin_whose_quick_test_fails_is_left_to_raise():
    result = residual("p(X) :- a =.. [X|a].", "p(X)", "p(X)")
    assert result.figures["steps"] < 20


def test_a_variable_that_an_earlier_scope_has_used_costs_no_last_call():
    text = "p(L, X) :- findall(S, member(S, L), Ss), \\+ member(S, [X|_]-L), member(S, Ss), S > X."
    result = residual(text, "p(L, X)", "p([1, 2, 3], 1)")
    loops = [clause for each in result.outcome.generated for clause in each.clauses]
    loops = [c for c in loops if c.head.name in {goal.name for goal in conjuncts(c.body)}]
    assert loops and all(conjuncts(c.body)[-1].name == c.head.name for c in loops)


def test_a_range_test_of_a_known_integer_is_two_comparisons():
    result = residual("p(A) :- atom_length(A, N), between(1, 3, N).", "p(A)", "p(ab)", "p(abcd)")
    assert "between" not in called(result)

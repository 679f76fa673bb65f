"""Static data that reaches its user through a condition, a collection or a constraint."""

import pytest

import lpe
from lpe.program.control import subgoals
from tests.residual.observing import no_worse
from tests.specializing import called, code, defined, residual

SHOW = "show(minus) :- write(-). show(plus) :- write(+). show(nil) :- write(0)."


@pytest.mark.parametrize(
    "sign",
    [
        "sign(X, minus) :- X < 0. sign(X, plus) :- X > 0.",
        "sign(X, S) :- X < 0, !, S = minus. sign(X, plus) :- X > 0.",
        "sign(X, S) :- ( X < 0 -> S = minus ; X > 0, S = plus ).",
        "sign(X, S) :- own(X, S), !. sign(X, plus) :- \\+ X =< 0. own(X, minus) :- X < 0.",
        "sign(a, nil) :- !. sign(f(X), minus) :- X < 0, !. sign(f(_), plus).",
    ],
)
def test_each_result_of_a_condition_has_its_own_branch(sign):
    text = f"{sign} {SHOW} p(X) :- ( sign(X, S) -> show(S) ; write(none) )."
    result = residual(text, "p(X)", "p(-1)", "p(0)", "p(1)", "p(f(-1))", "p(f(1))", "p(X)")
    assert "minus" not in code(result)


@pytest.mark.parametrize(
    "sign",
    [
        "sign(X, minus) :- X < 0, !, X < -5. sign(_, plus).",
        "sign(X, S) :- X < 0, !, S = minus, fail. sign(_, plus). sign(_, nil).",
        "sign(X, minus) :- catch(X < 0, _, fail). sign(_, plus).",
        "sign(X, S) :- catch(( X < 0, S = minus ; S = plus ), _, S = nil).",
        "sign(X, minus) :- findall(Y, member(Y, X), [_]). sign(_, plus).",
        "sign(X, S) :- ( member(_, X) *-> S = minus ; S = plus ).",
        "sign(X, minus) :- write(a), X = 1, ( X > 0, ! ; true ), fail. sign(_, plus).",
    ],
)
def test_a_condition_keeps_its_cuts_and_handlers(sign):
    text = f"{sign} {SHOW} p(X) :- ( sign(X, S) -> show(S) ; write(none) )."
    residual(text, "p(X)", "p(-1)", "p(-9)", "p(1)", "p(a)", "p([a])", "p([])")


CHECKS = "check(low, <, 8). check(high, >, 64). check(odd, =\\=, 2)."


@pytest.mark.parametrize(
    "generator",
    [
        "R = N, check(N, Op, K), call(Op, X, K)",
        "check(N, Op, K), call(Op, X, K), D is X-K, R = N-D",
        "check(N, _, _), R = f(N, X, _)",
    ],
)
def test_findall_over_a_table_becomes_tests(generator):
    text = f"{CHECKS} p(X, L) :- findall(R, ({generator}), L)."
    result = residual(text, "p(X, L)", "p(2, L)", "p(99, L)", "p(a, L)", "p(g(_), L)", "p(2, [])")
    assert "findall" not in code(result)


@pytest.mark.parametrize(
    "collect",
    [
        "findall(N, ROW, L, [X])",
        "aggregate_all(count, ROW, L)",
        "aggregate_all(sum(K*X), ROW, L)",
        "aggregate_all(max(K), ROW, L)",
        "aggregate_all(min(D), (ROW, D = K/(X-99)), L)",
        "aggregate_all(max(K), ROW, M), L = M-K",
        "setof(N, Op^K^ROW, L)",
        "bagof(K-X, N^Op^ROW, L)",
    ],
)
def test_so_do_its_relatives(collect):
    text = "check(low, <, 0). check(high, >, 64). check(top, >, 90)."
    text += f" p(X, L) :- {collect.replace('ROW', '(check(N, Op, K), call(Op, X, K))')}."
    queries = [f"p({x}, {found})" for x in (-1, 5, 70, 99, "70.5", "a", "X") for found in "L2"]
    result = residual(text, "p(X, L)", *queries)
    entry, *general = result.outcome.generated
    assert [goal.name for goal in subgoals(entry.clauses[0].body)].count(">") == 2
    assert bool(general) == collect.startswith("setof")  # There `X` is free, and may be unbound.


@pytest.mark.parametrize(
    "rest", ["between(1, 2, _), X > K", "X = N", "X > K, !", "( X > K ; X < 99 )", "arg(1, X, K)"]
)
def test_findall_stays_where_a_row_binds_cuts_or_has_many_answers(rest):
    text = f"{CHECKS} p(X, L) :- findall(N, (check(N, _, K), {rest}), L)."
    residual(text, "p(X, L)", "p([a, b], L)", "p(X, L)", "p(70, L)", "p(f(_), L)")


@pytest.mark.parametrize(
    "collect",
    [
        "findall(Z, (check(_, _, K), X = f(Y), Z is Y+K, between(1, 9, Z)), L)",
        "findall(N-Y, (check(N, _, K), X = g(K, Y)), L)",
        "findall(N-Y, (check(N, _, K), nonvar(X), X = g(f(K), Y)), L)",
        "aggregate_all(sum(Y*K), (check(_, _, K), X = f(Y), integer(Y)), L)",
        "aggregate_all(max(Z), (check(_, _, K), X = g(K, Y), Z is K*Y), L)",
    ],
)
def test_a_row_that_opens_a_term_is_a_test_if_the_term_is_bound(collect):
    terms = "X", "f(1)", "f(_)", "g(8, 1)", "g(_, 1)", "g(A, A)", "g(f(_), a)", "g(f(2), _)", "a"
    queries = [f"p({term}, L)" for term in terms]
    result = residual(f"{CHECKS} p(X, L) :- {collect}.", "p(X, L)", *queries)
    assert "nonvar" in called(result)


@pytest.mark.parametrize("test", ["X = f(K)", "arg(1, X, K)", "memberchk(K, X)"])
def test_what_a_row_with_a_static_item_binds_is_undone(test):
    text = f"{CHECKS} p(X, L) :- findall(N, (check(N, _, K), {test}), L)."
    result = residual(text, "p(X, L)", "p(X, L)", "p(f(_), L)", "p(f(8), L)", "p([2, _], L)")
    assert "findall" not in code(result)


def test_a_negation_goes_if_it_undoes_only_its_own_bindings():
    text = "p(T, R) :- forall(member(C, [a, b]), holds(C, T, V)), R = V."
    text += " holds(a, T, V) :- arg(1, T, V), V > 1. holds(b, T, V) :- arg(2, T, V), V > 2."
    result = residual(text, "p(T, R)", "p(f(2, 3, 4), R)", "p(f(2, 1, a), R)", "p(f(2, _), R)")
    assert "\\+" not in code(result)
    residual("p(T) :- \\+ \\+ arg(1, T, a).", "p(T)", "p(f(_))", "p(f(a))", "p(f(b))")


@pytest.mark.parametrize(
    "copy",
    [
        "findall(K-V, ( member(K-V, Row), K \\== a ), New)",
        "findall(K-W, ( member(K-V, Row), W is 2*V ), New)",
        "findall(K-f(V, V, X, _), member(K-V, Row), New, [d-X])",
        "aggregate_all(bag(K-V), member(K-V, Row), New)",
        "copy_term([a-T, b-f(T, Y, X)], New)",
    ],
)
def test_a_copy_of_a_known_list_of_unknown_values_is_known(copy):
    text = f"p(X, Y, R) :- Row = [a-X, b-Y], {copy}, memberchk(b-B, New), R = B-New."
    queries = "p(1, 2, R)", "p(X, X, R)", "p(g(A), A, R)", "dif(Y, 1), p(1, Y, R)"
    assert "memberchk" not in called(residual(text, "p(X, Y, R)", *queries))


def test_a_row_that_compares_its_result_may_be_left_out():
    text = "p(X, Y, R) :- findall(K, ( member(K-V, [a-1, b-2]), W is X*V, W is Y ), R)."
    residual(text, "p(X, Y, R)", "p(1, 2, R)", "p(2, 2, R)", "p(0, 0, R)", "p(3, 2, R)")


@pytest.mark.parametrize("end", ["fail", "throw(Y)"])
def test_the_work_of_a_branch_that_never_succeeds_is_specialised(end):
    text = f"""run([], X, X). run([add(K)|Ops], X, Z) :- Y is X+K, run(Ops, Y, Z).
        p(Xs, R) :- member(X, Xs),
            ( X == stop -> !, R = done ; run([add(1), add(2)], X, Y), print(Y), {end} )."""
    result = residual(text, "p(Xs, R)", "p([1, 2, stop, 3], R)", "p([1, a], R)")
    assert "run" not in called(result)


def test_an_error_report_is_not_unfolded_at_every_statement():
    env = ", ".join(f"v{i}-X{i}" for i in range(60))
    checks = ", ".join(f"check(v{i}, Env)" for i in range(60))
    text = f"""p(Env) :- Env = [{env}], {checks}.
        check(K, Env) :- memberchk(K-V, Env), ( var(V) -> true ; dump(Env), throw(bound(K)) ).
        dump([]). dump([K-V|Env]) :- print(K), print(V), dump(Env)."""
    result = residual(text, "p(Env)", "p(E)", "p([_-1|_])", "length(E, 60), last(E, _-1), p(E)")
    assert called(result).count("print") < 60 * 120 / 2


def test_a_built_in_that_is_left_to_raise_its_error_is_evaluated_once():
    result = residual("p(X) :- functor(X, f, 2).", "p(X)", "p(f(a, b))", "p(g())")
    assert called(result).count("functor") == 1


def test_each_entry_of_a_table_of_code_gets_its_branch():
    text = """run([], X, X). run([add(K)|Ops], X, Z) :- Y is X+K, run(Ops, Y, Z).
        p(I, X, Y) :- arg(I, t([add(1), add(2)], [], [add(3)]), Ops), run(Ops, X, Y)."""
    queries = [f"p({index}, 5, Y)" for index in ("I", "-1", "0", "1", "3", "4", "1.0", "a")]
    result = residual(text, "p(I, X, Y)", *queries, "p(I, 1, I)", "dif(I, 1), p(I, 5, Y)")
    assert "X+3" in code(result)


def test_an_index_that_is_known_to_be_no_number_is_left_to_raise_its_error():
    result = residual("p(I, X) :- atom(I), arg(I, t(f(1), g(2)), X).", "p(I, X)", "p(a, X)")
    assert result.outcome.run.counts.steps < 100


@pytest.mark.parametrize(
    "clauses",
    [
        "p(X, N, R) :- ( N > 0, rule(X, Ops) -> run(Ops, N, R) ; R = none ).",
        "p(X, N, R) :- ( member(K, X), print(K), rule(K, Ops), N > 1 -> run(Ops, N, R) ; R = K ).",
        "p(X, N, R) :- ( N > 0, rule(X, Ops) -> foldl(step, Ops, N, R) ; R = none ).",
        "p(X, N, R) :- atom_string(K, X), rule(K, Ops), !, run(Ops, N, R). p(_, _, none).",
        "p(X, N, R) :- X = [K|_], rule(K, Ops), run(Ops, N, M), M > 3, !, run(Ops, M, R).",
    ],
)
def test_a_look_in_a_table_late_in_a_condition_gives_each_row_its_branch(clauses):
    text = f"""{clauses} rule(a, [add(1), add(2)]). rule(b, []). rule(b, [add(5)]).
        step(add(K), X, Y) :- Y is X+K.
        run([], X, X). run([add(K)|Ops], X, Z) :- Y is X+K, run(Ops, Y, Z)."""
    keys = "a", "b", "c", '"b"', "[c, b, a]", "[K]"
    queries = [f"p({key}, {n}, R)" for key in keys for n in (0, 2)]
    assert "add(" not in code(residual(text, "p(X, N, R)", *queries))


@pytest.mark.parametrize(("then", "lookups"), [("R = V", 1), ("wrap(V, R)", 2)])
def test_a_late_look_in_a_table_keeps_its_index(then, lookups):
    text = "".join(f"row(k{i}, v{i}(a)). " for i in range(30)) + "wrap(V, f(V))."
    text += f" p(K, N, R) :- ( N > 0, row(K, V) -> {then} ; R = none )."
    result = no_worse(text, "p(K, N, R)", "p(k0, 1, R)", "p(k29, 1, R)", "p(K, 1, R)")
    assert len(defined(result)) == 1 + lookups


def test_a_late_look_that_gives_only_keys_makes_no_version_for_each_set_of_them():
    classes = " ".join(f"class({code}, c{code})." for code in range(9))
    text = f"""{classes} p(Xs, Counts) :- foldl(count, Xs, t, Counts).
        count(X, A0, A) :- ( abs(X, Y), class(Y, C) -> add(C, A0, A) ; A = A0 ).
        add(K, A0, A) :- ( get_assoc(K, A0, N) -> M is N+1 ; M = 1 ), put_assoc(K, A0, M, A)."""
    assert residual(text, "p(Xs, Counts)", "p([1, -1, 20, 3], Counts)").run.counts.steps < 5000


def test_a_search_before_a_certain_failure_goes():
    text = """path(X, X, []). path(X, Z, [Y|Ys]) :- road(X, Y), path(Y, Z, Ys).
        road(a, b). road(b, a). ferry(island). p(M, L) :- path(a, _, L), ferry(M). p(_, [])."""
    assert defined(residual(text, "p(land, L)", "p(land, [b, a])", "p(land, [])")) == ["p"]


def test_a_search_goes_if_the_failure_shows_only_once_later_goals_are_unfolded():
    text = """allowed(guest, read). may(Role, Y) :- Y = f(_), once(allowed(Role, write)).
        p(X, Y) :- member(Y, X), may(guest, Y).
        p(X, Y) :- member(Y, X), print(Y), may(guest, Y).
        p(_, none)."""
    result = residual(text, "p(X, Y)", "p([a, f(b)], Y)", "p(a, Y)")
    assert code(result).count("fail") == 1


def test_a_known_pattern_is_matched_by_tests():
    text = """p(T, U) :- ( by(X+0-X, T, U) ; by(X-X-0, T, U) ).
        by(F-R, T, U) :- subsumes_term(F, T), copy_term(F-R, T-U)."""
    result = residual(text, "p(T, U)", "p(a+0, U)", "p(A-A, U)", "p(A-B, U)", "p(a+Z, U)")
    assert not {"subsumes_term", "copy_term"} & set(called(result))


@pytest.mark.parametrize(
    ("goal", "decided"),
    [
        ("4 #> 0, N #= 4-1, X = N", True),
        ("abs(-2) #\\= min(2, 3), X = 1", True),
        ("when((ground(a), nonvar(f(_))), X = 1)", True),
        ("when((ground(X) ; nonvar(a)), X = 1)", True),
        ("when((ground(X), nonvar(a) ; nonvar(X)), X = 1)", False),
        ("freeze(a, X = 1)", True),
        ("X #= 3", False),
        ("X #= 1//0", False),
        ("1.0 #< 2, X = 1", False),
        ("when((nonvar(a) ; unknown), X = 1)", False),
    ],
)
def test_constraints_on_known_data(goal, decided):
    result = residual(f":- use_module(library(clpfd)). p(X) :- {goal}.", "p(X)", "p(a)", "p(X)")
    assert result.outcome.hazards.wakeups != decided


def test_a_text_of_any_length_is_converted():
    text = f"p(N) :- atom_codes({'ab' * 6_000}, Codes), length(Codes, M), N = M."
    assert code(residual(text, "p(N)", "p(N)")) == "p(12000)."


def test_counters_whose_values_each_start_other_work_are_generalised():
    text = """go(N, I, R) :- ( N =:= 0 -> work(I, I, 0, R) ; M is N-1, J is I+1, go(M, J, R) ).
        work(I, K, S, R) :- ( I =:= 0 -> R = S ; add(K, S, T), J is I-1, work(J, K, T, R) ).
        add(K, S, T) :- ( K =:= 0 -> T = S ; L is K-1, U is S+1, add(L, U, T) )."""
    result = residual(text, "go(N, 0, R)", "go(30, 0, R)")
    assert result.figures["steps"] < 100_000


def test_a_machine_with_many_labels_compiles_away():
    blocks = ", ".join(f"skip_if({n}, l{n}), dec, label(l{n})" for n in range(60))
    text = f"""p(X, R) :- run(0, [{blocks}, halt], X, R).
        run(PC, Code, X, R) :- nth0(PC, Code, I),
            ( I == halt -> R = X ; step(I, X, Y, C), next(C, PC, Code, N), run(N, Code, Y, R) ).
        step(label(_), X, X, on). step(dec, X, Y, on) :- Y is X-1.
        step(skip_if(K, L), X, X, C) :- ( X =< K -> C = to(L) ; C = on ).
        next(on, PC, _, N) :- N is PC+1. next(to(L), _, Code, N) :- nth0(N, Code, label(L)), !."""
    result = residual(text, "p(X, R)", "p(70, R)")
    assert "label" not in code(result)
    assert result.figures["size"] < 10 * result.figures["original_size"]


@pytest.mark.parametrize("quote", "\"'")
def test_a_long_text_is_walked_to_its_end(quote):
    text = f"""p(L) :- string_codes({quote}{"a~" * 1500}{quote}, Cs), fill(Cs, L).
        fill([], []). fill([C|Cs], L) :- ( C == 126 -> L = [x|T] ; L = T ), fill(Cs, T)."""
    assert defined(residual(text, "p(L)", "p(L)")) == ["p"]


def test_answers_that_grow_without_end_are_not_collected():
    text = "p(X, L) :- q(X, M), q(X, N), L = M-N. q(X, [X|_]). q(X, [_|T]) :- q(X, T)."
    assert lpe.specialize(lpe.parse_program(text), "p(a, L)").figures["steps"] < 2000


ASSIGNING = """
    run(X, Y) :- code(C), block(C, [v0-X], Env), last(Env, _-Y).
    block([], E, E).
    block([V = W + N|Ss], E0, E) :-
        memberchk(W-X, E0), Y is X + N, put(E0, V, Y, E1), block(Ss, E1, E).
    put([], K, V, [K-V]).
    put([K-_|E], K, V, [K-V|E]) :- !.
    put([P|E0], K, V, [P|E]) :- put(E0, K, V, E).
"""


def assigning(count):
    statements = ", ".join(f"v{n + 1} = v{n} + {n}" for n in range(count))
    return f"{ASSIGNING} code([{statements}])."


def test_a_block_is_compiled_to_its_end_however_dear_its_statements_grow():
    result = residual(assigning(260), "run(X, Y)", "run(1, Y)", "run(a, Y)")
    assert set(called(result)) <= {"is", "="}


def test_a_spent_budget_keeps_the_statements_that_are_compiled():
    result = residual(assigning(200), "run(X, Y)", "run(1, Y)", budget=lpe.Budget(steps=6_000))
    assert result.run.exhausted == "steps"
    assert "+100" in result.residual.split("code(")[0]


def test_the_last_of_a_budget_goes_to_finishing_a_loop():
    start = ", ".join(f"v{n}-0" for n in range(40))
    names = ", ".join(f"v{n}" for n in range(40))
    text = f"""run(N, Y) :- loop(N, 0, [{names}], [{start}], E), memberchk(v9-Y, E).
        loop(N, I, Vs, E0, E) :-
            ( I < N -> foldl(add(I), Vs, E0, E1), J is I+1, loop(N, J, Vs, E1, E) ; E = E0 ).
        add(I, V, [V-X|E], [V-Y|E]) :- !, Y is X+I.
        add(I, V, [P|E0], [P|E]) :- add(I, V, E0, E)."""
    ample = lpe.specialize(lpe.parse_program(text), "run(N, Y)").figures["steps"]
    result = residual(text, "run(N, Y)", "run(5, Y)", budget=lpe.Budget(steps=ample * 4 // 5))
    assert result.run.exhausted is None and "add(" not in code(result)
    assert "ran low" in str(result.explain())


def test_a_run_that_is_short_of_steps_gives_up_data_that_changes_its_shape():
    text = """go(L, R) :- mix(L, [], [], [], R).
        mix([], A, B, C, A-B-C).
        mix([a|T], A, B, C, R) :- mix(T, [x(0)|B], [y(0)|C], A, R).
        mix([b|T], A, B, [_|C], R) :- mix(T, f(A), B, C, R).
        mix([c|T], [P|A], B, C, R) :- mix(T, C, [P, P|B], A, R)."""
    ample = lpe.specialize(lpe.parse_program(text), "go(L, R)").figures["steps"]
    result = residual(text, "go(L, R)", "go([a, c, a, b], R)", budget=lpe.Budget(ample // 2))
    assert result.run.exhausted is None and defined(result).count("mix") == 0


def test_each_large_element_of_a_long_list_is_compiled():
    rules = ", ".join(f"rule(gt({n}), and(lt({n + 9}), gt({n - 1})), r{n})" for n in range(60))
    text = f"""first(X, R) :- try([{rules}], X, R).
        try([rule(A, B, R)|T], X, Y) :- ( holds(and(A, B), X) -> Y = R ; try(T, X, Y) ).
        holds(gt(N), X) :- X > N.  holds(lt(N), X) :- X < N.
        holds(and(A, B), X) :- holds(A, X), holds(B, X)."""
    result = residual(text, "first(X, R)", "first(55, R)", "first(0, R)")
    assert result.figures["generalizations"] == 0


def test_the_budget_grows_with_the_largest_static_term():
    text = f"""total(K, S) :- add({list(range(15_000))}, K, S).
        add([], S, S).  add([_, _|Xs], S0, S) :- add(Xs, S0, S)."""
    result = lpe.specialize(lpe.parse_program(text), "total(K, S)", budget=lpe.Budget(5_000))
    assert result.run.exhausted is None and result.figures["steps"] > 5_000


def test_each_state_of_a_machine_gets_its_own_loop():
    text = """run([], _, N, N).
        run([E|Es], S, M, N) :- ( on(S, E, T) -> K is M + 1 ; T = S, K = M ), run(Es, T, K, N).
        on(shut, push, ajar).  on(ajar, pull, shut).  on(shut, turn, locked)."""
    result = residual(
        text, "run(Es, shut, M, N)", "run([push, turn, pull, turn, push], shut, 0, N)"
    )
    assert "ajar" not in code(result) and "locked" not in code(result)


def test_a_recursion_through_a_table_becomes_a_table():
    text = """may(R, A) :- right(R, A).  may(R, A) :- above(R, S), may(S, A).
        right(admin, delete).  right(editor, write).  right(viewer, read).
        above(admin, editor).  above(editor, viewer)."""
    result = residual(text, "may(R, A)", "may(admin, A)", "may(R, read)")
    assert "(admin, read)." in code(result)


def test_a_name_that_a_search_of_the_program_picks_stays_static():
    text = """q(X) :- solve([cl(par, [f]), cl(par, [m]), cl(f, [is(a)]), cl(m, [is(b)])], [par], X).
        solve(_, [], _).
        solve(P, [is(X)|Gs], X) :- solve(P, Gs, X).
        solve(P, [G|Gs], X) :- mem(cl(G, B), P), solve(P, B, X), solve(P, Gs, X).
        mem(X, [X|_]).  mem(X, [_|T]) :- mem(X, T)."""
    assert "q(a). q(b)." in code(residual(text, "q(X)", "q(X)", "q(b)"))


def test_a_list_of_complaints_is_no_state():
    text = """all([], Es, Es).  all([X|Xs], Es0, Es) :- one(X, Es0, Es1), all(Xs, Es1, Es).
        one(X, Es, [bad(unbound)|Es]) :- var(X), !.  one(X, Es, [bad(type)|Es]) :- \\+ atom(X), !.
        one(_, Es, Es)."""
    assert len(residual(text, "all(L, [], Es)", "all([1, a, _], [], Es)").run.nodes) < 10


def test_a_table_of_built_in_goals_leaves_no_meta_call():
    text = """test(small, X, X < 3).  test(big, X, X > 9).  test(name, X, atom(X)).
        kind(K, X) :- test(K, X, Goal), Goal."""
    assert "call" not in called(residual(text, "kind(K, X)", "kind(K, 1)", "kind(K, a)"))


def test_a_counter_is_generalised_after_a_long_way_round():
    text = """run(X, N) :- step(0, X, 0, N).
        step(_, [], N, N).
        step(PC, [X|Xs], M, N) :- code(C), arg(I, f(1), 1), J is PC + I, arg(J, C, K), X > K,
            Next is J mod 80, ( Next =:= 0 -> L is M + 1 ; L = M ), step(Next, Xs, L, N)."""
    text += f" pad({list(range(300))}). code(c({', '.join(map(str, range(80)))}))."
    result = residual(text, "run(X, N)", "run([5, 6], N)")
    alarms = [each.alarm.reason for each in result.run.decisions if each.alarm]
    assert alarms and all("same characteristic tree" in reason for reason in alarms)


def test_a_condition_may_look_in_one_table_after_another():
    text = f"""{SHOW}
        on(inner, X, minus) :- X < 0.   on(inner, X, nil) :- X =:= 0.   on(outer, _, plus).
        p(X) :- member(State, [inner, outer]), on(State, X, S), !, show(S).
    """
    assert "minus" not in code(residual(text, "p(X)", "p(-1)", "p(0)", "p(1)", "p(X)"))


@pytest.mark.parametrize(
    "goal",
    [
        "predsort([O, A, B]>>compare(O, B, A), [b, a, c], [R|_])",
        "rb_empty(T0), rb_insert(T0, k, c, T), rb_lookup(k, R, T)",
        '( number_string(T, "c") -> true ; atom_string(T, "c") ), R = T',
        "dict_pairs(D0, t, [j-b]), put_dict([k=c], D0, D), del_dict(j, D, _, E), get_dict(k, E, R)",
        "aggregate_all(max(N, W), member(N-W, [1-a, 3-c, 2-b]), max(_, R))",
    ],
)
def test_what_a_library_makes_of_static_data_is_static(goal):
    assert code(residual(f"p(R) :- {goal}.", "p(R)", "p(R)")) == "p(c)."


@pytest.mark.parametrize("item", ["a=1", "a:1", "a(1)"])
def test_dict_pairs_takes_only_pairs(item):
    residual(f"p(R) :- dict_pairs(D, t, [{item}]), get_dict(a, D, R).", "p(R)", "p(R)")


@pytest.mark.parametrize("more", ["", "duplicate_term(_, mine)."])
def test_what_findall_copies_from_each_row_is_a_term_of_its_own(more):
    text = more + " n(1). n(2). p(X, N, L) :- findall(X, ( n(K), K > N ), L)."
    no_worse(text, "p(X, N, L)", "X = c(0), p(X, 0, L), L = [A|_], setarg(1, A, 9), R = X-L")


def test_a_dict_that_is_built_is_no_plain_term():
    text = "p(N, A) :- dict_pairs(D, t, [a-1]), compound_name_arity(D, N, A)."
    residual(text, "p(N, A)", "p(_, 3)")


@pytest.mark.parametrize("collect", ["bagof", "setof"])
@pytest.mark.parametrize(
    "use",
    [
        "{}(V, row(K, _, V), L), R = K-L",
        "{}(V, J^row(K, J, V), L), R = K-L",
        "findall(J-K-L, {}(V, row(K, J, V), L), R)",
        "{}(V, (row(K, J, V), V > 9), L), R = J-K-L",
    ],
)
def test_static_solutions_are_grouped(collect, use):
    rows = "row(b, y, 2). row(a, y, 3). row(b, x, 1). row(b, y, 2). row(a, z, 0). row(b, y, 1)."
    assert collect not in code(residual(f"{rows} p(R) :- {use.format(collect)}.", "p(R)", "p(R)"))


def test_a_path_into_static_dicts_is_followed():
    text = "p(X, R) :- D = s{v: v{n: 0}}.put(v/n, X), R = D.get(v/n)."
    assert code(residual(text, "p(X, R)", "p(1, R)")).count("{") == 0


@pytest.mark.parametrize(
    "lookup",
    ["ord_memberchk(K, [1, a, b, f(a)])", "list_to_assoc([a-1, b-2], T), get_assoc(K, T, _)"],
)
def test_an_unknown_key_is_not_ordered_against_a_few_known_ones(lookup):
    assert "@" not in code(residual(f"p(K) :- {lookup}.", "p(K)", "p(b)", "p(1.0)", "p(K)"))


ROWS = "[a-t(5, minus), b-t(0, plus), a-t(0, nil), f(_)-t(7, nil)]"


@pytest.mark.parametrize(
    "lookup",
    [
        f"row(K, V) :- memberchk(K-V, {ROWS}).",
        f"row(K, V) :- member(K-V, {ROWS}), !.",
        f"row(K, V) :- member(J-W, {ROWS}), J == K, !, V = W.",
        "row(K, V) :- list_to_assoc([a-t(5, minus), b-t(0, plus)], T), get_assoc(K, T, V).",
        "row(a, V) :- !, V = t(5, minus). row(b, t(0, plus)) :- !. row(_, t(0, nil)).",
        f"row(K, V) :- memberchk(K-V, {ROWS}). row(a, t(2, nil)).",
    ],
)
def test_a_row_that_is_tested_after_its_lookup_stays_known(lookup):
    text = f"{lookup} {SHOW} p(K, X) :- ( row(K, t(N, S)), X > N -> show(S) ; write(none) )."
    queries = [f"p({key}, {x})" for key in ("a", "b", "c", "f(1)", "K") for x in (1, 3, 9)]
    result = residual(text, "p(K, X)", *queries, "dif(K, a), p(K, 1)", "p(a, a)")
    assert "minus" not in code(result)


@pytest.mark.parametrize(
    "outer",
    [
        "pick(K, V) :- row(K, V), V = t(0, _), !. pick(_, t(1, minus)).",
        "pick(K, V) :- row(K, V), !. pick(_, t(1, minus)).",
        "pick(K, V) :- row(K, V), row(K, t(0, _)), !. pick(_, t(1, plus)).",
        "pick(K, V) :- ( row(K, V), K \\== b -> true ; V = t(1, plus) ).",
    ],
)
def test_the_cut_of_a_lookup_reaches_as_far_as_before(outer):
    rows = "row(a, t(5, minus)) :- !. row(b, t(4, plus)) :- !. row(_, t(0, nil))."
    text = f"{rows} {outer} {SHOW} p(K, X) :- ( pick(K, t(N, S)), X > N -> show(S) ; write(no) )."
    residual(text, "p(K, X)", *[f"p({k}, {x})" for k in "abcK" for x in (0, 1, 3, 9)])


SLOPPY = """
    parse([], Ops, Ops).
    parse([+|Cs], Ops, Tree) :- parse(Cs, [up|Ops], Tree).
    parse([*|Cs], Ops, Tree) :- parse(Cs, [twice|Ops], Tree).
    parse([_|Cs], Ops, Tree) :- parse(Cs, Ops, Tree).
    run([], X, X).
    run([up|Ops], X, Z) :- Y is X + 1, run(Ops, Y, Z).
    run([twice|Ops], X, Z) :- Y is X * 2, run(Ops, Y, Z).
"""


@pytest.mark.parametrize("pairs", [4, 5])
def test_only_the_first_reading_of_an_ambiguous_text_is_compiled(pairs):
    text = f"p(X, Y) :- atom_chars('{'+*' * pairs}', Cs), parse(Cs, [], Ops), run(Ops, X, Y)."
    result = residual(text + SLOPPY, "p(X, Y)", "p(1, Y)", "p(a, Y)")
    assert result.figures["versions"] < 20 and "call_nth" in called(result)
    assert result.check("once(p(1, Y))", timed=False, generated=0).inferences[1] < 5


def test_an_ambiguous_goal_without_a_text_does_not_wait_for_itself():
    text = f"p(X, Y) :- q(Ops), run(Ops, X, Y). q(Ops) :- parse({['+'] * 10}, [], Ops). q([])."
    residual(text + SLOPPY, "p(X, Y)", "p(1, Y)", "p(1, 3)")


@pytest.mark.parametrize("text", ["x", "dynamic", '"007"', "'a b'", "'X'", "'1+2'", "'[]'", '"ab"'])
def test_a_word_is_read_and_written_in_advance(text):
    result = residual(f"p(T, S) :- term_to_atom(T, {text}), term_string({text}, S).", "p(T, S)")
    assert ("term_to_atom" in called(result)) == text.startswith("'")


def test_the_branches_of_a_disjunction_that_must_fail_are_no_choices():
    text = """p(X, S) :- pad(0, 12, [X], S).
        pad(N, L, S0, S) :- ( N = L, S = S0 ; N < L, M is N+1, pad(M, L, [0|S0], S) ; N > L )."""
    assert defined(residual(text, "p(X, S)", "p(a, S)", "p(a, [])")) == ["p"]
    residual("p(X) :- ( X = 1, !, fail ; X = 2, 1 > 2 ; true ).", "p(X)", "p(X)", "p(2)")


@pytest.mark.parametrize("name", ["max", "min"])
@pytest.mark.parametrize("value", ["D is K*X", "D = K*X", "( K < 9 -> D = X ; D = K+1 )", "D = 1"])
def test_the_best_row_of_a_table_is_found_by_tests(name, value):
    found = f"aggregate_all({name}(D, N-X), (check(N, _, K), K \\== X, {value}), {name}(V, W))"
    queries = [f"p({x}, R)" for x in (1, 8, -1, "0.5", "a", "X")]
    result = residual(f"{CHECKS} p(X, R) :- {found}, R = V-W-D.", "p(X, R)", *queries)
    assert "aggregate_all" not in code(result)


TRYING = """
    p(X, R) :- run([try(set(y, 6/x), set(y, 0)), set(x, y/2)], [x-X, y-1], [_-R|_]).
    run([], E, E).
    run([S|Ss], E0, E) :- do(S, E0, E1), run(Ss, E1, E).
    do(try(S, H), E0, E) :- catch(do(S, E0, E), error(evaluation_error(_), _), do(H, E0, E)).
    do(set(K, T), E0, E) :- value(T, E0, V), selectchk(K-_, E0, K-V, E).
    value(N, _, N) :- integer(N), !.
    value(A/B, E, V) :- !, value(A, E, X), value(B, E, Y), V is X/Y.
    value(K, E, V) :- memberchk(K-V, E).
"""


def test_what_a_goal_and_its_handler_agree_on_is_known_after_them():
    result = residual(TRYING, "p(X, R)", "p(3, R)", "p(0, R)", "p(a, R)", "p(X, R)")
    assert "[" not in code(result)


def test_a_term_that_comes_out_of_a_catch_is_the_one_that_went_in():
    text = "p(T, R) :- catch(( T = f(N), M is N+1, S = s(T, M) ), oops, fail), S = s(R, _)."
    no_worse(text, "p(T, R)", "T = f(1), p(T, R), setarg(1, T, 2)")


@pytest.mark.parametrize(
    "body",
    [
        "catch(( A = c(0), B = A, _ is 1/X ), _, ( A = c(0), B = c(0) ))",
        "B = c(0), catch(( A = B, _ is 1/X ), _, A = c(0))",
    ],
)
def test_terms_that_a_handler_builds_apart_stay_apart(body):
    text = f"p(X, P, Q) :- {body}, P = A, Q = B."
    no_worse(text, "p(X, P, Q)", "p(0, P, R), setarg(1, P, 7)")


def test_a_number_that_a_condition_picks_steers_the_call_after_it():
    text = """p(X, L0, L) :- L0 = [_, _, _], ( bin(X, I) -> inc(I, L0, L) ; L = L0 ).
        bin(X, 1) :- X < 0. bin(X, 2) :- X < 10. bin(X, 3) :- X < 100.
        inc(1, [C|T], [D|T]) :- !, D is C+1. inc(I, [C|T], [C|U]) :- J is I-1, inc(J, T, U)."""
    queries = [f"p({x}, [1, 2, 3], L)" for x in (-1, 5, 50, 500, "a")]
    assert "-1" not in code(residual(text, "p(X, L0, L)", *queries))


def test_a_handler_that_does_nothing_leaves_the_results_unbound():
    text = "p(X, R) :- catch(( Y is 1/X, S = s(Y) ), error(_, _), true), R = S."
    residual(text, "p(X, R)", "p(1, R)", "p(0, R)")


def test_a_row_that_only_raises_is_never_the_best():
    found = "aggregate_all(max(K, N), (check(N, _, K), X > K, ( N = top -> throw(N) ; true )), R)"
    text = f"check(low, <, 0). check(top, >, 90). p(X, R) :- {found}."
    residual(text, "p(X, R)", "p(1, R)", "p(99, R)", "p(-1, R)")


def test_an_interpreter_compiles_away_however_many_predicates_its_program_has():
    clauses = "rule(p{0}([]), []).  rule(p{0}([{0}|T]), [p{1}(T)])."
    text = " ".join(clauses.format(n, (n + 1) % 90) for n in range(90))
    text += " solve([]).  solve([G|Gs]) :- rule(G, Body), solve(Body), solve(Gs)."
    result = residual(text, "solve([p0(L)])", "solve([p0([0, 1, 2])])")
    assert "rule" not in defined(result) and " p80(" not in code(result)


def test_a_list_of_rules_that_are_copied_compiles_away():
    text = """rules([r(in(X, [X|_]), []), r(in(X, [_|T]), [in(X, T)]),
               r(all([], _), []), r(all([X|T], L), [in(X, L), all(T, L)])]).
        prove([], _).
        prove([G|Gs], Rs) :-
            member(R, Rs), copy_term(R, r(H, B)), G = H, prove(B, Rs), prove(Gs, Rs).
        go(X, Y) :- rules(Rs), prove([all(X, Y)], Rs)."""
    result = residual(text, "go(X, Y)", "go([a, b], [b, a, b])", "go([c], [a])")
    assert "copy_term" not in called(result)


def test_a_table_of_templates_is_compiled():
    text = 'm(a, "<~d>").  m(b, "~d!").  p(K, X, S) :- m(K, F), format(string(S), F, [X]).'
    assert "atomics_to_string" in called(residual(text, "p(K, X, S)", "p(K, 1, S)", "p(a, x, S)"))


def test_a_table_of_operators_is_compiled():
    text = "f(add, +).  f(mul, *).  p(K, X, Y) :- f(K, F), E =.. [F, X, 2], Y is E."
    assert "=.." not in called(residual(text, "p(K, X, Y)", "p(K, 3, Y)", "p(add, x, Y)"))


def test_a_parser_keeps_its_states_and_gives_up_its_stack():
    text = """act(s0, x, shift(s3)). act(s0, l, shift(s4)). act(s4, x, shift(s3)).
        act(s4, l, shift(s4)). act(s5, x, shift(s3)). act(s5, l, shift(s4)). act(s1, +, shift(s5)).
        act(s6, +, shift(s5)). act(s6, r, shift(s8)). act(s1, end, accept).
        act(s2, _, reduce(e, 1)). act(s3, _, reduce(t, 1)).
        act(s7, _, reduce(e, 3)). act(s8, _, reduce(t, 3)).
        goto(s0, e, s1). goto(s0, t, s2). goto(s4, e, s6). goto(s4, t, s2). goto(s5, t, s7).
        p(Ts) :- lr([s0], Ts).
        lr([S|Ss], [T|Ts]) :- act(S, T, A), do(A, [S|Ss], [T|Ts]).
        do(accept, _, _).
        do(shift(S), Ss, [_|Ts]) :- lr([S|Ss], Ts).
        do(reduce(N, K), Ss, Ts) :-
            length(P, K), append(P, [S|R], Ss), goto(S, N, G), lr([G, S|R], Ts)."""
    result = residual(text, "p(Ts)", "p([l, x, +, l, x, r, r, +, x, end])", "p([l, x, end])")
    assert "reduce" not in code(result) and "length" not in code(result)


@pytest.mark.parametrize(
    "lookup", ["option(size(R), L, 4)", "select_option(size(V), L, T), R = V-T"]
)
def test_a_known_option_is_looked_up_in_any_list(lookup):
    lists = "[]", "[a, size(2)]", "[size=1, size(2)]", "[size=1]", "[size(_)]", "t{size: 1}"
    result = no_worse(f"p(L, R) :- {lookup}.", "p(L, R)", *[f"p({each}, R)" for each in lists])
    assert "is_list" in code(result)


def test_the_names_that_each_call_pushes_stay_known():
    text = """p(N, V) :- ev(again(a), [a], [N], V).
        body(if(n, let(m, dec(n), again(m)), n)).
        ev(X, Ns, Vs, V) :- atom(X), look(X, Ns, Vs, V).
        ev(dec(E), Ns, Vs, V) :- ev(E, Ns, Vs, W), V is W-1.
        ev(let(X, E, B), Ns, Vs, V) :- ev(E, Ns, Vs, W), ev(B, [X|Ns], [W|Vs], V).
        ev(if(C, T, E), Ns, Vs, V) :-
            ev(C, Ns, Vs, W), ( W > 0 -> ev(T, Ns, Vs, V) ; ev(E, Ns, Vs, V) ).
        ev(again(E), Ns, Vs, V) :- body(B), ev(let(n, E, B), Ns, Vs, V).
        look(X, [Y|Ns], [W|Vs], V) :- ( X == Y -> V = W ; look(X, Ns, Vs, V) )."""
    assert "[" not in code(residual(text, "p(N, V)", "p(5, V)"))


@pytest.mark.parametrize("pushes, adds", [("push(2)", "add"), ("push(3), push(2)", "add, add")])
def test_a_stack_of_values_goes_although_a_recursion_leaves_constants_on_it(pushes, adds):
    text = f"""p(N, R) :- do(again, 0, [N], [R]).
        body([arg, jz([push(1)], [{pushes}, arg, dec, again, {adds}])]).
        ex([], _, S, S).  ex([I|Is], A, S0, S) :- do(I, A, S0, S1), ex(Is, A, S1, S).
        do(arg, A, S, [A|S]).  do(push(K), _, S, [K|S]).  do(dec, _, [A|S], [B|S]) :- B is A-1.
        do(add, _, [A, B|S], [C|S]) :- C is A+B.
        do(jz(T, E), A, [X|S0], S) :- ( X =:= 0 -> ex(T, A, S0, S) ; ex(E, A, S0, S) ).
        do(again, _, [A|S0], S) :- body(B), ex(B, A, S0, S)."""
    assert "[" not in code(residual(text, "p(N, R)", "p(5, R)"))

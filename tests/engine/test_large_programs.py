"""Object programs and tables that are large, in the shapes that people give them."""

import pytest

import lpe
from lpe.strategies import PRESETS, vary
from lpe.strategies.default.whistle import Patient
from tests.specializing import called, code, defined, residual


def listed(items):
    return f"[{', '.join(items)}]"


ARCS = listed([*(f"arc(n{n}, n{n + 1})" for n in range(40)), "arc(n3, n9)", "other", "arc(n3)"])


@pytest.mark.parametrize(
    "lookup",
    [
        f"member(arc(n3, X), {ARCS})",
        f"member(arc(X, n9), {ARCS})",
        f"member(other, {ARCS})",
        f"member(arc(none, X), {ARCS})",
        f"append({ARCS}, [X, arc(X, n1)], L), member(arc(n3, Y), L)",
        f"append({ARCS}, X, L), member(arc(n30, Y), L), ( Y == n31 -> true ; ! )",
        f"append(F, [arc(n30, X)|Y], {ARCS}), length(F, N), print(N)",
        f"append(F, [arc(n30, _), X], {ARCS}), Y = F",
        f"append(F, [arc(none, X)|Y], {ARCS}), print(F)",
        f"append({ARCS}, [arc(n30, a), X], L), append(Y, [arc(n30, _)|_], L)",
        f"append({ARCS}, [arc(n30, a), X], L), append(F, [arc(n30, Y)|_], L), print(F)",
    ],
    ids=lambda lookup: lookup.replace(ARCS, "Arcs"),
)
def test_a_lookup_in_a_long_list_keeps_its_answers(lookup):
    text = f"p(X, Y) :- {lookup}."
    residual(text, "p(X, Y)", "p(X, Y)", "p(n9, Y)", "p(arc(n3, z), Y)", "p(arc(n30, z), Y)")


def test_rows_that_cannot_match_leave_no_code():
    assert "n20" not in code(residual(f"p(X) :- member(arc(n3, X), {ARCS}).", "p(X)", "p(X)"))


def machine(blocks):
    body = (f"below({n}, l{n}), add({n}), label(l{n})" for n in range(blocks))
    return f"""p(X, R) :- Code = {listed([*body, "below(900, l0)"])}, run(Code, Code, X, R).
        run([], _, X, X).
        run([I|Is], Code, X, R) :- step(I, Is, Code, Next, X, Y), run(Next, Code, Y, R).
        step(label(_), Is, _, Is, X, X). step(add(N), Is, _, Is, X, Y) :- Y is X+N.
        step(below(K, L), Is, Code, Next, X, X) :- ( X < K -> goto(L, Code, Next) ; Next = Is ).
        goto(L, Code, Next) :- append(_, [label(L)|Next], Code), !."""


def test_the_steps_for_a_machine_that_searches_for_labels_grow_in_step_with_its_code():
    small, large = (residual(machine(blocks), "p(X, R)", "p(30, R)") for blocks in (20, 120))
    assert "label" not in code(large)
    assert large.figures["steps"] < 12 * small.figures["steps"]


def test_a_state_in_a_list_of_transitions_stays_known():
    rows = (
        f"t(s{n}, {event}, s{(n + by) % 30})" for n in range(30) for by, event in enumerate("ab")
    )
    text = f"""p(Es, S) :- foldl(next({listed(rows)}), Es, s0, S).
        next(Rows, E, S0, S) :- ( member(t(S0, E, To), Rows) -> S = To ; S = S0 )."""
    assert "t(s" not in code(residual(text, "p(Es, S)", "p([a, b, b, c], S)"))


def test_the_versions_that_a_recursion_calls_do_not_use_up_its_fuel():
    levels = (
        f"rule(e{n}, seq(nt(e{n + 1}), star(seq(tok(o{n}), nt(e{n + 1})))))." for n in range(20)
    )
    text = f"""{" ".join(levels)} rule(e20, alt(tok(x), seq(tok(open), seq(nt(e0), tok(close))))).
        parse(Ts) :- p(nt(e0), Ts, []).
        p(tok(X), [X|S], S). p(nt(N), S0, S) :- rule(N, B), p(B, S0, S).
        p(seq(A, B), S0, S) :- p(A, S0, S1), p(B, S1, S).
        p(alt(A, B), S0, S) :- ( p(A, S0, S) -> true ; p(B, S0, S) ).
        p(star(A), S0, S) :- ( p(A, S0, S1) -> p(star(A), S1, S) ; S = S0 )."""
    assert "seq(" not in code(residual(text, "parse(Ts)", "parse([x, o3, open, x, o9, x, close])"))


def test_each_of_many_keywords_is_compiled():
    text = f"""p(Cs, K) :- keyword({listed(f"k{n}" for n in range(100, 300))}, K, Cs).
        keyword([K|_], K, Cs) :- atom_codes(K, Own), starts(Own, Cs).
        keyword([_|Ks], K, Cs) :- keyword(Ks, K, Cs).
        starts([], _). starts([C|Own], [C|Cs]) :- starts(Own, Cs)."""
    assert "atom_codes" not in called(residual(text, "p(Cs, K)", "p(`k250 x`, K)"))


def test_a_long_walk_that_keeps_every_result_is_not_copied_for_each():
    gates = listed(f"g(w{n - 1}, w{n // 2}, w{n})" for n in range(2, 80))
    text = f"""p(A, B, V) :- run({gates}, [w0-A, w1-B], [_-V|_]).
        run([], Ws, Ws).
        run([g(X, Y, Z)|Gs], Ws, Out) :-
            memberchk(X-A, Ws), memberchk(Y-B, Ws), nand(A, B, C), run(Gs, [Z-C|Ws], Out).
        nand(A, B, C) :- ( A == 1, B == 1 -> C = 0 ; C = 1 )."""
    result = residual(text, "p(A, B, V)", "p(0, 1, V)", "p(1, 1, V)")
    alone = lpe.specialize(result.program, "p(A, B, V)", vary(PRESETS["default"], split="atoms"))
    assert result.figures["steps"] < 4 * alone.figures["steps"]


def test_thousands_of_turns_that_each_call_a_version_stay_a_loop():
    text = f"""p(C, N) :- string_codes("{"abcde" * 500}", Cs), count(Cs, C, 0, N).
        count([], _, N, N).
        count([X|Xs], C, A, N) :- ( X =:= C -> B is A+1 ; B = A ), count(Xs, C, B, N)."""
    assert len(called(residual(text, "p(C, N)", "p(97, N)"))) < 100


ROUTES = """route('/users/:id', user). route('/users/:id/posts', posts). route('/about', about).
    p(Path, Page, Values) :- route(Route, Page), atomic_list_concat([_|Parts], /, Route),
        match(Parts, Path, Values), !.
    match([], [], []).
    match([P|Ps], [V|Vs], [Key=V|Values]) :- atom_concat(:, Key, P), !, match(Ps, Vs, Values).
    match([P|Ps], [P|Vs], Values) :- match(Ps, Vs, Values)."""


def test_a_text_is_split_into_a_partial_list():
    queries = "p([users, 7], P, V)", "p([users, 7], P, [f(x)=users|_])", "p([about], P, [a=about])"
    assert "atomic_list_concat" not in called(residual(ROUTES, "p(Path, Page, Values)", *queries))


@pytest.mark.parametrize("call", ["atom_concat(a, X, bc)", "string_concat(X, a, bc)"])
def test_nothing_follows_a_concatenation_that_can_only_fail_or_raise(call):
    result = residual(f"p(X) :- {call}, write(never).", "p(X)", "p(X)", "p(b)", "p(f(x))")
    assert "never" not in code(result)


def test_a_turing_machine_has_a_loop_for_each_state_and_none_for_each_tape():
    states = 70
    rows = (
        f"delta(q{n}, {symbol}, {(n + symbol) % 2}, q{(n * (2 + symbol) + 1) % states})."
        for n in range(states)
        for symbol in (0, 1)
    )
    text = f"""{" ".join(rows)} p(Tape, Out) :- go(q0, [], Tape, Out).
        go(_, Left, [], Left) :- !.
        go(Q0, Left, [S|Right], Out) :- delta(Q0, S, W, Q), go(Q, [W|Left], Right, Out)."""
    result = residual(text, "p(Tape, Out)", "p([0, 1, 1, 0, 1, 1, 1, 0], Out)")
    assert "q1" not in code(result)


def test_a_long_object_program_is_parsed_in_advance():
    text = f"""p(X, Y) :- string_codes("{"(((x*x)))+x;" * 100}", Cs), block(Es, Cs, []), !,
            foldl(eval, Es, X, Y).
        block([E|Es]) --> sum(E), ";", block(Es).  block([]) --> [].
        sum(A+B) --> product(A), "+", sum(B).  sum(A) --> product(A).
        product(A*B) --> factor(A), "*", product(B).  product(A) --> factor(A).
        factor(x) --> "x".  factor(E) --> "(", sum(E), ")".
        eval(x, X, X).
        eval(A+B, X, Y) :- eval(A, X, P), eval(B, X, Q), Y is (P + Q) mod 1000.
        eval(A*B, X, Y) :- eval(A, X, P), eval(B, X, Q), Y is P * Q."""
    assert defined(residual(text, "p(X, Y)", "p(3, Y)")) == ["p"]


def test_an_endless_search_with_much_data_takes_at_most_a_second_budget():
    text = f"""p(X) :- ( X > 0 -> ( spin({list(range(900))}, 0) -> true ; X = 1 ) ; true ).
        spin(L, N) :- M is N + 1, ( M < 0 ; spin(L, M) )."""
    result = lpe.specialize(lpe.parse_program(text), "p(X)", budget=lpe.Budget(steps=60_000))
    assert result.figures["steps"] < 2.5 * 60_000


@pytest.mark.parametrize("build", ["triples(L, Ts)", "once(triples(L, Ts))"])
def test_a_long_search_leaves_no_table_far_larger_than_its_input(build):
    text = f"""p(K, T) :- L = {list(range(30))}, {build}, nth1(K, Ts, T).
        triples(L, Ts) :- findall(X-Y-Z, (member(X, L), member(Y, L), member(Z, L)), Ts)."""
    result = lpe.specialize(lpe.parse_program(text), "p(K, T)")
    assert len(result.residual) < 20_000


def test_a_long_search_that_ends_at_an_effect_is_not_repeated():
    def overtime(uses):
        test = f"( show({list(range(60))}) -> X = {{0}} ; X = none )"
        text = f"""p(K, X) :- {" ; ".join(f"K = {n}, {test.format(n)}" for n in range(uses))}.
            show(L) :- turn(L, 200, R), print(R).  show(_).
            turn(L, N, R) :- ( N =:= 0 -> R = L ; reverse(L, M), K is N-1, turn(M, K, R) )."""
        return lpe.specialize(lpe.parse_program(text), "p(K, X)").outcome.run.meter.overtime

    assert 0 < overtime(4) <= overtime(1)


def test_a_version_for_each_value_of_a_counter_uses_up_fuel():
    text = f"""p(L, R) :- rounds(1, L, R).
        rounds(N, L, R) :- ( N > 400 -> R = L ; pass(L, N, K), M is N+1, rounds(M, K, R) ).
        pass([], _, []).
        pass([X|Xs], N, [Y|Ys]) :- poly({list(range(80))}, N, X, 0, Y), pass(Xs, N, Ys).
        poly([], _, _, A, A).
        poly([C|Cs], N, X, A, Y) :- D is C*N, B is (A*X + D) mod 1009, poly(Cs, N, X, B, Y)."""
    assert lpe.specialize(lpe.parse_program(text), "p(L, R)").figures["steps"] < 60_000


BASIC = """p(N, X) :- go(1, 0, N, X).
    go(L, X0, N, X) :- line(L, S), M is L + 1, do(S, M, X0, N, X).
    do(add(K), M, X0, N, X) :- X1 is (X0 + K) mod 1000, go(M, X1, N, X).
    do(skip(K), M, X0, N, X) :- ( X0 > K -> L is M + 1, go(L, X0, N, X) ; go(M, X0, N, X) ).
    do(again, _, X0, N, X) :- ( N > 0 -> K is N - 1, go(1, X0, K, X) ; X = X0 ).
"""


def test_an_object_program_in_facts_earns_fuel_and_budget_and_keeps_its_counter():
    lines = [*(f"skip({n})" if n % 4 == 1 else f"add({n})" for n in range(600)), "again"]
    text = BASIC + " ".join(f"line({at}, {each})." for at, each in enumerate(lines, 1))
    strategy = vary(PRESETS["default"], whistle=Patient(thrift=-(10**6)))
    result = residual(text, "p(N, X)", "p(2, X)", strategy=strategy, budget=lpe.Budget(50_000))
    assert result.figures["status"] == "finished" and "add(" not in code(result)


@pytest.mark.parametrize("turns", [3_000, 1_000_000])
def test_a_loop_that_goes_round_a_table_earns_no_fuel_from_it(turns):
    text = f"""p(X, Y) :- loop(0, X, Y).
        loop(N, X, Y) :- ( N >= {turns} -> Y = X ; K is N mod 300, price(K, P),
            Z is (X*3 + P) mod 1009, M is N + 1, loop(M, Z, Y) ).
        {" ".join(f"price({n}, {n * 7 % 101})." for n in range(300))}"""
    result = lpe.specialize(lpe.parse_program(text), "p(X, Y)")
    assert result.figures["steps"] < 30_000 and code(result).count(" mod ") < 50


def test_an_interpreter_may_look_up_its_instruction_many_times():
    ops = {"add": "X+K", "mul": "X*K mod 1009", "sub": "X-K", "max": "max(X, K)"}
    text = "p(X, Y) :- run(0, X, Y).   run(At, X, X) :- instr(At, I), I = halt, !.\n"
    for op, value in ops.items():
        text += f"""run(At, X, Y) :- instr(At, I), functor(I, {op}, _), !, instr(At, J),
            arg(1, J, K), Z is {value}, Next is At + 1, run(Next, Z, Y).\n"""
    text += " ".join(f"instr({n}, {[*ops][n % 4]}({n % 9 + 1}))." for n in range(400))
    result = residual(f"{text} instr(400, halt).", "p(X, Y)", "p(3, Y)")
    assert len(defined(result)) == 1


def test_a_spent_budget_keeps_the_statements_that_it_has_compiled():
    block = listed(f"if({3 * n}, [add({n})], [mul({n % 5 + 1})])" for n in range(150))
    text = f"""p(X, Y) :- foldl(do, {block}, X, Y).
        do(add(K), X, Y) :- Y is X+K.   do(mul(K), X, Y) :- Y is X*K mod 1009.
        do(if(K, A, B), X, Y) :- ( X < K -> foldl(do, A, X, Y) ; foldl(do, B, X, Y) )."""
    result = residual(text, "p(X, Y)", "p(3, Y)", budget=lpe.Budget(steps=1500))
    assert result.figures["status"] != "finished" and code(result).count(" mod ") > 20


def test_each_of_many_jumps_to_labels_in_facts_is_compiled():
    blocks = (f"block(b{n}, {n}, b{n + 1}, b{min(n + 2, 80)})." for n in range(80))
    text = f"""{" ".join(blocks)} p(X, Y) :- go(b0, X, Y).
        go(b80, X, Y) :- !, Y = X.
        go(B, X, Y) :- block(B, K, T, F), Z is X + K, ( Z mod 3 > 0 -> L = T ; L = F ),
            go(L, Z, Y)."""
    assert "b7" not in code(residual(text, "p(X, Y)", "p(1, Y)", "p(2, Y)"))


def test_the_steps_for_a_chain_of_loops_with_accumulators_grow_in_step_with_it():
    def steps(count):
        loop = "l{0}([], A, Y) :- l{1}(A, [], Y).  l{0}([X|T], A, Y) :- l{0}(T, [X|A], Y). "
        text = "".join(loop.format(n, n + 1) for n in range(count)) + f"l{count}(Y, _, Y)."
        return residual(text, "l0(L, [], Y)", "l0([a, b], [], Y)").figures["steps"]

    assert steps(60) < 4 * steps(20)

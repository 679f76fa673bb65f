"""Interpreters that keep a list of what is still to do."""

import pytest

import lpe
from lpe.strategies.default import DEFAULT
from lpe.swi import check
from lpe.syntax import write_term
from tests.residual.observing import no_worse
from tests.specializing import called, code, output, residual

CLAUSES = """
above(X, Y) :- on(X, Y).
above(X, Z) :- on(X, Y), above(Y, Z), solid(Y).
on(a, b). on(b, c). on(c, d). on(d, e). on(e, f). on(f, g). on(g, h). on(h, i).
solid(b). solid(c).
"""
RULES = """
rule(above(X, Y), [on(X, Y)]).
rule(above(X, Z), [on(X, Y), above(Y, Z), solid(Y)]).
rule(on(X, Y), []) :- rests(X, Y).
rule(solid(b), []). rule(solid(c), []).
:- dynamic rests/2.
rests(a, b). rests(b, c). rests(c, d).
"""
OPEN_RULES = """
rule(above(X, Y), [on(X, Y)|T], T).
rule(above(X, Z), [on(X, Y), above(Y, Z), solid(Y)|T], T).
rule(on(X, Y), T, T) :- rests(X, Y).
rule(solid(b), T, T). rule(solid(c), T, T).
:- dynamic rests/2.
rests(a, b). rests(b, c). rests(c, d).
"""
PAIRED_RULES = OPEN_RULES.replace(", T)", "-T)")
TOP = "p(X, Y, done) :- solve([above(X, Y)])."
INTERPRETERS = {
    "clause": f"""{CLAUSES} {TOP}
        solve([]).
        solve([true|Gs]) :- !, solve(Gs).
        solve([(A, B)|Gs]) :- !, solve([A, B|Gs]).
        solve([G|Gs]) :- clause(G, Body), solve([Body|Gs]).""",
    "built-ins": f"""{CLAUSES.replace("solid(Y).", "write(Y), ( solid(Y) ; Y == z ).")} {TOP}
        solve([]).
        solve([G|Gs]) :-
            ( G = (A, B) -> solve([A, B|Gs])
            ; G = (A ; B) -> ( solve([A|Gs]) ; solve([B|Gs]) )
            ; predicate_property(G, built_in) -> call(G), solve(Gs)
            ; clause(G, Body), solve([Body|Gs]) ).""",
    "flattened": f"""{CLAUSES} {TOP}
        solve([]).
        solve([G|Gs]) :- clause(G, Body), push(Body, Gs, Next), solve(Next).
        push(true, Gs, Gs) :- !.
        push((A, B), Gs0, Gs) :- !, push(B, Gs0, Gs1), push(A, Gs1, Gs).
        push(G, Gs, [G|Gs]).""",
    "append": f"""{RULES} {TOP}
        solve([]).
        solve([G|Gs]) :- rule(G, Body), append(Body, Gs, Next), solve(Next).""",
    "difference lists": f"""{OPEN_RULES} {TOP}
        solve([]).
        solve([G|Gs]) :- rule(G, Next, Gs), solve(Next).""",
    "pairs": f"""{PAIRED_RULES} {TOP}
        solve([]).
        solve([G|Gs]) :- rule(G, Next-Gs), solve(Next).""",
    "one clause": f"""{OPEN_RULES} {TOP}
        solve(All) :- ( All == [] -> true ; All = [G|Gs], rule(G, Next, Gs), solve(Next) ).""",
    "context": f"""{CLAUSES}
        p(X, Y, done) :-
            findall(H-[B], ( member(H, [above(_, _), on(_, _), solid(_)]), clause(H, B) ), Rules),
            solve([true-[], (P, Q)-[P, Q]|Rules], [above(X, Y)]).
        solve(_, []).
        solve(Rules, [G|Gs]) :-
            member(R, Rules), copy_term(R, G-Body), append(Body, Gs, Next), solve(Rules, Next).""",
    "accumulator": f"""{OPEN_RULES}
        p(X, Y, N) :- solve([above(X, Y)], 0, N).
        solve([], N, N).
        solve([G|Gs], N0, N) :- rule(G, Next, Gs), N1 is N0 + 1, solve(Next, N1, N).""",
    "depth": f"""{OPEN_RULES}
        p(X, Y, D) :- solve([above(X, Y)], D).
        solve([], _).
        solve([G|Gs], D) :- D > 0, E is D - 1, rule(G, Next, Gs), solve(Next, E).""",
    "trace": f"""{OPEN_RULES}
        p(X, Y, T) :- solve([above(X, Y)], T).
        solve([], []).
        solve([G|Gs], [N|T]) :- functor(G, _, N), rule(G, Next, Gs), solve(Next, T).""",
    "helper": f"""{RULES} {TOP}
        solve([]).
        solve(Gs) :- step(Gs, Next), solve(Next).
        step([G|Gs], Next) :- rule(G, Body), append(Body, Gs, Next).""",
    "goal apart": f"""{CLAUSES}
        p(X, Y, done) :- solve(above(X, Y), []).
        solve(true, []) :- !.
        solve(true, [G|Gs]) :- !, solve(G, Gs).
        solve((A, B), Gs) :- !, solve(A, [B|Gs]).
        solve(G, Gs) :- clause(G, Body), solve(Body, Gs).""",
    "stack of bodies": f"""{RULES}
        p(X, Y, done) :- solve([above(X, Y)], []).
        solve([], []).
        solve([], [Gs|More]) :- solve(Gs, More).
        solve([G|Gs], More) :- rule(G, Body), solve(Body, [Gs|More]).""",
    "equations": f"""{CLAUSES} {TOP}
        solve([]).
        solve([G|Gs]) :-
            ( G == true -> Next = Gs ; G = (A, B) -> Next = [A, B|Gs]
            ; clause(G, B), Next = [B|Gs] ),
            solve(Next).""",
    "last helper": f"""{CLAUSES} {TOP}
        solve([]).
        solve([G|Gs]) :- prove(G, Gs).
        prove(true, Gs) :- !, solve(Gs).
        prove((A, B), Gs) :- !, prove(A, [B|Gs]).
        prove(G, Gs) :- clause(G, Body), prove(Body, Gs).""",
}
QUERIES = "p(a, Y, R)", "p(X, d, R)", "p(X, Y, 9)", "p(a, d, 3)", "p(X, X, R)"


def is_split(result):
    return "is a stack that would grow" in result.explain()


@pytest.mark.parametrize("name", INTERPRETERS)
def test_a_list_of_goals_compiles_away(name):
    result = residual(INTERPRETERS[name], "p(X, Y, R)", *QUERIES)
    assert not {"clause", "rule", "append", "solve"}.intersection(called(result))
    heads = [clause.head for each in result.outcome.generated for clause in each.clauses]
    assert heads and not any("above(" in write_term(arg) for head in heads for arg in head.args)


COUNTED = "C = count(0), nb_setarg(1, C, 1), arg(1, C, N), print(N)"


@pytest.mark.parametrize("name", ["append", "accumulator", "difference lists"])
def test_a_stack_is_split_beside_a_term_that_is_changed(name):
    text = f"q(X, Y, R) :- {COUNTED}, p(X, Y, R). {INTERPRETERS[name]}"
    assert is_split(residual(text, "q(X, Y, R)", *(f"q{query[1:]}" for query in QUERIES)))


def test_a_split_stack_passes_on_the_very_term_that_is_changed():
    text = f"""{OPEN_RULES}
        p(X, Y, N) :- C = count(0), forall(solve([above(X, Y)], C, D), tick(D)), arg(1, C, N).
        tick(C) :- arg(1, C, N), M is N + 1, nb_setarg(1, C, M).
        solve([], C, C).
        solve([G|Gs], C, D) :- rule(G, Next, Gs), tick(C), solve(Next, C, D)."""
    assert is_split(residual(text, "p(X, Y, R)", *QUERIES))


@pytest.mark.parametrize("name", ["accumulator", "depth", "goal apart"])
def test_suspended_goals_wake_in_their_places(name):
    frozen = "freeze(X, print(x(X))), freeze(Y, print(y(Y))), freeze(R, print(r))"
    text = f"q(X, Y, R) :- {frozen}, p(X, Y, R). {INTERPRETERS[name]}"
    result = residual(text, "q(X, Y, R)", "q(a, Y, R)", "q(X, d, R)")
    assert is_split(result) == (name != "goal apart")


MACHINES = {
    "commands": """
        p(N, R) :- run([call(down)], N, 0, R).
        body(down, if_zero(skip, seq(dec, seq(call(down), add(2))))).
        run([], _, A, A).
        run([C|K], N, A, R) :- step(C, K, K1, N-A, N1-A1), run(K1, N1, A1, R).
        step(skip, K, K, S, S).
        step(dec, K, K, N-A, M-A) :- M is N - 1.
        step(add(D), K, K, N-A, N-B) :- B is A + D.
        step(seq(A, B), K, [A, B|K], S, S).
        step(call(P), K, [B|K], S, S) :- body(P, B).
        step(if_zero(T, E), K, K1, N-A, N-A) :- ( N =< 0 -> K1 = [T|K] ; K1 = [E|K] ).""",
    "expressions": """
        p(N, R) :- eval(call(arg), N, [], R).
        body(if_zero(num(0), add(call(less), num(2)))).
        eval(num(V), _, K, R) :- continue(K, V, R).
        eval(arg, X, K, R) :- continue(K, X, R).
        eval(less, X, K, R) :- V is X - 1, continue(K, V, R).
        eval(add(A, B), X, K, R) :- eval(A, X, [right(B, X)|K], R).
        eval(call(A), X, K, R) :- eval(A, X, [enter|K], R).
        eval(if_zero(T, E), X, K, R) :- ( X =< 0 -> eval(T, X, K, R) ; eval(E, X, K, R) ).
        continue([], V, V).
        continue([right(B, X)|K], V, R) :- eval(B, X, [plus(V)|K], R).
        continue([plus(U)|K], V, R) :- W is U + V, continue(K, W, R).
        continue([enter|K], V, R) :- body(B), eval(B, V, K, R).""",
}


@pytest.mark.parametrize("name", MACHINES)
def test_a_control_stack_compiles_away(name):
    result = residual(MACHINES[name], "p(N, R)", "p(0, R)", "p(5, R)", "p(5, 10)", "p(a, R)")
    assert is_split(result)
    assert "[" not in code(result)


@pytest.mark.parametrize("name", MACHINES)
def test_a_check_allows_the_frames_that_stand_for_a_stack(name, monkeypatch):
    monkeypatch.setattr("lpe.swi.costs.SLOWER", 10_000)  # No clock decides this test.
    result = lpe.specialize(lpe.parse_program(MACHINES[name]), "p(N, R)")
    report = check(
        result.program, result.residual, "p(N, R)", ["p(5, R)"], generated=0, timed=False
    )
    assert report.verdict == "same", report


def test_without_stacks_an_unknown_goal_reaches_clause_and_the_original_stays():
    strategy = DEFAULT.without("stacks")
    text = INTERPRETERS["clause"].replace(TOP, "p(X, _, _) :- solve([down(X)]).")
    text += " down(z). down(s(X)) :- down(X), solid(b)."
    result = residual(text, "p(X, Y, R)", "p(s(s(z)), Y, R)", strategy=strategy)
    assert "looks at its own clauses" in result.outcome.kept
    assert not residual(INTERPRETERS["append"], "p(X, Y, R)", strategy=strategy).outcome.kept


@pytest.mark.parametrize(
    "clause",
    [
        "solve([solid(_), solid(_)|Gs]) :- write(two), solve(Gs).",
        "solve([solid(_)]) :- write(last).",
        "solve([solid(_)|Gs]) :- length(Gs, N), write(N), solve(Gs).",
        "solve([solid(X)|Gs]) :- memberchk(solid(b), Gs), write(X), solve(Gs).",
        "solve([solid(_)|Gs]) :- Gs == [], write(last), solve(Gs).",
        "solve([solid(_)|Gs]) :- solve(Gs), write(after).",
        "solve([solid(_)|Gs]) :- solve(Gs), !.",
        "solve([solid(_)|Gs]) :- ( solve(Gs) -> true ; write(no) ).",
        "solve([solid(_)|Gs]) :- \\+ solve(Gs).",
        "solve([solid(_)|Gs]) :- catch(solve(Gs), _, true).",
        "solve([solid(c)|Gs]) :- throw(left(Gs)).",
        "solve([solid(c)|Gs]) :- append(Gs, [on(a, _)], Next), solve(Next).",
        "solve([solid(X)|Gs]) :- ( X == c -> Next = [] ; Next = Gs ), solve(Next).",
        "solve([solid(c)|Gs]) :- drop(Gs, Next), solve(Next). drop([_|T], T).",
        "solve([solid(c)|Gs]) :- both(Gs, Next, N), print(N), solve(Next). both(T, T, T).",
        "solve([solid(c)|Gs]) :- Next = [_], same(Gs, Next), solve(Next). same(T, T).",
        "solve([solid(_)|Gs]) :- solve([s(Gs)|Gs]). solve([s(L)|Gs]) :- print(L), solve(Gs).",
    ],
)
def test_a_list_that_is_seen_below_its_top_stays_whole(clause):
    text = f"""{OPEN_RULES} {TOP} solve([]).
        solve([G|Gs]) :- rule(G, Next, Gs), solve(Next). """
    assert is_split(lpe.specialize(lpe.parse_program(text), "p(X, Y, R)"))
    assert not is_split(residual(text + clause, "p(X, Y, R)", *QUERIES))


def test_a_bounded_stack_stays_whole():
    text = """p(S) :- match([star([a, b]), c], S).
        match([], []).
        match([star(R)|K], S) :- ( append(R, [star(R)|K], Next), match(Next, S) ; match(K, S) ).
        match([C|K], [C|S]) :- atom(C), match(K, S)."""
    assert not is_split(residual(text, "p(S)", "p([a, b, c])", "p([a, c])"))


def test_a_call_that_stays_inside_a_split_stack_has_its_clauses():
    text = INTERPRETERS["accumulator"].replace("solid(Y)|T]", "same(Z, f(Z)), solid(Y)|T]")
    text += " solve([same(X, X)|Gs], N0, N) :- solve(Gs, N0, N)."
    result = residual(text, "p(X, Y, R)", "p(a, b, R)", "p(a, d, R)")
    assert any("solve_top" in name for name in called(result))


def test_a_last_call_of_the_object_program_stays_last(tmp_path):
    text = """p(N, S) :- solve([loop(N), loop(N)], 0, S).
        rule(loop(N), [if(N > 0, [nest(N mod 2), {M is N - 1}, loop(M)])]).
        rule(nest(N), [if(N > 0, [{M is N - 1}, nest(M), {true}])]).
        solve([], S, S).
        solve([G|Gs], S0, S) :- body(G, B), append(B, Gs, Next), S1 is S0 + 1, solve(Next, S1, S).
        body({G}, []) :- !, G.
        body(if(C, Then), B) :- !, ( C -> B = Then ; B = [] ).
        body(G, B) :- rule(G, B)."""
    result = lpe.specialize(lpe.parse_program(text), "p(N, S)")
    assert is_split(result)
    (tmp_path / "r.pl").write_text(result.residual)
    goal = "set_prolog_flag(stack_limit, 2 000 000), p(200000, S), print(S)"
    assert output(goal, tmp_path / "r.pl") == "2800004"


@pytest.mark.parametrize(
    "interpreter",
    [
        """go([], []).
        go([G-D|Gs], Used) :-
            (   G = (A, B) -> go([A-D, B-D|Gs], Used)
            ;   D > 0, clause(G, Body),
                (   Body == true -> Used = [G|More], go(Gs, More)
                ;   D1 is D - 1, go([Body-D1|Gs], Used) ) ).""",
        """go([], done).
        go([(A, B)-D|Gs], R) :- !, go([A-D, B-D|Gs], R).
        go([G-D|Gs], R) :- succ(D1, D), clause(G, B), ( B = true, go(Gs, R) ; B \\= true,
            go([B-D1|Gs], R) ).""",
    ],
)
def test_a_stack_that_is_pushed_inside_a_choice_is_split(interpreter):
    text = f"""p(Xs, Ys, D, R) :- go([rev(Xs, Ys)-D], R). {interpreter}
        rev([], []). rev([X|Xs], Ys) :- rev(Xs, Zs), app(Zs, [X], Ys).
        app([], Ys, Ys). app([X|Xs], Ys, [X|Zs]) :- app(Xs, Ys, Zs)."""
    queries = "p([a, b, c], Ys, 9, R)", "p(Xs, Ys, 3, R)", "p([a], Ys, deep, R)"
    result = residual(text, "p(Xs, Ys, D, R)", *queries)
    assert is_split(result)
    assert "clause" not in called(result)


MACHINE = """p(N, R) :- run(1, [N], [], R).
    run(PC, S, Rs, R) :- code(C), arg(PC, C, I), Next is PC+1, step(I, Next, S, Rs, R).
    code(c(call(3), halt, dup, jz(10), dup, dec, call(3), add, EXTRA, ret)).
    step(dup, N, [V|S], Rs, R) :- run(N, [V, V|S], Rs, R).
    step(dec, N, [V|S], Rs, R) :- W is V-1, run(N, [W|S], Rs, R).
    step(add, N, [A, B|S], Rs, R) :- V is A+B, run(N, [V|S], Rs, R).
    step(jz(L), N, [V|S], Rs, R) :- ( V =< 0 -> run(L, S, Rs, R) ; run(N, S, Rs, R) ).
    step(call(L), N, S, Rs, R) :- run(L, S, [N|Rs], R).
    step(ret, _, S, [N|Rs], R) :- run(N, S, Rs, R).
    step(limit(K), N, [V|S], Rs, R) :- ( V > K -> R = over(V) ; run(N, [V|S], Rs, R) ).
    step(halt, _, [R|_], _, R)."""


MACHINE_QUERIES = "p(0, R)", "p(3, R)", "p(7, R)", "p(3, 6)", "p(3, 1)", "p(a, R)"


def test_the_return_stack_of_a_machine_becomes_prologs_own():
    result = residual(MACHINE.replace("EXTRA", "ret"), "p(N, R)", *MACHINE_QUERIES)
    assert not {"arg", "=="} & set(called(result))


@pytest.mark.parametrize("extra", ["limit(9)", "halt"])
def test_a_machine_may_halt_inside_a_call(extra):
    result = residual(MACHINE.replace("EXTRA", extra), "p(N, R)", *MACHINE_QUERIES)
    assert is_split(result)
    assert "arg" not in called(result)


def test_a_machine_that_starts_again_inside_a_call_leaves_no_frames():
    text = f"""{MACHINE.replace("EXTRA", "again")}
        step(again, N, S, Rs, R) :- flag(turns, K, K+1),
            ( K < 300000 -> run(1, [2], [], R) ; run(N, S, Rs, R) )."""
    no_worse(text, "p(N, R)", "p(2, R)")


@pytest.mark.parametrize("clause", ["solve([solid(c)|_]).", "solve(_) :- write(any)."])
def test_a_list_of_goals_may_be_dropped(clause):
    text = f"""{OPEN_RULES} {TOP} solve([]).
        solve([G|Gs]) :- rule(G, Next, Gs), solve(Next). {clause}"""
    assert is_split(residual(text, "p(X, Y, R)", *QUERIES))

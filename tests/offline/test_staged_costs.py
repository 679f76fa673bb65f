"""Generating extensions and split programs are never worse programs than their originals."""

import pytest

import lpe
from benchmarks import scale
from lpe.swi import Session
from tests.specializing import output

LOOP = """
run(K, N, Op, R) :- loop(N, K, Op, 0, R).
loop(N, K, Op, A, R) :- ( N =:= 0 -> R = A ; step(Op, K, A, B), M is N-1, loop(M, K, Op, B, R) ).
"""
STEPS = {
    "first argument": "step(inc, K, A, B) :- B is A+K. step(dec, K, A, B) :- B is A-K.",
    "constant results": "step(inc, _, _, 1). step(dec, _, _, 2).",
    "after a cut": """
        step(_, K, A, A) :- A < -K, !.
        step(inc, K, A, B) :- B is A+K.
        step(dec, K, A, B) :- B is A-K.
    """,
    "between cuts": """
        step(inc, K, A, B) :- B is A+K.
        step(half, _, A, B) :- A > 1, !, B is A//2.
        step(dec, K, A, B) :- B is A-K.
    """,
    "two levels": """
        step(inc, K, A, B) :- P is A mod 2, by(P, K, A, B).
        step(dec, K, A, B) :- B is A-K.
        by(0, K, A, B) :- B is A+K+1.
        by(1, K, A, B) :- B is A+K.
    """,
    "a static first argument": """
        step(_, K, A, B) :- by(K, A, B).
        by(2, A, _) :- A < 0.
        by(2, A, B) :- C is 2*3, B is A+C.
        by(3, A, A).
    """,
}
FIB = "fib(N, F) :- ( N < 2 -> F = N ; A is N-1, B is N-2, fib(A, X), fib(B, Y), F is X+Y )."
CHOICES = {
    "heads": "run(N, quick, N). run(N, exact, F) :- fib(N, G), F = G.",
    "the costly one first": "run(N, exact, F) :- fib(N, G), F = G. run(N, quick, N).",
    "a cut": "run(N, exact, F) :- N > 0, !, fib(N, G), F = G. run(N, _, N).",
    "a condition": "run(N, M, F) :- ( M == exact -> fib(N, G), F = G ; F = N ).",
    "a disjunction": "run(N, M, F) :- ( M = quick, F = N ; M = exact, fib(N, G), F = G ).",
    "a callee": "run(N, quick, N). run(N, exact, F) :- q(N, F). q(N, F) :- fib(N, G), F = G.",
    "a loop": """
        run(N, quick, N).
        run(N, exact, F) :- each([a, b], N, F).
        each([], _, _).
        each([_|Xs], N, F) :- fib(N, G), F = G, each(Xs, N, F).
    """,
}


@pytest.fixture(scope="module")
def session():
    with Session() as session:
        yield session


def values(session, query):
    outcome = session.query(query, 1)
    assert outcome.answers, outcome.detail
    return outcome.answers[0].bindings


@pytest.mark.parametrize("make", [lpe.cogen, lpe.split])
@pytest.mark.parametrize("steps", STEPS)
def test_indexed_clauses_leave_no_choice_point(make, steps):
    result = make(lpe.parse_program(LOOP + STEPS[steps]), "run(s, d, d, d)")
    queries = "run(2, 50000, inc, R)", "run(2, 3, dec, R)"
    report = result.check("run(2, N, Op, R)", *queries, generated=0, measured=False, costs=True)
    assert report.verdict == "same", str(report)


def test_a_version_is_indexed_on_what_its_callee_was():
    program = lpe.parse_program("p(K, X, Y) :- q(Y, K, X). q(a, K, f(K)). q(b, K, f(K)).")
    report = lpe.cogen(program, "p(s, d, d)").check("p(1, X, Y)", "p(1, f(_), a)", timed=False)
    assert report.verdict == "same", str(report)


def test_a_leading_equation_keeps_its_index_beside_a_suspended_goal():
    text = """p(K, L, R) :- len(L, K, R), when(ground(R), true).
        len(L, A, N) :- L = [_|T], B is A+1, len(T, B, N).
        len(L, A, N) :- L = [], N = A."""
    extension = lpe.cogen(lpe.parse_program(text), "p(s, d, d)")
    report = extension.check("p(0, L, R)", "p(0, [a], R)", generated=0, measured=False, costs=True)
    assert report.verdict == "same", str(report)


@pytest.mark.parametrize(
    "loop",
    [
        "( N =:= 0 -> true ; look(N, T), M is N-1, p(T, M) )",
        "forall(between(1, N, I), look(I, T))",
        "( N =:= 0 -> true ; catch(look(N, T), _, fail), M is N-1, p(T, M) )",
        "( N =:= 0 -> true ; b_setval(table, T), M is N-1, p(T, M) )",
        "T =.. L, U =.. L, forall(between(1, N, _), b_setval(table, U))",
    ],
)
def test_a_large_table_is_built_once(tmp_path, loop):
    text = f"p(T, N) :- {loop}. look(N, T) :- I is N mod 500 + 1, arg(I, T, V), V > 0."
    goal = f"p(t({', '.join(map(str, range(1, 501)))}), N)"
    extension = lpe.cogen(lpe.parse_program(text), "p(s, d)")
    extension.save(tmp_path / "gen.pl")
    (tmp_path / "r.pl").write_text(extension.residual(goal))
    # What is built on a branch that fails is freed at once, so the slot must show it.
    filled = "Call = _:Version, arg(_, Version, Slots), Slots = slots(T), arg(500, T, Last)"
    run = f"specialize({goal}, Call), N = 900, Call, {filled}, print(Last)"
    assert output(run, tmp_path / "gen.pl") == "500"
    assert output(f"N = 900, {goal}, write(done)", tmp_path / "r.pl") == "done"


COUNTDOWN = "( N =:= 0 -> R = [] ; {}, M is N-1, p(T, M, S) )"
LOOK = "look(N, T) :- I is N mod 200 + 1, arg(I, T, V), V \\== x."
EXIT = "q(T, N, R) :- ( N =:= 0 -> R = T ; M is N-1, q(T, M, R) )."


@pytest.mark.parametrize("table", ["numlist(1, 200, T)", "functor(T, t, 200)"])
@pytest.mark.parametrize(
    "turn",
    [
        "look(N, f(T)), R = S",
        "R = [T|S]",
        "R = [step(N, T)|S]",
        "K is N mod 2, q(T, K, A), R = [A|S]",
    ],
)
def test_a_table_that_no_slot_can_hold_is_passed_on(table, turn):
    look = "look(N, T) :- I is N // N, arg(I, T, V), V \\== x."
    text = f"p(T, N, R) :- {COUNTDOWN.format(turn)}. {look} {EXIT}"
    used = "set_prolog_flag(gc, false), statistics(globalused, _A), {}, statistics(globalused, _B)"
    with Session(str(lpe.cogen(lpe.parse_program(text), "p(p, d, d)"))) as session:
        start = f"{table.replace('T', '_T')}, specialize(p(_T, _N, _R), _Call), _N = 500, "
        run = used.format("_Call") + ", Bytes is (_B-_A) // 500, user:p(_T, 500, _S), _S == _R"
        assert int(values(session, start + run)["Bytes"]) < 400


@pytest.mark.parametrize(
    "loop",
    [
        "forall(between(1, N, I), look(I, T))",
        "forall(between(1, N, I), catch(look(I, T), _, fail))",
        "between(1, N, I), look(I, T), I >= N",
    ],
)
def test_a_table_with_variables_is_built_before_a_loop_that_failure_drives(loop):
    text = f"p(K, N) :- functor(T, table, K), {loop}. {LOOK}"
    extension = lpe.cogen(lpe.parse_program(text), "p(s, d)")
    code = extension.residual("p(200, N)")
    assert code.index("table(") < code.index("between(")
    assert extension.check("p(200, N)", "p(200, 3)", generated=0, measured=False).same


def test_the_answers_of_a_generator_share_the_table_that_it_was_handed():
    text = "p(T, N, R) :- between(1, N, I), R = I-T."
    code = lpe.cogen(lpe.parse_program(text), "p(s, d, d)").residual(f"p({[*range(200)]}, N, R)")
    assert "199" not in code[code.index("between(") :]


def test_a_table_stays_static_if_only_the_exit_of_a_loop_builds_it():
    text = f"p(T, N, R) :- {COUNTDOWN.format('last(T, L), R = [L|S]').replace('[]', 'T', 1)}."
    code = lpe.cogen(lpe.parse_program(text), "p(s, d, d)").residual(f"p({[*range(200)]}, N, R)")
    assert "[199|" in code


@pytest.mark.parametrize("choice", CHOICES)
def test_a_loader_does_little_of_the_work_that_a_read_may_not_need(session, choice):
    session.load(lpe.split(lpe.parse_program(f"{CHOICES[choice]} {FIB}"), "run(s, d, d)").text)
    counted = "statistics(inferences, _A), {}, statistics(inferences, _B), N is _B - _A"
    assert int(values(session, counted.format("run_load(25, _)"))["N"]) < 120_000
    read = "run_load(25, _C), run_read(_C, quick, X), run_read(_C, exact, _), "
    again = values(session, read + counted.format("run_read(_C, exact, Y)"))
    assert (again["X"], again["Y"]) == ("25", "75025")
    assert int(again["N"]) < 50
    assert "610" in values(session, "run_load(15, Cache)")["Cache"]


def test_a_loader_does_not_search_long_for_a_second_answer(session):
    text = f"run(N, X, F) :- q(N, G), F is G*X. q(N, N). q(N, F) :- fib(N, F). {FIB}"
    session.load(lpe.split(lpe.parse_program(text), "run(s, d, d)").text)
    load = "call_with_inference_limit(run_load(25, _C), 120000, R)"
    found = values(session, f"{load}, findall(_F, run_read(_C, 1, _F), L)")
    assert (found["R"], found["L"].replace(" ", "")) == ("!", "[25,75025]")


def test_deferred_work_keeps_its_answers_and_errors():
    text = f"""
    run(N, quick, N).
    run(N, exact, F) :- fib(N, G), F = f(X, Y), member(A, [G, 1]), X = A, q(A, Y).
    run(N, odd(X), F) :- F is X + N/0.
    q(A, Z) :- C is A*2, Z = C.
    {FIB}
    """
    parts = lpe.split(lpe.parse_program(text), "run(s, d, d)")
    queries = "run(22, exact, F)", "run(22, exact, f(1, Y))", "run(22, odd(X), F)"
    assert parts.check("run(22, M, F)", *queries, generated=0, measured=False).same


@pytest.mark.parametrize(
    "text",
    [
        "run(N, X, F) :- X > 0, fib(N, G), F is G*X.",
        "run(N, X, F) :- N > 0, fib(N, G), F is G*X. run(N, X, X) :- N =< 0.",
        "run(N, _, [F]) :- N > 0, !, fib(N, G), F = G. run(_, _, []).",
    ],
)
def test_a_loader_does_all_the_work_that_every_read_needs(session, text):
    session.load(lpe.split(lpe.parse_program(f"{text} {FIB}"), "run(s, d, d)").text)
    assert "75025" in values(session, "run_load(25, Cache)")["Cache"]


def test_a_limit_leaves_no_library_half_loaded(session):
    text = """
    run(N, first, S) :- numlist(1, N, L), aggregate_all(bag(X), member(X, L), T), S = T.
    run(_, second, []).
    """
    session.load(lpe.split(lpe.parse_program(text), "run(s, d, d)").text)
    assert values(session, "run_load(1, _C), run_read(_C, first, S)") == {"S": "[1]"}


def test_code_that_many_branches_share_is_generated_once():
    text, goal, query = scale.diamonds(25)
    with Session(str(lpe.cogen(lpe.parse_program(text), "a0(s, d, d)"))) as session:
        found = values(session, f"specialize({goal}, _Call), X = 9, _Call, _Call = _:Version")
        assert not found["Version"].startswith("a0(")
        assert found["Y"] == values(session, "user:" + query.replace("_", "Y"))["Y"]


def test_a_test_for_each_element_of_a_long_list_is_generated():
    text, _, _ = scale.static_tests(0)
    with Session(str(lpe.cogen(lpe.parse_program(text), "band(s, d, d)"))) as session:
        goal = "numlist(1, 6000, _L), specialize(band(_L, X, B), _Call), X = 5990, _Call"
        found = values(session, f"{goal}, _Call = _:_Version, functor(_Version, Name, _)")
        assert found["B"] == "5991" and found["Name"] != "band"


def test_the_data_that_is_hashed_grows_in_step_with_a_list_of_tests():
    text, _, _ = scale.static_tests(0)
    count = """
        wrap_predicate(band_gen:charge(_T), count, _Charge,
                       ( term_size(_T, _S), flag(cells, _C, _C + _S), _Charge ))"""
    with Session(str(lpe.cogen(lpe.parse_program(text), "band(s, d, d)"))) as session:
        values(session, count)
        goal = "numlist(1, {}, _L), specialize(band(_L, _, _), _), flag(cells, N, 0)"
        small, large = (int(values(session, goal.format(n))["N"]) for n in (1000, 4000))
    assert large < 4 * small


def test_branches_that_go_on_with_the_same_long_list_share_their_versions():
    text = """walk([], X, X).
        walk([K|Ks], X, Y) :-
            (   K mod 30 =:= 0 -> ( X > K -> Z is X - 1, walk(Ks, Z, Y) ; walk(Ks, X, Y) )
            ;   X =:= -K -> Y = K
            ;   walk(Ks, X, Y) )."""
    with Session(str(lpe.cogen(lpe.parse_program(text), "walk(s, d, d)"))) as session:
        goal = "numlist(1, 1200, _L), specialize(walk(_L, X, Y), _Call), X = 1000, _Call"
        named = "_Call = _:_Version, functor(_Version, Name, _)"
        found = values(session, f"{goal}, user:walk(_L, X, Old), {named}")
        assert found["Y"] == found["Old"] and found["Name"] != "walk"


def test_a_chain_of_else_branches_is_not_repeated_for_each_link():
    short, long = (
        lpe.split(lpe.parse_program(scale.else_chain(n)[0]), "grade(s, d, d)") for n in (30, 90)
    )
    assert len(long.text) < 3 * len(short.text)
    with Session(long.text) as session:
        for x, grade in (20, "g7"), (250, "g84"), (999, "top"):
            read = f"grade_read(cache(clause_1(original(3))), {x}, G)"
            assert values(session, f"grade_load(3, _C), grade_read(_C, {x}, G), {read}") == {
                "G": grade
            }


@pytest.mark.parametrize("make", [lpe.cogen, lpe.split])
@pytest.mark.parametrize("body", ["{}", "( A0 > K -> {} ; true )"])
def test_a_clause_may_have_more_variables_than_a_predicate_has_arguments(make, body):
    given, made = (", ".join(f"{letter}{i}" for i in range(600)) for letter in "AB")
    goals = ", ".join(f"B{i} is A{i} * (K + 1)" for i in range(600))
    program = lpe.parse_program(f"scaled(K, r({given}), r({made})) :- {body.format(goals)}.")
    query = f"scaled(2, r({', '.join('3' * 600)}), R)"
    result = make(program, "scaled(s, d, d)")
    report = result.check("scaled(2, A, R)", query, generated=0, measured=False)
    assert report.verdict == "same", str(report)


def ring(n):
    link = "r{0}([], K, K). r{0}([_|T], K, Y) :- r{1}(T, K, Y).\n"
    return "".join(link.format(i, (i + 1) % n) for i in range(n)), "r0(d, s, d)", "r0(_, a, _)"


def choices(n):
    names = ", ".join(f"X{i}" for i in range(n))
    goals = ", ".join(f"( X{i} = K ; X{i} = {i} )" for i in range(n))
    return f"f(K, [{names}]) :- {goals}.", "f(s, d)", "f(a, _)"


@pytest.mark.parametrize("shape", [ring, choices])
def test_generating_takes_inferences_in_step_with_the_program(shape):
    def inferences(text, pattern, goal):
        with Session(str(lpe.cogen(lpe.parse_program(text), pattern))) as session:
            counts = (
                f"statistics(inferences, _A), specialize({goal}, _), statistics(inferences, _B)"
            )
            return int(values(session, f"{counts}, N is _B - _A")["N"])

    assert inferences(*shape(450)) < 4 * inferences(*shape(150))

"""In generating extensions and split programs, a hazard costs only what it touches."""

import re

import pytest

import lpe
from lpe.swi import Session
from tests.program.test_mutation import BODIES, BUMP, HELPERS, STEPS
from tests.specializing import output

QUICK = {"generated": 0, "measured": False}
OPS = "[add(1), add(2)]"
RECORD = ":- use_module(library(record)). :- record point(x=0)."
MACHINE = """
run([], X, X).
run([Op|Ops], X, Z) :- step(Op, X, Y), run(Ops, Y, Z).
step(add(K), X, Y) :- W is K*K, Y is X+W.
step(call(G), X, Y) :- call(G, X, Y).
step(delay, X, Y) :- freeze(Y, write(woke)), write(armed), Y = X.
step(poke(G), X, Y) :- default_point(P), call(G, X, P), point_x(P, Y).
main(Ops, X, Y) :- run(Ops, X, Z), Y is Z+0.
"""


@pytest.fixture(scope="module")
def session():
    with Session() as session:
        yield session


def staged(text, pattern, goal, *queries):
    """The code from the extension, once that and the split program have been checked. Each query
    runs twice, so that a term which is wrongly shared shows."""
    program = lpe.parse_program(text)
    extension = lpe.cogen(program, pattern)
    for result in extension, lpe.split(program, pattern):
        report = result.check(goal, *queries, *queries, **QUICK)
        assert report.verdict == "same", str(report)
    residual = extension.residual(goal)
    report = lpe.check(program, residual, goal, queries, **QUICK)
    assert report.verdict == "same", f"{report}\n{residual}"
    return "".join(re.findall(r"(?ms)^\w+__\d.*?\.$", residual))


def test_the_interpreter_beside_mutable_terms_compiles_away():
    clauses = [f"with({n}, R) :- {body}." for n, body in enumerate(BODIES)]
    text = f"""{STEPS} {BUMP} {HELPERS} {" ".join(clauses)}
        p(Ops, X, Y, Rs) :- steps(Ops, X, Z), Y is Z+0, numlist(0, {len(BODIES) - 1}, Ns),
            each(Ns, First), each(Ns, Second), Rs = First-Second.
        each([], []).
        each([N|Ns], [R|Rs]) :- once(with(N, R)), each(Ns, Rs)."""
    code = staged(text, "p(s, d, d, d)", f"p({OPS}, X, Y, R)", f"p({OPS}, 1, Y, R)")
    assert "+2" in code
    assert "add(" not in code


def test_static_data_goes_into_the_callers_mutable_term():
    text = """run([], _).
        run([Op|Ops], Memory) :- step(Op, Memory), run(Ops, Memory).
        step(store(I, V), Memory) :- J is I+1, setarg(J, Memory, V).
        step(poke(I), Memory) :- arg(I, Memory, C), setarg(1, C, poked)."""
    code = staged(text, "run(s, d)", "run([store(0, a)], M)", "run([store(0, a)], m(x))")
    assert "setarg(1, A, a)" in code


@pytest.mark.parametrize(
    "call",
    [
        "specialize(p(f(C), X), Call), Call",
        "specialize(p(f(c(0)), _), _), specialize(p(f(C), X), Call), Call",
        "p_load(f(C), Cache), p_read(Cache, X)",
    ],
)
def test_a_static_value_that_is_changed_is_the_callers_own(tmp_path, call):
    program = lpe.parse_program(f"{BUMP} p(f(C), X) :- bump(C), C = c(N), M is N*2, X = M.")
    make = lpe.split if "p_load" in call else lpe.cogen
    make(program, "p(s, d)").save(tmp_path / "out.pl")
    assert output(f"C = c(0), {call}, print(C-X)", tmp_path / "out.pl") == "c(1)-2"


def test_each_read_gets_its_own_mutable_term(session):
    text = f"""{BUMP} new(N, c(N)). grow(X, c(N), c(M)) :- M is N+X.
        p(N, A, B, C, Square) :- S is N*N, Square = S, new(N, A0), bump(A0), A = A0,
            q(N, c(N), B), foldl(grow, [N], c(0), C0), bump(C0), C = C0.
        q(N, D, B) :- _ is N+1, bump(D), B = D."""
    session.load(lpe.split(lpe.parse_program(text), "p(s, d, d, d, d)").text)
    query = "p_load(7, Cache), p_read(Cache, _, _, _, _), p_read(Cache, A, B, C, _)"
    found = session.query(query).answers[0].bindings
    assert [found[name] for name in "ABC"] == ["c(8)"] * 3
    assert "49" in found["Cache"]


@pytest.mark.parametrize(
    "op", ["add(3)", "call(succ)", "delay", "poke(nb_set_x_of_point)", "poke(set_x_of_point)"]
)
def test_an_operation_with_a_hazard_leaves_the_others_compiled(op):
    goal = f"main([add(4), {op}, add(5)], {{}}, Y)"
    code = staged(RECORD + MACHINE, "main(s, d, d)", goal.format("X"), goal.format(1))
    assert "+16" in code or "4*4" in code
    assert "add(" not in code


def test_a_hazard_that_the_static_values_do_not_reach_costs_nothing():
    goal = "main([add(4), call(plus(2))], X, Y)"
    query = goal.replace("X", "1")
    plain = "\n".join(line for line in MACHINE.split("\n") if "write" not in line)
    codes = [staged(text, "main(s, d, d)", goal, query) for text in (RECORD + MACHINE, plain)]
    assert "plus(2" in codes[0]
    assert codes[0] == codes[1]


def test_a_record_beside_a_goal_that_is_known_only_at_run_time():
    text = f"""{RECORD} {STEPS}
        p(Ops, G, X) :- default_point(P), steps(Ops, 1, V), call(G, V, P), point_x(P, X)."""
    code = staged(text, "p(s, d, d)", f"p({OPS}, G, X)", f"p({OPS}, nb_set_x_of_point, X)")
    assert "add(" not in code
    assert "call(" in code


@pytest.mark.parametrize(
    "body",
    [
        "f(X, Y) = f(N, b)",
        "X = N, Y = b",
        "pair(N, X, Y)",
        "( X = a, N > 5 ; X = b )",
        "late(N, X)",
        "memberchk(X-Y, [a-a, b-b])",
        "length(X, N)",
        "X =.. [f, N]",
        "maplist(=(N), [X, Y])",
        "call([P, Q]>>true, X, Y), X is N+1",
    ],
)
@pytest.mark.parametrize("woken", ["print(X-Z), Z == no", "member(V, [1, 2]), print(V)"])
def test_suspended_goals_wake_as_in_the_original(body, woken):
    text = f"""{STEPS} pair(N, N, b). pair(1, a, _). pair(2, c, _).
        late(N, a) :- N > 5. late(N, b) :- N < 5.
        look(X, Y) :- ( var(Y) -> Z = no ; Z = Y ), {woken}.
        p(N, R) :- freeze(X, look(X, Y)), steps([add(N)], R, S), print(S), {body}."""
    assert "add(" not in staged(text, "p(s, d)", "p(1, R)", "p(1, 1)")


def test_an_entry_whose_head_may_wake_a_goal_is_the_original():
    text = "p(_, a, X) :- freeze(X, write(woke))."
    assert not staged(text, "p(s, d, d)", "p(1, A, X)", "p(1, a, 2)")


def test_edits_hold_for_the_careful_code_too(tmp_path):
    text = f"{STEPS} {BUMP} p(Ops, X, C) :- bump(C), steps(Ops, X, Y), print(Y)."
    program = lpe.parse_program(text)
    edited = lpe.annotate(program, "p(s, d, d)").text.replace("1, 2, unfold", "1, 2, keep")
    (tmp_path / "notes.pl").write_text(edited)
    residual = lpe.cogen(program, annotations=tmp_path / "notes.pl").residual(f"p({OPS}, X, C)")
    assert f"steps({OPS}" in residual

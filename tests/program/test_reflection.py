"""What lpe says of clause/2 and predicate_property/2, beside what SWI-Prolog says."""

import subprocess
from random import Random

import pytest

import lpe
from lpe import swi
from lpe.program.builtins.table import rows
from lpe.program.clauses import Clause
from lpe.program.decompiling import decompiled
from lpe.program.loading import parse_program
from lpe.program.reflection import Reflection
from lpe.syntax import read_term, write_term
from lpe.terms import Struct, Var, rename, struct, subterms
from tests.specializing import SWIPL

words = str.split

CLAUSES = 2500
VARIABLES = ["A", "B", "C", "D", "E", "A", "B", "C", "_"]
CONSTANTS = words(r"""
    a [] '[]' 0 1 1 2 -1 7 1.0 1r2 "s" 8388607 4294967296 100000000000000000000
""")
GOALS = words(r"""
    V=V V=T T=V T=T V==T T==V K==V K\==V V\==K V==V T\=T V<T T=:=V T@<T var(V) nonvar(T) atom(V)
    integer(V) atomic(T) compound(V) callable(V) number(V) string(V) float(V) rational(V)
    is(V,V+K) is(V,V-K) is(V,K+V) is(V,K-V) is(V,V-1) is(V,1+V) is(T,V*T) is(V,V+V) is(V,T)
    arg(K,V,V) arg(V,V,V) functor(V,V,V) functor(T,T,T) r(V) r(V) r(T,V) r ! true fail false
    call(V) call(V,T) call(r,V) A shift(V) reset(V,V,V) throw(T) m:r(V) V:r
""")
GOALS += ["is(C,A-1)", "is(D,C-1)"] * 4
CONTROLS = words(r"""
    (G,G) (G,G) (G,G) (G,G) (G,G,G) (G;G) (G|G) (G->G;G) (G->G) (G*->G;G) (G*->G) \+(G)
    findall(V,G,V) call(G) once(G) forall(G,G) catch(G,V,G) setof(V,^(V,G),V)
""")
ITEMS = words(r"""
    n n(V) [] [a] [V,b] `ab` ! {G} {G} call(n,V) (N,N) (N,N) (N;N) (N->N;N) \+(N)
""")


def generate(pattern, random, depth=3):
    def choices(letter):
        return {
            "V": VARIABLES,
            "K": CONSTANTS,
            "T": ["V", "V", "K", "K", *(["f(T)", "[T|V]", "g(T,T)"] if depth > 0 else [])],
            "G": CONTROLS if depth > 0 and random.random() < 0.3 * depth else GOALS,
            "S": GOALS,
            "N": ITEMS if depth > 0 else ITEMS[:10],
        }[letter]

    return "".join(
        f" {generate(random.choice(choices(c)), random, depth - 1)} " if c in "VKTGSN" else c
        for c in pattern
    )


def prolog(tmp_path, text, goal, optimise_unify="true"):
    (tmp_path / "p.pl").write_text(":- style_check(-discontiguous).\n" + text)
    start = f"set_prolog_flag(optimise_unify, {optimise_unify}), consult(p), {goal}"
    command = [*SWIPL, "-g", start, "-t", "halt"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout


@pytest.mark.parametrize("optimise_unify", ["true", "false"])
def test_clauses_come_back_as_modelled(tmp_path, optimise_unify):
    random = Random(optimise_unify)
    shapes = [
        "(A) :- S, G, S, S.",
        "(A,B) :- S, S, S.",
        "(A,T) :- G.",
        "(A,B) :- G, G.",
        "(T,A) :- r, G, G.",
        "(A) :- G.",
        "(A) --> N.",
    ]
    texts = [f"p{i}{generate(random.choice(shapes), random)}\n" for i in range(CLAUSES)]
    lines = []
    for number, text in enumerate(texts):
        for clauses in parse_program(text).predicates.values():
            if clauses and (body := decompiled(clauses[0])) is not None:
                expected = write_term(rename(Struct("expected", (clauses[0].head, body))))
                lines.append(f"{text}case({number}, {expected}).\n")
    assert len(lines) > CLAUSES / 2
    goal = """forall((case(N, expected(H, B)), functor(H, F, A), functor(G, F, A),
        \\+ (clause(G, C), G-C =@= H-B)), (print(N-(H:-B)), nl)), write(end)"""
    output = prolog(tmp_path, "".join(lines), goal, optimise_unify)
    assert output == "end"


PROPERTIES = words(r"""
    built_in system defined static dynamic foreign interpreted tabled number_of_clauses(_)
    number_of_clauses(2) imported_from(_)
""")


def test_properties_are_those_of_swi_prolog(tmp_path):
    text = ":- dynamic d/1.\n:- table t/0.\nt.\nown(1).\nown(2) :- t.\nsucc(a, b).\nssu => true.\n"
    program = parse_program(text)
    reflection = Reflection(program)
    surveyed = [row.rpartition("/") for row in rows("predicates.txt")]
    cases = []
    for name, arity in [*program.predicates, *((name, int(n)) for name, _, n in surveyed)]:
        head = struct(name, *(Var() for _ in range(arity)))
        for asked in PROPERTIES:
            goal = Struct("predicate_property", (head, read_term(asked)))
            if (result := reflection.property_test(goal)) is not None:
                cases.append(write_term(Struct("case", (goal, result))) + ".\n")
    assert len(cases) > 1000
    goal = """forall((case(G, R), findall(G, G, A), findall(G, R, B), A \\=@= B), (print(G), nl)),
        write(end)"""
    output = prolog(tmp_path, text + "".join(cases), goal)
    assert output == "end"


OBJECT_PROGRAM = """
fac(0, 1).
fac(N, F) :- N > 0, M is N - 1, fac(M, G), F is N * G.
size(T, S) :- ( var(T) -> S = 0 ; atomic(T) -> 1 = S ; T = [_|R], size(R, Q), S is 1 + Q ).
top(X, Y) :- integer(X), X =< 8, \\+ a == X, fac(X, F), size([F, X], S), f(F, S) = Y.
"""
CONTROL_CLAUSES = """
solve(true) :- !.
solve((A, B)) :- !, solve(A), solve(B).
solve((C -> T ; E)) :- !, ( solve(C) -> solve(T) ; solve(E) ).
solve(\\+ G) :- !, \\+ solve(G).
"""
WITH_CUT = """
solve(G) :- predicate_property(G, built_in), !, call(G).
solve(G) :- clause(G, B), ( at_cut(B, Before, After) -> solve(Before), !, solve(After) ; solve(B) ).
at_cut(!, true, true).
at_cut((!, B), true, B) :- !.
at_cut((A, B), (A, Before), After) :- at_cut(B, Before, After).
top(X, big) :- X > 100, !.
top(X, Y) :- X > 8, !, Y = medium.
"""


@pytest.mark.parametrize(
    "interpreter",
    [
        "solve(G) :- predicate_property(G, built_in), !, G.\nsolve(G) :- clause(G, B), solve(B).",
        """solve(G) :- \\+ predicate_property(G, number_of_clauses(_)), !, call(G).
        solve(G) :- clause(G, B), solve(B).""",
        """solve(G) :- predicate_property(G, defined),
            ( predicate_property(G, foreign) -> G ; clause(G, B), solve(B) ).""",
        WITH_CUT,
    ],
)
def test_the_textbook_interpreter_is_compiled_away(interpreter):
    text = CONTROL_CLAUSES + interpreter + OBJECT_PROGRAM
    residual = lpe.specialize(parse_program(text), "solve(top(X, Y))").residual
    called = {
        term.name
        for clauses in parse_program(residual).predicates.values()
        for clause in clauses
        for term in subterms(clause.body)
        if type(term) is Struct
    }
    assert called.isdisjoint({"clause", "predicate_property", "call"})
    queries = [f"solve(top({x}, Y))" for x in (0, 5, 9, 101, "a")]
    assert swi.check(text, residual, "solve(top(X, Y))", queries, generated=0, measured=False).same


@pytest.mark.parametrize(
    "text",
    [
        "p(X) :- X = a.",
        "p(X) :- findall(Y, user:q(Y), X).",
        ":- use_module(library(yall)).\np(X) :- q([Y]>>r(Y), X).",
        ":- use_module(library(clpfd)).\np(X) :- X #> 1.",
        ":- use_module(library(apply_macros)).\np(X) :- maplist(q, X).",
        ":- dynamic p/1.\np(1).",
        "p(1) => true.",
    ],
)
def test_a_clause_whose_form_is_uncertain_is_not_reflected(text):
    assert Reflection(parse_program(text)).table(read_term("p(_)")) is None


def test_a_clause_from_run_time_is_taken_as_it_is():
    head, body = read_term("p(X) :- X = a, _ is 1 + X").args
    assert decompiled(Clause(head, body)) is body

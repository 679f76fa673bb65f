"""What the application around a residual may do, unseen by lpe."""

import subprocess

import pytest

import lpe
from tests.specializing import SWIPL, output


@pytest.fixture
def beside(tmp_path):
    """What a query prints, once `app` is loaded after the original or after its residual."""

    def answers(main, goal, app, query):
        for name, text in ("main", main), ("app", app):
            (tmp_path / f"{name}.pl").write_text(text)
        result = lpe.specialize(tmp_path / "main.pl", goal)
        result.save(tmp_path / "r.pl")
        assert result.outcome.kept is None
        old, new = (
            output(f"consult([{name}, app]), forall(({query}), print(R))", cwd=tmp_path)
            for name in ("main", "r")
        )
        assert old == new, result.residual
        return old

    return answers


@pytest.mark.parametrize(
    "body",
    [
        "must_be(integer, X), ( integer(X) -> R = no ; R = yes )",
        "must_be(list(integer), [1, X]), R = yes",
        "L = [X|_], length(L, 1), must_be(list(integer), L), R = yes",
        "( is_of_type(integer, X) -> R = yes ; R = no )",
        "( is_of_type(integer, big) -> R = yes ; R = X )",
    ],
)
def test_the_application_may_extend_a_type(beside, body):
    app = ":- multifile error:has_type/2. error:has_type(integer, big)."
    assert beside(f"p(X, R) :- {body}.", "p(X, R)", app, "p(big, R)") == "yes"


def test_a_type_is_checked_by_the_library_where_the_main_file_has_its_own_must_be(same):
    m = ":- module(m, [q/1]). :- use_module(library(error)). q(X) :- must_be(integer, X)."
    same(":- use_module(m). must_be(_, _). p(X) :- q(X).", "p(X)", "p(1)", "p(a)", m=m)


BUMP = "bump(S) :- nb_setarg(1, S, 1)."


HELPERS = """
:- dynamic added/1.
new(count(0)). value(count(N), N). run(G) :- G. made(Name, S) :- S =.. [Name, 0].
each([], _). each([X|T], C) :- call(C, X), each(T, C).
twice(G, S, _) :- S = count(A), call(G, S), S = count(B), print(A-B).
walk(nil, _). walk(N, G) :- N = node(_, L, R), call(G, N), walk(L, G), walk(R, G).
"""
LENDING = [
    "S = count(0), call(G, S), arg(1, S, R)",
    "new(S), each([S], G), value(S, R)",
    "A = count(0), B = count(0), maplist(G, [A, B]), B = count(R)",
    "C = c(0), setarg(1, C, 2), S = count(0), call(G, S), S = count(R)",
    "S = count(0), bump(S), S = count(R)",
    "S = count(0), maplist(bump(S), [a]), S = count(R)",
    "maplist(bump(count(0)), [a, b]), R = 1",
    "S = count(0), run(call(G, S)), S = count(R)",
    "S = count(0), H =.. [G, S], call(H), S = count(R)",
    "S = count(0), b_setval(s, S), b_getval(s, T), call(G, T), S = count(R)",
    "S = count(0), b_setval(s, S), bump, S = count(R)",
    "S = count(0), put_attr(V, k, S), get_attr(V, k, T), call(G, T), S = count(R)",
    "S = count(0), member(T, [S]), call(G, T), S = count(R)",
    "S = count(0), option(state(T), [state(S)]), call(G, T), S = count(R)",
    "E = [x-count(0)], memberchk(x-C, E), call(G, C), memberchk(x-count(R), E)",
    "copy_term(count(0), S), call(G, S), arg(1, S, R)",
    "findall(count(N), member(N, [0]), [S]), call(G, S), arg(1, S, R)",
    "list_to_assoc([k-count(0)], A), get_assoc(k, A, S), call(G, S), get_assoc(k, A, count(R))",
    "length(L, 1), maplist(new, L), maplist(G, L), maplist(value, L, [R])",
    "functor(S, count, 1), arg(1, S, 0), call(G, S), arg(1, S, R)",
    "made(tally, S), call(G, S), arg(1, S, R)",
    "numlist(0, 1, L), call(G, L), L = [R|_]",
    "S = count(0), assertz((added(X) :- bump(X))), added(S), S = count(R)",
    "S = 0-0, call(G, S), S = R-_",
    "S = [0, 0], call(G, S), sum_list(S, R)",
    "L = [count(0), sum(5)], each(L, G), L = [count(R)|_]",
    "each([a, b], twice(G, count(0))), R = 1",
    "T = node(0, nil, nil), walk(T, G), T = node(R, _, _)",
]
PLUG_IN = """bump(S) :- arg(1, S, N), print(N), M is N+1, nb_setarg(1, S, M).
bump(S, _) :- bump(S).
bump :- b_getval(s, S), bump(S)."""


@pytest.mark.parametrize("body", LENDING)
def test_a_goal_that_lpe_cannot_see_may_change_a_record(beside, body):
    main = f"p(G, R) :- nonvar(G), {body}. {HELPERS}"
    assert beside(main, "p(G, R)", PLUG_IN, "p(bump, R)").endswith("1")


@pytest.mark.parametrize("body", LENDING)
def test_it_may_under_a_generating_extension_too(tmp_path, body):
    (tmp_path / "main.pl").write_text(f"p(k, G, R) :- nonvar(G), {body}. {HELPERS}")
    (tmp_path / "app.pl").write_text(PLUG_IN)
    lpe.cogen(tmp_path / "main.pl", "p(s, d, d)").save(tmp_path / "gen.pl")
    old = output("consult([main, app]), p(k, bump, R), print(R)", cwd=tmp_path)
    asked = "specialize(p(k, G, R), C), G = bump, C, print(R)"
    assert output(f"consult([gen, app]), {asked}", cwd=tmp_path) == old


def test_a_split_program_caches_no_record(tmp_path):
    (tmp_path / "main.pl").write_text("p(N, G, R) :- S =.. [count, N], call(G, S), arg(1, S, R).")
    (tmp_path / "app.pl").write_text(PLUG_IN)
    lpe.split(tmp_path / "main.pl", "p(s, d, d)").save(tmp_path / "r.pl")
    reads = "p_load(0, C), p_read(C, bump, _), p_read(C, bump, R), print(R)"
    assert output(f"consult([r, app]), {reads}", cwd=tmp_path) == "001"


@pytest.mark.parametrize(
    ("body", "given"),
    [
        ("memberchk(count(A), L), L = [S|_], call(G, S), memberchk(count(B), L)", "[count(0)]"),
        ("L = [A|_], call(G, L), L = [B|_]", "[0]"),
        ("arg(1, L, A), call(G, L), arg(1, L, B)", "count(0)"),
        ("arg(1, L, A), ( call(G, L), fail ; arg(1, L, B) )", "count(0)"),
        ("L = A-_, call(G, L), L = B-_", "0-0"),
    ],
)
def test_the_callers_record_is_read_again_after_it_was_handed_over(beside, body, given):
    main = f"p(G, L, A-B) :- {body}."
    assert beside(main, "p(G, L, R)", BUMP, f"p(bump, {given}, R)") == "0-1"


def test_the_caller_may_give_its_record_to_its_own_goal(beside):
    main = f"p(G, S, A-B) :- value(S, A), call(G), value(S, B). {HELPERS}"
    assert beside(main, "p(G, S, R)", BUMP, "S = count(0), p(bump(S), S, R)") == "0-1"


@pytest.mark.parametrize("printing", ["print(S)", 'format("~p", [f(S)])', "maplist(print, [S])"])
def test_a_portray_hook_may_change_a_record(beside, printing):
    main = f"""p(R) :- S = count(0), {printing}, arg(1, S, R).
        portray(S) :- S = count(_), nb_setarg(1, S, 1), write(seen)."""
    assert beside(main, "p(R)", "", "p(R)").endswith("1")


def test_a_record_in_the_goal_leaves_the_program_as_it_is():
    program = lpe.parse_program("p(G, S, R) :- call(G, S), arg(1, S, R).")
    assert "changed in place" in lpe.specialize(program, "p(G, count(0), R)").outcome.kept


@pytest.mark.parametrize(
    ("declaration", "app"),
    [
        (":- multifile bump/1.", f":- multifile bump/1. {BUMP}"),
        (":- dynamic bump/1. bump(_).", f":- asserta(({BUMP[:-1]}, !))."),
        (":- dynamic bump/1.", f":- assertz(({BUMP[:-1]}))."),
    ],
)
def test_a_plug_in_may_change_a_record_beside_static_data(beside, tmp_path, declaration, app):
    main = f"""{declaration}
        p(X, Y-R) :- S = count(0), run([add(1), hook, add(2)], S, X, Y), arg(1, S, R).
        run([], _, X, X).
        run([add(K)|T], S, X, Z) :- Y is X+K, run(T, S, Y, Z).
        run([hook|T], S, X, Y) :- bump(S), run(T, S, X, Y)."""
    assert beside(main, "p(X, R)", app, "p(0, R)") == "3-1"
    assert "add(1)" not in (tmp_path / "r.pl").read_text()


def test_a_record_that_answers_share_stays_one_if_the_program_can_change_it(beside):
    main = f""":- module(nodes, [make/2, bump/1]). {BUMP}
        make(N, Nodes) :- fill(N, count(0), Nodes).
        fill(N, C, L) :- ( N =:= 0 -> L = [] ; L = [C|T], M is N-1, fill(M, C, T) )."""
    assert beside(main, "make(N, L)", "", "make(2, [A, R]), bump(A)") == "count(1)"


@pytest.mark.parametrize(
    "text",
    [
        "p(G, X) :- E = add(n(1), n(2)), q(E, G, X).\n"
        "q(n(X), _, X). q(add(A, B), G, X) :- call(G, A), q(A, G, U), q(B, G, V), X is U+V.",
        ":- dynamic seen/1. p(_, X) :- P = at(1), \\+ seen(P), assertz(seen(P)), P = at(X).",
        "p(G, X) :- q([add(1), other(2)], G, 0, X). q([], _, X, X).\n"
        "q([add(K)|T], G, X, Z) :- !, Y is X+K, q(T, G, Y, Z).\n"
        "q([mul(K)|T], G, X, Z) :- !, Y is X*K, q(T, G, Y, Z).\n"
        "q([Op|T], G, X, Y) :- call(G, Op), q(T, G, X, Y).",
        "p(G, X) :- S = size(2), run(get(S, X)), call(G, X). run(G) :- G. get(size(N), N).",
    ],
)
def test_other_terms_stay_static(same, text):
    assert not same(text, "p(G, X)", "p(nonvar, X)").outcome.hazards.lent


def loaded(folder, main, before="", after=""):
    """The residual, and what SWI-Prolog prints on standard error while an application loads it."""
    (folder / "main.pl").write_text(main)
    (folder / "app.pl").write_text(f"{before}\n:- consult(r).\n{after}")
    lpe.specialize(folder / "main.pl", "p(X, Y)").save(folder / "r.pl")
    command = [*SWIPL, "-g", "halt", "app.pl"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return (folder / "r.pl").read_text(), done.stderr


@pytest.mark.parametrize(
    ("body", "flag", "value"),
    [
        ("H is 1/2, Y is X*H", "prefer_rationals", "true"),
        ("H is 2** -1, Y is X*H", "prefer_rationals", "true"),
        ("H is 4/2, Y is X*H", "iso", "true"),
        ("integer(X), Y is X/1", "iso", "true"),
        ('"ab" = [X|Y]', "double_quotes", "codes"),
        ('write("ab"), nl, X = Y', "double_quotes", "codes"),
    ],
)
def test_a_flag_that_the_residual_relies_on_is_checked(tmp_path, body, flag, value):
    main = f"p(X, Y) :- {body}."
    assert not loaded(tmp_path, main)[1]
    assert f"for {flag}=" in loaded(tmp_path, main, f":- set_prolog_flag({flag}, {value}).")[1]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_library_predicate_that_the_application_replaces_is_reported(tmp_path, when):
    main = "p(X, Y) :- last([a, X], Y)."
    assert not loaded(tmp_path, main)[1]
    own = {"before": "", "after": ":- last([], mine).", when: "last(_, mine). :- last([], mine)."}
    _, printed = loaded(tmp_path, main, **own)
    assert "user:last/2 overrides" in printed
    assert "ERROR" not in printed
    assert "failed" not in printed


def test_the_check_names_the_module_of_a_library(tmp_path):
    residual, printed = loaded(tmp_path, "p(X, Y) :- option(k(Y), [k(X)]).")
    assert "swi_option:option/2" in residual
    assert not printed


def test_text_that_is_the_same_under_any_quotes_is_not_checked(tmp_path):
    main = 'p(X, Y) :- q(X, Y). q(X, Y) :- split_string(X, ",", " ", Y).'
    assert not loaded(tmp_path, main, ":- set_prolog_flag(double_quotes, codes).")[1]


def test_a_residual_that_relies_on_neither_has_no_check(tmp_path):
    main = 'p(X, Y) :- member(K, [1, 2]), max_member(L, X), Y is L/(K+1), format("~w", [Y]).'
    residual, _ = loaded(tmp_path, main)
    assert "use_module" not in residual
    assert "print_message" not in residual


@pytest.mark.parametrize(
    ("flag", "body", "expected"),
    [
        ("occurs_check", "( T \\= f(T) -> R = X ; R = cyclic )", "3"),
        ("prefer_rationals", "integer(X), Q is X/2, ( integer(Q) ; float(Q) ; R = Q ), !", "3r2"),
    ],
)
def test_what_a_flag_decides_is_left_to_run_time(beside, flag, body, expected):
    app = f":- set_prolog_flag({flag}, true)."
    assert beside(f"p(X, R) :- {body}.", "p(X, R)", app, "p(3, R)") == expected


def test_only_the_row_that_goes_to_a_plug_in_is_left_to_run_time(beside, tmp_path):
    main = """:- multifile bump/1.
        rule(1, add(2)). rule(2, count(0)). rule(3, mul(5)).
        do(add(K), X, Y) :- !, Y is X+K.
        do(mul(K), X, Y) :- !, Y is X*K.
        do(A, _, Y) :- bump(A), arg(1, A, Y).
        p(X, [A, B, C]) :- step(1, X, A), step(2, X, B), step(3, X, C).
        step(N, X, Y) :- rule(N, A), do(A, X, Y)."""
    assert beside(main, "p(X, R)", f":- multifile bump/1. {BUMP}", "p(1, R)") == "[3,1,5]"
    assert "X*5" in (tmp_path / "r.pl").read_text()


def test_a_kept_clause_runs_a_variable_goal_before_its_equation(tmp_path):
    text = ":- multifile run/2. run(G, R) :- G, R = done. p(G, R) :- run(G, R)."
    lpe.specialize(lpe.parse_program(text), "p(G, R)").save(tmp_path / "r.pl")
    assert (
        output("\\+ p(write(ran), other), p(var(R), R), write(R)", tmp_path / "r.pl") == "randone"
    )

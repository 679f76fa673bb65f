"""Other modules are unfolded, and each goal keeps the meaning that it has in its own."""

import pytest

import lpe
from tests.specializing import called, output

MAIN = """
    :- use_module(m).
    helper :- write(main). last(_, main). callback :- write(back).
    main(X) :- p, print(X <~ b).
"""


@pytest.mark.parametrize(
    "rest",
    [
        "p :- G = helper, call(G).",
        "p :- context_module(M), write(M).",
        "p :- strip_module(x, M, _), write(M).",
        "p :- put_attr(X, m, 1), X = 1. attr_unify_hook(_, _) :- helper.",
        "p :- catch(missing, error(E, _), print(E)).",
        "p :- clause(helper, B), print(B).",
        "p :- format('~@', [helper]).",
        "p :- X = m:helper, print(X), X.",
        "p :- write_term(x, [portray_goal(show)]). show(_, _) :- helper.",
        ":- op(700, xfx, to). p :- term_string(T, 'a to b', [module(m)]), print(T).",
        ":- use_module(library(lists)). p :- last([1], X), write(X).",
        "p :- last([1], X), write(X).",
        ":- multifile user:hook/0. user:hook :- helper. p :- user:hook.",
        ":- meta_predicate shows(0). shows(G) :- write(G). p :- shows(helper).",
        ":- meta_predicate of(:, -). of(M:_, M). p :- of(x, A), of(k:j:x, B), print(A-B).",
        "p :- maplist([_]>>helper, [1, 2]), forall(member(G, [helper, callback]), G).",
        "p :- setof(X, Y^q(X, Y), L), G = Y^q(X, Y), bagof(X, G, L), print(L). q(1, a). q(2, b).",
        "p :- G = (q, [b] ; []), phrase(G, L), print(L). q --> [a], {helper}.",
        "p :- A = (true -> write(a)), call((A ; write(b))), (m:(true -> write(c)) ; write(d)).",
        "p :- apply(q, [1]), call(q, 2), catch(q(3), _, true), once(q(4)). q(X) :- write(X).",
        "p :- (m:(member(X, [1, 2]), !), write(X) ; write(never)).",
        "p :- assertz(seen), ( catch(user:seen, _, fail) -> write(user) ; seen, write(own) ).",
        "p :- r(b). r(a) => true.",
        ":- dynamic r/1. r(a) => true. p :- r(b).",
        ":- det(r/1). r(a). p :- r(b).",
        "p :- r. r :- $s(b). s(a).",
        "p :- assertz(s(b)). s(a).",
        "p :- catch(assertion(fail), error(E, _), true), print(E). prolog:assertion_failed(_, _).",
        ":- module_transparent t/0. t :- context_module(M), write(M). p :- t, user:(m:t), @(t, k).",
    ],
)
def test_a_goal_means_what_it_does_in_its_module(same, rest):
    m = f":- module(m, [p/0, op(700, xfx, <~)]). helper :- write(m), callback. {rest}"
    assert "p" not in called(same(MAIN, "main(a)", m=m))


@pytest.mark.parametrize("header", ["", ":- module(app, [p/2])."])
@pytest.mark.parametrize(
    "u",
    [
        ":- meta_predicate r(2, ?, ?). r(F, X, Y) :- call(F, X, Y).",
        ":- meta_predicate r(2, ?, ?). r(F, X, Y) :- s(F, X, Y). s(F, X, Y) :- call(F, X, Y).",
        ":- meta_predicate r(2, ?, ?). r(F, X, Y) :- maplist(F, [X], [Y]).",
        ":- meta_predicate r(2, ?, ?). r(F, X, Y) => findall(Z, call(F, X, Z), [Y]).",
    ],
)
def test_a_closure_crosses_modules(same, header, u):
    main = f"{header} :- use_module(u). p(X, Y) :- r(inc, X, Y). inc(X, Y) :- Y is X+1."
    u = f":- module(u, [r/3]). inc(_, wrong). {u}"
    result = same(main, "p(X, Y)", "p(1, Y)", u=u)
    assert not {"call", "r", "inc"} & set(called(result))


def test_a_closure_of_a_predicate_that_is_not_declared_belongs_to_that_module(same):
    main = ":- use_module(u). p(Y) :- r(inc, Y). inc(X, Y) :- Y is X+1."
    same(main, "p(Y)", u=":- module(u, [r/2]). r(F, Y) :- call(F, 1, Y). inc(_, own).")


def test_a_declared_meta_argument_is_no_condition(same):
    main = """:- meta_predicate either(0, 0). either(A, B) :- call((A ; B)).
        pick(X) :- either((true -> X = 1), X = 2)."""
    assert "either" not in called(same(main, "pick(X)"))


def test_the_closure_in_the_goal_belongs_to_the_caller(same, tmp_path):
    main = """:- module(p, [twice/3]). :- meta_predicate twice(2, ?, ?).
        twice(F, X, Z) :- call(F, X, Y), call(F, Y, Z). inc(X, Y) :- Y is X+1."""
    same(main, "twice(inc, X, Y)", "twice(inc, 1, Y)").save(tmp_path / "r.pl")
    query = "assertz((inc(A, B) :- B is A+100)), twice(inc, 1, Y), p:twice(inc, 1, Z), print(Y-Z)"
    assert output(query, tmp_path / "r.pl") == "201-3"


@pytest.mark.parametrize("private", [False, True])
def test_state_stays_in_its_module(same, tmp_path, private):
    config = f""":- module(config, [{"" if private else "rate/1,"} scaled/2, set_rate/1]).
        :- dynamic rate/1. rate(1).
        set_rate(R) :- retractall(rate(_)), assertz(rate(R)).
        scaled(Net, P) :- rate(R), P is Net*R."""
    main = ":- module(shop, [price/1]). :- use_module(config). price(P) :- scaled(10, P)."
    result = same(main, "price(P)", config=config)
    result.save(tmp_path / "r.pl")
    query = "use_module(config), set_rate(3), price(P), print(P)"
    assert output(query, "r.pl", cwd=tmp_path) == "30"
    assert "scaled" not in called(result)


@pytest.mark.parametrize("declaration", ["multifile", "dynamic"])
def test_a_plug_in_finds_the_programs_predicates(same, tmp_path, declaration):
    main = f":- {declaration} hook/1. p(X) :- hook(X). last([X|_], X)."
    same(main, "p(X)").save(tmp_path / "r.pl")
    (tmp_path / "plugin.pl").write_text(":- multifile hook/1. hook(X) :- last([1, 2], X).")
    assert output("consult(plugin), p(X), print(X)", "r.pl", cwd=tmp_path) == "1"


@pytest.mark.parametrize(
    ("main", "u"),
    [
        (":- use_module(u). p(X) :- last([1, 2], X).", ":- export(last/2). last([X|_], X)."),
        (
            ":- use_module(u). :- dynamic c/1. :- forall(u:s(X), assertz(c(X))). p(X) :- c(X).",
            ":- dynamic s/1. :- initialization(assertz(s(1)), after_load).",
        ),
        (":- use_module(u). p(X) :- u:s(X).", "s(1). s(2)."),
        (
            ":- use_module(u). :- multifile u:s/1. u:s(2). p(X) :- u:s(X).",
            ":- multifile s/1. s(1).",
        ),
        (":- retractall(s(_)). s(1). p(X) :- retract(s(1)), assertz(s(2)), s(X).", ""),
        ("string(X) :- is_list(X). p(X) :- ( string([a]) -> X = text ; X = other ).", ""),
        (
            """:- multifile error:has_type/2. error:has_type(hue, X) :- member(X, [red, green]).
            p(R) :- q(X), X \\== red, must_be(hue, X), ( X == red -> R = yes ; R = no ).
            :- dynamic q/1. q(_).""",
            "",
        ),
    ],
)
def test_what_loading_does(same, main, u):
    same(main, "p(X)", u=f":- module(u, []). {u}")


def test_a_module_that_is_only_autoloaded_gets_loaded(same):
    u = ":- module(u, [r/1]). r(X) :- s(X). :- table s/1. s(1)."
    assert "r" not in called(same(":- autoload(u, [r/1]). p(X) :- r(X).", "p(X)", u=u))


def test_an_autoloaded_file_with_effects_is_loaded_by_the_first_call(same):
    u = ":- module(u, [r/1]). :- writeln(loading). r(1)."
    assert "r" in called(same(":- autoload(u, [r/1]). p(X) :- writeln(a), r(X).", "p(X)", u=u))


def test_clauses_that_are_declared_in_one_file_go_on_in_another(same):
    main = ":- dynamic item/1. :- ensure_loaded(base). item(plum). p(X) :- item(X)."
    same(main, "p(X)", base="item(apple).")


STEPS = "steps([], X, X). steps([add(K)|T], X, Z) :- Y is X+K, steps(T, Y, Z)."


@pytest.mark.parametrize("load", [False, True])
@pytest.mark.parametrize(
    ("main", "u"),
    [
        (":- use_module(u).", f":- module(u, [steps/3]). {STEPS}"),
        (":- use_module(u, [steps/3]).", f":- module(u, [steps/3]). {STEPS}"),
        (":- module(app, []). :- reexport(u).", f":- module(u, [steps/3]). {STEPS}"),
        (":- ensure_loaded(u).", STEPS),
        (":- include(u).", STEPS),
    ],
)
def test_the_entry_may_stand_in_another_file(same, tmp_path, main, u, load):
    goal = "steps([add(1), add(2)], X, Y)"
    result = same(main, goal, "steps([add(1), add(2)], 1, Y)", u=u, load=load, fallback=True)
    assert set(called(result)) <= {"is", "="}
    result.save(tmp_path / "r.pl")
    twice = "steps([add(1), add(2)], 1, A), steps([add(5)], 1, B), print(A-B)"
    again = f"\\+ \\+ ({twice}), consult(r), {twice}"
    assert output(again, "r.pl", cwd=tmp_path) == "4-64-6"


def test_an_interpreter_in_a_module_reads_its_callers_clauses(same):
    main = """:- use_module(u). p(X, Y) :- solve(app([a], X, Y)).
        app([], L, L). app([H|A], B, [H|C]) :- app(A, B, C)."""
    u = """:- module(u, [solve/1]). :- meta_predicate solve(0).
        solve(M:G) :- run(G, M).
        run(true, _) :- !.
        run(G, M) :- clause(M:G, B), run(B, M)."""
    assert set(called(same(main, "p(X, Y)", u=u))) <= {"=", "true"}


def test_a_module_that_loads_the_main_file_is_reported(tmp_path):
    main = ":- module(app, [even/1]). :- use_module(m). even(0). even(s(X)) :- odd(X)."
    (tmp_path / "main.pl").write_text(main)
    (tmp_path / "m.pl").write_text(
        ":- module(m, [odd/1]). :- use_module(main). odd(s(X)) :- even(X)."
    )
    result = lpe.specialize(tmp_path / "main.pl", "even(s(X))")
    assert "must take its place" in result.explain()
    (tmp_path / "main.pl").write_text(result.residual)
    assert output("even(s(s(0))), write(yes)", tmp_path / "main.pl") == "yes"


@pytest.mark.parametrize("load", [False, True])
@pytest.mark.parametrize("header", ["", ":- module(u, [report/0])."])
def test_another_file_may_call_the_entry_and_what_the_entry_does_not(tmp_path, load, header):
    (tmp_path / "u.pl").write_text(f"{header} report :- run(b, X), item(Y), print(X-Y).")
    (tmp_path / "p.pl").write_text(":- ensure_loaded(u). run(a, 1). run(b, 2). item(3).")
    lpe.specialize(tmp_path / "p.pl", "run(a, X)", load=load).save(tmp_path / "r.pl")
    assert output("report", tmp_path / "r.pl") == "2-3"


@pytest.mark.parametrize("body", ["G = m:h", ":- meta_predicate q(1, -). q(G, G)"])
def test_a_closure_that_the_entry_returns_keeps_its_predicate(tmp_path, body):
    make = f"make(G) :- {body}." if body.startswith("G") else f"{body}. make(G) :- q(h, G)."
    program = lpe.parse_program(f":- module(m, [make/1]). {make} h(1).")
    lpe.specialize(program, "make(G)").save(tmp_path / "r.pl")
    assert output("make(G), call(G, X), print(X)", tmp_path / "r.pl") == "1"


@pytest.mark.parametrize(
    "directive", ["import(u:last/2)", "add_import_module(m, u, start)", "set_module(base(u))"]
)
def test_a_directive_may_change_what_a_module_imports(same, directive):
    main = f":- module(m, [p/1]). :- use_module(u, []). :- {directive}. p(X) :- last([1, 2], X)."
    same(main, "p(X)", u=":- module(u, [last/2]). last(_, mine).")


def test_a_path_in_an_initialization_starts_at_the_working_directory(tmp_path):
    (tmp_path / "b.pl").write_text("q(1).")
    (tmp_path / "p.pl").write_text(":- initialization(consult(b)). p(X) :- q(X).")
    (tmp_path / "out").mkdir()
    lpe.specialize(tmp_path / "p.pl", "p(X)").save(tmp_path / "out" / "p.pl")
    assert output("p(X), print(X)", tmp_path / "out" / "p.pl", cwd=tmp_path) == "1"

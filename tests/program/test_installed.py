"""SWI-Prolog's libraries, its macros and packs are specialised into."""

import gc
import os
import pickle
import re
import subprocess
import sys

import pytest

import lpe
from lpe.swi.worker import Worker
from tests.specializing import called, code, output

ROW = "element(tr, [class=odd], [element(a, [href=u], [x])])"


@pytest.mark.parametrize(
    ("main", "queries", "gone"),
    [
        (
            ":- use_module(library(xpath)). p(D, U) :- xpath(D, //tr(@class=odd)/a(@href), U).",
            [f"p({ROW}, U)", "p([], U)", "p(element(x, [], y), U)"],
            "xpath",
        ),
        (
            "p(Cs, Rows) :- phrase(csv(Rows, [separator(0';), functor(r)]), Cs).",
            ['p(`1;a\\n2;"b;c"\\n`, R)', "p(`1\\n2;3`, R)", "p(C, [r(1, a)])"],
            "csv",
        ),
        (
            """:- use_module(library(dcg/high_order)). :- use_module(library(dcg/basics)).
            p(Cs, L) :- phrase(sequence(`[`, integer, `,`, `]`, L), Cs).""",
            ["p(`[1,22]`, L)", "p(`[1,`, L)", "p(C, [1, 2])", "p(x, L)"],
            "phrase",
        ),
        (
            """:- use_module(library(record)). :- record pt(x:integer=0, y=1).
            p(X, Y) :- make_pt([y(X)], A), set_x_of_pt(X, A, B), pt_y(B, Y).""",
            ["p(1, Y)", "p(a, Y)"],
            "make_pt",
        ),
        (
            "p(T, X) :- must_be(oneof([a, b]), T), must_be(list(between(0, 9)), X).",
            ["p(a, [1])", "p(c, [])", "p(a, [10])", "p(a, [_])", "p(b, _)"],
            "has_type",
        ),
        (
            "p(L, S) :- predsort(by, L, S). by(O, A-_, B-_) :- compare(O, A, B).",
            ["p([b-1, a-2, b-3], S)"],
            "by",
        ),
        (
            "p(K, V) :- D = _{a: 1, b: _{c: 2}}, V = f(D.a, D.b.c, D.get(K, 0), D.put(a, K).a).",
            ["p(a, V)", "p(z, V)", "p(K, V)"],
            "put_dict",
        ),
        ("p(K, V) :- V = _{a: 1, b: 2}.K.", ["p(a, V)", "p(z, V)", "p(K, V)", "p(f(x), V)"], "no"),
        (
            "p(N, L) :- D = t{b: 1, a: N}, functor(D, _, A), D =.. [_|L], L \\== A.",
            ["p(1, L)"],
            "no",
        ),
        (
            ":- module(pt, [p/2]). P.twice() := X :- X is 2*P.x. p(X, Y) :- Y = pt{x: X}.twice().",
            ["p(2, Y)"],
            "no",
        ),
    ],
)
def test_known_data_does_not_stop_at_the_call(same, main, queries, gone):
    result = same(main, "p(A, B)", *queries)
    assert result.outcome.kept is None
    assert gone not in called(result)


def test_a_lookup_in_a_known_dict_is_evaluated(same):
    main = "p(X) :- within(_{min: 0, max: 9}, X). within(R, X) :- X >= R.min, X =< R.max."
    assert called(same(main, "p(X)", "p(3)", "p(10)")) == [">=", "=<"]


@pytest.mark.parametrize("steps", [5, 20, 60, 200])
def test_private_predicates_are_copied_and_not_called(tmp_path, steps):
    program = lpe.parse_program("p(Cs, R) :- phrase(csv(R, [separator(0';)]), Cs).")
    result = lpe.specialize(program, "p(C, R)", budget=lpe.Budget(steps=steps))
    assert not re.search(r"\bcsv:\w+\(", re.sub(r"csv:csv\(|rule, csv:", "", code(result)))
    result.save(tmp_path / "r.pl")
    assert output("p(`a;1`, R), print(R)", tmp_path / "r.pl") == "[row(a,1)]"


def test_code_that_rests_on_internals_stays_a_call(same):
    result = same("p(L) :- foreach(member(X, [1, 2]), memberchk(X, L)).", "p(L)", "p([2, 1])")
    assert "foreach" in called(result)
    assert "$" not in code(result)
    assert "internals" in result.explain()


def test_the_notice_of_a_library_goes_with_its_code(same):
    main = ":- use_module(library(xpath)). p(D, T) :- xpath(D, //a(text), T)."
    text = same(main, "p(D, T)", f"p({ROW}, T)").residual
    assert re.search(r"comes from xpath.pl.*Copyright.*Redistribution", text, re.DOTALL)


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Installs a pack for the workers that start from now on."""

    def install(name, text):
        folder = tmp_path / "data" / "swi-prolog" / "pack" / name
        (folder / "prolog").mkdir(parents=True)
        (folder / "pack.pl").write_text(f"name({name}). version('1.0.0').")
        (folder / "prolog" / f"{name}.pl").write_text(text)

    gc.collect()  # A program of an earlier test must not give back a worker that has no packs.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("lpe.swi.worker._idle", [])
    return install


def test_a_pack_with_operators_and_state(same, pack):
    pack(
        "stepper",
        """:- module(stepper, [steps/3, op(200, xfy, then)]). :- dynamic rate/1. rate(2).
        steps(A then B, X, Z) :- steps(A, X, Y), steps(B, Y, Z).
        steps(add(K), X, Y) :- rate(R), Y is X+K*R.""",
    )
    main = ":- use_module(library(stepper)). p(X, Y) :- steps(add(1) then add(2), X, Y)."
    result = same(main, "p(X, Y)", "p(1, Y)")
    assert "stepper:rate(" in result.residual
    assert "steps" not in called(result)


def test_the_macro_of_a_pack_needs_loading(same, pack):
    pack("thrice", ":- module(thrice, []). user:goal_expansion(triple(X, Y), Y is 3*X).")
    main = ":- use_module(library(thrice)). p(X, Y) :- q(X, Y). q(X, Y) :- triple(X, Y)."
    assert "--load" in same(main, "p(2, Y)").explain()
    assert "Y = 6" in code(same(main, "p(2, Y)", load=True))


def test_a_plain_program_starts_no_swi_prolog(monkeypatch):
    monkeypatch.setattr("lpe.swi.worker._idle", [])
    monkeypatch.setattr(Worker, "__init__", lambda self: pytest.fail("it started a worker"))
    text = """:- module(m, [p/2]). :- use_module(library(lists)). :- dynamic d/1.
        p(L, N) :- maplist([X, Y]>>succ(X, Y), L, M), lists:append(M, [1], K), sum_list(K, N),
            d(N), format("~p", [N]), undefined(N), must_be(integer, N)."""
    assert lpe.specialize(lpe.parse_program(text), "p([A, B], N)").outcome.kept is None


def test_without_swi_prolog_the_summary_says_what_was_missed(tmp_path):
    (tmp_path / "pyswip.py").write_text("raise OSError('SWI-Prolog not found')")
    (tmp_path / "p.pl").write_text(""":- use_module(library(xpath)). :- use_module(library(record)).
        :- record c(x). q(D) :- xpath(D, //a, _).
        p(D, R) :- q(D), maplist(succ, [1, 2], L), print(L),
            C = c(0), set_x_of_c(1, C), C = c(R).""")
    command = [sys.executable, "-m", "lpe", "specialize", "p.pl", "-g", "p/2", "-o", "r.pl"]
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths}
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert "not installed, so lpe could not look into records and library(xpath)" in done.stderr
    assert "maplist" not in (tmp_path / "r.pl").read_text()
    assert output("p(element(a, [], []), R), print(R)", tmp_path / "r.pl") == "[2,3]1"


def test_a_program_can_be_sent_to_another_process():
    program = lpe.parse_program(":- use_module(library(xpath)). p(D, T) :- xpath(D, //a, T).")
    before = pickle.loads(pickle.dumps(program))
    residual = lpe.specialize(program, "p(D, T)").residual
    after = pickle.loads(pickle.dumps(program))
    assert lpe.specialize(before, "p(D, T)").residual == residual
    assert lpe.specialize(after, "p(D, T), xpath_chk(D, //b(text), T)").outcome.kept is None


@pytest.mark.parametrize(
    ("imports", "unfolded"), [("[digit//1]", True), ("[nonblank//1 as digit]", True), ("[]", False)]
)
def test_an_import_list_decides_what_a_name_means(same, imports, unfolded):
    main = f":- use_module(library(dcg/basics), {imports}). p(D, R) :- digit(D, `x1`, R)."
    assert ("digit" not in called(same(main, "p(D, R)"))) == unfolded


@pytest.mark.parametrize(
    "body",
    [
        "with_output_to(atom(R), forall(member(X, L), (run(twice(succ), X, Y), print(Y))))",
        "with_mutex(m, maplist(run(twice(succ)), L, R))",
        "call_with_time_limit(60, maplist(run(twice(succ)), L, R))",
        "catch_with_backtrace(maplist(run(twice(succ)), L, R), error(E, _), R = E)",
        "limit(2, (member(X, L), run(twice(succ), X, R)))",
        "offset(1, (member(X, L), run(twice(succ), X, R)))",
        "call_nth((member(X, L), run(twice(succ), X, R)), 2)",
        "distinct(R, (member(X, [1|L]), run(twice(succ), X, R)))",
        "setup_call_cleanup(write(a), once((member(X, L), run(twice(succ), X, R))), write(b))",
        "call_cleanup(forall(member(X, L), (run(twice(succ), X, Y), print(Y))), R = done)",
        "predsort([O, A, B]>>(run(twice(succ), A, C), compare(O, C, B)), L, R)",
    ],
)
def test_a_goal_under_a_wrapper_is_specialised(same, body):
    main = f"""p(L, R) :- {body}.
        run(succ, X, Y) :- succ(X, Y). run(twice(F), X, Z) :- run(F, X, Y), run(F, Y, Z)."""
    result = same(main, "p(L, R)", "p([3, 1, 2], R)", "p([1, a], R)", "p([], R)")
    assert ("run", 3) not in lpe.parse_program(result.residual).predicates


@pytest.mark.parametrize("goal", ["q(X)", "( true *-> q(X) ; true )", "once(true), q(X)"])
def test_a_goal_that_may_leave_a_choice_for_its_handler_stays(same, goal):
    main = f"""p(X) :- setup_call_cleanup(true, ({goal}), write(closed)), write(after).
        q(X) :- X > 0. q(X) :- X =< 0."""
    same(main, "p(X)", "p(1)", "p(0)")


def test_a_woken_goal_keeps_its_answers_under_a_handler(same):
    same("p(R) :- freeze(X, member(R, [1, 2])), call_cleanup(X = 1, write(c)), write(a).", "p(R)")


@pytest.mark.parametrize("item", ["a", "X"])
def test_a_redefined_directive_of_format_is_run(same, item):
    main = f""":- format_predicate(w, marked(_, _)). marked(_, X) :- write(<), write(X).
        p(X, A) :- format(atom(A), "~w", [{item}])."""
    same(main, "p(X, A)", "p(a, A)")


def test_an_unmatched_rule_shows_the_module_of_its_closure(same):
    main = "p(L, M) :- max_member(below, M, L). below(A, B) :- A =< B."
    result = same(main, "p(L, M)", "p(_, M)", "p([1|_], M)", "p([1, 3, 2], M)", "p(a, M)")
    assert "max_member" not in called(result)


def test_a_list_is_filtered_by_known_elements(same):
    main = "p(L, R) :- subtract(L, [a, the], K), delete(K, b, R)."
    result = same(main, "p(L, R)", "p([a, b, c, _], R)", "p([c|_], R)", "p([the, c], [])")
    assert not {"subtract", "delete", "memberchk"} & set(called(result))


@pytest.mark.parametrize(
    ("sink", "template"),
    [("atom", '"~w: ~d~n"'), ("string", "'~~~a~w'"), ("codes", '"~w~w"'), ("chars", '"~a~d"')],
)
def test_a_known_template_is_joined(same, sink, template):
    values = ["a", "''", '"s"', "-12", "1.0e20", "[]", "'[]'", "f(x)", "1r2"]
    queries = [f"p({a}, {b}, T)" for a in values for b in ("7", "b", "1+2")]
    queries += ["p(a, 7, a7)", 'p(a, 7, "a7")', "p(1, 2, 12)", "p(a, 7, f(x))"]
    result = same(f"p(A, B, T) :- format({sink}(T), {template}, [A, B]).", "p(A, B, T)", *queries)
    assert {"atomic_list_concat", "atomics_to_string"} & set(called(result))


@pytest.mark.parametrize("declared", ["html_meta box(html, ?, ?)", "det(box/3)"])
def test_a_rule_that_only_html_names_is_found(same, declared):
    main = f""":- use_module(library(http/html_write)). :- {declared}.
        box(C) --> html(div(C)). item(X) --> html(li(X)).
        p(R) :- phrase(box(ul(\\item(a))), R)."""
    result = same(main, "p(R)")
    assert ("box" in called(result)) == declared.startswith("det")


def test_a_checked_library_predicate_is_run_on_known_data(same):
    main = "p(K, V) :- list_to_rbtree([b-2, a-1, d-4, c-3], T), rb_lookup(K, V, T)."
    result = same(main, "p(K, V)", "p(a, V)", "p(d, 1)", "p(e, V)", "p(K, V)")
    assert not {"list_to_rbtree", "rb_lookup"} & set(called(result))


def test_a_checked_library_predicate_is_run_on_a_large_tree(same):
    main = """p(X, V) :- rb_empty(E), numlist(1, 40, Ks), foldl(put(X), Ks, E, T),
            rb_lookup(7, V, T).
        put(X, K, T0, T) :- V is X + K, rb_insert_new(T0, K, V, T)."""
    assert not {"rb_insert_new", "rb_lookup"} & set(called(same(main, "p(X, V)", "p(1, V)")))


@pytest.mark.parametrize("call", ["list_to_rbtree([a, b], T)", "rb_keys(t(x, y), T)"])
def test_a_check_that_a_library_call_fails_stays(same, call):
    assert call.partition("(")[0] in called(same(f"p(T) :- {call}.", "p(T)"))


@pytest.mark.parametrize(
    "goal",
    [
        "open_prolog_stream(m, write, S, []), write(S, a), close(S)",
        "portray_clause(current_output, f(a), [portray_goal(stream_write)])",
    ],
)
def test_a_predicate_that_a_library_calls_back_stays(tmp_path, goal):
    (tmp_path / "m.pl").write_text(f""":- module(m, [p/0]). p :- {goal}, write(done).
        stream_write(_, _). stream_close(_).""")
    lpe.specialize(tmp_path / "m.pl", "p").save(tmp_path / "r.pl")
    assert output("use_module(r), p", cwd=tmp_path).endswith("done")


@pytest.mark.parametrize(
    ("library", "clauses"),
    [
        ("lists", "p(L) :- phrase(g, L)."),
        *[("apply_macros", f"p(L) :- phrase({g}, L).") for g in ("g", "[x]", '"x"', "(g, g)")],
        ("apply_macros", "p(L), phrase(g, L) => true. p(_) => fail."),
        ("apply_macros", ":- meta_predicate w(0). w(G) :- G. p(L) :- w(phrase(g, L))."),
        ("apply_macros", "p(L) :- aggregate_all(count, phrase(g, L), 1)."),
        ("apply_macros", "p(L) :- maplist([X]>>phrase(g, X), [L])."),
        ("apply_macros", ":- use_module(library(aggregate)). p(L) :- foreach(true, phrase(g, L))."),
    ],
)
def test_phrase_checks_its_list_unless_a_macro_has_compiled_it(tmp_path, library, clauses):
    text = f":- use_module(library({library})). {clauses} g --> [x]."
    (tmp_path / "p.pl").write_text(text)
    lpe.specialize(tmp_path / "p.pl", "p(L)").save(tmp_path / "r.pl")
    query = "findall(y, p([x]), A), catch((p(a) ; E = no), error(E, _), true), print(A-E)"
    original, residual = (output(f"consult({file}), {query}", cwd=tmp_path) for file in "pr")
    assert residual == original != ""


def test_a_check_of_determinism_shows_its_goal_as_written(same):
    u = ":- module(u, [q/1]). q(E) :- catch($(h(_)), error(E, _), true). h(1). h(2)."
    same(":- use_module(u). p(E) :- q(E).", "p(E)", u=u)


def test_a_signal_finds_its_interceptor(same):
    main = "p(X) :- intercept(send_signal(got(X)), got(Y), print(Y))."
    same(":- use_module(library(intercept)). " + main, "p(X)", "p(1)")


@pytest.mark.parametrize(
    "goal",
    [
        "meta_options(is_meta, [cb(X), n(1)], R)",
        'interpolate_string("<@{shown(1)}>", R, [x=X], [start("{"), end("}")])',
    ],
)
def test_a_library_keeps_the_module_of_its_caller(same, goal):
    u = f""":- module(u, [q/2]). :- use_module(library(strings)).
        is_meta(cb). shown(X) :- write(X). q(X, R) :- {goal}."""
    same(":- use_module(u). p(R) :- q(go, R).", "p(R)", u=u)


@pytest.mark.parametrize("kind", ["pair", "char", "between(0.0, 2)", "between(0, 1.5)"])
def test_a_known_type_accepts_what_the_library_does(same, kind):
    values = ["a-1", "_", "a", "ab", '"a"', "[]", "1", "0.5", "3.0", "1.5NaN"]
    same(f"p(X) :- must_be(list({kind}), X).", "p(X)", *(f"p([{value}])" for value in values))


def test_a_library_that_asks_what_is_defined_is_no_obstacle(same):
    main = """:- use_module(library(main)). opt_type(n, count, nonneg).
        p(A, P, O) :- argv_options(A, P, O)."""
    assert same(main, "p(A, P, O)", "p(['-n', '3', a], P, O)").outcome.kept is None

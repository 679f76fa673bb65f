"""The residual is the main file's own text, edited, and it drops in."""

import shutil

import pytest
from click.testing import CliRunner

import lpe
from lpe.cli.specialize import command
from tests.specializing import defined, output

SHOP = """\
#!/usr/bin/env swipl
/* Copyright 2020 The Shop. MIT licence. */
:- module(shop, [ price/2,       % +Net, -Gross
                  greeting/1
                ]).
:- use_module(lib/stepper).

%!  price(+Net, -Gross) is det.
% lpe: specialize price/2
price(Net, Gross) :- steps([add(1), add(2)], Net, Gross).

%!  greeting(-Text) is det.
greeting( "hello" ).   % Stays as it is.

unused(1).
"""
STEPPER = """\
% Copyright 2019 The Stepper. All rights reserved.

% A remark on steps.
:- module(stepper, [steps/3]).
steps([], X, X).
steps([add(K)|T], X, Z) :- Y is X+K, steps(T, Y, Z).
"""


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "project" / "lib").mkdir(parents=True)
    (tmp_path / "project" / "lib" / "stepper.pl").write_text(STEPPER)
    (tmp_path / "project" / "shop.pl").write_text(SHOP)
    return tmp_path / "project" / "shop.pl"


def test_comments_layout_and_notices_stay(shop):
    text = lpe.specialize(shop).residual
    kept = [line for line in SHOP.splitlines() if not line.startswith(("price(", "unused("))]
    lines = iter(text.splitlines())
    assert all(line in lines for line in kept if line)
    assert (
        text.index("%!  price(") < text.index("price(Net, Gross) :-") < text.index("%!  greeting")
    )
    assert "Copyright 2019 The Stepper" in text
    assert "A remark" not in text and "unused" not in text and "steps(" not in text


def test_with_fallback_every_predicate_stays(shop):
    assert "unused(1)." in lpe.specialize(shop, fallback=True).residual


@pytest.mark.parametrize("load", [[], ["--load"]])
@pytest.mark.parametrize(
    ("arguments", "query"),
    [
        (["specialize"], "price(1, G)"),
        (["specialize", "--offline"], "price(1, G)"),
        (["cogen", "-p", "steps(s, d, d)"], "specialize(steps([add(3)], 1, G), C), C"),
        (
            ["split", "-p", "steps(s, d, d)"],
            "steps_load([add(3)], C), steps_read(C, 1, G)",
        ),
        (["adapt", "-q", "forall(between(1, 2000, N), price(N, _))"], "price(1, G)"),
    ],
)
def test_a_project_can_be_moved(shop, tmp_path, arguments, query, load):
    from lpe.cli.main import main

    (shop.parent / "build").mkdir()
    out = shop.parent / "build" / "r.pl"
    done = CliRunner().invoke(
        main, [arguments[0], str(shop), *arguments[1:], *load, "-o", str(out)]
    )
    assert done.exit_code == 0, done.output
    shutil.move(shop.parent, tmp_path / "moved")
    assert output(f"{query}, print(G)", tmp_path / "moved" / "build" / "r.pl") == "4"


def test_standard_output_is_for_the_working_directory(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.pl").write_text(CliRunner().invoke(command, [str(shop)]).stdout)
    assert output("price(1, G), print(G)", tmp_path / "r.pl", cwd="/") == "4"


def test_two_residuals_load_side_by_side(tmp_path):
    for name, operation in ("doubled", "2*X"), ("squared", "X*X"):
        text = f"{name}(L, s(R)) :- maplist(f, L, R). f(X, Y) :- Y is {operation}."
        lpe.specialize(lpe.parse_program(text), f"{name}/2").save(tmp_path / f"{name}.pl")
    query = "consult([doubled, squared]), doubled([3], A), squared([3], B), print(A-B)"
    assert output(query, cwd=tmp_path) == "s([6])-s([9])"


@pytest.mark.parametrize("steps", [4, 8, 16, 100])
def test_a_file_without_a_header_can_be_loaded_into_any_module(tmp_path, steps):
    (tmp_path / "u.pl").write_text(""":- module(u, [each/2]). :- meta_predicate each(1, ?).
        each(G, L) :- walk(L, G). :- table walk/2.
        walk([], _). walk([X|T], G) :- call(G, X), walk(T, G).""")
    (tmp_path / "p.pl").write_text(":- use_module(u). p(L) :- each(small, L). small(X) :- X < 9.")
    lpe.specialize(tmp_path / "p.pl", "p(L)", budget=lpe.Budget(steps=steps)).save(
        tmp_path / "r.pl"
    )
    assert output("app:consult(r), app:p([1, 2]), write(yes)", cwd=tmp_path) == "yes"


def test_a_library_finds_the_entries_of_the_module_that_loads_the_file(tmp_path):
    (tmp_path / "p.pl").write_text(""":- use_module(library(settings)).
        :- setting(top, integer, 9, 'Top'). p(X) :- setting(top, X).""")
    lpe.specialize(tmp_path / "p.pl", "p(X)").save(tmp_path / "r.pl")
    assert output("app:consult(r), app:p(X), print(X)", cwd=tmp_path) == "9"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("p(M-user) :- strip_module(a, M, _).", "app-user"),
        (":- meta_predicate w(:, -). w(G, G). p(G) :- w(c, G).", "app:c"),
        (":- meta_predicate w(:, -). w(M:_, M). p(M) :- w(c, M).", "app"),
        ("p(X) :- strip_module(a, M, _), ( M == user -> X = y ; X = n ).", "n"),
        (":- meta_predicate w(:, -). w(M:_, M). p(n) :- w(c, M), M \\== user.", "n"),
        (":- meta_predicate w(:, :). w(G, G). p(G) :- w(G, b).", "b"),
        (
            """strip_module(_, no, no). :- meta_predicate w(:, -). w(G, G).
            :- dynamic v/1. v(c). p(G) :- v(X), w(X, G).""",
            "app:c",
        ),
        ("p(X) :- listen(ev(Y), h(Y)), broadcast_request(ev(X)). h(1).", "1"),
        (
            """:- use_module(library(settings)). :- setting(top, integer, 9, 'Top').
            p(X) :- set_setting(top, 4), setting(top, X).""",
            "4",
        ),
        (
            """:- use_module(library(http/json_convert)). :- json_object pt(x:integer).
            p(X) :- prolog_to_json(pt(1), X).""",
            "json([x=1])",
        ),
    ],
)
def test_the_module_that_loads_the_file_is_right_as_data(tmp_path, text, answer):
    (tmp_path / "p.pl").write_text(text)
    lpe.specialize(tmp_path / "p.pl", "p(X)").save(tmp_path / "r.pl")
    assert output("app:consult(r), app:p(X), print(X)", cwd=tmp_path) == answer


def test_the_operators_of_its_loader_stay(same, tmp_path):
    halves = ":- module(halves, [half/2]). :- use_module(library(clpfd)). half(X, Y) :- X #= 2*Y."
    main = ":- use_module(halves). quarter(X, Z) :- half(X, Y), half(Y, Z)."
    same(main, "quarter(X, Z)", "quarter(8, Z)", halves=halves).save(tmp_path / "r.pl")
    (tmp_path / "app.pl").write_text(
        ":- use_module(library(clpfd)). :- ensure_loaded(r). next(Z) :- quarter(8, Y), Z #= Y+1."
    )
    assert output("next(Z), print(Z)", tmp_path / "app.pl") == "3"


def test_a_condition_keeps_what_it_asks_about(same):
    main = "old. :- if(current_predicate(old/0)). :- dynamic p/1. p(yes). :- endif. q(X) :- p(X)."
    same(main.replace(":- dynamic p/1.", ":- table p/1."), "q(X)")


def test_ways_to_give_the_goal(shop):
    assert defined(lpe.specialize(lpe.parse_program("p(1). q(2)."), "q/1")) == ["q"]
    exported = lpe.specialize(shop, exports=True).outcome.goals
    assert [goal.name for goal in exported] == ["price", "greeting"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("p(1).", [], "lpe: specialize GOAL"),
        ("p(1).", ["--exports"], "exports nothing"),
        ("p(1).", ["-g", "p/2"], "did you mean p/1"),
        ("p(1).", ["-g", "p/99999999999"], "does not define"),
        ("p(1).\n% lpe: specialize q(X)\n", [], "p.pl:2: .* does not define q/1"),
        ("p(1).\n% lpe: specialize p(\n", [], "p.pl:2: syntax error"),
    ],
)
def test_a_goal_that_makes_no_sense(tmp_path, text, options, message):
    (tmp_path / "p.pl").write_text(text)
    with pytest.raises(lpe.LpeError, match=message):
        CliRunner().invoke(command, [str(tmp_path / "p.pl"), *options], catch_exceptions=False)


def test_a_line_end_between_quotes_is_data(tmp_path):
    lines = [
        "% It's a remark.",
        "/* So's this. */ p(0'\", 16'ff, \"a",
        "b\", 'c\\",
        "d\\\\",
        "e').",
        "q(X) :- p(_, _, X, _). kept(`f",
        "g`).",
    ]
    (tmp_path / "p.pl").write_bytes("\r\n".join(lines).encode())
    lpe.specialize(tmp_path / "p.pl", "q(X)", fallback=True).save(tmp_path / "r.pl")
    goal = "q(X), p(A, B, _, C), kept(D), writeq([X, A, B, C, D])"
    expected = r"""["a\r\nb",34,255,'cd\\\r\ne',[102,13,10,103]]"""
    assert output(goal, tmp_path / "r.pl") == expected


def test_a_lone_carriage_return_ends_no_comment():
    program = lpe.parse_program("p(1). % A remark.\rp(2).\r\np(0'\r).\r\n")
    assert [clause.head.args[0].value for clause in program.predicates["p", 1]] == [1, 13]

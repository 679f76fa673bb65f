"""With `load`, SWI-Prolog loads the program. Without it, none of the user's code runs."""

import pytest

import lpe
from tests.specializing import called, code, output

STEPS = "steps([], X, X). steps([add(K)|T], X, Z) :- Y is X+K, steps(T, Y, Z)."
PRICE = "price(X, Y) :- steps([add(1), add(2)], X, Y)."


@pytest.mark.parametrize(
    "main",
    [
        "goal_expansion(plus3(X, Y), Y is X+3). price(X, Y) :- plus3(X, Y).",
        f"term_expansion(def(H, B), (H :- B)). {STEPS} def(price(X, Y), steps([add(3)], X, Y)).",
        f"term_expansion(A, B) :- A = (H :- T), B = (H :- true, T). {STEPS} {PRICE}",
        f""":- prolog_load_context(directory, D), asserta(user:file_search_path(library, D)).
        :- use_module(library(u)). {PRICE}""",
        f""":- prolog_load_context(directory, D), asserta(user:file_search_path(own, D)).
        :- use_module(own(u)). {PRICE}""",
        f""":- forall(member(O, [to]), op(700, xfx, O)). {STEPS}
        price(X, Y) :- X to Y. X to Y :- steps([add(3)], X, Y).""",
        f"""{STEPS} :- if((current_prolog_flag(version, V), V > 1)). {PRICE}
        :- else. price(_, old). :- endif.""",
        f":- F = 'FOLDER/u', use_module(F). {PRICE}",
    ],
)
def test_what_only_loading_can_tell(same, tmp_path, main):
    u = f":- module(u, [steps/3]). {STEPS}"
    result = same(main, "price(X, Y)", "price(1, Y)", u=u, load=True)
    assert "is" in called(result)
    assert set(called(result)) <= {"is", "="}
    (tmp_path / "out").mkdir()
    result.save(tmp_path / "out" / "r.pl")
    assert output("price(1, Y), print(Y)", tmp_path / "out" / "r.pl") == "4"
    try:
        advice = lpe.specialize(tmp_path / "main.pl", "price(X, Y)").explain()
    except lpe.LpeError as error:
        advice = str(error)
    assert "--load" in advice


@pytest.mark.parametrize("load", [False, True])
def test_generated_clauses_are_not_expanded_again(same, load):
    main = """q(X, Y) :- Y is X+1.
        goal_expansion(Y is X+1, Y is X+2).
        p(X, Y) :- q(X, Y)."""
    assert "compile_aux_clauses" in same(main, "p(X, Y)", "p(1, Y)", load=load).residual


def test_a_term_that_a_hook_takes_costs_only_what_it_gives(same):
    main = f"""term_expansion(colour(C), hue(C, bright)). colour(red). {STEPS}
        p(X, Y, H) :- steps([add(1)], X, Y), hue(H, _)."""
    assert called(same(main, "p(X, Y, H)", "p(1, Y, H)")) == ["is", "=", "hue"]


@pytest.mark.parametrize(
    "start",
    [
        ":- initialization(main).",
        ":- initialization(main, main).",
        ":- initialization((main, halt)).",
        ":- catch(main, _, true).",
        ":- initialization(stop). stop :- halt(3).",
    ],
)
def test_loading_does_not_start_the_program(tmp_path, start):
    path, trace = tmp_path / "p.pl", tmp_path / "trace"
    path.write_text(f"{STEPS} {PRICE} main :- tell('{trace}'), told. {start}")
    assert "steps" not in called(lpe.specialize(path, "price(X, Y)", load=True))
    assert not trace.exists()


def test_without_it_no_code_of_the_users_runs(tmp_path):
    run = f"tell('{tmp_path}/trace'), told"
    (tmp_path / "u.pl").write_text(f":- module(u, []). :- {run}.")
    up = "../" * 12
    (tmp_path / "p.pl").write_text(f"""p(X) :- q(X). q(D) :- D.a > 0, csv(_, [], D, _).
        :- use_module(u). :- {run}. :- use_module(library(record)). :- record r(a).
        :- use_module(library('{up}{tmp_path}/u')). :- use_module(swi('{up}{tmp_path}/u')).
        user:goal_expansion(_, _) :- {run}, fail.""")
    lpe.specialize(tmp_path / "p.pl", "p(X)")
    assert not (tmp_path / "trace").exists()


def test_a_syntax_error_has_its_place(tmp_path):
    (tmp_path / "p.pl").write_text("p.\nq :- .")
    with pytest.raises(lpe.LpeError, match=r"p.pl:2:\d+: Syntax error"):
        lpe.load_program(tmp_path / "p.pl", load=True)


def test_a_flag_that_loading_sets_is_seen(same):
    main = ":- atom_concat(prefer_, rationals, F), set_prolog_flag(F, true). p(R) :- R is 1/2."
    assert "prefer_rationals" in same(main, "p(R)", load=True).outcome.kept


def test_a_plain_entry_is_replaced_in_the_text(same):
    text = code(same(f"{STEPS}\n{PRICE}", "price(X, Y)", "price(1, Y)", load=True))
    assert "add(1)" not in text and "wrap_predicate" not in text


def test_a_nonterminal_that_a_library_calls_through_phrase_is_unfolded(same):
    main = """:- use_module(library(dcg/high_order)).
        comma --> ",". e(a) --> "a". v(Ns, Cs) :- phrase(sequence(e, comma, Ns), Cs)."""
    assert "call(comma" not in same(main, "v(Ns, Cs)", "v(Ns, `a,a`)", load=True).residual


@pytest.mark.parametrize(
    "directive", ["catch(use_module(u), _, halt(1))", "main:use_module(u)", "use_module(u), main"]
)
def test_a_directive_that_names_main_or_halt_still_does_the_rest(same, directive):
    main = f":- module(main, [p/1]). main. :- {directive}. p(X) :- last([1, 2], X)."
    same(main, "p(X)", load=True, u=":- module(u, [last/2]). last(_, mine).")


def test_what_a_solver_expands_to_stays_a_call(same):
    result = same(":- use_module(library(clpfd)). p(X) :- X #= 1+Y, Y = 2.", "p(X)", load=True)
    assert "put_attr" not in result.residual


def test_a_file_of_directives_alone_may_call_the_entry(tmp_path):
    (tmp_path / "u.pl").write_text(":- run(b, X), print(X).")
    (tmp_path / "p.pl").write_text("run(a, 1). run(b, 2). :- ensure_loaded(u).")
    lpe.specialize(tmp_path / "p.pl", "run(a, X)", load=True).save(tmp_path / "r.pl")
    assert output("true", tmp_path / "r.pl") == "2"


@pytest.mark.parametrize("start", ["initialization((go, halt))", "go, halt(0)", "( go -> halt )"])
def test_a_script_that_ends_by_halting_is_not_started(tmp_path, start):
    go = f"go :- open('{tmp_path}/ran', write, S), close(S)."
    (tmp_path / "p.pl").write_text(f"p(1). {go} :- {start}.")
    lpe.specialize(tmp_path / "p.pl", "p(X)", load=True)
    assert not (tmp_path / "ran").exists()


def test_an_error_while_loading_is_told(tmp_path):
    (tmp_path / "main.pl").write_text(":- use_module(library(not_installed)). p(1).")
    result = lpe.specialize(tmp_path / "main.pl", "p(X)", load=True)
    assert "library(not_installed)" in result.explain()


def test_one_of_swi_prologs_own_files_has_its_exports(tmp_path):
    path = output("absolute_file_name(library('pairs.pl'), F, [access(read)]), write(F)")
    result = lpe.specialize(path, exports=True, load=True)
    result.save(tmp_path / "r.pl")
    assert result.outcome.kept is None
    assert output("pairs_keys([a-1], Ks), print(Ks)", tmp_path / "r.pl") == "[a]"


@pytest.mark.parametrize("p", ["( string(X) -> R = yes ; R = no )", "q(X, R)"])
def test_a_loaded_module_may_define_a_type_test(same, p):
    m = ":- module(m, [string/1, q/2]). string(a). q(X, R) :- ( string(X) -> R = yes ; R = no )."
    main = f":- use_module(m). p(X, R) :- {p}."
    same(main, "p(X, R)", "p(a, R)", 'p("s", R)', m=m, load=True)


def test_a_warning_about_old_syntax_is_no_syntax_error(same):
    same('p("a\\\n  b").', "p(X)", load=True)

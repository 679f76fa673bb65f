"""A residual in another folder loads as its original does, whatever directives do on the way."""

import pytest

import lpe
from tests.specializing import called, output

ANSWERS = "forall(p(X), print(X))"
BESIDE = "directory_file_path(D, 'data.txt', P), read_file_to_terms(P, X, [])"


@pytest.fixture
def moved(tmp_path):
    """Specialises `p(X)`, saves the residual elsewhere, and gives what both programs print."""

    def answers(main, query=ANSWERS, load=False, **files):
        quiet = "message_hook(_, warning, _)."  # Of predicates that are defined again.
        for name, text in {"main": main, "quiet": quiet, **files}.items():
            (tmp_path / f"{name}.pl").write_text(text)
        (tmp_path / "data.txt").write_text("1.")
        (tmp_path / "out").mkdir()
        lpe.specialize(tmp_path / "main.pl", "p(X)", load=load).save(tmp_path / "out" / "r.pl")
        old, new = (
            output(f"consult('{file}'), {query}", "quiet.pl", cwd=tmp_path)
            for file in ("main.pl", "out/r.pl")
        )
        assert old == new, (tmp_path / "out" / "r.pl").read_text()
        return old

    return answers


@pytest.mark.parametrize(
    "start",
    [
        ":- maplist(retractall, [s(_)]).",
        "reset(Name) :- functor(H, Name, 1), retractall(H). :- reset(s).",
        "reset :- forall(member(H, [s(_), t(_)]), retractall(H)). :- reset.",
    ],
)
def test_a_predicate_that_a_directive_creates_is_dynamic(moved, start):
    assert moved(f"{start} s(1). p(X) :- s(X).", f"assertz(s(2)), {ANSWERS}") == "12"


def test_a_directive_that_asserts_other_things_costs_nothing(same):
    main = ":- dynamic d/1. add(X) :- assertz(d(X)). :- add(1). s(1). p(X) :- s(X), d(X)."
    assert "s" not in called(same(main, "p(X)"))


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (":- discontiguous s/1. :- ensure_loaded(a). s(0).", "10"),
        (":- consult(a). :- consult(b). :- consult(a).", "1"),
        ("s(0). :- consult(a).", "1"),
    ],
)
def test_clauses_in_several_files(moved, main, expected):
    assert moved(f"{main} p(X) :- s(X).", a="s(1).", b="s(2).") == expected


@pytest.mark.parametrize(
    "export", [":- maplist(export, [last/2]).", "all :- P = last/2, export(P). :- all."]
)
def test_an_export_that_is_computed_hides_a_library_predicate(moved, export):
    m = f":- module(m, []). last([X|_], X). {export}"
    assert moved(":- use_module(m). p(X) :- last([1, 2], X).", m=m) == "1"


def test_a_change_of_imports_is_given_as_the_reason(same):
    main = ":- use_module(m, []). :- import(m:last/2). p(X) :- last([1, 2], X)."
    assert "imports" in same(main, "p(X)", m=":- module(m, [last/2]). last(_, m).").outcome.kept


@pytest.mark.parametrize("load", [False, True])
@pytest.mark.parametrize(
    "main",
    [
        f"p(X) :- source_file(p(_), F), file_directory_name(F, D), {BESIDE}.",
        f""":- module(main, [p/1]).
        p(X) :- module_property(main, file(F)), file_directory_name(F, D), {BESIDE}.""",
        f""":- dynamic p/1. :- initialization(fill).
        fill :- source_file(fill, F), file_directory_name(F, D), {BESIDE}, assertz(p(X)).""",
        f"""term_expansion(here, here(D)) :- prolog_load_context(directory, D).
        here. p(X) :- here(D), {BESIDE}.""",
        f""":- if((prolog_load_context(directory, D), catch(({BESIDE}), _, fail), X = [_])).
        s([1]). :- else. s(none). :- endif. p(X) :- s(X).""",
    ],
)
def test_data_is_found_beside_the_original(moved, main, load):
    assert moved(main, load=load) == "[1]"


def test_a_file_that_lists_its_own_predicates_finds_them(moved):
    assert moved("p(X) :- source_file(q(_), F), source_file(q(X), F), X = 1. q(2).") == "1"

"""`%load_ext lpe` in a Python kernel."""

import pytest


@pytest.fixture(scope="module")
def shared_python(start):
    notebook = start("python3")
    notebook.run("%load_ext lpe")
    return notebook


@pytest.fixture
def python(shared_python):
    shared_python.run("%forget all")
    return shared_python


def test_cells_make_one_program_and_a_result_is_a_value(python):
    python.run("%%prolog\nfirst(X) :-\n    item(X),\n!.")
    assert python.run("%%prolog\nitem(a). item(b).\n?- first(X).").out.endswith("X = a.\n")
    python.run("result = %specialize first(X)")
    assert python.run("print(result.check(generated=20, timed=False).same)").out == "True\n"


def test_a_named_program_is_a_variable_and_stands_apart(python):
    python.run("%%prolog one\np(1).", "a")
    python.run("%%prolog two\np(2).")
    python.run("%%prolog one\nq(1).")
    assert python.run("print(list(one.predicates))").out == "[('p', 1), ('q', 1)]\n"
    assert "2" in python.run("%specialize -p two p(X)").text.splitlines()[-1]
    assert "1" in python.run("%specialize p(X)").text.splitlines()[-1]


def test_a_variable_follows_its_cells(python):
    python.run("%%prolog one\np(1).", "a")
    count = python.run("%%prolog one\nq(1).", "b").count
    python.run("%%prolog one\ns(1).", "d")
    python.run("%%prolog one\nr(1).", "c")
    python.run("%%prolog two\np(1).", "a")
    python.run("now_python = True", "d")
    python.run(f"%forget {count}")
    assert python.run("print(list(one.predicates))").out == "[('r', 1)]\n"


def test_results_belong_to_their_program_and_name_it(python):
    python.run("%%prolog one\np(1).\nonly_one(a).\n%specialize p(X)")
    python.run("%%prolog two\np(2).\n%specialize p(X)")
    result = python.run("%%prolog one\n%residual p(X)")
    assert (python.now(result), result.out) == ("% For p(X), in program one.", "X = 1.\n")
    assert python.run("%residual -p two p(X)").out == "X = 2.\n"
    assert "three has not been specialised" in python.attempt("%%prolog three\n%check").error
    assert python.now(python.run("%specialize only_one(X)")).endswith("in program one.")
    python.run("%specialize -p two p(X)")
    assert python.run("%residual only_one(X)").out == "X = a.\n"
    assert python.complete("%%prolog one\n?- only_o") == ["%%prolog one\n?- only_one"]
    assert python.complete("%%prolog two\n?- only_o") == []
    assert python.complete("%specialize -p two only_o") == []


def test_python_values_are_not_put_into_prolog(python):
    python.run("X = 'from Python'")
    python.run("%%prolog\np(T, T).")
    assert "{X}" in python.run("%specialize p({X} + '$X', T)").text
    assert "from Python" not in python.run("%specialize p({X} + '$X', T)").text


def test_a_program_and_a_whistle_from_python(python):
    python.run(
        "import lpe\nrev = lpe.parse_program('r([], A, A). r([X|T], A, R) :- r(T, [X|A], R).')"
    )
    python.run("def mine(goal):\n    return goal.previous and 'I said so'")
    python.run("%specialize -p rev -s mine r(L, [], R)")
    assert "I said so" in python.run("%explain").out


def test_errors_count_the_first_line_and_have_no_traceback(python):
    result = python.attempt("%%prolog\np(1).\np(2) p.")
    assert result.error.startswith(f"error: In[{result.count}]:3:6: syntax error")
    assert "no Python variable" in python.attempt("%%prolog my-program\np(1).").error
    assert python.attempt("%specialize nothing(X)").error.startswith("error: the program does not")


def test_an_interrupt(python):
    python.run("%%prolog\nloop :- loop.\np(1).")
    assert "interrupt" in python.interrupt("%%prolog\n?- STARTED, loop.").error
    assert python.run("%%prolog\n?- p(X).").out == "X = 1.\n"


def test_completion_is_for_prolog_only_in_prolog(python):
    python.run("%%prolog\nancestor_of(a, b).")
    assert python.complete("%%prolog\n?- ancestor_") == ["%%prolog\n?- ancestor_of"]
    assert python.complete("%specialize ancestor_") == ["%specialize ancestor_of"]
    assert python.complete("ancestor_") == []
    assert python.complete("isinst") == ["isinstance"]


def test_specialising_needs_no_swi_prolog(start):
    python = start("python3")
    python.run("import os\nos.environ.update(LIBSWIPL_PATH='none.so', SWI_HOME_DIR='none')")
    python.run("%load_ext lpe")
    assert "cannot start SWI-Prolog" in python.run("%%prolog\np(one).").warnings
    assert "one" in python.run("%specialize p(X)").text
    assert "cannot start SWI-Prolog" in python.attempt("%%prolog\n?- p(X).").error


def test_a_blank_cell_changes_nothing_whatever_ran_before(python):
    python.run("%%prolog\nstays(1).", "blanked")
    python.run("pass")
    python.run(" ", "blanked")
    assert python.run("%%prolog\n?- stays(X).").out == "X = 1.\n"

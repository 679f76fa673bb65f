"""Clauses, queries and errors in the `lpe` kernel."""

import time

import psutil
import pytest

APPEND = "app([], L, L).\napp([H|T], L, [H|R]) :- app(T, L, R)."


def test_a_lone_fact_is_a_clause(prolog):
    assert prolog.run("colour(red).").out == "% defined colour/1\n"
    assert prolog.run("?- colour(X).").out == "X = red.\n"


def test_answers_are_shown_as_at_the_top_level(prolog):
    result = prolog.run(f"{APPEND}\n?- app(X, Y, [a]).\n?- app([a], [], []).\n?- dif(X, a)")
    assert result.out.splitlines()[1:] == [
        "X = [], Y = [a] ;",
        "X = [a], Y = [].",
        "false.",
        "dif(X, a).",
    ]


def test_answers_are_bounded(prolog):
    assert prolog.run("?- between(1, inf, X).").out.count("X = ") == 10
    result = prolog.run("%answers 2\n?- between(1, inf, X).\n%answers 10")
    assert result.out.startswith("X = 1 ;\nX = 2 ;\n% stopped after 2")


def test_large_answers_and_output_are_cut(prolog):
    for cell in None, "":
        result = prolog.run("?- numlist(1, 300000, L), print(L).", cell)
        text = result.out + prolog.now(result)
        assert len(text) < 45_000 and len(result.places) == (cell is None)
        assert text.startswith("[1,2,3") and ",300000]" in text and "L = [1, 2, 3" in text


def test_output_comes_as_it_is_written_and_input_is_asked_for(prolog):
    request = prolog.send("?- write('Two é: '), read(X), read(Y), read(Z).", allow_stdin=True)
    while (message := prolog.client.get_iopub_msg(timeout=120))["msg_type"] != "stream":
        pass
    assert message["content"]["text"].startswith("Two é: ")
    for line in "f(", "'é'). b.", "\x04":
        prolog.client.get_stdin_msg(timeout=120)
        prolog.client.input(line)
    assert prolog.receive(request).out.endswith("X = f(é), Y = b, Z = end_of_file.\n")
    assert prolog.run("?- read(X).").out == "X = end_of_file.\n"


def test_an_interrupt_ends_a_wait_for_input(prolog):
    prolog.run("?- assertz(kept).")
    request = prolog.send("?- read(X).", allow_stdin=True)
    prolog.client.get_stdin_msg(timeout=120)
    prolog.manager.interrupt_kernel()
    assert "ended by an interrupt" in prolog.receive(request).error
    assert prolog.run("?- kept.").out == "true.\n"


def test_ports_and_output_keep_their_order(prolog):
    lines = prolog.run("p :- writeln(hello).\n?- trace, p.").out.splitlines()[1:]
    assert [line.split()[0] for line in lines] == [
        "Call:",
        "Call:",
        "hello",
        "Exit:",
        "Exit:",
        "true.",
    ]


def test_an_answer_starts_on_its_own_line(prolog):
    result = prolog.run("?- write(out), write(user_error, err).")
    assert (result.out, result.warnings) == ("out\ntrue.\n", "err\n")


def test_true_is_a_query(prolog):
    assert prolog.run("?- true.").out == "true.\n"


def test_history_is_prolog_and_a_silent_request_leaves_no_trace(prolog):
    count = prolog.run("?- X = 1.").count
    quiet = prolog.run("p(1).\n?- p(X).\n%program", silent=True)
    assert (quiet.count, quiet.out, quiet.shown, quiet.places) == (count, "", [], [])
    assert not prolog.receive(prolog.send("?- nothing.", silent=True), silently_fails=True).error
    for raw in True, False:
        asked = prolog.client.history(raw=raw, hist_access_type="tail", n=1)
        assert prolog.reply(asked)["history"][0][2] == "?- X = 1."
    assert prolog.run("?- p(X).").out == "X = 1.\n"


def test_text_that_ipython_would_take_for_its_own(prolog):
    cell = "%time is a comment\nfirst(X, '{x} $HOME \\\\ \"é\"') :-\n    member(X, [a, b]),\n!.\n"
    prolog.run(cell)
    assert prolog.run("?- first(X, Y).").out == "X = a, Y = '{x} $HOME \\\\ \"é\"'.\n"


def test_running_a_cell_again_replaces_all_its_clauses(prolog):
    prolog.run("p(1). p(2). q(1).", "a")
    prolog.run("p(3).", "a")
    assert prolog.run("?- p(X).").out == "X = 3.\n"
    assert "Unknown procedure: q/1" in prolog.attempt("?- q(X).").error


def test_the_cell_that_ran_last_defines_a_predicate(prolog):
    first = prolog.run("p(1).\nq(1).", "a")
    assert f"replaces p/1 of In[{first.count}]" in prolog.run("p(2).", "b").out
    assert prolog.run("?- p(X), q(Y).").out == "X = 2, Y = 1.\n"
    last = prolog.run("p(1).\nq(1).", "a").count
    assert prolog.run("?- p(X).").out == "X = 1.\n"
    other = f"In[{first.count + 1}]"
    listed = prolog.run("%cells").out.split()
    assert listed == [f"In[{last}]", "p/1,", "q/1", other, "(all", "replaced)"]
    said = prolog.run(f"%forget In[{last}].").out
    assert said == f"% this brings back p/1 of {other}\n% no longer defined: q/1\n"
    assert prolog.run("?- p(X).").out == "X = 2.\n"
    assert "%cells lists" in prolog.attempt(f"%forget {last}").error


def test_a_cell_that_is_said_to_be_deleted_may_be_on_screen(prolog):
    """After a cut and a paste, Run All names the cell as deleted in every request."""
    prolog.run("p(1).", "a", metadata={"deletedCells": ["a"]})
    assert prolog.run("?- p(X).", metadata={"deletedCells": ["a"]}).out == "X = 1.\n"


def test_colab_names_its_cells_in_another_way(prolog):
    prolog.run("p(1).", "", metadata={"colab": {"cell_id": "c"}})
    assert (
        "no longer defined: p/1"
        in prolog.run("q(1).", "", metadata={"colab": {"cell_id": "c"}}).out
    )


@pytest.mark.parametrize(
    ("query", "cell", "answer"),
    [
        (
            "maplist([X, X]>>atom(X), [a], _)",
            "shift(D, A, B) :- maplist([X, Y]>>(Y is X + D), A, B).\n?- shift(10, [1], L).",
            "L = [11].",
        ),
        ("set_prolog_flag(double_quotes, codes), atom(a)", 'p("a").\n?- p(X).', 'X = "a".'),
        ("assertz(p(1))", "p(2).\n?- p(X), \\+ predicate_property(p(_), dynamic).", "X = 2."),
    ],
)
def test_a_cell_means_the_same_whatever_was_asked_before(prolog, query, cell, answer):
    prolog.run(f"first.\n?- {query}.")
    assert prolog.run(cell).out.splitlines()[1:] == [answer]


def test_a_query_with_a_lambda_does_not_cost_a_plain_cell_the_state(prolog):
    prolog.run(":- dynamic n/1.\n?- maplist([X]>>assertz(n(X)), [1]).")
    plain = ":- table t/0.\nt.\ng --> [a], g, {t}.\ns(1), t => true.\nm(X) :- maplist(n, [X]).\n"
    assert prolog.run(f"{plain}?- m(X).").out.endswith("X = 1.\n")
    assert prolog.run("?- D = 1, maplist([X, Y]>>(Y is X + D), [1], L).").out == "D = 1, L = [2].\n"


def test_a_console_has_no_cell_identities(start):
    console = start("lpe")
    for text in ("p(1).", "q(1).", "p(2)."):
        console.run(text, "")
    assert console.run("?- p(X), q(Y).", "").out == "X = 2, Y = 1.\n"


def test_a_discontiguous_predicate_spans_cells_in_their_order(prolog):
    prolog.run(":- discontiguous p/1.\np(1).", "a")
    prolog.run("p(2).", "b")
    prolog.run(":- discontiguous p/1.\np(0).", "a")
    assert prolog.run("?- p(X).").out == "X = 0 ;\nX = 2.\n"


def test_a_new_cell_keeps_what_was_asserted_and_repeats_no_directive(prolog):
    assert "hello" in prolog.run(":- dynamic n/1.\nn(0).\n:- writeln(hello).").out
    prolog.run("?- retract(n(0)), assertz(n(1)).")
    assert prolog.run("m(X) :- n(X).\n?- m(X).").out == "% defined m/1\nX = 1.\n"


def test_a_library_predicate_can_be_defined_after_it_was_used(prolog):
    prolog.run("?- last([a], X).")
    assert prolog.run("last(_, mine).\n?- last([a], X).").out.endswith("X = mine.\n")


def test_operators_flags_and_grammars_reach_later_cells(prolog):
    prolog.run("?- op(700, xfx, likes).")
    prolog.run(":- set_prolog_flag(double_quotes, chars).")
    prolog.run('ann likes "ab".\nword --> "ab".')
    result = prolog.run('?- ann likes X, phrase(word, X), X = "ab".')
    assert result.out == "X = [a, b].\n"


def test_a_cell_can_use_the_operators_of_one_that_was_added_later(prolog):
    prolog.run("likes(a, b).", "facts")
    prolog.run(":- op(700, xfx, likes).")
    assert prolog.run("a likes c.\n?- a likes X.", "facts").out.endswith("X = c.\n")


def test_a_consulted_file_is_part_of_the_program(prolog):
    (prolog.folder / "kin.pl").write_text(":- op(700, xfx, knows).\nann knows bob.\n")
    assert prolog.run("?- [kin].\n?- ann knows X.").out == "X = bob.\n"
    result = prolog.run("%specialize ann knows X")
    assert "bob" in result.text
    (prolog.folder / "kin.pl").write_text(":- op(700, xfx, knows).\nann knows cy.\n")
    assert "a change to kin.pl" in prolog.run("?- make.").out
    assert "Out of date" in prolog.now(result)
    assert prolog.run("?- ann knows X.\n%residual ann knows X").out == "X = cy.\n" * 2


def test_the_end_of_a_pasted_file_ends_only_its_cell(prolog):
    prolog.run("p(1).\nend_of_file.\nnot Prolog at all", "a")
    prolog.run("q(1).")
    prolog.run("p(2).\nend_of_file.", "a")
    assert prolog.run("?- p(X), q(Y).").out == "X = 2, Y = 1.\n"


def test_unit_tests_in_two_cells_do_not_replace_each_other(prolog):
    for unit in "ab":
        test = f"test(t) :- make_directory(ran_{unit})."
        prolog.run(f":- begin_tests({unit}).\n{test}\n:- end_tests({unit}).")
    prolog.run("?- run_tests.")
    assert sorted(path.name for path in prolog.folder.glob("ran_*")) == ["ran_a", "ran_b"]


def test_what_cannot_be_specialised_can_still_be_run(prolog):
    prolog.run("term_expansion(one, p(1)).\none.")
    assert prolog.run("?- p(X).").out == "X = 1.\n"
    assert "expansion" in prolog.run("%specialize p(X)").shown[0]["text/plain"].split("\n")[0]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("p(2).\nq(X) :- p(X) p(X).", ":2:14: syntax error"),
        ("p(2).\nq(X)", ":2:5: syntax error: this clause has no full stop"),
        ("p(2).\nq(X), r(X).", ":2:1: this is no clause"),
        ("p(2).\n\natom(x).", ":3: No permission to modify static procedure `atom/1'"),
        ("p(2).\n:- X is foo + 1, print(X).", ":2: "),
        ("p(2).\n:- halt(3).", ": loading was ended by halt(3)"),
        ("p(2).\n:- if(fail).", ":2:1: this `:- if` must be closed"),
        ("%specialise p(X)", ":1:1: this is a comment; did you mean %specialize"),
        (":- module(m, []).\np(2).", ": all cells are one file"),
    ],
)
def test_a_bad_cell_names_its_place_and_changes_nothing(prolog, cell, message):
    prolog.run("other(1).\n\n\nother(2).")
    prolog.run("p(1).", "a")
    result = prolog.attempt(cell, "a")
    assert result.error.startswith(f"error: In[{result.count}]{message}")
    assert str(prolog.folder) not in result.error + result.warnings
    assert prolog.run("?- p(X).").out == "X = 1.\n"


def test_a_warning_has_its_place_and_is_given_once(prolog):
    prolog.run("p(1).", "a")
    result = prolog.run("q(1).\nq(Lonely).")
    assert f"In[{result.count}]:2: Singleton variables: [Lonely]" in result.warnings
    assert prolog.run("p(2).", "a").warnings == ""


def test_an_exception_comes_after_the_answers_and_output_before_it(prolog):
    result = prolog.attempt("\n?- member(X, [1, 0]), print(X), Y is 1 / X.")
    assert result.out == "10\nX = Y, Y = 1 ;\n"
    assert result.error.startswith(f"error: In[{result.count}]:2: ")
    assert "zero_divisor" in result.error


@pytest.mark.parametrize(
    "cell",
    [
        "?- STARTED, loop.",
        "?- catch((STARTED, loop), _, true).",
        "?- STARTED, stubborn.",
        "extra(1).\n:- STARTED, loop.",
    ],
)
def test_an_interrupt_keeps_the_program(prolog, cell):
    prolog.run("loop :- loop.\nstubborn :- catch(loop, _, true), stubborn.")
    prolog.run("p(1).")
    assert "interrupt" in prolog.interrupt(cell).error
    assert prolog.run("?- p(X).").out == "X = 1.\n"


def test_abort_ends_only_the_query(prolog):
    result = prolog.attempt("?- assertz(kept), writeln(before), catch(abort, _, true).")
    assert result.error == f"error: In[{result.count}]:1: ended by abort/0"
    assert (result.out, result.warnings) == ("before\n", "")
    assert prolog.run("?- kept.").out == "true.\n"
    result = prolog.attempt(":- abort.")
    assert "loading was ended" in result.error and not result.warnings


def test_halt_keeps_the_program(prolog):
    prolog.run("p(1).")
    prolog.run("q(2).")
    assert "halt(0)" in prolog.attempt("?- halt.").error
    assert prolog.run("?- p(X), q(Y).").out == "X = 1, Y = 2.\n"


def test_a_process_that_is_killed_between_cells_loses_no_cell(prolog):
    prolog.run("p(1).")
    prolog.run("q(2).")
    (worker,) = psutil.Process(prolog.manager.provisioner.pid).children()
    worker.kill()
    while worker.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    assert prolog.run("?- p(X), q(Y).").out == "X = 1, Y = 2.\n"


def test_completion(prolog):
    prolog.run("ancestor_of(a, b).")
    assert prolog.complete("?- true, ancestor_") == ["?- true, ancestor_of"]
    assert "?- atom_length" in prolog.complete("?- atom_l")
    assert prolog.complete("p(Total) :- q(To") == ["p(Total) :- q(Total"]
    assert prolog.complete("%spe") == ["%specialize"]
    assert prolog.complete("%specialize -s well-") == ["%specialize -s well-founded"]
    assert prolog.complete("%specialize --fa") == ["%specialize --fallback"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("?- app(", APPEND),
        ("?- sum_list", "in library(lists)"),
        ("%specialize", "--strategy"),
        ("?- app([a, ')'|Xs], f(1), Y", APPEND),
        ("?- app(X, ", "% From In["),
    ],
)
def test_inspection(prolog, code, text):
    prolog.run(APPEND)
    assert text in prolog.client.inspect(code, reply=True)["content"]["data"]["text/plain"]


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("?- p(X).", "complete"),
        ("?- p(X),", "incomplete"),
        ("p(1).", "incomplete"),
        ("p(1).\np(2).\n", "complete"),
        ("%check", "complete"),
    ],
)
def test_when_a_console_runs_its_input(prolog, code, status):
    assert prolog.reply(prolog.client.is_complete(code))["status"] == status


def test_a_restart_leaves_no_process(start):
    notebook = start("lpe")
    notebook.run("p(1).\n?- p(X).")
    children = psutil.Process(notebook.manager.provisioner.pid).children(recursive=True)
    assert children
    notebook.manager.restart_kernel(now=True)
    _, left = psutil.wait_procs(children, timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)

"""The short commands, in the `lpe` kernel."""

import pytest

from lpe.jupyter.commands import COMMANDS

POWER = """power(_, 0, 1).
power(X, N, P) :- N > 0, M is N - 1, power(X, M, Q), P is X * Q.
"""
REVERSE = "rev([], A, A).\nrev([X|Xs], A, R) :- rev(Xs, [X|A], R).\n"
WIDGET = "application/vnd.jupyter.widget-view+json"


def test_specialise_run_and_check(prolog):
    residual = prolog.run(f"{POWER}%specialize power(X, 3, P).").shown[0]
    assert "power(X, 3, P)" in residual["text/plain"]
    assert "N-1" not in residual["text/plain"]
    assert "text/html" in residual
    assert prolog.run("%residual power(2, 3, P)").out == "P = 8.\n"
    assert "No rule matches" in prolog.attempt("%residual power(2, 4, P)").error
    report = prolog.run("%check power(2, 3, P)").text
    assert report.startswith("same")
    assert "1 given" in report


def test_a_pure_specialisation_has_stages_and_a_slice(prolog):
    assert "=>" not in prolog.run(f"{POWER}{REVERSE}%specialize --pure rev([a|L], [], R)").text
    assert "rev([a|L], [], R)  % node 0" in prolog.run("%stages atoms").text
    assert "Closedness" in prolog.run("%stages").shown[0]["text/html"]
    assert prolog.run("%slice").out.strip() == REVERSE.strip()
    assert prolog.run("%check rev([a, b], [], R)").text.startswith("same: the sets")


def test_an_axis_is_an_option(prolog):
    prolog.run("m(X, [X|_]). m(X, [_|T]) :- m(X, T).\nboth(X, L) :- m(X, L), m(X, [a]).")
    for rule, selected in ("leftmost", "«m(X, L)»"), ("determinate", "«m(X, [a])»"):
        prolog.run(f"%specialize --select {rule} both(X, L)")
        assert selected in prolog.run("%stages trees").text.splitlines()[4]


def test_options_come_first_and_the_goal_is_taken_as_it_is(prolog):
    prolog.run("p(X, Y, X-Y).")
    command = """%specialize --fallback --assume 'ground(Y), atom(Y)' -o "a b.pl" """
    result = prolog.run(command + """p('it''s --fallback "$HOME" {x} \\\\', Y, Z)""")
    assert (prolog.folder / "a b.pl").read_text() == result.text
    answer = prolog.run("""%residual p('it''s --fallback "$HOME" {x} \\\\', 1, Z), p(a, b, W)""")
    assert answer.out == """Z = 'it\\'s --fallback "$HOME" {x} \\\\'-1, W = a-b.\n"""


def test_commands_follow_a_changed_program(prolog):
    prolog.run("p(old).", "a")
    prolog.run("%specialize p(X)")
    prolog.run("p(new).", "a")
    assert prolog.run("%residual p(X)").out == "X = new.\n"


def test_a_result_is_marked_once_its_program_changes(prolog):
    prolog.run("p(X) :- q(X).\np(X) :- later(X).\nq(1).", "a")
    result = prolog.run("%specialize p(X).")
    for cell, key, current in [
        ("unrelated(1).", "b", True),
        ("p(X) :- q(X).\np(X) :- later(X).\nq(1). % The same.", "a", True),
        ("q(2).", "b", False),
        ("?- true.", "b", True),
        ("later(1).", "b", False),
    ]:
        prolog.run(cell, key)
        assert prolog.now(result).startswith("% For p(X), in the program.")
        assert ("Out of date" not in prolog.now(result)) == current


def test_load_specialises_what_the_macros_give(prolog):
    prolog.run("goal_expansion(twice(X, Y), Y is 2 * X).\np(X, Y) :- twice(X, Y).")
    assert "Y = 6" not in prolog.run("%specialize p(3, Y)").text
    assert "Y = 6" in prolog.run("%specialize --load p(3, Y)").text
    assert prolog.run("%residual p(3, Y)").out == "Y = 6.\n"
    assert prolog.run("%check").text.startswith("same")
    result = prolog.run(f"{REVERSE}%specialize --load rev(L, [], R)\n%explain")
    assert f"In[{result.count}]:2: a goal was generalised" in result.out


def test_a_full_stop_may_end_a_command(prolog):
    prolog.run(f"{POWER}%specialize power(X, 3, P).\n%explain.\n%answers 10.\n%tree --node 0.")


def test_a_misspelt_command_beside_a_query_is_caught(prolog):
    result = prolog.run("p(1).\n?- p(X).\n%specialise p(X)")
    assert f"In[{result.count}]:3:1: this is a comment; did you mean %specialize" in result.warnings


def test_comments_are_not_commands(prolog):
    cell = (
        "%check that it is one\np(1).\n/*\n%check\n*/\n% check\n%check: it works\n?- p(X). %check\n"
    )
    result = prolog.run(cell + "?- X = '\n%check', fail.")
    assert (result.out, result.shown) == ("% defined p/1\nX = 1.\nfalse.\n", [])


def test_an_explanation_points_into_the_cell(prolog):
    prolog.run(POWER)
    count = prolog.run(REVERSE).count
    prolog.run("%specialize -s classic rev(Xs, [], R)")
    assert prolog.run("%explain").out.startswith(f"In[{count}]:2: a goal was generalised")


def test_a_cell_with_an_expansion_hook_is_specialised(prolog):
    prolog.run(POWER)
    prolog.run("goal_expansion(a, b).")
    assert "P is X*(X*1)" in prolog.run("%specialize power(X, 2, P)").shown[0]["text/plain"]


def test_the_program_is_shown_without_queries_or_replaced_clauses(prolog):
    prolog.run("% About p.\np(1).\nq(1).\n?- p(X).\nr(1).\n%answers 10")
    prolog.run("q(2).")
    assert prolog.run("%program").text == "% About p.\np(1).\nr(1).\n\nq(2).\n"


def test_trees(prolog):
    prolog.run(f"{REVERSE}%specialize -s classic rev(Xs, [], R)")
    pictures = prolog.run("%tree -o t.dot rev([a], [], R)\n%tree\n%tree --node 1").shown
    titles = ["SLD tree of rev([a], [], R)", "Global tree", "Local tree of node 1"]
    for picture, title in zip(pictures, titles, strict=True):
        assert title in picture["text/plain"]
        assert "image/png" in picture
    assert "digraph" in (prolog.folder / "t.dot").read_text()


@pytest.mark.parametrize("command", ["tree --explore", "workbench", "manual", "compare -s size"])
def test_widgets(prolog, command):
    assert WIDGET in prolog.run(f"{REVERSE}%{command} rev(Xs, [], R)").shown[-1]


def test_grading(prolog):
    prolog.run(f"{POWER}%specialize power(X, 3, P)")
    ranking = prolog.run("%grade -s minimal -s classic power(2, 3, P)").shown[-1]["text/plain"]
    rows = {line.split()[0]: line for line in ranking.splitlines()[1:]}
    assert sorted(rows) == ["classic", "minimal"]
    assert "1/1" in rows["classic"]
    assert "1/1" in prolog.run("%grade -s classic --suite power").shown[-1]["text/plain"]


def test_help(prolog):
    listed = prolog.run("%help").out
    assert [name for name in COMMANDS if f"%{name}" not in listed] == []
    assert "--assume" in prolog.run("%specialize --help").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("%specialize", "Missing argument 'GOAL'"),
        ("%specialize --fast power(X, 3, P)", "No such option"),
        ("%specialize -s nonsense power(X, 3, P)", "there is no strategy nonsense"),
        ("%specialize -p other power(X, 3, P)", "there is no program named other"),
        ("%specialize powr(X, 3, P)", "did you mean power/3"),
        ("%specialize power(X, 3", "syntax error"),
        ("%specialize -o missing/out.pl power(X, 3, P)", "cannot write missing/out.pl"),
        ("%specialize power(X, 3, P)\n%grade power(2, 4, P)", "not an instance"),
        ("%tree --node 0 power(X, 3, P)", "not both"),
        ("%answers 0", "not in the range"),
    ],
)
def test_bad_commands(prolog, command, message):
    prolog.run(POWER)
    result = prolog.attempt(command)
    assert result.error.startswith(f"error: In[{result.count}]:")
    assert message in result.error


def test_the_residual_is_not_saved_over_the_strategy(prolog):
    script, text = prolog.folder / "precious.py", "def always(earlier, later): return True\n"
    script.write_text(text)
    prolog.run(POWER)
    result = prolog.attempt("%specialize -s precious.py:always -o precious.py power(X, 3, P)")
    assert "would overwrite the input" in result.error
    assert script.read_text() == text


def test_a_failed_specialisation_leaves_no_stale_residual(prolog):
    prolog.run(f"{POWER}%specialize power(X, 3, P)")
    assert prolog.attempt("%specialize power(X, 4").error
    assert "run %specialize GOAL first" in prolog.attempt("%check").error

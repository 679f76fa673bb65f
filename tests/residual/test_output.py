"""Neighbouring goals that write become one, and write the same."""

import pytest

from tests.specializing import called, code, residual

JOINED = {
    "write(a), put_char(b), put_code(0'c), tab(2), write(-1), nl": r"write('abc  -1\n')",
    "write(X), write(a), nl": r"write(X), write('a\n')",
    'write("n: "), write(X), writeln(~)': "format('n: ~w~~~n', [X])",
    'format("~w, ", [X]), format("~w~~", [f(X)]), format(z)': "format('~w, ~w~~z', [X, f(X)])",
    "write(:-), write({}), write([]), write(1.5)": "format(':-{}~w~w', [[], 1.5])",
    "write(X, a), nl(X), writeln(X, b)": r"write(X, 'a\nb\n')",
}
KEPT = [
    'write(a), format("~a", [X])',
    'write(a), format("~d", [X])',
    'write(a), format("~w~t~8|", [X]), nl',
    'write(a), format("~w", X)',
    'write(a), format("~w ~w", [X])',
    "write(a), put_char(X)",
    "write(a), put_char(bc)",
    "write(a), put_char(é)",
    "write(a), tab(X)",
    "write(a), write(user_output, b)",
    "write(X, a), write(X, f(X)), nl(X)",
    'format(X, "a", []), format(X, "b", [])',
]
QUERIES = "p(a)", "p(- 1)", "p('$VAR'(1))", "p([a])", "p(user_output)", "p(atom(A))"


@pytest.mark.parametrize("body", JOINED)
def test_output_is_joined(body):
    result = residual(f"p(X) :- q(X).  q(X) :- {body}.", "p(X)", *QUERIES)
    assert result.residual.replace("\n    ", " ").endswith(f":- {JOINED[body]}.\n")


@pytest.mark.parametrize("body", KEPT)
def test_a_goal_that_may_raise_or_writes_elsewhere_stays(body):
    result = residual(f"p(X) :- q(X).  q(X) :- {body}.", "p(X)", *QUERIES)
    assert len(called(result)) == body.count("), ") + 1


def test_the_programs_own_predicates_are_not_output():
    text = ":- dynamic writeln/1.  writeln(_).  p(X) :- q(X).  q(X) :- write(X), nl, writeln(a)."
    assert called(residual(text, "p(X)", "p(a)")) == ["write", "nl", "writeln"]


@pytest.mark.parametrize("concat", ["atom_concat", "string_concat"])
def test_known_pieces_are_appended_at_once(concat):
    text = 'p(X, R) :- foldl(add, [a, 1, "b", X, c, d], X, R).'
    text += f" add(P, S, T) :- {concat}(S, P, T)."
    queries = "p(x, R)", "p(1.5, R)", "p(X, xa1bxcd)", "p(f(x), R)", "p(x, xa1bxcd)"
    assert "a1b" in code(residual(text, "p(X, R)", *queries))


def test_a_text_that_is_used_again_is_still_made():
    text = "p(X, T, R) :- atom_concat(X, a, S), atom_concat(S, b, U), T = S, R = U."
    residual(text, "p(X, T, R)", "p(x, T, R)")


def test_known_neighbours_in_a_list_are_joined():
    text = "p(X, R) :- atomic_list_concat([<, p, >, X, 1, 2.0, [], a], R)."
    assert "'<p>'" in code(residual(text, "p(X, R)", "p(x, R)", "p(X, R)", "p(f(x), R)"))

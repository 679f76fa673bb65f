import pytest

import lpe
from lpe.program.analysis.effects import Effects, Purity
from lpe.program.database import Database
from lpe.syntax import read_term

PROGRAM = """
:- dynamic seen/1.
even(z).
even(s(X)) :- odd(X).
odd(s(X)) :- ( X = z ; even(X) ).
sign(X, S) :- X > 0, !, S = plus.
loud(X) :- noisy(X).
noisy(X) :- ( loud(X) ; write(X) ).
"""


@pytest.mark.parametrize(
    ("goal", "logical", "pure", "repeatable", "updated"),
    [
        ("odd(X), even(Y)", True, True, True, []),
        ("sign(X, S)", False, True, True, []),
        ("findall(X, even(X), Xs)", False, True, True, []),
        ("maplist(sign, Xs, Ys)", False, True, True, []),
        ("catch(even(X), _, true)", False, False, True, []),
        ("limit(2, even(X))", False, False, True, []),
        ("X is random(6)", False, True, False, []),
        ("loud(X)", False, False, False, []),
        ("forall(even(X), noisy(X))", False, False, False, []),
        ("retract(seen(X))", False, False, False, [("seen", 1)]),
        ("assertz(X)", False, False, False, None),
        ("shell(X)", False, False, False, None),
    ],
)
def test_what_a_goal_may_do(goal, logical, pure, repeatable, updated):
    database, term = Database(lpe.parse_program(PROGRAM)), read_term(goal)
    effects = Effects(database)
    effects.add([term])
    assert Purity(database).is_logical(term) is logical
    assert Purity(database).is_pure(term) is pure
    assert effects.repeatable is repeatable
    assert (None if effects.unknown else list(effects.updated)) == updated


CLOSURES = """
map(_, [], []).
map(P, [X|Xs], [Y|Ys]) :- call(P, X, Y), map(P, Xs, Ys).
built(P, X, Y) :- G =.. [P, X, Y], call(G).
shown(P, X, G) :- G =.. [P, X, X], call(G).
swapped(P, Q, Xs) :- ( map(P, Xs, _) ; swapped(Q, P, Xs) ).
inner(f(P), X) :- call(P, X, X).
swap(A-B, B-A).
tag(T, X, T-X).
say(X, X) :- write(X).
all(Xs, Ys) :- map(map(swap), Xs, Ys).
curried(P, []) :- call(P).
curried(P, [X|Xs]) :- curried(call(P, X), Xs).
either(P, X) :- ( call(P, X) ; call(P, X, X) ).
either(P, X, X) :- ( call(P, X) ; call(P, X, X) ).
any(_). any(_, _).
"""


@pytest.mark.parametrize(
    ("goal", "logical"),
    [
        ("map(swap, Xs, Ys), map(tag(T), Ys, Zs)", True),
        ("maplist(swap, Xs, Ys)", True),
        ("all(Xs, Ys)", True),
        ("map(built(swap), Xs, Ys)", True),
        ("swapped(swap, =, Xs)", True),
        ("swapped(swap, say, Xs)", False),
        ("map(P, Xs, Ys)", False),
        ("map(map(say), Xs, Ys)", False),
        ("map(call, Xs, Ys)", False),
        ("map(tag, Xs, Ys)", False),
        ("map(3, Xs, Ys)", False),
        ("built(tag(a), X, Y)", False),
        ("shown(swap, X, G)", False),
        ("inner(F, X)", False),
        ("curried(swap, Xs)", False),
        pytest.param(f"either({'either(' * 60}any{')' * 60}, X)", True, id="nested"),
    ],
)
def test_a_call_is_logical_if_its_closures_are(goal, logical):
    assert Purity(Database(lpe.parse_program(CLOSURES))).is_logical(read_term(goal)) is logical

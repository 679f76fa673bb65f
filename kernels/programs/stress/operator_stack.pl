formula(A, B, V) :-
    parse([n(A), op(*), n(A), op(+), n(2), op(*), n(A), op(*), n(B), op(-), n(B), end], [], [], V).

parse([n(X)|Tokens], Ops, Values, V) :- parse(Tokens, Ops, [X|Values], V).
parse([op(Op)|Tokens], Ops, Values, V) :-
    level(Op, Level),
    (   Ops = [Top-Higher|Below], Higher >= Level
    ->  reduce(Top, Values, Fewer),
        parse([op(Op)|Tokens], Below, Fewer, V)
    ;   parse(Tokens, [Op-Level|Ops], Values, V)
    ).
parse([end], Ops, Values, V) :- finish(Ops, Values, V).

finish([], [V], V).
finish([Op-_|Ops], Values, V) :- reduce(Op, Values, Fewer), finish(Ops, Fewer, V).

level(+, 1).
level(-, 1).
level(*, 2).

reduce(+, [Y, X|Values], [Z|Values]) :- Z is X + Y.
reduce(-, [Y, X|Values], [Z|Values]) :- Z is X - Y.
reduce(*, [Y, X|Values], [Z|Values]) :- Z is X * Y.

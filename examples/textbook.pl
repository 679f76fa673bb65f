% Standard examples of partial deduction. Each comment gives a goal and what --pure makes of it.

% app([a,b], Y, Z): one fact.
app([], L, L).
app([H|X], Y, [H|Z]) :- app(X, Y, Z).

% dapp(A, B, C, D): conjunctively, no intermediate list. Every recursive call stays a last call.
dapp(A, B, C, D) :- app(A, B, T), app(T, C, D).

% applast(L, X): conjunctively, X = a in the head, and no list is built.
last([X], X).
last([_|T], X) :- last(T, X).
applast(L, X) :- app(L, [a], R), last(R, X).

% inboth(X, L, [a]): selecting the right call first puts X = a in the head.
mem(X, [X|_]).
mem(X, [_|T]) :- mem(X, T).
inboth(X, L1, L2) :- mem(X, L1), mem(X, L2).

% both(X): fails finitely, where the original runs forever.
even(0).
even(s(s(X))) :- even(X).
odd(s(0)).
odd(s(s(X))) :- odd(X).
both(X) :- even(X), odd(X).

% solve([app(X, Y, Z)]): append comes back, and the interpreter is gone.
solve([]).
solve([A|T]) :- law(A, B), solve(B), solve(T).
law(app([], L, L), []).
law(app([H|X], Y, [H|Z]), [app(X, Y, Z)]).

% unsafe(X): fails finitely, which proves that this Petri net keeps mutual exclusion for any X.
fires([s(X), s(S), C, Y], [X, S, s(C), Y]).
fires([X, S, s(C), Y], [X, s(S), C, s(Y)]).
fires([X, S, C, s(Y)], [s(X), S, C, Y]).
reach(State, State).
reach(State, Target) :- fires(State, Next), reach(Next, Target).
unsafe(X) :- reach([X, s(0), 0, 0], [_, _, s(s(_)), _]).

% goal: s(L, A, B)
% query: s([0], A, B)
kind(X, a) :- X = b, !.
kind(_, _).
s([], [], a).
s([_|T], A, _) :- ( kind(T, _), ! ; _ \== T ), s(T, A, _).

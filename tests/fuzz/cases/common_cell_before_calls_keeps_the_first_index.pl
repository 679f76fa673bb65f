% goal: q(A, B, C), p(L, a)
% query: q(a, B, C), p([X], a)
p([], []).
p([_|T], _) :- p(T, _).
q(a, 0, _).
q(a, a, _).
q(X, a, X).
q(b, 3, _).

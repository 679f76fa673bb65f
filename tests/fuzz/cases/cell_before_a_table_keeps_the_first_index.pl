% goal: r(A, B, C, L)
% query: r(a, B, C, [X])
r(A, B, C, L) :- p(L), q(A, B, C).
p([_|_]).
q(a, 0, _).
q(a, a, _).
q(X, a, X).
q(b, 3, _).

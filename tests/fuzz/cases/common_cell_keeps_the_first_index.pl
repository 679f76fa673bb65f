% goal: q(A, B, C), p(L)
% query: q(a, B, C), p([X])
p([_|_]).
q(a, 0, _).
q(a, a, _).
q(X, a, X).
q(b, 3, _).

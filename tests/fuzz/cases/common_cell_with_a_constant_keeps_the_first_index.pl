% goal: q(A, B, C), p(L)
% query: q(a, B, C), p([X])
p([a|_]).
q(a, 0, _).
q(a, a, _).
q(X, a, X).
q(b, 3, _).

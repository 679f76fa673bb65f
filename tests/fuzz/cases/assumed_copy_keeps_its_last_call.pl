% goal: r(N, R)
% query: r(3, R)
% assume: var(R)
% without: simplify
r(N, _) :- r(N, 0, S), q(S).
r(N, A, S) :- ( N =< 0 -> S = A ; M is N-1, r(M, _, S) ).
q(_).

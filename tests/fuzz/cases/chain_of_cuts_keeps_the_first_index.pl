% goal: q(X, Y)
% query: q(0, Y)
q(_, _).
q(a, _) :- !.
q(b, a) :- !.
q(1, a).

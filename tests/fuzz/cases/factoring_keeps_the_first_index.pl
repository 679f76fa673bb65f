% goal: q(X, Y)
% query: q(0, Y)
q(_, f(_)).
q(b, a).
q(1, a) :- write(one).

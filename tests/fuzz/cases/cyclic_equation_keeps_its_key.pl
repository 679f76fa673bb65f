% goal: q(X, Y, X)
% query: q([], [], [])
q([], _, _).
q([X|_], _, Y) :- X = Y.

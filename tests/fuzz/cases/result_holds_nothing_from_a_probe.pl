% goal: r(A)
% query: r(A)
r(_) :- member(X, [b, a]), member(Y, [X, X]), Y = f(_).

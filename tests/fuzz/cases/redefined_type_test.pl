% goal: p(a, Y)
% query: p(a, Y)
string(_).
p(X, direct) :- string(X).
p(_, closure) :- q(_).
q(X) :- call(string, X).

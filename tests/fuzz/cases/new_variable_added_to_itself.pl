% goal: q(X, Y), true
% query: q(1, 2), true
% control: cogen
q(X, Y) :- ( X \= Y -> V is V + 1 ; V = 0 ).

% goal: p(L)
% query: p([2, A])
% query: p([b, A])
p([X|T]) :- ( select(_, T, _), X = b -> true ; true ).
p([_|_]).

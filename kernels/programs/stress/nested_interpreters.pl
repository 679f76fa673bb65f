total(A, B, Sum) :- solve([demo([sum([A, 1, B], 0, Sum)])]).

solve([]).
solve([add(X, Y, Z)|Goals]) :- Z is X + Y, solve(Goals).
solve([demo(Goal)|Goals]) :- rule(demo(Goal), Body), solve(Body), solve(Goals).
solve([known(Head, Body)|Goals]) :- rule(known(Head, Body), []), solve(Goals).

% The inner interpreter,
rule(demo([]), []).
rule(demo([plus(X, Y, Z)|Goals]), [add(X, Y, Z), demo(Goals)]).
rule(demo([sum(Xs, A, S)|Goals]), [known(sum(Xs, A, S), Body), demo(Body), demo(Goals)]).
% and the program that it runs.
rule(known(sum([], S, S), []), []).
rule(known(sum([X|Xs], A, S), [plus(A, X, B), sum(Xs, B, S)]), []).

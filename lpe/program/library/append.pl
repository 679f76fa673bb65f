% The two list relations that nearly every program uses, apart so that they load quickly.

append([], Ys, Ys).
append([X|Xs], Ys, [X|Zs]) :- append(Xs, Ys, Zs).

% Looking one cell ahead leaves no choice point on the last element.
member(X, [First|Later]) :- one_of(Later, First, X).

one_of(_, X, X).
one_of([Next|Later], _, X) :- one_of(Later, Next, X).

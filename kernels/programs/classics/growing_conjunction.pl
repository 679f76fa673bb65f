slow_reverse([], []).
slow_reverse([X|Xs], Reversed) :- slow_reverse(Xs, Rest), add_last(Rest, X, Reversed).

add_last([], X, [X]).
add_last([Y|Ys], X, [Y|Zs]) :- add_last(Ys, X, Zs).

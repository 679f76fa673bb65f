% library(sort): a merge sort that asks its questions in the same order as SWI-Prolog's.

predsort(P, List, Sorted) :-
    (   is_list(List) -> length(List, Count), sort_front(Count, P, List, _, Result), Sorted = Result
    ;   system:predsort(P, List, Sorted)
    ).

% Only the comparison of a first pair may be retried on backtracking.
sort_front(Count, P, List, Rest, Sorted) :-
    (   Count < 2 -> length(Sorted, Count), append(Sorted, Rest, List)
    ;   Count == 2
    ->  List = [X, Y|Rest], call(P, Order, X, Y), pair(Order, X, Y, Sorted)
    ;   Half is Count // 2, Others is Count - Half,
        sort_front(Half, P, List, Later, Xs),
        sort_front(Others, P, Later, Rest, Ys),
        merge(Xs, Ys, P, Sorted)
    ).

pair(<, X, Y, [X, Y]).
pair(=, X, _, [X]).
pair(>, X, Y, [Y, X]).

merge([], Ys, _, Ys).
merge([X|Xs], Ys, P, Merged) :- merge_into(Ys, X, Xs, P, Merged).

merge_into([], X, Xs, _, [X|Xs]).
merge_into([Y|Ys], X, Xs, P, Merged) :-
    ( call(P, Order, X, Y) -> take(Order, X, Xs, Y, Ys, P, Merged) ).

take(>, X, Xs, Y, Ys, P, [Y|Rest]) :- merge([X|Xs], Ys, P, Rest).
take(=, X, Xs, _, Ys, P, [X|Rest]) :- merge(Xs, Ys, P, Rest).
take(<, X, Xs, Y, Ys, P, [X|Rest]) :- merge(Xs, [Y|Ys], P, Rest).

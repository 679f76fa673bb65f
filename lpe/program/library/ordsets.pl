% library(ordsets). Results on lists that are not ordered depend on the order of the comparisons,
% so that order is SWI-Prolog's.

ord_empty([]).

ord_add_element([], New, [New]).
ord_add_element([X|Xs], New, Set) :-
    (   X @< New -> Set = [X|Rest], ord_add_element(Xs, New, Rest)
    ;   X == New -> Set = [X|Xs]
    ;   Set = [New, X|Xs]
    ).

ord_del_element([], _, []).
ord_del_element([X|Xs], Old, Set) :-
    (   X @< Old -> Set = [X|Rest], ord_del_element(Xs, Old, Rest)
    ;   X == Old -> Set = Xs
    ;   Set = [X|Xs]
    ).

% Four elements at a time, then two, then one.
ord_memberchk(X, Set) :-
    (   Set = [A, B, C, D|Rest]
    ->  (   X @> D -> ord_memberchk(X, Rest)
        ;   X == D -> true
        ;   X @> B -> X == C
        ;   X == B -> true
        ;   X == A
        )
    ;   Set = [A, B|Rest]
    ->  ( X @> B -> ord_memberchk(X, Rest) ; X == B -> true ; X == A )
    ;   Set = [A], X == A
    ).

ord_subset([], _).
ord_subset([X|Xs], [Y|Ys]) :-
    ( X == Y -> ord_subset(Xs, Ys) ; X @> Y, ord_subset([X|Xs], Ys) ).

ord_intersect([X|Xs], [Y|Ys]) :-
    (   X @< Y -> ord_intersect([Y|Ys], Xs)
    ;   X == Y -> true
    ;   ord_intersect([X|Xs], Ys)
    ).

ord_disjoint(Xs, Ys) :- \+ ord_intersect(Xs, Ys).

ord_union(Xs, Ys, Set) :-
    ( is_list(Xs), is_list(Ys) -> merge(Xs, Ys, either, Set) ; system:ord_union(Xs, Ys, Set) ).

ord_subtract(Xs, Ys, Set) :-
    ( is_list(Xs), is_list(Ys) -> merge(Xs, Ys, left, Set) ; system:ord_subtract(Xs, Ys, Set) ).

ord_intersection(Xs, Ys, Set) :-
    (   is_list(Xs), is_list(Ys) -> merge(Xs, Ys, both, Set)
    ;   system:ord_intersection(Xs, Ys, Set)
    ).

% merge(Xs, Ys, Keep, Set): the elements that are in `either` list, the `left` only, or `both`.
merge([], Ys, Keep, Set) :- ( Keep == either -> Set = Ys ; Set = [] ).
merge([X|Xs], Ys, Keep, Set) :- merge_into(Ys, X, Xs, Keep, Set).

merge_into([], X, Xs, Keep, Set) :- ( Keep == both -> Set = [] ; Set = [X|Xs] ).
merge_into([Y|Ys], X, Xs, Keep, Set) :-
    (   X @< Y -> keep(Keep, left, X, Set, Rest), merge(Xs, [Y|Ys], Keep, Rest)
    ;   X == Y -> keep(Keep, both, X, Set, Rest), merge(Xs, Ys, Keep, Rest)
    ;   keep(Keep, right, Y, Set, Rest), merge([X|Xs], Ys, Keep, Rest)
    ).

keep(Keep, Found, X, Set, Rest) :-
    ( ( Keep == either ; Keep == Found ) -> Set = [X|Rest] ; Set = Rest ).

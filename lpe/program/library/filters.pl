% library(apply): filters and scans.

include(_, [], []).
include(P, [X|Xs], Kept) :- ( call(P, X) -> Kept = [X|Rest] ; Kept = Rest ), include(P, Xs, Rest).

exclude(_, [], []).
exclude(P, [X|Xs], Kept) :- ( call(P, X) -> Kept = Rest ; Kept = [X|Rest] ), exclude(P, Xs, Rest).

convlist(_, [], []).
convlist(P, [X|Xs], Kept) :-
    ( call(P, X, Y) -> Kept = [Y|Rest] ; Kept = Rest ),
    convlist(P, Xs, Rest).

partition(_, [], [], []).
partition(P, [X|Xs], In, Out) :-
    ( call(P, X) -> In = [X|Ins], Out = Outs ; In = Ins, Out = [X|Outs] ),
    partition(P, Xs, Ins, Outs).

partition(_, [], [], [], []).
partition(P, [X|Xs], Less, Equal, Greater) :-
    call(P, X, Order),
    (   Order = (<) -> Less = [X|Ls], Equal = Es, Greater = Gs
    ;   Order = (=) -> Less = Ls, Equal = [X|Es], Greater = Gs
    ;   Order = (>) -> Less = Ls, Equal = Es, Greater = [X|Gs]
    ;   must_be(oneof([<, =, >]), Order), fail
    ),
    partition(P, Xs, Ls, Es, Gs).

% Version 9 matches the next result before it calls P, and 10 after. So this is right for both only
% if Results is a new variable.
scanl(P, Xs, Acc, [Acc|Results]) :- scan(Xs, P, Acc, Results).

scan([], _, _, []).
scan([X|Xs], P, Acc0, [Acc|Results]) :- call(P, X, Acc0, Acc), scan(Xs, P, Acc, Results).

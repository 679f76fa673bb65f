batches(Items, Sums) :- fill(Items, [], Sums).

fill([], _, []).
fill([X|Xs], Buffer, Sums) :-
    count([X|Buffer], Count),
    (   Count =:= 4
    ->  add([X|Buffer], Sum),
        Sums = [Sum|Later],
        fill(Xs, [], Later)
    ;   fill(Xs, [X|Buffer], Sums)
    ).

count([], 0).
count([_|Xs], N) :- count(Xs, M), N is M + 1.

add([], 0).
add([X|Xs], Sum) :- add(Xs, Rest), Sum is X + Rest.

% library(lists): the structure of lists.

append(Lists, Joined) :- must_be(list, Lists), join(Lists, Joined).

join([], []).
join([List|Lists], Joined) :- append(List, Rest, Joined), join(Lists, Rest).

prefix(Front, List) :- append(Front, _, List).

% Looking one cell ahead leaves no choice point on the last element.
select(X, [First|Later], Rest) :- taken(Later, First, X, Rest).

taken(Later, X, X, Later).
taken([Next|Later], First, X, [First|Rest]) :- taken(Later, Next, X, Rest).

selectchk(X, List, Rest) :- ( select(X, List, Others) -> Rest = Others ).

select(X, [X|Xs], Y, [Y|Xs]).
select(X, [Z|Xs], Y, [Z|Ys]) :- select(X, Xs, Y, Ys).

selectchk(X, Xs, Y, Ys) :- ( select(X, Xs, Y, Ys) -> true ).

nextto(X, Y, List) :- append(_, [X, Y|_], List).

delete([], _, []).
delete([X|Xs], Pattern, Kept) :-
    ( X \= Pattern -> Kept = [X|Rest] ; Kept = Rest ),
    delete(Xs, Pattern, Rest).

last([X|Xs], Last) :- final(Xs, X, Last).

final([], Last, Last).
final([X|Xs], _, Last) :- final(Xs, X, Last).

same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

% The second list is walked too, so that it bounds the search when only it is known.
reverse(List, Reversed) :- push_all(List, Reversed, [], Reversed).

push_all([], [], Stack, Stack).
push_all([X|Xs], [_|Left], Stack, Reversed) :- push_all(Xs, Left, [X|Stack], Reversed).

flatten(Nested, Flat) :- leaves(Nested, Leaves, []), Flat = Leaves.

leaves(Term, Leaves, Rest) :-
    (   Term == [] -> Leaves = Rest
    ;   nonvar(Term), Term = [X|Xs] -> leaves(X, Leaves, More), leaves(Xs, More, Rest)
    ;   Leaves = [Term|Rest]
    ).

permutation(Xs, Ys) :-
    (   is_list(Xs), ( var(Ys) ; is_list(Ys) )
    ->  same_length(Xs, Ys), arrange(Xs, Ys)
    ;   system:permutation(Xs, Ys)
    ).

arrange([], []).
arrange([X|Xs], [Y|Ys]) :- select(Y, [X|Xs], Rest), arrange(Rest, Ys).

is_set(List) :- is_list(List), sort(List, Distinct), same_length(List, Distinct).

clumped([], []).
clumped([X|Xs], [X-Count|Counts]) :- run(Xs, X, 1, Count, Rest), clumped(Rest, Counts).

run(List, X, Count0, Count, Rest) :-
    (   List = [Y|Ys], Y == X -> Count1 is Count0 + 1, run(Ys, X, Count1, Count, Rest)
    ;   Count = Count0, Rest = List
    ).

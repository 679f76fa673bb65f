% Positions in lists, and ranges of integers.

nth0(Index, List, Element) :- nth(Index, 0, List, Element).
nth1(Index, List, Element) :- nth(Index, 1, List, Element).

nth(Index, First, List, Element) :-
    (   integer(Index) -> pick(List, First, Index, Element, First)
    ;   var(Index) -> List = [X|Xs], position(Xs, X, First, Index, Element)
    ;   throw(error(type_error(integer, Index), _))
    ).

% Counting up keeps the counter static, so an unknown index gives a test for each element.
pick(List, Here, Index, Element, First) :-
    (   nonvar(List), List = [X|Xs]
    ->  (   Index == Here -> Element = X
        ;   Next is Here + 1, pick(Xs, Next, Index, Element, First)
        )
    ;   (Index - First) >> 63 =\= min(0, sign(Index - First))
    ->  throw(error(representation_error(int64_t), _))
    ;   var(List), Index >= Here,
        Skip is Index - Here, length(Front, Skip), append(Front, [Element|_], List)
    ).

position(_, Element, Index, Index, Element).
position([X|Xs], _, Here, Index, Element) :-
    Next is Here + 1,
    position(Xs, X, Next, Index, Element).

nth0(Index, List, Element, Rest) :- take_out(Index, 0, nonneg, List, Element, Rest).
nth1(Index, List, Element, Rest) :- take_out(Index, 1, positive_integer, List, Element, Rest).

take_out(Index, First, Type, List, Element, Rest) :-
    (   var(Index) -> take_any(List, First, Index, Element, Rest)
    ;   must_be(Type, Index), take_at(List, First, Index, Element, Rest)
    ).

take_any([X|Xs], Here, Index, Element, Rest) :-
    (   Index = Here, Element = X, Rest = Xs
    ;   Rest = [X|More], Next is Here + 1, take_any(Xs, Next, Index, Element, More)
    ).

take_at([X|Xs], Here, Index, Element, Rest) :-
    (   Index == Here -> Element = X, Rest = Xs
    ;   Rest = [X|More], Next is Here + 1, take_at(Xs, Next, Index, Element, More)
    ).

between(Low, High, X) :-
    (   integer(Low), integer(High), var(X) -> Low =< High, count_up(Low, High, X)
    ;   system:between(Low, High, X)
    ).

count_up(Low, High, X) :-
    (   Low == High -> X = Low
    ;   ( X = Low ; Next is Low + 1, count_up(Next, High, X) )
    ).

numlist(Low, High, List) :-
    must_be(integer, Low), must_be(integer, High), Low =< High, range(Low, High, List).

range(Low, High, List) :-
    ( Low == High -> List = [High] ; List = [Low|Rest], Next is Low + 1, range(Next, High, Rest) ).

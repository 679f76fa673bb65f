codes(Tree, Codes) :- walk(Tree, [left-0, right-1], [], Codes, []).

walk(leaf(Symbol), _, Path, [Symbol-Path|Codes], Codes).
walk(node(Left, Right), Digits, Path, Codes0, Codes) :-
    digit(Digits, left, Zero),
    digit(Digits, right, One),
    walk(Left, Digits, [Zero|Path], Codes0, Codes1),
    walk(Right, Digits, [One|Path], Codes1, Codes).

digit([Side-Digit|Digits], Wanted, Found) :-
    (   Side == Wanted
    ->  Found = Digit
    ;   digit(Digits, Wanted, Found)
    ).

volume(A, B, V) :-
    descend(times(plus(times(val(A), val(A)), minus(val(B), val(1))), plus(val(B), val(2))), [], V).

descend(val(X), Stack, V) :- return(Stack, X, V).
descend(plus(L, R), Stack, V) :- descend(L, [right(add, R)|Stack], V).
descend(minus(L, R), Stack, V) :- descend(L, [right(subtract, R)|Stack], V).
descend(times(L, R), Stack, V) :- descend(L, [right(multiply, R)|Stack], V).

return([], V, V).
return([right(Op, R)|Stack], X, V) :- descend(R, [apply(Op, X)|Stack], V).
return([apply(Op, X)|Stack], Y, V) :- operate(Op, X, Y, Z), return(Stack, Z, V).

operate(add, X, Y, Z) :- Z is X + Y.
operate(subtract, X, Y, Z) :- Z is X - Y.
operate(multiply, X, Y, Z) :- Z is X * Y.

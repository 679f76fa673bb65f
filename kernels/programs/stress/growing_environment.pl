roots(A, B, V) :-
    eval(let(s, add(var(a), var(b)),
             let(p, mul(var(a), var(b)),
                 let(d, add(mul(var(s), var(s)), var(p)), mul(var(d), add(var(a), var(p)))))),
         [a-A, b-B], V).

eval(var(Name), Env, V) :- lookup(Env, Name, V).
eval(add(A, B), Env, V) :- eval(A, Env, X), eval(B, Env, Y), V is X + Y.
eval(mul(A, B), Env, V) :- eval(A, Env, X), eval(B, Env, Y), V is X * Y.
eval(let(Name, A, Body), Env, V) :- eval(A, Env, X), eval(Body, [Name-X|Env], V).

lookup([Known-Value|Env], Name, V) :-
    (   Known == Name
    ->  V = Value
    ;   lookup(Env, Name, V)
    ).

roots(A, B, V) :-
    eval(let(s, add(var(a), var(b)),
             let(p, mul(var(a), var(b)),
                 let(d, add(mul(var(s), var(s)), var(p)), mul(var(d), add(var(a), var(p)))))),
         [a-value(A), b-value(B)], V).

eval(var(Name), Env, V) :- lookup(Env, Name, Bound), force(Bound, V).
eval(add(A, B), Env, V) :- eval(A, Env, X), eval(B, Env, Y), V is X + Y.
eval(mul(A, B), Env, V) :- eval(A, Env, X), eval(B, Env, Y), V is X * Y.
eval(let(Name, A, Body), Env, V) :- eval(Body, [Name-thunk(A, Env)|Env], V).

force(value(V), V).
force(thunk(A, Env), V) :- eval(A, Env, V).

lookup([Known-Value|Env], Name, V) :-
    (   Known == Name
    ->  V = Value
    ;   lookup(Env, Name, V)
    ).

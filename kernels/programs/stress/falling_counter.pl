times(X, N, Product) :-
    (   N =:= 0
    ->  Product = 0
    ;   Half is N // 2,
        times(X, Half, Part),
        Bit is N mod 2,
        add_bit(Bit, X, Part, Product)
    ).

add_bit(0, _, Part, Product) :- Product is Part + Part.
add_bit(1, X, Part, Product) :- Product is Part + Part + X.

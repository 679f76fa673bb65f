fold(A, B, Sum) :-
    Left = cat(cat(cat(one(A), one(1)), one(B)), cat(one(2), one(A))),
    digits(cat(cat(cat(Left, cat(cat(one(3), one(B)), one(4))), one(5)), none), 0, Sum).

digits(none, Sum, Sum).
digits(cat(cat(A, B), C), Sum0, Sum) :- digits(cat(A, cat(B, C)), Sum0, Sum).
digits(cat(one(X), Rest), Sum0, Sum) :- Sum1 is Sum0 * 10 + X, digits(Rest, Sum1, Sum).

distance(X, Y, D) :- eval(add(square(sub(x, y)), double(square(y))), X, Y, D).

eval(x, X, _, X).
eval(y, _, Y, Y).
eval(const(C), _, _, C).
eval(add(A, B), X, Y, V) :- eval(A, X, Y, U), eval(B, X, Y, W), V is U + W.
eval(mul(A, B), X, Y, V) :- eval(A, X, Y, U), eval(B, X, Y, W), V is U * W.
eval(neg(A), X, Y, V) :- eval(mul(const(-1), A), X, Y, V).
eval(sub(A, B), X, Y, V) :- eval(add(A, neg(B)), X, Y, V).
eval(double(A), X, Y, V) :- eval(add(A, A), X, Y, V).
eval(square(A), X, Y, V) :- eval(mul(A, A), X, Y, V).

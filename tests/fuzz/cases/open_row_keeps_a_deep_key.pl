% goal: q(V29, V30, V30)
% query: q(f(b), a, a)
q(f(1), a, 1) .
q(f(V17), V18, V16).
q(f(0), V22, V23) .
q(b, V27, V27) .

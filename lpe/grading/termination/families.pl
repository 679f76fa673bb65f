% Endless sequences of goals, and the loops that make a program of each. This file is only read.

% family(Kind, What, Starts, Steps): the arguments begin as one of Starts, and each
% step(Old, New, Goal) that fits gives the next ones. Kind is what the sequence needs new ones of.

family(terms, 'nothing changes', [[a], [f(a)], [_], [0]], [step([X], [X], true)]).
family(terms, 'only a variable is new', [[f(_)]], [step([f(_)], [f(_)], true)]).
family(terms, 'arguments change places', [[a, b], [f(a), g(a, b)], [_, f(_)]],
       [step([X, Y], [Y, X], true)]).
family(terms, 'a term is wrapped', [[h(b)], [b], [_], [0]], [step([X], [g(X)], true)]).
family(terms, 'a term is wrapped many times', [[h(b)]],
       [step([X], [a(b(c(d(e(f(g(i(j(k(l(m(n(o(r(s(X))))))))))))))))], true)]).
family(terms, 'a term grows inside', [[f(b)], [f(h(b))], [f(_)]], [step([f(X)], [f(g(X))], true)]).
family(terms, 'a list grows', [[[]], [_], [[h(b)]]], [step([L], [[a|L]], true)]).
family(terms, 'a list of unknowns grows', [[[]], [_]], [step([L], [[_|L]], true)]).
family(terms, 'a list grows in the middle', [[[f(a), h(b)]], [[a, c]]],
       [step([[X|L]], [[X, g(b)|L]], true)]).
family(terms, 'a list nests', [[[h(b)]]], [step([L], [[L]], true)]).
family(terms, 'two terms grow in turn', [[f(a), h(b)]], [step([X, Y], [Y, g(X)], true)]).
family(terms, 'a term grows by two functors in turn', [[f(h(b))]],
       [step([f(X)], [g(f(X))], true), step([g(X)], [f(g(X))], true)]).
family(terms, 'a ring of variables grows', [[[e(X, X)]], [[e(X, Y), e(Y, X)]]],
       [step([[e(A, B)|L]], [[e(A, C), e(C, B)|L]], true)]).
% Goals that resemble each other lie ever further apart.
family(terms, 'a growing pile moves to and fro',
       [ [left(s(z), z)],
         [left(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(s(z)))))))))))))))))))), z)]
       ],
       [ step([left(s(X), Y)], [left(X, s(Y))], true),
         step([left(z, Y)], [right(z, s(Y))], true),
         step([right(X, s(Y))], [right(s(X), Y)], true),
         step([right(X, z)], [left(s(X), z)], true)
       ]).

family(numbers, 'an integer rises', [[0], [1000], [-3]], [step([N], [M], M is N + 1)]).
family(numbers, 'an integer falls', [[0], [-1000], [3]], [step([N], [M], M is N - 1)]).
family(numbers, 'an integer swings ever wider', [[1]], [step([N], [M], M is -2 * N)]).
family(numbers, 'one integer rises as another falls', [[0, 0]],
       [step([A, B], [C, D], (C is A + 1, D is B - 1))]).
family(numbers, 'a fraction rises', [[0.5], [1r2]], [step([X], [Y], Y is X + 1)]).
family(numbers, 'a fraction falls', [[-0.5], [-1r2]], [step([X], [Y], Y is X - 1)]).
family(numbers, 'a fraction creeps towards 0', [[0.5], [1r2]], [step([X], [Y], Y is X / (1 + X))]).
family(numbers, 'a fraction creeps towards 1', [[0.5], [1r2]], [step([X], [Y], Y is 1 / (2 - X))]).

family(atoms, 'an atom grows at its end', [[b]], [step([A], [B], atom_concat(A, a, B))]).
family(atoms, 'an atom grows at its start', [[b]], [step([A], [B], atom_concat(a, A, B))]).
family(atoms, 'an atom grows in the middle', [[bc]],
       [step([A], [B], (atom_concat(b, Rest, A), atom_concat(ba, Rest, B)))]).
family(atoms, 'a string grows at its end', [["b"]], [step([S], [T], string_concat(S, "a", T))]).
family(atoms, 'a string grows in the middle', [["bc"]],
       [step([S], [T], (string_concat("b", Rest, S), string_concat("ba", Rest, T)))]).

family(functors, 'a functor gets a new name', [[f(a)], [f(_, h(b))]],
       [step([X], [Y], (X =.. [F|Args], atom_concat(F, a, G), Y =.. [G|Args]))]).
family(functors, 'a term gets wider', [[f(a)], [f(h(b))]],
       [step([X], [Y], (X =.. [F|Args], Y =.. [F, g(a)|Args]))]).
family(functors, 'a term gets wider in the middle', [[f(k(a), h(h(b)))]],
       [step([X], [Y], (X =.. [F, First|Args], Y =.. [F, First, g(a)|Args]))]).
family(functors, 'a term of unknowns gets wider', [[f(_)]],
       [step([X], [Y], (functor(X, F, N), M is N + 1, functor(Y, F, M)))]).

% loop(Level, Goal, Clauses): `start`, `old` and `new` stand for a family's arguments, `any` for as
% many variables, and `step` for a step's goal. A clause with `old` is repeated for each step.
% A loop that branches tries the global whistle, and a determinate one the local whistle first.

loop(global, p(List, start), [p([], any), (p([_|T], old) :- step, p(T, new))]).
loop(local, p(start), [(p(old) :- step, p(new))]).
loop(global, p(start, N), [p(any, 0), (p(old, s(N)) :- step, p(new, N))]).
loop(global, p(start), [p(any), (p(old) :- step, p(new))]).
loop(global, p(N, start), [(p(N, old) :- ( N > 0 -> M is N - 1, step, p(M, new) ; true ))]).
loop(global, p(List, start),
     [ p([], any), (p([_|T], old) :- step, q(T, new)),
       q([], any), (q([_|T], any) :- p(T, any))
     ]).
loop(local, p(start), [(p(old) :- step, q(new)), (q(any) :- p(any))]).
loop(local, p(start, List), [(p(old, [_|T]) :- step, p(new, T))]).
% For strategies that keep conjunctions together: one that gets longer, and one whose second
% literal grows.
loop(global, p(List, start, Out),
     [ p([], any, []), (p([X|T], old, R) :- step, p(T, new, S), q([X|S], R)),
       q([], []), (q([X|T], [X|R]) :- q(T, R))
     ]).
loop(global, (q(List, Copy), p(Copy, start)),
     [ q([], []), (q([X|T], [X|R]) :- q(T, R)),
       p([], any), (p([_|T], old) :- step, p(T, new))
     ]).

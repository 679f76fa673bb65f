% goal: r(V29, V30, 1)
% query: r((s(s(s(s(s(z)))))), (V30), 1)
% query: r((z), (V30), 1)
% query: r((s(s(z))), (V30), 1)
% query: r((s(z)), (V30), 1)
% query: r((s(s(z))), ([a|V31]), 1)
% query: r((s(V32)), (V30), 1)
% query: r((s(s(z))), ([V33, V34]), 1)
% query: dif(V30, b), r((z), (V30), 1)
% query: when(nonvar(V30), V30 \== a), r((z), (V30), 1)
% query: when(nonvar(V30), V30 \== []), r((z), (V30), 1)
% query: dif(V30, a), r((z), (V30), 1)
% query: dif(V30, a), r((s(s(z))), (V30), 1)
% query: dif(V30, f(a)), r((z), (V30), 1)
% query: dif(V30, a), r((s(z)), (V30), 1)
% query: dif(V31, f(1)), r((s(s(z))), ([a|V31]), 1)
% query: r(s(s(s(z))), V35, 1)
% query: r(s(s(s(s(s(z))))), V36, 1)
% control: senseless 551755
% without: index
% without: dead
:- module(main, [q/3, r/3]).
row(a, 0, g(1, f(a))).
row(b, 2, 1).
row([], 1, 0).
p(V1, V2, V3, V4) :- ( V1 < V2 -> member(V5, []), V6 is V1 + 1, p(V6, V2, [], V4) ; between(0, 2, V7) ).
q([], V8, V8).
q([V9|V10], V11, V12) :- findall(V13, ( row(_, V14, V13), 1 > V14 ), V15), V11 \== V15, q(V10, f(-1), V12).
r(V16, V17, V18) :- r_run([down(V16), say(V18)], V16, V17, 3).
r_run([], V19, V19, V20).
r_run([say(V21)|K], V22, R, V23) :- !, q([], V21, V24), V25 = b, V25 == V25, r_run(K, V25, R, V23).
r_run([down(V26)|K], V27, R, V28) :- r_push(V26, K, Next), true, r_run(Next, V28, R, 2).
r_push(z, K, K).
r_push(s(V16), K, [down(V16), say(V16)|K]) :- V16 = V16.

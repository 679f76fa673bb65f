% Small interpreters of dynamic tables. A call takes so little time that the cost of a guard shows.

:- dynamic rule/3, formula/2, policy/2.

rule(risk, above(70), 3).
rule(risk, both(above(30), below(50)), 2).
rule(risk, below(10), 1).

holds(above(N), X) :- X > N.
holds(below(N), X) :- X < N.
holds(both(A, B), X) :- holds(A, X), holds(B, X).

score(Set, X, Score) :- ( rule(Set, Test, S), holds(Test, X) -> Score = S ; Score = 0 ).

scores(N) :- \+ ( between(1, N, I), X is I mod 100, \+ score(risk, X, _) ).

formula(net, times(input, num(3))).
formula(tax, over(cell(net), num(5))).
formula(gross, plus(cell(net), cell(tax))).

value(Cell, X, Value) :- formula(Cell, Formula), !, evaluate(Formula, X, Value).

evaluate(input, X, X).
evaluate(num(N), _, N).
evaluate(cell(Cell), X, V) :- value(Cell, X, V).
evaluate(plus(A, B), X, V) :- evaluate(A, X, P), evaluate(B, X, Q), V is P + Q.
evaluate(times(A, B), X, V) :- evaluate(A, X, P), evaluate(B, X, Q), V is P * Q.
evaluate(over(A, B), X, V) :- evaluate(A, X, P), evaluate(B, X, Q), V is P // Q.

sheets(N) :- forall(between(1, N, I), value(gross, I, _)).

policy(allow, role(admin)).
policy(deny, action(delete)).
policy(allow, all([role(staff), not(action(write))])).

matches(role(Role), req(Role, _)).
matches(action(Action), req(_, Action)).
matches(not(Condition), Request) :- \+ matches(Condition, Request).
matches(all([]), _).
matches(all([First|Rest]), Request) :- matches(First, Request), matches(all(Rest), Request).

decide(Request, Decision) :- policy(Effect, If), matches(If, Request), !, Decision = Effect.
decide(_, deny).

decisions(N) :-
    \+ ( between(1, N, _),
         member(Role, [admin, staff, guest]),
         member(Action, [read, write, delete]),
         \+ decide(req(Role, Action), _)
       ).

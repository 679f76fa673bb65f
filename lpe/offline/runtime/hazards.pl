% ---- Hazards -------------------------------------------------------------------------------------
%
% A hazard does no harm before it first runs. So code is generated without regard to it, and only if
% a goal that brings it has to be emitted is the work done again, with care:
%
%   mutation   Other generators are used, in which a term that may be changed is a run-time value.
%   wakeups    A unification that binds a run-time variable stays as the program has it.

keep_hazardous(Goal, Hazards) :-
    (   maplist(heeded, Hazards)
    ->  keep(Goal)
    ;   throw(lpe(hazards(Hazards)))
    ).

% It may do whatever the program can.
keep_unknown(Goal) :-
    hazards(Hazards),
    keep_hazardous(Goal, Hazards).

% A built-in that takes no goals. Those with hazards have generators, or rule the static input out.
is_harmless(Goal) :-
    functor(Goal, Name, Arity),
    (   first_order(Name, Arity)
    ->  true
    ;   home(Home),
        current_predicate(system:Name/Arity),
        predicate_property(Home:Goal, built_in),
        predicate_property(Home:Goal, foreign),
        \+ predicate_property(Home:Goal, transparent)
    ).

heeded(Hazard) :-
    b_getval('lpe heeded', Hazards),
    memberchk(Hazard, Hazards).

generators(Kind) :-
    (   heeded(mutation)
    ->  Kind = careful
    ;   Kind = plain
    ).

% The generator emits nothing, or no goal can be suspended.
wakes_nothing(Generator) :-
    (   heeded(wakeups)
    ->  \+ \+ catch(( b_setval('lpe code', trial), ignore(Generator) ), lpe(undecided), fail)
    ;   true
    ).

heads_wake_nothing(Table) :-
    wakes_nothing(forall(call(Table, _, _, _), true)).

% An equation that is neither solved nor moved. Solving would turn the first into the second:
%
%   C = count(0), bump(C), show(C)
%   bump(count(0)), show(count(0))
in_place(Equation) :-
    keep('lpe in place'(Equation)).

% The finished clause. SWI-Prolog itself would move a leading equation into the head. One is moved,
% to be indexed on, if the head has no unification to wake goals together with.
unmarked((Head :- Marked), (Head :- Body)) :-
    (   b_getval('lpe heeded', [])
    ->  Body = Marked
    ;   unmarked_body(Marked, Plain),
        (   \+ binds_argument(Plain, Head)
        ->  Body = Plain
        ;   is_most_general_term(Head),
            first_goal(Plain, Left = Right, Rest),
            binds_argument(Left = Right, Head),
            \+ heeded(mutation),
            unify_with_occurs_check(Left, Right)
        ->  Body = (\+ fail, Rest)
        ;   Body = (\+ fail, Plain)
        )
    ).

unmarked_body(Marked, Body) :-
    (   Marked = 'lpe in place'(Equation)
    ->  Body = Equation
    ;   halves(Marked, A, B, Body, X, Y)
    ->  unmarked_body(A, X),
        unmarked_body(B, Y)
    ;   Body = Marked
    ).

binds_argument(Body, Head) :-
    first_goal(Body, Left = Right, Rest),
    (   Head =.. [_|Arguments],
        member(Argument, Arguments),
        var(Argument),
        ( Argument == Left, nonvar(Right) ; Argument == Right, nonvar(Left) )
    ->  true
    ;   binds_argument(Rest, Head)
    ).

% ---- Switches ------------------------------------------------------------------------------------
%
% SWI-Prolog indexes clauses, and not a disjunction, which leaves a choice point where the clauses
% that it came from left none. So these are marked, to become clauses again. The first argument is
% the first run-time variable that their heads tell apart, and the others are what they share with
% the code around them.
%
%   p(X, Y) :- q, ( X = a, Y = 1 ; X = b, Y = 2 ).
%   p(X, Y) :- q, p_1(X, Y).    p_1(a, 1).    p_1(b, 2).

switch(Code, Names, After, 'lpe switch'([Key|Shared], Body)) :-
    phrase(tidy(Code, Body), _),
    starts(Body, Starts),
    (   has_choice(Body)
    ->  true
    ;   length(Starts, Count),
        threshold(switch_chain, Least),
        Count >= Least
    ),
    (   member(Key, Names),
        maplist(key_at(Key), Starts, Keys),
        sort(Keys, [_, _|_])
    ->  true
    ;   member(Key, Names),             % SWI-Prolog may look inside the terms.
        maplist(key_at(Key), Starts, [key(_, _)|_])
    ->  true
    ),
    term_attvars(After, Later),
    names(Later, LaterNames),
    term_variables(Body, Used),
    without(Names-LaterNames, Used, Unused),
    without(Names-LaterNames, Unused, Shared).

% The variables of Term that are not among Variables.
without(Term, Variables, Others) :-
    term_variables(Variables-Term, All),
    append(Variables, Others, All).

% The condition, or else the whole, of each alternative.
starts(Body, [Start|Starts]) :-
    (   Body = (Either ; Or)
    ->  ( Either = (Start -> _) -> true ; Start = Either ),
        starts(Or, Starts)
    ;   Start = Body,
        Starts = []
    ).

has_choice((Either ; Or)) :-
    (   Either = (_ -> _)
    ->  has_choice(Or)
    ;   Either \= (_ *-> _)
    ).

key_at(Variable, Body, Key) :-
    (   first_goal(Body, Left = Right, Rest)
    ->  (   Left == Variable,
            nonvar(Right)
        ->  functor(Right, Name, Arity, _),
            Key = key(Name, Arity)
        ;   key_at(Variable, Rest, Key)
        )
    ;   Key = any
    ).

% Makes a predicate of each switch in the clause. The state counts them, and lists the calls.
switches_called(Name, (Head :- Marked), (Head :- Body), Count0-Called, Count-Later) :-
    switches_in(Name, Marked, Body, Count0, Count),
    phrase(tidy(Body, _), Called, Later).

switches_in(Name, Marked, Body, Count0, Count) :-
    (   Marked = 'lpe switch'(Variables, Code)
    ->  Count is Count0 + 1,
        atomic_list_concat([Name, '_', Count], Own),
        term_variables(Variables, Parameters),
        Body =.. [Own|Parameters],
        assertz(generated(Own, Body-Code))
    ;   ( Marked = (A, B), Body = (X, Y) ; control(Marked, A, B, Body, X, Y) )
    ->  switches_in(Name, A, X, Count0, Count1),
        switches_in(Name, B, Y, Count1, Count)
    ;   Body = Marked,
        Count = Count0
    ).

% ---- Choices -------------------------------------------------------------------------------------
%
% An alternative is clause(Table, N) or alt(Guard, Rest). Its guard is `none`, soft(Goal), or a goal
% whose success cuts off the later alternatives. After a branching, the mode `join` goes on once,
% with what the branches agree on; `split` gives each branch its own copy of what follows. `Live`
% holds every variable that the alternatives share with other code.

% Unfolds a call of a variant. Its table has a row for each clause.
unfold(Table, Mode) :-
    matching(Table, Alternatives),
    unfold(Alternatives, Table, Mode).

unfold(Alternatives, Table, Mode) :-
    spend,
    (   heads_wake_nothing(Table)
    ->  choose(Alternatives, Table, Mode)
    ;   original(Table, Generator),
        call(Generator)
    ).

matching(Table, Alternatives) :-
    findall(N, ( b_setval('lpe code', []), call(Table, N, _, _) ), Numbers),
    numbered(Numbers, Table, Alternatives).

numbered([], _, []).
numbered([N|Numbers], Table, [clause(Table, N)|Alternatives]) :-
    numbered(Numbers, Table, Alternatives).

opened(clause(Table, N), Guard, Rest) :-
    call(Table, N, Guard, Rest).
opened(alt(Guard, Rest), Guard, Rest).

choose(Alternatives, Live, Mode) :-
    (   b_getval('lpe code', trial)
    ->  search(Alternatives)
    ;   decide(Alternatives, Live, Mode)
    ).

search([Alternative|Alternatives]) :-
    (   opened(Alternative, Guard, Rest),
        (   Guard == none
        ->  true
        ;   Guard = soft(_)
        ->  throw(lpe(undecided))
        ;   call(Guard),
            !
        ),
        call(Rest)
    ;   search(Alternatives)
    ).

decide([], _, _) :-
    dead.
decide([Alternative|Alternatives], Live, Mode) :-
    b_getval('lpe code', Before),
    (   catch(settles(Alternative, Alternatives, Rest), lpe(undecided), true)
    ->  (   nonvar(Rest)
        ->  b_setval('lpe code', Before),
            call(Rest)
        ;   Alternatives == []
        ->  follow(Alternative, Live)
        ;   branch([Alternative|Alternatives], Live, Mode)
        )
    ;   decide(Alternatives, Live, Mode)
    ).

% Static data alone says that this alternative is taken, and no later one. Fails if it is not taken.
settles(Alternative, Later, Rest) :-
    b_setval('lpe code', trial),
    opened(Alternative, Guard, Rest),
    (   Guard == none,
        Later == []
    ->  true
    ;   memberchk(Guard, [none, soft(_)])
    ->  throw(lpe(undecided))
    ;   call(Guard)
    ).

% The only alternative needs no scope of its own, so all that it binds stays known.
follow(Alternative, Live) :-
    b_getval('lpe code', Before),
    b_setval('lpe code', []),
    opened(Alternative, Guard, Rest),
    (   Guard = soft(Goal)
    ->  true
    ;   Guard == none
    ->  Goal = true
    ;   Goal = Guard
    ),
    scope(Goal, Goal-Live, Body, Status),
    b_setval('lpe code', Before),
    (   Body == true
    ->  true
    ;   Goal == Guard
    ->  emit((Body -> true ; fail))
    ;   emit(Body)
    ),
    (   Status == live
    ->  call(Rest)
    ;   dead
    ).

branch(Alternatives, Live, Mode) :-
    (   Mode == split,
        b_getval('lpe copies', Before),
        length(Alternatives, Count),
        Copies is Before * Count,
        threshold(copies, Most),
        Copies =< Most
    ->  b_setval('lpe copies', Copies),
        shift(split(Alternatives))
    ;   without_static_data(Live, Open),
        branches(Alternatives, true, Open, Open)
    ).

% Leaves out the large ground parts. Those of the last choice are remembered, and what is near their
% top is not walked again, or a list with a test for each element would take time in its square.
without_static_data(Live, Open) :-
    (   is_list(Live)
    ->  Parts = Live
    ;   compound(Live)
    ->  compound_name_arguments(Live, _, Parts)
    ;   Parts = [Live]
    ),
    b_getval('lpe static', Before),
    static_parts(Parts, Before, Static, Open),
    b_setval('lpe static', Static).

static_parts([], _, [], []).
static_parts([Part|Parts], Before, Static, Open) :-
    (   compound(Part),
        has_more_than(walked_compounds, Part),
        threshold(walked_compounds, Most),
        (   member(Whole, Before),
            limit(Most, ( Same = Whole ; part(Whole, 3, Same) )),
            same_term(Same, Part)
        ;   ground(Part),
            charge(Part)
        )
    ->  Static = [Part|Others],
        static_parts(Parts, Before, Others, Open)
    ;   Open = [Part|Others],
        static_parts(Parts, Before, Static, Others)
    ).

% scope(+Goal, +Live, -Body, -Status): runs a generator to its end, or to where it is dead.
scope(Goal, Live, Body, Status) :-
    b_getval('lpe copies', Copies),
    reset(Goal, Signal, Continuation),
    (   nonvar(Signal),
        Signal = split(Alternatives)
    ->  All = Alternatives-Continuation-Live,
        scope(branches(Alternatives, Continuation, Live, All), Live, Body, Status)
    ;   b_getval('lpe code', Code),
        b_setval('lpe code', []),
        (   var(Signal)
        ->  Status = live,
            sequence(Code, true, Body)
        ;   Status = dead,
            (   forall(member(Each, Code), Each = (_ = _))
            ->  Body = fail
            ;   sequence(Code, fail, Body)
            )
        )
    ),
    b_setval('lpe copies', Copies).

sequence([], Body, Body).
sequence([Goal|Earlier], Later, Body) :-
    sequence(Earlier, (Goal, Later), Body).

% Generates each branch in turn, and undoes it. What comes back is a copy, which is tied to the
% code around it by the names of the run-time variables, which are those in All.
branches(Alternatives, Continuation, Live, All) :-
    charge(Live),
    term_attvars(All, Old),
    names(Old, Names),
    term_variables(Live, Variables),
    exclude(attvar, Variables, Outputs),
    outcomes(Alternatives, Continuation, Names, state(Old, Outputs), Body, Exits),
    join(Exits, Names, Old, Outputs),
    (   (   Body == fail
        ;   Body == (true, true)
        )
    ->  true
    ;   Alternatives = [clause(_, _)|_],
        switch(Body, Names, Old-Outputs, Switch)
    ->  emit(Switch)
    ;   emit(Body)
    ),
    (   Exits == []
    ->  dead
    ;   true
    ).

outcomes([], _, _, _, fail, []).
outcomes([Alternative|Alternatives], Continuation, Names, State, Body, Exits) :-
    State = state(_, Outputs),
    findall(outcome(Names, State, Test, Code, Status),
            once(outcome(Alternative, Continuation, Outputs, Test, Code, Status)),
            [outcome(Names, After, Test, Code, Status)]),
    (   Status == live
    ->  Exits = [exit(Start, After)|Others],
        Own = (Start, Code)
    ;   Exits = Others,
        Own = Code
    ),
    (   Test == cut(true)
    ->  Body = Own,
        Others = []
    ;   outcomes(Alternatives, Continuation, Names, State, Else, Others),
        combined(Test, Own, Else, Body)
    ).

outcome(Alternative, Continuation, Live, Test, Code, Status) :-
    b_setval('lpe code', []),
    b_getval('lpe depth', Depth),
    Deeper is Depth + 1,
    b_setval('lpe depth', Deeper),
    opened(Alternative, Guard, Rest),
    (   Guard == none
    ->  Test = none,
        Entered = live
    ;   Guard = soft(Goal)
    ->  Test = soft(Condition),
        scope(Goal, Goal-Live, Condition, Entered)
    ;   Test = cut(Condition),
        scope(Guard, Guard-Live, Condition, Entered)
    ),
    (   Entered == live
    ->  scope(then(Rest, Continuation), Live, Code, Status)
    ;   Code = fail,
        Status = dead
    ).

then(First, Second) :-
    call(First),
    call(Second).

combined(Test, Own, Else, Body) :-
    (   Test = cut(Condition),
        Condition \== fail
    ->  Body = (Condition -> Own ; Else)
    ;   Test = soft(Condition),
        Condition \== fail
    ->  Body = (Condition *-> Own ; Else)
    ;   Own == fail
    ->  Body = Else
    ;   Else == fail
    ->  Body = Own
    ;   Body = (Own ; Else)
    ).

% ---- Joins ---------------------------------------------------------------------------------------

% Binds the outputs to the most specific generalisation of their values at the exits:
%
%   ( c -> E = env(1) ; E = env(2) ), use(E)
%   ( c -> X = 1 ; X = 2 ), use(env(X))
join([], _, _, _).
join([Exit|Exits], Names, Old, Outputs) :-
    (   Exits == []
    ->  Exit = exit(true, state(Copies, Values)),
        maplist(restore, Old, Copies),
        Outputs = Values
    ;   maplist(values_at(Old), [Exit|Exits], [First|Rows]),
        foldl(generalized, Rows, First, Pattern),
        term_variables(Pattern, Variables),
        exclude(attvar, Variables, Holes),
        append(Holes, Names, Taken),
        maplist(fill(Pattern, Taken), [Exit|Exits]),
        copy_term_nat(Variables-Pattern, Renamed-Outputs),
        maplist(reconnect, Variables, Renamed)
    ).

values_at(Old, exit(_, state(Copies, Values)), Values) :-
    maplist(identify, Old, Copies).

identify(Variable, Copy) :-
    (   get_attrs(Copy, att(_, Name, _)),
        get_attrs(Variable, att(_, Same, _)),
        Name == Same,
        Copy \== Variable
    ->  del_attrs(Copy),
        Copy = Variable
    ;   true
    ).

% What the only exit has bound holds from there on, and its code already says so.
restore(Variable, Copy) :-
    identify(Variable, Copy),
    (   Variable == Copy
    ->  true
    ;   del_attrs(Variable),
        Variable = Copy
    ).

reconnect(Variable, New) :-
    (   attvar(Variable)
    ->  New = Variable
    ;   named(New, Variable)
    ).

generalized(Left, Right, General) :-
    (   Left == Right
    ->  General = Left
    ;   alike(Left, Right, Name, Lefts, Rights)
    ->  spend,
        maplist(generalized, Lefts, Rights, Generals),
        compound_name_arguments(General, Name, Generals)
    ;   true
    ).

alike(Left, Right, Name, Lefts, Rights) :-
    compound(Left),
    compound(Right),
    compound_name_arity(Left, Name, Arity),
    compound_name_arity(Right, Name, Arity),
    compound_name_arguments(Left, _, Lefts),
    compound_name_arguments(Right, _, Rights).

% Has an exit bind the holes of the pattern. They are unbound until then, so the equations can go
% at the start of its code, which leaves a last call last.
fill(Pattern, Taken, exit(Start, state(_, Values))) :-
    filled(Taken, Pattern, Values, true, Start).

filled(Taken, Pattern, Value, Later, Start) :-
    (   Pattern == Value
    ->  Start = Later
    ;   nonvar(Pattern)
    ->  alike(Pattern, Value, _, Patterns, Values),
        foldl(filled(Taken), Patterns, Values, Later, Start)
    ;   exposed(Value, Code),
        (   var(Code),
            \+ ( member(Name, Taken), Name == Code )
        ->  Code = Pattern,
            Start = Later
        ;   Start = (Pattern = Code, Later)
        )
    ).

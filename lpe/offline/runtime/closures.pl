% ---- Goals that are known only now ---------------------------------------------------------------

% Generates call(Closure, Arguments...).
solve(Closure, Arguments) :-
    (   is_goal(Closure),
        Closure =.. Parts,
        append(Parts, Arguments, All),
        Goal =.. All,
        is_body(Goal)
    ->  solve(Goal)
    ;   Call =.. [call, Closure|Arguments],
        keep_unknown(Call)
    ).

is_goal(Term) :-
    callable(Term),
    \+ ( compound(Term), compound_name_arity(Term, _, 0) ),
    \+ memberchk(Term, [!, _:_, '|'(_, _), (_ *-> _), $]).

% A run-time variable in a body might hold a cut.
is_body(Goal) :-
    is_goal(Goal),
    spend,
    (   (   Goal = (A, B)
        ;   control(Goal, A, B, _, _, _)
        ;   Goal = (\+ A),
            B = true
        )
    ->  is_body(A),
        is_body(B)
    ;   true
    ).

solve(Goal) :-
    (   Goal = (A, B)
    ->  solve(A),
        solve(B)
    ;   Goal = (If -> Then ; Else)
    ->  choose([alt(solve(If), solve(Then)), alt(none, solve(Else))], Goal, join)
    ;   Goal = (A ; B)
    ->  choose([alt(none, solve(A)), alt(none, solve(B))], Goal, join)
    ;   Goal = (If -> Then)
    ->  choose([alt(solve(If), solve(Then))], Goal, join)
    ;   Goal = (\+ A)
    ->  choose([alt(solve(A), dead), alt(none, true)], Goal, join)
    ;   Goal =.. [>>, Parameters, Body|Arguments],
        is_list(Parameters),
        term_attvars(Parameters-Body, []),
        \+ overridden(Goal),
        copy_term(Parameters-Body, Formal-Copy),
        same_length(Formal, Actual),
        append(Actual, Spare, Arguments),
        wakes_nothing(Formal = Actual)
    ->  unify(Formal, Actual),
        solve(Copy, Spare)
    ;   generators(Kind),
        generator(Goal, Kind, Generator)
    ->  call(Generator)
    ;   is_harmless(Goal)
    ->  keep(Goal)
    ;   keep_unknown(Goal)
    ).

overridden(Goal) :-
    home(Home),
    functor(Goal, Name, Arity),
    current_predicate(Home:Name/Arity),
    \+ predicate_property(Home:Goal, imported_from(yall)).

% The analysis has named the closure, and compiled its call.
expecting(Expected, Generator, Closure, Arguments) :-
    (   nonvar(Closure),
        Closure = Expected
    ->  call(Generator)
    ;   solve(Closure, Arguments)
    ).

% Prints a line for each query: its first answers, each marked `!` if it leaves no choice point.
observe(Texts) :-
    forall(member(Text, Texts), (observe_one(Text), nl)).

observe_one(Text) :-
    term_string(Query, Text, [variable_names(Names)]),
    ( memberchk('R' = Shown, Names) -> true ; Shown = yes ),
    catch(first_answers(Query, Shown), error(Formal, _), show(raised(Formal), '.')).

first_answers(Query, Shown) :-
    Count = count(0),
    (   call_cleanup(Query, Done = true),
        ( Done == true -> show(Shown, !) ; show(Shown, ?) ),
        arg(1, Count, Before), After is Before + 1, nb_setarg(1, Count, After),
        After == 8
    ->  true
    ;   true
    ).

show(Term, Mark) :-
    copy_term(Term, Copy, _),
    numbervars(Copy, 0, _),
    format('~q~w\t', [Copy, Mark]).

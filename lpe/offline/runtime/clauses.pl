% ---- From versions to clauses --------------------------------------------------------------------

% predicates(+Goals, +Seen, -Predicates): the clauses of the versions that the goals can reach.
predicates([], _, []).
predicates([Goal|Goals], Seen, Predicates) :-
    functor(Goal, Name, _),
    (   \+ get_assoc(Name, Seen, _),
        generated(Name, Head-Code)
    ->  put_assoc(Name, Seen, true, More),
        phrase(tidy(Code, Body), _),
        findall(Clause, clause_of(Head, Body, last, Clause), Marked),
        foldl(switches_called(Name), Marked, Found, 0-Called, _-Goals),
        (   Found == []
        ->  Clauses = [(Head :- fail)]
        ;   maplist(unmarked, Found, Clauses)
        ),
        small(Clauses),
        Predicates = [Clauses|Others],
        predicates(Called, More, Others)
    ;   predicates(Goals, Seen, Predicates)
    ).

% Flattens conjunctions and drops `true`. The list is of the goals that are called.
tidy(Code, Body) -->
    tidy(Code, true, Body).

tidy(true, Later, Later) -->
    !.
tidy((First, Second), Later, Body) -->
    !,
    tidy(Second, Later, Middle),
    tidy(First, Middle, Body).
tidy(Goal, Later, Body) -->
    (   { control(Goal, Left, Right, Tidy, TidyLeft, TidyRight) }
    ->  tidy(Left, TidyLeft),
        tidy(Right, TidyRight)
    ;   [Goal],
        { Tidy = Goal }
    ),
    {   Later == true
    ->  Body = Tidy
    ;   Body = (Tidy, Later)
    }.

halves((A, B), A, B, (X, Y), X, Y).
halves(Code, A, B, Same, X, Y) :-
    control(Code, A, B, Same, X, Y).

control((A ; B), A, B, (X ; Y), X, Y).
control((A -> B), A, B, (X -> Y), X, Y).
control((A *-> B), A, B, (X *-> Y), X, Y).

% Leading equations go into the head, and the outermost branches become clauses, for indexing. An
% if-then-else becomes a cut only in the `last` place, where there is no other clause to cut off.
clause_of(Head, Body, Place, Clause) :-
    (   first_goal(Body, Left = Right, Rest)
    ->  Left = Right,
        clause_of(Head, Rest, Place, Clause)
    ;   Place == last,
        Body = 'lpe switch'([Key|_], Code),
        compound(Head),
        arg(1, Head, First),
        First == Key
    ->  clause_of(Head, Code, last, Clause)
    ;   Place == last,
        Body = (Condition -> Then ; Else),
        (   first_goal(Condition, _ = _, _)
        ;   has_choice(Else)
        )
    ->  (   phrase(tidy((Condition, !, Then), Guarded), _),
            clause_of(Head, Guarded, earlier, Clause)
        ;   clause_of(Head, Else, last, Clause)
        )
    ;   Body = (Either ; Or),
        Either \= (_ -> _),
        Either \= (_ *-> _)
    ->  (   clause_of(Head, Either, earlier, Clause)
        ;   clause_of(Head, Or, Place, Clause)
        )
    ;   Body \== fail,
        Clause = (Head :- Body)
    ).

first_goal(Body, Goal, Rest) :-
    (   Body = (First, Later)
    ->  Goal = First,
        Rest = Later
    ;   Goal = Body,
        Rest = true
    ).

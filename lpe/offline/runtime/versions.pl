% ---- Memoisation ---------------------------------------------------------------------------------
%
% A memoised call is filtered by its binding types, and becomes a call of a version. The version's
% success pattern is the structure that all its answers give to the fresh variables. The caller
% builds that for itself, which is how an interpreter's environment keeps its shape across a loop.

:- thread_local version/3, guess/2, unfinished/1, assumed/1, generated/2.

% Unfolds a call, unless a clause that matches cuts from inside a branch, and so needs a predicate.
unfold_or_memo(Table, Mode, Cutting) :-
    matching(Table, Alternatives),
    (   member(clause(_, N), Alternatives),
        memberchk(N, Cutting),
        \+ excluded(Alternatives, N)
    ->  memo(Table)
    ;   unfold(Alternatives, Table, Mode)
    ).

excluded(Alternatives, N) :-
    member(clause(Table, Earlier), Alternatives),
    Earlier < N,
    catch(settles(clause(Table, Earlier), [N], _), lpe(undecided), fail).

% A recursion is unfolded only while one of the arguments that shrink is known, and its
% run-time tests are not nested too deep for one clause.
shrinking(Measure, Unfold) :-
    (   b_getval('lpe depth', Depth),
        Depth < 24,
        member(Argument, Measure),
        nonvar(Argument)
    ->  call(Unfold)
    ;   arg(1, Unfold, Table),
        memo(Table)
    ).

% A recursion that nothing is known to shrink is memoised once it is deep in run-time tests.
shallow(Table, Generator) :-
    (   b_getval('lpe depth', Depth),
        Depth > 6
    ->  memo(Table)
    ;   call(Generator)
    ).

memo(Table) :-
    (   b_getval('lpe code', trial)
    ->  throw(lpe(undecided))
    ;   charge(Table),
        small(Table)
    ),
    variant(Table, Predicate, Types, Bounded),
    Table =.. [Variant|Arguments],
    maplist(filtered, Types, Arguments, Kept),
    Filtered =.. [Variant|Kept],
    watched(Filtered, Bounded, Goal),
    term_variables(Goal, Variables),
    partition(attvar, Variables, Inputs, Outputs),
    copy_term_nat(call(Goal, Inputs, Outputs), Call),
    version_for(Call, Predicate, Name, Pattern),
    names(Inputs, Given),
    term_variables(Pattern, Holes),
    names(Holes, Results),
    append(Given, Results, Parameters),
    Residual =.. [Name|Parameters],
    emit(Residual),
    (   Pattern == none
    ->  dead
    ;   Outputs = Pattern
    ).

filtered(Type, Term, Kept) :-
    (   var(Term)
    ->  Kept = Term
    ;   Type == d
    ->  parameter(Term, Kept)
    ;   Type = list(Element),
        Term = [Head|Tail]
    ->  Kept = [First|Others],
        filtered(Element, Head, First),
        filtered(Type, Tail, Others)
    ;   Type = shape(Shape),
        alike(Shape, Term, Name, Types, Parts)
    ->  maplist(filtered, Types, Parts, Filtered),
        compound_name_arguments(Kept, Name, Filtered)
    ;   Kept = Term
    ).

% A run-time variable whose name, for this one call, is the term that it stands for.
parameter(Term, Variable) :-
    exposed(Term, Code),
    named(Variable, Code).

% Where size-change analysis found no bound, a goal that keeps embedding its ancestors is generalised.
% So is one with more ancestors than its static data can account for.
watched(Goal, Bounded, General) :-
    b_getval('lpe ancestors', Ancestors),
    (   length(Ancestors, Depth),
        term_size(Goal, Size),
        Depth > 100 + Size,
        member(Nearest, Ancestors),
        comparable(Goal, [], Nearest)
    ->  common(Nearest, Goal, General)
    ;   Bounded \== all,
        include(comparable(Goal, Bounded), Ancestors, Comparable),
        (   include(threatens(Goal), Comparable, [Nearest|Others]),
            (   Others = [_|_]
            ;   \+ grown(Nearest, Goal)
            )
        ;   Comparable = [Nearest|Others],
            length(Others, Count),
            Count > 50
        )
    ->  common(Nearest, Goal, General)
    ;   General = Goal
    ).

comparable(Goal, Bounded, Ancestor) :-
    functor(Goal, Name, Arity),
    functor(Ancestor, Name, Arity),
    forall(( member(At, Bounded), arg(At, Goal, Own), arg(At, Ancestor, Theirs), ground(Own) ),
           Own == Theirs).

threatens(Goal, Ancestor) :-
    alike(Ancestor, Goal, _, Smalls, Larges),
    call_with_inference_limit(maplist(argument_embedded, Smalls, Larges), 20000, _).

% Structures must start alike, or an interpreter would lose a body for containing its caller's goal.
argument_embedded(Small, Large) :-
    (   compound(Small)
    ->  coupled(Small, Large)
    ;   embedded(Small, Large)
    ).

embedded(Small, Large) :-
    (   coupled(Small, Large)
    ->  true
    ;   compound(Large),
        arg(_, Large, Part),
        embedded(Small, Part)
    ->  true
    ).

% Numbers and variables count as one symbol.
coupled(Small, Large) :-
    (   Small == Large
    ->  true
    ;   compound(Small)
    ->  alike(Small, Large, _, Smalls, Larges),
        maplist(embedded, Smalls, Larges)
    ;   maplist(number_or_variable, [Small, Large])
    ).

number_or_variable(Term) :-
    (   var(Term)
    ->  true
    ;   number(Term)
    ).

grown(Small, Large) :-
    compound(Large),
    Small \== Large,
    (   alike(Small, Large, _, Smalls, Larges)
    ->  pairs_keys_values(Pairs, Smalls, Larges),
        member(Part-Whole, Pairs),
        grown(Part, Whole)
    ;   true
    ).

common(Ancestor, Term, General) :-
    (   (   var(Term)
        ;   Ancestor == Term
        )
    ->  General = Term
    ;   alike(Ancestor, Term, Name, Theirs, Own)
    ->  maplist(common, Theirs, Own, Parts),
        compound_name_arguments(General, Name, Parts)
    ;   parameter(Term, General)
    ).

version_for(Call, Predicate, Name, Pattern) :-
    variant_sha1(Call, Key),
    (   version(Key, _, Name)
    ->  forall(unfinished(Key), assertz(assumed(Key)))
    ;   (   version(_, Latest, _)
        ->  Number is Latest + 1
        ;   Number = 1
        ),
        b_getval('lpe infix', Infix),
        atomic_list_concat([Predicate, Infix, Number], Name),
        asserta(version(Key, Number, Name)),
        first_guess(Key, Call),
        assertz(unfinished(Key)),
        settle(Key, Number, Name, Call),
        retractall(unfinished(Key))
    ),
    guess(Key, Pattern).

% At first no answer is expected, unless the analysis says that nothing is known of the answers.
first_guess(Key, call(Goal, _, Outputs)) :-
    (   guess(Key, _)
    ->  true
    ;   forall(member(Output, Outputs),
               ( dynamic_result(Goal, Result), Result == Output ))
    ->  assertz(guess(Key, Outputs))
    ;   assertz(guess(Key, none))
    ).

% Generates the version, again and again while it outgrows the pattern that its own calls were given.
settle(Key, Number, Name, Call) :-
    guess(Key, Before),
    findall(Pattern-Clause, once(attempt(Call, Name, Before, Pattern, Clause)), [Pattern-Clause]),
    retractall(guess(Key, _)),
    assertz(guess(Key, Pattern)),
    (   Pattern \=@= Before,
        assumed(Key)
    ->  retractall(assumed(Key)),
        forall(( version(Later, After, Other), After > Number ),
               ( retractall(version(Later, _, _)), retractall(generated(Other, _)) )),
        settle(Key, Number, Name, Call)
    ;   small(Clause),
        assertz(generated(Name, Clause))
    ).

attempt(call(Goal, Inputs, Outputs), Name, Before, Pattern, Head-(Start, Body)) :-
    b_getval('lpe ancestors', Ancestors),
    copy_term(Goal, Ancestor),
    b_setval('lpe ancestors', [Ancestor|Ancestors]),
    b_setval('lpe code', []),
    b_setval('lpe copies', 1),
    b_setval('lpe depth', 0),
    names(Inputs, Given),
    (   Ancestors == [],                % In a file, an entry that called the original would loop.
        \+ heads_wake_nothing(Goal)
    ->  give_up
    ;   true
    ),
    scope(unfold(Goal, split), Outputs, Body, Status),
    (   Status == live
    ->  small(Outputs),
        (   Before == none
        ->  copy_term_nat(Outputs, Earlier)
        ;   Earlier = Before
        ),
        generalized(Earlier, Outputs, Pattern),
        term_variables(Pattern, Holes),
        append(Given, Holes, Parameters),
        filled(Parameters, Pattern, Outputs, true, Start)
    ;   Pattern = Before,
        term_variables(Pattern, Holes),
        append(Given, Holes, Parameters),
        Start = true
    ),
    Head =.. [Name|Parameters].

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

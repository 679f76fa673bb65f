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
        threshold(nested_tests, Deepest),
        Depth < Deepest,
        member(Argument, Measure),
        nonvar(Argument)
    ->  call(Unfold)
    ;   arg(1, Unfold, Table),
        memo(Table)
    ).

% A recursion that nothing is known to shrink is memoised once it is deep in run-time tests.
shallow(Table, Generator) :-
    (   b_getval('lpe depth', Depth),
        threshold(nested_tests_unmeasured, Deepest),
        Depth > Deepest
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
    with_tables_passed(Kept, Passed),
    Filtered =.. [Variant|Passed],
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
        arg(1, Call, Goal),
        note_handed(3, Goal),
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

% Generates the version, again and again while it outgrows the pattern that its own calls were
% given.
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
    descend(Goal, Ancestors),
    b_setval('lpe code', []),
    b_setval('lpe copies', 1),
    b_setval('lpe depth', 0),
    names(Inputs, Given),
    (   Ancestors =:= 0,                % In a file, an entry that called the original would loop.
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

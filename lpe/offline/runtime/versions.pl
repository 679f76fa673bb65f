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
    arg(1, Unfold, Table),
    (   maplist(var, Measure)
    ->  memo(Table)
    ;   b_getval('lpe depth', Depth),
        threshold(nested_tests, Deepest),
        Depth < Deepest
    ->  call(Unfold)
    ;   piece(Table, Key, Call, Variables)
    ->  \+ \+ new_version(Key, Call),
        call_version(Key, Variables)
    ;   memo(Table)
    ).

% A version that only goes on with a long walk down static data. To hash the rest of that data each
% time would take time in its square. So the key has just its top, and how far the walk has come.
% Such a key can tell that a goal is new, and no more: one that may not be new is memoised.
piece(Table, Key, Call, Variables) :-
    \+ b_getval('lpe code', trial),
    \+ passed(_),
    without_static_data(Table, _),
    b_getval('lpe static', Static),
    threshold(hashed_compounds, Most),
    size_abstract_term(Most, Static, Top),
    Top \== Static,
    variant(Table, _, Types, _),
    Table =.. [Variant|Arguments],
    maplist(hollowed(Static), Types, Arguments, Kept),
    Goal =.. [Variant|Kept],
    hollow_call(Goal, Arguments, Variables, Hollow, Call),
    b_getval('lpe pieces', Earlier),
    variant_sha1(piece(Earlier, Top, Hollow), Key),
    \+ version(Key, _, _),
    Count is Earlier + 1,
    b_setval('lpe pieces', Count).

% As moded/3, for a goal in which 'lpe static' stands for some of the arguments. Hollow has it too.
hollow_call(Goal, Arguments, Variables, Hollow, call(Whole, Inputs, Outputs)) :-
    charge(Goal),
    small(Goal),
    moded(Goal, Variables, Hollow),
    Hollow = call(Copy, Inputs, Outputs),
    Copy =.. [Variant|Parts],
    maplist(refilled, Arguments, Parts, Refilled),
    Whole =.. [Variant|Refilled].

hollowed(Static, Type, Term, Kept) :-
    (   Type \== d,
        member(Part, Static),
        same_term(Part, Term)
    ->  Kept = 'lpe static'
    ;   filtered(Type, Term, Kept)
    ).

refilled(Term, Part, Whole) :-
    ( Part == 'lpe static' -> Whole = Term ; Whole = Part ).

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
    variant(Table, _, Types, Bounded),
    Table =.. [Variant|Arguments],
    maplist(filtered, Types, Arguments, Kept),
    with_tables_passed(Kept, Passed),
    Filtered =.. [Variant|Passed],
    watched(Filtered, Bounded, Goal),
    moded(Goal, Variables, Call),
    variant_sha1(Call, Key),
    version_for(Key, Call, entered(Call)),
    call_version(Key, Variables).

version_for(Key, Call, Entering) :-
    (   version(Key, _, _)
    ->  forall(unfinished(Key), assertz(assumed(Key)))
    ;   \+ \+ ( Entering, new_version(Key, Call) )
    ).

% The goal's run-time and fresh variables, and a copy of all that to generate a version from.
moded(Goal, Inputs-Outputs, Call) :-
    term_variables(Goal, Variables),
    partition(attvar, Variables, Inputs, Outputs),
    copy_term_nat(call(Goal, Inputs, Outputs), Call).

call_version(Key, Inputs-Outputs) :-
    once(version(Key, _, Name)),
    once(guess(Key, Pattern)),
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

entered(call(Goal, Inputs, _)) :-
    note_handed(3, Goal),
    descend(Goal, Ancestors),
    b_setval('lpe copies', 1),
    (   Ancestors =:= 0,                % In a file, an entry that called the original would loop.
        \+ ( names(Inputs, _), heads_wake_nothing(Goal) )
    ->  give_up
    ;   true
    ).

new_version(Key, Call) :-
    (   version(_, Latest, _)
    ->  Number is Latest + 1
    ;   Number = 1
    ),
    arg(1, Call, Goal),
    variant(Goal, Predicate, _, _),
    b_getval('lpe infix', Infix),
    atomic_list_concat([Predicate, Infix, Number], Name),
    asserta(version(Key, Number, Name)),
    first_guess(Key, Call),
    assertz(unfinished(Key)),
    settle(Key, Number, Name, Call),
    retractall(unfinished(Key)).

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
    b_setval('lpe code', []),
    b_setval('lpe depth', 0),
    names(Inputs, Given),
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

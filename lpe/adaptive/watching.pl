% Counts and samples the calls of a running program, and puts versions into it.
% Most exports are requests to a worker: their last argument is the reply.

:- module(lpe_watching,
          [ forget_calls/2, counts/2, samples/2, sample_dates/2, sample/5, clock/1,
            dynamic_predicates/1, present_clauses/4, define/3, switch_on/2
          ]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [max_list/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../swi/loading', [own_module/1, program_module/1]).

reservoir(400).
largest_sample(50 000).                 % Cells.
largest_outline(400).                   % Compound terms in one argument.
most_clauses(20 000).
most_facts(200).                        % Of one predicate, kept with a sample.

% Observing. Counters are global variables, so that no transaction takes them back.

silently(Text) :-
    program_module(Module),
    term_string(Read, Text, [module(Module)]),
    expand_goal(Module:Read, Goal),
    call(Goal).

note(Counter, Call) :-
    (   nb_current(Counter, State)
    ->  arg(1, State, Before),
        succ(Before, Count),
        nb_setarg(1, State, Count),
        reservoir(Size),
        (   Count =< Size
        ->  Slot = Count
        ;   term_hash(Count, Hash),     % 24 bits. The program's random numbers are left alone.
            Slot is (Hash * Count >> 24) + 1
        ),
        ( Slot =< Size, \+ nb_current('$lpe_aside', _) -> keep(State, Slot, Call) ; true )
    ;   true
    ).

keep(State, Slot, Call) :-
    largest_sample(Most),
    (   term_size(Call, Cells),
        Cells =< Most,
        acyclic_term(Call),
        term_attvars(Call, [])
    ->  generation(Generation),
        arg(2, State, Slots),
        memory(Generation, Memory),
        nb_setarg(Slot, Slots, sample(Generation, Call, Memory))
    ;   true
    ).

% A call is timed later, so it keeps the small tables that the workload has changed, as they are.
% They are looked for once in each generation.
memory(Generation, Memory) :-
    (   nb_current('$lpe_memory', Generation-Memory)
    ->  true
    ;   findall(Head-Facts, recent_facts(Head, Facts), Memory),
        nb_setval('$lpe_memory', Generation-Memory)
    ).

recent_facts(Module:Head, Facts) :-
    nb_getval('$lpe_tables', Since-Heads),
    member(Module:Head, Heads),
    current_predicate(_, Module:Head),
    predicate_property(Module:Head, last_modified_generation(Generation)),
    Generation > Since,
    predicate_property(Module:Head, number_of_rules(0)),
    most_facts(Most),
    predicate_property(Module:Head, number_of_clauses(Count)),
    Count =< Most,
    findall(Head, clause(Module:Head, true), Facts).

hit(Counter) :-
    (   nb_current(Counter, State)
    ->  arg(1, State, Before),
        succ(Before, Count),
        nb_setarg(1, State, Count)
    ;   true
    ).

forget_calls(Counters, []) :-
    ( nb_current('$lpe_tables', Since-_) -> true ; generation(Since) ),
    findall(Module:Head, ( own_dynamic(Module, Head), plain(Module:Head) ), Heads),
    nb_setval('$lpe_tables', Since-Heads),
    nb_setval('$lpe_memory', none),
    reservoir(Size),
    functor(Slots, slots, Size),
    forall(member(Counter, Counters), nb_setval(Counter, calls(0, Slots))).

counts(Counters, Counts) :-
    maplist(count, Counters, Counts).

count(Counter, Count) :-
    nb_getval(Counter, calls(Count, _)).

sample(Counter, Slot, Generation, Call, Memory) :-
    nb_getval(Counter, calls(_, Slots)),
    arg(Slot, Slots, Sample),
    nonvar(Sample),
    Sample = sample(Generation, Call, Memory).

sample_dates(Counter, Dates) :-
    findall(Generation, sample(Counter, _, Generation, _, _), Dates).

samples(Counter, Samples) :-
    findall([Slot, Text],
            (   sample(Counter, Slot, _, Call, _),
                Call =.. [Name|Arguments],
                largest_outline(Size),
                maplist(outline_within(Size), Arguments, Outlines),
                Outline =.. [Name|Outlines],
                text(Outline, Text)
            ),
            Samples).

outline_within(Size, Term, Outline) :-
    outline(Term, Outline, Size, _).

% The term, with a new variable for each variable and for what is too large or has no text.
outline(Term, Outline, Size, Left) :-
    (   ( var(Term) ; unreadable(Term) ; compound(Term), Size =:= 0 )
    ->  Left = Size
    ;   compound(Term)
    ->  Smaller is Size - 1,
        compound_name_arguments(Term, Name, Arguments),
        foldl(outline, Arguments, Outlines, Smaller, Left),
        compound_name_arguments(Outline, Name, Outlines)
    ;   Outline = Term,
        Left = Size
    ).

unreadable(Term) :-
    (   compound(Term)
    ->  compound_name_arity(Term, Name, Arity),
        ( \+ atom(Name) ; Name/Arity == '.'/2 ; Arity =:= 0 )
    ;   blob(Term, _),
        \+ atom(Term),
        Term \== []
    ).

text(Term, Text) :-
    format(string(Text), "~W", [Term, [quoted(true), ignore_ops(true), module(lpe_watching)]]).

% The database.

clock([Seconds, Generation]) :-
    statistics(cputime, Seconds),
    generation(Generation).

generation(Latest) :-
    findall(Generation,
            ( users_module(Module), module_property(Module, last_modified_generation(Generation)) ),
            Generations),
    max_list(Generations, Latest).

users_module(Module) :-
    own_module(Module),
    ( program_module(Module) -> true ; module_property(Module, file(_)) ).

%!  dynamic_predicates(-Predicates): each is [Module, Name, Arity, Generation, Rules, Plain].
dynamic_predicates(Predicates) :-
    findall([Home, Name, Arity, Generation, Rules, Plain],
            (   own_dynamic(Module, Head),
                functor(Head, Atom, Arity),
                predicate_property(Module:Head, last_modified_generation(Generation)),
                predicate_property(Module:Head, number_of_rules(Rules)),
                ( plain(Module:Head) -> Plain = 1 ; Plain = 0 ),
                atom_string(Module, Home),
                atom_string(Atom, Name)
            ),
            Predicates).

own_dynamic(Module, Head) :-
    users_module(Module),
    current_predicate(Module:Name/Arity),
    \+ sub_atom(Name, 0, _, _, lpe_),
    functor(Head, Name, Arity),
    \+ predicate_property(Module:Head, imported_from(_)),
    predicate_property(Module:Head, dynamic),
    \+ predicate_property(Module:Head, multifile).

plain(Head) :-
    most_clauses(Most),
    predicate_property(Head, number_of_clauses(Count)),
    Count =< Most,
    \+ ( member(Property, [thread_local, tabled, incremental, monotonic, ssu, transparent]),
         predicate_property(Head, Property)
       ).

%!  present_clauses(+Module, +Name, +Arity, -Texts): none, or the text of a list of Head-Body.
present_clauses(Module, Name, Arity, Texts) :-
    functor(Head, Name, Arity),
    findall(Head-Body, clause(Module:Head, Body), Clauses),
    (   member(Clause, Clauses),
        (   largest_sample(Most), term_size(Clause, Cells), Cells > Most
        ;   sub_term(Term, Clause), unreadable(Term)
        )
    ->  Texts = []
    ;   text(Clauses, Text),
        Texts = [Text]
    ).

% Changing the program.

%!  define(+Name, +Text, -Errors): it is read without the program's operators and flags.
define(Name, Text, Errors) :-
    statistics(errors, Before),
    set_module(lpe_text:base(system)),
    setup_call_cleanup(open_string(Text, In), load_files(lpe_text:Name, [stream(In)]), close(In)),
    statistics(errors, After),
    Errors is After - Before.

%!  switch_on(+Bases, -Broken): each is [Basis, Module, Name, Arity], for a broken assumption.
switch_on(Bases, Broken) :-
    program_module(Module),
    findall([Text, Home, Name, Arity],
            (   member(Basis, Bases),
                \+ Module:lpe_on(Basis),
                \+ Module:lpe_switch_on(Basis),
                Module:lpe_basis(Basis, _, Assumptions),
                member(Assumption, Assumptions),
                \+ Module:lpe_holds(Assumption),
                arg(1, Assumption, Predicate),
                strip_module(Module:Predicate, Owner, Atom/Arity),
                atom_string(Owner, Home),
                atom_string(Basis, Text),
                atom_string(Atom, Name)
            ),
            Broken).

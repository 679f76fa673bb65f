% ---- The interface -------------------------------------------------------------------------------

:- dynamic cached/4.

%!  specialize(+Goal, -Call) is det.
%
%   Call does what Goal does, and shares its variables. It runs code that was compiled for the
%   static parts of Goal, now or at an earlier call. Where that cannot be done, it is the original.

specialize(Qualified, Home:Call) :-
    home(Home),
    static_part(Qualified, Goal, Static),
    this_module(Module),
    (   catch(( small(Static), variant_sha1(Static, Key) ), lpe(gave_up), fail)
    ->  with_mutex(Module, cached_call(Key, Static, Found))
    ;   Found = original
    ),
    (   Found == original               % It must get the caller's own terms, which it may change.
    ->  Call = Goal
    ;   Static = Goal,
        Call = Found
    ).

cached_call(Key, Static, Call) :-
    (   cached(Key, Static, Call, _)
    ->  true
    ;   separator(Separator),
        flag('lpe generation', Count, Count + 1),
        atomic_list_concat([Separator, Count, '_'], Infix),
        (   residual(Static, Infix, Plain, Versions),
            with_slots(Plain, Versions, Call, Predicates),
            installed(Predicates, Indicators)
        ->  true
        ;   Call = original,
            Indicators = []
        ),
        assertz(cached(Key, Static, Call, Indicators))
    ).

%!  specialized(?Goal) is nondet.
%
%   There is a cached version for Goal.

specialized(Goal) :-
    cached(_, Goal, _, _).

%!  drop_specialized(?Goal) is det.
%
%   Frees the cached versions whose goal unifies with Goal. Their calls no longer work.

drop_specialized(Goal) :-
    this_module(Module),
    with_mutex(Module,
               forall(retract(cached(_, Goal, _, Indicators)), maplist(abolish, Indicators))).

%!  write_residual(+Goal, +File) is det.
%
%   Writes the code for the static parts of Goal as a file to load in place of the program.

write_residual(Qualified, File) :-
    static_part(Qualified, _, Static),
    this_module(Module),
    (   module_property(Module, file(Own)),
        same_file(Own, File)
    ->  permission_error(overwrite, generating_extension, File)
    ;   true
    ),
    with_output_to(string(Text), print_residual(Static)),
    current_prolog_flag(pid, Process),
    format(atom(Draft), '~w.~w.tmp', [File, Process]),
    setup_call_cleanup(open(Draft, write, Stream, [encoding(utf8)]),
                       write(Stream, Text),
                       close(Stream)),
    rename_file(Draft, File).

% The goal with a new variable for each dynamic part.
static_part(Qualified, Goal, Static) :-
    strip_module(Qualified, _, Goal),
    must_be(callable, Goal),
    pattern(Pattern, Name, Types),
    (   Goal =.. [Name|Arguments],
        same_length(Types, Arguments)
    ->  foldl(static_argument(Pattern), Types, Arguments, Parts, 1, _)
    ;   domain_error(Pattern, Goal)
    ),
    Own =.. [Name|Parts],
    copy_term_nat(Own, Static).

static_argument(Pattern, Type, Argument, Part, N, Next) :-
    Next is N + 1,
    (   conforms(Type, Argument, Part)
    ->  true
    ;   arg(N, Pattern, Wanted),
        format(string(Message), 'argument ~d must be as known as ~q is in the pattern ~q',
               [N, Wanted, Pattern]),
        throw(error(domain_error(Wanted, Argument), context(specialize/2, Message)))
    ).

conforms(d, _, _).
conforms(p, Term, Term).
conforms(s, Term, Term) :-
    ground(Term).
conforms(list(Type), List, Parts) :-
    is_list(List),
    maplist(conforms(Type), List, Parts).
conforms(shape(Shape), Term, Part) :-
    (   alike(Shape, Term, Name, Types, Arguments)
    ->  maplist(conforms, Types, Arguments, Parts),
        compound_name_arguments(Part, Name, Parts)
    ;   Term == Shape,
        Part = Term
    ).

% Arithmetic is compiled, unless SWI-Prolog then refuses a clause, as for `X is foo+1`.
installed(Predicates, Indicators) :-
    member(Optimise, [true, false]),
    with_optimise(Optimise, asserted(Predicates, Indicators)),
    !.

with_optimise(Value, Goal) :-
    current_prolog_flag(optimise, Old),
    setup_call_cleanup(set_prolog_flag(optimise, Value),
                       once(Goal),
                       set_prolog_flag(optimise, Old)).

% Fails if SWI-Prolog refuses a clause.
asserted(Predicates, Indicators) :-
    home(Home),
    findall(Home:Name/Arity,
            ( member([(Head :- _)|_], Predicates), functor(Head, Name, Arity) ),
            Indicators),
    (   catch(forall(( member(Clauses, Predicates), member(Clause, Clauses) ), assertz(Home:Clause)),
              error(_, _),
              fail)
    ->  compile_predicates(Indicators)
    ;   forall(member(Indicator, Indicators), catch(abolish(Indicator), error(_, _), true)),
        fail
    ).

% Generating extensions of one program load it under one name, so they do not redefine it.
load_program :-
    program(Text),
    variant_sha1(Text, Hash),
    (   program_stands(beside)          % It loads other files, by paths that start here.
    ->  this_module(Module),
        module_property(Module, file(Own)),
        file_directory_name(Own, Folder),
        atomic_list_concat([Folder, '/program-', Hash], Name)
    ;   atom_concat('program-', Hash, Name)
    ),
    (   source_file(Name)
    ->  true
    ;   setup_call_cleanup(open_string(Text, Stream),
                           load_files(user:Name, [stream(Stream), silent(true)]),
                           close(Stream))
    ).

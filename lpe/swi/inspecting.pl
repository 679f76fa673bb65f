% Answers the specialiser's questions about libraries, macros and loaded programs.

:- module(lpe_inspecting, [inspect/2]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), []).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(solution_sequences), [distinct/2]).

:- dynamic to_expand/1, expanded/1, auxiliary/1, loaded_program/1, flag_before/2, predicate_before/2,
           file_begun/1.

:- set_module(lpe_autoloading:base(system)).

%!  inspect(+Question, -Reply): both are text. The reply is a list of one answer or of none.
inspect(Text, Reply) :-
    term_string(Question, Text, [module(lpe_inspecting)]),
    findall(Answer, catch(once(answer(Question, Answer)), _, fail), Answers),
    format(string(Reply), "~W",
           [Answers, [quoted(true), ignore_ops(true), module(lpe_inspecting)]]).

answer(library(Spec, Load), library(Module, Exports, Hooks, Origin)) :-
    source(Spec, File),
    (   Load == true
    ->  % As programs load it: SWI-Prolog 10 then takes a compiled file, which has no assertions.
        as_written(use_module(lpe_autoloading:Spec, []))
    ;   true
    ),
    module_property(Module, file(File)),
    exports(Module, Exports),
    findall(Hook, ( member(Owner, [user, system]), hook(Owner, File, Hook) ), Hooks),
    origin(Module, Origin).
answer(definition(Asked, Name, Arity), definition(Home, Origin, Flags, Modes, Exported, Spec)) :-
    ( Asked == '' -> Module = lpe_autoloading ; current_module(Asked), Module = Asked ),
    functor(Head, Name, Arity),
    as_written(predicate_property(Module:Head, defined)),
    predicate_property(Module:Head, implementation_module(Home)),
    origin(Home, Origin),
    findall(Flag, flag_of(Home:Head, Flag), Flags),
    ( predicate_property(Home:Head, meta_predicate(Modes)) -> true ; Modes = [] ),
    ( predicate_property(Home:Head, exported) -> Exported = true ; Exported = false ),
    ( spec(Home, Origin, Spec) -> true ; Spec = [] ).
answer(clauses(Module, Name, Arity), Clauses) :-
    functor(Head, Name, Arity),
    findall(clause(Rule, File, Line), placed_rule(Module:Head, Rule, File, Line), Clauses).
answer(predicates(Module), Predicates) :-
    origin(Module, user),
    findall(Name/Arity, users_predicate(Module, Name, Arity), Predicates).
answer(expand(Module, Setting, Variables, Term), Variables-Terms) :-
    forall(member(Goal, Setting), ignore(catch(as_written(Goal), _, true))),
    % Some macros work only while a file is being loaded.
    assertz(to_expand(Variables-Term)),
    atom_concat('lpe expanding in ', Module, File),
    setup_call_cleanup(open_string(":- lpe_inspecting:expand.", In),
                       load_files(Module:File, [stream(In)]),
                       close(In)),
    retract(expanded(Variables-Terms)).
answer(prepare(File, Flags), []) :-
    assertz(loaded_program(File)),
    forall(( member(Flag, Flags), current_prolog_flag(Flag, Value) ),
           assertz(flag_before(Flag, Value))),
    forall(current_predicate(user:Name/Arity), assertz(predicate_before(Name, Arity))),
    wrap_predicate(system:halt(_), lpe_inspecting, _, throw(halted)),
    asserta((user:term_expansion(begin_of_file, _) :- lpe_inspecting:note_file)),
    asserta((user:term_expansion((:- Goal), (:- Rest)) :- lpe_inspecting:starts(Goal, Rest))).
answer(consulted(File, SyntaxFlags), consulted(Module, Exports, Syntax, Flags, Files, Hooks)) :-
    retract((user:term_expansion(begin_of_file, _) :- lpe_inspecting:note_file)),
    retract((user:term_expansion((:- Goal), (:- Rest)) :- lpe_inspecting:starts(Goal, Rest))),
    (   source_file_property(File, module(Module)),
        \+ module_property(Module, class(test))
    ->  exports(Module, Exports)
    ;   Module = user,
        Exports = []
    ),
    findall(op(Priority, Type, Name), current_op(Priority, Type, Module:Name), Operators),
    findall(set_prolog_flag(Flag, Value),
            ( member(Flag, SyntaxFlags), current_prolog_flag(Module:Flag, Value) ),
            Settings),
    append(Operators, Settings, Syntax),
    findall(Flag, ( flag_before(Flag, Value), \+ current_prolog_flag(Module:Flag, Value) ), Flags),
    findall(Read, users_file(Read), Files),
    findall(Hook, ( member(Owner, [Module, user, system]), hook(Owner, File, Hook) ), Hooks).

expand :-
    retract(to_expand(Variables-Term)),
    setup_call_cleanup(wrap_predicate(system:compile_aux_clauses(Clauses), lpe_inspecting, _,
                                      assertz(lpe_inspecting:auxiliary(Clauses))),
                       once(expand_term(Term, Expanded)),
                       unwrap_predicate(system:compile_aux_clauses/1, lpe_inspecting)),
    findall(Clause, ( retract(auxiliary(Some)), member(Clause, Some) ), Auxiliary),
    ( is_list(Expanded) -> Own = Expanded ; Own = [Expanded] ),
    append(Own, Auxiliary, Terms),
    assertz(expanded(Variables-Terms)).

source(Spec, File) :-
    absolute_file_name(Spec, File, [file_type(prolog), access(read), file_errors(fail)]).

% With the flag on, leading unifications move into the head, and some are lost.
as_written(Goal) :-
    set_prolog_flag(optimise_unify, false),
    call(Goal).

exports(Module, Exports) :-
    module_property(Module, exports(Predicates)),
    ( module_property(Module, exported_operators(Operators)) -> true ; Operators = [] ),
    append(Predicates, Operators, Exports).

% The clauses for expansion, other than those of SWI-Prolog's other libraries.
hook(Owner, Library, Owner-Rule) :-
    member(Name, [term_expansion, goal_expansion]),
    member(Arity, [2, 4]),
    current_predicate(Owner:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Owner:Head, implementation_module(Owner)),
    rule(Owner:Head, Rule, Reference),
    \+ ( clause_property(Reference, file(File)), File \== Library, place(File, library) ).

origin(Module, Origin) :-
    (   module_property(Module, class(system))
    ->  Origin = system
    ;   module_property(Module, file(File))
    ->  place(File, Origin)
    ;   module_property(Module, class(library))
    ->  Origin = library
    ;   loaded_program(_)
    ->  Origin = user
    ;   Origin = pack
    ).

% The boot files go by the path at which SWI-Prolog was built.
place(File, Origin) :-
    (   loaded_program(File)
    ->  Origin = user
    ;   (   current_prolog_flag(home, Folder)
        ;   member(Module, [lpe_inspecting, '$dicts']),
            module_property(Module, file(Beside)),
            file_directory_name(Beside, Folder)
        ),
        inside(File, Folder)
    ->  Origin = library
    ;   loaded_program(_),
        \+ ( absolute_file_name(pack(.), Packs, [ file_type(directory), solutions(all),
                                                  file_errors(fail) ]),
             inside(File, Packs) )
    ->  Origin = user
    ;   Origin = pack
    ).

inside(File, Folder) :-
    atom_concat(Folder, /, Prefix),
    sub_atom(File, 0, _, _, Prefix).

% The shortest way to name the module's file through `library`.
spec(Module, Origin, library(Name)) :-
    memberchk(Origin, [library, pack]),
    module_property(Module, file(File)),
    file_name_extension(Base, _, File),
    findall(Name, last_segments(Base, Name), Names),
    member(Name, Names),
    source(library(Name), File).

last_segments(Path, Name) :-
    atom_length(Path, Length),
    between(1, Length, Count),
    Before is Length - Count - 1,
    Before >= 0,
    sub_atom(Path, Before, 1, _, /),
    sub_atom(Path, _, Count, 0, Name).

flag_of(Head, Flag) :-
    member(Flag, [dynamic, thread_local, multifile, tabled, det, foreign]),
    predicate_property(Head, Flag).
flag_of(Head, changed) :-
    predicate_property(Head, wrapped(_)).
flag_of(Head, transparent) :-
    predicate_property(Head, transparent),
    \+ predicate_property(Head, meta_predicate(_)).

% What has been asserted matters only for what it may call.
placed_rule(Module:Head, Rule, File, Line) :-
    \+ predicate_property(Module:Head, foreign),
    rule(Module:Head, Rule, Reference),
    (   clause_property(Reference, file(File)),
        clause_property(Reference, line_count(Line))
    ->  \+ ( Module == user, place(File, library) )
    ;   \+ ( predicate_property(Module:Head, dynamic), clause_property(Reference, fact) ),
        File = '',
        Line = none
    ).

users_predicate(Module, Name, Arity) :-
    current_predicate(Name, Module:Head),
    functor(Head, Name, Arity),
    \+ sub_atom(Name, 0, _, _, $),
    predicate_property(Module:Head, implementation_module(Home)),
    origin(Home, user),
    \+ (   Home == user,
           predicate_before(Name, Arity),
           \+ ( placed_rule(user:Head, _, _, Line), integer(Line) )
       ).

% source_file/1 does not list a file that has only directives.
note_file :-
    prolog_load_context(source, File),
    assertz(file_begun(File)),
    fail.

users_file(File) :-
    distinct(Loaded, ( source_file(Loaded) ; file_begun(Loaded), exists_file(Loaded) )),
    ( File = Loaded ; source_file_property(Loaded, includes(File, _)) ),
    place(File, user).

% A directive would run the program, and not only load it. Rest is the directive without that. One
% that halts is a script's start, unless it loads files: it then halts only if that goes wrong.
starts(Goal, Rest) :-
    (   part(Goal, Halt),
        memberchk(Halt, [halt, halt(_)]),
        \+ ( part(Goal, Load),
             functor(Load, Name, _),
             memberchk(Name, [use_module, ensure_loaded, consult, load_files, reexport, '[|]']) )
    ->  Rest = true
    ;   without_main(Goal, Rest),
        Rest \== Goal
    ).

part(Goal, Part) :-
    callable(Goal),
    (   Goal = catch(Inside, _, _)
    ->  part(Inside, Part)
    ;   joins(Goal, _, Goals)
    ->  member(Inside, Goals),
        part(Inside, Part)
    ;   Part = Goal
    ).

without_main(Goal, Rest) :-
    (   member(Start, [main, main(_), initialization(_, main)]),
        subsumes_term(Start, Goal)
    ->  Rest = true
    ;   subsumes_term(_:_, Goal)
    ->  Goal = Module:Inside,
        without_main(Inside, Kept),
        Rest = Module:Kept
    ;   joins(Goal, Name, Goals)
    ->  apply:maplist(lpe_inspecting:without_main, Goals, Kept),
        Rest =.. [Name|Kept]
    ;   Rest = Goal
    ).

joins(Goal, Name, Goals) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, Goals),
    memberchk(Name, [',', ;, ->, :, initialization, once, ignore, catch]).

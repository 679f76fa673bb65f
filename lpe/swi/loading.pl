% Loads a program, and collects the messages that SWI-Prolog would print.

:- module(lpe_loading,
          [ load/5, load_text/5, optimise/1, preload/2, take_wanted_libraries/1, program_module/1,
            own_module/1, own_table/1, library_file/1, flush/0 ]).
:- set_module(base(system)).
:- set_module(class(development)).

:- dynamic loaded_module/1, complaint/1, wanted/1.

%!  program_module(-Module): where queries run.
program_module(Module) :-
    (   loaded_module(Loaded)
    ->  Module = Loaded
    ;   Module = user
    ).

%!  own_module(?Module): a module of the user's, not of a library.
own_module(Module) :-
    module_property(Module, class(user)).

own_table(Module:Head) :-
    own_module(Module),
    current_predicate(_, Module:Head),
    \+ predicate_property(Module:Head, imported_from(_)),
    predicate_property(Module:Head, tabled).

library_file(File) :-
    current_prolog_flag(home, Home),
    atom_concat(Home, /, Folder),
    sub_atom(File, 0, _, _, Folder).

%!  load(+Text, +File, +Directory, +OptimiseUnify, -Reply)
%   If Text is [], File is read. Otherwise File is only a name, for messages and for finding the
%   files that Text includes.
load(Text, File, Directory, OptimiseUnify, Reply) :-
    set_random(seed(0)),
    load_text(Text, File, Directory, OptimiseUnify, Reply).

load_text(Text, File, Directory, OptimiseUnify, [Complaints, Tabled]) :-
    working_directory(_, Directory),
    set_prolog_flag(optimise_unify, OptimiseUnify),
    setup_call_cleanup(
        (   open_source(Text, File, In),
            asserta((user:thread_message_hook(Term, Kind, _) :- lpe_loading:note(Term, Kind)), Hook)
        ),
        catch(load_files(user:File, [stream(In)]), Error, ignore(note(Error, error))),
        (   erase(Hook),
            close(In)
        )),
    % A unit of tests is a module of the file too.
    forall(( source_file_property(File, module(Module)), own_module(Module) ),
           assertz(loaded_module(Module))),
    findall(Complaint, retract(complaint(Complaint)), Complaints),
    ( own_table(_) -> Tabled = 1 ; Tabled = 0 ),
    flush.

open_source([], File, In) :-
    !,
    open(File, read, In).
open_source(Text, File, In) :-
    % Included files inherit the stream's encoding, which is UTF-8 only if Latin-1 will not do.
    string_concat(Text, "\n% \u0100\n", Wide),
    open_string(Wide, In),
    set_stream(In, file_name(File)).

note(Term, Kind) :-
    ( Kind == error ; Kind == warning ),
    !,
    place(Term, Bare, File, Line, Column),
    message_to_string(Bare, Text),
    (   Kind == error,
        subsumes_term(error(syntax_error(_), _), Term)
    ->  Class = "syntax"
    ;   atom_string(Kind, Class)
    ),
    atom_string(File, Name),
    assertz(complaint([Class, Name, Line, Column, Text])).

place(Term, error(Formal, _), File, Line, Column) :-
    subsumes_term(error(_, file(_, _, _, _)), Term),
    !,
    Term = error(Formal, file(File, Line, Before, _)),
    Column is Before + 1.
place(Term, Term, File, Line, 0) :-
    (   source_location(File, Line)
    ->  true
    ;   File = '', Line = 0
    ).

%!  optimise(-Reply): as `swipl -O`, for what is loaded from now on.
optimise([]) :-
    set_prolog_flag(optimise, true).

%!  preload(+Libraries, -Reply): loads them without importing anything.
preload(Libraries, []) :-
    forall(lists:member(File, Libraries), catch(use_module(File, []), _, true)).

% Loading a library spends a query's inferences, and would do so again after each fork. So the
% libraries that a query asks for are reported, to be preloaded for the next.
:- multifile user:prolog_load_file/2.
user:prolog_load_file(_:Spec, _) :-
    \+ prolog_load_context(source, _),
    absolute_file_name(Spec, File, [file_type(prolog), access(read), file_errors(fail)]),
    library_file(File),
    \+ source_file(File),
    assertz(wanted(File)),
    fail.

%!  take_wanted_libraries(-Files): those asked for since the last time.
take_wanted_libraries(Names) :-
    findall(Name, ( retract(wanted(File)), atom_string(File, Name) ), Names).

flush :-
    forall(stream_property(Stream, output), catch(flush_output(Stream), _, true)).

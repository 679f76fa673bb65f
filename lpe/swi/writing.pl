% Notes the files that a program writes, renames or deletes by SWI-Prolog's own predicates.

:- module(lpe_writing, [watch_files/1, take_written_files/1, writes/2, changed_file/3]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(lists), [member/2]).

%   written(File, Start): Start is the size that it had before it was appended to, or else -1.
:- dynamic written/2.

%!  writes(?Head, -Uses): the files that Head may change, each as File-Mode.
writes(open(File, Mode, _), [File-Mode]).
writes(open(File, Mode, _, _), [File-Mode]).
writes(tell(File), [File-tell]).
writes(append(File), [File-append]).
writes(delete_file(File), [File-write]).
writes(rename_file(From, To), [From-write, To-write]).

watch_files([]) :-
    forall(writes(Head, Uses),
           wrap_predicate(system:Head, lpe_writing, Original, (lpe_writing:note(Uses), Original))).

note(Uses) :-
    forall(( member(Name-Mode, Uses), changed_file(Name, Mode, File) ), note(File, Mode)).

note(File, Mode) :-
    (   Mode \== append
    ->  retractall(written(File, _)),
        assertz(written(File, -1))
    ;   written(File, _)
    ->  true
    ;   ( exists_file(File) -> size_file(File, Size) ; Size = 0 ),
        assertz(written(File, Size))
    ).

%!  changed_file(+Name, +Mode, -File): fails for reading, and for what is not a file's name.
changed_file(Name, Mode, File) :-
    Mode \== read,
    ( atom(Name) ; string(Name) ),
    \+ ( Mode == tell, ( Name == user ; is_stream(Name) ) ),
    catch(absolute_file_name(Name, File), error(_, _), fail),
    !.

%!  take_written_files(-Files): a [File, Start] for each since the last time.
take_written_files(Files) :-
    findall([Name, Start], ( retract(written(File, Start)), atom_string(File, Name) ), Files).

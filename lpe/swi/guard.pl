% Keeps queries that nobody wrote from changing files, starting programs or using the network.
% It prevents accidents. It does not hold a program that tries to get out.

:- module(lpe_guard, [guard/3, blocked/1]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(lists), [member/2]).
:- use_module(writing).

%!  blocked(-Predicate): the query called it. Catching the exception does not hide that.
:- dynamic blocked/1.

%!  guard(+Directory, +Writable, -Descriptors)
%   Lasts as long as the process. If Writable, the files in Directory may be changed. The server
%   disconnects Descriptors, which are open for writing.
guard(Directory, Writable, Descriptors) :-
    working_directory(_, Directory),
    ( Writable == true -> absolute_file_name('.', Own) ; Own = [] ),
    forall(effect(Module:Head, Own, Harmless),
           (   functor(Head, Name, Arity),
               predicate_property(Module:Head, implementation_module(Home)),
               wrap_predicate(Home:Head, lpe_guard, Original,
                              ( Harmless -> Original ; lpe_guard:block(Name/Arity) ))
           )),
    findall(Descriptor,
            (   stream_property(Stream, output),
                stream_property(Stream, file_no(Descriptor)),
                Descriptor > 2
            ),
            Descriptors).

block(Predicate) :-
    assertz(blocked(Predicate)),
    throw(lpe_blocked(Predicate)).

% Each use is of a file in the directory Own, or changes none.
confined(Uses, Own) :-
    forall(member(Name-Mode, Uses),
           (   changed_file(Name, Mode, File)
           ->  file_directory_name(File, Own)
           ;   Mode == read
           ->  Name \= pipe(_)
           ;   Mode == tell,
               ( Name == user ; is_stream(Name) )
           )).

effect(system:Head, Own, lpe_guard:confined(Uses, Own)) :-
    writes(Head, Uses).
effect(system:see(File), _, File \= pipe(_)).
effect(system:Head, _, fail) :-
    member(Name/Arity,
           [ protocol/1, protocola/1, make_directory/1, delete_directory/1, tmp_file_stream/3,
             shell/2, win_exec/2, win_shell/2, use_foreign_library/1, use_foreign_library/2,
             open_shared_object/3 ]),
    current_predicate(system:Name/Arity),
    functor(Head, Name, Arity).
effect(Module:Head, _, fail) :-
    member(Module, [process, unix, files_ex, socket, ssl, odbc, bdb, archive, syslog, uid]),
    current_module(Module),
    current_predicate(Name, Module:Head),
    predicate_property(Module:Head, foreign),
    \+ predicate_property(Module:Head, imported_from(_)),
    Name \== file_mode_.

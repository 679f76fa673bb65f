% Prints the lines of lpe/program/libraries.txt for the SWI-Prolog that runs it:
%
%     swipl tests/program/list_libraries.pl [NAME ...]

:- initialization(main, main).

main([]) :-
    !,
    findall(Name, installed(Name), Found),
    sort(Found, Names),
    main(Names).
main(Names) :-
    asserta((user:message_hook(_, _, _) :- true)),
    forall(member(Name, Names), ignore(catch(describe(Name), _, true))).

installed(Name) :-
    absolute_file_name(library(.), Root, [file_type(directory), solutions(all)]),
    member(Folder, ['', 'dcg/', 'http/', 'semweb/', 'unicode/']),
    atomic_list_concat([Root, /, Folder, '*.pl'], Pattern),
    expand_file_name(Pattern, Files),
    member(File, Files),
    file_base_name(File, Base),
    file_name_extension(Stem, _, Base),
    \+ memberchk(Stem, ['INDEX', 'MKINDEX', check_installation, checklast, checkselect,
                        dialect, http_unix_daemon, sty_pldoc, win_menu]),
    atom_concat(Folder, Stem, Name).

describe(Name) :-
    absolute_file_name(library(Name), File, [file_type(prolog), access(read)]),
    use_module(File, []),
    source_file_property(File, module(Module)),
    module_property(Module, exports(Predicates)),
    (   module_property(Module, exported_operators(Operators))
    ->  true
    ;   Operators = []
    ),
    sort(Operators, SortedOperators),
    sort(Predicates, SortedPredicates),
    append(SortedOperators, SortedPredicates, Exports),
    format("~w ~q~n", [Name, Exports]).

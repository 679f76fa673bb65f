% Prints what SWI-Prolog says of its own predicates, in the format of predicates.txt:
% name/arity, then `iso`, `system` or the library, then the meta-arguments if there are any.

surveyed([ aggregate, apply, assoc, backcomp, charsio, clpb, clpfd, clpq, codesio, coinduction,
           ctypes, date, dcg/basics, dcg/high_order, debug, dicts, dif, error, gensym, hashtable,
           heaps, lazy_lists, listing, lists, nb_rbtrees, nb_set, occurs, operators, option,
           ordsets, pairs, prolog_code, pure_input, random, rbtrees, readutil, solution_sequences,
           sort, statistics, strings, system, terms, time, ugraphs, utf8, varnumbers, when, yall
         ]).

survey :-
    findall(Row, system_row(Row), System),
    findall(Row, library_row(Row), Libraries),
    append(System, Libraries, All),
    sort(1, @<, All, Rows),
    forall(member(row(Name/Arity, Home, Meta), Rows),
           ( atomic_list_concat([Home|Meta], ' ', Rest),
             format('~w/~w ~w~n', [Name, Arity, Rest]) )).

system_row(row(Name/Arity, Home, Meta)) :-
    current_predicate(system:Name/Arity),
    \+ ( sub_atom(Name, 0, _, After, $), After > 0 ),
    \+ sub_atom(Name, _, _, _, ' '),
    functor(Head, Name, Arity),
    predicate_property(system:Head, built_in),
    \+ predicate_property(system:Head, dynamic),
    \+ predicate_property(system:Head, multifile),
    ( predicate_property(system:Head, iso) -> Home = iso ; Home = system ),
    meta(system:Head, Meta).

library_row(row(Name/Arity, Home, Meta)) :-
    surveyed(Libraries),
    member(Library, Libraries),
    exists_source(library(Library)),    % A build may lack packages.
    use_module(library(Library), []),
    absolute_file_name(library(Library), File, [file_type(prolog), access(read)]),
    module_property(Module, file(File)),
    module_property(Module, exports(Exports)),
    member(Name/Arity, Exports),
    \+ sub_atom(Name, 0, _, _, $),
    functor(Head, Name, Arity),
    format(atom(Home), '~w', [Library]),
    meta(Module:Head, Meta).

meta(Head, Meta) :-
    (   predicate_property(Head, meta_predicate(Spec))
    ->  Spec =.. [_|Modes],
        maplist(mode, Modes, Meta)
    ;   predicate_property(Head, transparent)
    ->  Head = _:Plain,
        Plain =.. [_|Meta],
        maplist(=(:), Meta)
    ;   Meta = []
    ).

mode(Mode, Shown) :-
    ( ( integer(Mode) ; memberchk(Mode, [^, //, :]) ) -> Shown = Mode ; Shown = ? ).

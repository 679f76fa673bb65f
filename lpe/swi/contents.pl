% What a query has changed in the database and in global variables, since loading.

:- module(lpe_contents, [remember_contents/0, change/4]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(lists), [member/2, reverse/2]).
:- use_module(loading).

%   was(Place, Record): a record, unlike a clause, can hold a cyclic term.
:- dynamic was/2, generation_was/2.

remember_contents :-
    forall(( own_module(Of) ; own_module(Module), clauses_place(Module, Of) ),
           (   generation(Of, Generation),
               assertz(generation_was(Of, Generation))
           )),
    forall(( own_module(Module), clauses_place(Module, Place)
           ; data_place(Place)
           ; setting_place(Place)
           ),
           (   contents(Place, Contents),
               recordz('$lpe_contents', Contents, Record),
               assertz(was(Place, Record))
           )).

%!  change(+Scope, -Place, -Format, -Terms) is nondet.
%   Scope is `data`, or `all` for flags and operators too, which take longer to look through. With
%   `loading` it is all that directives have stored, but for hooks, which libraries also fill.
change(loading, Text, "to ~s", [Value]) :-
    !,
    (   own_module(Module),
        clauses_place(Module, Place),
        Place = clauses(Module:Name/Arity),
        functor(Head, Name, Arity),
        \+ predicate_property(Module:Head, multifile)
    ;   data_place(Place)
    ),
    contents(Place, Contents),
    arg(1, Contents, Value),
    place_text(Place, Text).
change(Scope, Text, Format, Terms) :-
    findall(Place, suspect(Scope, Place), Found),
    sort(Found, Places),
    member(Place, Places),
    ( was(Place, Record) -> instance(Record, Before) ; absent(Place, Before) ),
    ( contents(Place, After) -> true ; absent(Place, After) ),
    After \=@= Before,
    difference(Before, After, Format, Terms),
    place_text(Place, Text).

suspect(_, Place) :-
    own_module(Module),
    modified(Module),
    ( clauses_place(Module, Place) ; Place = clauses(Module:_), was(Place, _) ),
    modified(Place).
suspect(_, Place) :-
    ( data_place(Place) ; ( Place = global(_) ; Place = records(_) ), was(Place, _) ).
suspect(all, Place) :-
    setting_place(Place),
    was(Place, _).                      % A library that is loaded on demand adds flags of its own.

modified(Of) :-
    \+ ( generation_was(Of, Generation), generation(Of, Generation) ).

generation(clauses(Module:Name/Arity), Generation) :-
    !,
    current_predicate(Module:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, last_modified_generation(Generation)).
generation(Module, Generation) :-
    module_property(Module, last_modified_generation(Generation)).

clauses_place(Module, clauses(Module:Name/Arity)) :-
    current_predicate(Name, Module:Head),
    \+ reserved(Name),
    predicate_property(Module:Head, dynamic),
    \+ predicate_property(Module:Head, imported_from(_)),
    functor(Head, Name, Arity).

data_place(global(Key)) :-
    nb_current(Key, _),
    \+ reserved(Key).
data_place(counter(Key)) :-
    current_flag(Key),
    ( reserved(Key) -> sub_atom(Key, 0, _, _, '$gs_') ; true ).      % These are gensym/2's.
data_place(records(Key)) :-
    current_key(Stored),
    \+ reserved(Stored),
    copy_term(Stored, Key),
    numbervars(Key, 0, _).

setting_place(operators).
setting_place(flag(Flag)) :-
    current_prolog_flag(Flag, _),
    Flag \== stack_limit.

reserved(Name) :-
    atom(Name),
    sub_atom(Name, 0, _, _, $).

contents(clauses(Module:Name/Arity), items(Clauses)) :-
    current_predicate(Module:Name/Arity),
    functor(Head, Name, Arity),
    findall(Clause,
            (   clause(Module:Head, Body, Reference),
                \+ ( clause_property(Reference, source(File)), library_file(File) ),
                ( Body == true -> Clause = Head ; Clause = (Head :- Body) )
            ),
            Clauses).
contents(records(Key), items(Values)) :-
    findall(Value, recorded(Key, Value), Values).
contents(operators, items(Operators)) :-
    program_module(Module),
    setof(op(Priority, Type, Name), current_op(Priority, Type, Module:Name), Operators).
contents(global(Key), value(Value)) :-
    nb_current(Key, Value).
contents(counter(Key), value(Value)) :-
    get_flag(Key, Value).
contents(flag(Flag), value(Value)) :-
    current_prolog_flag(Flag, Value).

absent(global(_), none) :- !.
absent(counter(_), value(0)) :- !.
absent(_, items([])).

% Of a long list only the part between its unchanged ends is told.
difference(_, none, "by deleting it", []).
difference(_, value(Value), "to ~s", [Value]).
difference(items(Before), items(After), "at position ~s from ~s to ~s", [At, Removed, Added]) :-
    without_common_start(Before, After, Old, New, 1, At),
    reverse(Old, OldBackwards),
    reverse(New, NewBackwards),
    without_common_start(OldBackwards, NewBackwards, RemovedBackwards, AddedBackwards, 1, _),
    reverse(RemovedBackwards, Removed),
    reverse(AddedBackwards, Added).

without_common_start(Left0, Right0, Left, Right, At0, At) :-
    (   Left0 = [A|Left1],
        Right0 = [B|Right1],
        A =@= B
    ->  At1 is At0 + 1,
        without_common_start(Left1, Right1, Left, Right, At1, At)
    ;   Left = Left0, Right = Right0, At = At0
    ).

place_text(Place, Text) :-
    once(place_words(Place, Format, Arguments)),
    format(string(Text), Format, Arguments).

place_words(clauses(Module:Indicator), "the clauses of ~q", [Shown]) :-
    ( ( Module == user ; program_module(Module) ) -> Shown = Indicator ; Shown = Module:Indicator ).
place_words(records(Key), "the records under ~q", [Key]).
place_words(operators, "the table of operators", []).
place_words(global(Key), "the global variable ~q", [Key]).
place_words(counter(Key), "the counter ~q of flag/3", [Key]).
place_words(flag(Flag), "the flag ~q", [Flag]).

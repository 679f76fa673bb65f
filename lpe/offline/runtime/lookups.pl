% ---- Large tables --------------------------------------------------------------------------------
%
% SWI-Prolog builds the terms of a clause anew each time it runs them, so a goal with a table that is
% written out would cost the whole table. Each gets a slot in one more argument, filled at first use:
%
%   p(I, V) :- arg(I, t(1, 2, ..., 1024), V).
%   p(I, V, Slots) :- arg(1, Slots, S), ( S == 0 -> T = t(...), nb_linkarg(1, Slots, T) ; T = S ),
%                     arg(I, T, V).
%
% Terms that the original builds apart must stay apart. So a table is one that the goal only looks
% into, one that a version was handed, or one under a negation. The next part has the others.

:- thread_local handed/1.

note_handed(Depth, Goal) :-
    forall(( part(Goal, Depth, Part),
             is_large(Part),
             variant_sha1(Part, Key),
             \+ handed(Key) ),
           assertz(handed(Key))).

is_handed(Term) :-
    ground(Term),
    is_large(Term),
    variant_sha1(Term, Key),
    handed(Key).

part(Term, Depth, Part) :-
    compound(Term),
    succ(Less, Depth),
    arg(_, Term, Argument),
    ( Part = Argument ; part(Argument, Less, Part) ).

is_large(Term) :-
    term_size(Term, Size),
    threshold(table_cells, Most),
    Size > Most.

with_slots(Call0, Predicates0, Call, Predicates) :-
    forall(( \+ heeded(mutation), member(Clauses, Predicates0), member((_ :- Body), Clauses) ),
           note_negated(Body)),
    findall(Table, large_table(Predicates0, Table), Found),
    (   Found \== []
    ->  sort(Found, Tables),
        findall(0, member(_, Tables), Empty),
        Slots =.. [slots|Empty],
        findall(Name-Arity, ( member([(Head :- _)|_], Predicates0), functor(Head, Name, Arity) ), Own),
        list_to_assoc(Own, Versions),
        slotted(Versions-Tables, Slots, Call0, Call),
        maplist(maplist(slotted_clause(Versions-Tables)), Predicates0, Predicates)
    ;   Call-Predicates = Call0-Predicates0
    ).

% Nothing that is built under a negation, as in forall/2, comes out of it.
note_negated(Code) :-
    (   Code = (Condition -> Then),
        Then == fail
    ->  phrase(tidy(Condition, _), Goals),
        maplist(note_handed(4), Goals)
    ;   halves(Code, A, B, _, _, _)
    ->  note_negated(A),
        note_negated(B)
    ;   true
    ).

large_table(Predicates, Table) :-
    member(Clauses, Predicates),
    member((_ :- Body), Clauses),
    phrase(tidy(Body, _), Goals),
    member(Goal, Goals),
    phrase(without_tables(Goal, _), Held),
    member(Table-_, Held).

% The list has each table of the goal, with the variable that takes its place.
without_tables(Goal, Plain) -->
    (   { \+ heeded(mutation),
          lookup(Goal, Table, Held, Plain),
          ground(Table),
          is_large(Table) }
    ->  [Table-Held]
    ;   { compound(Goal),
          Goal \= (_ = _) }
    ->  arguments_without_tables(12, Goal, Plain)
    ;   { Plain = Goal }
    ).

arguments_without_tables(Depth, Term, Plain) -->
    { compound_name_arguments(Term, Name, Arguments) },
    foldl(part_without_tables(Depth), Arguments, Parts),
    { compound_name_arguments(Plain, Name, Parts) }.

part_without_tables(Depth, Term, Plain) -->
    (   { is_handed(Term) }
    ->  [Term-Plain]
    ;   { compound(Term),
          succ(Less, Depth) }
    ->  arguments_without_tables(Less, Term, Plain)
    ;   { Plain = Term }
    ).

slotted_clause(Known, (Head0 :- Body0), (Head :- Body)) :-
    slotted(Known, Slots, Head0, Head),
    slotted(Known, Slots, Body0, Body).

slotted(Known, Slots, Code0, Code) :-
    Known = Versions-Tables,
    (   halves(Code0, A, B, Code, X, Y)
    ->  slotted(Known, Slots, A, X),
        slotted(Known, Slots, B, Y)
    ;   phrase(without_tables(Code0, Goal), Held),
        (   functor(Goal, Name, Arity),
            get_assoc(Name, Versions, Arity)
        ->  Goal =.. Parts,
            append(Parts, [Slots], All),
            Last =.. All
        ;   Last = Goal
        ),
        foldl(from_slot(Tables, Slots), Held, Last, Code)
    ).

from_slot(Tables, Slots, Table-Held, Later, (arg(At, Slots, Slot), Filled, Later)) :-
    once(( nth1(At, Tables, Same), Same == Table )),
    Filled = ( Slot == 0 -> Held = Table, nb_linkarg(At, Slots, Held) ; Held = Slot ).

% lookup(+Goal, -Table, ?Other, -WithOther)
lookup(arg(I, T, V), T, U, arg(I, U, V)).
lookup(get_assoc(K, T, V), T, U, get_assoc(K, U, V)).
lookup(get_dict(K, T, V), T, U, get_dict(K, U, V)).
lookup(rb_lookup(K, V, T), T, U, rb_lookup(K, V, U)).
lookup(memberchk(X, T), T, U, memberchk(X, U)).
lookup(ord_memberchk(X, T), T, U, ord_memberchk(X, U)).
lookup(nth0(I, T, V), T, U, nth0(I, U, V)).
lookup(nth1(I, T, V), T, U, nth1(I, U, V)).
lookup(string_code(I, T, C), T, U, string_code(I, U, C)).
lookup(sub_string(T, B, L, A, S), T, U, sub_string(U, B, L, A, S)).

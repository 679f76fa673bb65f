% ---- Large tables --------------------------------------------------------------------------------
%
% SWI-Prolog builds the terms of a clause anew each time it runs them, so a lookup in a table that is
% written out would cost the whole table. Each gets a slot in one more argument, filled at first use:
%
%   p(I, V) :- arg(I, t(1, 2, ..., 1024), V).
%   p(I, V, Slots) :- arg(1, Slots, S), ( S == 0 -> T = t(...), nb_linkarg(1, Slots, T) ; T = S ),
%                     arg(I, T, V).

with_slots(Call0, Predicates0, Call, Predicates) :-
    findall(Table, large_table(Predicates0, Table), Found),
    (   Found \== [],
        \+ heeded(mutation)
    ->  sort(Found, Tables),
        findall(0, member(_, Tables), Empty),
        Slots =.. [slots|Empty],
        findall(Name-Arity, ( member([(Head :- _)|_], Predicates0), functor(Head, Name, Arity) ), Own),
        list_to_assoc(Own, Versions),
        slotted(Versions-Tables, Slots, Call0, Call),
        maplist(maplist(slotted_clause(Versions-Tables)), Predicates0, Predicates)
    ;   Call-Predicates = Call0-Predicates0
    ).

large_table(Predicates, Table) :-
    member(Clauses, Predicates),
    member((_ :- Body), Clauses),
    phrase(tidy(Body, _), Goals),
    member(Goal, Goals),
    lookup(Goal, Table, _, _),
    term_size(Table, Size),
    threshold(table_cells, Most),
    Size > Most,
    ground(Table).

slotted_clause(Known, (Head0 :- Body0), (Head :- Body)) :-
    slotted(Known, Slots, Head0, Head),
    slotted(Known, Slots, Body0, Body).

slotted(Known, Slots, Code0, Code) :-
    Known = Versions-Tables,
    (   ( Code0 = (A, B), Code = (X, Y) ; control(Code0, A, B, Code, X, Y) )
    ->  slotted(Known, Slots, A, X),
        slotted(Known, Slots, B, Y)
    ;   functor(Code0, Name, Arity),
        get_assoc(Name, Versions, Arity)
    ->  Code0 =.. Parts,
        append(Parts, [Slots], All),
        Code =.. All
    ;   lookup(Code0, Table, Held, Goal),
        nth1(At, Tables, Same),
        Same == Table
    ->  Code = ( arg(At, Slots, Slot),
                 ( Slot == 0 -> Held = Table, nb_linkarg(At, Slots, Held) ; Held = Slot ),
                 Goal )
    ;   Code = Code0
    ).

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

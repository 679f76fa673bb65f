% ---- Tables that no slot can hold ----------------------------------------------------------------
%
% These have variables, or go into an answer. If a loop would build one at every turn, the code is
% generated again with a parameter for it, as the original has:
%
%   loop(N, [t(A, B, ..., Z)|Ts], A, B, ..., Z) :- ...
%   loop(N, [T|Ts], T) :- ...
%
% One that a clause makes for its own failure-driven loop is built before that loop.

:- thread_local passed/1, generates/2.

% The arguments, with a parameter for each table that an earlier attempt has rebuilt.
with_tables_passed(Arguments, General) :-
    (   passed(_)
    ->  maplist(table_passed(3), Arguments, General)
    ;   General = Arguments
    ).

table_passed(Depth, Term, General) :-
    (   succ(Less, Depth),
        costly_table(Term, Key)
    ->  (   passed(Key)
        ->  parameter(Term, General)
        ;   mapargs(table_passed(Less), Term, General)
        )
    ;   General = Term
    ).

costly_table(Term, Key) :-
    compound(Term),
    copy_term_nat(Term, Plain),
    term_size(Plain, Size),
    threshold(rebuilt_cells, Most),
    Size > Most,
    variant_sha1(Plain, Key).

% Fails if there are more tables to pass, which it notes for the next attempt.
tables_built_once(Predicates0, Predicates) :-
    (   version_goal(Predicates0, _, Goal),
        compound(Goal),
        arg(_, Goal, Argument),
        costly_table(Argument, _)
    ->  note_generators(Predicates0),
        maplist(maplist(hoisted_clause), Predicates0, Predicates),
        \+ ( setof(Key, ( rebuilt_table(Predicates, Key), \+ passed(Key) ), Keys),
             forall(member(Key, Keys), assertz(passed(Key))) )
    ;   Predicates = Predicates0
    ).

version_goal(Predicates, Name, Goal) :-
    version_code(Predicates, Name, Code),
    goal_of(Code, Goal).

% A head builds its terms as an equation does.
version_code(Predicates, Name, (_ = Head, Body)) :-
    member(Clauses, Predicates),
    member((Head :- Body), Clauses),
    functor(Head, Name, _).

goal_of(Code, Goal) :-
    goal_in((_ :- Code), Goal).

% The goals that are likely to have many answers: a version whose clauses overlap, a predicate that
% is left to the program, and the built-ins that enumerate.
note_generators(Predicates) :-
    retractall(generates(_, _)),
    defined(Predicates, Own),
    forall(( version_goal(Predicates, _, Goal),
             functor(Goal, Name, Arity),
             \+ generates(Name, Arity),
             \+ get_assoc(Name/Arity, Own, _),
             (   memberchk(Name, [between, repeat, member, select, sub_atom, clause, retract])
             ;   \+ is_harmless(Goal)
             )
           ;   member([(Head :- Body), (Next :- _)|_], Predicates),
               \+ Head \= Next,
               \+ goal_of(Body, !),
               functor(Head, Name, Arity)
           ),
           assertz(generates(Name, Arity))).

has_generator(Code) :-
    goal_of(Code, Goal),
    functor(Goal, Name, Arity),
    generates(Name, Arity).

hoisted_clause((Head :- Body0), (Head :- Body)) :-
    (   heeded(mutation)
    ->  Body = Body0
    ;   hoisted(open, Body0, Body)
    ).

hoisted(Place, Code0, Code) :-
    (   Code0 = (First, Later0),
        has_generator(First)
    ->  phrase(taken_out(Place, Later0, Later), Equations),
        hoisted(Place, First, Loop),
        foldl(goal_before, Equations, (Loop, Later), Code)
    ;   halves(Code0, A, B, Code, X, Y)
    ->  place_in(Code0, Place, Inner),
        hoisted(Inner, A, X),
        hoisted(Place, B, Y)
    ;   Code = Code0
    ).

goal_before(Goal, Later, (Goal, Later)).

place_in(Code, Outer, Place) :-
    (   subsumes_term((_ -> fail), Code)
    ->  Place = negated
    ;   Place = Outer
    ).

% The turns may share a table that they only look into, or that a negation lets nothing out of.
taken_out(Place, Code0, Code) -->
    (   { halves(Code0, A, B, Code, X, Y) }
    ->  { place_in(Code0, Place, Inner) },
        taken_out(Inner, A, X),
        taken_out(Place, B, Y)
    ;   { lookup(Code0, Table, Held, Code) }
    ->  table_taken_out(Table, Held)
    ;   { Place == negated,
          compound(Code0) }
    ->  { compound_name_arguments(Code0, Name, Arguments) },
        foldl(table_taken_out, Arguments, Parts),
        { compound_name_arguments(Code, Name, Parts) }
    ;   { Code = Code0 }
    ).

table_taken_out(Term, Held) -->
    (   { \+ ground(Term),
          costly_table(Term, _) }
    ->  [Held = Term]
    ;   { Held = Term }
    ).

% A table that some version is handed, and that a loop builds all the same.
rebuilt_table(Predicates, Key) :-
    repeated_goal(Predicates, Goal),
    phrase(without_tables(Goal, Plain), _),
    handed_part(12, Plain, Key).

handed_part(Depth, Term, Key) :-
    succ(Less, Depth),
    compound(Term),
    arg(_, Term, Part),
    costly_table(Part, Own),
    (   handed(Own)
    ->  Key = Own
    ;   handed_part(Less, Part, Key)
    ).

% A goal that may run many times for one call of the entry. The exit of a loop does not, unless
% another loop calls that one.
repeated_goal(Predicates, Goal) :-
    findall(Name-Callee, ( version_goal(Predicates, Name, Call), functor(Call, Callee, _) ), Calls),
    loops(Calls, Loops),
    findall(Loop-Each,
            ( version_code(Predicates, Name, Code),
              get_assoc(Name, Loops, Loop),
              marked(Code, Loops-Loop, Marked),
              in_a_turn(Marked, Each) ),
            Turns),
    (   member(_-Goal, Turns)
    ;   setof(Callee, leaves_its_loop(Turns, Loops, Callee), Callees),
        reached(Calls, Callees, Inner, _),
        version_goal(Predicates, Name, Goal),
        get_assoc(Name, Inner, _)
    ).

leaves_its_loop(Turns, Loops, Callee) :-
    member(Loop-Goal, Turns),
    functor(Goal, Callee, _),
    \+ get_assoc(Callee, Loops, Loop).

% Each part of the code, with whether it leads `back` into its loop, and has a `generator`.
marked(Code, Back, marked(Code, Marks, Halves)) :-
    (   halves(Code, First, Later, _, _, _)
    ->  marked(First, Back, One),
        marked(Later, Back, Other),
        Halves = [One, Other],
        maplist(arg(2), Halves, [Ours, Theirs]),
        union(Ours, Theirs, Marks)
    ;   Halves = [],
        ( leads_back(Code, Back) -> Marks = [back|Others] ; Marks = Others ),
        ( has_generator(Code) -> Others = [generator] ; Others = [] )
    ).

% A goal after a generator, or on a way back.
in_a_turn(marked(Goal, [back|_], []), Goal).
in_a_turn(marked(Code, _, [First, Later]), Goal) :-
    First = marked(FirstCode, FirstMarks, _),
    Later = marked(LaterCode, LaterMarks, _),
    (   (   Code \= (_ ; _),
            memberchk(back, LaterMarks)
        ->  goal_of(FirstCode, Goal)
        ;   in_a_turn(First, Goal)
        )
    ;   (   Code \= (_ ; _),
            ( memberchk(back, FirstMarks) ; Code \= (_ -> _), memberchk(generator, FirstMarks) )
        ->  goal_of(LaterCode, Goal)
        ;   in_a_turn(Later, Goal)
        )
    ).

leads_back(Code, Loops-Loop) :-
    goal_of(Code, Goal),
    functor(Goal, Name, _),
    get_assoc(Name, Loops, Loop).

% Names that lead to each other get the same value (Kosaraju). library(ugraphs) takes cubic time.
loops(Calls, Loops) :-
    pairs_keys(Calls, Names),
    reached(Calls, Names, _, Order),
    transpose_pairs(Calls, Reversed),
    reached(Reversed, Order, Loops, _).

% Maps each name that the edges reach to the first start that does. Order is by finishing, last
% first.
reached(Edges, Starts, Seen, Order) :-
    sort(Edges, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Graph),
    empty_assoc(None),
    foldl(visit(Graph), Starts, Starts, None-[], Seen-Order).

visit(Graph, Start, Name, Seen0-Order0, Seen-Order) :-
    (   get_assoc(Name, Seen0, _)
    ->  Seen-Order = Seen0-Order0
    ;   put_assoc(Name, Seen0, Start, Seen1),
        ( get_assoc(Name, Graph, Next) -> true ; Next = [] ),
        foldl(visit(Graph, Start), Next, Seen1-Order0, Seen-Below),
        Order = [Name|Below]
    ).

% ---- Watching ------------------------------------------------------------------------------------

% Where size-change analysis found no bound, a goal that keeps embedding its ancestors is
% generalised. So is one with more ancestors than its static data can account for.
watched(Goal, Bounded, General) :-
    b_getval('lpe ancestors', ancestors(Depth, EntrySize, ByName)),
    ancestors_like(Goal, ByName, Ancestors),
    (   threshold(ancestors, Spare),
        Depth > Spare + EntrySize,
        term_size(Goal, Size),
        Depth > Spare + Size,
        Ancestors = [Nearest|_]
    ->  common(Nearest, Goal, General)
    ;   Bounded \== all,
        include(comparable(Goal, Bounded), Ancestors, Comparable),
        (   include(threatens(Goal), Comparable, [Nearest|Others]),
            (   Others = [_|_]
            ;   \+ grown(Nearest, Goal)
            )
        ;   Comparable = [Nearest|Others],
            length(Others, Count),
            threshold(comparable_ancestors, Most),
            Count > Most
        )
    ->  common(Nearest, Goal, General)
    ;   General = Goal
    ).

% Makes the goal an ancestor of those that follow. Depth is how many it has itself.
descend(Goal, Depth) :-
    b_getval('lpe ancestors', ancestors(Depth, Size, Before)),
    ( Depth =:= 0 -> term_size(Goal, EntrySize) ; EntrySize = Size ),
    copy_term(Goal, Ancestor),
    ancestors_like(Goal, Before, Older),
    functor(Goal, Name, _),
    put_assoc(Name, Before, [Ancestor|Older], ByName),
    Deeper is Depth + 1,
    b_setval('lpe ancestors', ancestors(Deeper, EntrySize, ByName)).

ancestors_like(Goal, ByName, Ancestors) :-
    functor(Goal, Name, _),
    ( get_assoc(Name, ByName, Ancestors) -> true ; Ancestors = [] ).

comparable(Goal, Bounded, Ancestor) :-
    forall(( member(At, Bounded), arg(At, Goal, Own), arg(At, Ancestor, Theirs), ground(Own) ),
           Own == Theirs).

threatens(Goal, Ancestor) :-
    alike(Ancestor, Goal, _, Smalls, Larges),
    threshold(embedding_inferences, Allowed),
    call_with_inference_limit(maplist(argument_embedded, Smalls, Larges), Allowed, _).

% Structures must start alike. Else solve((q(Y), p(Y))) would be generalised for holding its
% ancestor's solve(p(X)), and an interpreter would lose the body.
argument_embedded(Small, Large) :-
    (   compound(Small)
    ->  coupled(Small, Large)
    ;   embedded(Small, Large)
    ).

embedded(Small, Large) :-
    (   coupled(Small, Large)
    ->  true
    ;   compound(Large),
        arg(_, Large, Part),
        embedded(Small, Part)
    ->  true
    ).

% Numbers and variables count as one symbol.
coupled(Small, Large) :-
    (   Small == Large
    ->  true
    ;   compound(Small)
    ->  alike(Small, Large, _, Smalls, Larges),
        maplist(embedded, Smalls, Larges)
    ;   maplist(number_or_variable, [Small, Large])
    ).

number_or_variable(Term) :-
    (   var(Term)
    ->  true
    ;   number(Term)
    ).

grown(Small, Large) :-
    compound(Large),
    Small \== Large,
    (   alike(Small, Large, _, Smalls, Larges)
    ->  pairs_keys_values(Pairs, Smalls, Larges),
        member(Part-Whole, Pairs),
        grown(Part, Whole)
    ;   true
    ).

common(Ancestor, Term, General) :-
    (   (   var(Term)
        ;   Ancestor == Term
        )
    ->  General = Term
    ;   alike(Ancestor, Term, Name, Theirs, Own)
    ->  maplist(common, Theirs, Own, Parts),
        compound_name_arguments(General, Name, Parts)
    ;   parameter(Term, General)
    ).

% ---- Shared walks --------------------------------------------------------------------------------
%
% A walk that several branches go on with has a version for each element. To hash the rest of a long
% list for each would take time in its square. So every tail has a digest, made from that of the
% next, and a version hands the digests of its lists on to the versions that it calls.

shared(Table) :-
    (   \+ b_getval('lpe code', trial),
        \+ passed(_),
        variant(Table, _, Types, all),
        Table =.. [Variant|Arguments],
        foldl(digested, Types, Arguments, Kept, Lists, []),
        Lists \== []
    ->  Goal =.. [Variant|Kept],
        hollow_call(Goal, Arguments, Variables, Hollow, Call),
        pairs_values(Lists, AllDigests),
        maplist(arg(1), AllDigests, Digests),
        variant_sha1(Digests-Hollow, Key),
        version_for(Key, Call,
                    ( note_handed(3, Goal),
                      b_setval('lpe copies', 1),
                      b_setval('lpe lists', Lists) )),
        call_version(Key, Variables)
    ;   memo(Table)
    ).

digested(Type, Term, Kept, Lists, Others) :-
    (   Type == s,
        nonvar(Term),
        Term = [_|_],
        has_more_than(walked_compounds, Term),
        (   known_digests(Term, 3, Digests)
        ->  true
        ;   charge(Term),
            is_list(Term),
            ground(Term),
            small(Term),
            note_handed(3, list(Term)),
            reverse(Term, Reversed),
            foldl(digest, Reversed, [[]], Digests)
        )
    ->  Kept = 'lpe static',
        Lists = [Term-Digests|Others]
    ;   filtered(Type, Term, Kept),
        Lists = Others
    ).

% The list is a near tail of one that the version has, perhaps behind a few new cells.
known_digests(List, New, Digests) :-
    (   b_getval('lpe lists', Lists),
        member(Whole-All, Lists),
        threshold(stride, Most),
        tail_digests(Whole, All, Most, List, Digests)
    ->  true
    ;   succ(Fewer, New),
        nonvar(List),
        List = [Element|Tail],
        known_digests(Tail, Fewer, Later),
        ground(Element),
        small(Element),
        digest(Element, Later, Digests)
    ).

tail_digests(Whole, All, Most, List, Digests) :-
    (   same_term(Whole, List)
    ->  Digests = All
    ;   succ(Fewer, Most),
        Whole = [_|Tail],
        All = [_|Later],
        tail_digests(Tail, Later, Fewer, List, Digests)
    ).

digest(Element, [Next|Later], [Digest, Next|Later]) :-
    variant_sha1(Element-Next, Digest).

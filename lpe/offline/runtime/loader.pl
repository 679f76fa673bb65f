% What the loaders of `lpe split` call. They stand beside the program, so their names get a prefix
% and they use no library.

cache_limit(nodes, 200000).
cache_limit(nodes_a_cell, 10).          % More, for each cell of static data.
cache_limit(guesses, 100000).           % Inferences.
cache_limit(guesses_a_cell, 20).
cache_limit(guesses_a_sure_inference, 4).
cache_limit(least_guess, 300).          % Inferences that a guess or a probe always gets.
cache_limit(sure_inferences, 100000000).
cache_limit(node_inferences, 30).       % About what making a node costs.
cache_limit(stored_cells, 1000).        % Of the static data that a deferred slot may copy.

% A budget is budget(Mode, left(Nodes, Guesses)). Nodes, in step with the data, ends a recursion
% that only dynamic data would end. Guesses is the inferences left for work that a reader may never
% need.
%
%   sure   every read that succeeds needs this work
%   guess  only some reads do
%   odd    as guess, and calls get no node
%   probe  the work is skipped, to see whether the clause can be selected
cache_budget(Statics, budget(sure, left(Nodes, Guesses))) :-
    (   ground(Statics)
    ->  true
    ;   throw(error(instantiation_error, context(_, 'the static arguments must be ground')))
    ),
    (   acyclic_term(Statics),
        \+ cache_volatile(Statics)
    ->  term_size(Statics, Size),
        cache_scaled(nodes, nodes_a_cell, Size, Nodes),
        cache_scaled(guesses, guesses_a_cell, Size, Guesses)
    ;   Nodes = 0,
        Guesses = 0
    ).

cache_scaled(Fixed, PerCell, Size, Amount) :-
    cache_limit(Fixed, Base),
    cache_limit(PerCell, Rate),
    Amount is Base + Rate*Size.

cache_earn(Left, Sure) :-
    cache_limit(guesses_a_sure_inference, Rate),
    cache_add(2, Left, Rate*Sure).

cache_spend(budget(Mode, Left)) :-
    (   Mode == probe
    ->  true
    ;   cache_add(1, Left, -1)
    ).

cache_add(Position, Left, Amount) :-
    arg(Position, Left, Before),
    After is Before + Amount,
    nb_setarg(Position, Left, After).

% The facts of cache_volatile_name/1 are added from the table of built-ins.
cache_volatile(Term) :-
    callable(Term),
    functor(Term, Name, _, _),
    (   cache_volatile_name(Name)
    ;   compound(Term),
        arg(_, Term, Part),
        cache_volatile(Part)
    ).

% The node for a call: the entry of its only clause, or `any` of several. If the static work does
% not give exactly one ground answer, the node has the reader run the original instead. If it costs
% too much for a guess, the node leaves it until a reader needs it.
cache_node(Loaders, Forms, Original, Deferred, Budget, Node) :-
    Budget = budget(Mode, left(Nodes, _)),
    (   ( Nodes =< 0 ; Mode == odd ; Mode == probe )
    ->  Node = Original
    ;   \+ cache_affords(Budget)
    ->  Node = Deferred
    ;   catch(cache_entries(Loaders, Budget, Entries, Present), cache_unknown(Why), true),
        (   Why == irregular
        ->  Node = Original
        ;   Why == costly
        ->  Node = Deferred
        ;   Present = [Entry],
            Forms \== any
        ->  Node = Entry
        ;   Node =.. [any|Entries]
        )
    ).

cache_affords(budget(Mode, Left)) :-
    cache_limit(node_inferences, Cost),
    (   Mode == sure
    ->  cache_earn(Left, Cost)
    ;   arg(2, Left, Guesses),
        Guesses > 0,
        cache_add(2, Left, -Cost)
    ).

cache_entries([], _, [], []).
cache_entries([Loader-Cuts|Loaders], Budget, [Entry|Entries], Present) :-
    Budget = budget(Mode, Left),
    (   Mode == sure,
        cache_contested(Loader, Cuts, Loaders, Left)
    ->  Own = budget(guess, Left)
    ;   Own = Budget
    ),
    (   call(Loader, Own, Found)
    ->  Entry = Found,
        Present = [Found|Others],
        (   Cuts == always
        ->  findall(absent, cache_each(Loaders), Entries),
            Others = []
        ;   Cuts == maybe
        ->  cache_entries(Loaders, Own, Entries, Others)
        ;   cache_entries(Loaders, budget(odd, Left), Entries, Others)
        )
    ;   Entry = absent,
        cache_entries(Loaders, Budget, Entries, Present)
    ).

% Dynamic data chooses between this clause and a later one.
cache_contested(Loader, Cuts, Loaders, Left) :-
    Loaders \== [],
    Cuts \== always,
    Cuts \== usually,
    \+ \+ call(Loader, budget(probe, Left), _),
    cache_selectable(Loaders, Left).

cache_selectable([Loader-_|Loaders], Left) :-
    (   \+ call(Loader, budget(probe, Left), _)
    ->  cache_selectable(Loaders, Left)
    ;   true
    ).

cache_each([_|Items]) :-
    (   true
    ;   cache_each(Items)
    ).

% Static goals at the start of a clause, which may fail.
cache_test(Goal, Results, budget(Mode, Left)) :-
    (   Mode == probe
    ->  cache_limit(least_guess, Limit),
        \+ cache_patiently(Goal, Results, Limit, [], _)
    ;   cache_outcome(Mode, Goal, Results, Left, Answers),
        (   Answers = [Only],
            ground(Only)
        ->  Results = Only
        ;   Answers == endless,
            Mode \== sure
        ->  throw(cache_unknown(costly))
        ;   Answers \== [],
            throw(cache_unknown(irregular))
        )
    ).

% Static goals after dynamic ones, whose effects must not be lost to a failure here.
cache_value(Goal, Results, Budget) :-
    (   Budget = budget(probe, _)
    ->  true
    ;   cache_test(Goal, Results, Budget)
    ->  true
    ;   throw(cache_unknown(irregular))
    ).

% Only the first answer is sure to be needed: the search for a second is a guess.
cache_outcome(Mode, Goal, Results, Left, Answers) :-
    (   Mode == sure
    ->  cache_limit(sure_inferences, Limit),
        cache_within(cache_first(Goal, More), Results-More, Limit, First, Used),
        cache_earn(Left, Used),
        (   First = [Values-no]
        ->  Answers = [Values]
        ;   First = [_]
        ->  cache_guess(Goal, Results, 2*Used, Left, Answers)
        ;   First == endless
        ->  nb_setarg(1, Left, 0),
            Answers = First
        ;   Answers = First
        )
    ;   cache_guess(Goal, Results, 0, Left, Answers)
    ).

cache_first(Goal, More) :-
    call_cleanup(Goal, Ended = true),
    (   Ended == true
    ->  More = no
    ;   More = yes
    ),
    !.

% One guess may take half of what is left, so that a costly one does not starve the others.
cache_guess(Goal, Results, Least, Left, Answers) :-
    arg(2, Left, Guesses),
    cache_limit(least_guess, Floor),
    Limit is Least + max(Floor, Guesses // 2),
    cache_patiently(Goal, Results, Limit, Answers, Used),
    cache_add(2, Left, -Used).

% Answers is a list of at most two, `raised` or `endless`. The goal may have caught the limit.
cache_within(Goal, Results, Limit, Answers, Used) :-
    statistics(inferences, Before),
    (   catch(call_with_inference_limit(cache_answers(Goal, Results, Found), Limit, _),
              Ball,
              cache_interrupted(Ball))
    ->  true
    ;   Found = raised
    ),
    statistics(inferences, After),
    Used is After - Before,
    (   Used < Limit
    ->  Answers = Found
    ;   Answers = endless
    ).

% A small limit could strike while a library is autoloaded, and leave it half loaded for good. So
% the goal is refused a predicate that is not there yet, and starts again once that is loaded.
cache_patiently(Goal, Results, Limit, Answers, Used) :-
    setup_call_cleanup(
        (   nb_setval('$lpe_missing', none),
            asserta(( user:exception(undefined_predicate, Indicator, error) :-
                          nb_current('$lpe_missing', _),
                          nb_setval('$lpe_missing', Indicator)
                    ), Hook)
        ),
        (   cache_within(Goal, Results, Limit, Found, Spent),
            nb_getval('$lpe_missing', Missing)
        ->  true
        ),
        (   erase(Hook),
            nb_delete('$lpe_missing')
        )),
    (   strip_module(user:Missing, Module, Name/Arity),
        functor(Head, Name, Arity),
        predicate_property(Module:Head, defined)
    ->  cache_patiently(Goal, Results, Limit, Answers, Used)
    ;   Used = Spent,
        (   Missing == none
        ->  Answers = Found
        ;   Answers = raised
        )
    ).

cache_answers(Goal, Results, Answers) :-
    once(findnsols(2, Results, Goal, Answers)).

% The caller's own limits, and Ctrl-C, go through. Any other exception fails.
cache_interrupted(Ball) :-
    functor(Ball, Name, _, _),
    system:memberchk(Name, ['$aborted', unwind, time_limit_exceeded]),
    throw(Ball).

% A deferred node has a slot for each piece of static work, which the first read that needs it
% fills. After irregular work the slots are `none`, since what follows is no longer the same at each
% read.
cache_deferred(Position, Slots, Goal, Results, Later) :-
    (   Slots == none
    ->  Known = irregular
    ;   arg(Position, Slots, empty)
    ->  cache_outcome(sure, Goal, Results, left(0, 0), Answers),
        (   ( Answers == [] ; Answers = [Only], ground(Only) )
        ->  Known = Answers
        ;   Known = irregular
        ),
        nb_setarg(Position, Slots, Known)
    ;   arg(Position, Slots, Known)
    ),
    (   Known == irregular
    ->  Later = none,
        call(Goal)
    ;   Known = [Results],
        Later = Slots
    ).

% The node of a call below a deferred one. Storing it copies its static data, which must be small.
cache_below(Position, Slots, Loader, Original, Node) :-
    (   Slots == none
    ->  Node = Original
    ;   arg(Position, Slots, empty)
    ->  term_size(Original, Size),
        cache_limit(stored_cells, Most),
        (   Size < Most
        ->  cache_limit(nodes, Nodes),
            call(Loader, budget(sure, left(Nodes, 0)), Loaded),
            nb_setarg(Position, Slots, Loaded)
        ;   nb_setarg(Position, Slots, large)
        ),
        cache_below(Position, Slots, Loader, Original, Node)
    ;   arg(Position, Slots, large)
    ->  Node = Original
    ;   arg(Position, Slots, Node)
    ).

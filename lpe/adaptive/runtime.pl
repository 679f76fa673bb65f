% The support that every adapted program carries: it knows whether a version may be used.
%
% A version rests on a *basis*, a list of assumptions about the program. While it is *on*, they
% hold. An update that could break one retracts the fact that says so, and a transaction that is
% rolled back restores that fact with the rest. A change that no transaction takes back, such as
% abolish/1, begins a new *epoch* instead, with all off. A later call may find that the assumptions
% hold again. A guard looks up just that one fact, since a small version saves only a few calls.

:- use_module(library(prolog_wrap), []).

:- dynamic lpe_on/1, lpe_hooked/0.

% lpe_basis(Basis, Patience, Assumptions), and lpe_assumed(Snapshot, Head, Body).
:- multifile lpe_basis/3, lpe_assumed/3.

% Comparing takes time, so the calls to let pass between two attempts grow, up to Patience.
lpe_revive(Basis) :-
    get_flag(Basis, Calls),
    (   succ(Left, Calls)
    ->  set_flag(Basis, Left),
        fail
    ;   get_flag(lpe_suspended, 0),
        atom_concat(Basis, '_attempts', Attempts),
        flag(Attempts, Before, Before + 1),
        lpe_basis(Basis, Patience, _),
        Wait is min(Patience, Before * Before // 16),
        set_flag(Basis, Wait),
        lpe_switch_on(Basis)
    ).

lpe_switch_on(Basis) :-
    lpe_basis(Basis, _, Assumptions),
    \+ ( lpe_among(Assumptions, Assumption), \+ lpe_holds(Assumption) ),
    context_module(Module),
    % A static predicate too may be made dynamic, and then be updated.
    forall(( lpe_among(Assumptions, Each), arg(1, Each, Predicate) ),
           (   prolog_unlisten(Module:Predicate, Module:lpe_updated(Basis)),
               prolog_listen(Module:Predicate, Module:lpe_updated(Basis))
           )),
    assertz(lpe_on(Basis)).

lpe_among([Item|_], Item).
lpe_among([_|Items], Item) :-
    lpe_among(Items, Item).

lpe_holds(static(Predicate)) :-
    lpe_static(Predicate, File),
    lpe_source(lpe_holds(_), File).
lpe_holds(loaded(Predicate)) :-         % From another file, which may be edited and loaded again.
    lpe_static(Predicate, File),
    source_file_property(File, load_count(1)).
lpe_holds(clauses(Predicate, Snapshot)) :-
    lpe_head(Predicate, Head),
    predicate_property(Head, dynamic),
    \+ predicate_property(Head, ssu),
    Head = _:Plain,
    findall(Plain-Body, clause(Head, Body), Present),
    findall(Plain-Body, lpe_assumed(Snapshot, Plain, Body), Assumed),
    Present =@= Assumed.

lpe_head(Predicate, Module:Head) :-
    strip_module(Predicate, Module, Name/Arity),
    current_predicate(Module:Name/Arity),
    functor(Head, Name, Arity).

lpe_static(Predicate, File) :-
    lpe_head(Predicate, Head),
    \+ predicate_property(Head, dynamic),
    \+ current_prolog_flag(protect_static_code, true),
    lpe_source(Head, File).

% predicate_property/2 may still give the file of a definition that has been replaced.
lpe_source(Head, File) :-
    nth_clause(Head, 1, Clause),
    clause_property(Clause, source(File)).

% A call of a predicate that has only facts cannot update anything.
lpe_facts(Head) :-
    predicate_property(Head, number_of_rules(0)).

% A version may leave a choice point where the original would not. This bounds their memory.
lpe_room :-
    prolog_current_choice(Choice),
    Choice < 4000000.

% Any action but rollback(_), which needs no help.
lpe_updated(Basis, Action, _) :-
    (   atom(Action)
    ->  retractall(lpe_on(Basis))
    ;   true
    ).

% prolog_listen/2 reports neither loading nor abolish/1, and may report a bulk transaction late.
lpe_hook :-
    lpe_hooked,
    !.
lpe_hook :-
    context_module(Module),
    Off = ( flag(lpe_epoch, Epoch, Epoch + 1), retractall(Module:lpe_on(_)) ),
    asserta(user:(term_expansion(_, _) :- Off, fail)),
    forall(lpe_among([abolish(_), abolish(_, _), unload_file(_)], Head),
           lpe_wrap(Head, Wrapped, (Off, Wrapped))),
    % A rollback must not switch on what a new epoch has switched off.
    StayOff = ( get_flag(lpe_epoch, Began) -> true ; retractall(Module:lpe_on(_)) ),
    Watched = setup_call_cleanup(get_flag(lpe_epoch, Began), Wrapped, StayOff),
    forall(lpe_among([snapshot(_), transaction(_), transaction(_, _, _)], Head),
           lpe_wrap(Head, Wrapped, Watched)),
    lpe_wrap(transaction(_, _), Wrapped,
             setup_call_cleanup(( Off, flag(lpe_suspended, N, N + 1) ),
                                Wrapped,
                                flag(lpe_suspended, K, K - 1))),
    assertz(lpe_hooked).

% A body in any other module would change the module in which abolish/1 works.
lpe_wrap(Head, Wrapped, Body) :-
    predicate_property(system:Head, implementation_module(Home)),
    prolog_wrap:wrap_predicate(Home:Head, lpe_adapted, Wrapped, Home:Body).

:- lpe_hook.

% Runs sampled calls again, to weigh predicates and to time versions. The exports are requests to
% a copy of the worker, which is then thrown away.

:- module(lpe_racing, [stand_aside/1, remove_guards/1, profile/5, race/7, undecided/5]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), [foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../swi/loading', [own_module/1, program_module/1, flush/0]).
:- use_module(watching, [counts/2, sample/5]).

longest_call(3 000 000).                % Inferences.
enough_work(200 000).                   % Inferences.
batch(0.002).                           % Seconds.

% The copy shares the positions of open files with the real process.
stand_aside([]) :-
    forall(( stream_property(Stream, input), stream_property(Stream, file_no(Number)), Number > 2 ),
           close(Stream, [force(true)])).

remove_guards([]) :-
    forall(( own_module(Module),
             current_predicate(Name, Module:Head),
             \+ predicate_property(Module:Head, imported_from(_)),
             predicate_property(Module:Head, wrapped([lpe_guard|_]))
           ),
           (   functor(Head, Name, Arity),
               unwrap_predicate(Module:Name/Arity, lpe_guard)
           )).

% A trial is a goal, with the facts that the Changing predicates had when it was sampled.
trials(Counter, Slots, Changing, Trials) :-
    program_module(Module),
    findall(trial(Module, Call, Facts),
            (   member(Slot, Slots),
                sample(Counter, Slot, _, Call, Memory),
                include(among(Changing), Memory, Facts)
            ),
            Trials).

among(Predicates, (Module:Head)-_) :-
    functor(Head, Name, Arity),
    memberchk([Module, Name, Arity], Predicates).

%!  profile(+Counter, +Slots, +Changing, +Counters, -Reply)
%   Reply has the number of samples that were run, their inferences, whether to ask for all their
%   answers or the first, and how many calls they made for each of Counters.
profile(Counter, Slots, Changing, Counters, [Runs, Inferences, Name, Calls]) :-
    trials(Counter, Slots, Changing, Trials),
    member(Extent, [all, first]),
    counts(Counters, Before),
    affordable(Trials, Extent, 0, Inferences, Ran),
    !,
    length(Ran, Runs),
    atom_string(Extent, Name),
    counts(Counters, After),
    maplist(plus, Before, Calls, After),
    flush.
profile(_, _, _, _, []) :-
    flush.

% The first of the trials, up to enough work. Fails if one of those does not end soon.
affordable([Trial|Trials], Extent, Spent, Total, [Trial|Ran]) :-
    enough_work(Enough),
    Spent < Enough,
    !,
    longest_call(Limit),
    call_with_inference_limit(cost(inferences, Extent, [Trial], Spent, More), Limit, Result),
    Result \== inference_limit_exceeded,
    More - Spent < Limit * 0.9,         % The limit's exception may have been caught.
    affordable(Trials, Extent, More, Total, Ran).
affordable(_, _, Total, Total, []).

% The trials share the facts of the first. Putting those back does not count.
cost(Statistic, Extent, Trials, Spent, Total) :-
    Trials = [trial(Module, _, Memory)|_],
    snapshot(( restore(Memory),
               statistics(Statistic, Before),
               forall(member(trial(_, Goal, _), Trials),
                      \+ catch(run(Extent, Module:Goal), _, fail)),
               statistics(Statistic, After)
             )),
    Total is Spent + After - Before.

restore(Memory) :-
    forall(member((Module:Head)-Facts, Memory),
           ( retractall(Module:Head), forall(member(Fact, Facts), assertz(Module:Fact)) )).

run(all, Goal) :- call(Goal), fail.
run(first, Goal) :- call(Goal), !, fail.

%!  race(+Counter, +Slots, +Changing, +Extent, +Guards, +Rounds, -Times)
%   For each round, the CPU time of one call through each guard. The guard '' is the original.
race(Counter, Slots, Changing, Extent, Guards, Rounds, Times) :-
    trials(Counter, Slots, Changing, Trials),
    affordable(Trials, Extent, 0, _, Ran),
    !,
    maplist(entrant(Ran, Extent), Guards, Entrants),
    findall(Row, ( between(1, Rounds, _), maplist(lap(Extent), Entrants, Row) ), Times),
    flush.
race(_, _, _, _, _, _, []) :-
    flush.

%!  undecided(+Counter, +Slots, +Changing, +Guard, -Count)
%   How many of the first samples leave a choice point through the guard, and none without it.
undecided(Counter, Slots, Changing, Guard, Count) :-
    trials(Counter, Slots, Changing, Trials),
    ( affordable(Trials, first, 0, _, Ran) -> true ; Ran = [] ),
    include(worse(Guard), Ran, Worse),
    length(Worse, Count),
    flush.

worse(Guard, Trial) :-
    through(Guard, Trial, Guarded),
    leaves_choice(Guarded),
    \+ leaves_choice(Trial).

leaves_choice(trial(Module, Goal, Memory)) :-
    \+ \+ snapshot(( restore(Memory),
                     catch(call_cleanup(Module:Goal, Finished = true), _, fail),
                     var(Finished)
                   )).

% Warms up, and repeats the trials until they fill a batch.
entrant(Trials, Extent, Guard, Batch) :-
    maplist(through(Guard), Trials, Guarded),
    lap(Extent, Guarded, _),
    filled(Guarded, Extent, Batch).

through('', Trial, Trial) :-
    !.
through(Guard, trial(Module, Call, Memory), trial(Module, Guarded, Memory)) :-
    Call =.. [_|Arguments],
    append(Arguments, [Call], Extended),
    Guarded =.. [Guard|Extended].

filled(Trials, Extent, Batch) :-
    lap(Extent, Trials, Each),
    length(Trials, Count),
    batch(Seconds),
    (   ( Each * Count >= Seconds ; Count > 2000 )
    ->  Batch = Trials
    ;   append(Trials, Trials, Twice),
        filled(Twice, Extent, Batch)
    ).

lap(Extent, Trials, Each) :-
    (   memberchk(trial(_, _, [_|_]), Trials)
    ->  maplist(alone, Trials, Groups)
    ;   Groups = [Trials]
    ),
    foldl(cost(cputime, Extent), Groups, 0, Seconds),
    length(Trials, Count),
    Each is max(Seconds, 1.0e-9) / Count.

alone(Trial, [Trial]).

% Runs sampled calls again, to weigh predicates and to time versions. The exports are requests to
% a copy of the worker, which is then thrown away.

:- module(lpe_racing, [stand_aside/1, remove_guards/1, profile/5, line_up/4, lap/3, undecided/5]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [include/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../swi/loading', [own_module/1, program_module/1, flush/0]).
:- use_module(watching, [counts/2, sample/5]).

longest_call(3 000 000).                % Inferences.
enough_work(200 000).                   % Inferences.

% The copy shares the positions of open files with the real process. It takes no new samples.
stand_aside([]) :-
    nb_setval('$lpe_aside', true),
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

%!  profile(+Counter, +Changing, +Work, +Counters, -Reply)
%   Reply has the number of samples that were run, their inferences, and how many calls they made
%   for each of Counters.
profile(Counter, Changing, Work, Counters, [Runs, Inferences, Calls]) :-
    findall(Slot, sample(Counter, Slot, _, _, _), Slots),
    trials(Counter, Slots, Changing, Trials),
    enough_work(Enough),
    Allowed is max(1, min(Work, Enough)),
    member(Extent, [all, first]),
    counts(Counters, Before),
    affordable(Trials, Extent, Allowed, 0, Inferences, Ran),
    !,
    length(Ran, Runs),
    counts(Counters, After),
    maplist(plus, Before, Calls, After),
    flush.
profile(_, _, _, _, []) :-
    flush.

% The first of the trials, up to enough work, when asked for `all` their answers or the `first`.
% Fails if one of those does not end soon.
affordable(Trials, Extent, Ran) :-
    enough_work(Enough),
    affordable(Trials, Extent, Enough, 0, _, Ran).

affordable([Trial|Trials], Extent, Enough, Spent, Total, [Trial|Ran]) :-
    Spent < Enough,
    !,
    longest_call(Limit),
    call_with_inference_limit(inferences(Extent, Trial, Spent, More), Limit, Result),
    Result \== inference_limit_exceeded,
    More - Spent < Limit * 0.9,         % The limit's exception may have been caught.
    affordable(Trials, Extent, Enough, More, Total, Ran).
affordable(_, _, _, Total, Total, []).

inferences(Extent, trial(Module, Call, Memory), Spent, Total) :-
    cost(inferences, Memory, exhaust(Extent, Module:Call), Spent, Total).

% Putting the facts back does not count.
cost(Statistic, Memory, Goal, Spent, Total) :-
    snapshot(( restore(Memory),
               statistics(Statistic, Before),
               call(Goal),
               statistics(Statistic, After)
             )),
    Total is Spent + After - Before.

restore(Memory) :-
    forall(member((Module:Head)-Facts, Memory),
           ( retractall(Module:Head), forall(member(Fact, Facts), assertz(Module:Fact)) )).

exhaust(Extent, Goal) :-
    \+ catch(run(Extent, Goal), _, fail).

run(all, Goal) :- call(Goal), fail.
run(first, Goal) :- call(Goal), !, fail.

%!  line_up(+Counter, +Slots, +Changing, -Count): chooses the trials for lap/3.
line_up(Counter, Slots, Changing, Count) :-
    trials(Counter, Slots, Changing, Trials),
    ( member(Extent, [all, first]), affordable(Trials, Extent, Ran) -> true ; Ran = [] ),
    heats(Ran, Extent, Heats),
    nb_setval('$lpe_trials', Extent-Heats),
    length(Ran, Count),
    flush.

% Calls that start from the same facts run together, unless they change what the next would find.
heats(Trials, Extent, Heats) :-
    findall(Memory-Call, member(trial(_, Call, Memory), Trials), Pairs),
    (   member(Trial, Trials), Trial = trial(_, _, [_|_]), updates(Extent, Trial)
    ->  findall(alone(Memory, Call), member(Memory-Call, Pairs), Heats)
    ;   keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        findall(together(Memory, Calls), member(Memory-Calls, Groups), Heats)
    ).

updates(Extent, trial(Module, Call, Memory)) :-
    snapshot(( restore(Memory),
               snapshot(( exhaust(Extent, Module:Call), transaction_updates([_|_]) ))
             )).

%!  lap(+Guard, +Repeats, -Seconds)
%   The CPU time of the trials through the guard, or with '' of the original.
lap(Guard, Repeats, Seconds) :-
    nb_getval('$lpe_trials', Extent-Heats),
    aggregate_all(sum(Part),
                  ( member(Heat, Heats), heat(Heat, Extent, Guard, Repeats, Part) ),
                  Seconds),
    flush.

% Gives its time in parts, on backtracking.
heat(alone(Memory, Call), Extent, Guard, Repeats, Seconds) :-
    guarded(Guard, Call, Goal),
    between(1, Repeats, _),
    cost(cputime, Memory, exhaust(Extent, Goal), 0, Seconds).
% A call may take less time than a catch/3 or a call/1 around it, so the loop is compiled.
heat(together(Memory, Calls), Extent, Guard, Repeats, Seconds) :-
    Calls = [Sample|_],
    functor(Sample, Name, Arity),
    functor(Call, Name, Arity),
    guarded(Guard, Call, Goal),
    once(( member(Body, [Goal, catch(Goal, _, true)]),
           ( Extent == all -> Run = ( Body, fail ) ; Run = ( Body -> fail ) ),
           Loop = ( between(1, Repeats, _), member(Call, Calls), Run ),
           catch(cost(cputime, Memory, \+ Loop, 0, Seconds), _, fail)
         )).

%!  undecided(+Counter, +Slots, +Changing, +Guard, -Count)
%   How many of the first samples leave a choice point through the guard, and none without it.
undecided(Counter, Slots, Changing, Guard, Count) :-
    trials(Counter, Slots, Changing, Trials),
    ( affordable(Trials, first, Ran) -> true ; Ran = [] ),
    include(worse(Guard), Ran, Worse),
    length(Worse, Count),
    flush.

worse(Guard, trial(Module, Call, Memory)) :-
    guarded(Guard, Call, Guarded),
    leaves_choice(Memory, Guarded),
    \+ leaves_choice(Memory, Module:Call).

leaves_choice(Memory, Goal) :-
    \+ \+ snapshot(( restore(Memory),
                     catch(call_cleanup(Goal, Finished = true), _, fail),
                     var(Finished)
                   )).

guarded(Guard, Call, Module:Goal) :-
    program_module(Module),
    (   Guard == ''
    ->  Goal = Call
    ;   Call =.. [_|Arguments],
        append(Arguments, [Call], Extended),
        Goal =.. [Guard|Extended]
    ).

% Compares programs with their residuals in one process, which is many times cheaper than the
% isolation of lpe.swi. What it finds is only a suspicion. Requests are terms, replies JSON lines.

:- module(screen, []).

:- use_module(library(http/json), [json_write/3]).
:- user:use_module([ library(lists), library(apply), library(aggregate), library(assoc),
                     library(pairs), library(error), library(dif), library(when), library(yall) ]).

:- initialization(serve, main).
:- dynamic complaint/2.

serve :-
    set_prolog_flag(stack_limit, 16 000 000),
    prompt(_, ''),
    repeat,
    read_term(Request, []),
    (   Request == end_of_file
    ->  !
    ;   ( reply(Request, Reply) -> true ; Reply = json([]) ),
        json_write(current_output, Reply, [width(0)]),
        nl, flush_output,
        fail
    ).

reply(case(Original, Residual, Entries, Queries), json([refused=Refused, warnings=Warnings, trials=Trials])) :-
    pairs_keys_values(Asked, Queries, Queries),
    string_concat(":- style_check(-discontiguous).\n", Original, Lax),
    loaded(Lax, false, Old, maplist(observe(limits(2 000, 8)), Asked, Expected)),
    maplist(entry(Entries), Queries, Calls, Covered),
    loaded(Residual, true, New, maplist(observe_again, Expected, Calls, Observed)),
    findall(Text, member(error-Text, Old), Refused),
    % A residual keeps clauses as they are written, and may keep a test that was warned about.
    findall(Text,
            (   forall(member(_-Known, Old), about_variables(Known)),
                member(_-Text, New),
                \+ memberchk(_-Text, Old)
            ),
            Warnings),
    maplist(trial, Covered, Expected, Observed, Trials).

about_variables(Text) :-
    member(Word, ["singleton", "multi"]),
    sub_string(Text, _, _, _, Word).

% Both programs get the same module name, since errors mention it.
loaded(Text, OptimiseUnify, Complaints, Goal) :-
    set_prolog_flag(optimise_unify, OptimiseUnify),
    in_temporary_module(subject, screen:load(Text), call(screen:Goal)),
    findall(Kind-Message, retract(complaint(Kind, Message)), Complaints).

load(Text) :-
    setup_call_cleanup(open_string(Text, In), load_files(subject:text, [stream(In)]), close(In)).

user:message_hook(Term, Kind, _) :-
    memberchk(Kind, [warning, error]),
    prolog_load_context(module, subject),
    ( Term = compiler_warnings(_, Each) -> true ; Each = [Term] ),
    forall(( member(Bare, Each), copy_term(Bare, Copy, _), numbervars(Copy, 0, _) ),
           ( format(string(Text), "~q", [Copy]), assertz(complaint(Kind, Text)) )).

entry(Entries, Query, Query-Call, Covered) :-
    (   copy_term(Entries, Copies),
        member(Goal-Call, Copies),
        subsumes_term(Goal, Query)
    ->  Goal = Query, Covered = 1
    ;   Call = Query, Covered = 0
    ).

% A run is run(Events, Output, Inferences). The last event is finished, raised(Ball) or limit.
observe(Limits, Query-Call, run(Events, Output, Inferences)) :-
    statistics(inferences, Start),
    with_output_to(codes(Codes), snapshot(findall(Event, event(Limits, Query, Call, Event), Events))),
    statistics(inferences, End),
    Inferences is End - Start,
    unnamed(Codes, Output).

% Where the original was cut off, only its answers are compared.
observe_again(run([limit], _, _), _, run([limit], [], 0)) :- !.
observe_again(run(Events, _, _), Call, Run) :-
    length(Events, Length),
    ( last(Events, limit) -> Answers is Length - 1 ; Answers = Length ),
    observe(limits(20 000, Answers), Call, Run).

event(limits(Limit, Answers), Query, Call, Event) :-
    flag(answers, _, 0),
    (   catch(call_with_inference_limit(subject:Call, Limit, Result), Ball, Result = raised(Ball))
    ;   Result = finished
    ),
    (   ending(Result, Event)
    ->  !
    ;   copy_term(Query, Copy, Constraints),
        ( Constraints == [] -> Answer = answer(Copy) ; Answer = constrained(Copy) ),
        write('|'),
        (   flag(answers, Count, Count + 1), Count + 1 < Answers
        ->  Event = Answer
        ;   !, member(Event, [Answer, limit])
        )
    ).

ending(finished, finished).
ending(inference_limit_exceeded, limit).
ending(raised(Ball), Event) :-
    (   Ball = error(Formal, _)
    ->  ( subsumes_term(resource_error(_), Formal) -> Event = limit ; Event = raised(error(Copy)) ),
        unqualified(Formal, Plain),
        copy_term_nat(Plain, Copy)
    ;   copy_term_nat(raised(Ball), Event)
    ).

% In the module user, where programs really run, the culprit has no module.
unqualified(Formal, Plain) :-
    (   subsumes_term(existence_error(_, subject:_), Formal)
    ->  Formal = existence_error(Kind, _:Culprit),
        Plain = existence_error(Kind, Culprit)
    ;   Plain = Formal
    ).

% The digits in the names of variables are dropped.
unnamed([], []).
unnamed([0'_, Code|Codes], Output) :-
    ( code_type(Code, digit) ; Code == 0'G ),
    !,
    unnamed([0'_|Codes], Output).
unnamed([Code|Codes], [Code|Output]) :-
    unnamed(Codes, Output).

trial(Covered, run(Old, Printed, Work), run(New, Output, Inferences), [Covered, Verdict, Answers, Saved]) :-
    append(Found, [End], Old),
    !,
    length(Found, Answers),
    (   End == limit, same_start(Found, New)
    ->  Verdict = "cut off"
    ;   Old =@= New, Printed == Output
    ->  Verdict = "same"
    ;   New = [raised(error(_))], Output == []
    ->  Verdict = "refused"
    ;   Verdict = "different"
    ),
    ( Verdict == "same" -> Saved is Work - Inferences ; Saved = 0 ).

same_start([], _).
same_start([Old|Olds], [New|News]) :-
    Old =@= New,
    same_start(Olds, News).

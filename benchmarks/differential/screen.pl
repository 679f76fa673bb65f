% Compares programs with their residuals in forks of one process, which is many times cheaper than
% the isolation of lpe.swi. What it finds is only a suspicion. Requests are terms, replies JSON lines.

:- module(screen, []).

:- use_module(library(http/json), [json_write/3]).
:- use_module([library(lists), library(apply), library(pairs), library(solution_sequences), library(unix)]).
% Loaded once here, and not in each copy.
:- forall(member(Name, [debug, clpfd, gensym, dicts, prolog_stack]), use_module(library(Name), [])).
:- user:use_module([ library(lists), library(apply), library(aggregate), library(assoc), library(pairs),
                     library(error), library(dif), library(when), library(yall), library(option),
                     library(ordsets), library(solution_sequences) ]).
:- multifile prolog:assertion_failed/2, prolog:debug_print_hook/3.

:- initialization(serve, main).
:- dynamic complaint/2.

serve :-
    set_prolog_flag(stack_limit, 16 000 000),
    set_prolog_gc_thread(false),
    \+ predicate_property(no_such_predicate, autoload(_)),      % Reads the index of libraries.
    catch(debug:assertion(fail), _, true),      % A limit on inferences could stop its autoloading.
    prompt(_, ''),
    repeat,
    read_term(Request, []),
    (   Request == end_of_file
    ->  !
    ;   ( catch(reply(Request, Reply), _, fail) -> true ; Reply = json([]) ),
        json_write(current_output, Reply, [width(0)]),
        nl, flush_output,
        fail
    ).

reply(case(Original, Residual, Entries, Written, Quotes),
      json([refused=Refused, warnings=Warnings, loads_alike= @(Alike), trials=Trials])) :-
    term_string(Together, Written, [double_quotes(Quotes)]),
    maplist(copy_term, Together, Queries),
    pairs_keys_values(Asked, Queries, Queries),
    maplist(entry(Entries), Queries, Calls, Covered),
    loaded(Original, false, Old, Said, Expected-Long-Needed,
           (   maplist(observe(limits(2 000, 8)), Asked, Expected),
               long_queries(Entries, Queries, Expected, Long),
               findall(Bytes, ( member(_-(Query-_), Long), frames(Query, 30 000, Bytes) ), Needed)
           )),
    loaded(Residual, true, New, Says, Observed-Deeper,
           (   maplist(observe_again, Expected, Calls, Observed),
               pairs_keys_values(Measured, Long, Needed),
               convlist(deeper, Measured, Deeper)
           )),
    ( Said == Says -> Alike = true ; Alike = false ),
    findall(Text, member(error-Text, Old), Refused),
    % A residual keeps clauses as they are written, and may keep a test that was warned about.
    findall(Text,
            (   forall(member(_-Known, Old), about_variables(Known)),
                member(_-Text, New),
                \+ memberchk(_-Text, Old)
            ),
            Warnings),
    pairs_keys_values(Runs, Expected, Observed),
    maplist(trial, Queries, Covered, Runs, Short),
    findall([Is, Verdict|Counts],
            (   nth1(At, Short, [Is, Was|Counts]),
                ( Was == "same", memberchk(At, Deeper) -> Verdict = "stack" ; Verdict = Was )
            ),
            Trials).

about_variables(Text) :-
    member(Word, ["singleton", "multi"]),
    sub_string(Text, _, _, _, Word).

% A program is loaded in a copy of this process, which sends back what Goal binds in Result.
loaded(Text, OptimiseUnify, Complaints, Output, Result, Goal) :-
    pipe(In, Out),
    set_stream(In, type(binary)),
    set_stream(Out, type(binary)),
    fork(Child),
    (   Child == child
    ->  call_cleanup(( load(Text, OptimiseUnify, Complaints, Output),
                       once(Goal),
                       fast_write(Out, Complaints-Output-Result),
                       close(Out)
                     ),
                     ( current_prolog_flag(pid, Self), kill(Self, 9) ))
    ;   close(Out),
        call_cleanup(fast_read(In, Sent), ( close(In), wait(Child, _) )),
        Sent = Complaints-Output-Result
    ).

load(Text, OptimiseUnify, Complaints, Output) :-
    set_prolog_flag(optimise_unify, OptimiseUnify),
    absolute_file_name('main.pl', File),
    setup_call_cleanup(open(File, write, Out, [encoding(utf8)]), write(Out, Text), close(Out)),
    with_output_to(codes(Codes), load_files(user:File, [encoding(utf8)])),
    unnamed(Codes, Output),
    ( module_property(Module, file(File)) -> true ; Module = user ),
    nb_setval(screen_subject, Module),
    findall(Kind-Message, retract(complaint(Kind, Message)), Complaints).

% A backtrace would use up a query's inferences.
prolog:assertion_failed(_, Goal) :- throw(error(assertion_failed(Goal), _)).
prolog:debug_print_hook(_, Format, Arguments) :- format(Format, Arguments).

user:message_hook(discontiguous(_, _, _), _, _) :- !.
user:message_hook(Term, Kind, _) :-
    memberchk(Kind, [warning, error]),
    prolog_load_context(module, _),
    ( Term = compiler_warnings(_, Each) -> true ; Each = [Term] ),
    forall(( member(Bare, Each), copy_term(Bare, Copy, _), numbervars(Copy, 0, _) ),
           ( format(string(Text), "~q", [Copy]), assertz(complaint(Kind, Text)) )).

entry(Entries, (Constraint, Query), (Constraint, Query)-(Constraint, Call), Covered) :-
    functor(Constraint, Name, 2),
    memberchk(Name, [dif, freeze, when, :]),
    !,
    entry(Entries, Query, _-Call, Covered).
entry(Entries, Query, Query-Call, Covered) :-
    (   copy_term(Entries, Copies),
        member(Goal-Call, Copies),
        subsumes_term(Goal, Query)
    ->  Goal = Query, Covered = 1
    ;   Call = Query, Covered = 0
    ).

% Two of the queries that had answers, by number, with their lists and counters made long.
long_queries(Entries, Queries, Runs, Long) :-
    findall(At-(Goal-Call),
            limit(2, ( nth1(At, Runs, run([_, _|_], _, _)),
                       nth1(At, Queries, Query),
                       copy_term(Entries, [Goal-Call|_]),
                       term_variables(Goal, Holes),
                       copy_term(Goal-Holes, Pattern-Values),
                       subsumes_term(Pattern, Query),
                       Pattern = Query,
                       maplist(long, Values, Holes),
                       Holes \== Values
                     )),
            Long).

long(Value, Long) :-
    (   is_list(Value), length(Value, Length), Length > 0
    ->  Times is 1500 // Length,
        findall(Item, ( between(1, Times, _), member(Item, Value) ), Long)
    ;   integer(Value), Value > 1
    ->  Long = 1500
    ;   Long = Value
    ).

% The size to which the stack of frames grows before the first answer.
frames(Call, Limit, Bytes) :-
    nb_getval(screen_subject, Module),
    trim_stacks,
    Limited = catch(call_with_inference_limit(Module:Call, Limit, End), _, true),
    with_output_to(string(_), snapshot(findall(End, once(Limited), Ends))),
    (   Ends == [inference_limit_exceeded]
    ->  Bytes = unknown
    ;   statistics(local, Bytes)
    ).

deeper(At-(_-Call)-Needed, At) :-
    integer(Needed), Needed =< 64 000,
    frames(Call, 100 000, Bytes),
    integer(Bytes), Bytes > 100 000.

% A run is run(Events, Output, Inferences). An answer is paired with whether it left a choice point.
% The last event is finished, raised(Ball) or limit.
observe(Limits, Query-Call, run(Events, Output, Inferences)) :-
    abolish_all_tables,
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
    nb_getval(screen_subject, Module),
    (   catch(call_with_inference_limit(Module:Call, Limit, Result), Ball, Result = raised(Ball))
    ;   Result = finished
    ),
    (   ending(Result, Event)
    ->  !
    ;   copy_term(Query, Copy, Constraints),
        ( Constraints == [] -> Answer = answer(Copy)-Result ; Answer = constrained(Copy)-Result ),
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
        copy_term_nat(Formal, Copy)
    ;   copy_term_nat(raised(Ball), Event)
    ).

% The digits in the names of variables are dropped.
unnamed([], []).
unnamed([0'_, Code|Codes], Output) :-
    ( code_type(Code, digit) ; Code == 0'G ),
    !,
    unnamed([0'_|Codes], Output).
unnamed([Code|Codes], [Code|Output]) :-
    unnamed(Codes, Output).

trial(Query, Covered, run(Events, Printed, Work)-run(Others, Output, Inferences),
      [Covered, Verdict, Answers, Saved]) :-
    maplist(bare, Events, Old),
    maplist(bare, Others, New),
    append(Found, [End], Old),
    !,
    length(Found, Answers),
    (   End == limit, same_start(Found, New)
    ->  Verdict = "cut off"
    ;   Old =@= New, Printed == Output
    ->  ( nth1(Answers, Events, _-(!)), nth1(Answers, Others, _-true) -> Verdict = "choice point" ; Verdict = "same" )
    ;   subsumes_term((clpfd:_, _), Query),     % A constraint's own error may go.
        subsumes_term(raised(error(type_error(integer, _))), End),
        same_start(Found, New),
        append(Printed, _, Output)
    ->  Verdict = "cut off"
    ;   New = [raised(error(_))], Output == []
    ->  Verdict = "refused"
    ;   Verdict = "difference"
    ),
    ( Verdict == "same" -> Saved is Work - Inferences ; Saved = 0 ).

bare(Event, Bare) :-
    ( Event = Answer-_ -> Bare = Answer ; Bare = Event ).

same_start([], _).
same_start([Old|Olds], [New|News]) :-
    Old =@= New,
    same_start(Olds, News).

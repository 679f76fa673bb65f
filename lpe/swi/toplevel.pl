% Answers a query as a top level does: in the program's own syntax, and keeping its side effects.

:- module(lpe_toplevel, [start_session/1, load_session/5, ask/4]).
:- set_module(base(system)).
:- set_module(class(development)).
:- set_prolog_flag(generate_debug_info, false).     % The tracer shows only the user's goals.

:- use_module(answers).
:- use_module(loading).
:- use_module(tracing).

:- dynamic interrupted/0.

% Being asked loads this file.
start_session([]).

load_session(Text, File, Directory, OptimiseUnify, Reply) :-
    set_random(seed(random)),                       % A fork has its parent's seed.
    load_text(Text, File, Directory, OptimiseUnify, Reply).

%!  ask(+Text, +MaxAnswers, +Depth, -Events)
ask(Text, MaxAnswers, Depth, Events) :-
    program_module(Module),
    retractall(interrupted),
    Left = left(MaxAnswers),
    call_cleanup(findall(Event, event(Module, Text, Depth, Left, Event), Events),
                 ( leave_debug_mode, flush )).

event(Module, Text, Depth, Left, Event) :-
    (   catch(( solve(Module, Text, Bindings, Last), answer(Module, Depth, Bindings, Answer) ),
              Ball, notrace)
    ;   Last = exhausted
    ),
    (   interrupted                                 % The query may have caught the exception.
    ->  !,
        Event = ["interrupted", "an interrupt"]
    ;   Last == exhausted
    ->  Event = ["finished", ""]
    ;   nonvar(Ball)
    ->  !,
        failure(Ball, Event)
    ;   arg(1, Left, Wanted),
        Rest is Wanted - 1,
        nb_setarg(1, Left, Rest),
        (   Rest =:= 0, Last == false
        ->  !,
            ( Event = Answer ; Event = ["limit", "the limit on answers"] )
        ;   Event = Answer
        )
    ).

solve(Module, Text, Bindings, Last) :-
    on_signal(int, _, interrupt),
    term_string(Read, Text, [module(Module), variable_names(Bindings)]),
    expand_goal(Module:Read, Goal),
    (   Read == trace
    ->  trace_every_query,
        Last = true
    ;   traced(Goal, Last)
    ).

interrupt(_) :-
    assertz(interrupted),
    throw(lpe_interrupted).

failure(Ball, ["raised", Message]) :-
    (   Ball = error(Formal, Context)
    ->  (   subsumes_term(context(_, _), Context), arg(1, Context, Caller), ours(Caller)
        ->  Shown = error(Formal, _)
        ;   Shown = Ball
        )
    ;   Shown = format("Unhandled exception: ~W", [Ball, [quoted(true), max_depth(20)]])
    ),
    catch(message_to_string(Shown, Message), _, term_string(Shown, Message)).

ours(Caller) :-
    subsumes_term(system:_/_, Caller),
    Caller = system:Name/_,
    memberchk(Name, [catch, '<meta-call>']).
ours(Caller) :-
    subsumes_term(lpe_tracing:_, Caller).

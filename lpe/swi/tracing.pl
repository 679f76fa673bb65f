% Runs a query so that trace/0 and spy/1 show its ports, and stop at none: nobody can press a key.

:- module(lpe_tracing, [traced/2, trace_every_query/0, leave_debug_mode/0]).
:- set_module(base(system)).
:- set_module(class(development)).
:- set_prolog_flag(generate_debug_info, false).

:- dynamic every_query/0.

trace_every_query :-
    assertz(every_query).

%!  traced(+Goal, -Last)
%   Last is true if no choice is left. The tracer is off from an answer until the next is sought.
traced(Goal, Last) :-
    ( current_prolog_flag(debug, true) -> debug ; true ),   % spy/1 sets only the flag.
    ( every_query -> trace ; true ),
    (   solved(Goal, Last),
        (   tracing
        ->  notrace,
            ( true ; trace, fail )
        ;   retractall(every_query)
        )
    ;   notrace,
        fail
    ).

solved(Goal, Last) :-
    prolog_current_frame(Frame),
    prolog_frame_attribute(Frame, level, Level),
    nb_setval(lpe_query_level, Level),
    call(Goal),
    deterministic(Last),
    true.                               % As a last call it would look at the caller's choices.

% The ports go to standard output, so that they keep their order with what the query writes.
:- multifile user:prolog_trace_interception/4.
user:prolog_trace_interception(Port, Frame, _, continue) :-
    predicate_property(user:prolog_trace_interception(_, _, _, _), number_of_clauses(1)),
    prolog_frame_attribute(Frame, level, Level),
    ( nb_current(lpe_query_level, Base) -> Depth is Level - Base ; Depth = Level ),
    prolog_frame_attribute(Frame, goal, Goal),
    strip_module(Goal, _, Plain),
    (   Depth > 0,
        port(Port, Name)
    ->  Options = [quoted(true), portray(true), spacing(next_argument), max_depth(10)],
        format(user_output, "~N   ~w: (~d) ~W~n", [Name, Depth, Plain, [module(user)|Options]])
    ;   true
    ).

port(call, 'Call').
port(exit, 'Exit').
port(redo(_), 'Redo').
port(fail, 'Fail').
port(unify, 'Unify').
port(exception(_), 'Exception').

%!  leave_debug_mode
%   Tracing leaves it on, and in it a loop fills the stack. Only a spy point needs it.
leave_debug_mode :-
    (   current_prolog_flag(debug, true),
        \+ ( current_module(Module), current_predicate(_, Module:Head),
             predicate_property(Module:Head, spying) )
    ->  nodebug
    ;   true
    ).

% Every query starts from the state in which loading left the program. A fork would ensure that,
% but costs as much as 20 small queries, so a process serves until a query changes something.

:- module(lpe_state, [remember_state/1, watch_tables/1, reached_table/0, prepare/0, tidy/1]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(contents).
:- use_module(guard).
:- use_module(loading).
:- use_module(writing).

%!  reached_table: the query has called a tabled predicate, which watch_tables/1 has wrapped.
:- dynamic reached_table/0.

watch_tables([]) :-
    forall(own_table(Head),
           wrap_predicate(Head, lpe_state, Original, (lpe_state:reach_table, Original))).

reach_table :-
    ( reached_table -> true ; assertz(reached_table) ).

%!  remember_state(-Reply)
%   From here on a message prints only its kind, since its text names predicates and variables.
remember_state([]) :-
    forall(( Kind = error ; Kind = warning ),
           asserta((user:thread_message_hook(_, Kind, _) :- format(user_error, "~w~n", Kind)))),
    set_random(seed(0)),
    random_property(state(Random)),
    take_wanted_libraries(_),
    abolish_all_tables,
    remember_contents,
    state(State),
    nb_setval('$lpe_state', Random-State).

prepare :-
    retractall(reached_table),
    take_written_files(_),
    nb_getval('$lpe_state', Random-_),
    set_random(state(Random)),
    set_stream(user_output, line_position(0)),
    set_stream(user_error, line_position(0)).

%!  tidy(-Changed): 1 if the next query needs a new process.
tidy(Changed) :-
    flush,
    retractall(blocked(_)),
    abolish_all_tables,
    nb_getval('$lpe_state', _-Before),
    state(After),
    ( After =@= Before -> Changed = 0 ; Changed = 1 ).

state(State) :-
    findall(Part, state_part(Part), State).

state_part(Module-Generation) :-
    own_module(Module),
    module_property(Module, last_modified_generation(Generation)).
state_part(Key-Value) :-
    nb_current(Key, Value),
    \+ sub_atom(Key, 0, _, _, $).
state_part(Key-Value) :-
    current_flag(Key),
    get_flag(Key, Value).
state_part(Key-Value) :-
    current_key(Key),
    Key \== '$lpe_contents',
    recorded(Key, Value).
state_part(Flag-Value) :-
    current_prolog_flag(Flag, Value),
    Flag \== stack_limit.
state_part(op(Priority, Type, Name)) :-
    program_module(Module),
    current_op(Priority, Type, Module:Name).
state_part(Stream) :-
    ( stream_property(Stream, mode(_)) ; current_input(Stream) ; current_output(Stream) ).
state_part(Thread) :-
    thread_property(Thread, status(_)).
state_part(Directory) :-
    working_directory(Directory, Directory).

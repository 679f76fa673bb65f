% What a top level needs when a person sits at it, and adds to the program between queries.

:- module(lpe_terminal, [attach_input/2, keep_flag/3, converse/4, queries_interfere/3]).
:- set_module(base(system)).
:- set_module(class(development)).
:- set_prolog_flag(generate_debug_info, false).

:- use_module(library(lists), [member/2]).
:- use_module(library(prolog_stream), [open_prolog_stream/4]).
:- use_module(loading).
:- use_module(toplevel).

:- dynamic keyboard/1, queried/0, stray_setting/0, probed/1, expands/0.

%!  attach_input(+Pipe, -Reply)
%   Standard input then opens this named pipe for each line, which is how Python learns of the wish.
attach_input(Pipe, []) :-
    assertz(keyboard(Pipe)),
    open_prolog_stream(lpe_terminal, read, In, []),
    set_stream(In, eof_action(reset)),
    set_stream(In, alias(user_input)),
    set_input(In).

stream_read(_, Line) :-
    notrace(typed(Line)).

stream_close(_).

typed(Line) :-
    flush,
    keyboard(Pipe),
    setup_call_cleanup(open(Pipe, read, In, [encoding(utf8), bom(false)]),
                       read_string(In, _, Line),
                       close(In)).

%!  keep_flag(+Flag, +Value, -Reply): sets a flag that ended with the file that set it.
keep_flag(Flag, Value, []) :-
    set_prolog_flag(Flag, Value).

%!  converse(+Text, +MaxAnswers, +Depth, -Events)
%   As ask/4, and notes what the query changes in the way that later text is loaded.
converse(Text, MaxAnswers, Depth, Events) :-
    set_stream(user_output, line_position(0)),      % The screen has ended the last line.
    settings(Settings),
    ( queried -> true ; assertz(queried) ),
    ask(Text, MaxAnswers, Depth, Events),
    ( settings(Settings) -> true ; assertz(stray_setting) ).

settings(Operators-Values) :-
    findall(op(Priority, Type, Name), current_op(Priority, Type, user:Name), Found),
    sort(Found, Operators),
    findall(Value,
            (   member(Flag, [ double_quotes, back_quotes, character_escapes, var_prefix,
                               rational_syntax, allow_variable_name_as_functor, iso, optimise ]),
                current_prolog_flag(Flag, Value)
            ),
            Values).

%!  queries_interfere(+Text, +Defined, -Reply)
%   Reply is 1 if Text might mean something else here than before any query.
queries_interfere(Text, Defined, Reply) :-
    (   catch(interfere(Text, Defined), _, true)
    ->  Reply = 1
    ;   Reply = 0
    ).

interfere(_, _) :-
    stray_setting.
interfere(_, Defined) :-                % A query has asserted it, or autoloaded a library's.
    member([Name, Arity], Defined),
    current_predicate(user:Name/Arity).
% Whether a lambda is compiled, say, depends on whether a query has loaded library(yall), and on
% whether one has autoloaded the predicate around it. Such hooks only work while a file loads.
interfere(Text, _) :-
    queried,
    retractall(probed(_)),
    setup_call_cleanup(open_string(Text, In), read_terms(In), close(In)),
    setup_call_cleanup(open_string(":- lpe_terminal:probe.", Probe),
                       load_files(user:lpe_probe, [stream(Probe)]),
                       close(Probe)),
    retract(expands).

read_terms(In) :-
    read_term(In, Term, [module(user)]),
    (   Term == end_of_file
    ->  true
    ;   assertz(probed(Term)),
        read_terms(In)
    ).

probe :-
    (   retract(probed(Term)),
        catch(is_expanded(Term), _, true)
    ->  assertz(expands)
    ;   true
    ).

is_expanded((:- Goal)) :-
    !,
    expand_goal(Goal, Expanded),
    Expanded \=@= Goal.
is_expanded(Term) :-
    ( Term = (_ --> _) -> dcg_translate_rule(Term, Clause) ; Clause = Term ),
    expand_term(Clause, Expanded),
    Expanded \=@= Clause.

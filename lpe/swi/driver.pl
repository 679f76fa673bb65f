% What a worker can be asked to do. Each request is a predicate of this module whose last argument
% is the reply: a number, a string or a list of these.

:- module(lpe_driver, []).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), []).
:- use_module(library(error), []).
:- use_module(library(lists), []).
:- use_module(loading).
:- use_module(guard).
:- use_module(observing).
:- use_module(state).
:- use_module(timing).
:- use_module(writing).
:- use_module(costing).
:- autoload(toplevel, [start_session/1, load_session/5, ask/4]).
:- autoload(terminal, [attach_input/2, keep_flag/3, converse/4, queries_interfere/3]).
:- autoload(inspecting, [inspect/2]).
:- autoload(exploring, [explore/5]).

%!  request(+Name, +Arguments, -Text)
%   pyswip mangles most terms, so the reply goes as one string, which is also a Python literal.
request(Name, Arguments, Text) :-
    lists:append(Arguments, [Reply], All),
    Goal =.. [Name|All],
    once(Goal),
    format(string(Written), "~W",
           [Reply, [quoted(true), character_escapes_unicode(true), module(lpe_driver)]]),
    (   sub_string(Written, _, _, _, "\0\")     % SWI-Prolog 10 does not escape it.
    ->  atomic_list_concat(Parts, '\0\', Written),
        atomic_list_concat(Parts, '\\u0000', Escaped),
        atom_string(Escaped, Text)
    ;   Text = Written
    ).

start(Version) :-
    set_prolog_gc_thread(false),        % A fork copies one thread only.
    set_prolog_flag(debug_on_error, false),
    set_prolog_flag(encoding, utf8),
    set_prolog_flag(color_term, false),
    prompt(_, ''),
    forall(( Stream = user_output ; Stream = user_error ),
           (   set_stream(Stream, encoding(utf8)),
               set_stream(Stream, record_position(true))    % Else they share one column.
           )),
    attach_packs,
    ignore(predicate_property(last(_, _), autoload(_))),    % Reads the library index once.
    current_prolog_flag(version, Version).

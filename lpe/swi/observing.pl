% Runs one query and records what it does, as text that is equal exactly if the terms are variants.

:- module(lpe_observing,
          [observe/6, stored/1, variants/3, read_query/2, canonical/3, variable_name/4]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module(contents).
:- use_module(guard).
:- use_module(loading).
:- use_module(state).
:- use_module(writing).

%!  read_query(+Text, -Term): reads with the standard operators, whatever the program declares.
read_query(Text, Term) :-
    term_string(Term, Text, [module(lpe_observing), double_quotes(string), back_quotes(codes)]).

%!  observe(+Text, +MaxAnswers, +MaxInferences, +Stack, +Mirror, -Reply)
%   Text is Variables-Goal. With Mirror, its variables get other names and the reverse order.
observe(Text, MaxAnswers, MaxInferences, Stack, Mirror, [Seen, Changed, Libraries]) :-
    Seen = [Events, Inferences, Changes, Files, Tabled],
    read_query(Text, Read),
    ( Mirror == true -> length(Padding, 1000), mirror(Read, Query) ; Query = Read ),
    Query = Variables-Goal,
    program_module(Module),
    set_prolog_flag(stack_limit, Stack),
    prepare,
    byte_count(user_output, Printed),
    statistics(inferences, Start),
    Last is Start + MaxInferences,
    Room is Stack // 16,
    Tally = tally(MaxAnswers, Room, Last, Printed, 5),
    catch(findall(Event, event(Module:Goal, Variables, MaxInferences, Tally, Event), Events),
          error(resource_error(_), _),
          Events = [["limit", "the limit on memory"]]),
    statistics(inferences, End),
    Inferences is End - Start,
    ( reached_table -> Tabled = 1 ; Tabled = 0 ),
    set_prolog_flag(stack_limit, 0x40000000),
    tidy(Changed),
    ( Changed == 1 -> changes(all, Changes) ; Changes = [] ),
    take_written_files(Files),
    ignore(Padding = []),               % Keeps the padding from the garbage collector.
    take_wanted_libraries(Libraries).

% Variables are ordered by address, and a copy lays them out as it meets them.
mirror(Term, Mirrored) :-
    term_variables(Term, Variables),
    reverse(Variables, Reversed),
    copy_term(Reversed-Term, _-Mirrored).

% The tally holds the answers and characters still allowed, the last inference allowed, the bytes
% printed before the query, and the answers at which the database is still to be looked at. A program
% can catch the exception that enforces a limit or a guard, so both are tested again at each answer
% and at the end.
event(Goal, Variables, Limit, Tally, Event) :-
    (   catch(call_with_inference_limit(Goal, Limit, Result), Ball, Result = raised)
    ;   Result = exhausted
    ),
    statistics(inferences, Now),
    (   stopped(Result, Ball, Now, Tally, Event)
    ->  !
    ;   answer(Variables, Result, Now, Tally, Answer, Full),
        (   Full == true
        ->  !,
            ( Event = Answer ; Event = ["limit", "the limit on answers"] )
        ;   Event = Answer
        )
    ).

stopped(_, _, _, _, ["blocked", Text]) :-
    blocked(Predicate),
    term_string(Predicate, Text).
stopped(Result, _, Now, tally(_, _, Last, _, _), ["limit", "the limit on inferences"]) :-
    ( Result == inference_limit_exceeded ; Now > Last ).
stopped(exhausted, _, _, _, ["finished", ""]).
stopped(raised, Ball, _, _, Event) :-
    (   subsumes_term(error(resource_error(_), _), Ball)
    ->  Event = ["limit", "the limit on memory"]
    ;   ( subsumes_term(error(_, _), Ball) -> arg(1, Ball, Formal), Bare = error(Formal, _)
        ; Bare = Ball
        ),
        describe([Bare], [Text], _, Serialised),
        Event = ["raised", Text, Serialised]
    ).

answer(Variables, Result, Now, Tally, Answer, Full) :-
    Answer = [Values, Constraints, Serialised, Printed, Changes, Choice],
    Tally = tally(Answers0, Room0, Last0, Printed0, Looks0),
    ( Result == ! -> Choice = 0 ; Choice = 1 ),
    ( Looks0 > 0 -> changes(data, Changes) ; Changes = [] ),
    Looks is Looks0 - 1,
    byte_count(user_output, Bytes),
    Printed is Bytes - Printed0,
    describe(Variables, Values, Constraints, Serialised),
    foldl(less_length, [Serialised|Values], Room0, Room),
    Answers is Answers0 - 1,
    ( Answers > 0, Room > 0 -> Full = false ; Full = true ),
    statistics(inferences, Later),
    Last is Last0 + Later - Now,        % Describing is not the program's work.
    nb_setarg(1, Tally, Answers),
    nb_setarg(2, Tally, Room),
    nb_setarg(3, Tally, Last),
    nb_setarg(5, Tally, Looks).

%!  stored(-Reply): what loading has left in the database and in global variables.
stored(Changes) :-
    changes(loading, Changes).

changes(Scope, Changes) :-
    findall([Place, Text, Serialised],
            (   change(Scope, Place, Format, Terms),
                describe(Terms, Texts, _, Serialised),
                format(string(Text), Format, Texts)
            ),
            Changes).

less_length(Text, Room0, Room) :-
    string_length(Text, Length),
    Room is Room0 - Length.

%!  describe(+Terms, -Texts, -Constraints, -Serialised)
%   A cyclic or huge term has no faithful text. It is abbreviated, and serialised for variants/3.
describe(Terms, Texts, Constraints, Serialised) :-
    copy_term(Terms, Copy, Goals),
    (   acyclic_term(Copy),
        write_length(Copy, _, [max_length(20 000), quoted(true)])
    ->  Serialised = "",
        canonical(Copy, [], Plain),
        (   member(Text, Plain), sub_string(Text, _, _, _, "error(")
        ->  without_contexts(Copy, Shown),
            canonical(Shown, [], Texts)
        ;   Shown = Copy, Texts = Plain
        )
    ;   Shown = Copy,
        canonical(Copy, [max_depth(8)], Texts),
        catch(serialised(Copy, Serialised), _, Serialised = "")     % Streams cannot be.
    ),
    maplist(constraint(Shown), Goals, Unsorted),
    sort(Unsorted, Constraints).

%!  canonical(+Terms, +Options, -Texts): variables are numbered across all of Terms.
canonical(Terms, Options, Texts) :-
    term_variables(Terms, Variables),
    foldl(variable_name, Variables, Names, 1, _),
    maplist(written([variable_names(Names)|Options]), Terms, Texts).

variable_name(Variable, Name = Variable, Number, Next) :-
    atom_concat('_G', Number, Name),
    Next is Number + 1.

written(Options, Term, Text) :-
    format(string(Text), "~W",
           [ Term,
             [ quoted(true), numbervars(false), priority(699), spacing(next_argument),
               module(lpe_observing) | Options ] ]).

constraint(Terms, Goal, Text) :-
    strip_module(Goal, _, Plain),
    term_variables(Terms-Plain, Variables),
    foldl(variable_name, Variables, Names, 1, _),
    written([variable_names(Names), max_depth(100)], Plain, Text).

% The context of a caught error names the predicate that raised it, and residuals rename those.
without_contexts(Term, Bare) :-
    (   \+ compound(Term)
    ->  Bare = Term
    ;   Term = error(Formal, Context), nonvar(Context),
        ( Context = context(_, _) ; Context = _/_ ; Context = _:_ )
    ->  Bare = error(Formal, _)
    ;   compound_name_arguments(Term, Name, Arguments),
        maplist(without_contexts, Arguments, BareArguments),
        compound_name_arguments(Bare, Name, BareArguments)
    ).

%!  variants(+Serialised1, +Serialised2, -Reply)
variants(Left, Right, Same) :-
    maplist(deserialised, [Left, Right], [A, B]),
    ( A =@= B -> Same = 1 ; Same = 0 ).

% The bytes are quoted, so that they come back as a string.
serialised(Term, Text) :-
    fast_term_serialized(Term, Bytes),
    written([], Bytes, Text).

deserialised(Text, Term) :-
    read_query(Text, Bytes),
    fast_term_serialized(Term, Bytes).

% Runs a query with some of its data grown to a given size, and says what time and stack it took.

:- module(lpe_costing, [cost/6]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), [maplist/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(guard).
:- use_module(loading).
:- use_module(observing).
:- use_module(state).

%!  cost(+Text, +Size, +MaxAnswers, +MaxInferences, +Stack, -Reply)
%   Text is Growths-Goal. A stack is enlarged when it is full and keeps that size, so its size
%   afterwards is within a factor of two of the most that the query needed. A growth may also ask
%   that an argument be watched. The process is then of no further use.
cost(Text, Size, MaxAnswers, MaxInferences, Stack, [Cost, Changed, Libraries]) :-
    read_query(Text, Growths-Goal),
    program_module(Module),
    set_prolog_flag(stack_limit, Stack),
    maplist(grow(Size), Growths),
    prepare,
    garbage_collect,
    trim_stacks,
    statistics(inferences, Inferences0),
    statistics(cputime, Seconds0),
    catch(call_with_inference_limit(\+ ( limit(MaxAnswers, Module:Goal), fail ), MaxInferences, _),
          Ball, true),
    statistics(cputime, Seconds1),
    statistics(inferences, Inferences1),
    statistics(local, Frames),
    statistics(global, Terms),
    Seconds is Seconds1 - Seconds0,
    Inferences is Inferences1 - Inferences0,
    (   subsumes_term(error(resource_error(_), _), Ball)
    ->  End = "overflowed"
    ;   ( blocked(_) ; Inferences >= MaxInferences )
    ->  End = "stopped"
    ;   End = "finished"
    ),
    get_flag('$lpe_cells', Cells),
    Cost = [End, Inferences, Seconds, Frames, Terms, Cells],
    tidy(Changed),
    take_wanted_libraries(Libraries).

% A layer is a term with a hole, such as [a, b|Hole] or s(Hole), which is put around Core repeatedly.
grow(Size, number(Size)).
grow(Size, layers(Term, Hole-Layer, Length, Core)) :-
    Count is max(1, Size // Length),
    layers(Count, Hole-Layer, Core, Term).
grow(_, watched(Name/Arity, Place)) :-
    program_module(Module),
    functor(Head, Name, Arity),
    arg(Place, Head, List),
    format(atom(Key), "$lpe_~q", [Name/Arity-Place]),
    nb_setval(Key, unseen),
    dynamic(Module:Name/Arity),         % A wrapper would make a deep recursion quadratic.
    asserta(Module:(Head :- lpe_costing:watch(Key, List), fail)).

layers(Count, Template, Inner, Term) :-
    (   Count =:= 0
    ->  Term = Inner
    ;   copy_term(Template, Inner-Outer),
        Fewer is Count - 1,
        layers(Fewer, Template, Outer, Term)
    ).

% Notes the most cells that a list has gained since the first call. The longer it is, the more calls
% go by before it is counted again, so that the work stays linear.
watch(Key, List) :-
    nb_getval(Key, State),
    (   State = seen(_, Wait), Wait > 0
    ->  Less is Wait - 1,
        nb_setarg(2, State, Less)
    ;   '$skip_list'(Length, List, _),
        ( State = seen(First, _) -> true ; First = Length ),
        Wait is Length // 8,
        nb_setval(Key, seen(First, Wait)),
        flag('$lpe_cells', Most, max(Most, Length - First))
    ).

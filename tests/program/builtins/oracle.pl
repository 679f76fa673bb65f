% Runs generated cases and prints one line for each that goes wrong.
%
%   same(Setups, Original, Other): after each setup, the goals behave alike.
%   as_determinate(Setups, Original, Other): if the first ends with no choice left, so does the second.
%   claims(Setups, Goal, Claims): after each setup, the goal does what the table claims.
%   holds(Setups, Goal): after each setup, the goal succeeds.

:- use_module(library(dcg/basics)).
:- use_module(library(clpfd), [transpose/2]).
:- set_prolog_flag(optimise_unify, false).

run(File) :-
    autoload_all_used,
    setup_call_cleanup(open(File, read, In, [encoding(utf8)]), run_cases(In, 0, Count), close(In)),
    format('ran ~d~n', [Count]).

% Autoloading would spend the inference limit of the first case that needs it.
autoload_all_used :-
    forall(member(Library, [aggregate, apply, assoc, debug, dif, error, gensym, lists, ordsets,
                            occurs, option, pairs, prolog_code, random, solution_sequences, sort,
                            yall, backcomp]),
           use_module(library(Library))).

run_cases(In, Count0, Count) :-
    read_term(In, Case, []),
    (   Case == end_of_file -> Count = Count0
    ;   arg(1, Case, Setups),
        ignore(\+ \+ ( member(Setup, Setups), Setup, fault(Case, Fault), report(Fault) )),
        Count1 is Count0 + 1,
        run_cases(In, Count1, Count)
    ).

report(Fault) :- write_term(Fault, [quoted(true), cycles(true), max_depth(14)]), nl.

fault(same(_, Original, Other), differs(Original, Other, Expected, Found)) :-
    \+ is_arbitrary(Original),
    observe(Original, Original, Expected),
    Expected \== endless,
    observe(Original, ( Other ; write(not_cut), fail ), Seen),
    without_marker(Seen, Found),
    Expected \=@= Found.
fault(as_determinate(_, Original, Other), leaves_choice(Other)) :-
    ends_at(Original, Count),
    \+ ends_at(Other, Count).
fault(claims(_, Goal, Claims), broken(Claim, Goal, Events)) :-
    observe(Goal, Goal, Events-Output),
    member(Claim, Claims),
    \+ meets(Claim, Goal, Events, Output).
fault(holds(_, Goal), fails(Goal)) :-
    \+ catch(Goal, _, fail).

% In SWI-Prolog 10.1, `atom_length(abc, 1r2)` succeeds and `atom_length(a, 1r2)` fails.
is_arbitrary(Goal) :-
    ( Goal = atom_length(_, Length) ; Goal = string_length(_, Length) ),
    rational(Length),
    \+ integer(Length).

% A cut that escapes from a goal removes the alternative which prints the marker.
without_marker(Seen, Found) :-
    (   Seen = Events-Marked, last(Events, exhausted)
    ->  ( string_concat(Output, "not_cut", Marked) -> Found = Events-Output ; Found = cut_escaped )
    ;   Found = Seen
    ).

% The first answers, how the goal ends, and what it prints.
observe(Shown, Goal, Seen) :-
    with_output_to(string(Output),
        call_with_inference_limit(
            findall(Event, limit(12, event(Shown, Goal, Event)), Events), 5000, Result)),
    ( Result == inference_limit_exceeded -> Seen = endless ; Seen = Events-Output ).

event(Shown, Goal, Event) :-
    catch(( Goal, Event = answer(Shown) ; Event = exhausted ), Ball, thrown(Ball, Event)).

thrown(Ball, _) :- Ball == inference_limit_exceeded, !, throw(Ball).
thrown(error(Formal, _), raised(existence_error(procedure, Name))) :-
    subsumes_term(existence_error(procedure, captive:_), Formal), !,
    arg(2, Formal, captive:Name).
thrown(error(Formal, _), raised(cyclic_expression)) :-       % Versions quote different parts of it.
    subsumes_term(type_error(expression, _), Formal), !.
thrown(Ball, raised(Formal)) :- ( Ball = error(Formal, _) -> true ; Formal = Ball ).

% The goal's answer with this number leaves no choice point.
ends_at(Goal, Count) :-
    observe(Done, call_cleanup(Goal, Done = yes), Events-_),
    nth1(Count, Events, Event),
    Event == answer(yes).

meets(silent, _, _, "").
meets(never_raises, _, Events, _) :- \+ memberchk(raised(_), Events).
meets(never_succeeds, _, Events, _) :- \+ memberchk(answer(_), Events).
meets(never_binds, Goal, Events, _) :- forall(member(answer(Answer), Events), Answer =@= Goal).
meets(semidet, _, Events, _) :-
    ( Events = [answer(_)|Rest] -> Rest == [exhausted] ; true ).
meets(leaves(Position, Kinds), _, Events, _) :-
    forall(member(answer(Answer), Events),
           ( arg(Position, Answer, Value), has_kind(Value, Kinds) )).

has_kind(Value, Kinds) :-
    nth0(Bit, [var, atom, ==([]), integer, rational, float, string, atomic, compound], Test),
    call(Test, Value), !,
    Kinds /\ (1 << Bit) =\= 0.

% The value of an expression, or its error, is as lpe predicts.
yields(Expression, Kinds, MayRaise) :-
    catch(( Value is Expression, has_kind(Value, Kinds) ), error(_, _), MayRaise == true).

% Goals, closures and nonterminals for the cases to call.
two(a).
two(b).
say(X) :- ( var(X) -> write('_') ; atomic(X) -> write(X) ; write(compound) ).
noisy(X) :- say(X), X \== b.
noisy(X, Y) :- say(X), X \== b, ( Y = X ; Y = f(X) ).
noisy(X, Y, Z) :- say(X), ( Z = X-Y ; X == a, Z = Y ).
noisy(X, Y, Z, X-Y-Z) :- say(X).
noisy(W, X, Y, Z, W-X-Y-Z) :- say(W).
against(Pivot, X, Order) :- compare(Order, X, Pivot).
asking(Order, X, Y) :- say(X), say(Y), ( compare(Order, X, Y) ; X == a, Order = (=) ).
pair(a, 1).
pair(b, 2).
pair(a, 3).
letter --> [a].
letter --> [b].
letter(X) --> [X].

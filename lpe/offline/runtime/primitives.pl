% ---- Static calls --------------------------------------------------------------------------------

% Runs a call without effects, if it has no run-time variable. One that raises an exception, has
% many answers or takes long is left to run time.
evaluate(Goal, Otherwise) :-
    charge(Goal),
    (   term_attvars(Goal, []),
        b_getval('lpe volatile', false)
    ->  answered(Goal)
    ;   call(Otherwise)
    ).

answered(Goal) :-
    spend,
    home(Home),
    term_variables(Goal, Variables),
    threshold(static_inferences, Allowed),
    threshold(static_answers, Most),
    (   catch(call_with_inference_limit(answers(Home:Goal, Variables, Most, Answers), Allowed, End),
              Ball,
              interruption(Ball)),
        End \== inference_limit_exceeded,
        length(Answers, Count),
        Count =< Most
    ->  (   Answers = [Only]
        ->  Variables = Only
        ;   maplist(answer(Variables), Answers, Alternatives),
            choose(Alternatives, Variables, split)
        )
    ;   keep(Goal)
    ).

answers(Goal, Variables, Most, Answers) :-
    TooMany is Most + 1,
    findall(Variables, limit(TooMany, Goal), Answers).

answer(Variables, Values, alt(none, Variables = Values)).

% The caller's own limits, and Ctrl-C, go through. Any other exception fails.
interruption(Ball) :-
    member(Stop, ['$aborted', unwind(_), time_limit_exceeded, time_limit_exceeded(_)]),
    subsumes_term(Stop, Ball),
    throw(Ball).

% Whether the goal names no function such as random/1.
steady(Goal) :-
    (   b_getval('lpe volatile', false)
    ->  true
    ;   small(Goal),
        \+ mentions(volatile_name, Goal)
    ).

mentions(Table, Term) :-
    (   compound(Term)
    ->  compound_name_arity(Term, Name, _),
        (   call(Table, Name)
        ;   arg(_, Term, Part),
            mentions(Table, Part)
        )
    ;   atom(Term),
        call(Table, Term)
    ).

% ---- Built-ins without effects -------------------------------------------------------------------

builtin(Goal) :-
    (   decided(Goal, Generator),
        wakes_nothing(Generator)
    ->  call(Generator)
    ;   term_attvars(Goal, []),
        steady(Goal)
    ->  answered(Goal)
    ;   keep(Goal)
    ).

% Dict.key, or get_dict/3. Anything but a key that is there may fail, raise or call a function.
in_dict(Dict, Key, Value, Otherwise) :-
    (   is_dict(Dict),
        atom(Key),
        get_dict(Key, Dict, Known)
    ->  unify(Value, Known)
    ;   call(Otherwise)
    ).

% A test of the outermost symbol.
type_test(Goal) :-
    (   arg(1, Goal, Term),
        attvar(Term)
    ->  keep(Goal)
    ;   call(Goal)
    ->  true
    ;   dead
    ).

arithmetic(Goal) :-
    Goal =.. [Operator, Left, Right],
    (   Operator == (is),
        fresh(Left),
        term_variables(Right, Operands),
        member(Operand, Operands),
        Operand == Left
    ->  keep(call(Goal))                % SWI-Prolog miscompiles `X is X+1` for a new X.
    ;   steady(Goal)
    ->  folded(Right, Y),
        (   Operator == (is)
        ->  X = Left
        ;   folded(Left, X)
        ),
        Simpler =.. [Operator, X, Y],
        (   number(Y),
            Operator == (is)
        ->  unify(X, Y)
        ;   number(X),
            number(Y)
        ->  type_test(Simpler)
        ;   keep(Simpler)
        )
    ;   keep(Goal)
    ).

folded(Expression, Folded) :-
    (   number_or_variable(Expression)
    ->  Folded = Expression
    ;   compound(Expression),
        compound_name_arguments(Expression, Name, [Left, Right]),
        memberchk(Name, [+, -, *, /, //, mod, min, max, >>, <<, /\, \/])
    ->  spend,
        folded(Left, X),
        folded(Right, Y),
        compound_name_arguments(Simpler, Name, [X, Y]),
        ( number(X), number(Y) -> value_or_itself(Simpler, Folded) ; Folded = Simpler )
    ;   value_or_itself(Expression, Folded)
    ).

value_or_itself(Expression, Result) :-
    (   ground(Expression),
        catch(Value is Expression, error(_, _), fail)
    ->  Result = Value
    ;   Result = Expression
    ).

% decided(+Goal, -Generator): built-ins whose work does not depend on what run-time variables hold.
decided(A == B, Generator) :-
    (   A == B
    ->  Generator = true
    ;   apart(A, B),
        Generator = dead
    ).
decided(A \== B, Generator) :-
    (   A == B
    ->  Generator = dead
    ;   apart(A, B),
        Generator = true
    ).
decided(A \= B, Generator) :-
    (   A == B
    ->  Generator = dead
    ;   \+ unifiable(A, B, _),
        Generator = true
    ).
decided(is_list(List), true) :-
    is_list(List).
decided(must_be(Type, List), true) :-
    Type == list,
    is_list(List).
decided(must_be(Type, Term), choose([alt(type_test(Test), true), Otherwise], Term, join)) :-
    atom(Type),
    memberchk(Type, [atom, float, integer, number]),
    Test =.. [Type, Term],
    Otherwise = alt(none, keep(must_be(Type, Term))).
decided(length(List, Length), Generator) :-
    (   is_list(List)
    ->  (   fresh(Length)
        ;   integer(Length),
            Length >= 0
        ),
        length(List, Count),
        Generator = unify(Length, Count)
    ;   attvar(List),
        integer(Length),
        threshold(spelt_length, Longest),
        between(0, Longest, Length),
        length(Pattern, Length),
        Generator = guarded(List, Pattern, length(List, Length))
    ).
decided(functor(Term, Name, Arity), unify(Name-Arity, Own-Count)) :-
    nonvar(Term),
    catch(functor(Term, Own, Count), error(_, _), fail).
decided(arg(N, Term, Argument), unify(Argument, Part)) :-
    integer(N),
    N > 0,
    compound(Term),
    compound_name_arity(Term, _, Arity),
    N =< Arity,
    arg(N, Term, Part).
decided(Term =.. List, Generator) :-
    (   nonvar(Term)
    ->  (   fresh(List)
        ;   is_list(List),
            List \== []
        ),
        catch(Term =.. Parts, error(_, _), fail),
        Generator = unify(List, Parts)
    ;   is_list(List),
        List = [Name|_],
        atom(Name),
        Built =.. List,
        Generator = guarded(Term, Built, Term =.. List)
    ).
decided(nth0(Index, List, Element), Generator) :-
    position(Index, 0, List, Element, Generator).
decided(nth1(Index, List, Element), Generator) :-
    position(Index, 1, List, Element, Generator).
decided(memberchk(Element, List), Generator) :-
    is_list_start(List),
    threshold(member_chain, Most),
    first_match(List, Element, Most, Generator).

apart(A, B) :-
    (   fresh(A)
    ;   fresh(B)
    ;   \+ unifiable(A, B, _)
    ).

% Where the unification fails, the built-in can only fail or raise its error:
%
%   length(L, 2)  becomes  ( L = [_, _] -> true ; length(L, 2), fail )
guarded(Term, Pattern, Goal) :-
    choose([alt(unify(Term, Pattern), true), alt(none, then(keep(Goal), dead))],
           Term-Pattern,
           join).

position(Index, First, List, Element, unify(List, Pattern)) :-
    integer(Index),
    Skip is Index - First,
    Skip >= 0,
    (   threshold(spelt_index, Furthest),
        Skip =< Furthest
    ;   is_list(List),
        length(List, Length),
        Skip < Length
    ),
    length(Front, Skip),
    append(Front, [Element|_], Pattern).

is_list_start(List) :-
    nonvar(List),
    List = [_|_].

% memberchk(X, [a, b])  becomes  ( X = a -> true ; X = b -> true ), with at most `Most` tests.
first_match(List, Element, Most, Generator) :-
    (   List == []
    ->  Generator = dead
    ;   attvar(List)
    ->  Generator = keep(memberchk(Element, List))
    ;   is_list_start(List),
        spend,
        List = [Item|Items],
        (   unifiable(Element, Item, Bindings)
        ->  Most > 0,
            (   member(Variable = Value, Bindings),
                \+ fresh(Variable),
                \+ fresh(Value)
            ->  Fewer is Most - 1,
                first_match(Items, Element, Fewer, Later)
            ;   Later = builtin(memberchk(Element, Items))
            ),
            Generator = choose([alt(unify(Element, Item), true), alt(none, Later)], Element-List, join)
        ;   first_match(Items, Element, Most, Generator)
        )
    ).

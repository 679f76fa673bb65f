% ---- Residual files ------------------------------------------------------------------------------

print_residual(Static) :-
    separator(Separator),
    (   frame(Header, Needs, Fallback, Originals),
        residual(Static, Separator, Plain, Versions)
    ->  write(Header),
        with_slots(Plain, Versions, Call, Predicates),
        (   Needs == calls,
            \+ needs_program(Versions)
        ->  print_predicate([(Static => Call)]),
            print_versions(Predicates)
        ;   print_predicate([(Static => Call), Fallback]),
            print_versions(Predicates),
            write(Originals)
        )
    ;   program(Text),
        write(Text)
    ).

needs_program(Predicates) :-
    defined(Predicates, Own),
    member(Clauses, Predicates),
    member(Clause, Clauses),
    other_goal(Own, Clause, _).

defined(Predicates, Own) :-
    findall(Name/Arity-own,
            ( member([(Head :- _)|_], Predicates), functor(Head, Name, Arity) ),
            Pairs),
    list_to_assoc(Pairs, Own).

% A goal of the clause that is neither generated nor a built-in that needs nothing of the program.
other_goal(Own, Clause, Goal) :-
    goal_in(Clause, Goal),
    functor(Goal, Name, Arity),
    \+ get_assoc(Name/Arity, Own, _),
    \+ first_order(Name, Arity).

goal_in((_ :- Body), Goal) :-
    phrase(tidy(Body, _), Goals),
    member(Goal, Goals),
    Goal \== (\+ fail).

print_predicate(Clauses) :-
    nl,
    maplist(print_clause, Clauses).

% portray_clause/3 would take '$VAR'(1) for a variable.
print_clause(Clause) :-
    (   mentions(==('$VAR'), Clause)
    ->  format('~k.~n', [Clause])
    ;   this_module(Module),
        portray_clause(current_output, Clause, [module(Module), portray(false)])
    ).

% The flag `optimise` is on from a clause with arithmetic until one that it would change.
print_versions(Predicates) :-
    defined(Predicates, Own),
    foldl(print_version(Own), Predicates, as_it_was, Flag),
    set_flag(Flag, as_it_was).

print_version(Own, Clauses, Before, After) :-
    nl,
    foldl(print_under_flag(Own), Clauses, Before, After).

print_under_flag(Own, Clause, Before, After) :-
    (   ( Before == on ; goal_in(Clause, Goal), is_arithmetic(Goal) )
    ->  ( same_under_optimise(Own, Clause) -> After = on ; After = as_it_was )
    ;   After = as_it_was
    ),
    set_flag(Before, After),
    print_clause(Clause).

set_flag(Before, After) :-
    (   Before == After
    ->  true
    ;   flag_directive(After, Directive),
        print_clause(Directive)
    ).

is_arithmetic(Goal) :-
    functor(Goal, Name, 2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]).

% The flag drops a clause with `X is foo+1` or `X is Unbound+1`, so the compiler is asked. It also
% removes assertion/1 and debug/3, and rewrites the goals that a meta-predicate is given.
same_under_optimise(Own, Clause) :-
    \+ ( goal_in(Clause, Goal), functor(Goal, Name, _), removed_by_flag(Name) ),
    \+ ( other_goal(Own, Clause, Goal), mentions(changed_by_flag, Goal) ),
    Clause = (Head :- Body),
    Head =.. [_|Arguments],
    Trial =.. ['lpe trial'|Arguments],
    home(Home),
    with_optimise(true, catch(assertz((Trial :- Home:Body), Reference), error(_, _), fail)),
    erase(Reference).

removed_by_flag(Name) :-
    memberchk(Name, [assertion, assume, debug, debugging, otherwise]).

changed_by_flag(Name) :-
    (   removed_by_flag(Name)
    ;   memberchk(Name, [true, fail, false])
    ;   functor(Goal, Name, 2),
        is_arithmetic(Goal)
    ).

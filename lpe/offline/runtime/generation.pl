% ---- One generation ------------------------------------------------------------------------------

% residual(+Static, +Infix, -Call, -Predicates): fails if the goal must be left to the original.
residual(Static, Infix, Call, Predicates) :-
    retractall(passed(_)),
    threshold(attempts, Most),
    between(1, Most, _),
    (   residual([], Static, Infix, Call, Generated)
    ->  tables_built_once(Generated, Predicates)
    ;   !,
        fail
    ),
    !.

residual(Heeded, Static, Infix, Call, Predicates) :-
    b_setval('lpe heeded', Heeded),
    retractall(handed(_)),
    catch(generation(Static, Infix, Call, Predicates),
          lpe(hazards(Hazards)),
          ( union(Heeded, Hazards, More), residual(More, Static, Infix, Call, Predicates) )).

generation(Static, Infix, Call, Predicates) :-
    call_cleanup(catch(findall(Static-Call-Predicates,
                               once(generate(Static, Infix, Call, Predicates)),
                               [Static-Call-Predicates]),
                       Ball,
                       out_of_room(Ball)),
                 maplist(retractall, [ version(_, _, _), guess(_, _), unfinished(_), assumed(_),
                                       generated(_, _) ])).

out_of_room(Ball) :-
    Ball \= lpe(gave_up),
    Ball \= error(resource_error(_), _),
    throw(Ball).

generate(Static, Infix, Call, Predicates) :-
    small(Static),
    \+ mentions(hazard, Static),
    \+ ( heeded(mutation), may_change(0, Static) ),
    copy_term(Static, Goal),
    generators(Kind),
    entry(Kind, Goal, Table),
    (   (   program_is_volatile
        ;   mentions(volatile_name, Static)
        )
    ->  b_setval('lpe volatile', true)
    ;   b_setval('lpe volatile', false)
    ),
    statistics(inferences, Now),
    threshold(inferences, Allowed),
    Deadline is Now + Allowed,
    nb_setval('lpe deadline', Deadline),
    b_setval('lpe infix', Infix),
    empty_assoc(None),
    b_setval('lpe ancestors', ancestors(0, 0, None)),
    b_setval('lpe copies', 1),
    b_setval('lpe static', []),
    b_setval('lpe lists', []),
    b_setval('lpe pieces', 0),
    b_setval('lpe code', []),
    term_variables(Static, Names),
    term_variables(Goal, Variables),
    maplist(named, Variables, Names),
    scope(memo(Table), [], (Call, _), _),
    predicates([Call], None, Predicates).

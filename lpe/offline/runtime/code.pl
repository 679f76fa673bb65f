% ---- Residual code -------------------------------------------------------------------------------
%
% A plain variable is fresh: it is certainly unbound, so binding it is only bookkeeping. Once
% residual code mentions it, it is a run-time variable, whose attribute is its name in that code.
% Binding one emits an equation, in its place, so no binding moves left of a goal that could notice.
%
% The code so far is in a backtrackable global, latest goal first. While that holds `trial`, the
% generator runs as ordinary Prolog, and gives up at the first goal that it would have to emit.

attr_unify_hook(Name, Value) :-
    exposed(Value, Code),
    (   Name == Code
    ->  true
    ;   emit(Name = Code)
    ).

emit(Goal) :-
    b_getval('lpe code', Code),
    (   Code == trial
    ->  throw(lpe(undecided))
    ;   b_setval('lpe code', [Goal|Code])
    ).

% exposed(+Term, -Code): the term as residual code has it. Its variables are fresh no longer.
exposed(Term, Code) :-
    term_variables(Term, Variables),
    (   Variables == []
    ->  Code = Term
    ;   names(Variables, Names),
        copy_term_nat(Variables-Term, Names-Code)
    ).

names([], []).
names([Variable|Variables], [Name|Names]) :-
    (   get_attrs(Variable, att(_, Name, _))
    ->  true
    ;   named(Variable, Name)
    ),
    names(Variables, Names).

named(Variable, Name) :-
    this_module(Module),
    put_attr(Variable, Module, Name).

fresh(Term) :-
    var(Term),
    \+ attvar(Term).

keep(Goal) :-
    exposed(Goal, Code),
    emit(Code).

unify(Left, Right) :-
    (   \+ wakes_nothing(Left = Right)
    ->  in_place(Left = Right)
    ;   Left = Right
    ->  true
    ;   dead
    ).

% This branch fails here, after the code that it has emitted.
dead :-
    b_getval('lpe code', Code),
    Code \== trial,
    shift(dead).

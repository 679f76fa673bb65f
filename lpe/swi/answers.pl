% An answer of a top level, as text.

:- module(lpe_answers, [answer/4]).
:- set_module(base(system)).
:- set_module(class(development)).

:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).

%!  answer(+Module, +Depth, +Bindings, -Answer)
%   Answer has each variable's name and value, the constraints, a list of all values to be read
%   back, and what SWI-Prolog's top level prints.
answer(Module, Depth, Bindings, [Names, Texts, Constraints, Portable, Printed]) :-
    Pretty = [ module(Module), quoted(true), portray(true), numbervars(true), cycles(true),
               spacing(next_argument), max_depth(Depth) ],
    copy_term(Bindings, Copy, Goals),
    foldl(name_unbound, Copy, [], Own),
    term_variables(Copy-Goals, Variables),
    exclude(named(Own), Variables, Others),
    foldl(numbered, Others, Numbered, 1, _),
    append(Own, Numbered, All),
    maplist(binding, Copy, Names, Values),
    maplist(written([priority(699), variable_names(All)|Pretty]), Values, Texts),
    maplist(constraint([variable_names(All)|Pretty]), Goals, Constraints),
    (   acyclic_term(Values),
        write_length(Values, _, [max_length(50 000 000)])
    ->  Plain = [module(lpe_answers), ignore_ops(true), quoted(true), variable_names(All)],
        written(Plain, Values, Portable)
    ;   Portable = ""
    ),
    findall(Text, printed(Module, Pretty, Bindings, Text), Printed).

name_unbound(Name = Value, Named, [Name = Value|Named]) :-
    var(Value),
    \+ named(Named, Value),
    !.
name_unbound(_, Named, Named).

named([_ = Other|Named], Variable) :-
    ( Other == Variable -> true ; named(Named, Variable) ).

numbered(Variable, Name = Variable, Number, Next) :-
    atom_concat('_G', Number, Name),
    Next is Number + 1.

binding(Name = Value, String, Value) :-
    atom_string(Name, String).

constraint(Options, Goal, Text) :-
    strip_module(Goal, _, Plain),
    written(Options, Plain, Text).

written(Options, Term, Text) :-
    format(string(Text), "~W", [Term, Options]).

%!  printed(+Module, +Options, +Bindings, -Text) is nondet: each equation, then each constraint.
printed(Module, Options, Bindings, Text) :-
    exclude(hidden, Bindings, Wanted),
    once(prolog:translate_bindings(Wanted, Groups, [], [], Module:Goals-_)),
    name_the_rest(Groups-Goals, Bindings),
    (   member(Group, Groups),
        equation(Group, Name, Value),
        (   atom(Value),
            current_op(_, _, Module:Value)
        ->  format(string(Text), "~w = (~q)", [Name, Value])
        ;   format(string(Text), "~w = ~W", [Name, Value, [priority(699)|Options]])
        )
    ;   member(Goal, Goals),
        written([priority(999)|Options], Goal, Text)
    ).

hidden(Name = Value) :-
    sub_atom(Name, 0, _, _, '_'),
    nonvar(Value).

% Variables of equal value form a chain, X = Y, Y = 1. The cycles in that value come last.
equation(binding(Names, Value, Cycles), Name, Shown) :-
    (   append(_, [Name|Later], Names),
        (   Later = [Next|_]
        ->  Shown = '$VAR'(Next)
        ;   Value \== '$VAR'(Name),
            Shown = Value
        )
    ;   member('$VAR'(Name) = Shown, Cycles)
    ).

% A variable that occurs once is _, and the others are _A, _B and so on.
name_the_rest(Term, Bindings) :-
    term_singletons(Term, Singletons),
    maplist(=('$VAR'('_')), Singletons),
    term_variables(Term, Shared),
    foldl(lettered(Bindings), Shared, 0, _).

lettered(Bindings, '$VAR'(Name), First, Next) :-
    between(First, inf, Number),
    format(atom(Name), "_~W", ['$VAR'(Number), [numbervars(true)]]),
    \+ memberchk(Name = _, Bindings),
    !,
    Next is Number + 1.

% Reads a sensor's log, such as "7; kitchen; 21.5". The options of library(csv) are known, so the
% residual is a parser for this one format.

:- use_module(library(csv)).

% lpe: specialize readings/2
readings(Text, Rows) :-
    string_codes(Text, Codes),
    phrase(csv(Rows, [separator(0';), strip(true), functor(reading), arity(3)]), Codes).

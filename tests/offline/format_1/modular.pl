:- use_module(marks).

walk(_, []).
walk(Tag, [X|Xs]) :- mark(Tag, X), pair(Tag), walk(Tag, Xs).

pair(_).

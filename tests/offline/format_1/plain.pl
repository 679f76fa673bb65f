:- use_module(library(record)).
:- record tag(name=a).

walk(_, []).
walk(Tag, [X|Xs]) :- mark(Tag, X), default_tag(_), walk(Tag, Xs).

mark(Tag, Tag-_).

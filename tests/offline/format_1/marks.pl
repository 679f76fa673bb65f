:- module(marks, [mark/2]).

mark(Tag, X) :- pair(Tag), X = Tag-_.

pair(Tag) :- atom(Tag).

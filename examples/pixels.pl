% Records, option lists and type checks cost nothing when their shape is known.

:- use_module(library(record)).
:- record pixel(red:integer=0, green:integer=0, blue:integer=0).

grey(Level, Pixel) :- make_pixel([red(Level), green(Level), blue(Level)], Pixel).

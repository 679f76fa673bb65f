% Records and option lists cost nothing when their shape is known.

:- use_module(library(record)).
:- record pixel(red=0, green=0, blue=0).

grey(Level, Pixel) :- make_pixel([red(Level), green(Level), blue(Level)], Pixel).

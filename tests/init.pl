% If halt comes just as the garbage collector's thread starts, SWI-Prolog may lose buffered output.
:- set_prolog_gc_thread(false).

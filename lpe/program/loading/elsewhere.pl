% Between these two, a directive finds itself in the file Original, and its data beside that.

:- prolog_load_context(stream, Stream),
   stream_property(Stream, file_name(Own)),
   nb_setval(Stream, Own),
   absolute_file_name(Original, File, [relative_to(Own)]),
   set_stream(Stream, file_name(File)).

:- prolog_load_context(stream, Stream),
   nb_getval(Stream, Own),
   nb_delete(Stream),
   set_stream(Stream, file_name(Own)).

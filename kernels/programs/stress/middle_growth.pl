quote(Levels, Text) :- nest(Levels, french, word(text(hello)), Text).

nest([], _, Text, Text).
nest([_|Levels], Language, Inner, Text) :-
    marks([english-(lq/rq), german-(low/lq), french-(left/right)], Language, Open/Close),
    nest(Levels, Language, quoted(Open, Inner, Close), Text).

marks([Known-Marks|Table], Language, Found) :-
    (   Known == Language
    ->  Found = Marks
    ;   marks(Table, Language, Found)
    ).

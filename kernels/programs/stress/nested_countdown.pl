mix(Seed, Log) :- Side = s(s(s(z))), cells(Side, Side, Side, [Seed], Log).

cells(Row, s(Column), Width, [Last|Older], Log) :-
    value(Row, R),
    value(Column, C),
    Next is (Last * 31 + R * 8 + C) mod 65521,
    cells(Row, Column, Width, [Next, Last|Older], Log).
cells(s(Row), z, Width, Log0, Log) :- cells(Row, Width, Width, Log0, Log).
cells(z, z, _, Log, Log).

value(z, 0).
value(s(Numeral), N) :- value(Numeral, M), N is M + 1.

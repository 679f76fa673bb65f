parity(Width, Bits, Parity) :- length(Bits, Width), scan(Bits, even, Parity).

scan([], Parity, Parity).
scan([Bit|Bits], Parity0, Parity) :- flip(Bit, Parity0, Parity1), scan(Bits, Parity1, Parity).

flip(0, Parity, Parity).
flip(1, Parity0, Parity) :- opposite(Parity0, Parity).

opposite(even, odd).
opposite(odd, even).

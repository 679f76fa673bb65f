play(Moves, Game) :- turns(Moves, north([]), Game).

turns([], Game, Game).
turns([Move|Moves], Game0, Game) :- turn(Game0, Move, Game1), turns(Moves, Game1, Game).

turn(north(Log), Move, east([Move|Log])).
turn(east(Log), Move, west([Move|Log])).
turn(west(Log), Move, north([Move|Log])).

pack(Trips, Parcel) :- pad(Trips, [foam, paper, foil], box(gift(vase)), Parcel).

pad([], _, Parcel, Parcel).
pad([_|Trips], Layers, box(Inside), Parcel) :-
    wrap(Layers, Inside, Wrapped),
    pad(Trips, Layers, box(Wrapped), Parcel).

wrap([], Thing, Thing).
wrap([Layer|Layers], Thing, Wrapped) :- wrap(Layers, in(Layer, Thing), Wrapped).

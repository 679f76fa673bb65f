% goal: p(0, [b])
% query: p(0, [b])
% control: axes unfold=determinate search=off order=strict-embedding local=instance whistle=always against=ancestors generalize=one-version fold=variant split=thrifty
p(0, L) :- maplist(\==(_), L).

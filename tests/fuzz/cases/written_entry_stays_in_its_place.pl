% goal: s(V24, V25)
% query: s((0), (V25))
% control: written
% include: yes
% load: yes
r_step(add, A, B) .
r_step(dup, A, B) .
r_step(say, V16, V16) .
r_step(A, B, S) .
r_step(A, S0, S) .
s(V21, V22) .

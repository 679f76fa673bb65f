% goal: r(s(s(s(X))))
% query: r(s(s(s(s(z)))))
% control: senseless 281278
r(V) :- r_run(down(V), _).
r_run(done, []) :- !.
r_run(done, [G|K]) :- r_run(G, K).
r_run(say(_), K) :- r_run(done, K).
r_run(down(z), K) :- r_run(done, K).
r_run(down(s(V)), K) :- r_run(down(V), [say(V)|K]).

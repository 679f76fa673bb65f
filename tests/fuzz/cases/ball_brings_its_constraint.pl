% goal: p(X)
% query: dif(X, 1), p(X)
% query: p(X)
p(X) :- catch(throw(ball(X)), ball(1), ( a \= b, write(caught) )).

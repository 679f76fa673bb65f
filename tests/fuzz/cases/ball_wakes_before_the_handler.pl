% goal: p(X, Y)
% query: dif(X, a), p(X, a)
% query: p(X, a)
p(X, Y) :- catch(throw(ball(Y)), ball(X), handle(Y)).
handle(Y) :- write(Y).

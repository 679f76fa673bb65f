"""How time and memory grow when the input is ten times as large.

    python benchmarks/scale.py [--pure | --tree | --offline] [CASE]...

Each figure is of a whole `lpe specialize` process: CPU time and peak resident memory. Each residual
is then loaded in SWI-Prolog, and must answer one query as the original does.

With --tree, they are of `lpe tree`: the global tree, and the local tree of the first node.

With --offline, they are the CPU times of whole `annotate`, `specialize --offline`, `cogen` and
`split` processes, and that of `specialize/2` in the generating extension.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from lpe.offline.patterns import patterns_of, shown
from lpe.offline.types import STATIC
from lpe.swi import Session, check
from lpe.syntax import read_term

METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
GENERATION = """
    _Goal = {goal}, _Query = {query},
    statistics(cputime, _Start), specialize(_Goal, _Call), statistics(cputime, _End),
    Seconds is _End - _Start,
    findall(_Query, user:_Query, _Old), findall(_Goal, (_Goal = _Query, _Call), _New),
    _Old =@= _New
"""


def facts(n):
    rows = "".join(f"edge(n{i}, n{(7 * i + 1) % n}, {i % 9}).\n" for i in range(n))
    rule = "hop(A, C, W) :- edge(A, B, U), edge(B, C, V), W is U + V.\n"
    rule += "both(A, B, W) :- hop(n1, A, U), hop(B, _, V), W is U + V.\n"
    return rows + rule, "both(A, B, W)", "both(_, n2, _)"


def predicates(n):
    step = "p{0}(K, X, Y) :- ( X > K -> Z is X - 1 ; Z is X + 2 ), p{1}(K, Z, Y).\n"
    chain = "".join(step.format(i, i + 1) for i in range(n))
    return f"{chain}p{n}(_, X, X).\n", "p0(5, X, Y)", "p0(5, 1, _)"


def static_list(n):
    program = f"""
        data({list(range(n))}).
        total(Scale, Sum, Copy) :- data(L), add(L, 0, S), Sum is S * Scale, twice(L, Copy).
        add([], S, S).
        add([X|Xs], S0, S) :- S1 is S0 + X, add(Xs, S1, S).
        twice([], []).
        twice([X|Xs], [Y|Ys]) :- Y is 2 * X, twice(Xs, Ys).
    """
    return program, "total(K, S, C)", "total(2, _, _)"


def unrolled_list(n):
    program = f"""
        data({list(range(n))}).
        digest(Seed, Hash) :- data(L), mix(L, Seed, Hash).
        mix([], H, H).
        mix([X|Xs], H0, H) :- H1 is (H0 * 31 + X) mod 1009, mix(Xs, H1, H).
    """
    return program, "digest(S, H)", "digest(7, _)"


def object_program(n):
    statements = ", ".join(
        f"if(x > {i}, [x = x - {i % 7}], [y = y + x]), y = y * 3 mod 1009" for i in range(n)
    )
    program = f"""
        code([{statements}]).
        run(X, Y) :- code(C), block(C, [x-X, y-0], Env), memberchk(y-Y, Env).
        block([], E, E).
        block([S|Ss], E0, E) :- exec(S, E0, E1), block(Ss, E1, E).
        exec(V = A, E0, E) :- eval(A, E0, X), selectchk(V-_, E0, V-X, E).
        exec(if(A > B, T, F), E0, E) :-
            eval(A, E0, X), eval(B, E0, Y), ( X > Y -> block(T, E0, E) ; block(F, E0, E) ).
        eval(N, _, N) :- integer(N), !.
        eval(V, E, X) :- atom(V), !, memberchk(V-X, E).
        eval(T, E, Z) :-
            T =.. [Op, A, B], eval(A, E, X), eval(B, E, Y), U =.. [Op, X, Y], Z is U.
    """
    return program, "run(X, Y)", "run(40, _)"


def long_list(n):
    return (
        f"data({list(range(n))}).\nget(I, X) :- data(L), nth0(I, L, X).\n",
        "get(I, X)",
        "get(7, _)",
    )


def deep_term(n):
    term = "s(" * n + "z" + ")" * n
    program = f"""
        deep({term}).
        add(X, Y) :- deep(N), plus_(N, X, Y).
        plus_(z, X, X).
        plus_(s(N), X, s(Y)) :- plus_(N, X, Y).
    """
    return program, "add(X, Y)", "add(z, s(z))"


def grammar(n):
    rules = "".join(
        f"n{i}(K) --> [a{i % 7}], n{(i + 1) % n}(K).\n"
        f"n{i}(K) --> [b], n{(7 * i + 3) % n}(K), [K], n{(3 * i + 2) % n}(K).\n"
        f"n{i}(K) --> {{ J is K + {i} }}, [J].\n"
        for i in range(n)
    )
    return f"{rules}parse(K, L) :- n0(K, L, []).\n", "parse(5, L)", "parse(5, [a0, 6])"


def long_body(n):
    goals = "".join(f"K{i} is K * {i}, X{i + 1} is X{i} + K{i},\n" for i in range(n // 2))
    return f"sum(K, X0, Y) :- {goals} Y = X{n // 2}.\n", "sum(3, X, Y)", "sum(3, 1, _)"


def many_branches(n):
    step = "( X{0} > K + {0} -> X{1} is X{0} - K ; X{1} = X{0} ),\n"
    goals = "".join(step.format(i, i + 1) for i in range(n))
    return f"clip(K, X0, Y) :- {goals} Y = X{n}.\n", "clip(3, X, Y)", "clip(3, 50, _)"


def else_chain(n):
    tests = " ; ".join(f"X < K * {i} -> G = g{i}" for i in range(n))
    return f"grade(K, X, G) :- ( {tests} ; G = top ).\n", "grade(3, X, G)", "grade(3, 20, _)"


def automaton(n):
    moves = "".join(f"d({i}, a, {(i + 1) % n}).\nd({i}, b, {3 * i % n}).\n" for i in range(n))
    program = f"{moves}run(0, []).\nrun(S, [C|Cs]) :- d(S, C, T), run(T, Cs).\n"
    return program, "run(0, L)", "run(0, [b, b])"


def long_sum(n):
    terms = " + ".join(f"X * (K + {i})" for i in range(n))
    return f"poly(K, X, Y) :- Y is {terms}.\n", "poly(1, X, Y)", "poly(1, 5, _)"


def many_operators(n):
    clause = "value(op{0}(A, B), X, V) :- value(A, X, U), value(B, X, W), V is U + W * {0}.\n"
    program = "value(x, X, X).\n" + "".join(map(clause.format, range(n)))
    return program, "value(op1(x, op2(x, x)), X, V)", "value(op1(x, op2(x, x)), 1, _)"


def wide_table(n):
    rows = "".join(f"rate(k{i}, K, X, Y) :- R is K * {i}, Y is X + R.\n" for i in range(n))
    rule = "price(K, Key, X, Y) :- J is K + 1, rate(Key, J, X, Y).\n"
    return rule + rows, "price(3, Key, X, Y)", "price(3, k7, 1, _)"


def many_arguments(n):
    names = [f"A{i}" for i in range(n)]
    given, turned = ", ".join(names), ", ".join([*names[1:], names[0]])
    program = f"""
        turn(K, Xs, Y) :- J is K + 1, loop(Xs, Y, {", ".join("J" * n)}).
        loop([], A0, {given}).
        loop([_|Xs], Y, {given}) :- loop(Xs, Y, {turned}).
    """
    return program, "turn(3, Xs, Y)", "turn(3, [a, b], _)"


def static_chain(n):
    chain = "".join(f"c{i}(K, V) :- J is K + {i}, c{i + 1}(J, V).\n" for i in range(n))
    program = f"add(K, X, Y) :- c0(K, V), Y is X + V.\n{chain}c{n}(K, K) :- format('~i', [K]).\n"
    return program, "add(3, X, Y)", "add(3, 1, _)"


def many_loops(n):
    loop = """
        l{0}([], K, A, Y) :- J is K * 2, l{1}(A, J, [], Y).
        l{0}([X|Xs], K, A, Y) :- J is K + 1, l{0}(Xs, J, [X|A], Y).
    """
    loops = "".join(loop.format(i, i + 1) for i in range(n))
    program = f"count(K, Xs, Y) :- l0(Xs, K, [], Y). {loops} l{n}(_, K, _, K).\n"
    return program, "count(3, Xs, Y)", "count(3, [a], _)"


def static_tests(n):
    program = """
        band([], _, none).
        band([K|Ks], X, B) :- ( X < K -> B = K ; band(Ks, X, B) ).
    """
    return program, f"band({list(range(n))}, X, B)", f"band({list(range(n))}, 70, _)"


def static_member(n):
    return f"pick(X) :- member(X, {list(range(n))}).\n", "pick(X)", "pick(_)"


def static_input(n):
    program = """
        mix([], H, H).
        mix([X|Xs], H0, H) :- H1 is (H0 * 31 + X * X) mod 1009, mix(Xs, H1, H).
    """
    return program, f"mix({list(range(n))}, S, H)", f"mix({list(range(n))}, 7, _)"


def open_accumulator(n):
    program = "horner([], _, A, A).\nhorner([C|Cs], X, A, R) :- horner(Cs, X, A * X + C, R).\n"
    return program, f"horner({list(range(n))}, X, 0, R)", f"horner({list(range(n))}, 1, 0, _)"


def static_program(n):
    text, _, _ = object_program(n)
    code, _, rest = text.strip().removeprefix("code(").partition(").\n")
    program = rest.replace("run(X, Y) :- code(C),", "run(C, X, Y) :-")
    return program, f"run({code}, X, Y)", f"run({code}, 40, _)"


def many_helpers(n):
    helper = """
        h{0}([], _, S, S).
        h{0}([X|Xs], K, A, S) :- B is A + X * K + {0}, h{0}(Xs, K, B, S).
    """
    calls = ", ".join(f"h{i}(L, K, S{i}, S{i + 1})" for i in range(n))
    program = f"all(K, L, S0, S{n}) :- {calls}." + "".join(map(helper.format, range(n)))
    return program, "all(2, L, A, S)", "all(2, [1, 2, 3], 0, _)"


def left_nested(n):
    program = """
        value(x, X, X).
        value(add(A, N), X, V) :- value(A, X, U), V is U + N.
        value(max(A, N), X, V) :- value(A, X, U), ( U > N -> V = U ; V = N ).
    """
    expression = "x"
    for i in range(n):
        expression = f"{'add' if i % 3 else 'max'}({expression}, {i})"
    return program, f"value({expression}, X, V)", f"value({expression}, 3, _)"


def right_nested(n):
    program = """
        holds(above(N), X) :- X > N.
        holds(and(A, B), X) :- holds(A, X), holds(B, X).
        holds(or(A, B), X) :- ( holds(A, X) -> true ; holds(B, X) ).
    """
    links = "".join(f"{'and' if i % 2 else 'or'}(above({(-1) ** i * i}), " for i in range(n))
    formula = f"{links}above(-1){')' * n}"
    return program, f"holds({formula}, X)", f"holds({formula}, 0)"


def interpreted_cycle(n):
    clauses = """
        rule(p{0}([], []), []).
        rule(p{0}([X|Xs], [w{0}(X)|Ys]), [p{1}(Xs, Ys)]).
    """
    program = "".join(clauses.format(i, (i + 1) % n) for i in range(n))
    program += "solve([]).\nsolve([G|Gs]) :- rule(G, Body), solve(Body), solve(Gs).\n"
    return program, "solve([p0(A, B)])", "solve([p0([a, b, c], _)])"


def diamonds(n):
    link = """
        a{0}(K, X, Y) :- ( X > K -> Z is X - 1, a{1}(K, Z, Y) ; b{1}(K, X, Y) ).
        b{0}(K, X, Y) :- ( X < K -> Z is X + 2, a{1}(K, Z, Y) ; b{1}(K, X, Y) ).
    """
    links = "".join(link.format(i, i + 1) for i in range(n))
    return f"{links} a{n}(_, X, X). b{n}(_, X, X).\n", "a0(4, X, Y)", "a0(4, 9, _)"


STAGED = {
    grammar: 30,
    predicates: 200,
    long_body: 500,
    many_branches: 50,
    else_chain: 25,
    long_sum: 200,
    many_operators: 40,
    wide_table: 500,
    facts: 2_000,
    many_arguments: 20,
    static_chain: 200,
    many_loops: 10,
    diamonds: 40,
    static_tests: 2_000,
    static_input: 1_000,
    static_program: 50,
}
CASES = {
    facts: 5_000,
    predicates: 200,
    static_list: 2_000,
    unrolled_list: 2_000,
    object_program: 50,
    long_list: 10_000,
    deep_term: 999,
    many_helpers: 40,
    left_nested: 200,
    right_nested: 200,
    interpreted_cycle: 50,
    many_loops: 10,
}
PURE = {
    long_body: 500,
    static_input: 500,
    open_accumulator: 300,
    static_member: 400,
    many_helpers: 40,
    predicates: 100,
    automaton: 30,
}
TREES = {
    right_nested: 200,
    left_nested: 100,
    automaton: 50,
    object_program: 20,
    long_body: 300,
}


def metered(*arguments):
    """The CPU seconds and the megabytes of one lpe command."""
    # A child starts with its parent's peak memory, so a small process stands in between.
    command = [sys.executable, "-c", METER, sys.executable, "-m", "lpe", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or "budget" in done.stderr:
        raise SystemExit(f"lpe {arguments[0]}: {done.stderr}")
    seconds, kilobytes = map(float, done.stdout.splitlines()[-1].split())
    return seconds, kilobytes / 1024


def measure(case, n, pure):
    text, goal, query = case(n)
    with tempfile.TemporaryDirectory() as folder:
        program, out = Path(folder, "program.pl"), Path(folder, "out.pl")
        program.write_text(text)
        used = metered("specialize", program, "-g", goal, "-o", out, *["--pure"] * pure)
        report = check(program, out, goal, [query], generated=0, measured=False, pure=pure)
    return *used, report.verdict


def measure_trees(case, n):
    text, goal, _ = case(n)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.pl")
        program.write_text(text)
        command = "tree", program, "-g", goal, "-o", Path(folder, "out.svg")
        return {"global": metered(*command)[0], "local": metered(*command, "--node", "0")[0]}


def measure_staged(case, n):
    text, goal, query = case(n)
    (entry,) = patterns_of([read_term(goal)])
    with tempfile.TemporaryDirectory() as folder:
        program, out = Path(folder, "program.pl"), Path(folder, "out.pl")
        program.write_text(text)
        given = program, "--pattern", shown(entry), "-o", out
        seconds = {"annotate": metered("annotate", *given)[0]}
        seconds["offline"] = metered("specialize", program, "--offline", "-g", goal, "-o", out)[0]
        if STATIC in entry[1]:
            seconds["split"] = metered("split", *given)[0]
        seconds["cogen"] = metered("cogen", *given)[0]
        with Session(out.read_text()) as session:
            outcome = session.query(GENERATION.format(goal=goal, query=query))
    if not outcome.answers:
        raise SystemExit(f"{case.__name__} at {n}: the generated code differs. {outcome.detail}")
    return seconds | {"specialize/2": float(outcome.answers[0].bindings["Seconds"])}


def online_row(case, n, pure=False):
    (t0, m0, v0), (t1, m1, v1) = measure(case, n, pure), measure(case, 10 * n, pure)
    return (
        f"{t0:5.2f} to {t1:5.2f} s ({t1 / t0:4.1f}x), "
        f"{m0:4.0f} to {m1:4.0f} MB ({m1 / m0:4.1f}x), {v0} and {v1}"
    )


def row_of_times(times, case, n):
    small, large = times(case, n), times(case, 10 * n)
    return ", ".join(f"{way} {t:.2f} s ({t / small[way]:.1f}x)" for way, t in large.items())


MODES = {
    "": (CASES, online_row),
    "--pure": (PURE, partial(online_row, pure=True)),
    "--tree": (TREES, partial(row_of_times, measure_trees)),
    "--offline": (STAGED, partial(row_of_times, measure_staged)),
}

if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if name not in MODES]
    cases, row = MODES[next((name for name in sys.argv if name in MODES), "")]
    for case, n in cases.items():
        if case.__name__ in names or not names:
            print(f"{case.__name__:15} {n:6} to {10 * n:6}: {row(case, n)}", flush=True)

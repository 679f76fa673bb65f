"""Classical partial deduction, judged by SWI-Prolog and GNU Prolog."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import lpe
from benchmarks import scale
from lpe.strategies import AXES, PRESETS, PURE, vary
from tests.specializing import code

TEXTBOOK = lpe.load_program(Path(__file__).parents[2] / "examples" / "textbook.pl")
SMALL = lpe.Budget(steps=3_000, nodes=40, comparisons=100_000)


def deduced(program, goal, *queries, generated=25, **options):
    program = lpe.parse_program(program) if isinstance(program, str) else program
    result = lpe.specialize(program, goal, pure=True, **options)
    report = result.check(*queries, generated=generated, measured=False)
    assert report.verdict == "same", f"{report}\n{result.residual}"
    assert not report.warnings
    return result


def plain(result):
    return re.sub(r"\b\w+?\d__", "", code(result))


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("app([a,b], Y, Z)", "app([a, b], Y, [a, b|Y])."),
        (
            "applast(L, X)",
            "applast([], a). applast([_|X], a) :- app_1(X). app_1([]). app_1([_|X]) :- app_1(X).",
        ),
        (
            "solve([app(X, Y, Z)])",
            "solve([app(X, Y, Z)]) :- solve_app(X, Y, Z). solve_app([], Z, Z). "
            "solve_app([H|X], Y, [H|Z]) :- solve_app(X, Y, Z).",
        ),
    ],
)
def test_the_textbook_residuals(goal, expected):
    assert plain(deduced(TEXTBOOK, goal)) == expected


def test_double_append_builds_no_list_in_between():
    result = deduced(TEXTBOOK, "dapp(A, B, C, D)", "dapp([a], [b], [c], D)")
    bodies = [clause.body for each in result.outcome.generated for clause in each.clauses]
    assert "," not in [body.name for body in bodies]


def test_a_call_on_the_right_binds_the_head():
    without = {"strategy": vary(PURE, "all")}
    assert "inboth_1(a, [a|_])." in plain(deduced(TEXTBOOK, "inboth(X, L, [a])", **without))
    heads = deduced(TEXTBOOK, "inboth(X, L, [a])").outcome.generated[0].clauses
    assert {clause.head.args[0].name for clause in heads} == {"a"}


@pytest.mark.parametrize("name", ["both", "unsafe"])
def test_infinite_failure_becomes_finite(name):
    assert code(lpe.specialize(TEXTBOOK, f"{name}(X)", pure=True)) == f"{name}(_) :- fail."
    assert "fail." not in lpe.specialize(TEXTBOOK, f"{name}(X)", "minimal", pure=True).residual


def test_a_net_that_is_unsafe_keeps_its_answer():
    broken = TEXTBOOK.text.replace("[X, s(0), 0, 0]", "[X, s(s(0)), 0, 0]")
    result = lpe.specialize(lpe.parse_program(broken), "unsafe(s(s(0)))", pure=True)
    assert ":- fail" not in code(result)


PARTS = [(axis, name) for axis, parts in AXES.items() for name in parts if name != "faithful"]


@pytest.mark.parametrize(("axis", "name"), [each for each in PARTS if each[0] != "local"])
def test_every_part_serves(axis, name):
    goals = ["applast(L, X)", "solve([app(X, [b], Z)])", "inboth(X, [a,b|T], [b,c])"]
    queries = "applast([b,c], X)", "solve([app(X, [b], [a,b])])", "inboth(X, [a,b,c], [b,c])"
    strategy = vary(PURE, **{axis: name})
    deduced(TEXTBOOK, goals, *queries, generated=0, strategy=strategy, budget=SMALL)


def test_a_spent_budget_leaves_copies_of_the_original():
    text = "rev([], A, A). rev([H|T], A, R) :- ( H = skip, rev(T, A, R) ; rev(T, [H|A], R) )."
    result = deduced(text, "rev(L, [], R)", "rev([a,skip], [], R)", strategy="none", budget=SMALL)
    assert result.run.exhausted
    assert "A copy of rev/3" in result.residual


def test_a_long_static_list_is_walked_to_its_end():
    items = [f"a{n}" for n in range(400)]
    text = "rev([], A, A). rev([H|T], A, R) :- rev(T, [H|A], R)."
    result = lpe.specialize(lpe.parse_program(text), f"rev([{', '.join(items)}], [], R)", pure=True)
    assert (result.figures["clauses"], result.run.exhausted) == (1, None)


@pytest.mark.parametrize(("case", "goals"), [(scale.long_body, 100), (scale.static_input, 200)])
def test_a_goal_longer_than_the_window_is_evaluated_to_its_end(case, goals):
    assert code(deduced(*case(200), generated=0)).count(" is ") == goals


def test_each_call_of_a_goal_longer_than_the_window_gets_a_version():
    residual = code(deduced(*scale.many_helpers(100), generated=0))
    assert "*2+99" in residual and "*K" not in residual


def test_a_large_table_on_the_right_is_not_tried_clause_by_clause():
    text, goal, query = scale.automaton(100)
    assert deduced(text, goal, query, generated=0).figures["steps"] < 100 * 100


def test_a_long_body_is_checked_for_purity_to_its_end():
    calls = ", ".join(f"call(same, X{i}, X{i + 1})" for i in range(2000))
    program = lpe.parse_program(f"same(X, X). p(X0, X2000) :- {calls}.")
    assert code(lpe.specialize(program, "p(a, Y)", pure=True)) == "p(a, a)."


def test_a_long_list_of_closures_is_checked_for_purity_to_its_end():
    text = "same(X, X). pipe([], X, X). pipe([F|Fs], X, Z) :- call(F, X, Y), pipe(Fs, Y, Z)."
    goal = f"pipe([{', '.join(['same'] * 1200)}], a, Z)"
    assert code(lpe.specialize(lpe.parse_program(text), goal, pure=True)).endswith("], a, a).")


def test_a_goal_may_have_more_variables_than_a_predicate_has_arguments():
    names = ", ".join(f"A{i}" for i in range(1100))
    text = "turn([], X, X). turn([_|T], X, Y) :- turn(T, X, Y)."
    query = f"turn([a], f({', '.join('1' * 1100)}), Y)"
    result = deduced(text, f"turn(L, f({names}), Y)", query, generated=0)
    assert "__turn_1(" in result.residual


def test_a_binding_reaches_literals_that_the_window_has_passed():
    tests = ", ".join(f"X > {-i}" for i in range(200))
    text = f"one(1). p(X) :- {tests}, one(X). q(X) :- X < 0, p(X)."
    assert code(deduced(text, "p(X)", "p(1)", generated=0)) == "p(1)."
    assert code(deduced(text, "q(X)", "q(1)", generated=0)).endswith("fail.")


def test_a_clause_that_is_too_deep_is_refused_for_that():
    program = lpe.parse_program(f"p(X) :- {' ; '.join(f'X = {i}' for i in range(400))}.")
    with pytest.raises(lpe.LpeError, match="p/1, whose branches are nested more than 300 deep"):
        lpe.specialize(program, "p(X)", pure=True)


def test_a_short_count_is_unfolded_unless_it_forks():
    program = lpe.parse_program(
        "fact(0, 1). fact(N, F) :- N > 0, M is N - 1, fact(M, G), F is N * G. "
        "fib(0, 1). fib(1, 1). "
        "fib(N, F) :- N > 1, A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y."
    )
    assert code(deduced(program, "fact(10, F)")) == "fact(10, 3628800)."
    for goal in "fact(1000, F)", "fib(30, F)":
        assert lpe.specialize(program, goal, pure=True).figures["steps"] < 2_000


def test_conjunctions_give_way_to_atoms_when_they_multiply():
    calls = ", ".join(f"put(E{n}, {key}, E{n + 1})" for n, key in enumerate("abcdefghijklmn"))
    program = lpe.parse_program(
        "put([], K, [K]). put([K|T], K, [K|T]). put([J|T], K, [J|U]) :- J \\== K, put(T, K, U).\n"
        f"p(E0, E14) :- {calls}."
    )
    thrifty, lavish = (
        lpe.specialize(program, "p(A, B)", vary(PURE, "all", split=split)).run.counts.nodes
        for split in ("thrifty", "connected:6")
    )
    assert thrifty < 0.75 * lavish


@pytest.mark.parametrize("strategy", ["default", "minimal", vary(PURE, unfold="one-step")])
@pytest.mark.parametrize("step", ["d(s(N), X, f(Y, Y))", "d(s(N), X, Y) :- d(N, f(X, X), Y). %"])
def test_a_term_that_doubles_is_not_written_out(step, strategy):
    program = lpe.parse_program(f"d(0, X, X). {step} :- d(N, X, Y).")
    result = lpe.specialize(program, f"d({'s(' * 60}0{')' * 60}, X, Y)", strategy, pure=True)
    assert result.figures["size"] < 1_000_000


def test_a_generalisation_keeps_shared_variables():
    text = "p([], X, X). p([_|T], X, Y) :- p(T, f(X), f(Y))."
    result = deduced(text, "p(L, g(Z), g(Z))", strategy="classic")
    assert all(node.atoms[0].args[1] == node.atoms[0].args[2] for node in result.nodes)
    assert result.figures["generalizations"]


def test_no_rule_can_put_off_the_call_that_fails():
    text = "p(X) :- q(X), nat(_). q(a). q(b). nat(s(N)) :- nat(N). nat(0)."
    rightmost = replace(vary(PURE, "all", unfold="leftmost"), select=lambda calls: calls[-1])
    deduced(text, "p(X)", "p(c)", generated=0, strategy=rightmost)


def test_a_rule_must_select_what_it_is_given():
    with pytest.raises(lpe.LpeError, match="computation rule"):
        lpe.specialize(TEXTBOOK, "both(X)", replace(PURE, select=lambda calls: 0))


@pytest.mark.parametrize(
    ("text", "goal", "expected"),
    [
        ("p(Y) :- Y is X + 1, q(X). q(2).", "p(Y)", "p(3)."),
        ("p(X) :- q(X), \\+ r(X). q(a). q(b). r(a).", "p(X)", "p(b)."),
        ("p(X) :- \\+ r(f(X)). r(g(_)).", "p(X)", "p(_)."),
        ("p(X) :- not(r(X)). r(_).", "p(X)", "p(_) :- fail."),
        ("p(X) :- \\+ r(X, b). r(a, b). r(c, d).", "p(X)", "p(X) :- \\+ r_1(X). r_1(a)."),
        ("p(F, X) :- G =.. [F, X], call(G). q(1).", "p(q, X)", "p(q, 1)."),
        ("p(X) :- member(X, [a, b]), X \\== a.", "p(X)", "p(b)."),
        ("p(L) :- maplist(q, [a, b], L). q(X, f(X)).", "p(L)", "p([f(a), f(b)])."),
        ("p(X) :- q(X, f(X)). q(Y, Y).", "p(X)", "p(X) :- f(X) = X."),
        (
            "p(X, Y) :- ( X > 0 -> Y = a ; Y = b ).",
            "p(X, Y)",
            "p(X, a) :- X > 0. p(X, b) :- \\+ X > 0.",
        ),
        ("p(N) :- atom_codes(abc, C), length(C, N).", "p(N)", "p(3)."),
        ("p(X) :- plus(1, 2, A), atom_concat(a, A, B), X = f(B).", "p(X)", "p(f(a3))."),
        ("p(C) :- atom_codes(a, C).", "p(C)", "p(C) :- atom_codes(a, C)."),
        ("p(X) :- dif(A, a), X = A.", "p(X)", "p(X) :- dif(X, a)."),
        ("s --> [a], t. t --> [b]. p(X) :- phrase((s, [c]), X).", "p(X)", "p([a, b, c])."),
        ("p(0). p(N) :- N > 0, write(N).", "p(0)", "p(0)."),
        ("run(say(X)) :- write(X). run(id(X, X)). p(X) :- run(id(X, a)).", "p(X)", "p(a)."),
    ],
)
def test_literals_are_evaluated_once_they_are_instantiated_enough(text, goal, expected):
    result = lpe.specialize(lpe.parse_program(text), goal, pure=True)
    assert plain(result) == expected


def test_a_built_in_sees_what_a_call_on_its_left_has_bound():
    deduced("p(N) :- q(C, N), atom_codes(ab, C). q([a, b], 1). q([97, 98], 2). q(c, 3).", "p(N)")


def test_a_negated_test_is_decided_after_post_unfolding():
    program = lpe.parse_program("p(X) :- \\+ atomic(X), q(X). q([_]).")
    strategy = vary(PURE, ["success"], unfold="one-step")
    assert code(lpe.specialize(program, "p(X)", strategy)) == "p([_])."


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("q(b) :- !.", "a cut is reached in a clause of q/1"),
        ("q(X) :- write(X), fail.", "write/1, which is not declarative"),
        ("q(X) :- var(X).", "var/1"),
        ("q(X) :- maplist(var, X).", "var/1"),
        ("q(X) :- nth1(_, _, X).", "nth1/3, whose definition in the library is not pure"),
        ("q(_) => true.", "a => rule"),
        ("q(X) :- ( X = b -> true ; true ).", "if-then-else"),
        ("q(X) :- \\+ call(assertz, X).", "assertz/1"),
        ("q(X) :- nowhere(X).", "nowhere/1, which is not defined"),
        ("q(X) :- fact(X).\n:- dynamic fact/1.", "fact/1, which is dynamic"),
    ],
)
def test_what_prolog_would_reach_is_refused_with_its_place(clause, message):
    program = lpe.parse_program(f"p(X) :- q(X), X = a.\n{clause}\n", "mine.pl")
    with pytest.raises(lpe.LpeError, match=f"^mine.pl:2:1: .*{message}"):
        lpe.specialize(program, "p(X)", pure=True)


def test_a_call_of_an_unknown_goal_keeps_the_original():
    result = deduced("p(G) :- call(G). q.", "p(G)", "p(q)", generated=0)
    assert "meta-call" in result.outcome.kept


def test_goals_with_a_common_instance_share_an_entry():
    deduced("p(a, _). p(c, b).", ["p(a, Y)", "p(X, b)"], "p(a, Y)", "p(X, b)")


def test_a_conjunction_gets_an_entry():
    result = deduced(TEXTBOOK, "app(X, [a], Y), last(Y, Z)")
    assert "app_last(X, Y, a) :-" in code(result)


def test_a_slice_is_the_source_without_what_cannot_be_used():
    text = (
        "% Kept.\np(X) :- q(X), \\+ r(X), \\+ s(X).\np(z) :- loop.\nloop :- loop.\n"
        "q(a).\nq(b).\nr(a).\nr(c).\ns(c).\nother.\n"
    )
    program = lpe.parse_program(text)
    sliced = lpe.specialize(program, "p(X)", pure=True).slice
    assert " ".join(sliced.split()).startswith("% Kept. p(X) :- q(X), \\+ r(X), \\+ s(X).")
    assert not re.search(r"loop|other|\(c\)", sliced)
    report = lpe.check(program, sliced, "p(X)", ["p(a)", "p(b)"], pure=True, generated=0)
    assert report.verdict == "same"


def test_a_script_loses_its_main_goal():
    text = ":- initialization(main).\nmain :- p(X), write(X), nl.\np(a).\n"
    assert deduced(text, "p(X)").slice.strip() == "p(a)."


def test_a_slice_defines_a_predicate_that_only_a_fact_names():
    text = (
        "h(no). h(yes). no(0). yes(1). k(G) :- h(G). p(G, 1) :- k(G), call(G, 1). p(G, 2) :- k(G)."
    )
    program = lpe.parse_program(text)
    strategy = vary(PURE, unfold="leftmost")
    sliced = lpe.specialize(program, "p(G, X)", strategy).slice
    assert "no(0)" not in sliced
    report = lpe.check(program, sliced, "p(G, X)", ["p(G, X)"], pure=True, generated=0)
    assert report.verdict == "same"


@pytest.mark.skipif(not shutil.which("gprolog"), reason="GNU Prolog is not installed")
def test_gnu_prolog_runs_the_residual(tmp_path):
    text = TEXTBOOK.text + (
        ":- op(700, xfx, likes).\n"
        "odd_ones(L, M) :- app(L, [a xor b, (table c), d likes e], M), \\+ mem(z, L).\n"
        "odd_ones(n(N), 'café'-M) :- M is -(2**N).\n"
    )
    goals = ["dapp(A, B, C, D)", "unsafe(X)", "odd_ones(L, M)"]
    lpe.specialize(lpe.parse_program(text), goals, pure=True).save(tmp_path / "out.pl")
    query = "dapp([1], [2], [3], D), \\+ unsafe(_), odd_ones([y], M), writeq(D-M), nl"
    query += ", odd_ones(n(2), _-Four), Four =:= -4, write(negative)"
    done = subprocess.run(
        ["gprolog", "--consult-file", "out.pl", "--entry-goal", query, "--entry-goal", "halt"],
        capture_output=True, text=True, input="", cwd=tmp_path, timeout=60, check=True,
    )  # fmt: skip
    assert "[1,2,3]-[y,xor(a,b),table(c),d likes e]" in done.stdout
    assert "negative" in done.stdout
    said = [
        line
        for line in (done.stdout + done.stderr).splitlines()
        if "encoding directive" not in line
    ]
    assert not re.search("error|warning", "\n".join(said))


def test_a_residual_names_its_encoding():
    residual = lpe.specialize(lpe.parse_program("p(café)."), "p(X)", pure=True).residual
    assert residual.startswith(":- encoding(utf8).")


@pytest.mark.parametrize(
    ("length", "walk"),
    [(400, "member(X, {})"), (150, "prefix({}, [], X)")],
    ids=["member", "with an accumulator"],
)
def test_a_version_for_each_element_of_a_list_is_not_compared_with_all_before(length, walk):
    text = f"""p(X) :- {walk.format(list(range(length)))}.
        prefix(_, A, A).  prefix([H|T], A, X) :- prefix(T, [H|A], X)."""
    figures = deduced(text, "p(X)", "p(7)", "p([1, 0])", f"p({length - 1})", generated=0).figures
    assert figures["status"] == "finished" and figures["comparisons"] < 400 * length


def random_program(random):
    """Given a ground first argument, every query ends, and every test is called ground."""

    def term(names, depth=2):
        shape = random.choice("vvvvvcf" if depth else "vvvc")
        if shape == "f":
            parts = term(names, depth - 1), term(names, depth - 1)
            return random.choice(["f({})", "[{}|{}]"]).format(*parts)
        return random.choice(names if shape == "v" else ["a", "b", "[]"])

    def literal(number, known):
        callee = random.randint(number + ("T" not in known), 4)
        call = f"p{callee}({random.choice(known)}, {term('XYZ', 1)}, {term('YZW', 1)})"
        tests = [
            f"{known[0]} \\== {term(known, 0)}",
            f"\\+ p{callee}({known[0]}, {term(known, 0)}, _)",
            f"( {term('XYZ', 1)} = {term('XYZ')} ; {term('XY')} = a )",
            f"( atom({known[0]}) -> {term('XY')} = a ; {call} )",
        ]
        return random.choice([call] * 6 + tests)

    clauses = ["p4(_, X, X). p4([_|T], a, T)."]
    for number in range(4):
        for first in random.sample(["[]", "[H|T]", "f(T)", "K", "[a|T]"], random.randint(3, 5)):
            known = [name for name in "THK" if name in first] or ["a"]
            body = [literal(number, known) for _ in range(random.randint(0, 3))]
            head = f"p{number}({first}, {term('XY')}, {term('YZ')})"
            clauses.append(f"{head} :- {', '.join(body) or 'true'}.")
    return "\n".join(clauses)


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_keep_their_answers(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("lpe.pure.sld.WINDOW", 2)
    random = Random(seed)
    program = lpe.parse_program(random_program(random))
    goal = random.choice(["p0([a|L], B, C)", "p0([a|L], B, B)", "p1(L, f(B), C), p0(L, C, D)"])
    lists = ["[]", "[a]", "[b, a]", "f([a])", "[[], f(a)]", "b"]
    queries = [goal.replace("L", each) for each in lists]
    strategy = random.choice(["default"] * len(PRESETS) + [*PRESETS])
    result = lpe.specialize(program, goal, strategy, SMALL, pure=True)
    for text in [result.residual] + [result.slice] * goal.startswith("p0"):
        report = lpe.check(program, text, goal, queries, pure=True, generated=0, measured=False)
        assert report.verdict == "same" or "limit on answers" in report.reason, f"{report}\n{text}"

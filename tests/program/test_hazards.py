"""What a program does out of the specialiser's sight is kept, and ordinary programs do not pay."""

import pytest

import lpe
from tests.specializing import called, residual

WATCHES = "( X = c -> R = c ; var(X) -> R = open ; R = bound )"


def test_another_modules_constraints_on_known_integers_go(same):
    u = """:- module(u, [copies/3]). :- use_module(library(clpfd)).
        copies(0, _, []). copies(N, X, [X|T]) :- N #> 0, M #= N-1, copies(M, X, T)."""
    main = ":- use_module(u). p(X, L) :- copies(3, X, L)."
    assert "#" not in same(main, "p(X, L)", "p(a, L)", "p(X, [a|_])", u=u).residual


def test_another_modules_constraints_on_unknowns_stay(same):
    u = ":- module(u, [above/2]). :- use_module(library(clpfd)). above(X, N) :- X #> N."
    main = f":- use_module(u). p(R) :- above(X, 3), {WATCHES.replace('X = c', 'X = 1')}."
    same(main, "p(R)", u=u)


def test_constraints_on_integers_agree_with_the_solver():
    numbers = [-7, -1, 0, 2, 3]
    operators = ["+", "-", "*", "//", "div", "mod", "rem", "^"]
    goals = [f"X #= ({a}) {op} ({b})" for op in operators for a in numbers for b in numbers]
    goals += [f"{n} #= {e}" for n in (0, 3) for e in ("X+1", "X-2", "5-X", "1+(2-(X-4))", "X+X")]
    domains = ["0..2", "3..0", "inf..2", "3..sup", "sup..inf", "0..1 \\/ 3", "a..b"]
    goals += [f"{n} in {domain}" for n in (0, 3) for domain in domains]
    goals += [f"zcompare(X, {n}, 2)" for n in numbers] + ["label([1, 2])", "label([1, a])"]
    goals += [f"{n} #< 2 #<==> X" for n in (1, 2, "1//0")]
    rows = "".join(f"p({at}, Y) :- {goal}, Y = X.\n" for at, goal in enumerate(goals))
    queries = [f"p({at}, Y)" for at in range(len(goals))]
    text = f":- use_module(library(clpfd)). :- style_check(-singleton).\n{rows}"
    result = residual(text, "p(At, Y)", *queries, budget=lpe.Budget(choices=len(goals)))
    assert called(result).count("#=") < len(goals) // 3


def test_a_constraint_on_run_time_integers_is_arithmetic():
    text = """:- use_module(library(clpfd)).
        middle(L, M) :- length(L, N), N #> 0, M0 #= (N-1) // 2, M = M0."""
    result = residual(text, "middle(L, M)", "middle([a, b, c], M)", "middle([], M)")
    assert not result.outcome.hazards.wakeups


def test_a_lookup_that_is_written_with_dif_compiles_away():
    text = """p(X, Y, V) :- value(y, [x-X, y-Y], V).
        value(K, [K-V|_], V).
        value(K, [Other-_|Env], V) :- dif(K, Other), value(K, Env, V)."""
    assert "dif" not in called(residual(text, "p(X, Y, V)", "p(1, 2, V)"))


def test_control_is_entered_where_goals_are_suspended(same):
    main = """p(L, R) :- freeze(R, write(woken)), once(phrase(pair(a, b), L)), write(L), R = 1.
        pair(X, Y) --> [X], [Y]."""
    result = same(main, "p(L, R)", "p(L, R)", "p([a, c], R)", "p(x, R)", "p([a|L], L)")
    assert "phrase" not in called(result)


def test_attributes_from_another_module(same):
    u = """:- module(u, [domain/2]).
        domain(X, D) :- put_attr(X, u, D).
        attr_unify_hook(D, V) :- memberchk(V, D)."""
    result = same(f":- use_module(u). p(R) :- domain(X, [a, b]), {WATCHES}.", "p(R)", u=u)
    assert result.outcome.kept is None


@pytest.mark.parametrize(
    ("main", "query"),
    [
        (
            f""":- use_module(library(chr)). :- chr_constraint neq/2.
            neq(X, X) <=> fail.
            p(_, R) :- neq(X, c), {WATCHES}.""",
            "p(_, R)",
        ),
        (
            """:- use_module(library(clpfd)).
            p(Op, R) :- call(Op, X, 3), ( X = 5 -> R = 1 ; var(X) -> R = open ; R = bound ).""",
            "p(#<, R)",
        ),
    ],
)
def test_constraints_from_a_library(same, main, query):
    assert same(main, "p(Op, R)", query).outcome.kept is None


@pytest.mark.parametrize(
    "start",
    [
        ":- use_module(u).",
        ":- use_module(u, [own/2 as last]).",
        ":- use_module(library(lists), [reverse/2 as last]).",
        ":- module(m, [p/1]). user:last(_, mine).",
        ":- initialization(assertz(last(_, mine))).",
    ],
)
def test_a_library_name_that_means_something_else(same, start):
    u = ":- module(u, [last/2, own/2]). last(_, mine). own(_, own)."
    result = same(f"{start} p(R) :- q(L), last(L, R). q([a, b]).", "p(R)", u=u)
    assert "q" not in called(result)


@pytest.mark.parametrize(
    "start",
    [
        ":- create_prolog_flag(prefer_rationals, true, []).",
        ":- forall(member(F, [prefer_rationals]), set_prolog_flag(F, true)).",
        "todo(set_prolog_flag(prefer_rationals, true)). :- todo(G), G.",
        ":- use_module(u).",
    ],
)
def test_flags(same, start):
    u = ":- module(u, []). :- set_prolog_flag(prefer_rationals, true)."
    assert "prefer_rationals" in same(f"{start} p(R) :- R is 1/2.", "p(R)", u=u).outcome.kept


def test_a_flag_that_is_given_its_default_changes_nothing(same):
    start = ":- set_prolog_flag(unknown, error). :- set_prolog_flag(prefer_rationals, false)."
    assert same(f"{start} p(R) :- R is 1/2.", "p(R)").outcome.kept is None


def test_the_occurs_check_keeps_the_original(same):
    """Under it, the residual's `L = [_, _|T]` would walk all of `T`, which the head does not."""
    main = """:- set_prolog_flag(occurs_check, true).
        p(L) :- pairs(L, k). pairs([_, _|T], K) :- !, pairs(T, K). pairs([], _)."""
    assert "occurs_check" in same(main, "p(L)", "p([a, b])").outcome.kept


def test_a_list_that_is_data_may_load_a_file_that_is_not_there_yet(same):
    main = "p(X) :- ( var(X) -> true ; maplist(call, [[settings], s(X)]) ). s(1)."
    assert "loads code" in same(main, "p(X)").outcome.kept


def test_data_that_is_named_like_a_flag(same):
    main = ":- set_prolog_flag(double_quotes, codes). p(a, iso). p(_, unknown)."
    assert same(main, "p(a, X)").outcome.kept is None


@pytest.mark.parametrize(
    "rest",
    [
        ":- initialization(setup). setup :- dynamic(s/1), assertz(s(2)). p(X) :- s(X).",
        "p(X) :- dynamic([s/1]), assertz(s(2)), s(X).",
        "p(X) :- abolish(s/1), s(X).",
        "p(X) :- abolish(s, 1), s(X).",
        "p(X) :- length([_], N), forall(member(P, [s/N]), abolish(P)), s(X).",
        ":- dynamic todo/1. todo(abolish(s/1)). p(X) :- todo(G), G, s(X).",
        ":- dynamic todo/1. todo(consult('FOLDER/more.pl')). p(X) :- todo(G), G, s(X).",
        "p(X) :- consult('FOLDER/more.pl'), s(X).",
    ],
)
def test_predicates_that_change_at_run_time(same, rest):
    same(f"s(1). {rest}", "p(X)", more="s(2).")


def test_a_library_that_is_loaded_at_run_time_changes_nothing(same):
    main = "p(X) :- use_module(library(lists)), s(X). s(1)."
    assert same(main, "p(X)").outcome.kept is None


@pytest.mark.parametrize("options", ["[at_exit(h)]", "Options"])
def test_a_goal_among_options(same, options):
    main = f""":- dynamic d/1, o/1. o([at_exit(h)]). h :- assertz(d(1)).
        p(L) :- o(Options), is_list(Options), thread_create(true, T, {options}), thread_join(T, _),
            findall(X, d(X), L)."""
    assert "h :-" in same(main, "p(L)").residual


@pytest.mark.parametrize(
    ("directive", "kept"),
    [
        ("forall(p(X), assertz(seen(X)))", True),
        ("G = p(X), forall(G, assertz(seen(X)))", True),
        ("initialization(forall(p(X), assertz(seen(X))))", False),
        ("forall(f(X), assertz(seen(X))), print_message(silent, done)", False),
    ],
)
def test_a_directive_sees_only_the_clauses_before_it(same, directive, kept):
    main = f":- dynamic seen/1. p(R) :- f(R). p(R) :- seen(R). f(1). :- {directive}. f(2)."
    assert bool(same(main, "p(R)").outcome.kept) == kept


@pytest.mark.parametrize(("callee", "kept"), [("p", True), ("t", False)])
def test_a_determinism_check_sees_choice_points(same, callee, kept):
    main = f""":- module(m, [p/1, q/1]). :- det(q/1).
        q(Y) :- {callee}(Y).
        p(Y) :- Y = 1, t(Y).
        t(1). t(X) :- X > 5."""
    assert bool(same(main, "p(Y)", "p(Y)", "q(1)").outcome.kept) == kept


@pytest.mark.parametrize(
    ("todo", "kept"), [("clause(p(_), _), none", True), ("ignore(fail), rule(a, det(the))", False)]
)
def test_reflection_that_is_stored_as_data(same, todo, kept):
    result = same(f":- dynamic todo/2. todo({todo}). p(G) :- q(_), todo(G, _), G. q(1).", "p(G)")
    assert bool(result.outcome.kept) == kept


@pytest.mark.parametrize(
    "rest",
    [
        "bump(C) :- nb_setarg(1, C, 1).",
        "late(X) :- freeze(X, true).",
        "look(H, B) :- clause(H, B).",
        "depth(F) :- prolog_current_frame(F).",
        "more(File) :- consult(File).",
        "exact :- set_prolog_flag(prefer_rationals, true).",
        ":- set_prolog_flag(optimise, true).",
        ":- multifile prolog:message//1. prolog:message(bad(S)) --> ['~p'-[S]].",
        ":- det(version/1). version(1).",
        ":- predicate_options(steps/3, 1, [add(integer)]).",
        ":- begin_tests(t). test(a) :- steps([], 1, 1). :- end_tests(t).",
        "goal_expansion(twice(G), (G, G)).",
        "macro(twice(G), (G, G)). goal_expansion(G, X) :- nonvar(G), macro(G, X).",
        ":- multifile user:term_expansion/2. user:term_expansion(colour(C), hue(C)).",
    ],
)
@pytest.mark.parametrize("place", ["main", "u"])
def test_a_hazard_that_the_goal_does_not_reach_costs_nothing(same, rest, place):
    steps = "steps([], X, X). steps([add(K)|T], X, Z) :- Y is X+K, steps(T, Y, Z)."
    price = "price(X, Y) :- steps([add(1), add(2)], X, Y)."
    files = {
        "main": f":- use_module(u). {rest * (place == 'main')} {price}",
        "u": f":- module(u, [steps/3]). {rest * (place == 'u')} {steps}",
    }
    result = same(files.pop("main"), "price(X, Y)", "price(1, Y)", **files)
    assert set(called(result)) <= {"is", "="}


@pytest.mark.parametrize(
    "body",
    [
        "maplist([X, Y]>>(Y is X*2), L, R), N = _",
        "maplist({N}/[X, Y]>>(Y is X*N), L, M), maplist([X, Y]>>(Y = f(X)), M, R)",
        "maplist({N}/[X, Y]>>maplist({N, X}/[Z]>>(Z = N-X), [Y]), L, R)",
        "maplist([X, Y]>>(Y = X-N), L, R)",
        "maplist({N}/[X, Y]>>maplist({X}/[Z]>>(Z = N-X), [Y]), L, R)",
        "maplist({}/pair(N), L, R)",
    ],
)
def test_lambdas_that_yall_compiles(same, body):
    main = f":- use_module(library(yall)). pair(N, X, N-X). p(N, L, R) :- {body}."
    result = same(main, "p(3, L, R)", "p(3, [1, 2], R)", "p(3, [a], R)")
    assert "maplist" not in called(result)


def test_a_lambda_that_gains_a_shared_variable_is_not_compiled(same):
    main = """:- use_module(library(yall)). :- meta_predicate apply_to(1, ?). :- dynamic apply_to/2.
        apply_to(F, R) :- call(F, R).
        p(_, F, R) :- apply_to(F, R)."""
    same(main, "p(K, [X]>>(X = K), R)", "p(a, [X]>>(X = a), R)")

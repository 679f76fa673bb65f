"""A program that is written out again, in another folder, behaves as its sources do."""

import os

import pytest

from lpe import load_program
from lpe.program.loading import write_program
from tests.syntax.judge import swipl


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def output(file, query, locale):
    goal = f"forall(catch(({query}), error(E, _), (print(E), nl)), (writeq(answer), nl))"
    env = {**os.environ, "LC_ALL": locale}
    return swipl("-g", goal, "-t", "halt", file, cwd=file.parent, env=env)


@pytest.fixture
def same(tmp_path):
    """Checks main.pl against its copy, with and without its text, and gives the program."""

    def check(files, query="main"):
        sources = tmp_path / "sources"
        save(sources, {"main.pl": files} if isinstance(files, str) else files)
        expected = output(sources / "main.pl", query, "C.UTF-8")
        assert "ERROR" not in expected.stderr and "answer" in expected.stdout, expected.stderr
        program = load_program(sources / "main.pl")
        for text in (
            write_program(program.items),
            write_program(program.items, program, tmp_path / "elsewhere"),
        ):
            save(tmp_path / "elsewhere", {"copy.pl": text})
            found = output(tmp_path / "elsewhere" / "copy.pl", query, "C")
            assert found.stdout == expected.stdout, text
            assert found.stderr.count("Warning") <= expected.stderr.count("Warning"), text
            assert "ERROR" not in found.stderr
        assert str(sources) not in text
        return program

    return check


def names(predicates):
    return sorted(f"{name}/{arity}" for name, arity in predicates)


def test_clauses_of_every_kind(same):
    program = same(r"""
        greeting, [x] --> "hi", ( [Y], {Y > 0} | [] ), !.
        size(X, S), X > 9 => S = big.
        size(_, S) => S = small.
        scattered(1).
        f() :- (true -> write(a) | write(b)), (user:(fail -> true) ; write(c)).
        scattered(2).
        user:scattered(3) :- findall(X, user:size(1, X), [small]).
        idle :- var(X), (scattered(Y) ; scattered(Y)), X = 1.
        ?- write(loading).
        main :- phrase(greeting, `hi!`, R), size(10, S), f(), idle, scattered(N), print(R-S-N),
            atom_length('é😀', L), write(L).
        end_of_file.
        not prolog at all
    """)
    assert not program.opaque
    assert len(program.predicates["scattered", 1]) == 3


def test_operators_and_flags_change_on_the_way(same):
    same(r"""
        a("string", x - y).
        :- op(700, xfx, [likes, ===]), set_prolog_flag(double_quotes, codes).
        a("codes", x likes y).
        :- op(0, xfx, likes), op(200, xfy, -).
        :- set_prolog_flag(back_quotes, string).
        a(`string`, likes(x, 1-2-3)).
        :- set_prolog_flag(character_escapes, false).
        a('\n', "\").
        :- set_prolog_flag(var_prefix, true).
        a(Atom, "").
        :- set_prolog_flag(var_prefix, false).
        main :- a(X, Y), print(X === Y), term_to_atom(T, '"\n"'), write_canonical(T).
    """)


def test_declarations(same):
    program = same("""
        :- dynamic counter/1, user:log//0.
        :- dynamic([cache/1], [incremental(true)]).
        :- dynamic (a/0, b/0) as incremental.
        :- thread_local mine/1.
        :- multifile hook/1.
        :- discontiguous nothing/0, plain/0.
        :- table fib/2, cost(_, lattice(least/3)).
        :- det(one/1).
        plain.
        fib(0, 1).
        cost(a, 2). cost(a, 1).
        least(X, Y, Z) :- Z is min(X, Y).
        one(1).
        checked(X) :- $one(X).
        getter(D, X) :- X = D.key.
        portray(secret) :- write(hidden).
        :- dynamic rule/0.
        rule :- (one(X) ; one(X), one(X)).
        main :- \\+ nothing, \\+ counter(_), cost(a, C), checked(N), getter(_{key: v}, V),
            clause(rule, (one(A) ; one(B), _)), A == B, print([C, N, V, secret]).
    """)
    assert names(program.predicates.keys() - program.opaque.keys()) == [
        "getter/2",
        "main/0",
        "plain/0",
    ]


def test_meta_predicates(same):
    program = same("""
        :- meta_predicate twice(1, ?), all(0), shows(0), matches(:), passes(0).
        twice(G, X) :- call(G, X), call(G, X).
        all(G) :- forall(G, true), \\+ \\+ G, twice(write, x).
        shows(G) :- G, write(G).
        matches(M:_) :- write(M).
        passes(G) :- all(G).
        main :- passes(true), shows(true), matches(x).
    """)
    assert not program.opaque


def test_files_that_are_not_modules(same):
    program = same(
        {
            "main.pl": """
                :- multifile both/1.
                replaced(main). both(main). mixed(1).
                :- include(parts/facts).
                mixed(3).
                :- ensure_loaded('parts/rules.pl'), [parts/rules].
                :- write(after).
                main :- (replaced(X) ; both(X) ; mixed(X) ; X = (a ~> "b") ; deep(X)), print(X).
            """,
            "parts/facts.pl": "mixed(2).\n:- op(700, xfx, ~>).",
            "parts/rules.pl": """
                :- initialization(deep(_)), initialization(write(first)).
                :- set_prolog_flag(double_quotes, chars).
                :- set_prolog_flag(optimise, true).
                :- consult(deep).
                replaced(rules). both(rules).
            """,
            "parts/deep.pl": "deep(a ~> b).",
        }
    )
    assert names(program.opaque) == ["both/1", "replaced/1"]


STACKS = """
    :- module(stacks, [push/3, tops/2, each/2, count/1, op(700, xfx, onto)]).
    :- use_module(library(lists)).
    :- use_module(library(clpfd)).
    :- op(200, xfy, private).
    :- dynamic pushed/1.
    :- meta_predicate each(1, ?).
    push(X, S, [X|S]) :- helper(X private X), assertz(pushed(X)).
    tops(Ss, Ts) :- maplist(helper, Ss), maplist([S, T]>>top(S, T), Ss, Ts), phrase(seq, Ts).
    top([T|_], T).
    seq --> [] ; [_], stacks:seq.
    helper(_).
    count(N) :- aggregate_all(count, pushed(_), C), N #= C, setof(T, S^(S = [1], top(S, T)), _).
    each(G, Xs) :- forall(member(X, Xs), call(G, X)).
"""


@pytest.mark.parametrize("header", ["", ":- module(app, [main/0])."])
def test_other_modules_stay_where_they_are(same, header):
    main = """
        :- use_module(lib/stacks).
        :- use_module(other, [greet/0 as hello]).
        helper(X) :- writeq(X).
        pushed(mine).
        main :- push(1, [], S), tops([S], Ts), count(N), hello, pushed(P), stacks:top(S, T),
            each(helper, [Ts onto N, P, T, private(a, b), #=(a, b), "s"]).
    """
    other = """
        :- module(other, [greet/0]).
        :- set_prolog_flag(double_quotes, atom).
        :- use_module(lib/stacks, except([count/1])).
        :- initialization(helper("init")).
        helper(X) :- write(other(X)).
        last(_, own).
        greet :- each(helper, ["a"]), last([1], L), write(L).
    """
    files = {"main.pl": header + main, "lib/stacks.pl": STACKS, "other.pl": other}
    program = same(files, "main, last([1], L), write(L)")
    assert names(program.predicates) == ["helper/1", "main/0", "pushed/1"]
    assert program.modules.find(program.home, ("hello", 0))[:2] == ("other", ("greet", 0))
    assert program.modules.find("other", ("helper", 1)).module == "other"
    assert (program.modules.find("other", ("count", 1)) is None) == bool(header)


def test_libraries(same):
    program = same("""
        :- use_module([library(clpfd), library(dcg/basics)]).
        :- use_module(library(clpb), [sat/1, op(_, _, ~)]).
        :- use_module(library(lists)), use_module(library(record)), use_module(library(yall)).
        :- record point(x:integer=0, y=1).
        last(_, own).
        digit(own) --> [].
        lambda(Y) :- maplist([X]>>(Y = X), [1]).
        :- begin_tests(t).
        test(one) :- last(_, _).
        :- end_tests(t).
        main :- X #= 1+2, sat(~B), phrase((integer(I), digit(D)), `12`), last([1], L),
            default_point(P), lambda(_), print([X, B, I, D, L, P]).
    """)
    assert {("digit", 3), ("last", 2), ("point_x", 2)} <= program.predicates.keys()
    assert not program.opaque


def test_constraint_handling_rules(same):
    program = same("""
        :- use_module(library(chr)).
        :- chr_constraint gcd/1.
        zero @ gcd(0) <=> true.
        gcd(N) \\ gcd(M) <=> smaller(N, M) | L is M mod N, gcd(L).
        smaller(N, M) :- N =< M.
        main :- gcd(9), gcd(6), find_chr_constraint(gcd(X)), print(X).
    """)
    assert names(program.predicates) == ["main/0", "smaller/2"]


def test_conditional_compilation(same):
    program = same("""
        :- if(current_prolog_flag(dialect, yap)).
        decided(yap) :- not even 'Prolog. ' 0'. .
        :- if(true). decided(nested). :- endif.
        :- elif(exists_source(library(lists))).
        decided(swi).
        :- else.
        decided(other).
        :- endif.
        :- if(fail). open(never).
        :- elif((current_prolog_flag(version, V), V < 70000)).
        :- op(700, xfx, old).
        open(a old b).
        :- elif(true).
        open(old(c, d)).
        :- else.
        open(never).
        :- endif.
        main :- (decided(X) ; open(X) ; X = old(e, f)), print(X).
    """)
    assert len(program.predicates["decided", 1]) == 1
    assert names(program.opaque) == ["open/1"]


def test_directives_find_their_files_from_another_folder(same):
    main = """
        :- catch(use_module(m), _, true).
        :- dynamic here/1.
        :- prolog_load_context(directory, D), assertz(here(D)).
        words(Words) :- read_file_to_terms('data/words.txt', Words, []).
        :- words(Words), print(Words).
        :- initialization(write(last)).
        main :- p, here(D), write(D).
    """
    same({"main.pl": main, "m.pl": ":- module(m, [p/0]). p.", "data/words.txt": "apple."})

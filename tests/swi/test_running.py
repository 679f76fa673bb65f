import pytest

from lpe.swi import GENERATED, Limits, loaded


def values(behaviour):
    return [answer.values for answer in behaviour.answers]


def test_answers_output_and_exception_are_recorded_in_order():
    program = "p(1) :- write(a). p(f(X, X, _)) :- write('é'). p(_) :- write(z), _ is foo + 1."
    with loaded(program) as p:
        first, second = p.run("p(X)"), p.run("p(X)")
    assert first == second
    assert values(first) == [("1",), ("f(_G1, _G1, _G2)",)]
    assert [answer.printed for answer in first.answers] == ["a", "é"]
    assert (first.printed, first.end) == ("z", "raised")
    assert first.detail == "error(type_error(evaluable, foo/0), _G1)"


def test_a_nul_survives():
    with loaded("") as p:
        assert len(p.run(r"X = f(X, 'a\0\b', _)").answers) == 1


def test_values_that_pyswip_would_mangle_survive():
    terms = ["1r3", "18446744073709551616", "[a|b]", "'f(a)'", '"s"', "'[]'", "[]", "'$VAR'(1)"]
    with loaded("".join(f"p({term})." + "\n" for term in terms)) as p:
        assert values(p.run("p(X)")) == [(term,) for term in terms]
        assert values(p.run(r"atom_length('a\0\b\'), halt, (', N)")) == [("14",)]


@pytest.mark.parametrize(
    ("change", "look"),
    [
        ("assertz(d(2))", "findall(X, d(X), L)"),
        ("retract(d(1))", "findall(X, d(X), L)"),
        ("assertz(new(1))", "new(X)"),
        ("assertz(other:new(1))", "other:new(X)"),
        ("nb_setval(k, 2)", "nb_getval(k, X)"),
        ("nb_getval(k, T), nb_setarg(1, T, 2)", "nb_getval(k, X)"),
        ("gensym(a, _)", "gensym(a, X)"),
        ("recorda(k, v)", "recorded(k, X)"),
        ("op(200, xfx, user:is_a)", "write(is_a(a, b))"),
        ("set_prolog_flag(prefer_rationals, true)", "X is 1/2"),
        ("_ is random(100)", "X is random(1000000)"),
        ("t(_)", "t(X)"),
        ("write(abc)", "format('~tx~6|')"),
        ("set_output(user_error)", "write(x)"),
    ],
)
def test_a_query_leaves_no_trace_for_the_next(change, look):
    program = ":- dynamic d/1. d(1). :- nb_setval(k, f(1)). :- table t/1. t(1) :- write(once)."
    with loaded(program) as p:
        before = p.run(look)
        assert len(p.run(change).answers) == 1
        assert p.run(look) == before


def test_queries_that_change_nothing_share_a_process():
    with loaded("p(X) :- sum_list([1, 2], X).") as p:
        p.run("p(X)")  # It may load a library.
        forks = p.forks
        for _ in range(20):
            assert values(p.run("p(X)")) == [("3",)]
        assert p.forks == forks


@pytest.mark.parametrize(
    ("query", "end", "detail"),
    [
        ("loop", "limit", "inferences"),
        ("catch(loop, _, true)", "limit", "inferences"),
        ("catch(loop, _, true), loop", "limit", "time"),
        ("repeat", "limit", "answers"),
        ("length(_, 100000000)", "limit", "memory"),
        ("halt", "halted", "halt(0)"),
        ("catch(halt(3), _, true)", "halted", "halt(3)"),
        ("abort", "crashed", ""),
    ],
)
def test_a_query_that_does_not_finish_is_never_complete(query, end, detail):
    with loaded("loop :- loop. ok.") as p:
        behaviour = p.run(query, Limits(5, 10_000, 0.2, GENERATED.stack))
        assert (behaviour.end, behaviour.complete) == (end, False)
        assert detail in behaviour.detail
        assert len(p.run("ok").answers) == 1


def test_a_sleeping_query_is_ended_by_the_clock():
    with loaded("") as p:
        assert p.run("sleep(1000)", Limits(seconds=0.05)).detail.endswith("by the wall clock")


@pytest.mark.parametrize(
    "effect",
    [
        "open(F, write, _)",
        "open(F, update, _, [])",
        "tell(F)",
        "append(F)",
        "catch(delete_file(F), _, true)",
        "rename_file(F, moved)",
        "copy_file('/dev/null', F)",
        "chmod(F, 0)",
        "atom_concat('rm ', F, C), shell(C)",
        "atom_concat('rm ', F, C), open(pipe(C), read, S), read(S, _)",
        "process_create(path(rm), [F], [])",
        "file_directory_name(F, D), delete_directory_contents(D)",
    ],
)
def test_made_up_queries_cannot_touch_files(tmp_path, effect):
    file = tmp_path / "precious"
    file.write_text("data")
    mode = file.stat().st_mode
    with loaded(f"p(F) :- {effect}.") as p:
        assert p.run(f"p('{file}')").end == "blocked"
    assert (file.read_text(), file.stat().st_mode) == ("data", mode)


def test_a_file_opened_by_a_directive_is_not_written_by_made_up_queries(tmp_path):
    log = tmp_path / "log"
    with loaded(f":- open('{log}', write, _, [alias(log)]). p(X) :- write(log, X).") as p:
        assert p.run("p(generated)").complete
        assert p.run("p(given)", effects="allowed").complete
    assert log.read_text() == "given"


def test_only_the_users_queries_see_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "here").touch()
    monkeypatch.chdir(tmp_path)
    with loaded("p :- exists_file(here).") as p:
        assert [len(p.run("p", effects=e).answers) for e in ("none", "read", "allowed")] == [
            0,
            1,
            1,
        ]


def test_a_file_finds_what_it_includes(tmp_path):
    (tmp_path / "part.pl").write_text("q('é').\n", encoding="utf-8")
    main = tmp_path / "it's main.pl"
    lines = (
        "#!/bin/swipl",
        ":- module(m, []).",
        ":- include(part).",
        "p(N) :- q(A), atom_length(A, N).",
    )
    text = "\r\n".join(lines)
    main.write_bytes(b"\xef\xbb\xbf" + text.encode())
    with loaded(main) as p, loaded(":- include(part).", beside=main) as beside:
        assert not p.complaints
        assert values(p.run("p(N)")) == [("1",)]
        assert values(beside.run("q(A)")) == [("é",)]


def test_complaints_have_places():
    with loaded("p(X).\nq(a b).\natom_length(_, _).\n") as p:
        found = [(c.kind, c.line) for c in p.complaints]
    assert found == [("warning", 1), ("syntax", 2), ("error", 3)]


def test_the_reference_is_compiled_without_optimise_unify():
    with loaded("p(X, Y) :- X = f(Y), Y = a.", reference=True) as p:
        assert not p.run("p(f(b), b)").answers


def test_a_query_that_is_cut_off_inside_a_library_does_not_spoil_the_next():
    with loaded("p :- assertion(fail).") as program:
        for inferences in range(5, 1500, 5):
            behaviour = program.run("p", Limits(answers=1, inferences=inferences))
            assert behaviour.end == "limit" or "assertion_error" in behaviour.detail

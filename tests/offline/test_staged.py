"""Generating extensions and split programs, against their originals in SWI-Prolog."""

import re
from pathlib import Path

import pytest

import lpe
from benchmarks.offline import cases
from lpe.errors import LpeError
from lpe.offline.patterns import patterns_of, shown
from lpe.swi import Session
from lpe.syntax import read_term
from tests.residual.test_optimising import CHANGED_BY_THE_FLAG, DEBUG
from tests.specializing import output

ROOT = Path(__file__).parents[2]
TRAPS = re.findall(
    r"(?ms)^%% (.*?)\n(.*?)(?=^%%|\Z)", Path(__file__).with_name("traps.pl").read_text()
)
QUICK = {"generated": 50, "measured": False}
POWER = "power(0, _, 1) :- !.\npower(N, X, Y) :- M is N - 1, power(M, X, Z), Y is X*Z.\n"


@pytest.fixture(scope="module")
def session():
    with Session() as session:
        yield session


def ask(session, query):
    outcome = session.query(query)
    assert outcome.ok, outcome.detail
    return [answer.bindings for answer in outcome.answers]


@pytest.mark.parametrize(("goal", "text"), TRAPS, ids=[goal.split("(")[0] for goal, _ in TRAPS])
def test_traps(goal, text):
    program = lpe.parse_program(text)
    pattern = shown(patterns_of([read_term(goal)])[0])
    for result in lpe.cogen(program, pattern), lpe.split(program, pattern):
        report = result.check(goal, goal, **QUICK)
        assert report.verdict == "same", str(report)


@pytest.mark.parametrize(("path", "pattern", "pairs"), cases(), ids=[c[1].name for c in cases()])
def test_applications_are_compiled_faithfully(path, pattern, pairs):
    extension = lpe.cogen(path, pattern)
    goal, query = pairs[0]
    report = extension.check(goal, query, generated=20, timed=False)
    assert report.verdict == "same", str(report)
    before, after = report.inferences
    assert after < before


def test_an_interpreter_gives_a_compiler():
    path = ROOT / "kernels" / "programs" / "interpreters" / "while_lang.pl"
    goal = "run_program(primes, [Limit], Results)"
    residual = lpe.cogen(path, "run_program(s, list(d), d)").residual(goal)
    assert not re.search(r"while\(|memberchk|store|eval\(", residual)
    assert (
        lpe.check(path, residual, goal, ["run_program(primes, [30], R)"], **QUICK).verdict == "same"
    )


@pytest.mark.parametrize("name", ["route", "stock", "shape", "song", "tally"])
def test_a_residual_file_stands_in_for_the_program(session, name):
    goal, text = next(trap for trap in TRAPS if trap[0].startswith(name))
    program = lpe.parse_program(text)
    residual = lpe.cogen(program, shown(patterns_of([read_term(goal)])[0])).residual(goal)
    assert session.load(residual).complaints == ()
    assert lpe.check(program, residual, goal, [goal], **QUICK).verdict == "same"


def test_a_residual_file_has_its_arithmetic_compiled_and_gives_the_flag_back(tmp_path):
    extension = lpe.cogen(lpe.parse_program(POWER), "power(s, d, d)")
    (tmp_path / "fast.pl").write_text(
        extension.residual("power(2, X, Y)") + ":- current_prolog_flag(optimise, F), writeln(F)."
    )
    listing = output("vm_list(power__1/2)", tmp_path / "fast.pl")
    assert listing.startswith("false")
    assert "a_mul" in listing


def test_goals_that_the_flag_would_change_keep_their_meaning_in_a_residual_file():
    bodies = dict(enumerate(CHANGED_BY_THE_FLAG))
    clauses = "".join(f"p({n}, X, Y) :- {body}, Y is X*2.\n" for n, body in bodies.items())
    program = lpe.parse_program(f"{DEBUG}:- dynamic q/1. {clauses} p(last, X, Y) :- Y is X*2.")
    residual = lpe.cogen(program, "p(d, d, d)").residual("p(N, X, Y)")
    queries = [f"p({n}, {x}, Y)" for n in bodies for x in ("1", "-1", "[1, -1]", "[fail]")]
    report = lpe.check(program, residual, "p(N, X, Y)", queries, generated=0, measured=False)
    assert report.verdict == "same", str(report)
    assert "set_prolog_flag(optimise, true)" in residual


def test_records_and_dicts_are_compiled_away():
    text = """:- use_module(library(record)). :- record c(x:integer=0).
        p(Rule, N, X) :- default_c(C0), loop(N, Rule, C0, C), c_x(C, X).
        loop(0, _, C, C) :- !.
        loop(N, Rule, C0, C) :- step(Rule, C0, C1), M is N-1, loop(M, Rule, C1, C).
        step(Rule, C0, C) :- c_x(C0, X), Y is X + Rule.by, set_x_of_c(Y, C0, C)."""
    program = lpe.parse_program(text)
    extension = lpe.cogen(program, "p(s, d, d)")
    for rule in "r{by: 3}", "r{by: 0.5}", "r{other: 1}":
        report = extension.check(f"p({rule}, N, X)", f"p({rule}, 9, X)", generated=0, timed=False)
        assert report.verdict == "same", str(report)
    code = extension.residual("p(r{by: 3}, N, X)").partition("use_module")[0]
    assert "integer(" in code
    assert not re.search(r"step\(|c_x|'\.'", code)


def test_a_jump_that_a_run_time_test_picks_is_compiled_too():
    path = ROOT / "kernels" / "programs" / "interpreters" / "stack_machine.pl"
    assert "nth0" not in lpe.cogen(path, "run(s, list(d), d)").residual("run(collatz, [N], Steps)")


def test_a_counter_that_only_seems_to_be_an_index_is_generalised():
    path = ROOT / "kernels" / "programs" / "stress" / "bounded_counter.pl"
    residual = lpe.cogen(path, "checksum(d, d)").residual("checksum(Seed, Sum)")
    assert "rounds__" in residual


def test_the_module_needs_only_swi_prolog(tmp_path):
    lpe.cogen(lpe.parse_program(POWER), "power(s, d, d)").save(tmp_path / "gen.pl")
    goal = "use_module(gen), specialize(power(3, X, Y), Call), X = 2, Call, print(Y)"
    assert output(goal, cwd=tmp_path) == "8"


def test_versions_are_cached_and_can_be_dropped(session):
    assert session.load(lpe.cogen(lpe.parse_program(POWER), "power(s, d, d)").text).ok
    same = "specialize(power(2, 3, Y), _C), specialize(power(2, 3, Y), _D), _C == _D"
    assert ask(session, same) == [{}]
    assert ask(session, "specialize(power(5, 2, Y), _C), _C") == [{"Y": "32"}]
    assert ask(session, "specialized(power(N, _, _))") == [{"N": "2"}, {"N": "5"}]
    dropped = session.query("specialize(power(2, 3, _), _C), drop_specialized(power(2, _, _)), _C")
    assert "Unknown procedure" in dropped.detail
    assert ask(session, "specialized(power(N, _, _))") == [{"N": "5"}]
    assert ask(session, "specialize(power(2, 3, Y), _C), _C") == [{"Y": "9"}]


@pytest.mark.parametrize(
    ("goal", "message"),
    [("power(_, 2, _)", "argument 1 must be as known as s"), ("power(1, 2)", "power(s,d,d)")],
)
def test_a_goal_that_breaks_the_pattern_raises(session, goal, message):
    session.load(lpe.cogen(lpe.parse_program(POWER), "power(s, d, d)").text)
    outcome = session.query(f"specialize({goal}, _)")
    assert outcome.end == "raised"
    assert message in outcome.detail


def test_a_static_loop_without_end_is_left_to_run_time(session):
    text = """
    p(N, X) :- X == go, spin(N, X).
    p(_, done).
    spin(N, X) :- N >= 0, !, M is N + 1, spin(M, X).
    spin(_, _).
    """
    session.load(lpe.cogen(lpe.parse_program(text), "p(s, d)").text)
    assert ask(session, "specialize(p(0, X), _C), _C") == [{"X": "done"}]


def test_generating_runs_no_effects(session):
    session.load(lpe.cogen(lpe.parse_program("p(S, X) :- write(S), X = 1."), "p(s, d)").text)
    assert session.query("specialize(p(hello, _), _)").output == ""


def test_the_reader_shades_with_a_fraction_of_the_work():
    parts = lpe.split(ROOT / "examples" / "shading.pl", "render(s, s, d, d)")
    query = "render(8, marble, light(0.5, 0.5, 0.7), Image)"
    report = parts.check("render(8, marble, Light, Image)", query, generated=20, timed=False)
    assert report.verdict == "same"
    before, after = report.inferences
    assert after * 10 < before


def test_a_loop_over_dynamic_data_reuses_one_node(session):
    text = """
    scale(K, Xs, Ys) :-
        ( Xs = [X|Rest] -> Y is X*sqrt(K), Ys = [Y|More], scale(K, Rest, More) ; Ys = [] ).
    """
    parts = lpe.split(lpe.parse_program(text), "scale(s, d, d)")
    session.load(parts.text)
    (answer,) = ask(session, "scale_load(16, Cache), scale_read(Cache, [1, 2, 3], Ys)")
    assert answer["Ys"].replace(" ", "") == "[4.0,8.0,12.0]"
    assert answer["Cache"].count("4.0") == 1
    assert "original" not in answer["Cache"]


def test_a_countdown_is_not_loaded_past_its_cut(session):
    session.load(lpe.split(lpe.parse_program(POWER), "power(s, d, d)").text)
    query = "power_load(3, _C), power_read(_C, 2, Y), term_size(_C, _Size), _Size < 100"
    assert ask(session, query) == [{"Y": "8"}]


def test_the_loader_and_the_reader_check_their_inputs(session):
    session.load(lpe.split(lpe.parse_program(POWER), "power(s, d, d)").text)
    assert "must be ground" in session.query("power_load(_, _)").detail
    assert session.query("power_read(_, 2, _)").end == "raised"


def test_nothing_can_be_loaded_without_a_static_argument():
    with pytest.raises(LpeError, match="nothing to load"):
        lpe.split(lpe.parse_program(POWER), "power(d, d, d)")


@pytest.mark.parametrize("module", ["user", "lists"])
def test_a_module_name_that_is_taken_is_refused(module):
    with pytest.raises(lpe.LpeError, match="a module of its own"):
        lpe.cogen(lpe.parse_program(POWER), "power(s, d, d)", module=module)

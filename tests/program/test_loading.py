import pickle
import random

import pytest

from lpe.errors import LpeError
from lpe.program.clauses import Clause, Directive
from lpe.program.libraries import library_exports
from lpe.program.loading import load_program, parse_program, read_text, write_program
from lpe.program.loading.files import MAX_BYTES
from lpe.syntax import PrologSyntaxError, read_term
from lpe.terms import TRUE, list_items
from tests.syntax.judge import swipl

CLEAN = "% A comment.\np('é', \"a\\nb\") :-\n    q.\nq.\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("    ", "\xa0\t").encode(),
        CLEAN.rstrip().encode(),
        b"#!/usr/bin/env swipl\n" + CLEAN.encode(),
        b"% Andr\xe9\n/* \xff */" + CLEAN.encode(),
        (":- encoding(iso_latin_1).\n" + CLEAN).encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, data):
    (tmp_path / "p.pl").write_bytes(data)
    expected = write_program(parse_program(CLEAN).items)
    assert write_program(load_program(tmp_path / "p.pl").items) == expected
    assert not {"\r", "\ufeff"} & set(read_text(tmp_path / "p.pl"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"p('caf\xe9').", "p.pl:1:3: .*not valid UTF-8"),
        (b"p(caf\xe9).", "p.pl:1:6: .*not valid UTF-8"),
        (b":- declare_operators.\na ~> b.", "p.pl:2:3: .*pass --load"),
        (b"length([], 0).", "length/2 is built in"),
        (b":- dynamic atom/1.", "atom/1 is built in"),
        (b"p :- q.\n  r, s.", "p.pl:2:3: .*full stop in place of a comma"),
        (b"p :- q, 1.", "1 cannot be a goal"),
        (b"p :- _.", "nothing can bind"),
        (b"X :- p(X).", "cannot be the head"),
        (b"[file].", "write `:- \\[file\\]"),
        (b"p --> 1.", "1 cannot be a nonterminal"),
        (b"p => true. p.", "both `=>` rules and"),
        (b":- [missing].", "cannot find the file missing"),
        (b":- include(p).", "includes itself"),
        (b":- use_module(p).", "not a module"),
        (b"p.\n:- if(true).", "p.pl:2:1: .*no `:- endif`"),
        (b":- else.", "no `:- if`"),
        (b":- if(p). :- set_prolog_flag(double_quotes, codes). :- endif.", "double_quotes"),
    ],
)
def test_refusals_have_a_place_and_a_cause(tmp_path, data, cause):
    (tmp_path / "p.pl").write_bytes(data)
    with pytest.raises(PrologSyntaxError, match=cause):
        load_program(tmp_path / "p.pl")


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(LpeError, match="No such file"):
        load_program(tmp_path / "missing.pl")
    with pytest.raises(LpeError, match="directory"):
        load_program(tmp_path)
    with open(tmp_path / "huge.pl", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(LpeError, match="at most 32 MB"):
        load_program(tmp_path / "huge.pl")


def test_a_program_knows_every_file_that_was_read(tmp_path):
    texts = {"a.pl": ":- [b].", "b.pl": ":- include(c).", "c.pl": "p."}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert load_program(tmp_path / "a.pl").files == tuple(tmp_path / name for name in texts)


def test_a_chain_of_files_has_a_limit(tmp_path):
    for i in range(200):
        (tmp_path / f"f{i}.pl").write_text(f":- [f{i + 1}].")
    with pytest.raises(LpeError, match="100 deep"):
        load_program(tmp_path / "f0.pl")


def test_a_program_knows_its_declarations_and_its_last_syntax():
    text = ":- module(m, [p//0, op(700, xfx, to)]). :- dynamic a/1, b/2. p --> [1 to 2]."
    program = pickle.loads(pickle.dumps(parse_program(text)))
    assert (program.module, program.exports, program.text) == ("m", (("p", 2),), text)
    declared = [item.declares for item in program.items if isinstance(item, Directive)]
    assert declared == [(), (("a", 1),), (("b", 2),)]
    assert read_term("a to b", program.syntax) == read_term("to(a, b)")


def test_an_unknown_library_may_rewrite_what_follows():
    program = parse_program("before. :- use_module(library(from_a_pack)). after.")
    assert list(program.opaque) == [("after", 0)]


@pytest.mark.parametrize(
    ("start", "opaque"),
    [
        ("", 0),
        (":- use_module(library(lists)).", 0),
        (":- use_module(library(clpfd)).", 1),
        (":- go.", 1),
    ],
)
def test_lambdas_are_opaque_if_they_may_be_compiled(start, opaque):
    program = parse_program(start + " p(K) :- call([X]>>(X = K), a). q(N, M) :- M is N >> 8.")
    assert list(program.opaque) == [("p", 1)] * opaque


def test_comments_blank_lines_and_strings():
    source = parse_program(":- set_prolog_flag(double_quotes, codes). p(1). p(2). q.")
    generated = [Clause(read_term(text), TRUE) for text in ('r("a")', "r(b)")]
    assert write_program([*source.items, "One\nTwo\rhalt.", *generated]) == (
        ":- set_prolog_flag(double_quotes, codes).\n\n"
        "p(1).\np(2).\n\n"
        "q.\n\n"
        "% One\n% Two\n% halt.\n"
        ':- set_prolog_flag(double_quotes, string).\nr("a").\n'
        ":- set_prolog_flag(double_quotes, codes).\nr(b).\n"
    )


def test_the_table_of_libraries_has_their_operators():
    names = ["clpfd", "clpb", "chr", "record", "persistency", "dcg/basics", "xpath"]
    lines = swipl(__file__.replace("test_loading.py", "list_libraries.pl"), *names).stdout
    installed = dict(line.split(" ", 1) for line in lines.splitlines())
    assert list(installed) == names
    for name, exports in installed.items():
        theirs = [term for term in list_items(read_term(exports))[0] if term.name == "op"]
        assert theirs == [term for term in library_exports(name) if term.name == "op"]


def test_a_long_list_and_a_deep_term_load_in_swi_prolog(tmp_path):
    text = f"long({list(range(100_000))}).\ndeep(X) :- X = {'s(' * 10_000}z{')' * 10_000}."
    (tmp_path / "p.pl").write_text(write_program(parse_program(text).items))
    goal = "long(L), length(L, N), deep(D), term_size(D, S), write(N-S)"
    result = swipl("-g", goal, "-t", "halt", tmp_path / "p.pl")
    assert (result.stdout, result.stderr) == ("100000-20000", "")


def test_damaged_text_gives_a_program_or_a_positioned_error():
    text = """:- module(m, [p/1, op(200, xfy, to)]).
        :- use_module(library(lists), except([last/2])).
        :- dynamic a/1 as incremental. :- meta_predicate p(0). :- table t(_, max).
        :- if(\\+ a = b). p(G) :- m:G, \\+ (X = "s" ; X = _{k: 0'a}). :- else. :- endif.
        g, [a] --> {x}, `b` | 'c\\n'. s(X), X > 1.0e3 => user:r. user:h :- 1 to 2."""
    chance, loaded = random.Random(4), 0
    for _ in range(1500):
        at, other = chance.randrange(len(text)), chance.randrange(len(text))
        damaged = text[:at] + text[other : other + chance.randrange(3)] + text[at + 1 :]
        try:
            written = write_program(parse_program(damaged).items)
        except PrologSyntaxError as error:
            assert 1 <= error.position.line <= damaged.count("\n") + 1
        else:
            loaded += bool(parse_program(written).items)
    assert loaded > 200

import subprocess

import pytest

from lpe.program.builtins import RESERVED, calls_unknown, home, is_protected, lookup
from lpe.program.builtins.table import EVALUATORS, rows
from lpe.program.knowledge import ANY, INTEGER
from lpe.syntax import read_term, write_term
from lpe.terms import Var, struct
from tests.program.builtins.oracle import HERE, calls, faults
from tests.program.builtins.samples import SIGNATURES
from tests.specializing import SWIPL


def keys(file):
    return [(key.rpartition("/")[0], int(key.rpartition("/")[2])) for key in rows(file)]


def claim_cases(key, count):
    row = lookup(key)
    flags = {
        "silent": not row.effects,
        "never_raises": not row.raises,
        "never_succeeds": not row.succeeds,
        "never_binds": not row.binds,
        "semidet": row.semidet,
    }
    claims = [claim for claim, made in flags.items() if made]
    claims += [f"leaves({i},{kind})" for i, kind in enumerate(row.kinds_after, 1) if kind != ANY]
    for call in calls(key[0], SIGNATURES[key], count if claims else 0):
        yield f"claims({call.setups},{call.show(call.goal)},[{','.join(claims)}])"


def test_claims_hold_in_swi_prolog(tmp_path):
    assert faults([case for key in SIGNATURES for case in claim_cases(key, 40)], tmp_path) == []


def test_the_oracle_notices_false_claims(tmp_path):
    cases = [
        "claims([true], member(_, [a,b]), [semidet])",
        "claims([true], _ = a, [never_binds])",
        "claims([true], atom_length(_, _), [never_raises])",
        f"claims([true], _ is 1.5, [leaves(1, {INTEGER})])",
        "same([true, X = 1.0], X =:= 1, X == 1)",
        "same([true], call(!), !)",
    ]
    assert len(faults(cases, tmp_path)) == len(cases)


def test_every_pure_row_is_put_to_the_test():
    pure = {key for key in keys("properties.txt") if not lookup(key).effects}
    assert pure <= SIGNATURES.keys()


def test_rows_are_well_formed():
    for key in [*keys("properties.txt"), *EVALUATORS]:
        row = lookup(key)
        assert {len(row.kinds_after), len(row.meta)} <= {0, key[1]}, key


def test_survey_agrees_with_the_installed_swi_prolog():
    survey = [*SWIPL, "-g", "survey", "-t", "halt", HERE / "survey.pl"]
    lines = subprocess.run(survey, capture_output=True, text=True, check=True).stdout.splitlines()
    found = dict(line.split(" ", 1) for line in lines)
    stored = rows("predicates.txt")
    shared = found.keys() & stored.keys()
    assert len(shared) > 0.95 * len(found) > 1000
    # A predicate may move between the system and a library, but keeps its meta-arguments.
    for key in shared:
        assert found[key].split()[1:] == stored[key].split()[1:], key


def test_protected_means_that_a_file_cannot_define_it(tmp_path):
    syntax = {",", ";", "->", "*->", "[|]", ".", "/", "//"}
    system = [key for key in keys("predicates.txt") if home(key) == "system"]
    # Version 10 lets a file define halt/1, and 9 does not.
    tried = [key for key in system if key[0] not in syntax and key != ("halt", 1)]
    heads = [write_term(struct(name, *[Var() for _ in range(arity)])) for name, arity in tried]
    (tmp_path / "mine.pl").write_text(
        ":- module(mine, []).\nuser:message_hook(_, _, _).\n"
        + "".join(f"({head}) :- own.\n" for head in heads)
    )
    probe = (
        "forall((current_predicate(mine:N/A), functor(H, N, A),"
        " predicate_property(mine:H, implementation_module(mine))), format('~w/~w~n', [N, A]))"
    )
    command = [*SWIPL, "-g", probe, "-t", "halt", tmp_path / "mine.pl"]
    defined = set(subprocess.run(command, capture_output=True, text=True).stdout.splitlines())
    assert [key for key in tried if is_protected(key) == (f"{key[0]}/{key[1]}" in defined)] == []


@pytest.mark.parametrize(
    ("key", "hazard"),
    [
        (("freeze", 2), "attributes"),
        (("#=", 2), "attributes"),
        (("when", 2), "attributes"),
        (("dif", 2), None),
        (("transpose", 2), None),
        (("nb_setarg", 3), "mutation"),
        (("add_nb_set", 2), "mutation"),
        (("clause", 2), "reflection"),
        (("predicate_property", 2), "reflection"),
        (("assertz", 1), None),
    ],
)
def test_hazards(key, hazard):
    assert lookup(key).hazard == hazard


def test_meta_arguments():
    assert lookup(("foldl", 4)).meta == (3, None, None, None)
    assert lookup(("setof", 3)).meta == (None, "^", None)
    assert lookup(("phrase", 2)).meta == ("//", None)
    assert lookup(("retract", 1)).meta == (":",)
    assert lookup(("format", 2)).meta == ()
    assert lookup(("no_such_predicate", 1)) is None


def test_a_reserved_name_has_the_row_of_the_public_one():
    assert lookup((RESERVED + "memberchk", 2)).semidet
    assert lookup((RESERVED + "lists$join", 2)) is None


@pytest.mark.parametrize(
    ("goal", "unknown"),
    [
        ('format("~w and ~a~n", [X, Y])', False),
        ("format(atom(A), '~~@ ~`-t~20| ~*c ~2f', Args)", False),
        ("format('~@', [G])", True),
        ("format(S, `~p`, [X])", False),
        ("format(Format, [])", True),
        ("print(X)", False),
        ("'.'(D, get(k), V)", False),
        ("'.'(D, area(), V)", True),
        ("write(X)", False),
        ("write_term(X, [quoted(true)])", False),
        ("write_term(X, [portray(true)])", True),
        ("assertz(fact(X))", False),
        ("assertz((head :- body))", True),
        ("assertz(Clause)", True),
        (">>([X], p(X), a)", False),
        (">>([X], p(X), a, b)", True),
    ],
)
def test_calls_unknown(goal, unknown):
    assert calls_unknown(read_term(goal)) is unknown

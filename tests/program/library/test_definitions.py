import random

import pytest

from lpe.program.builtins import RESERVED, home, is_protected
from lpe.program.libraries import is_autoloaded
from lpe.program.library import definition, plain_name, public_name
from lpe.program.library.catalogue import FILES
from lpe.syntax import read_term
from lpe.terms import Struct, indicator, subterms
from tests.program.builtins.oracle import KNOWLEDGE, calls, faults
from tests.program.builtins.samples import SIGNATURES
from tests.specializing import defined, residual

PUBLIC = [key for file in FILES.values() for key in file]
CLOSURE_FIRST = {*FILES["maplist"], *FILES["filters"], ("map_list_to_pairs", 3)}
"""These are indexed on their list once the closure is gone."""


def definition_cases(key, count):
    for call in calls(key[0], SIGNATURES[key], count):
        if key == ("scanl", 4) and not definition(key).worthwhile(call.goal.args, KNOWLEDGE):
            continue  # On other calls, versions of SWI-Prolog differ.
        own = call.show(Struct(RESERVED + key[0], call.goal.args))
        yield f"same({call.setups},{call.show(call.goal)},captive:{own})"
        if key not in CLOSURE_FIRST:
            yield f"as_determinate({call.setups},{call.show(call.goal)},captive:{own})"


def test_definitions_agree_with_swi_prolog_even_where_the_program_has_their_names(tmp_path):
    assert faults([case for key in PUBLIC for case in definition_cases(key, 80)], tmp_path) == []


def test_trees_have_the_same_shape_as_swi_prologs(tmp_path):
    chance, cases = random.Random(1), []
    for size in range(60):
        keys = chance.choices(range(40), k=size)
        pairs = "[" + ",".join(f"{key}-v" for key in dict.fromkeys(keys)) + "]"
        theirs, ours = (
            f"foldl([K,A,B]>>({put}(K,A,v,B)),{keys},t,{tree})"
            for put, tree in (("put_assoc", "T"), ("captive:'lpe$put_assoc'", "Own"))
        )
        cases.append(f"holds([true],({theirs},{ours},T == Own))")
        cases.append(
            f"same([true],list_to_assoc({pairs},T),captive:'lpe$list_to_assoc'({pairs},T))"
        )
    assert faults(cases, tmp_path) == []


@pytest.mark.parametrize("key", PUBLIC)
def test_a_public_name_calls_its_reserved_one(key):
    public = definition(key)
    (clause,) = public.clauses
    assert public.public
    assert not is_protected(key)
    assert is_autoloaded(home(key))
    assert clause.body == Struct(RESERVED + key[0], clause.head.args)
    assert public_name(indicator(clause.body)) == key[0]
    assert not definition(indicator(clause.body)).public


def test_helpers_are_private():
    (clause,) = definition((RESERVED + "reverse", 2)).clauses
    helper = indicator(clause.body)
    assert plain_name(helper[0]) == "push_all"
    assert public_name(helper) is None
    assert not definition(helper).public
    assert definition(("push_all", 4)) is None
    assert definition((RESERVED + "lists$nothing", 1)) is None


def test_a_reserved_built_in_calls_the_system():
    (clause,) = definition((RESERVED + "is_list", 1)).clauses
    assert [indicator(term) for term in subterms(clause.body) if isinstance(term, Struct)] == [
        (":", 2),
        ("is_list", 1),
    ]


@pytest.mark.parametrize(
    ("call", "worthwhile"),
    [
        ("append(U, W, F)", True),
        ("maplist(succ, U, F)", True),
        ("maplist(U, [1], F)", False),
        ("scanl(plus, U, 0, F)", True),
        ("scanl(plus, [1], 0, U)", False),
        ("scanl(noisy(F), [1], 0, F)", False),
        ("nth0(U, [a, b], F)", True),
        ("nth0(U, W, F)", False),
        ("last([U, W], F)", True),
        ("last([1|U], F)", False),
        ("numlist(1, U, F)", True),
        ("numlist(1, 1000000, F)", False),
        ("get_assoc(a, t(a, U, -, t, t), F)", True),
        ("get_assoc(a, U, F)", False),
        ("put_assoc(U, t(a, 1, -, t, t), 2, F)", False),
        ("option(a(F), [b(U), a = 1], 0)", True),
        ("option(a(F), [b(1)|U])", True),
        ("option(U, [b(1)])", False),
        ("between(1, 20, F)", True),
        ("between(1, 1000000, F)", False),
        ("'lpe$is_list'(U)", False),
    ],
)
def test_when_unfolding_is_worthwhile(call, worthwhile):
    goal = read_term(call)
    assert definition(indicator(goal)).worthwhile(goal.args, KNOWLEDGE) is worthwhile


@pytest.mark.parametrize(
    "call", ["permutation([1, 2], X)", "max_assoc(no_tree, X, _)", "ord_union(no_set, [1], X)"]
)
def test_a_call_that_is_left_to_swi_prolog_is_not_unfolded_again(call):
    result = residual(f"p(X) :- {call}. unused.", "p(X)", "p(X)", "p([2|T])", "p(a)")
    assert "unused" not in defined(result)


def test_nor_is_it_copied_where_the_program_has_its_name():
    text = ":- use_module(library(lists), []). permutation(_, mine)."
    residual(f"{text} p(X) :- lists:permutation([1, 2], X).", "p(X)", "p([2|T])", "p(a)")

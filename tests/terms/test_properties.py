"""The operations on terms, judged by their textbook definitions."""

import copy
import pickle

from hypothesis import given

from lpe.terms import (
    NIL,
    Atom,
    EmbeddingTest,
    Float,
    Int,
    String,
    Struct,
    Var,
    embeds,
    is_instance,
    is_variant,
    match,
    msg,
    rename,
    substitute,
    unifiable,
    unify,
    variables,
    variant_key,
)
from tests.syntax.judge import dump
from tests.terms.strategies import VARIABLES, seeded, substitutions, terms


def same_functor(s, t):
    return type(s) is type(t) is Struct and s.name == t.name and len(s.args) == len(t.args)


def textbook_embeds(s, t):
    if type(t) is not Struct:
        return type(s) is type(t) is Var or s == t
    coupled = same_functor(s, t) and all(map(textbook_embeds, s.args, t.args))
    return coupled or any(textbook_embeds(s, arg) for arg in t.args)


def textbook_msg(s, t, holes):
    if same_functor(s, t):
        pairs = zip(s.args, t.args, strict=True)
        return Struct(s.name, tuple(textbook_msg(a, b, holes) for a, b in pairs))
    return s if s.ground and s == t else holes.setdefault((s, t), Var())


def textbook_apply(term, substitution):
    if type(term) is Struct:
        return Struct(term.name, tuple(textbook_apply(arg, substitution) for arg in term.args))
    return substitution.get(term, term)


def robinson(s, t):
    if s == t:
        return {}
    if type(t) is Var:
        s, t = t, s
    if type(s) is Var:
        return None if s in variables(t) else {s: t}
    if not same_functor(s, t):
        return None
    found = {}
    for a, b in zip(s.args, t.args, strict=True):
        step = robinson(textbook_apply(a, found), textbook_apply(b, found))
        if step is None:
            return None
        found = {var: textbook_apply(value, step) for var, value in found.items()} | step
    return found


def at(term, path):
    for index in path:
        term = term.args[index]
    return term


@seeded(150)
@given(terms, terms, substitutions)
def test_embedding_is_the_textbook_relation(s, t, substitution):
    for large in (t, substitute(s, substitution), Struct("f", (t, s))):
        assert embeds(s, large) == textbook_embeds(s, large)
        witness = EmbeddingTest().witness(s, large)
        assert (witness is not None) == textbook_embeds(s, large)
        if witness:
            assert len({there for _, there in witness}) == s.size
            for here, there in witness:
                a, b = at(s, here), at(large, there)
                assert same_functor(a, b) or type(a) is type(b) is Var or a == b


@seeded(100)
@given(terms, substitutions, substitutions)
def test_msg_is_the_most_specific_generalisation(general, left, right):
    s, t = substitute(general, left), substitute(general, right)
    found = msg(s, t)
    assert dump(found) == dump(textbook_msg(s, t, {}))
    assert is_instance(s, found) and is_instance(t, found) and is_instance(found, general)
    assert not set(variables(found)) & set(VARIABLES)


@seeded(100)
@given(terms, terms, substitutions)
def test_match_finds_exactly_the_instances(general, other, substitution):
    instance = substitute(general, substitution)
    assert instance == textbook_apply(general, substitution)
    assert substitute(general, match(general, instance)) == instance
    frozen = substitute(other, {var: Atom(var.name) for var in VARIABLES})
    assert (match(general, other) is None) == (robinson(general, frozen) is None)


@seeded(150)
@given(terms, terms, substitutions)
def test_unify_gives_robinsons_unifier(s, other, substitution):
    for t in (other, substitute(s, substitution)):
        found, expected = unify(s, t), robinson(s, t)
        assert (found is None) == (expected is None)
        if found is not None:
            assert unifiable(s, t)
            assert substitute(s, found) == substitute(t, found)
            every = Struct("v", tuple(VARIABLES))
            assert dump(substitute(every, found)) == dump(substitute(every, expected))


def test_only_unifiable_allows_cycles():
    x = Var()
    assert unify(x, Struct("f", (x,))) is None
    assert unifiable(x, Struct("f", (x,)))
    assert not unifiable(Struct("p", (x, x)), Struct("p", (Struct("f", (x,)), Atom("a"))))


@seeded(150)
@given(terms, terms)
def test_variants_and_only_they_share_a_key(s, other):
    x, y, z = VARIABLES
    for t in (other, rename(s), substitute(s, {x: y, y: z, z: x}), substitute(s, {x: y})):
        expected = dump(s) == dump(t)
        assert is_variant(s, t) == expected
        assert (variant_key(s) == variant_key(t)) == expected


@seeded(60)
@given(terms)
def test_pickling_keeps_the_term_and_its_shared_variables(term):
    pair = Struct("p", (term, term))
    again = pickle.loads(pickle.dumps(pair))
    assert dump(again) == dump(pair)
    assert not pair.ground or (again == pair and hash(again) == hash(pair))
    assert copy.deepcopy(pair) is pair


def test_constants_that_swi_prolog_tells_apart_differ():
    distinct = [NIL, Atom("[]"), Int(0), Float(0.0), Float(-0.0), String("[]"), Float(float("nan"))]
    assert [[a == b for a in distinct].count(True) for b in distinct] == [1] * len(distinct)

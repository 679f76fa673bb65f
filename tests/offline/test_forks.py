"""A walk down static data whose run-time branches each go on with the rest of it."""

import pytest

import lpe
from lpe.swi import Session

WALKS = {
    "if-then-else": """w([], _, []).
        w([K|Ks], X, R) :- ( X > K -> w(Ks, X, A), R = [gt(K)|A] ; w(Ks, X, B), R = [le(K)|B] ).""",
    "clauses": """w([], _, []).
        w([K|Ks], X, [gt(K)|R]) :- X > K, w(Ks, X, R).
        w([J|Js], X, [le(J)|R]) :- X =< J, w(Js, X, R).""",
    "a cut": """w([], _, []).
        w([K|Ks], X, R) :- X > K, !, w(Ks, X, A), R = [gt(K)|A].
        w(L, X, [le(K)|R]) :- L = [K|Ks], w(Ks, X, R).""",
    "a helper": """w([], _, []).
        w([K|Ks], X, R) :- ( X > K -> keep(K, Ks, X, R) ; w(Ks, X, R) ).
        keep(K, Ks, X, [K|R]) :- w(Ks, X, R).""",
    "two strides": """w([], _, []).  w([K], _, [K]).
        w([K, J|Ks], X, R) :- ( X > K -> w(Ks, X, R) ; R = [K|A], w([J|Ks], X, A) ).""",
    "an accumulator": """w(L, X, R) :- w(L, X, [], R).  w([], _, A, A).
        w([K|Ks], X, A, R) :- ( X > K -> w(Ks, X, [K|A], R) ; w(Ks, X, A, R) ).""",
}


def actions(text, pattern):
    annotations = lpe.annotate(lpe.parse_program(text), pattern).annotations
    return {note.action for _, note, _ in annotations.calls()}


@pytest.mark.parametrize("walk", WALKS)
def test_an_offline_residual_grows_in_step_with_the_list(walk):
    annotated = lpe.annotate(lpe.parse_program(WALKS[walk]), "w(s, d, d)")
    short, long = (annotated.specialize(f"w({[*range(n)]}, X, R)") for n in (20, 60))
    assert long.run.exhausted is None and long.run.counts.steps < 3.6 * short.run.counts.steps
    assert len(str(long)) < 3.6 * len(str(short))
    assert short.check(f"w({[*range(20)]}, 7, R)", measured=False).same


@pytest.mark.parametrize("walk", WALKS)
def test_generating_takes_inferences_in_step_with_the_list(walk):
    goal = """numlist(1, {}, _L), statistics(inferences, _A), specialize(w(_L, _X, _R), _Call),
        statistics(inferences, _B), N is _B - _A, _Call = _:_Version, \\+ functor(_Version, w, _),
        _X = 70, _Call, user:w(_L, _X, _Old), _R == _Old"""
    with Session(str(lpe.cogen(lpe.parse_program(WALKS[walk]), "w(s, d, d)"))) as session:
        answers = [session.query(goal.format(n), 1).answers for n in (100, 1000)]
    short, long = (int(each[0].bindings["N"]) for each in answers)
    assert long < 12 * short


@pytest.mark.parametrize("walk", WALKS)
def test_the_data_that_is_hashed_grows_in_step_with_the_list(walk):
    count = """wrap_predicate(w_gen:charge(_T), count, _Charge,
                              ( term_size(_T, _S), flag(cells, _C, _C + _S), _Charge ))"""
    goal = "numlist(1, {}, _L), specialize(w(_L, _, _), _), flag(cells, N, 0)"
    with Session(str(lpe.cogen(lpe.parse_program(WALKS[walk]), "w(s, d, d)"))) as session:
        assert session.query(count, 1).answers
        answers = [session.query(goal.format(n), 1).answers for n in (200, 2000)]
    short, long = (int(each[0].bindings["N"]) for each in answers)
    assert long < 12 * short


def test_lists_that_differ_only_at_their_ends_get_their_own_versions():
    text = f"""p(A, B, X, R) :- ( X > 50 -> w(A, X, R) ; w(B, X, R) ).  {WALKS["two strides"]}"""
    lists = f"{[*[0] * 80, 1]}, {[*[0] * 80, 2]}"
    extension = lpe.cogen(lpe.parse_program(text), "p(s, s, d, d)")
    queries = (f"p({lists}, {x}, R)" for x in (0, 1, 99))
    assert extension.check(f"p({lists}, X, R)", *queries, generated=0, measured=False).same


@pytest.mark.parametrize(
    "text",
    [
        "w(leaf(V), _, V).  w(t(K, L, R), X, V) :- ( X < K -> w(L, X, V) ; w(R, X, V) ).",
        """w([], _, no).
        w([K|Ks], X, R) :- ( K < 0 -> X \\== a, w(Ks, X, R) ; X > K -> R = K ; w(Ks, X, R) ).""",
        """w([], _, no).
        w([a|Ks], X, R) :- ( X > 0 -> R = a ; w(Ks, X, R) ).
        w([b|Ks], X, R) :- ( X < 0 -> R = b ; w(Ks, X, R) ).""",
    ],
)
def test_branches_that_copy_nothing_are_unfolded(text):
    assert actions(text, "w(s, d, d)") == {"unfold"}


@pytest.mark.parametrize("version", [1, 2])
def test_annotations_of_a_format_that_shares_no_tails_still_open(version, tmp_path):
    program = lpe.parse_program("""v([], A, _, A).
        v([K|Ks], A, X, R) :- ( X > K -> v(Ks, [K|A], X, R) ; v(Ks, A, X, R) ).""")
    notes = tmp_path / "notes.pl"
    lpe.annotate(program, "v(s, s, d, d)").save(notes)
    header = next(line for line in notes.read_text().splitlines() if line.startswith("annot"))
    facts = "filter(1, v(s, s, d, d)). call(1, 2, 2, unfold). call(1, 2, 3, unfold)."
    notes.write_text(f"{header.replace('(3,', f'({version},')}\n{facts}\n")
    lpe.annotate(program, annotations=notes).save(again := tmp_path / "again.pl")
    result = lpe.annotate(program, annotations=again).specialize("v([1, 2], [], X, R)")
    assert "[2, 1]" in result.residual
    assert result.check("v([1, 2], [], 5, R)").verdict == "same"

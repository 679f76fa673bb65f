"""Queries and updates, interleaved at random, do the same in the original and when adapted."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from lpe.adaptive.guards import adapted_text
from lpe.api.adaptive import AdaptiveSession
from lpe.program.loading import load_program, parse_program
from lpe.swi import Session
from lpe.syntax import write_term
from tests.adaptive.support import seen, versions_for

SHOP = load_program(Path(__file__).with_name("shop.pl"))
PATTERNS = [
    "send(speak, cat, _)",
    "send(speak, dog, _)",
    "send(train, dog, _)",
    "send(_, _, _)",
    "applicable(speak, cat, _)",
    "applicable(_, _, _)",
    "score(_, _)",
    "noisy(cat, _)",
    "sound(cat, _)",
    "around(_, cat, _, _)",
    "around(true, cat, _, _)",
    "stocked(cat, _, _)",
]
VOLATILE = [("stock", 2), ("log", 1)]
RESTORE = ", ".join(
    f"dynamic({name}/{arity}), retractall({name}({', '.join('_' * arity)}))"
    + "".join(
        f", forall(term_to_atom(_C, {write_term(clause.term)!r}), assertz(_C))"
        for clause in SHOP.predicates[name, arity]
    )
    for name, arity in [("class", 2), ("method", 3), ("bonus", 1), ("stock", 2)]
) + ", assertz(stock(cat, 3))"  # fmt: skip

calls = st.sampled_from(
    [
        "send(speak, cat, A)",
        "send(speak, dog, A)",
        "send(train, dog, A)",
        "send(speak, object, A)",
        "applicable(speak, cat, A)",
        "applicable(A, dog, B)",
        "applicable(speak, A, B)",
        "score(100, A)",
        "score(oops, A)",
        "noisy(cat, A)",
        "sound(cat, A)",
        "stocked(cat, A, B)",
        "around(true, cat, A, B)",
    ]
)
changes = st.sampled_from(
    [
        "assertz(method(speak, object, miaow))",
        "asserta(method(speak, cat, noise))",
        "assertz(method(sing, cat, miaow))",
        "assertz((method(sing, _K, noise) :- class(_K, animal), !))",
        "ignore(retract(method(speak, _, _)))",
        "retractall(method(_, animal, _))",
        "retractall(class(animal, _))",
        "assertz(class(cat, dog))",
        "ignore((clause(class(cat, _), true, _R), erase(_R)))",
        "assertz(bonus(7))",
        "asserta((bonus(5) :- !))",
        "ignore(retract((bonus(_) :- _, _)))",
        "abolish(bonus/1)",
        "abolish(method, 3), dynamic(method/3)",
        "asserta(stock(cat, 9))",
        "asserta((stock(cat, 0) :- asserta(class(cat, dog))))",
    ]
)
updates = changes.map("\\+ \\+ ({})".format) | st.one_of(
    changes.map(form.format)
    for form in [
        "\\+ \\+ transaction(({}))",
        "\\+ \\+ (context_module(_M), transaction(_M:({}), [bulk(true)]))",
        "\\+ transaction(({}, fail))",
    ]
)


class Twins(RuleBasedStateMachine):
    """A `fresh` step first restores the clauses, so that it meets versions that are on."""

    def __init__(self, original, adapted):
        super().__init__()
        self.sessions = original, adapted
        self.both(RESTORE)

    def both(self, query, fresh=False):
        if fresh:
            self.both(RESTORE)
        first, second = (seen(session.query(query, 200, seconds=5)) for session in self.sessions)
        assert first == second, query

    @rule(call=calls, fresh=st.booleans())
    def ask(self, call, fresh):
        self.both(call, fresh)

    @rule(update=updates)
    def update(self, update):
        self.both(update)

    @rule(call=calls, update=updates, after=st.integers(1, 3), fresh=st.booleans())
    def update_between_answers(self, call, update, after, fresh):
        self.both(f"call_nth({call}, N), ( N =:= {after} -> {update} ; true )", fresh)

    @rule(outer=calls, inner=calls, first=updates, second=updates, fresh=st.booleans())
    def update_within_two_calls(self, outer, inner, first, second, fresh):
        inner = inner.replace("A", "C").replace("B", "D")
        self.both(
            f"call_nth({outer}, N), call_nth({inner}, M), "
            f"( N-M == 1-1 -> {first} ; N-M == 2-1 -> {second} ; true )",
            fresh,
        )

    @rule(update=updates, fresh=st.booleans())
    def update_in_the_middle(self, update, fresh):
        self.both(f"around(({update}), cat, A, B)", fresh)

    @rule(call=calls, change=changes, fresh=st.booleans())
    def ask_in_a_snapshot(self, call, change, fresh):
        every = f"findall(A-B, {call}, {{}})".format
        # Whether a snapshot still sees what it has abolished depends on earlier calls.
        inside = "true" if "abolish" in change else every("Inside")
        self.both(f"{every('Before')}, snapshot(({change}, {inside})), {every('After')}", fresh)

    @invariant()
    def same_clauses(self):
        self.both(
            "member(_H, [class(_, _), method(_, _, _), stock(_, _), log(_)]), H = _H, clause(H, B)"
        )


QUICK = settings(
    max_examples=25,
    stateful_step_count=12,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)


@pytest.mark.parametrize("header", ["", ":- module(shop, [send/3]).\n"])
def test_the_adapted_file_is_the_same_throughout(header):
    program = parse_program(header + SHOP.text)
    text = adapted_text(program, versions_for(program, PATTERNS, VOLATILE))
    tally = Counter()

    class Counting(Twins):
        @invariant()
        def count(self):
            tally["on"] += bool(adapted.query("lpe_send_on(_)").answers)

        def teardown(self):
            tally["replayed"] += bool(adapted.query("nb_current(lpe_send_skip, _)", 1).answers)

    def machine():
        assert original.load(program).ok and not adapted.load(text).complaints
        return Counting(original, adapted)

    with Session() as original, Session() as adapted:
        run_state_machine_as_test(machine, settings=QUICK)
    assert tally["on"] > 10 and tally["replayed"] > 2, tally


def test_a_live_session_is_the_same_throughout():
    hits = []

    def machine():
        original.load(SHOP)
        original.query(RESTORE)
        if sessions:
            sessions.pop().close()
        sessions.append(AdaptiveSession(SHOP, threshold=200, max_versions=4))
        return Warmed(original, sessions[-1])

    class Warmed(Twins):
        @rule(call=st.sampled_from(["send(speak, cat, _)", "applicable(speak, cat, _)"]))
        def heat(self, call):
            self.both(f"forall(between(1, 300, _), forall({call}, true))", fresh=True)

        def __init__(self, *twins):
            super().__init__(*twins)
            self.heat("applicable(speak, cat, _)")

        def teardown(self):
            hits.append(sum(entry.hits for entry in sessions[-1].live.entries))

    sessions = []
    with Session() as original:
        try:
            run_state_machine_as_test(machine, settings=settings(QUICK, max_examples=2))
        finally:
            sessions.pop().close()
    assert sum(hits) > 0

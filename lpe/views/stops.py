"""The places in the local trees where static data goes no further, each with what would help."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from lpe.engine.faithful.scopes import SCOPES, cleanup
from lpe.engine.record import BodyLiteral, Node, Step, literals_of
from lpe.online import Outcome
from lpe.program import builtins, library
from lpe.program.calls import goals_of
from lpe.program.control import is_control, subgoals
from lpe.program.rules import Site, need_their_index
from lpe.residual.comments import shown, shown_key
from lpe.strategies.default.cases import cases_of
from lpe.syntax.reserved import split_name
from lpe.terms import CallableTerm, Struct, Term, Var, conjoin, indicator, variables

Reason = tuple[str, str | None]
"""What happened to a goal, and what would help."""

_ALWAYS_ENTERED = (name for (name, _), scope in SCOPES.items() if scope is not cleanup)
_CONTROL = {*_ALWAYS_ENTERED, "!", "throw"}


def stops(outcome: Outcome, node: Node) -> Iterator[str]:
    parents: dict[Step, Step | None] = {}
    for step, parent, current in node.tree.walk() if node.tree else ():
        parents[step] = parent
        literals = list(islice(literals_of(step.resolvent), 16))
        if not literals or step.action not in ("keep", "stop"):
            continue
        goal = current(literals[0].term)
        assert isinstance(goal, CallableTerm)
        if step.action == "keep":
            run_time = map(current, _run_time_terms(node, step, parents))
            reason = _kept(outcome, goal, run_time)
        else:
            reason = _closed(step) or _joined(outcome, step, literals, current)
        if reason is not None:
            help_ = f"\n  would help:  {reason[1]}" if reason[1] else ""
            where = place(_sites(literals[0]), node)
            yield f"{where}{shown(goal, outcome.program)} {reason[0]}.{help_}"


def _run_time_terms(node: Node, step: Step, parents: dict[Step, Step | None]) -> Iterator[Term]:
    """The version's inputs, and the goals that the residual runs before this step."""
    yield from node.goal.inputs
    earlier = parents[step]
    while earlier is not None:
        if earlier.action in ("keep", "stop") or earlier.inner:
            left = islice(literals_of(earlier.resolvent), earlier.taken or 1)
            yield from (literal.term for literal in left)
        earlier = parents[earlier]


def place(sites: Iterable[Site | None], node: Node | None) -> str:
    """The first that is in a file, as lpe's own library is not. Else the nearest version's."""

    def above() -> Iterator[Site | None]:
        for each in (node, *node.branch) if node else ():
            yield from each.sites
            steps = each.tree.children if each.tree else ()
            yield from (Site(step.rule.clause, 0) for step in steps if step.rule)

    clauses = (site.clause for site in chain(sites, above()) if site)
    position = next((clause.position for clause in clauses if clause.position), None)
    return f"{position.file}:{position.line}: " if position else ""


def _sites(literal: BodyLiteral) -> Iterator[Site | None]:
    yield literal.site
    call = literal.parent
    while call is not None:
        yield call.literal.site
        call = call.parent


def _closed(step: Step) -> Reason | None:
    alarm = step.decision.alarm if step.decision and step.decision.kind == "close" else None
    return alarm and (f"calls the original program, because {alarm.reason}", None)


def _joined(
    outcome: Outcome, step: Step, literals: list[BodyLiteral], current: Callable[[Term], Term]
) -> Reason | None:
    """A residual call picks among static results, and the goals after it cannot tell which."""
    callee = step.decision and step.decision.node
    later = [current(literal.term) for literal in literals[step.taken :]]
    if not callee or not callee.success or not later:
        return None
    taken = current(conjoin(literal.term for literal in literals[: step.taken]))
    shared = set(variables(taken))
    users = [g for g in later if not shared.isdisjoint(variables(g)) and _steers(outcome, g)]
    cases = cases_of(callee).values
    values = [value for var in callee.success.results for value in cases.get(var, ())]
    if not users or not values:
        return None
    listed = ", ".join(dict.fromkeys(shown(value, outcome.program, 10) for value in values[:4]))
    return (
        f"chooses at run time among static values, such as {listed}. Its branches are joined, so "
        f"{shown(users[0], outcome.program, 12)} does not know which",
        "use the value inside each branch that gives it",
    )


def _steers(outcome: Outcome, body: Term) -> bool:
    """Whether knowing more of its arguments could decide something."""
    keys = [indicator(goal) for goal in subgoals(body) if isinstance(goal, CallableTerm)]
    return any(key[0] == "call" or not outcome.database.is_library(key) for key in keys)


def _kept(outcome: Outcome, goal: CallableTerm, run_time: Iterable[Term]) -> Reason | None:
    database, key = outcome.database, indicator(goal)
    module, name = split_name(goal.name)
    if is_control(goal) or name in _CONTROL or (name == "=" and module is None):
        return None
    if name == "format" and not (key[1] == 3 and type(goal.args[0]) is Struct):
        return None  # It prints.
    if module == "":
        how = "is changed" if outcome.hazards.mutation else "code out of sight may change"
        changed = f"stays, because it works on a term that {how} in place"
        is_lookup = name in (".", "get_dict")  # The last resort for an unknown key.
        return (changed, None) if outcome.hazards.changes_terms and not is_lookup else None
    if name in ("call", ":", "phrase", "call_dcg", "apply"):
        return "stays, because what it calls is known only at run time", "give it in the goal"
    if outcome.tables and key in outcome.tables.refused:
        return f"stays, because {shown_key(key)} is tabled, and {outcome.tables.refused[key]}", None
    if why := database.kept.get(key):
        found = database.definition(key)
        advice = why.advice if found and found.origin == "user" else None
        return f"stays, because {shown_key(key)} is {why}", advice
    if not database.is_library(key):
        return _not_unfolded(outcome, goal)
    builtin = builtins.lookup((name, key[1]))
    if builtin is None and library.definition(key):
        return _not_unfolded(outcome, goal)
    if builtin is None:
        help_ = "--load, if loading defines it" if not outcome.program.modules.loaded else None
        return f"stays, because lpe sees no definition of {shown_key(key)}", help_
    if builtin.hazard == "attributes":
        return (
            "may suspend goals, so no unification with run-time data is moved",
            "post the constraints before or after the call that is specialised",
        )
    return _library_call(outcome, goal, builtin, run_time)


def _not_unfolded(outcome: Outcome, goal: CallableTerm) -> Reason | None:
    key = indicator(goal)
    if outcome.run.exhausted:
        return None
    procedure = outcome.database.procedure(key)
    if procedure is None:
        return f"stays, because lpe has no rules for {shown_key(key)} that it can unfold", None
    if outcome.hazards.wakeups:
        return "stays, because its head might wake a suspended goal", None
    if need_their_index(procedure.rules):
        return "stays, because its many `=>` rules would lose their index in SWI-Prolog 10", None
    if len(procedure.rules) > outcome.budget.choices:
        more = f"--budget choices={len(procedure.rules)}"
        return "stays, because it matches more clauses than the budget allows", more
    return "stays, because its head may make a cyclic term", None


def _library_call(
    outcome: Outcome, goal: CallableTerm, builtin: builtins.Builtin, run_time: Iterable[Term]
) -> Reason | None:
    key = library.plain_name(goal.name), len(goal.args)
    static = [arg for arg in goal.args if type(arg) is not Var]
    if not static or not builtin.succeeds:
        return None
    name = shown_key(key)
    inside = (g for body, _ in goals_of(goal, builtin.meta) for g in subgoals(body))
    if any(isinstance(each, CallableTerm) and _steers(outcome, each) for each in inside):
        return (
            f"keeps the original of its goal, because lpe does not enter {name} here",
            "specialise that goal too, with another --goal",
        )
    if builtin.selects and type(goal.args[0]) is Var and type(goal.args[1]) is Struct:
        return "picks from static data by a run-time index, so what it gives is unknown", None
    evaluated, own = builtin.evaluate is not None, set(variables(goal))
    if evaluated and all(own.isdisjoint(variables(term)) for term in run_time):
        return f"stays, because lpe does not evaluate {name} on these arguments", None
    if evaluated and builtins.home(key) == "system":
        return None  # It waits for run-time data, as arithmetic does.
    if library.definition(key) is not None or evaluated:
        return f"stays, because too little of its input is known to unfold {name}", None
    if outcome.program.modules.prolog.missing and builtins.home(key) != "system":
        return f"stays, because lpe cannot look into {name}", "install SWI-Prolog"
    if builtin.binds:
        return f"stays, because lpe does not evaluate {name}, so what it gives is unknown", None
    return None

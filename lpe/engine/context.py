"""What all the trees of one run share, and what a single goal means in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable

from lpe.engine.budget import Budget, Meter
from lpe.engine.costs import work_of
from lpe.engine.glances import GLANCED
from lpe.engine.lookups import Lookups, sought
from lpe.engine.protocols import Control
from lpe.engine.record import Proof
from lpe.engine.skipping import Skipper
from lpe.engine.stacks import Stacks
from lpe.engine.store import Store, Unsolved, is_joined
from lpe.engine.tabling import Tables
from lpe.program.analysis.effects import Purity
from lpe.program.builtins.goals import has_kind
from lpe.program.control import (
    as_body,
    if_then_else,
    is_callable,
    is_control,
    is_too_nested,
    subgoals,
    with_arguments,
)
from lpe.program.database import Database
from lpe.program.hazards import Hazards
from lpe.program.knowledge import ATOMIC
from lpe.program.library.waking import may_wake_otherwise, with_its_cut
from lpe.program.loading.directives import unqualified
from lpe.program.rules import Procedure, Rule, Site
from lpe.syntax.reserved import public_part
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    struct,
    subterms,
    symbol,
    variables,
    variant_key,
)

LARGEST_BODY = 100_000
"""The symbols in a meta-called body, which is walked as a tree however much it shares."""
LONG_TABLE = 20
"""Facts count as static input if a key picks them from so many times more clauses."""
_ONLY_CONTROL = {"once", "ignore", "not", "forall", "phrase", "call_dcg"}
"""What they come to is what SWI-Prolog runs, unification for unification."""
_BUILDERS = {"=..", "functor", "compound_name_arguments", "compound_name_arity"}
_LOOKUPS = {("memberchk", 2), ("get_assoc", 3)}


class Context:
    def __init__(
        self,
        database: Database,
        strategy: Control,
        meter: Meter,
        hazards: Hazards,
        stacks: Stacks | None = None,
        tables: Tables | None = None,
    ) -> None:
        self.database = database
        self.purity = Purity(database)
        self.strategy = strategy
        self.meter, self.counts = meter, meter.counts
        self.wakeups = hazards.wakeups
        self.asks_for_module = hazards.module
        self.stacks, self.tabling = stacks, tables
        self.from_tables: Callable[[CallableTerm, Store], Term | None] | None = None
        """What a static call that needs tables comes to. It takes searches, which lie above."""
        self.fruitless: set[Indicator] = set()
        """Predicates on which a static search has run out of steps."""
        self.tried_twice: set[Hashable] = set()
        """Static goals for which a search has found no answer in overtime either."""
        self.ambiguous: dict[Hashable, tuple[Term, Proof]] = {}
        """Static goals with too many answers to list, and the first of each."""
        self.steps_in_vain = 0
        """Those of the searches that have found no way to split a guard."""
        self.shapes = Counter[Site | None]()
        """For each guard, the branches that it has had for the shapes of a run-time term."""
        self.dead_ends = Counter[Site | None]()
        """For each else-branch that never succeeds, the steps that it has been charged."""
        self.held_in_vain = 0
        """Those of the attempts that have had to post a constraint after all."""
        self.walkers: dict[Indicator, bool] = {}
        """Recursive predicates whose last call a static search has solved, or long tried."""
        self.indexed: dict[int, object] = {}
        """The long lists that built-ins have indexed, for `work_of`."""
        self.lookups = Lookups(meter)
        self.skipper = Skipper(meter, self.note)
        redefines = not all(map(database.builtin, GLANCED))
        self.glances = bool(strategy.unfold.search) and not self.wakeups and not redefines
        """Whether elements of lists and rows of tables may be passed over, with no step."""
        self.trace: list[Hashable] | None = None
        """During a probe, the choices made so far."""

    @property
    def probing(self) -> bool:
        return self.trace is not None

    def note(self, choice: Hashable) -> None:
        if self.trace is not None:
            self.trace.append(choice)

    @property
    def budget(self) -> Budget:
        return self.meter.budget

    def candidates(self, procedure: Procedure, goal: CallableTerm, store: Store) -> list[Rule]:
        """The rules that may match. The meter hears of the rows that a key picks from a table."""
        rules = candidates(procedure, goal, store)
        if LONG_TABLE * len(rules) <= len(procedure.rules):
            for rule in rules:
                if rule.body is TRUE:
                    self.meter.look_up(rule.head)
        return rules

    def meaning(self, goal: CallableTerm, store: Store) -> Term | Procedure | None:
        """An equivalent body, or the rules to unfold, or None if the goal waits for run time."""
        key, database = indicator(goal), self.database
        if not database.is_library(key):
            if self.from_tables and (outcome := self.from_tables(goal, store)):
                return outcome
            splitting = self.stacks and self.stacks.split.get(key)
            if splitting and (body := splitting.body_for(goal, store)):
                return body
            return self._further_on(goal, database.procedure(key), store)
        if key == (":", 2):
            return self.called(Struct("call", (goal,)), store)
        builtin = database.builtin(key)
        is_standard = builtin is not None and key not in database.declared
        if is_standard and self.glances and (shorter := self.skipper.in_library(goal, store)):
            return shorter
        look = store.deref if builtin and builtin.shallow else store.resolve
        goal = struct(goal.name, *map(look, goal.args))
        if key == ("predicate_property", 2):
            return database.property_test(goal)
        if key == ("strip_module", 3) and builtin:
            return _stripped(goal, database.program.home, store, self.asks_for_module)
        if self.wakeups and may_wake_otherwise(goal, store):
            return None
        if builtin and builtin.evaluate and database.may_see_layout(goal):
            builtin = builtin._replace(evaluate=None)
        result = builtin.evaluate(goal.args, store) if builtin and builtin.evaluate else None
        store.charge(work_of(goal, builtin, result, self.indexed))
        if (
            result is not None
            and key[0] in _BUILDERS
            and any(map(_is_dict_access, subterms(result)))
        ):
            return None
        if result is not None and _comes_straight_back(result, store):
            return None
        procedure = database.unfoldable(goal, store) if result is None else None
        pattern = sought(goal, store) if procedure else None
        if pattern and (shorter := self.lookups.shortened(goal, pattern, store)):
            self.note(variant_key(pattern))
            return shorter
        selects = (builtin and builtin.selects) or key in _LOOKUPS
        if self.probing and selects and (result or procedure):
            self.note(variant_key(goal.args[0]))
        if result is None:
            return self._further_on(goal, procedure, store)
        # Two unifications in place of one would wake suspended goals at other moments.
        splits = is_control(result) and public_part(key[0]) not in _ONLY_CONTROL
        if self.wakeups and splits and not _wakes_once(goal, result, store):
            return None
        return as_body(with_its_cut(goal, result) if self.wakeups else result)

    def _further_on(
        self, goal: CallableTerm, procedure: Procedure | None, store: Store
    ) -> Term | Procedure | None:
        """The same call further down a long list, if it only passes over the first elements."""
        shorter = procedure and self.glances and self.skipper.in_rules(goal, procedure, store)
        return shorter or procedure

    def called(self, goal: Struct, store: Store) -> Term | None:
        """The body that `call/N` runs, if its control structure is known."""
        closure, module = store.deref(goal.args[0]), None
        while (pair := arguments(closure, ":", 2)) is not None:
            qualifier, closure = map(store.deref, pair)
            if type(qualifier) is not Atom:
                return None
            module = qualifier.name
        body = with_arguments(closure, goal.args[1:])
        if body is None or not (is_control(body) or arguments(body, "|", 2)):
            return body if body is None or module is None else self.database.link(body, module)
        resolved = store.resolve(body)
        if (
            resolved.size > LARGEST_BODY
            or is_too_nested(resolved)
            or not _is_settled(resolved, store)
        ):
            return None
        return as_body(self.database.link(resolved, module))


def _is_settled(body: Term, store: Store) -> bool:
    """A run-time variable might hold a cut or a number, which would affect the whole body."""
    for leaf in subgoals(body):
        leaf = unqualified(leaf, "")[0]
        if is_control(leaf):
            settled = _is_settled(leaf, store)
        else:
            settled = store.is_fresh(leaf) if type(leaf) is Var else is_callable(leaf)
        if not settled or arguments(leaf, "|", 2) or arguments(leaf, ":", 2):
            return False
    return True


def _stripped(goal: CallableTerm, home: str, store: Store, asks: bool) -> Term | None:
    """What `strip_module/3` comes to, if the qualifiers are all to be seen."""
    plain, name = unqualified(goal.args[0], home)
    first = (arguments(plain, ":", 2) or [plain])[0]
    if type(first) is Var and not store.is_fresh(first):
        return None
    module = Var("Here") if asks and name == home else Atom(name)
    parts = Struct("=", (Struct("-", goal.args[1:]), Struct("-", (module, plain))))
    return conjoin([struct("context_module", module), parts]) if type(module) is Var else parts


def _comes_straight_back(result: Term, store: Store) -> bool:
    """`( Equations -> true ; Call, fail )` is no progress if the equations are certain to fail."""
    parts = if_then_else(result)
    if parts is None or conjuncts(parts[2])[1:] != [FAIL]:
        return False
    mark = store.mark()
    try:
        pairs = (arguments(goal, "=", 2) for goal in conjuncts(parts[0]))
        return any(pair and store.unify(*pair) is None for pair in pairs)
    except Unsolved:
        return False
    finally:
        store.undo(mark)


def _wakes_once(goal: CallableTerm, result: Term, store: Store) -> bool:
    """Whether at most one of the unifications that the goal comes to can wake anything."""
    *first, last = conjuncts(result) or [result]
    if any(arguments(each, "findall", 3) for each in first):  # Its copies keep their goals.
        return False
    if all(store.is_fresh(var) or has_kind(var, ATOMIC, store) for var in variables(goal)):
        return True
    equations = first if arguments(last, "call", 1) else [*first, last]  # A lambda's body.
    pairs = [pair for each in equations if (pair := arguments(each, "=", 2))]
    if len(pairs) < len(equations):
        return False
    left, right = (Struct("", tuple(pair[at] for pair in pairs)) for at in (0, 1))
    mark = store.mark()
    try:
        found = store.unify(left, right, in_place=True)
        return found is not None and not is_joined(found)
    except Unsolved:
        return False
    finally:
        store.undo(mark)


def _is_dict_access(term: Term) -> bool:
    """Written into a clause, such a term would be evaluated when the clause is loaded."""
    return arguments(term, ".", 2) is not None


def candidates(procedure: Procedure, goal: CallableTerm, store: Store) -> list[Rule]:
    return procedure.candidates([symbol(store.deref(arg)) for arg in goal.args])

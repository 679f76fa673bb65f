"""What a program sees when it looks at its own predicates, as meta-interpreters do."""

from __future__ import annotations

from functools import cached_property

from lpe.program import builtins, library
from lpe.program.builtins.goals import names
from lpe.program.clauses import Clause, Directive
from lpe.program.control import is_control, subgoals
from lpe.program.decompiling import decompiled
from lpe.program.libraries import library_name, may_load_yall, path_text
from lpe.program.loading.directives import loads, unqualified
from lpe.program.opacity import CLEAR, UNSEEN, Opaque
from lpe.program.program import Program
from lpe.program.rules import Procedure, Rule
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    subterms,
)

Properties = dict[Indicator, Term | None]
"""For each property that is certain, the term that states it, or None if it does not hold."""

_FOREIGN = {
    0: names("! true fail nl"),
    1: names(
        "var nonvar atom number atomic compound callable integer float is_list ground write "
        "writeln writeq throw"
    ),
    2: names(
        r"= \= == \== @< @=< @> @>= is < =< > >= =:= =\= =.. copy_term succ atom_codes atom_chars "
        "atom_length sort msort format"
    ),
    3: names("compare functor arg between atom_concat format"),
}
"""The common built-ins that are written in C, and so have no clauses."""


class Reflection:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._tables: dict[tuple[str, Indicator, bool], Procedure | None] = {}

    def table(self, head: Term) -> Procedure | None:
        """`clause/2` on a static predicate, as a table of facts."""
        plain, module = unqualified(head, self.program.home)
        if not isinstance(plain, Atom | Struct):
            return None
        if plain is not head and plain not in (arguments(head, ":", 2) or ()):
            return None
        key = module, indicator(plain), plain is not head
        if key not in self._tables:
            self._tables[key] = self._table(*key)
        return self._tables[key]

    def property_test(self, goal: CallableTerm) -> Term | None:
        """Decides the `predicate_property/2` tests by which interpreters tell goals apart."""
        (head, module), asked = unqualified(goal.args[0], self.program.home), goal.args[1]
        if not isinstance(head, Atom | Struct) or not isinstance(asked, Atom | Struct):
            return None
        if module == self.program.home:
            properties = self._properties(indicator(head))
        else:
            properties = self._elsewhere(module, indicator(head))
        if head.name == ":" or indicator(asked) not in properties:
            return None
        stated = properties[indicator(asked)]
        if stated is None or not asked.args:
            return FAIL if stated is None else TRUE
        # Anything but a count or a variable may raise a type error.
        return Struct("=", (asked, stated)) if type(asked.args[0]) in (Var, Int) else None

    def _table(self, module: str, key: Indicator, qualified: bool) -> Procedure | None:
        """A body comes back without a module only to the module that has the clause."""
        rules: list[Rule] = []
        own = self.program.modules.read.get(module)
        if module == self.program.home:
            clauses = self._static_clauses(key)
        else:
            clauses = own.predicates.get(key, []) if own and key not in own.opaque else []
        for clause in clauses:
            body = None if self._may_be_expanded(clause) else decompiled(clause)
            if body is None:
                return None
            head = Struct(":", (Atom(module), clause.head)) if qualified else clause.head
            rules.append(Rule(clause, len(rules) + 1, Struct("clause", (head, body)), TRUE))
        return Procedure(rules) if rules else None

    def _static_clauses(self, key: Indicator) -> list[Clause]:
        return [] if key in self.program.opaque else self.program.predicates.get(key, [])

    def _elsewhere(self, module: str, key: Indicator) -> Properties:
        """As seen from another of the user's modules."""
        modules = self.program.modules
        found = modules.find(module, key) if module in modules.read else None
        if found and found.is_builtin and key not in self.program.replaceable:
            return self._properties(key)
        if found and found.origin == "user" and not found.opaque:
            return _flags(built_in=False, foreign=False, defined=True, static=True, dynamic=False)
        return {}

    def _properties(self, key: Indicator) -> Properties:
        if key in self.program.predicates:
            clauses = self._static_clauses(key)
            if self.program.opaque.get(key, CLEAR) & (UNSEEN | Opaque.CHANGED | Opaque.REDEFINED):
                return {}
            if not clauses:
                return _flags(built_in=False, foreign=False)
            own = _flags(built_in=False, foreign=False, defined=True, interpreted=True)
            own["imported_from", 1] = None
            if all(clause.position for clause in clauses):  # Not a snapshot of a dynamic one.
                own |= _flags(static=True, dynamic=False, tabled=False)
                own["number_of_clauses", 1] = Struct("number_of_clauses", (Int(len(clauses)),))
            return own
        found = self.program.modules.find(self.program.home, key)
        if found is None or not found.is_builtin:
            return {}
        if self._loads_much and not builtins.is_protected(key):
            return {}
        builtin = builtins.lookup(key)
        # Some obscure names, of which the table knows no more, are not built into every version.
        described = builtin is not None and (builtin.semidet or not builtin.effects)
        if builtins.home(key) == "system" and (described or builtins.is_protected(key)):
            system = _flags(built_in=True, defined=True)
            if key[0] in _FOREIGN.get(key[1], ()):
                system |= _flags(foreign=True, interpreted=False, static=True, dynamic=False)
                system["number_of_clauses", 1] = None
            return system
        definition = library.definition(key)
        if definition and definition.public:
            return _flags(built_in=False, defined=True, static=True, dynamic=False)
        return {}

    def _may_be_expanded(self, clause: Clause) -> bool:
        """Whether SWI-Prolog may have compiled other goals than those that lpe has."""
        if clause.position is None or clause.body is TRUE:
            return False
        if self.program.compiles_lambdas and any(map(_is_lambda, subterms(clause.body))):
            return True
        if not self._loads_much:
            return False
        goals = (goal for goal in subgoals(clause.body) if isinstance(goal, Atom | Struct))
        return not all(map(self._is_first_order, goals))

    def _is_first_order(self, goal: CallableTerm) -> bool:
        key = indicator(goal)
        if key in self.program.predicates:
            inside = (
                indicator(t) for t in subterms(goal) if type(t) is Struct and not is_control(t)
            )
            return not any((builtins.home(each) or "").startswith("clp") for each in inside)
        builtin = builtins.lookup(key)
        return bool(builtin and not builtin.meta and builtins.home(key) in ("system", "lists"))

    @cached_property
    def _loads_much(self) -> bool:
        """Whether it loads code that may expand goals, or export the name of a built-in."""
        modules = self.program.modules
        items = (item for module in modules.read.values() for item in module.items)
        goals = [item.goal for item in items if isinstance(item, Directive) and item.goal]
        specs = (load.spec for goal in goals for load in loads(goal) if not path_text(load.spec))
        return modules.loaded or any(may_load_yall(library_name(spec)) for spec in specs)


def _flags(**holds: bool) -> Properties:
    return {(name, 0): Atom(name) if value else None for name, value in holds.items()}


def _is_lambda(term: Term) -> bool:
    """As opposed to a shift of bits. Once library(yall) is loaded, it is compiled away."""
    if isinstance(term, Atom | Struct) and term.name.startswith("__aux_"):
        return True
    sides = arguments(term, ">>", 2)
    return bool(
        sides and isinstance(sides[0], Atom | Struct) and sides[0].name in ("[|]", "[]", "/")
    )

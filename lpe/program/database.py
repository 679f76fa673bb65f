"""What a goal's predicate means: some module's rules, a library definition or a built-in."""

from __future__ import annotations

from collections.abc import Mapping

from lpe.program import builtins, installed, library
from lpe.program.builtins import Builtin
from lpe.program.calls import calls_in
from lpe.program.clauses import Clause, bodies_of
from lpe.program.control import MOST_NESTED, is_too_nested
from lpe.program.declarations import BEHAVIOURS, declarations
from lpe.program.knowledge import Knowledge
from lpe.program.linking import Linker
from lpe.program.loading.opacity import is_ambiguous, unusual
from lpe.program.modules import Definition, Modes
from lpe.program.opacity import CLEAR, Opaque
from lpe.program.pieces import Pieces
from lpe.program.program import Program
from lpe.program.reflection import Reflection
from lpe.program.rules import Procedure, prepare
from lpe.syntax.reserved import is_dict, split_name
from lpe.terms import CallableTerm, Indicator, Term, arguments, indicator, subterms

_SIGNALS = {("thread_signal", 2), ("on_signal", 3), ("exception", 3)}
_SIGNALS |= {("prolog_exception_hook", 4), ("prolog_exception_hook", 5)}
_SIGNALS |= {(name, arity) for name in ("alarm", "alarm_at") for arity in (3, 4)}


class Database:
    """All keys and goals are in the terms of `lpe.program.linking`. `careful` has clauses that
    stand in for those of predicates which work on mutable terms, or None where none can."""

    def __init__(
        self, program: Program, careful: Mapping[Indicator, list[Clause] | None] | None = None
    ) -> None:
        self.program = program
        self.careful = careful or {}
        self.hidden: Mapping[Indicator, Builtin] = {}
        """What is known of the goals that those clauses hide."""
        self.cuts_long_choices = False
        """Whether rules may call the new predicates of `lpe.program.pieces`."""
        self.reflection = Reflection(program)
        self.declared = declarations(program)
        self.has_dicts = any(map(builtins.shows_dicts, subterms(program.source)))
        self.redefines_format = ("format_predicate", 2) in program.functors
        """Whether even `~w` may run a predicate of the program's."""
        self.has_signals = not _SIGNALS.isdisjoint(program.functors)
        """Whether a goal of the program's may throw in the middle of any other, or swap a ball."""
        self.sources: dict[str, None] = {}
        """The files whose clauses have been prepared for unfolding."""
        self.kept: dict[Indicator, Opaque] = {}
        """The predicates whose rules were asked for, and are not to be had."""
        self._linker = Linker(program.modules, program.home)
        self._definitions: dict[Indicator, Definition | None] = {}
        self._linked: dict[Indicator, list[Clause] | None] = {}
        self._opaque: dict[Indicator, Opaque] = {}
        self._procedures: dict[Indicator, Procedure | None] = {}
        self._installed: dict[Indicator, Procedure | None] = {}
        self._checked: dict[Indicator, Procedure | None] = {}

    def link(self, body: Term, module: str | None = None) -> Term:
        """A body of that module, or of the main one, without the qualifiers that are known."""
        return self._linker.goal(body, module or self.program.home)

    def definition(self, key: Indicator) -> Definition | None:
        """None for a predicate that is undefined, or has one of lpe's own names."""
        if key not in self._definitions:
            self._definitions[key] = self.program.definition(key)
        return self._definitions[key]

    def derive(self, clauses: list[Clause], unfolded: list[Clause] | None = None) -> Indicator:
        """Adds a predicate with a `derived_name`. A residual that still calls it gets a copy.
        Other clauses with the same meaning may be `unfolded` in their place."""
        key = indicator(clauses[0].head)
        self._definitions[key] = Definition(self.program.home, key, "user", exported=False)
        self._linked[key] = clauses
        if unfolded:
            self._procedures[key] = self.prepare(key, unfolded)
        return key

    def address(self, key: Indicator) -> tuple[str, str, int]:
        """The module, name and arity under which SWI-Prolog has it."""
        module, name = split_name(key[0])
        module = module or self.program.home
        found = self.program.modules.find(module, (name, key[1]))
        return (found.module, *found.key) if found and found.module else (module, name, key[1])

    def is_library(self, key: Indicator) -> bool:
        """Whether all that lpe knows of it, if anything, is in its own table and definitions."""
        found = self.definition(key)
        if found is None or found.origin == "system":
            return True
        return found.is_builtin and found.key[0] == split_name(key[0])[1]  # Else it came by `as`.

    def is_users(self, key: Indicator) -> bool:
        found = self.definition(key)
        return found is not None and found.origin == "user"

    def builtin(self, key: Indicator) -> Builtin | None:
        if key in self.program.predicates:
            return None
        known = builtins.lookup(key) or self._constraint(key) or self.hidden.get(key)
        if key in self.declared:
            return known._replace(evaluate=None) if known else BEHAVIOURS[self.declared[key]]
        if known and key[0] == "format" and self.redefines_format:
            known = known._replace(evaluate=None)
        return known if known is None or self.is_library(key) else None

    def _constraint(self, key: Indicator) -> Builtin | None:
        """Another module's `#=`, which the main module need not have imported."""
        plain = split_name(key[0])[1], key[1]
        found = self.definition(key) if builtins.home(plain) == "clpfd" else None
        known = builtins.lookup(plain) if found and found.is_builtin else None
        return known if known and known.evaluate else None

    def modes(self, goal: CallableTerm) -> Modes:
        """Of a call that is made in the main module. Any other has qualified its arguments."""
        key = indicator(goal)
        if (builtin := self.builtin(key)) is not None:
            return builtin.meta
        found = self.definition(key)
        return found.modes if found else ()

    def clauses(self, key: Indicator) -> list[Clause] | None:
        """Those of a module, or else those of lpe's own library."""
        if not self.is_library(key):
            return self.linked(key)
        definition = library.definition(key)
        return definition and definition.clauses

    def linked(self, key: Indicator) -> list[Clause] | None:
        """The clauses that a module has for it."""
        if key not in self._linked:
            self._linked[key] = self._link(key)
        return self._linked[key]

    def linked_keys(self) -> list[Indicator]:
        return list(self._linked)

    def _link(self, key: Indicator) -> list[Clause] | None:
        program, found = self.program, self._source(key)
        if found is None:
            return None
        own = key in program.predicates
        clauses = program.predicates[key] if own else program.modules.clauses(found)
        if clauses is None:
            return None
        linked = [self._linker.clause(c, key[0], found.module, found.modes) for c in clauses]
        # The linker's own call of strip_module/3 must not reach a predicate of the program's.
        misled = bool(found.modes) and ("strip_module", 3) in program.predicates
        if None in linked or misled:  # It will not be unfolded, but what it calls still matters.
            self._opaque[key] = found.opaque | Opaque.TRANSPARENT
            linked = [self._linker.clause(c, key[0], found.module, ()) for c in clauses]
        if not own and not self.has_dicts:
            self.has_dicts = any(builtins.shows_dicts(t) for c in clauses for t in subterms(c.term))
        return [clause for clause in linked if clause]

    def _source(self, key: Indicator) -> Definition | None:
        found = self.definition(key)
        if found is None or found.origin == "system":
            return None
        return self.program.modules.installed(found) if found.is_builtin else found

    def procedure(self, key: Indicator) -> Procedure | None:
        """The rules of a predicate that may be unfolded."""
        if key not in self._procedures:
            if why := self.why_kept(key):
                self.kept[key] = why
            clauses = None if why else self.careful.get(key) or self.clauses(key)
            self._procedures[key] = self.prepare(key, clauses)
        return self._procedures[key]

    def prepare(self, key: Indicator, clauses: list[Clause] | None) -> Procedure | None:
        if not clauses:
            return None
        self.sources |= {clause.position.file: None for clause in clauses if clause.position}
        found = self._source(key) if clauses[0].guard else None
        if self.cuts_long_choices:
            pieces = Pieces(key, clauses)
            clauses = pieces.first
            for piece in pieces.more:
                self.derive(piece)
        if found is None:
            return prepare(key, clauses)
        return prepare(key, clauses, (found.module, found.key[0]), found.modes)

    def unfolded(self) -> list[Indicator]:
        """The predicates whose rules have been asked for."""
        return [key for key, procedure in self._procedures.items() if procedure]

    def why_kept(self, key: Indicator) -> Opaque:
        """Why calls of the predicate must stay calls, if they must."""
        why = CLEAR if self.is_library(key) else self.opacity(key)
        if key in self.careful and self.careful[key] is None:
            why |= Opaque.MUTATION
        return why | Opaque.DECLARED if key in self.declared else why

    def excuse(self, key: Indicator) -> str:
        """That in words, with the place and with what would help."""
        why = self.why_kept(key)
        place = next((c.position for c in self.clauses(key) or () if c.position), None)
        where = f", at {place.file}:{place.line}" if place else ""
        advice = f" ({why.advice})" if why.advice else ""
        if not why and any(is_too_nested(clause.body) for clause in self.clauses(key) or ()):
            return f"{key[0]}/{key[1]} has branches nested more than {MOST_NESTED} deep{where}"
        return f"{key[0]}/{key[1]} is {why or 'left to its own index'}{where}{advice}"

    def opacity(self, key: Indicator) -> Opaque:
        """What in its module, its declarations or its clauses keeps it from being unfolded."""
        found = self._source(key)
        if found is None:
            return CLEAR
        clauses = None if found.opaque else self.linked(key)
        if key not in self._opaque:
            why = found.opaque
            if not why and key not in self.program.predicates:
                why = Opaque.UNREADABLE if clauses is None else CLEAR
                for clause in clauses or ():
                    why |= unusual(clause)
                if found.origin != "library" and is_ambiguous(found, self.program.modules):
                    why |= Opaque.AMBIGUOUS
            if installed.is_a_way_in(found):
                why |= self._seal(key, found)
            self._opaque[key] = why
        return self._opaque[key]

    def _seal(self, key: Indicator, found: Definition) -> Opaque:
        """Why a library's export must stay a call, if it must. It goes by the private predicates
        that the export reaches, since unfolding would bring those into the residual."""
        if found.library in installed.SUSPENDING:
            return Opaque.ATTRIBUTES
        why = Opaque.INTERNAL if found.library in installed.FINDING_THEIR_FRAMES else CLEAR
        seen = {key: None}
        pending = [key]
        for caller in pending:
            bodies = bodies_of(self.linked(caller) or ())
            for goal in calls_in(bodies, self.modes, self.link):
                callee = self.definition(called := indicator(goal))
                if callee is None or callee.origin == "system" or callee.is_builtin:
                    why |= installed.hazard(goal, callee)
                elif not callee.exported and callee.origin != "user" and called not in seen:
                    # A copy would not raise the same error, and the original may go in any release.
                    why |= self.opacity(called) & Opaque.DET
                    seen[called] = None
                    pending.append(called)
        return why

    def unfoldable(self, goal: CallableTerm, knowledge: Knowledge) -> Procedure | None:
        """The rules for a call that `is_library`, if unfolding can gain."""
        key = indicator(goal)
        if key == ("clause", 2):
            return self.reflection.table(goal.args[0])
        if key in self.declared:
            return None
        if (definition := library.definition(key)) is not None:
            return self.procedure(key) if definition.worthwhile(goal.args, knowledge) else None
        found = self.definition(key)
        if found is None or not installed.is_worth_asking(found, goal):
            return None
        return None if self._needs_its_caller(goal) else self.installed(key)

    def _needs_its_caller(self, goal: CallableTerm) -> bool:
        """Unfolded, a meta-argument without a module would be taken for the main module's."""
        found = self._source(indicator(goal)) if split_name(goal.name)[0] else None
        metas = zip(goal.args, found.modes if found else (), strict=False)
        return any(mode is not None and not arguments(arg, ":", 2) for arg, mode in metas)

    def installed(self, key: Indicator) -> Procedure | None:
        """The library's own rules for a predicate that the table describes."""
        if key not in self._installed:
            if why := self.opacity(key):
                self.kept[key] = why
            clauses = None if why else self.linked(key)
            self._installed[key] = self.prepare(key, clauses)
        return self._installed[key]

    def checked(self, key: Indicator) -> Procedure | None:
        """The rules of an installed predicate that only `det/1` keeps from being unfolded."""
        if self.kept.get(key) != Opaque.DET or self.is_users(key) or key in self.careful:
            return None
        if key not in self._checked:
            self._checked[key] = self.prepare(key, self.linked(key))
        return self._checked[key]

    def may_see_layout(self, goal: CallableTerm) -> bool:
        """Whether the built-in is given a dict that its evaluator would take for a plain term."""
        if not self.has_dicts or library.plain_name(goal.name) in builtins.BLIND_TO_LAYOUT:
            return False
        return any(map(is_dict, subterms(goal)))

    def property_test(self, goal: CallableTerm) -> Term | None:
        return self.reflection.property_test(goal)

"""The renamed resultants of a deduction as one closed program."""

from __future__ import annotations

from lpe.engine.code import VERSION
from lpe.program.control import is_control
from lpe.pure.clauses import ENTRIES, Clauses, calls_in, is_call
from lpe.pure.deduction import Deduction, Resultant
from lpe.pure.purity import UNKNOWN_CALL
from lpe.residual.assembly import Unspecializable
from lpe.residual.names import Names
from lpe.residual.predicates import Predicate
from lpe.terms import FAIL, CallableTerm, Indicator, Struct, Term, indicator, struct


class Renamed:
    """The `program` before any pass. A call that no node covers, as when a budget has run out, goes
    to a copy of the original predicate. `names` has what each predicate will be called."""

    def __init__(self, deduction: Deduction) -> None:
        self.logic = deduction.logic
        self.nodes = {node.name: node for node in deduction.run.nodes if node.status == "done"}
        self.copies: dict[str, Indicator] = {}
        self.program: Clauses = {}
        pending = [ENTRIES]
        for name in pending:
            if name in self.program:
                continue
            if name in self.copies:
                clauses = self._copy(name)
            else:
                clauses = deduction.renamed[self.nodes[name]] if name else deduction.entries
            clauses = [each._replace(body=[*map(self._closed, each.body)]) for each in clauses]
            self.program[name] = clauses
            pending += [call.name for each in clauses for call in calls_in(each.body)]
        heads = [entry.head for entry in deduction.entries]
        names = Names(self.logic.database, heads, Struct("", tuple(heads)), in_module=False)
        self.names = {
            key: names.copy(*self.copies[key])
            if key in self.copies
            else names.version(Predicate([], [], self.nodes[key]))
            for key in self.program
            if key != ENTRIES
        }

    def _closed(self, literal: Term) -> Term:
        kind = "built-in" if is_call(literal) else self.logic.kind(literal)
        if kind in ("built-in", "impure"):
            return literal if kind == "built-in" else FAIL
        assert isinstance(literal, CallableTerm)
        if kind == "negation":
            return Struct("\\+", (self._closed(self.logic.negated(literal)),))
        if is_control(literal):
            return Struct(literal.name, tuple(map(self._closed, literal.args)))
        if kind == "meta-call":
            if (body := self.logic.called(literal)) is None:
                raise Unspecializable(UNKNOWN_CALL)
            return self._closed(body)
        name = f"{VERSION}{literal.name}/{len(literal.args)}"
        self.copies[name] = indicator(literal)
        return struct(name, *literal.args)

    def _copy(self, name: str) -> list[Resultant]:
        procedure = self.logic.database.procedure(self.copies[name])
        assert procedure is not None
        return [Resultant(struct(name, *rule.head.args), rule.goals) for rule in procedure.rules]

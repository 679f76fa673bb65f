"""The text around the code that `write_residual/2` writes, where it takes the entry's name.

power(2, X, Y) => power__1(X, Y).               % Generated.
power(N, X, Y) => power__original(N, X, Y).     % The fallback, if the code needs the program.
"""

from __future__ import annotations

from dataclasses import replace

from lpe.offline.hazards import Survey
from lpe.program.clauses import Clause, Directive
from lpe.program.loading import write_program
from lpe.program.loading.directives import directive
from lpe.residual.assembly import Item, original_items, without_imports
from lpe.residual.qualifying import Qualifier
from lpe.syntax import write_clause
from lpe.terms import (
    Atom,
    CallableTerm,
    Indicator,
    String,
    Struct,
    Var,
    arguments,
    indicator,
    make_list,
    struct,
)

_PLACE = "The specialised code."


def frame_of(
    survey: Survey, key: Indicator, separator: str, qualifier: Qualifier, needed: list[Item]
) -> list[CallableTerm]:
    """The fact `frame/4`, or none if the entry's clauses cannot be renamed."""
    reach, wakeups = survey.reach, survey.hazards.wakeups
    program, procedure = reach.database.program, reach.database.procedure(key)
    if procedure is None or reach.inspects_any is not None or key in reach.inspected:
        return []
    if program.modules.hooks or any(c.implicit for c in program.predicates.get(key, ())):
        return []
    name = f"{key[0]}{separator}original"
    renamed = [Clause(struct(name, *rule.head.args), rule.body) for rule in procedure.rules]
    renamed = list(map(qualifier.kept, renamed))
    others = [
        without_imports(item, [key]) if isinstance(item, Directive) else item
        for item in program.items
        if isinstance(item, Directive) or indicator(item.head) != key
    ]
    # The original clauses stay after the directives that load their macros.
    start = int(bool(others) and _is_header(others[0]))
    own = program.predicates.get(key)
    at = program.items.index(own[0]) if own else start
    # Under `--load`, the text of the clauses before them is no item, and is written by position.
    renamed = [replace(clause, position=own[0].position) for clause in renamed] if own else renamed
    edited = replace(program, items=(*others[:at], *renamed, *others[at:]))
    items = original_items(edited, (), wakeups, needed)
    items.insert(start, _PLACE)
    header, _, originals = write_program(items, program).partition(f"% {_PLACE}\n")
    quiet = make_list(Struct("-", (Atom(c),)) for c in ("singleton", "no_effect", "var_branches"))
    header = (
        write_clause(directive("encoding", Atom("utf8")))
        + header.removeprefix(write_clause(directive("encoding", Atom("utf8"))))
        + write_clause(directive("style_check", quiet))
    )
    alone = not (program.opaque or needed) and all(type(i) is Clause for i in others)
    args = [Var() for _ in range(key[1])]
    fallback = Struct("=>", (struct(key[0], *args), struct(name, *args)))
    needs = Atom("calls" if alone else "always")
    return [struct("frame", String(header), needs, fallback, String(f"\n{originals}"))]


def _is_header(item: Clause | Directive) -> bool:
    body = isinstance(item, Directive) and arguments(item.term, ":-", 1)
    return bool(body and isinstance(body[0], Struct) and body[0].name == "module")

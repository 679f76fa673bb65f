"""Generating extensions: a module that specialises one program at run time, in SWI-Prolog alone.

The module has the generators, the predicates that they call, and the program itself, which the
residual code falls back on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lpe.engine.recursion import deep_recursion
from lpe.offline.analysis import analyze_forms
from lpe.offline.annotations import Annotations, pattern_term
from lpe.offline.editing import carry_over
from lpe.offline.frame import frame_of
from lpe.offline.generators import MOST_CLAUSES, Generators, can_compile, hazard_names, type_term
from lpe.offline.hazards import Survey
from lpe.offline.mutation import Mutation, careful_forms
from lpe.offline.patterns import shown
from lpe.program import builtins
from lpe.program.builtins import VOLATILE
from lpe.program.builtins.table import rows
from lpe.program.clauses import Clause
from lpe.program.loading import write_program
from lpe.program.loading.directives import directive, indicator_term
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.residual.assembly import original_items, support, unexpanded
from lpe.residual.names import Names
from lpe.residual.qualifying import Qualifier
from lpe.residual.targets.swi_optimise import FLAG_BACK, FLAG_ON
from lpe.syntax import write_clause
from lpe.terms import (
    TRUE,
    Atom,
    Indicator,
    Int,
    String,
    Struct,
    indicator,
    make_list,
    most_general,
    struct,
)

EXPORTS = (("specialize", 2), ("specialized", 1), ("drop_specialized", 1), ("write_residual", 2))

_RUNTIME = (
    "header", "interface", "generation", "printing", "limits", "code", "choices", "joins",
    "switches", "versions", "walks", "watching", "clauses", "lookups", "tables", "primitives",
    "closures", "hazards",
)  # fmt: skip
_MOST_EXTRA_ARGUMENTS = 3
"""That a closure in the program's data is expected to be called with."""
_COMMON_BUILTINS = [
    *[("true", 0), ("fail", 0), ("!", 0), ("=", 2), ("length", 2), ("memberchk", 2)],
    *[(name, 2) for name in ("is", "<", ">", "=<", ">=", "=:=", "=\\=", "==", "\\==", "\\=")],
]
"""They have generators even if the program does not name them, since static goals may."""


class Extension(NamedTuple):
    """`kept` says why it can only give the original goal, if that is so."""

    write: Callable[[Path | None], str]
    """Its text, for a file in that folder."""
    kept: str | None


def generating_extension(annotations: Annotations, module: str) -> Extension:
    program, database = annotations.program, annotations.forms.database
    key, pattern = annotations.patterns[0]
    survey = Survey(database, key)
    reach, functors, kept = survey.reach, program.functors, survey.obstacle
    if kept is None and not can_compile(annotations.roots[0]):
        kept = f"{key[0]}/{key[1]} has more than {MOST_CLAUSES} clauses"

    separator = "__"
    while any(separator in name for name, _ in functors):
        separator += "_"
    types = make_list(map(type_term, pattern))
    facts = [
        struct("this_module", Atom(module)),
        struct("home", Atom(program.module or "user")),
        struct("pattern", pattern_term(key[0], pattern), Atom(key[0]), types),
        struct("separator", Atom(separator)),
        struct("flag_directive", Atom("on"), FLAG_ON),
        struct("flag_directive", Atom("as_it_was"), FLAG_BACK),
        struct("hazards", hazard_names(survey.hazards)),
        *(struct("volatile_name", Atom(name)) for name in VOLATILE),
        *([Atom("program_is_volatile")] if annotations.forms.purity.names_volatile else []),
    ]
    called = dict.fromkeys(_COMMON_BUILTINS) | reach.builtins
    if reach.unknown is not None:
        called |= dict.fromkeys(_closures(functors))
        facts += [struct("hazard", Atom(name)) for name in _hazardous_names(program)]
    facts += [struct("first_order", Atom(n), Int(a)) for n, a in called if _is_plain(reach, (n, a))]
    with deep_recursion():
        sets, changes = ([], []) if kept else _generators(annotations, survey)
        nameable = [k for k in called if k[0] != "!" and not k[0].startswith(builtins.RESERVED)]
        compiled: list[Clause | str] = []
        for generators in sets:
            facts += [generators.entry(), *generators.dispatch(nameable)]
            compiled += generators.clauses()
            facts += generators.descriptions()
        qualifier = Qualifier(database, Names(database, [Atom(key[0])], Struct("", ())), {}, ())
        tables = [Clause(fact, TRUE) for fact in sorted(facts, key=indicator)]
        code, described = _written(compiled, qualifier), _written([*tables, *changes], qualifier)
        needed = support(qualifier)
        frame = frame_of(survey, key, separator, qualifier, needed) if kept is None else []
        items = unexpanded(original_items(program, (), survey.hazards.wakeups, needed), program)

    def write(folder: Path | None) -> str:
        text = write_program(items, program, folder)
        place = Atom("anywhere" if text == write_program(items, program, None) else "beside")
        last = [*frame, struct("program", String(text)), struct("program_stands", place)]
        exports = make_list(map(indicator_term, EXPORTS))
        parts = [
            f"% The generating extension for {shown((key, pattern))}, written by lpe cogen.\n"
            "% It holds the program, so load it in the program's place.\n\n"
            + write_clause(directive("encoding", Atom("utf8")))
            + write_clause(directive("module", Atom(module), exports)),
            *(_runtime(name) for name in _RUNTIME),
            _heading("The generators") + code,
            _heading("The program") + described + "".join(map(write_clause, last)),
            write_clause(directive("initialization", Atom("load_program"))),
        ]
        return "\n".join(parts)

    return Extension(write, kept)


def _generators(annotations: Annotations, survey: Survey) -> tuple[list[Generators], list[Clause]]:
    """The plain ones. If a term may be changed, also the careful ones, and `may_change/2`."""
    plain = Generators(annotations, survey)
    if not survey.hazards.changes_terms:
        return [plain], []
    mutation = Mutation(survey.database, annotations.patterns[0], survey.hazards)
    careful = analyze_forms(careful_forms(mutation.flow), annotations.patterns)
    if not careful.roots:
        return [plain], []
    carry_over(annotations, careful)
    return [plain, Generators(careful, survey, careful=True)], mutation.test("may_change")


def _runtime(name: str) -> str:
    return (Path(__file__).with_name("runtime") / f"{name}.pl").read_text("utf-8")


def _heading(title: str) -> str:
    return f"% ---- {title} ".ljust(100, "-") + "\n"


def _written(items: Iterable[Clause | str], qualifier: Qualifier) -> str:
    return "".join(
        f"\n% {item}\n" if isinstance(item, str) else write_clause(qualifier.anywhere(item.term))
        for item in items
    )


def _closures(functors: Iterable[Indicator]) -> Iterator[Indicator]:
    """The built-ins that the program's data names, perhaps with arguments still to be added."""
    for name, arity in functors:
        keys = [(name, arity + extra) for extra in range(_MOST_EXTRA_ARGUMENTS + 1)]
        yield from filter(builtins.lookup, keys)


def _hazardous_names(program: Program) -> list[str]:
    """Static input that names one of these may have it called, out of the analysis's sight."""
    names: dict[str, None] = {}
    for row in rows("predicates.txt"):
        name, _, arity = row.rpartition("/")
        key = name, int(arity)
        builtin = builtins.lookup(key)
        if builtin and builtin.hazard in ("mutation", "attributes"):
            home = builtins.home(key) or ""
            if key not in program.predicates and not home.startswith("clp") and name != "shift":
                names[name] = None
    return list(names)


def _is_plain(reach: Reach, key: Indicator) -> bool:
    """Whether a call of the built-in needs nothing of the program."""
    builtin = reach.database.builtin(key)
    if builtin is None or builtin.meta or builtin.hazard:
        return False
    return not builtins.calls_unknown(most_general(key))

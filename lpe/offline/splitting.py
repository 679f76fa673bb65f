"""Data specialisation (Knoblock and Ruf, 1996): a loader that fills a cache, and a reader.

scale(K, X, Y) :- R is sqrt(K), Y is X*R.

scale_load(K, cache(clause_1(R))) :- R is sqrt(K).
scale_read(cache(clause_1(R)), X, Y) :- Y is X*R.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lpe.engine.recursion import deep_recursion
from lpe.errors import LpeError
from lpe.offline.annotations import Annotations
from lpe.offline.caching import CacheWriter
from lpe.offline.hazards import Survey
from lpe.offline.mutation import Mutation
from lpe.offline.patterns import shown
from lpe.offline.staging import Routine, Stager
from lpe.offline.types import DYNAMIC, STATIC
from lpe.program.builtins import VOLATILE
from lpe.program.clauses import Clause
from lpe.program.loading import write_program
from lpe.residual.assembly import original_items, support, unexpanded
from lpe.residual.names import Names
from lpe.residual.qualifying import Qualifier
from lpe.residual.targets.swi import safe_to_compile
from lpe.residual.targets.swi_optimise import same_under_optimise, under_optimise
from lpe.syntax import read_terms
from lpe.terms import (
    TRUE,
    Atom,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    make_list,
    struct,
)


class Split(NamedTuple):
    """`loader(Static..., Cache)` and `reader(Cache, Dynamic...)` are the names of the entries.
    `kept` says why the reader only calls the original, if that is so."""

    write: Callable[[Path | None], str]
    loader: str
    reader: str
    static: tuple[int, ...]
    kept: str | None


def split(annotations: Annotations) -> Split:
    program, database = annotations.program, annotations.forms.database
    key, pattern = annotations.patterns[0]
    static = tuple(at for at, type_ in enumerate(pattern) if type_ == STATIC)
    if not static:
        raise LpeError(f"no argument of {shown((key, pattern))} is s, so there is nothing to load")
    prefix = f"{key[0]}_"
    while any(name.startswith(prefix) for name, _ in program.functors):
        prefix += "_"
    args = tuple(Var() for _ in pattern)
    goal = struct(key[0], *args)
    survey = Survey(database, key)
    kept, wakeups, mutation = survey.obstacle, survey.hazards.wakeups, None
    with deep_recursion():
        if survey.hazards.changes_terms and not kept:
            division = tuple(STATIC if at in static else DYNAMIC for at in range(key[1]))
            mutation = Mutation(database, (key, division), survey.hazards)
        stager = Stager(annotations, mutation.flow if mutation else None, wakeups)
        found = None if kept else stager.routine(goal)
        root = stager.stage(found[0] if found else Routine(key, key[0], args, goal, []), static)
        writer = CacheWriter(list(stager.stages.values()), prefix, wakeups)
        known, unknown = root.divide(args)
        budget, node = Var("Budget"), Var("Node")
        steps: list[Term] = [struct(f"{prefix}cache_budget", make_list(known), budget)]
        cache: Term
        staged = writer.clauses()
        if root in writer.names:
            load: Term = writer.load(root, args, budget, node)
            if mutation is not None:
                staged += mutation.test(name := f"{prefix}may_change")
                risk = struct(";", struct("cyclic_term", goal), struct(name, Int(0), goal))
                original = struct("=", node, struct("original", *known))
                load = struct(";", struct("->", risk, original), load)
            steps.append(load)
            cache, read = node, writer.read(root, args, node)
        else:
            kept = kept or "no goal depends on static data alone"
            cache, read = struct("original", *known), goal
        entries = [
            Clause(struct(f"{prefix}load", *known, struct("cache", cache)), conjoin(steps)),
            Clause(struct(f"{prefix}read", struct("cache", cache), *unknown), read, TRUE),
        ]
        qualifier = Qualifier(database, Names(database, [goal], Struct("", ())), {}, ())
        staged = [_with_terms(clause, qualifier.anywhere) for clause in staged]
        plain = {indicator(clause.head) for clause in staged}
        new = [safe_to_compile(clause, program, wakeups) for clause in (*staged, *_runtime(prefix))]
        quick = {c: safe for c in new if (safe := same_under_optimise(c, plain))}
        added = under_optimise([quick.get(clause, clause) for clause in new], set(quick.values()))
        title = f"A loader and a reader for {shown((key, pattern))}."
        items = original_items(program, entries, wakeups, [title, *added, *support(qualifier)])
        write = partial(write_program, unexpanded(items, program), program)
    return Split(write, f"{prefix}load", f"{prefix}read", static, kept)


def _with_terms(clause: Clause, change: Callable[[Term], Term]) -> Clause:
    return replace(clause, body=change(clause.body), guard=clause.guard and change(clause.guard))


def _runtime(prefix: str) -> list[Clause]:
    def renamed(term: Term) -> Term:
        if not isinstance(term, Atom | Struct) or not (term.args or term.name.startswith("cache_")):
            return term
        name = prefix + term.name if term.name.startswith("cache_") else term.name
        return struct(name, *map(renamed, term.args))

    clauses = [Clause(struct(f"{prefix}cache_volatile_name", Atom(n)), TRUE) for n in VOLATILE]
    text = (Path(__file__).with_name("runtime") / "loader.pl").read_text("utf-8")
    for term, _ in read_terms(text):
        head, body = arguments(term := renamed(term), ":-", 2) or (term, TRUE)
        assert isinstance(head, Atom | Struct)
        clauses.append(Clause(head, body))
    return clauses

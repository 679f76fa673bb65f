"""The passes over a residual, and their order."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lpe.residual.modes import infer_modes, simplify, under_modes
from lpe.residual.passes.arguments import filter_from_callers, filter_from_heads
from lpe.residual.passes.arithmetic import Arithmetic
from lpe.residual.passes.collecting import collect_from_tables, collect_in_loops
from lpe.residual.passes.composition import compose_functions
from lpe.residual.passes.constants import lift_constants
from lpe.residual.passes.counting import count_ahead
from lpe.residual.passes.cuts import compile_called_bodies, remove_cuts
from lpe.residual.passes.entries import absorb_entries
from lpe.residual.passes.equations import Hoisting, fuse_equations, keep_last_calls, sink_last_calls
from lpe.residual.passes.exits import jump_to_handlers
from lpe.residual.passes.flags import forward_flags
from lpe.residual.passes.fusion import fuse_loops
from lpe.residual.passes.identity import IdentityTests
from lpe.residual.passes.indexing import index_first
from lpe.residual.passes.inlining import Threading, inline, inline_straight_code
from lpe.residual.passes.inputs import InputsFirst
from lpe.residual.passes.leaves import Leaves
from lpe.residual.passes.loops import Reversing, inline_switches, shorten_loops
from lpe.residual.passes.merging import merge_equal
from lpe.residual.passes.operands import OperandPaths
from lpe.residual.passes.output import join_output
from lpe.residual.passes.propagation import propagate_backwards
from lpe.residual.passes.records import check_functors_once, match_records, open_records_once
from lpe.residual.passes.searches import commit_searches
from lpe.residual.passes.shortcuts import Shortcuts
from lpe.residual.passes.states import split_by_states
from lpe.residual.passes.steps import compile_formulas, continue_in_steps
from lpe.residual.passes.switching import Switching
from lpe.residual.passes.tables import index_long_lists, tabulate
from lpe.residual.passes.templates import join_templates
from lpe.residual.passes.texts import Texts
from lpe.residual.predicates import Residual

PASSES = {
    "success": "success patterns, which carry structure out of residual calls",
    "stacks": "splitting of a stack that would grow, such as an interpreter's list of goals",
    "tabling": "tabled versions of tabled predicates",
    "inline": "inlining of small predicates, and of those called once",
    "simplify": "removal of decided tests, needless equations and repeated pure computations",
    "raf": "filtering of the arguments that no caller uses",
    "far": "filtering of the arguments that the predicate does not use",
    "switch": "if-then-else in place of choice points, behind a run-time test",
    "searches": "if-then-else and plain loops in place of backtracking in conditions and findall/3",
    "shortcuts": "goals that compile in line in place of succ/2 and its like, behind a test",
    "fusion": "one loop in place of two that pass or walk the same term, behind a run-time test",
    "arithmetic": "merging of arithmetic goals",
    "templates": "one concatenation in place of several, or of format/3 into text",
    "output": "one goal in place of several that write",
    "index": "the switching argument first",
    "loops": "fewer calls and arguments in a loop: one predicate a state, two turns a call",
    "merge": "merging of equal versions",
    "dead": "removal of the original predicates that are no longer reachable",
    "optimise": "SWI-Prolog's flag optimise around the generated clauses, to compile arithmetic",
}
"""The names by which passes are switched on and off. The engine does those before `inline`, and the
assembly of the file does `dead` and `optimise`."""

Rewrite = Callable[[Residual], None]
"""Changes a residual in place. A user's own pass is one."""


class Pass(NamedTuple):
    """It runs if all the names that it `needs` are on, and not the one that it stands in for."""

    run: Rewrite
    needs: tuple[str, ...] = ()
    instead_of: str | None = None


def _round(name: str | None, inlining: Rewrite, *rewrites: Pass) -> Iterator[Pass]:
    """Inlines and simplifies, between the two filters of arguments. `name` switches it all off."""
    for each in (
        Pass(filter_from_callers, ("raf",)),
        Pass(remove_cuts, ("inline",)),
        Pass(inlining, ("inline",)),
        *(rewrites or [Pass(simplify, ("simplify",))]),
        Pass(filter_from_heads, ("far",)),
    ):
        yield each._replace(needs=(*each.needs, name)) if name else each


IMPROVING = [
    Pass(compile_called_bodies),
    Pass(index_long_lists, ("index", "simplify")),
    Pass(propagate_backwards, ("simplify",)),
    Pass(fuse_equations, ("simplify",)),
    Pass(keep_last_calls, instead_of="simplify"),
    # Choices keep their own predicates until they have been shaped, which copies their branches.
    *_round("inline", inline_straight_code),
    Pass(tabulate, ("inline",)),
    Pass(collect_from_tables, ("simplify", "searches")),
    Pass(check_functors_once, ("simplify", "shortcuts")),
    Pass(commit_searches, ("switch", "searches")),
    *_round(
        "switch",
        inline_straight_code,
        Pass(simplify),
        Pass(under_modes(Switching)),
        Pass(under_modes(Threading), ("inline",)),
    ),
    Pass(fuse_equations, ("simplify", "switch")),
    *_round(
        None,
        inline,
        Pass(sink_last_calls, ("simplify",)),
        Pass(simplify, ("simplify",)),
        Pass(under_modes(Reversing), ("simplify", "loops")),
    ),
    Pass(jump_to_handlers, ("simplify", "searches")),
    Pass(commit_searches, ("switch", "searches")),
    Pass(collect_in_loops, ("simplify", "searches")),
    Pass(forward_flags, ("simplify",)),
    Pass(compile_formulas, ("simplify", "arithmetic")),
    Pass(filter_from_callers, ("raf",)),
    Pass(count_ahead, ("simplify", "loops")),
    Pass(fuse_loops, ("simplify", "fusion")),
    Pass(compose_functions, ("simplify", "fusion")),
    Pass(continue_in_steps, ("simplify", "inline", "loops")),
    Pass(split_by_states, ("simplify", "inline", "loops")),
    Pass(match_records, ("simplify", "shortcuts")),
]

FINISHING = [
    Pass(lift_constants),
    Pass(merge_equal, ("merge",)),
    Pass(infer_modes, ("index", "simplify")),
    Pass(index_first, ("index",)),
    Pass(simplify, ("simplify",)),
    Pass(under_modes(Threading), ("simplify", "inline")),
    Pass(under_modes(Hoisting), ("simplify",)),
    Pass(fuse_equations, ("simplify",)),
    Pass(filter_from_heads, ("far",)),
    Pass(merge_equal, ("merge",)),
    Pass(shorten_loops, ("simplify", "loops")),
    Pass(inline_switches, ("simplify", "loops")),
    Pass(forward_flags, ("simplify",)),
    Pass(join_templates, ("simplify", "templates")),
    Pass(join_output, ("simplify", "output")),
    Pass(open_records_once, ("simplify", "shortcuts")),
    # Arithmetic and `=>` rules rest on the modes, which merging has changed.
    Pass(simplify, ("simplify",)),
    Pass(under_modes(Leaves), ("simplify", "loops")),
    Pass(under_modes(Texts), ("simplify", "templates")),
    Pass(under_modes(InputsFirst), ("simplify", "shortcuts")),
    Pass(under_modes(IdentityTests), ("simplify", "shortcuts")),
    Pass(under_modes(Shortcuts), ("simplify", "shortcuts", "optimise")),
    Pass(under_modes(OperandPaths), ("simplify", "arithmetic")),
    Pass(under_modes(Arithmetic), ("simplify", "arithmetic")),
    Pass(fuse_equations, ("simplify",)),
    Pass(absorb_entries),
]

_KEEP_UNIFICATIONS = {"inline", "raf", "far", "merge", "index"}
"""The others move unifications, which a suspended goal could notice."""


def name_of(given: str | Rewrite) -> str:
    return given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)


def run_passes(residual: Residual, chosen: Collection[str | Rewrite]) -> None:
    """`chosen` has names of `PASSES`, in any order, and the user's own passes, in theirs. Those run
    between `IMPROVING` and `FINISHING`, which tidies up after them."""
    on = {each for each in chosen if isinstance(each, str)}
    if residual.wakeups:
        on &= _KEEP_UNIFICATIONS
    residual.prune()
    own = [Pass(each) for each in chosen if not isinstance(each, str)]
    for each in (*IMPROVING, *own, *FINISHING):
        if on.issuperset(each.needs) and each.instead_of not in on:
            each.run(residual)

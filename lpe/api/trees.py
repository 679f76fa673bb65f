"""`lpe.sld_tree`: the tree of a plain query."""

from __future__ import annotations

from functools import partial

from lpe.api.specialization import as_program, source_files
from lpe.engine.recursion import deep_recursion
from lpe.errors import LpeError
from lpe.files import AnyPath
from lpe.plain.derivation import Derivation
from lpe.program.goals import read_query
from lpe.program.program import Program
from lpe.residual.comments import shown
from lpe.terms import Term
from lpe.views.plain_tree import plain_tree
from lpe.views.scene import Scene
from lpe.views.tree import Tree

DEPTH, DEEPEST = 20, 2_000
MOST_NODES = 100_000


class SldTree(Tree):
    """`answers` are instances of the query. They are Prolog's first answers, in order, and all of
    them if the tree is `complete`. `raised` is the exception that ends the query, if one does."""

    def __init__(self, program: Program, query: Term, depth: int, max_nodes: int) -> None:
        with deep_recursion():
            derivation = Derivation(program, query, depth, max_nodes)
            vertices = plain_tree(derivation, program.syntax)
        title = f"SLD tree of {shown(query, program, 20)}"
        scene = partial(Scene, title, vertices, program)
        super().__init__(vertices, title, source_files(program), scene)
        self.answers = derivation.answers
        self.complete = derivation.complete
        self.raised = derivation.raised


def sld_tree(
    program: Program | AnyPath, query: str | Term, depth: int = DEPTH, max_nodes: int = 5_000
) -> SldTree:
    """The SLD tree that Prolog explores for a query, down to `depth` steps.

    No side effect is run. Output is passed over, and any other effect stops the tree.
    """
    for name, value, most in ("depth", depth, DEEPEST), ("number of nodes", max_nodes, MOST_NODES):
        if not 1 <= value <= most:
            raise LpeError(f"the {name} must be from 1 to {most:,}, not {value}")
    program = as_program(program)
    return SldTree(program, read_query(query, program), depth, max_nodes)

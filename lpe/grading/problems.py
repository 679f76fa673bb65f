"""Problems, in the `.bm` format of the DPPD library, and the suite that comes with lpe."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lpe.errors import LpeError
from lpe.files import AnyPath
from lpe.grading.snapshots import FileCopies, digest
from lpe.program.goals import read_goal
from lpe.program.libraries import path_text
from lpe.program.loading import read_text
from lpe.program.program import Program
from lpe.swi.programs import load_program, parse_program
from lpe.syntax import Reader, variable_names, write_term
from lpe.terms import NIL, Atom, String, Struct, Term, conjoin, is_instance, list_items, rename

_PACKAGED = Path(__file__).with_name("programs")
SUITE = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "kernels" / "programs"
"""A wheel has the suite in this package, and a checkout has it among the kernels."""


@dataclass(frozen=True)
class Problem:
    """A program, the goals to specialise it for, and queries to check and to time the residual.

    `source` finds its `file` again: a path, or a name in the suite. The program is the file `path`,
    or else `text`. Terms are held as text, which another process can read however deep they are.
    A `loaded` program is read by having SWI-Prolog load it.
    """

    name: str
    goals: tuple[str, ...]
    test_queries: tuple[str, ...] = ()
    timed_queries: tuple[str, ...] = ()
    path: str | None = None
    text: str = field(default="", repr=False)
    files: FileCopies = field(default_factory=FileCopies, repr=False)
    source: str = ""
    file: str = ""
    tags: tuple[str, ...] = ()
    description: str = ""
    loaded: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        program: Program,
        goals: Iterable[Term],
        test_queries: Iterable[Term] = (),
        timed_queries: Iterable[Term] = (),
    ) -> Problem:
        return cls(
            name,
            _texts(goals, program),
            _texts(test_queries, program),
            _texts(timed_queries, program),
            path=os.path.abspath(program.path) if program.path else None,
            text="" if program.path else program.text,
            files=FileCopies.of(map(str, program.files)),
            loaded=program.modules.loaded,
        )

    @property
    def digest(self) -> str:
        queries = self.test_queries, self.timed_queries
        return digest(self.goals, queries, self.text, self.files.digest, *["loaded"] * self.loaded)

    def load(self, scratch: Path) -> tuple[Program, list[Term]]:
        """The program and its goals. `scratch` takes a copy, if the files here have changed."""
        if self.path:
            program = load_program(self.files.locate(self.path, scratch), self.loaded)
        else:
            program = parse_program(self.text, load=self.loaded)
        return program, [read_goal(goal, program) for goal in self.goals]


def _texts(terms: Iterable[Term], program: Program) -> tuple[str, ...]:
    def text(term: Term) -> str:
        names = variable_names(term)
        uses = Counter(var.name for var in names)
        # An assumption names a goal's variables as the user spelled them.
        spelled = [v for v in names if v.name[:1] == "_" != v.name and uses[v.name] == 1]
        return write_term(term, program.syntax, names | {var: var.name for var in spelled})

    return tuple(map(text, terms))


def read_problem(path: Path, warnings: list[str], load: bool = False) -> Problem:
    """Facts after `orig_prog` are read with the program's operators. Unknown facts are ignored."""
    reader = Reader(read_text(path), file=str(path))
    facts: dict[str, Term] = {}
    program = None
    for term, _ in reader:
        if type(term) is Struct and len(term.args) == 1 and term.name not in facts:
            facts[term.name] = term.args[0]
            if term.name == "orig_prog":
                program = _program(term.args[0], path, load)
                reader.syntax = program.syntax
    if program is None or "pd_query" not in facts:
        raise LpeError(f"{path} has no fact {'pd_query' if program else 'orig_prog'}/1")

    def items(term: Term, fact: str) -> list[Term]:
        found, tail = list_items(term)
        if tail is not NIL:
            raise LpeError(f"{path}: expected a list in {fact}, but found {write_term(term)[:80]}")
        return found

    def queries(fact: str) -> list[Term]:
        kept = []
        for number, query in enumerate(items(facts.get(fact, NIL), fact), 1):
            if is_instance(term := rename(conjoin(items(query, fact))), goal):
                kept.append(term)
            else:
                left = f"query {number} of {fact}"
                warnings.append(f"{path}: left out {left}: not an instance of the goal")
        return kept

    if not (literals := items(facts["pd_query"], "pd_query")):
        raise LpeError(f"{path}: pd_query has no goal")
    goal = read_goal(conjoin(literals), program)
    tests, timed = queries("test_queries"), queries("run_time_queries")
    in_suite = path.resolve().is_relative_to(SUITE.resolve())
    tags = [_words(tag) for tag in items(facts.get("tags", NIL), "tags")]
    return replace(
        Problem.of(path.stem, program, [goal], tests, timed or tests),
        source=path.stem if in_suite else str(path),
        file=os.path.realpath(path),
        tags=(path.resolve().parent.name, *tags),
        description=_words(facts.get("description", Atom(""))),
    )


def _program(name: Term, problem: Path, load: bool) -> Program:
    if not (text := path_text(name)):
        raise LpeError(f"{problem}: orig_prog must name a file")
    # DPPD writes '/orig/x.pro' for a file beside the problem.
    beside = problem.parent / text.lstrip("/")
    return load_program(text if os.path.isabs(text) and os.path.isfile(text) else beside, load)


def _words(term: Term) -> str:
    text = term.name if type(term) is Atom else term.value if type(term) is String else None
    return " ".join((write_term(term) if text is None else text).split())


def find_problems(
    wanted: Sequence[AnyPath | Problem] = (), load: bool = False
) -> tuple[list[Problem], list[str]]:
    """The problems in files and folders, or of the suite by name or tag; by default, the suite.

    Also gives warnings: a folder's unreadable problem is left out, so that the others are graded.
    """
    warnings: list[str] = []
    found: list[Problem] = []
    suite: list[Problem] = []
    for each in wanted or [SUITE]:
        if isinstance(each, Problem):
            found.append(replace(each, loaded=each.loaded or load))
        elif os.path.isdir(each) and (isinstance(each, Path) or _problem_files(each)):
            found += _read_folder(Path(each), warnings, load)
        elif os.path.isfile(each) and Path(each).suffix != ".pl":
            found.append(read_problem(Path(each), warnings, load))
        elif named := [path for path in _problem_files(SUITE) if path.stem == each]:
            found.append(read_problem(named[0], warnings, load))
        else:
            suite = suite or _read_folder(SUITE, warnings, load)
            found += [p for p in suite if each in p.tags] or _refuse(os.fspath(each), suite)
    unique = {(p.file, p.name, p.digest): p for p in found}
    names = Counter(problem.name for problem in unique.values())
    problems = [
        replace(p, name=p.source or p.name) if names[p.name] > 1 else p for p in unique.values()
    ]
    if len({problem.name for problem in problems}) < len(problems):
        raise LpeError("two different problems have the same name")
    return problems, list(dict.fromkeys(warnings))


def _problem_files(folder: AnyPath) -> list[Path]:
    paths = sorted(Path(folder).rglob("*.bm"))
    hidden = (any(part[0] == "." for part in path.relative_to(folder).parts) for path in paths)
    return [path for path, skip in zip(paths, hidden, strict=True) if not skip]


def _read_folder(folder: Path, warnings: list[str], load: bool) -> list[Problem]:
    problems, errors = [], []
    for path in _problem_files(folder):
        try:
            problems.append(read_problem(path, warnings, load))
        except LpeError as error:
            errors.append(error)
            warnings.append(f"left out {path}: {str(error).splitlines()[0]}")
    if not problems:
        raise errors[0] if errors else LpeError(f"there is no .bm file in {folder}")
    return problems


def _refuse(name: str, suite: list[Problem]) -> list[Problem]:
    if os.path.isdir(name):
        raise LpeError(f"there is no .bm file in {name}")
    if os.path.isfile(name):
        raise LpeError(f"{name} is a program; give a .bm file that names it and its goal")
    tags = ", ".join(dict.fromkeys(tag for problem in suite for tag in problem.tags))
    raise LpeError(f"{name} is not a file, a folder or a problem of the suite, nor a tag: {tags}")

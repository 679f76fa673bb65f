"""A case: a program, goals, queries, and how to specialise. In its text, settings are comments."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.differential.generator import IMPORT, Generator
from benchmarks.differential.senseless import senseless
from lpe.api.offline import cogen, split
from lpe.api.specialization import specialize
from lpe.engine.budget import Budget
from lpe.offline import specializer
from lpe.offline.patterns import patterns_of, shown
from lpe.online import Outcome
from lpe.program.control import is_control
from lpe.program.goals import goals_for
from lpe.program.program import Program
from lpe.residual.passes import PASSES
from lpe.strategies import AXES, PRESETS, vary
from lpe.strategies.strategy import Strategy
from lpe.strategies.varying import vary_budget
from lpe.swi.programs import parse_program
from lpe.syntax import read_term
from lpe.terms import Atom, Struct, Term, conjuncts

QUERIES = 14
CONTROLS = {"default": 55, "preset": 12, "axes": 8, "senseless": 17, "offline": 8}
STAGED = {"cogen": 2, "written": 0.2, "split": 2}
"""A generating extension, the file that one writes, and a split program."""
CONTROLS |= STAGED
BUDGET = Budget(steps=5_000, nodes=60, comparisons=30_000, size=1_000)
"""Small, since most of what a runaway strategy does is more of the same."""
TESTS = {"int": "integer", "atom": "atom", "list": "is_list"}


class Made(NamedTuple):
    """What stands in for the program, and the goals for which it does."""

    text: str
    goals: list[Term]
    specialised: bool


@dataclass(frozen=True)
class Case:
    """`control` is a preset, `offline`, one of `STAGED`, `senseless SEED`, or `axes AXIS=PART...`.

    A `plugin` has clauses that are loaded after either program, and that lpe does not see. With
    `include`, the middle of the main file is a file of its own. With `load`, SWI-Prolog reads it.
    """

    program: str
    goal: tuple[str, ...] = ()
    query: tuple[str, ...] = ()
    control: str = "default"
    without: tuple[str, ...] = ()
    budget: tuple[str, ...] = ()
    assume: str = ""
    fallback: str = ""
    plugin: str = ""
    include: str = ""
    load: str = ""

    def __str__(self) -> str:
        lines = []
        for field in fields(self)[1:]:
            if (value := getattr(self, field.name)) != field.default:
                values = [value] if isinstance(value, str) else value
                lines += [f"% {field.name}: {each}\n" for each in values]
        return "".join(lines) + self.program

    @staticmethod
    def read(text: str) -> Case:
        settings = {}
        for field in fields(Case)[1:]:
            if found := re.findall(rf"(?m)^% {field.name}: (.*)", text):
                settings[field.name] = found[0] if isinstance(field.default, str) else tuple(found)
        return Case(re.sub(r"(?m)^%.*\n", "", text), **settings)

    def parsed(self, folder: Path, after: str = "") -> Program:
        """The main file. The files that it loads are written to the folder."""
        self.write_helper(folder)
        _, found, text = self.program.rpartition(IMPORT)
        header, rest = after_header(text)
        terms = re.split(r"(?<=\.\n)", rest)
        if self.include:
            middle = slice(len(terms) // 3, 2 * len(terms) // 3)
            (folder / "part.pl").write_text("".join(terms[middle]))
            terms[middle] = [":- include(part).\n"]
        text = header + found + "".join(terms) + after
        return parse_program(text, path=folder / "main.pl", load=bool(self.load))

    def write_helper(self, folder: Path, directives: str = "") -> None:
        helper, found, _ = self.program.rpartition(IMPORT)
        if found:
            (folder / "helper.pl").write_text(directives.join(after_header(helper)))

    def made(self, program: Program) -> Made:
        if self.control not in STAGED:
            outcome = self._specialize(program)
            return Made(outcome.text, list(outcome.goals), outcome.kept is None)
        whole = read_term(self.goal[0], program.syntax)
        goal = conjuncts(whole)[0]
        assert isinstance(goal, Atom | Struct)
        staged = (split if self.control == "split" else cogen)(program, shown(*patterns_of([goal])))
        text = staged.residual(goal) if self.control == "written" else staged.standing_in(goal)
        return Made(text, [whole], not staged.kept)

    def _specialize(self, program: Program) -> Outcome:
        fallback = bool(self.fallback)
        if self.control == "offline":
            goals = goals_for(program, self.goal)
            return specializer.specialize(program, goals, budget=BUDGET, fallback=fallback)
        strategy, budget = vary(self._strategy(), self.without), vary_budget(BUDGET, self.budget)
        return specialize(
            program, self.goal, strategy, budget, fallback=fallback, assume=self.assume or None
        ).outcome

    def _strategy(self) -> Strategy:
        name, *words = self.control.split()
        if name == "senseless":
            return senseless(int(words[0]))
        if name == "axes":
            return vary(PRESETS["classic"], **dict(word.split("=") for word in words))
        return PRESETS[name]


def after_header(text: str) -> tuple[str, str]:
    header = re.match(r"(:- module\(.*\n)?", text)[0]
    return header, text.removeprefix(header)


def random_case(seed: int, control: str | None = None) -> Case:
    """`control` is one of `CONTROLS`, or a preset. The program depends only on the seed."""
    random = Random(seed)
    case = _drawn(random, control)
    include, load = ("yes" if random.random() < share else "" for share in (0.1, 0.03))
    return replace(case, include=include, load=load)


def _drawn(random: Random, control: str | None) -> Case:
    generator = Generator(random)
    program = generator.program()
    goals = [generator.goal()]
    if random.random() < 0.08 and not is_control(read_term((second := generator.goal())[0])):
        goals.append(second)
    queries = [
        generator.query(*goals[at % len(goals)], odd=[0.0, 0.3, 0.7][at % 3])
        for at in range(QUERIES * (2 if generator.dense else 1))
    ]
    own = queries[:: len(goals)]
    if simple := not is_control(first := read_term(goals[0][0])):
        queries += map(generator.constrained, own[1:9])
        queries += generator.other_query(), generator.other_query()
    case = program, tuple(goal for goal, _ in goals), tuple(dict.fromkeys(queries))
    plugin = generator.plugin() if "multifile hook" in program.rpartition(IMPORT)[2] else ""
    fallback = "yes" if random.random() < 0.1 else ""
    drawn = random.choices(list(CONTROLS), list(CONTROLS.values()))[0]
    control = _control(control or drawn, random)
    if control in STAGED:
        if simple and (control != "split" or any(arg.ground for arg in first.args)):
            # A conjunction is asked through an entry of its own, which a staged program has.
            end = "" if control == "written" else ", true"
            asked = tuple(query + end for query in dict.fromkeys(own))
            return Case(program, (goals[0][0] + end,), asked, control)
        control = "offline"
    if control == "offline":
        return Case(*case, control, fallback=fallback, plugin=plugin)

    off = random.choice([0.0, 0.0, 0.0, 0.0, 0.15, 0.5])
    without = tuple(name for name in PASSES if random.random() < off)
    kind = random.choice(list(vars(BUDGET)))
    budget = (f"{kind}={random.choice([1, 2, 5, 20])}",) if random.random() < 0.08 else ()
    tests = [
        f"{random.choice([TESTS.get(own, 'nonvar'), 'ground']) if own[0] != '+' else 'var'}({var})"
        for var, own in goals[0][1].items()
        if random.random() < 0.7
    ]
    assume = ", ".join(tests) if random.random() < 0.15 else ""
    return Case(*case, control, without, budget, assume, fallback, plugin)


def _control(kind: str, random: Random) -> str:
    if kind == "preset":
        return random.choice([name for name in PRESETS if name != "default"])
    if kind == "axes":
        parts = {axis: random.choice(list(names)) for axis, names in AXES.items()}
        del parts["select"]  # It is for pure programs only.
        if parts["whistle"] == "patient":  # It chooses its own ancestors.
            del parts["against"]
        return " ".join([kind, *map("=".join, parts.items())])
    return f"{kind} {random.randrange(10**6)}" if kind == "senseless" else kind

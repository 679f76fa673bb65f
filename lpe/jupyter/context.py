"""Which program, and which specialisation, a command is about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lpe.errors import LpeError
from lpe.jupyter.headings import Headings
from lpe.jupyter.toplevel import ANSWERS
from lpe.jupyter.workspace import Workspace
from lpe.program.goals import read_query
from lpe.program.program import Program
from lpe.strategies.registry import AXES, PRESETS

if TYPE_CHECKING:
    from lpe.api.specialization import Specialization


@dataclass
class Wish:
    """What `%specialize` was asked for, and what came of it the last time."""

    goal: str
    make: Callable[[Program], Specialization]
    _last: tuple[Program, Specialization] | None = None

    def result_for(self, program: Program) -> Specialization:
        if self._last is None or self._last[0] is not program:
            self._last = program, self.make(program)
        return self._last[1]


@dataclass
class CommandContext:
    """`programs` and `wishes` go by the program's name, with the one that was used last at the end.
    `within` names the program of the Prolog cell that is running. A line magic has none."""

    namespace: dict[str, Any]
    programs: dict[str, Workspace] = field(default_factory=lambda: {"": Workspace()})
    wishes: dict[str, Wish] = field(default_factory=dict)
    within: str | None = None
    answers: int = ANSWERS
    headings: Headings = field(default_factory=Headings)

    def program(self, name: str) -> Program:
        if name in self.programs:
            return self.programs[name].program()
        if isinstance(value := self.namespace.get(name), Program):
            return value
        raise LpeError(f"there is no program named {name}")

    def choose(self, name: str | None, goal: str | None, among: Sequence[str] = ()) -> str:
        """The program that is named, or the cell's own, or else the latest that has the goal."""
        if name is not None:
            return name
        if self.within is not None:
            return self.within
        names = list(among or self.programs.keys())[::-1]
        return next((each for each in names if goal and self._can_run(each, goal)), names[0])

    def _can_run(self, name: str, goal: str) -> bool:
        program = None
        try:
            read_query(goal, program := self.program(name))
        except LpeError:
            return program is None  # Its error must be seen, and not another program's result.
        return True

    def open(self, name: str | None, goal: str | None) -> Program:
        """The program for a command, whose result gets a heading."""
        name = self.choose(name, goal)
        program = self.program(name)
        self.announce(name, goal)
        return program

    def specialization(self, name: str | None, query: str | None = None) -> Specialization:
        """The program's latest one, which is made again if the program has changed since."""
        name = self.choose(name, query, [*self.wishes])
        program = self.program(name)
        if (wish := self.wishes.get(name)) is None:
            which = f"program {name}" if name else "the program"
            raise LpeError(f"{which} has not been specialised yet: run %specialize GOAL first")
        result = wish.result_for(program)
        self.announce(name, wish.goal)
        return result

    def announce(self, name: str, goal: str | None) -> None:
        program = self.program(name)
        workspace = self.programs.get(name)
        holds = (
            workspace.watch(goal or "")
            if workspace
            else lambda: self.namespace.get(name) is program
        )
        which = f"program {name}" if name else f"the {'unnamed ' * (len(self.programs) > 1)}program"
        about = f"For {goal.strip().removesuffix('.')}, in" if goal else "From"
        self.headings.add(f"{about} {which}.", holds)

    def strategy(self, spec: str) -> object:
        """What the Python variable of that name holds, unless a preset has the name."""
        return spec if spec in PRESETS else self.namespace.get(spec, spec)

    def part(self, option: str, spec: Any) -> object:
        """Likewise for any option that puts a strategy together."""
        if option in AXES and spec not in AXES[option]:
            return self.namespace.get(spec, spec)
        return self.strategy(spec) if option == "strategy" else spec

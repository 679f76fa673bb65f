"""Generates calls with partly unknown arguments, and has SWI-Prolog judge claims about them.

The first letter of a variable says what lpe is told of it: see `KINDS`.
"""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lpe.program.builtins import RESERVED
from lpe.program.knowledge import ANY, ATOM, FLOAT, INTEGER, NUMBER, UNBOUND, kind_of
from lpe.program.library import definition, public_name
from lpe.program.library.catalogue import FILES
from lpe.syntax import read_term, write_term
from lpe.terms import Struct, Var, indicator, struct, subterms, variables
from tests.program.builtins.samples import SORTS, VALUES
from tests.specializing import SWIPL

HERE = Path(__file__).parent

KINDS = {
    "F": UNBOUND,  # F and G are fresh.
    "G": UNBOUND,
    "V": UNBOUND,  # V and Y may share with each other and with unknown terms.
    "Y": UNBOUND,
    "I": INTEGER,
    "J": INTEGER,
    "R": FLOAT,
    "N": NUMBER,
    "A": ATOM,
}


class ByName:
    def is_fresh(self, var):
        return var.name[0] in "FG"

    def kind(self, term):
        return KINDS.get(term.name[0], ANY) if type(term) is Var else kind_of(term)


KNOWLEDGE = ByName()


class Call(NamedTuple):
    goal: Struct
    setups: str
    """A Prolog list of goals, each of which instantiates the unknown variables in one way."""

    def show(self, term) -> str:
        names = {var: var.name for var in variables(self.goal) if var.name != "_"}
        for i, var in enumerate(variables(self.goal, term)):
            names.setdefault(var, f"_{i}")
        return f"({write_term(term, names=names)})"


def instances(text: str, pools: dict[str, list[str]], chance: random.Random, count: int) -> str:
    setups = []
    for _ in range(count):
        bindings, pending = {}, re.findall(r"\b[A-Z]\d?\b", text)
        for name in pending:
            if name not in bindings and name in pools:
                value = chance.choice(pools[name])
                bindings[name] = re.sub(r"\bF\b", "V", re.sub(r"\bG\b", "Y", value))
                pending += re.findall(r"\b[A-Z]\b", bindings[name])
        goals = [f"{name}=({value})" for name, value in bindings.items()]
        if "V" in bindings and chance.random() < 0.2:
            goals.append("dif(V,a)")
        setups.append(",".join(goals) or "true")
    return "[" + ",".join(f"({setup})" for setup in dict.fromkeys(setups)) + "]"


def calls(name: str, signature: str, count: int, unknown: float = 0.2) -> Iterator[Call]:
    """Calls whose arguments are mostly of the sorts in the signature, and sometimes anything."""
    chance = random.Random(f"{name} {signature}")
    functor = "'" + name.replace("\\", "\\\\") + "'"
    for _ in range(count):
        args, pools = [], dict(VALUES)
        for position, sort in enumerate(signature.split()):
            pool = SORTS[sort.removeprefix("-")]
            draw = chance.random()
            if draw < unknown:
                args.append(f"X{position}")
                pools[args[-1]] = pool * 3 + SORTS["any"][: len(pool)] + ["_"] * len(pool)
            elif draw < unknown + (0.45 if sort.startswith("-") else 0.04):
                args.append(chance.choice([f"F{position}"] * 4 + ["F", "V"]))
            else:
                args.append(chance.choice(SORTS["any"] if draw > 0.95 else pool))
        text = f"{functor}({','.join(f'({arg})' for arg in args)})" if args else functor
        yield Call(read_term(text), instances(text, pools, chance, 8))


def library_text() -> str:
    """Every definition, in a module that has its own version of each name it is free to have."""
    pending = [(RESERVED + name, arity) for file in FILES.values() for name, arity in file]
    pending += [(RESERVED + name, arity) for name, arity in (("copy_term_nat", 2), ("must_be", 2))]
    lines = [":- style_check(-singleton).", ":- set_prolog_flag(optimise_unify, false)."]
    pending = list(dict.fromkeys(pending))
    for key in pending:
        for clause in definition(key).clauses:
            lines.append(f"captive:({write_term(Struct(':-', (clause.head, clause.body)))}).")
            for term in subterms(clause.body):
                if isinstance(term, Struct) and term.name.startswith(RESERVED):
                    pending += {indicator(term)} - set(pending)
    public = {(public_name(key), key[1]) for key in pending if public_name(key)}
    for name, arity in sorted(public):
        head = struct(name, *[Var() for _ in range(arity)])
        lines.append(f"captive:({write_term(head)} :- throw(captured)).")
    return "\n".join(lines) + "\n"


def faults(cases: list[str], folder: Path) -> list[str]:
    """What goes wrong when SWI-Prolog runs the cases: see oracle.pl."""
    (folder / "cases.pl").write_text("".join(f"{case}.\n" for case in cases), "utf-8")
    (folder / "library.pl").write_text(library_text(), "utf-8")
    command = [*SWIPL, "-g", "run('cases.pl')", "-t", "halt"]
    run = subprocess.run(
        [*command, HERE / "oracle.pl", "library.pl"],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        stdin=subprocess.DEVNULL,
        timeout=300,
    )
    *found, last = run.stdout.splitlines() or [""]
    assert (run.returncode, last) == (0, f"ran {len(cases)}"), run.stderr
    return found

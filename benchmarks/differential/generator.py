"""Random programs, goals and queries, from the weighted grammar in the text files.

A hole `{name}` is filled by a production of `[name]`. Variables have types, so that most programs
have answers, and now and then a hole ignores its type.

    {int}     a value, or a variable that holds one     {var}     any variable in scope
    {+int}    a place for a result                      {call}    a call of an earlier predicate
    {=int}    a new variable, in scope at once          {partial2} such a call, less two arguments
    {?int}    a pattern in a head                       {int:X}   the same text wherever X recurs
"""

from __future__ import annotations

import re
from functools import cache
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

HOLE = re.compile(r"\{([+=?]?)([a-z_0-9]+)(?::(\w+))?\}")
VARIABLE = re.compile(r"\bV\d+\b")
TYPES = {"int", "atom", "list", "term", "nat", "tree", "callable", "ast", "env", "code", "formula"}
PURE = {"call", "unification", "choice"}
RARE = {"database": 0.2, "dif": 0.12, "suspension": 0.08, "global": 0.05, "mutation": 0.1}
RARE |= {"hooked": 0.12, "debugging": 0.15, "dict": 0.1, "cases": 0.3, "rows": 0.3, "scoped": 0.3}
"""The share of programs that may use these, since each would crowd out or hold back the rest."""
IMPORT = ":- use_module(helper).\n"
"""What stands before this line of a program is the file `helper.pl`."""
DEEPEST = 7


@cache
def grammar() -> dict[str, list[tuple[int, str]]]:
    rules: dict[str, list[tuple[int, str]]] = {}
    for name in ("goals.txt", "predicates.txt", "surroundings.txt"):
        text = re.sub(r"(?m)^#.*", "", Path(__file__).with_name(name).read_text())
        for section, body in re.findall(r"(?ms)^\[(\w+)\]\n(.*?)(?=^\[|\Z)", text):
            found = re.findall(r"(?m)^(\d+) (.*(?:\n +.*)*)", body)
            rules[section] = [(int(weight), production) for weight, production in found]
    return rules


class Signature(NamedTuple):
    name: str
    fixed: list[str]
    further: list[str]

    @property
    def types(self) -> list[str]:
        return self.fixed + self.further


class Generator:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.rules = dict(grammar())
        self.dense = random.random() < 0.45
        """Whether a few untyped variables are tested and bound again and again."""
        if self.dense:
            self.rules |= {n[6:]: each for n, each in self.rules.items() if n.startswith("dense_")}
        self.rules["goal"] = self._mixture()
        self.noise = random.choice([0.0, 0.02, 0.05, 0.15])
        self.signatures: list[Signature] = []
        self.current = Signature("", [], [])
        self._numbers = count(1)
        self._start(0.0)

    def _mixture(self) -> list[tuple[int, str]]:
        """Each program has its own mix of goals, so that every few kinds meet often."""
        random, mixture = self.random, []
        pure = random.random() < 0.1 and not self.dense
        for weight, production in self.rules["goal"]:
            kind = production.strip("{}")
            if kind in PURE:
                mixture.append((weight, production))
            elif not pure and random.random() < RARE.get(kind, 0.7):
                mixture.append(
                    (weight * (3 if kind in RARE else random.choice([1, 1, 3])), production)
                )
        return mixture

    def _start(self, unknown: float) -> None:
        """A new scope. `unknown` is the chance that a value is a new variable."""
        self.scope: dict[str, str] = {}
        self.results: dict[str, str] = {}
        self.outputs: dict[str, str] = {}
        self.passed: list[str] = []
        self.unknown = unknown

    # Programs.

    def program(self) -> str:
        random = self.random
        names = "pqrs"[: random.choice([1, 2, 2] if self.dense else [1, 2, 2, 3, 3, 4])]
        predicates = [self._predicate(name) for name in names]
        text = ""
        if first := random.randrange(len(names)) * (random.random() < 0.35):
            text = self._module("helper", self.signatures[:first]) + self._file(predicates[:first])
            text += IMPORT
        if random.random() < 0.15:
            text += self._module("main", self.signatures[-random.randint(1, len(names) - first) :])
        return text + self._file(predicates[first:])

    def _module(self, name: str, exports: list[Signature]) -> str:
        indicators = ", ".join(f"{each.name}/{len(each.types)}" for each in exports)
        text = f":- module({name}, [{indicators}]).\n"
        for each in exports:
            if "callable" in each.types and self.random.random() < 0.5:
                modes = ", ".join("0" if kind == "callable" else "?" for kind in each.types)
                text += f":- meta_predicate {each.name}({modes}).\n"
        return text

    def _file(self, predicates: list[list[str]]) -> str:
        """The clauses, after the definitions that they need."""
        self._start(0.0)
        if self.random.random() < 0.15:
            predicates.insert(self.random.randint(0, len(predicates)), [self.fill("{directive}")])
        text = "".join(f"{clause}\n" for clauses in predicates for clause in clauses)
        for section in self.rules:
            name = section.removeprefix("define_")
            if name != section and re.search(rf"\b{name}\b", text):
                self._start(0.0)
                text = re.sub(r"\n +", "\n", self.fill(f"{{{section}}}")) + "\n" + text
        return text

    def plugin(self) -> str:
        self._start(0.0)
        return self.fill("{plugin}")

    def _predicate(self, name: str) -> list[str]:
        random = self.random
        header, *lines = map(str.strip, self._choose("predicate").split("\n"))
        fixed = header.removesuffix("...").split()
        extra = random.choice([0, 1, 1, 2, 2, 3]) if header.endswith("...") else 0
        self.current = Signature(name, fixed, [self._choose("further") for _ in range(extra)])
        labels: dict[str, str] = {}
        clauses = []
        for line in lines:
            times = {"?": random.randint(0, 1), "*": random.randint(0, 3)}.get(line[0], 1)
            clauses += [self._clause(line.lstrip("?* "), labels) for _ in range(times)]
        if len(clauses) <= 3 and random.random() < 0.25:
            random.shuffle(clauses)
        self.signatures.append(self.current)
        return clauses

    def _clause(self, template: str, labels: dict[str, str]) -> str:
        self._start(0.0)
        if self.dense:
            self.scope = {self._new(): "term" for _ in range(self.random.randint(0, 2))}
        text = self.fill(template, labels).removesuffix(".")
        self.scope |= self.results
        for var, kind in list(self.outputs.items()):
            value = self.fill(f"{{{kind}}}", depth=3)
            if self.random.random() < 0.6:
                text = re.sub(rf"\b{var}\b", lambda _, value=value: value, text, count=1)
            else:
                text += f"{',' if ':-' in text else ' :-'} {var} = {value}"
        return re.sub(r"(?<=:- )(true, )+|(?<=\)), true(?=$)| :- true$", "", text) + "."

    # Goals and queries.

    def goal(self) -> tuple[str, dict[str, str]]:
        """A goal, and the type of each of its variables."""
        self._start(0.85 if self.dense else self.random.choice([0.1, 0.25, 0.4, 0.7]))
        calls = [self._call(self.signatures[-1])]
        if self.random.random() < 0.1:
            self.scope |= self.results
            calls.append(self._call(self.random.choice(self.signatures)))
        text = ", ".join(calls)
        types = self.scope | {var: f"+{kind}" for var, kind in self.results.items()}
        return text, {var: types.get(var, "term") for var in VARIABLE.findall(text)}

    def query(self, goal: str, types: dict[str, str], odd: float) -> str:
        """An instance. With the chance `odd`, an argument is unbound, aliased or ill-typed."""
        random, values = self.random, {}
        for var, kind in types.items():
            if random.random() >= odd:
                self._start(0.0)
                values[var] = var if kind[0] == "+" else self.fill(f"{{{kind}}}", depth=2)
                continue
            self._start(0.3)
            self.scope = dict.fromkeys(types, "term")
            typed = f"{{{kind.lstrip('+')}}}"
            values[var] = self.fill(random.choice([var, var, "{var}", "{junk}", typed, typed]))
        # A value may be used twice, so its variables need names.
        values = {var: re.sub(r"\b_\b", lambda _: self._new(), v) for var, v in values.items()}
        return VARIABLE.sub(lambda found: f"({values[found[0]]})", goal)

    def constrained(self, query: str) -> str:
        """The query after a constraint on one of its variables, if it has any."""
        if not (found := VARIABLE.findall(query)):
            return query
        self._start(0.0)
        self.scope = dict.fromkeys(found, "term")
        constraint = re.sub(r"\bX\b", self.random.choice(found), self._choose("constraint"))
        self.scope = self.scope if "{var}" in constraint else {}
        return f"{self.fill(constraint)}, {query}"

    def other_query(self) -> str:
        """A call of the goal's predicate, which is seldom an instance of the goal."""
        self._start(0.1)
        return self._call(self.signatures[-1])

    # Holes.

    def fill(self, template: str, labels: dict[str, str] | None = None, depth: int = 0) -> str:
        labels = {} if labels is None else labels

        def hole(found: re.Match[str]) -> str:
            mark, name, label = found.groups()
            if label not in labels:
                text = self._hole(mark, name, depth + 1)
                if label is None:
                    return text
                labels[label] = text
            elif mark == "=" and name != "out":
                self.scope[labels[label]] = name
            return labels[label]

        return HOLE.sub(hole, template)

    def _hole(self, mark: str, name: str, depth: int) -> str:
        random = self.random
        if name == "self":
            return self.current.name
        if name in ("params", "args"):
            return "".join(f", {each}" for each in getattr(self, f"_{name}")())
        if name == "call" or name.startswith("partial"):
            return self._earlier(int(name[-1]) if name != "call" else 0, depth)
        if name == "var":
            return random.choice([*self.scope, *self.outputs] or [self._new()])
        if mark == "=" or (mark == "?" and random.random() < 0.4):
            return self._new(self.scope if name != "out" else None, name)
        if mark == "?":
            self.unknown = 0.35
            pattern = self.fill(self._choose(name), depth=DEEPEST - 3)
            self.unknown = 0.0
            return pattern
        if mark == "+":
            return self._result(name, depth)
        if name in TYPES and (var := self._variable(name, depth)):
            return var
        return self._expand(name, depth)

    def _expand(self, name: str, depth: int) -> str:
        if name in ("goal", "body", "steps", "cond"):
            self.scope |= self.results
        before = dict(self.scope)
        production = self._choose(name)
        if depth > DEEPEST:
            tries = [self._choose(name) for _ in range(6)]
            production = min(tries, key=lambda p: (p.count("{"), p == "{control}"))
            production = "{unification}" if name == "goal" else production
        text = self.fill(production, depth=depth)
        if name in ("goal", "cond"):
            self.scope |= self.results
            self.results = {}
        elif name == "body" and depth > 1 and self.random.random() < 0.7:
            self.scope = before  # What one branch binds is seldom of use after it.
        return text

    def _choose(self, name: str) -> str:
        weights, productions = zip(*self.rules[name], strict=True)
        return self.random.choices(productions, weights)[0]

    def _new(self, table: dict[str, str] | None = None, kind: str = "") -> str:
        var = f"V{next(self._numbers)}"
        if table is not None:
            table[var] = kind
        return var

    def _variable(self, kind: str, depth: int) -> str | None:
        random = self.random
        if random.random() < self.noise and not self.unknown and self.scope:
            return random.choice(
                [*self.scope, *self.outputs, self._new(), self._choose("constant")]
            )
        fitting = [var for var, own in self.scope.items() if kind in (own, "term")]
        if self.unknown:
            if random.random() >= self.unknown * (
                1 if kind in ("int", "atom", "term", "list") else 0.3
            ):
                return None
            aliased = fitting and random.random() < 0.15
            return random.choice(fitting) if aliased else self._new(self.scope, kind)
        if self.dense:
            return (
                random.choice(list(self.scope)) if self.scope and random.random() < 0.55 else None
            )
        if kind in ("int", "atom") and random.random() < 0.25:
            fitting += [var for var, own in self.scope.items() if own == "term"]
        return random.choice(fitting) if fitting and random.random() < 0.7 else None

    def _result(self, kind: str, depth: int) -> str:
        random = self.random
        if kind == "ball":  # An error's context is unspecified, so nothing else may see it.
            return self._new()
        fitting = [var for var, own in self.outputs.items() if own in (kind, "term")]
        if fitting and random.random() < 0.5:
            var = random.choice(fitting)
            self.results[var] = self.outputs.pop(var)
            return var
        if self.dense and self.scope and random.random() < 0.4:
            return random.choice(list(self.scope))
        if random.random() < 0.08:
            return self._hole("", kind, depth + 2)
        return self._new(self.results, kind)

    def _params(self) -> list[str]:
        self.passed = [
            self._new(self.outputs, kind[1:])
            if kind[0] == "+"
            else self._hole("=" if self.random.random() < 0.85 else "?", kind, 1)
            for kind in self.current.further
        ]
        return self.passed

    def _args(self) -> list[str]:
        args = []
        for kind, own in zip(self.current.further, self.passed, strict=True):
            if self.random.random() < 0.5 and (kind[0] != "+" or self.outputs.pop(own, None)):
                args.append(own)
            else:
                args.append(self.fill(f"{{{kind}}}", depth=3))
        return args

    def _earlier(self, missing: int, depth: int) -> str:
        fitting = [each for each in self.signatures if len(each.types) >= missing]
        if not fitting or depth > DEEPEST + 3:
            return self.fill(["{choice}", "nonvar", "=", "plus"][missing], depth=depth)
        return self._call(self.random.choice(fitting + fitting[-1:]), missing, depth)

    def _call(self, signature: Signature, missing: int = 0, depth: int = 0) -> str:
        types = signature.types[: len(signature.types) - missing]
        args = ", ".join(self.fill(f"{{{kind}}}", depth=depth) for kind in types)
        return f"{signature.name}({args})" if args else signature.name

"""What directives say, as far as that is known without running them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from lpe.program.libraries import library_exports, library_name
from lpe.program.opacity import CLEAR, Opaque
from lpe.syntax import Syntax
from lpe.syntax.operators import FLAG_VALUES, TABLE_OF_TYPE
from lpe.terms import (
    CONS,
    NIL,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    Struct,
    Term,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    is_instance,
    list_items,
    make_list,
    struct,
)

DECLARATIONS = {
    "dynamic": Opaque.DYNAMIC,
    "thread_local": Opaque.THREAD_LOCAL,
    "multifile": Opaque.MULTIFILE,
    "table": Opaque.TABLED,
    "det": Opaque.DET,
    "module_transparent": Opaque.TRANSPARENT,
    "coinductive": Opaque.COINDUCTIVE,
    "discontiguous": CLEAR,
    "meta_predicate": CLEAR,
    "non_terminal": CLEAR,
    "volatile": CLEAR,
}
"""The directives that merely declare predicates, and why those are then opaque, if they are."""

_LOADS = {
    *[(name, 1) for name in ("consult", "ensure_loaded", "load_files")],
    *[(name, arity) for name in ("use_module", "reexport", "autoload") for arity in (1, 2)],
}
_WRAPPERS = {("catch", 3), ("ignore", 1), ("once", 1)}


def directive(name: str, *args: Term) -> Term:
    return Struct(":-", (struct(name, *args),))


def indicator_term(key: Indicator) -> Term:
    return Struct("/", (Atom(key[0]), Int(key[1])))


def parse_indicator(term: Term) -> Indicator | None:
    """The predicate that `Name/Arity` or `Name//Arity` stands for."""
    if type(term) is Struct and term.name in ("/", "//") and len(term.args) == 2:
        name, arity = term.args
        if type(name) is Atom and type(arity) is Int and arity.value >= 0:
            return name.name, arity.value + 2 * (term.name == "//")
    return None


def unqualified(term: Term, module: str) -> tuple[Term, str]:
    """The term inside any `Module:`, and the module that it is then in."""
    while (pair := arguments(term, ":", 2)) and type(pair[0]) is Atom:
        module, term = pair[0].name, pair[1]
    return term, module


def declared(goal: Term, module: str) -> list[tuple[Indicator, Struct]] | None:
    """As `declarations`, but None unless all the predicates are `module`'s."""
    found = declarations(goal, module)
    if found is None or any(owner != module for owner, _, _ in found):
        return None
    return [(key, declaration) for _, key, declaration in found]


def declarations(goal: Term, module: str) -> list[tuple[str, Indicator, Struct]] | None:
    """Splits a declaration into one for each predicate, with the module that it is in."""
    if type(goal) is not Struct or goal.name not in DECLARATIONS:
        return None
    if len(goal.args) != 1 and indicator(goal) != ("dynamic", 2):
        return None
    found = []
    stack: list[tuple[Term, str, tuple[Term, ...]]] = [(goal.args[0], module, ())]
    while stack:
        spec, owner, options = stack.pop()
        spec, owner = unqualified(spec, owner)
        if pair := arguments(spec, ",", 2) or arguments(spec, CONS, 2):
            stack += (pair[1], owner, options), (pair[0], owner, options)
        elif pair := arguments(spec, "as", 2):
            stack.append((pair[0], owner, (pair[1], *options)))
        elif spec is not NIL:
            key = parse_indicator(spec)
            if (
                not key
                and goal.name in ("table", "meta_predicate")
                and isinstance(spec, CallableTerm)
            ):
                key = indicator(spec)
            if not key:
                return None
            found.append((owner, key, _declaration(goal, spec, options)))
    return found


def html_declarations(goal: Term, module: str) -> list[tuple[str, Indicator, Struct]] | None:
    """`html_meta p(html, ?)` declares `meta_predicate p(:, ?)`."""
    heads = conjuncts((arguments(goal, "html_meta", 1) or [NIL])[0])
    modes: dict[Term, Term] = {Atom("html"): Atom(":")}
    metas = [
        Struct(head.name, tuple(modes.get(arg, arg) for arg in head.args))
        for head in heads
        if type(head) is Struct and head.ground and head.name.isidentifier()
    ]
    meta = Struct("meta_predicate", (conjoin(metas),))
    return declarations(meta, module) if len(metas) == len(heads) else None


def _declaration(like: Struct, spec: Term, options: Iterable[Term]) -> Struct:
    for option in options:
        spec = Struct("as", (spec, option))
    return Struct(like.name, (make_list([spec]), like.args[1]) if like.args[1:] else (spec,))


class Load(NamedTuple):
    """The loading of one file. `imports` is the second argument of `use_module/2`, if any."""

    how: str
    spec: Term
    imports: Term | None = None

    def goal(self) -> Term:
        return struct(self.how, self.spec, *([] if self.imports is None else [self.imports]))

    def without(self, keys: Collection[Indicator]) -> Load:
        """The same, but for importing these."""
        excepted = arguments(self.imports or NIL, "except", 1)
        if excepted or self.imports in (None, Atom("all")):
            hidden = [*list_items(excepted[0] if excepted else NIL)[0], *map(indicator_term, keys)]
            how = "reexport" if self.how == "reexport" else "use_module"
            return Load(how, self.spec, Struct("except", (make_list(hidden),)))
        listed = list_items(self.imports or NIL)[0]
        return self._replace(imports=make_list(e for e in listed if parse_indicator(e) not in keys))

    def imported(self, exports: list[Term]) -> tuple[dict[Indicator, Indicator], list[Term]]:
        """The predicates that it imports, each under its new name, and the operators."""
        keys = [key for export in exports if (key := parse_indicator(export))]
        operators = [export for export in exports if arguments(export, "op", 3)]
        excluded = arguments(self.imports or NIL, "except", 1)
        listed = list_items(excluded[0] if excluded else self.imports or NIL)[0]
        names = {}
        for entry in listed:
            spec, alias = arguments(entry, "as", 2) or (entry, None)
            if (key := parse_indicator(spec)) and type(alias) is Atom:
                names[alias.name, key[1]] = key
            elif key and not excluded:
                names[key] = key
        patterns = [entry for entry in listed if arguments(entry, "op", 3)]
        matched = [op for op in operators if any(is_instance(op, p) for p in patterns)]
        if excluded or self.imports in (None, Atom("all")):
            hidden = {parse_indicator((arguments(e, "as", 2) or [e])[0]) for e in listed}
            names |= {key: key for key in keys if key not in hidden}
            operators = [op for op in operators if op not in matched]
        else:
            operators = matched + [pattern for pattern in patterns if pattern.ground]
        return names, [] if self.how == "autoload" else operators


def loads(goal: Term) -> list[Load]:
    """The files that the goal loads."""
    if arguments(goal, CONS, 2):
        goal = Struct("consult", (goal,))
    if type(goal) is not Struct or indicator(goal) not in _LOADS:
        return []
    specs, tail = list_items(goal.args[0])
    return [Load(goal.name, spec, *goal.args[1:]) for spec in (specs if tail is NIL else [tail])]


def syntax_after(goal: Term, syntax: Syntax) -> Syntax:
    """The syntax once a directive has declared its operators and set its flags."""
    for step in _steps(goal):
        if op := arguments(step, "op", 3):
            syntax = _with_operators(syntax, *op)
        elif setting := arguments(step, "set_prolog_flag", 2):
            flag, value = (unqualified(term, "")[0] for term in setting)
            known = type(flag) is Atom and FLAG_VALUES.get(flag.name)
            if known and type(flag) is Atom and type(value) is Atom and value.name in known:
                syntax = syntax.with_flag(flag.name, value.name)
    return syntax


def _steps(goal: Term) -> Iterator[Term]:
    stack = [goal]
    while stack:
        goal = unqualified(stack.pop(), "")[0]
        if type(goal) is not Struct:
            continue
        if indicator(goal) == (",", 2):
            stack += goal.args[::-1]
        elif indicator(goal) in _WRAPPERS:
            stack.append(goal.args[0])
        elif indicator(goal) in (("module", 2), ("module", 3)):
            yield from list_items(goal.args[1])[0]
        else:
            yield goal
            for load in loads(goal):
                if name := library_name(load.spec):
                    yield from load.imported(library_exports(name))[1]


def _with_operators(syntax: Syntax, priority: Term, kind: Term, names: Term) -> Syntax:
    if type(priority) is not Int or not 0 <= priority.value <= 1200:
        return syntax
    if type(kind) is not Atom or kind.name not in TABLE_OF_TYPE:
        return syntax
    names = unqualified(names, "")[0]
    for name in list_items(names)[0] or [names]:
        name = unqualified(name, "")[0]
        if type(name) is not Atom or name.name == ",":
            break  # SWI-Prolog raises an error here, and goes on with the file.
        if name.name != "|" or (len(kind.name) == 3 and not 0 < priority.value <= 1000):
            syntax = syntax.with_operator(priority.value, kind.name, name.name)
    return syntax


def syntax_directives(current: Syntax, wanted: Syntax) -> list[Term]:
    """The directives that turn one syntax into another."""
    operators = [
        directive("op", Int(priority), Atom(kind), Atom(name))
        for priority, kind, name in wanted.operator_changes(current)
    ]
    return operators + [
        directive("set_prolog_flag", Atom(flag), Atom(getattr(wanted, flag)))
        for flag in FLAG_VALUES
        if getattr(current, flag) != getattr(wanted, flag)
    ]

"""Translates grammar rules into clauses, with the same goals in the same order as SWI-Prolog."""

from __future__ import annotations

from lpe.errors import LpeError
from lpe.syntax.writer import write_term
from lpe.terms import (
    CONS,
    CUT,
    NIL,
    TRUE,
    Atom,
    Int,
    String,
    Struct,
    Term,
    Var,
    arguments,
    list_items,
    make_list,
    resolve,
)

_SEQUENCES, _CHOICES = (",", "->", "*->"), (";", "|")
_NOT_NONTERMINALS = {
    *[(name, 2) for name in (*_SEQUENCES, *_CHOICES, CONS, "-->")],
    *[("{}", 0), ("{}", 1), ("!", 0), ("\\+", 1)],
}


class GrammarError(LpeError):
    """A rule or body for which SWI-Prolog's translation raises an error."""


def translate_rule(term: Term) -> Term:
    """The clause `Head :- Body` for `Head --> Body` or `Head, Pushback --> Body`.

    For `==>` it is a `=>` rule, and what follows the head is a guard unless it is a list.
    """
    rule = arguments(term, "-->", 2) or arguments(term, "==>", 2)
    if rule is None:
        raise GrammarError(f"{write_term(term)} is not a grammar rule")
    head, body = rule
    neck, guard = "=>" if arguments(term, "==>", 2) else ":-", None
    if neck == "=>" and (pair := arguments(head, ",", 2)) and list_items(pair[1])[1] is not NIL:
        head, guard = pair
    s0, s = Var("S0"), Var("S")
    translation = _Translation()
    if pushback := arguments(head, ",", 2):
        head, middle = pushback[0], Var("S1")
        body = _and(translation.body(body, s0, middle), translation.body(pushback[1], s, middle))
    else:
        body = translation.body(body, s0, s)
    head = _extend(head, s0, s) if guard is None else _and(_extend(head, s0, s), guard)
    return resolve(Struct(neck, (head, body)), translation.same)


def translate_body(body: Term, s0: Term, s: Term) -> Term:
    """The goal that parses `body` from `s0` and leaves `s`."""
    translation = _Translation()
    start, end = Var("S0"), Var("S")
    goal = translation.body(body, start, end)
    if translation.find(start) is translation.find(end):
        goal = _and(goal, _equal(s0, s))
    else:
        translation.same[translation.find(end)] = s
    translation.same[translation.find(start)] = s0
    return resolve(goal, translation.same)


class _Translation:
    def __init__(self) -> None:
        self.same: dict[Var, Term] = {}  # `{}` has no goal: it makes its two states one.

    def find(self, state: Var) -> Var:
        while type(other := self.same.get(state)) is Var:
            state = other
        return state

    def body(self, body: Term, s0: Var, s: Var) -> Term:
        done: list[Term] = []
        # A task is a step, the body that it is about, its two states, and a module or None.
        tasks: list[tuple[str, Term, Var, Var, Term | None]] = [("enter", body, s0, s, None)]
        while tasks:
            step, body, s0, s, module = tasks.pop()
            if step == "join":
                assert type(body) is Struct
                if body.name == "\\+":
                    done.append(_and(Struct("\\+", (done.pop(),)), _equal(s, s0)))
                else:
                    right, left = done.pop(), done.pop()
                    done.append(Struct(";" if body.name == "|" else body.name, (left, right)))
            elif step == "branch":
                assert type(body) is Var  # The state in which the branch ends.
                if self.find(body) is self.find(s0):
                    done.append(_and(done.pop(), _equal(s, s0)))
                else:
                    self.same[self.find(body)] = s
            elif qualified := arguments(body, ":", 2):
                tasks.append(("enter", qualified[1], s0, s, qualified[0]))
            elif type(body) is Struct and len(body.args) == 2 and body.name in _SEQUENCES:
                middle = Var("S1")
                tasks.append(("join", body, s0, s, module))
                tasks.append(("enter", body.args[1], middle, s, module))
                tasks.append(("enter", body.args[0], s0, middle, module))
            elif type(body) is Struct and len(body.args) == 2 and body.name in _CHOICES:
                tasks.append(("join", body, s0, s, module))
                for branch in body.args[::-1]:
                    end = Var("S")
                    tasks += ("branch", end, s0, s, module), ("enter", branch, s0, end, module)
            elif negated := arguments(body, "\\+", 1):
                tasks += ("join", body, s0, s, module), ("enter", negated[0], s0, Var(), module)
            elif body is Atom("{}"):
                if self.find(s) is not self.find(s0):
                    self.same[self.find(s)] = s0
                done.append(TRUE)
            else:
                done.append(_element(body, s0, s, module))
        return done[0]


def _element(body: Term, s0: Var, s: Var, module: Term | None) -> Term:
    def qualified(goal: Term) -> Term:
        return goal if module is None else Struct(":", (module, goal))

    if type(body) is Var:
        return Struct("phrase", (qualified(body), s0, s))
    if type(body) is String:
        return _equal(s0, make_list([Int(ord(c)) for c in body.value], s))
    if body is NIL or arguments(body, CONS, 2):
        items, tail = list_items(body)
        if tail is NIL:
            return _equal(s0, make_list(items, s))
        if type(tail) is Var:
            return Struct("$append", (body, s, s0))
        raise GrammarError(f"the terminals {write_term(body)} are not a list")
    if body is CUT:
        return _and(CUT, _equal(s, s0))
    if goal := arguments(body, "{}", 1):
        return _and(qualified(goal[0]), _equal(s, s0))
    return qualified(_extend(body, s0, s))


def _extend(nonterminal: Term, s0: Term, s: Term) -> Term:
    modules = []
    while qualified := arguments(nonterminal, ":", 2):
        modules.append(qualified[0])
        nonterminal = qualified[1]
    if (
        not isinstance(nonterminal, Atom | Struct)
        or nonterminal is NIL
        or (nonterminal.name, len(nonterminal.args)) in _NOT_NONTERMINALS
    ):
        raise GrammarError(f"{write_term(nonterminal)} cannot be a nonterminal")
    goal = Struct(nonterminal.name, (*nonterminal.args, s0, s))
    for module in reversed(modules):
        goal = Struct(":", (module, goal))
    return goal


def _and(left: Term, right: Term) -> Term:
    return Struct(",", (left, right))


def _equal(left: Term, right: Term) -> Term:
    return Struct("=", (left, right))

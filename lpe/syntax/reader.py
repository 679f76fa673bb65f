"""An operator-precedence parser with explicit stacks, which accepts what SWI-Prolog accepts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from lpe.syntax import tokens
from lpe.syntax.grammar import GrammarError, translate_rule
from lpe.syntax.operators import DEFAULT, Operator, Syntax
from lpe.syntax.positions import Position, PrologSyntaxError, error_at
from lpe.syntax.reserved import NIL_FUNCTOR, make_dict
from lpe.syntax.tokens import (
    COMMENT,
    END,
    INTEGER,
    NAME,
    NUMBER,
    OTHER,
    PUNCTUATION,
    QUOTED,
    SYMBOL,
    VARIABLE,
    TokenError,
)
from lpe.syntax.writer import quote_atom
from lpe.terms import NIL, Atom, Int, String, Struct, Term, Var, make_list

MAX_NESTING = 12_000
"""Brackets within brackets. SWI-Prolog's own reader overflows its C stack not far above this."""

# What is being read, and the punctuation that ends one part of it.
_CLAUSE, _ARGUMENTS, _ITEMS, _TAIL, _GROUP, _BRACES, _PAIRS = range(7)
_STOPS = ("", ",)", ",|]", ",|]", ")", "}", ",}")
_ABOVE_ALL = 1201
_GRAMMAR_NECK = Operator(1200, 1199, 1199)
"""`==>` where nothing declares it. Only version 10 reads that, and as a single-sided grammar rule.
It is not in the table of operators, so that what lpe writes suits version 9 too."""
_NOT_A_PAIR = "expected `Key: Value`, since a name directly before `{` starts a dict"

_Pending = list[tuple[str, Operator, Term | None]]
"""Operators that wait for their right operand, each with its left one."""


class Reader:
    """Reads the clauses of a text one by one. `syntax` may be changed between two of them."""

    def __init__(self, text: str, syntax: Syntax | None = None, file: str = "<text>") -> None:
        self.text, self.syntax, self.file = text, syntax or DEFAULT, file
        self._classes = tokens.classes(text)
        self._next = len(text.partition("\n")[0]) if text.startswith("#!") else 0
        self._token = 0  # Where the latest token starts.
        self._counted, self._line, self._line_start = 0, 1, 0
        self._is_grammar_rule = False

    def __iter__(self) -> Iterator[tuple[Term, Position]]:
        while (found := self.read()) is not None:
            yield found

    def read(self, stop_optional: bool = False) -> tuple[Term, Position] | None:
        """The next clause, or None at the end of the text. A `==>` grammar rule comes translated,
        since as a term it could not be told from a fact about a program's own operator `==>`."""
        self._is_grammar_rule = False
        try:
            start = self._skip_layout(self._next)
            if start == len(self.text):
                return None
            term = self._parse(start, stop_optional)
        except TokenError as error:
            raise self.error(f"syntax error: {error}", self._token) from None
        try:
            term = translate_rule(term) if self._is_grammar_rule else term
        except GrammarError as error:
            raise self.error(str(error), start) from None
        line, column = self._locate(start)
        end_line = line + self.text.count("\n", start, self._next)
        return term, Position(self.file, line, column, end_line, start, self._next)

    def skip_clause(self) -> bool:
        """Moves past a clause that could not be read. False if it has no full stop."""
        at = self._next
        match = tokens.token_pattern(True, False).match
        while at < len(self.text):
            found = match(self._classes, at)
            assert found and found.lastindex
            start, at = found.span(found.lastindex)
            if found.lastindex == END:
                self._next = at
                return True
            with suppress(TokenError):
                if found.lastindex == NUMBER:
                    at = tokens.scan_number(self.text, start, True, False)[1]
            if found.lastindex == COMMENT:
                try:
                    at = tokens.comment_end(self.text, start)
                except TokenError:
                    break
        return False

    def error(self, cause: str, offset: int) -> PrologSyntaxError:
        return error_at(cause, self.file, self.text, offset)

    def _locate(self, offset: int) -> tuple[int, int]:
        if newlines := self.text.count("\n", self._counted, offset):
            self._line += newlines
            self._line_start = self.text.rfind("\n", self._counted, offset) + 1
        self._counted = offset
        return self._line, offset - self._line_start + 1

    def _skip_layout(self, at: int) -> int:
        while (at := tokens.layout_end(self._classes, at)) < len(self.text):
            if not self.text.startswith("/*", at):
                break
            self._token = at
            at = tokens.comment_end(self.text, at)
        return at

    def _parse(self, at: int, stop_optional: bool) -> Term:
        text, classes, syntax = self.text, self._classes, self.syntax
        escapes = syntax.character_escapes == "true"
        match = tokens.token_pattern(escapes, syntax.back_quotes == "symbol_char").match
        names: dict[str, Var] = {}
        outer: list[tuple[int, str, list[Term], _Pending]] = []
        inside, functor = _CLAUSE, ""
        parts: list[Term] = []
        pending: _Pending = []
        term: Term | None = None  # The latest operand, or None if one is expected.
        priority = 0
        while True:
            found = match(classes, at)
            assert found and found.lastindex
            kind = found.lastindex
            start, at = found.span(kind)
            self._token = start
            token = text[start:at]

            if kind == PUNCTUATION and token in _STOPS[inside]:
                if pending:
                    term = self._finish(pending, term, priority)
                priority = 0
                if inside == _PAIRS and len(parts) % 2:
                    raise TokenError(_NOT_A_PAIR)
                if term is not None:
                    parts.append(term)
                elif parts or token in ",|" or inside == _GROUP:
                    raise TokenError(f"expected a term before `{token}`")
                if token in ",|":
                    if inside == _TAIL:
                        raise TokenError("expected `]` after the tail of a list")
                    term, inside = None, _TAIL if token == "|" else inside
                    continue
                term = _close(inside, functor, parts)
                if not parts and inside != _ARGUMENTS and text.startswith("(", at):
                    functor = NIL_FUNCTOR if term is NIL else "{}"
                    term, inside, at = None, _ARGUMENTS, at + 1
                else:
                    inside, functor, parts, pending = outer.pop()
                continue
            if kind == COMMENT:
                at = tokens.comment_end(text, start)
                continue
            if kind == END or (kind == OTHER and not token and stop_optional):
                if outer:
                    raise TokenError(
                        f"expected `{_STOPS[inside][-1]}` before the end of the clause"
                    )
                self._next = at
                return self._finish(pending, term, priority)
            if kind == OTHER:
                raise self._stray(token, found.start())

            if kind == VARIABLE and syntax.var_prefix == "true" and token[0] != "_":
                kind = NAME
            elif kind == NUMBER and term is not None and token[0] == "-":
                kind, token, at = SYMBOL, "-", start + 1
            after = text[at : at + 1]
            name = _as_operator(token, escapes) if kind == QUOTED else token

            if inside == _PAIRS and len(parts) % 2 and term is not None:
                if token != ":" or not isinstance(term, Atom | Int):
                    raise TokenError(_NOT_A_PAIR)
                parts.append(term)
                term = None
                continue
            if term is not None or (pending and after != "(" and after != "{"):
                infix, postfix = syntax.infix.get(name), syntax.postfix.get(name)
                if kind == VARIABLE or (term is None and (name in syntax.prefix or token == "|")):
                    infix = postfix = None
                op = infix or postfix
                if token == "==>" and term is not None and not op:
                    op = infix = _GRAMMAR_NECK
                    self._is_grammar_rule |= inside == _CLAUSE
                if op and term is None and pending:
                    term, priority = self._without_operand(pending, op.left)
                if op and term is not None:
                    term, priority = _reduce(pending, term, priority, op.left)
                    if priority > op.left:
                        raise TokenError(_clash(name))
                    if infix:
                        pending.append((name, op, term))
                        term = None
                    else:
                        term, priority = Struct(name, (term,)), op.priority
                    continue
                if term is not None:
                    raise TokenError(_unexpected(kind, token, inside))

            priority = 0
            opens = None
            tag: Term | None = None
            if kind in (NAME, SYMBOL) or (kind == QUOTED and token[0] == "'"):
                prefix = syntax.prefix.get(name)
                name = tokens.unquote(token, escapes) if kind == QUOTED else token
                if kind == SYMBOL and "\ufffd" in name:
                    raise TokenError(tokens.NOT_UTF8)
                if after == "(":
                    opens, at = _ARGUMENTS, at + 1
                elif after == "{" and token not in "!;":
                    opens, at, tag = _PAIRS, at + 1, Atom(name)
                elif prefix and not (inside == _PAIRS and len(parts) % 2):
                    pending.append((name, prefix, None))
                else:
                    term = Atom(name)
            elif kind == VARIABLE:
                term = Var() if token == "_" else names.get(token)
                if term is None:
                    term = names[token] = Var(token)
                if after == "{":
                    opens, at, tag = _PAIRS, at + 1, term
            elif kind == INTEGER:
                term = Int(int(token))
            elif kind == NUMBER:
                natural = syntax.rational_syntax == "natural"
                term, at = tokens.scan_number(text, start, escapes, natural)
            elif kind == QUOTED:
                flag = syntax.double_quotes if token[0] == '"' else syntax.back_quotes
                term = _text_as(flag, tokens.unquote(token, escapes))
            elif token == "{" and after == "|":
                raise TokenError("a quasi-quotation is read by running its parser: pass --load")
            elif token in "([{":
                opens = _GROUP if token == "(" else _ITEMS if token == "[" else _BRACES
            else:
                raise TokenError(_unexpected(kind, token, inside))

            if opens is not None:
                if len(outer) == MAX_NESTING:
                    raise self.error(f"terms may nest at most {MAX_NESTING:,} deep", start)
                outer.append((inside, functor, parts, pending))
                inside, parts, pending, term = opens, [] if tag is None else [tag], [], None
                if opens == _ARGUMENTS:
                    functor = name
                elif tag is not None and text.startswith("}", end := self._skip_layout(at)):
                    term, at = make_dict(tag, {}), end + 1
                    inside, functor, parts, pending = outer.pop()

    def _without_operand(self, pending: _Pending, limit: int) -> tuple[Term | None, int]:
        """Reads the latest operator as an atom or as postfix, since no operand follows it."""
        name, op, left = pending[-1]
        if op.priority < limit:
            if left is None:
                pending.pop()
                return Atom(name), 0
            if name in self.syntax.postfix:
                pending.pop()
                return Struct(name, (left,)), self.syntax.postfix[name].priority
        return None, 0

    def _finish(self, pending: _Pending, term: Term | None, priority: int) -> Term:
        if term is None and pending:
            term, priority = self._without_operand(pending, _ABOVE_ALL)
        if term is None:
            raise TokenError("expected a term" + (f" after `{pending[-1][0]}`" if pending else ""))
        return _reduce(pending, term, priority, _ABOVE_ALL)[0]

    def _stray(self, char: str, previous_end: int) -> TokenError:
        if not char:
            self._token = previous_end
            return TokenError("the text ends before the full stop of this clause")
        if char in "'\"`":
            return TokenError("this quote is never closed")
        return TokenError(f"illegal character U+{ord(char):04X}")


def _as_operator(token: str, escapes: bool) -> str:
    """A quoted atom can be an operator only if it needs its quotes: `a '-o' b`, not `a '+' b`."""
    if token[0] != "'":
        return token
    name = tokens.unquote(token, escapes)
    return token if quote_atom(name) == name else name


def _reduce(pending: _Pending, term: Term, priority: int, limit: int) -> tuple[Term, int]:
    """Applies the pending operators whose priority is at most `limit`."""
    while pending and pending[-1][1].priority <= limit:
        name, op, left = pending.pop()
        if priority > op.right:
            raise TokenError(_clash(name))
        term, priority = Struct(name, (term,) if left is None else (left, term)), op.priority
    return term, priority


def _clash(name: str) -> str:
    return f"operator priority clash: an operand of `{name}` needs parentheses"


def _unexpected(kind: int, token: str, inside: int) -> str:
    if kind == SYMBOL and "\ufffd" in token:
        return tokens.NOT_UTF8
    if kind == PUNCTUATION and token not in "([{":
        return f"unexpected `{token}`"
    if inside == _CLAUSE:
        return "expected an operator, a comma or a full stop"
    return f"expected an operator, a comma or `{_STOPS[inside][-1]}`"


def _close(inside: int, functor: str, parts: list[Term]) -> Term:
    if inside == _ARGUMENTS:
        return Struct(functor, tuple(parts))
    if inside == _ITEMS:
        return make_list(parts)
    if inside == _TAIL:
        return make_list(parts[:-1], parts[-1])
    if inside == _GROUP:
        return parts[0]
    if inside == _BRACES:
        return Struct("{}", (parts[0],)) if parts else Atom("{}")
    if len(set(parts[1::2])) < len(parts) // 2:
        raise TokenError("this dict has a key twice")
    return make_dict(parts[0], dict(zip(parts[1::2], parts[2::2], strict=True)))


def _text_as(flag: str, text: str) -> Term:
    if flag == "string":
        return String(text)
    if flag == "atom":
        return Atom(text)
    return make_list(Int(ord(c)) if flag == "codes" else Atom(c) for c in text)


def read_terms(
    text: str, syntax: Syntax | None = None, file: str = "<text>"
) -> Iterator[tuple[Term, Position]]:
    """Each clause of the text. Directives are not obeyed."""
    return iter(Reader(text, syntax, file))


def read_term(text: str, syntax: Syntax | None = None, file: str = "<text>") -> Term:
    """The one term in the text. Its final full stop is optional."""
    reader = Reader(text, syntax, file)
    first = reader.read(stop_optional=True)
    if first is None:
        raise reader.error("syntax error: expected a term", len(text))
    if (second := reader.read(stop_optional=True)) is not None:
        raise reader.error("syntax error: expected one term, but found more", second[1].start)
    return first[0]

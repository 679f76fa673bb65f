"""Prolog source as HTML that reads well on a light page and on a dark one."""

from __future__ import annotations

from html import escape

from pygments.lexers.prolog import PrologLexer
from pygments.token import Token, is_token_subtype

from lpe.views.theme import asset, palette

_INKS = [
    (Token.Comment, "muted"),
    (Token.Name.Variable, "variable"),
    (Token.Keyword, "variable"),
    (Token.Name.Function, "blue"),
    (Token.Literal.Number, "amber"),
    (Token.Literal.String.Double, "green"),
]
LONGEST = 200_000
"""Characters that are coloured. The rest of a longer text is left plain."""


def tokens(source: str) -> list[tuple[str, str]]:
    """The text in runs, each with the name of its colour in the palette, or none."""
    runs: list[tuple[str, str]] = []
    for _, token, text in PrologLexer().get_tokens_unprocessed(source[:LONGEST]):
        ink = next((ink for kind, ink in _INKS if is_token_subtype(token, kind)), "")
        if token is Token.Literal.String.Atom and text.startswith("'"):
            ink = "green"
        if text.endswith(".") and ink == "amber":  # The lexer takes a clause's end for a float's.
            runs.append((text[:-1], ink))
            text, ink = ".", ""
        if runs and runs[-1][1] == ink:
            text = runs.pop()[0] + text
        runs.append((text, ink))
    return runs + [(source[LONGEST:], "")] * (len(source) > LONGEST)


def coloured(text: str, ink: str) -> str:
    """The style is inline, since notebook viewers drop style sheets.

    An untrusted notebook drops `light-dark` too, and keeps the light colour in either theme. So the
    text must stand on a backdrop that does the same: that of `line`, `highlight` or a card.
    """
    if not ink:
        return escape(text)
    light, dark = palette("light")[ink], palette("dark")[ink]
    return f'<span style="color:{light};color:light-dark({light},{dark})">{escape(text)}</span>'


def line(markup: str) -> str:
    return asset("card.html").format(heading=markup, body="")


def highlight(source: str) -> str:
    """A `<pre>` element. It scrolls if the source is long."""
    code = "".join(coloured(text, ink) for text, ink in tokens(source.strip("\n")))
    return asset("source.html").strip().format(code=code)

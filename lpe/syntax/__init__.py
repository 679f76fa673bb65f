"""Reading and writing the text of SWI-Prolog, and translating grammar rules."""

from lpe.syntax.grammar import GrammarError, translate_body, translate_rule
from lpe.syntax.layout import write_clause
from lpe.syntax.naming import variable_names
from lpe.syntax.operators import Syntax
from lpe.syntax.positions import Position, PrologSyntaxError
from lpe.syntax.reader import Reader, read_term, read_terms
from lpe.syntax.shortening import shortened
from lpe.syntax.writer import write_term

__all__ = [
    "GrammarError",
    "Position",
    "PrologSyntaxError",
    "Reader",
    "Syntax",
    "read_term",
    "read_terms",
    "shortened",
    "translate_body",
    "translate_rule",
    "variable_names",
    "write_clause",
    "write_term",
]

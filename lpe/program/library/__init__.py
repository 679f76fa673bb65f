"""lpe's own definitions of library predicates, which behave as SWI-Prolog's do in every mode."""

from lpe.program.library.definitions import LibraryDefinition, definition, plain_name, public_name

__all__ = ["LibraryDefinition", "definition", "plain_name", "public_name"]

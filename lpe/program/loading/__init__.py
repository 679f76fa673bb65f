"""From source files to a `Program`, and from its items back to text."""

from lpe.program.loading.files import read_text
from lpe.program.loading.programs import load_program, parse_program
from lpe.program.loading.writing import write_program

__all__ = ["load_program", "parse_program", "read_text", "write_program"]

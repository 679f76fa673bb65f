"""The errors and warnings that SWI-Prolog prints while it loads a program."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Complaint:
    """What SWI-Prolog said while loading. `kind` is syntax, error or warning; 0 is no place."""

    kind: str
    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        place = [self.file, *(str(number) for number in (self.line, self.column) if number)]
        return f"{':'.join(place)}: {self.message}" if self.file else self.message

"""Compares lpe's reader with SWI-Prolog's on the Prolog sources that SWI-Prolog installs.

    python -m benchmarks.reader_agreement

A file agrees if both read the same terms from it. Each term is also written by lpe and read again
by SWI-Prolog. Both readers obey the file's operators and flags, and expand nothing.
"""

import sys
import time
from pathlib import Path

from lpe.program.libraries import library_exports, library_name, path_text
from lpe.program.loading import read_text
from lpe.program.loading.directives import loads, syntax_after
from lpe.program.loading.files import find_source
from lpe.syntax import PrologSyntaxError, Reader, write_term
from lpe.terms import Atom, arguments, conjoin, list_items
from tests.syntax.judge import DUMP, dump, swi_reads, swipl


def home():
    return Path(swipl("--home").stdout.strip())


def exports_of(spec, beside, library):
    """The export list of a module that lpe's table of libraries does not have."""
    name = library_name(spec)
    if name and library_exports(name):
        return []
    places = [library / "_", library / "clp" / "_"] if name else [beside]
    for place in places:
        if path := find_source(name or path_text(spec) or "", place):
            for term, _ in Reader(read_text(path)):
                goal = arguments(term, ":-", 1)
                if not (goal and arguments(goal[0], "encoding", 1)):
                    header = goal and arguments(goal[0], "module", 2)
                    return list_items(header[1])[0] if header else []
    return []


def read_source(path, library):
    """The terms of a file, and whether a syntax error ended them."""
    reader, terms = Reader(read_text(path), file=str(path)), []
    try:
        for term, _ in reader:
            if term is Atom("end_of_file"):
                break
            terms.append(term)
            if goal := arguments(term, ":-", 1):
                reader.syntax = syntax_after(goal[0], reader.syntax)
                for load in loads(goal[0]):
                    operators = load.imported(exports_of(load.spec, path, library))[1]
                    reader.syntax = syntax_after(conjoin(operators), reader.syntax)
    except PrologSyntaxError:
        return terms, True
    return terms, False


def main():
    files = sorted(home().rglob("*.pl"))
    library = home() / "library"
    expected = swipl(DUMP, "sources", *files).stdout.split("end\n")
    agreeing, cut_short, seconds, every = 0, 0, 0.0, []
    for path, dumped in zip(files, expected, strict=False):
        start = time.process_time()
        terms, failed = read_source(path, library)
        seconds += time.process_time() - start
        every += terms
        if [*map(dump, terms), *["error"] * failed] == dumped.splitlines():
            agreeing += not failed
            cut_short += failed
            if failed:
                print(f"both stop at the same syntax error: {path.relative_to(home())}")
        else:
            print(f"differs: {path.relative_to(home())}")
    again = swi_reads([write_term(term) + " ." for term in every])
    same = sum(dump(term) == dumped for term, dumped in zip(every, again, strict=True))
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(swipl("--version").stdout.strip())
    print(f"{agreeing} of {len(files)} files agree to their end, {cut_short} to a syntax error")
    print(f"{same:,} of {len(every):,} terms that lpe writes are read back the same")
    print(f"lpe read {megabytes:.1f} MB in {seconds:.1f} s")
    return agreeing + cut_short != len(files) or same != len(every)


if __name__ == "__main__":
    sys.exit(main())

"""Makes a `Program` of a file or a text."""

from __future__ import annotations

import re
from pathlib import Path

from lpe.errors import LpeError
from lpe.files import AnyPath, file_path
from lpe.program.clauses import Clause, Directive
from lpe.program.libraries import may_load_yall
from lpe.program.loading import files
from lpe.program.loading.collector import collector_paused
from lpe.program.loading.directives import directive, indicator_term, parse_indicator
from lpe.program.loading.loader import Loader
from lpe.program.loading.opacity import find_opaque
from lpe.program.loading.relocation import located
from lpe.program.loading.running import names_in
from lpe.program.modules import Import, Modules, Prolog
from lpe.program.program import Program, SourceTerm
from lpe.syntax import Position
from lpe.terms import Indicator


def load_program(path: AnyPath, prolog: Prolog | None = None, load: bool = False) -> Program:
    """The program in a file, with the user's files that it loads."""
    return _program(files.read_text(path), str(path), file_path(path), prolog, load)


def parse_program(
    text: str,
    name: str = "<text>",
    path: Path | None = None,
    prolog: Prolog | None = None,
    load: bool = False,
) -> Program:
    """The program in a text. Files that it loads are looked for in the working directory, or
    beside `path`, if the text is an edited copy of that file."""
    if len(text) > files.MAX_BYTES:
        raise LpeError(f"{name} is too large: {files.TOO_LARGE}")
    return _program(files.plain_text(text), name, path, prolog, load)


@collector_paused()
def _program(text: str, name: str, path: Path | None, prolog: Prolog | None, load: bool) -> Program:
    modules = Modules(prolog)
    if load:
        from lpe.program.loading.consulting import consult

        terms, read = consult(modules, text, name, path)
        compiles_lambdas = True
    else:
        loader = Loader(modules)
        loader.load_file(text, name, path, modules.main)
        _finish(loader)
        terms, read, state = loader.terms, list(loader.state.files), loader.state
        compiles_lambdas = state.ran_code or any(map(may_load_yall, state.libraries))
    main, user = modules.main, modules.read["user"]
    exports = tuple(dict.fromkeys(key for term in main.exports if (key := parse_indicator(term))))
    if main is not user:
        user.imports |= {key: Import(main.name, key) for key in exports}
    find_opaque(modules)
    items = [located(item, modules) for item in main.items]
    items += [
        Directive(directive("public", indicator_term(key)), implicit=True, runs=False)
        for key in _named_by_others(modules, name, read)
    ]
    return Program(
        tuple(items),
        main.syntax,
        text,
        path,
        None if main is user else main.name,
        exports,
        main.opaque,
        tuple(read),
        modules,
        _spans(terms, items),
        compiles_lambdas,
    )


def _finish(loader: Loader) -> None:
    definitions, modules = loader.definitions, loader.modules
    modules.hooks = definitions.hooks.within(modules.main.name)
    for module, why in definitions.rewritten.items():
        module.is_rewritten = True
        for key in [*module.predicates, *filter(None, map(parse_indicator, module.exports))]:
            module.mark(key, why)


def _spans(terms: list[Position], items: list[Clause | Directive]) -> tuple[SourceTerm, ...]:
    found: dict[Position | None, list[Clause | Directive]] = {place: [] for place in terms}
    for item in items:
        if not item.implicit and item.position in found:
            found[item.position].append(item)
    return tuple(SourceTerm(place, tuple(found[place])) for place in terms)


def _named_by_others(modules: Modules, name: str, read: list[Path]) -> list[Indicator]:
    """The main module's predicates that another file may call: by being loaded into that module,
    by inheriting them from `user`, or with the module's name."""
    main, found = modules.main, set[str]()
    if modules.loaded:  # The other files have not been parsed.
        own = main.path and main.path.resolve()
        others = [file for file in read if file.resolve() != own]
        if not all(file.is_file() for file in others):  # There is only its .qlf file.
            return list(main.predicates)
        text = "\n".join(map(files.read_text, others))
        words = set(re.findall(r"\w+", text))
        return [k for k in main.predicates if k[0] in (words if k[0].isidentifier() else text)]
    for item in main.items:
        if isinstance(item, Clause) and item.implicit and item.position:
            found.update(names_in(item.term) if item.position.file != name else ())
    found -= {key[0] for key, own in main.predicates.items() if all(c.implicit for c in own)}
    for module in modules.read.values():
        if module is not main:
            names = {each for item in module.items for each in names_in(item.term)}
            known = {key[0] for key in (*module.predicates, *module.imports)}
            inherited = names - known if main.name == "user" else set()
            found |= names if main.name in names else inherited
    return [key for key in main.predicates if key[0] in found]

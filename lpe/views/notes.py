"""What a summary has to say beside its figures."""

from __future__ import annotations

from lpe.online import Outcome
from lpe.program.opacity import NEEDS_LOADING
from lpe.residual.comments import shown_key


def remarks(outcome: Outcome) -> list[str]:
    modules, found = outcome.program.modules, []
    if modules.missed:
        missed = _some(list(modules.missed))
        found.append(f"SWI-Prolog is not installed, so lpe could not look into {missed}.")
    if modules.errors:
        first = " ".join(modules.errors[0].split())
        more = f" (and {len(modules.errors) - 1} more)" if modules.errors[1:] else ""
        found.append(f"Loading the program gave an error{more}: {first}")
    kept = [key for key, why in outcome.database.kept.items() if why & NEEDS_LOADING]
    if kept and not modules.loaded and "--load" not in (outcome.kept or ""):
        found.append(f"With --load, lpe could unfold {_some(list(map(shown_key, kept)))}.")
    if modules.main_is_imported:
        found.append("Another file loads the original, so the residual must take its place.")
    return found


def _some(names: list[str]) -> str:
    shown = names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))

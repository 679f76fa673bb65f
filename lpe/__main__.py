"""Starts the `lpe` command, also as `python -m lpe`."""

import atexit
import gc
import os
import signal
import sys


def start() -> None:
    # Ctrl-C ends the process outright until imports are done: they would print or swallow it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports leave no garbage to collect, and at the exit none is worth collecting.
    gc.disable()
    endings: list[SystemExit] = []
    atexit.register(_end_at_once, endings)  # Registered first, so run last.
    from lpe.engine.recursion import roomy

    try:
        roomy(_run)()
    except SystemExit as ending:
        endings.append(ending)
        raise
    finally:
        gc.freeze()


def _run() -> None:
    from lpe.cli import main

    main(prog_name="lpe")


def _end_at_once(endings: list[SystemExit]) -> None:
    """After a success, Python need not free each module and each term. But a user's strategy may
    have left a file open, which only that would flush."""
    if endings and not endings[0].code and "lpe.strategies.user_defined" not in sys.modules:
        os._exit(0)  # `lpe.cli.main` has flushed the output.


if __name__ == "__main__":
    start()

"""Starts the `lpe` command, also as `python -m lpe`."""

import gc
import signal


def start() -> None:
    # Ctrl-C ends the process outright until imports are done: they would print or swallow it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports leave no garbage to collect, and at the exit none is worth collecting.
    gc.disable()
    from lpe.engine.recursion import roomy

    try:
        roomy(_run)()
    finally:
        gc.freeze()


def _run() -> None:
    from lpe.cli import main

    main(prog_name="lpe")


if __name__ == "__main__":
    start()

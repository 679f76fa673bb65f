"""Starts the `lpe` command, also as `python -m lpe`."""

import signal


def start() -> None:
    # Ctrl-C ends the process outright until imports are done: they would print or swallow it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from lpe.cli import main

    main(prog_name="lpe")


if __name__ == "__main__":
    start()

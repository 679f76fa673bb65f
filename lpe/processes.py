"""Ending a child process, and saying how one ended."""

import os
import signal
from contextlib import suppress


def kill_group(leader: int) -> None:
    """Ends the process and all in its group, if any are left."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def cause_of_death(status: int) -> str:
    """Such as `Segmentation fault`, for the negative status of a process that a signal ended."""
    return signal.strsignal(-status) or f"signal {-status}"

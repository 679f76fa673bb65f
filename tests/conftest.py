"""Settings for all tests."""

import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("lpe", derandomize=True, deadline=None, database=None)
settings.load_profile("lpe")

# A shell starts a background job with Ctrl-C ignored, and some tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Commands that tests start find the `lpe` of this environment, activated or not.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture
def same(tmp_path):
    """Specialises main.pl beside other files, and has SWI-Prolog compare the two."""
    import lpe

    def check(main, goal, *queries, load=False, fallback=False, **files):
        for name, text in {"main": main, **files}.items():
            (tmp_path / f"{name}.pl").write_text(text.replace("FOLDER", str(tmp_path)))
        result = lpe.specialize(tmp_path / "main.pl", goal, load=load, fallback=fallback)
        report = result.check(*(queries or [goal]), generated=0, measured=False)
        assert report.verdict == "same", f"{report}\n{result.residual}"
        return result

    return check

"""Real kernels, spoken to as JupyterLab speaks to them."""

import os
import re
import time
from dataclasses import dataclass, field
from itertools import count

import pytest
from jupyter_client.manager import start_new_kernel

PATIENCE = 120


@dataclass
class Result:
    count: int = 0
    out: str = ""
    warnings: str = ""
    error: str = ""
    shown: list[dict] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    """Where it showed what can be replaced later: headings, and boxes of output."""

    @property
    def text(self):
        return "\n".join(bundle["text/plain"] for bundle in self.shown)


class Notebook:
    def __init__(self, kernel, folder):
        env = os.environ | {name: str(folder / name) for name in ("IPYTHONDIR", "XDG_CACHE_HOME")}
        self.manager, self.client = start_new_kernel(kernel_name=kernel, cwd=str(folder), env=env)
        self.folder = folder
        self._ids = count()
        self.displays = {}

    def send(self, code, cell=None, metadata=None, **options):
        """`cell` is a cell's identity. None is a new cell, and "" a console, which has none."""
        cell = f"cell {next(self._ids)}" if cell is None else cell
        metadata = ({"cellId": cell} if cell else {}) | (metadata or {})
        content = {"code": code, "silent": False, "stop_on_error": False} | options
        message = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def receive(self, request, silently_fails=False):
        result = Result()
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if kind == "stream" and content["name"] == "stdout":
                result.out += content["text"]
            elif kind == "stream":
                result.warnings += content["text"]
            elif kind == "error":
                result.error = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content["traceback"]))
            elif place := content.get("transient", {}).get("display_id"):
                self.displays[place] = content["data"]["text/plain"]
                result.places += [place] * (kind == "display_data")
            elif kind in ("display_data", "execute_result"):
                result.shown.append(content["data"])
            elif content.get("execution_state") == "idle":
                break
        reply = self.reply(request)
        assert reply["status"] == ("error" if result.error or silently_fails else "ok")
        result.count = reply["execution_count"]
        return result

    def reply(self, request):
        while True:
            message = self.client.get_shell_msg(timeout=PATIENCE)
            if message["parent_header"]["msg_id"] == request:
                return message["content"]

    def now(self, result):
        """What stands in the result's places by now."""
        return "\n".join(self.displays[place] for place in result.places)

    def attempt(self, code, cell=None, **options):
        return self.receive(self.send(code, cell, **options))

    def run(self, code, cell=None, **options):
        result = self.attempt(code, cell, **options)
        assert not result.error
        return result

    def interrupt(self, template):
        """Interrupts a cell once it has passed the goal that takes the place of `STARTED`."""
        sign = self.folder / f"started{next(self._ids)}"
        request = self.send(template.replace("STARTED", f"make_directory('{sign}')"))
        deadline = time.monotonic() + PATIENCE
        while not sign.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        self.manager.interrupt_kernel()
        return self.receive(request)

    def complete(self, code):
        reply = self.client.complete(code, reply=True, timeout=PATIENCE)["content"]
        return [code[: reply["cursor_start"]] + match for match in reply["matches"]]

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    notebooks = []

    def start(kernel):
        notebooks.append(Notebook(kernel, tmp_path_factory.mktemp("notebook")))
        return notebooks[-1]

    yield start
    for notebook in notebooks:
        notebook.close()


@pytest.fixture(scope="module")
def shared_prolog(start):
    return start("lpe")


@pytest.fixture
def prolog(shared_prolog):
    """The `lpe` kernel, with the cells of earlier tests forgotten."""
    shared_prolog.run("%forget all")
    return shared_prolog

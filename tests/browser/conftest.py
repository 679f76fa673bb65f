"""A real JupyterLab on the loopback interface, driven in Chromium."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import Locator, Page, expect, sync_playwright

PATIENCE = 90_000
"""Milliseconds. A busy machine can take long to start a kernel."""
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@dataclass
class Server:
    url: str
    token: str
    folder: Path
    environment: dict[str, str]


class Lab:
    """One notebook at a time, on one page."""

    def __init__(self, page: Page, server: Server) -> None:
        self.page, self.server = page, server

    def open(self, *cells: str, kernel: str = "python3") -> None:
        """Opens a new notebook with these code cells, and waits for its kernel."""
        name = f"n{secrets.token_hex(4)}"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata["kernelspec"] = {"name": kernel, "display_name": kernel}
        nbformat.write(notebook, self.server.folder / f"{name}.ipynb")
        address = f"{self.server.url}/lab/workspaces/{name}/tree/{name}.ipynb"
        self.page.goto(f"{address}?token={self.server.token}")
        self._wait_for_kernel()

    def reopen(self, trusted: bool = True) -> None:
        """Saves the notebook, restarts its kernel, and loads the page again."""
        panel = "window.jupyterapp.shell.currentWidget"
        self.page.evaluate(f"{panel}.context.save()")
        if not trusted:  # A changed file no longer bears the server's signature.
            path = self.server.folder / self.page.evaluate(f"{panel}.context.path")
            notebook = nbformat.read(path, as_version=4)
            notebook.metadata["changed"] = True
            nbformat.write(notebook, path)
        self.restart()
        self.page.reload()
        self._wait_for_kernel()

    def restart(self) -> None:
        self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

    def _wait_for_kernel(self) -> None:
        self.page.wait_for_function(
            """() => {
                const panel = window.jupyterapp?.shell.currentWidget;
                const kernel = panel?.sessionContext?.session?.kernel;
                return kernel?.connectionStatus === "connected" && kernel.status === "idle";
            }"""
        )
        self.page.evaluate("window.jupyterapp.shell.collapseLeft()")

    def command(self, name: str, **arguments: object) -> None:
        """Starts one of JupyterLab's commands, such as `kernelmenu:interrupt`."""
        start = "([name, given]) => { window.jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(start, [name, arguments])

    def cell(self, index: int) -> Locator:
        return self.page.locator(".jp-Notebook .jp-CodeCell").nth(index)

    def output(self, index: int) -> Locator:
        return self.cell(index).locator(".jp-OutputArea").first

    def select(self, index: int) -> None:
        select = "i => { window.jupyterapp.shell.currentWidget.content.activeCellIndex = i }"
        self.page.evaluate(select, index)

    def run(self, index: int, wait: bool = True) -> Locator:
        """Runs a cell, and gives its output area."""
        self.select(index)
        if wait:
            self.page.evaluate("window.jupyterapp.commands.execute('notebook:run-cell')")
        else:
            self.command("notebook:run-cell")
        return self.output(index)

    def theme(self, name: str) -> None:
        """`Light` or `Dark`."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        body = self.page.locator("body")
        expect(body).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """It has settings and data folders of its own. Kernels installed with `environment` show."""
    home, folder = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token = secrets.token_hex(16)
    environment = os.environ | {name: str(home / name) for name in places}
    environment["JUPYTER_TOKEN"] = token
    environment["PYTHONHASHSEED"] = "3"  # With this one, a menu with None as a value is blank.
    del environment["MPLBACKEND"]
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab"
    for plugin, text in {
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
        "notebook-extension/tracker": '{"windowingMode": "none"}',
    }.items():
        (settings / plugin).parent.mkdir(parents=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(text)
    options = [
        *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"),
        *(f"--port={port}", "--port-retries=0", f"--ServerApp.root_dir={folder}"),
        *("--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
    ]
    with open(home / "log", "w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], env=environment, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, (
                home / "log"
            ).read_text()
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", token, folder, environment)
    finally:
        process.terminate()
        process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium; `make test-browser` installs it"
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """A page that may not reach beyond this machine. A test fails if it tries."""
    outside = []

    def is_outside(url: str) -> bool:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and parts.hostname != "127.0.0.1"

    def refuse(route) -> None:
        outside.append(route.request.url)
        route.abort()

    with browser.new_context(viewport={"width": 1280, "height": 1200}) as context:
        context.set_default_timeout(PATIENCE)
        context.route(is_outside, refuse)
        yield context.new_page()
    assert not outside


@pytest.fixture
def lab(page, server):
    yield Lab(page, server)
    headers = {"Authorization": f"token {server.token}"}
    for session in page.request.get(f"{server.url}/api/sessions", headers=headers).json():
        page.request.delete(f"{server.url}/api/sessions/{session['id']}", headers=headers)

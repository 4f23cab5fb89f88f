"""A real JupyterLab on loopback, and the system's Chromium to drive it."""

import contextlib
import functools
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

BROWSERS = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
CHROMIUM = next(filter(None, BROWSERS), None)
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
expect.set_options(timeout=30_000)


@contextlib.contextmanager
def jupyterlab(root, home):
    """Yield a function from a path on the server to its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = home / "lab/user-settings/@jupyterlab"
    for name, values in {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }.items():
        file = settings / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    token = secrets.token_hex(16)
    env = os.environ | {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    env.pop("MPLBACKEND", None)
    options = f"--no-browser --allow-root --ip=127.0.0.1 --port={port} --expose-app-in-browser"
    options += f" --IdentityProvider.token={token} --LabApp.extension_manager=readonly"
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd=root, env=env, stderr=log) as server,
    ):
        try:
            # An open port is not enough: Jupyter tries the port, and closes it, before it serves.
            for _ in range(600):
                with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=30)) as probe:
                    try:
                        probe.request("GET", "/api")
                        probe.getresponse()
                        break
                    except OSError:
                        time.sleep(0.1)
            yield lambda path: f"http://127.0.0.1:{port}/{path}{'?&'['?' in path]}token={token}"
        finally:
            server.terminate()


class Counting(SimpleHTTPRequestHandler):
    """A plain static host: it does not compress, and answers 304 for what a browser has."""

    def copyfile(self, source, outputfile):
        content = source.read()
        self.server.sent.append((self.path, len(content)))
        with contextlib.suppress(ConnectionError):
            outputfile.write(content)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def static_host(folder):
    """Yield its address, and a list that grows by each path that it sends, with its size."""
    handler = functools.partial(Counting, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.sent = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", server.sent
        server.shutdown()


@contextlib.contextmanager
def chromium_with_profile(profile):
    """A browser that keeps its cache and storage in that folder, and can resolve no name."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=CHROMIUM,
            viewport={"width": 1366, "height": 850},
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        yield context.pages[0]
        context.close()


@contextlib.contextmanager
def chromium():
    """Yield a page of laptop size. Requests that would leave this machine go to `page.blocked`."""

    def block(route):
        page.blocked.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1366, "height": 850})
        page.blocked = []
        page.context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), block)
        yield page
        browser.close()


def command(page, name, **arguments):
    page.evaluate("([n, a]) => jupyterapp.commands.execute(n, a).then(() => 0)", [name, arguments])


def open_notebook(page, address, path):
    page.goto(address(f"lab/workspaces/{secrets.token_hex(4)}/tree/{path}"))
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status == 'idle'", timeout=90_000)


def serious_faults(page, within=None):
    found = []
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        violations = Axe().run(page, within).response["violations"]
        found += [
            (v["id"], v["nodes"][0]["html"][:150])
            for v in violations
            if v["impact"] in ("serious", "critical")
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    return found


@contextlib.contextmanager
def marking_page(folder, homework):
    """Run `course mark`, and yield the link that it prints."""
    line = [sys.executable, "-c", "from teaching.cli import main; main()", "mark", homework]
    options = {"cwd": folder, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*line, "--no-browser"], **options) as server:
        try:
            link = next(line.strip() for line in server.stdout if "http://" in line)
            threading.Thread(target=server.stdout.read, daemon=True).start()
            yield link
        finally:
            server.terminate()


def sit_down(page, link, marker):
    page.goto(link)
    expect(page.locator("#message")).to_contain_text("Type your name")
    page.keyboard.type(f"{marker}\n")
    expect(page.locator("#work")).to_be_focused()
    return page

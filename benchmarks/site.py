"""The students' site in Chromium, against stock JupyterLite and against JupyterLab.

PYODIDE=folder is needed, since the stock site gets the same Pyodide. LECTURES="03 07" shortens it.
"""

import importlib
import json
import os
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import nbformat

from benchmarks.frames import frame_rates
from benchmarks.grading import COURSE, timed
from benchmarks.timing import ROOT, duration, heading, row, seconds

browser = importlib.import_module("tests.browser")
LECTURES = tuple(os.environ.get("LECTURES", "").split()) or ""
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
IMPORTS = "import numpy, matplotlib.pyplot"
FIRST = "lab/index.html?path=notebooks/01_neurons.ipynb"


def stock_site(folder: Path, pyodide: str) -> None:
    source = folder.with_name("stock-source")
    shutil.copytree(pyodide, source / "static/pyodide")
    (source / "files/notebooks").mkdir(parents=True)
    nbformat.write(
        nbformat.read(ROOT / "notebooks/01_neurons.ipynb", 4),
        source / "files/notebooks/01_neurons.ipynb",
    )
    (source / "pypi").mkdir()  # Otherwise its kernel would fetch this from PyPI.
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "comm"]
    timed(source / "pypi", *download)
    config = {"jupyter-config-data": {"exposeAppInBrowser": True}}
    (source / "jupyter-lite.json").write_text(json.dumps(config))
    options = {"LiteBuildConfig": {"apps": ["lab"]}}
    (source / "jupyter_lite_config.json").write_text(json.dumps(options))
    timed(source, sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", str(folder))


def start(page: Any, address: str) -> None:
    """Open a notebook, and wait until its Python has NumPy and matplotlib."""
    page.goto(address)
    page.wait_for_function(KERNEL, timeout=90_000)
    reply = page.evaluate(f"code => {KERNEL}.requestExecute({{code}}).done", IMPORTS)
    if reply["content"]["status"] != "ok":
        raise RuntimeError(reply["content"])


def two_visits(address: str, sent: list[tuple[str, int]]) -> list[float]:
    """Seconds and megabytes: of a first visit, and of another after the browser is restarted."""
    found = []
    with tempfile.TemporaryDirectory() as profile:
        for _ in range(2):
            with browser.chromium_with_profile(profile) as page:
                sent.clear()
                found += [seconds(partial(start, page, address)), sum(n for _, n in sent) / 1e6]
                if len(found) == 2:
                    page.wait_for_timeout(8000)  # Nobody leaves at once.
    return found


def visits(host: str, sent: list[tuple[str, int]]) -> None:
    rounds = [
        [two_visits(f"{host}{s}/{FIRST}", sent) for s in ("ours/run", "stock")] for _ in "123"
    ]
    ours, stock = (
        [statistics.median(values) for values in zip(*side, strict=True)]
        for side in zip(*rounds, strict=True)
    )
    heading("Opening a notebook, and importing NumPy and matplotlib", "Stock JupyterLite")
    for k, visit in ((0, "first visit"), (2, "second visit")):
        row(visit, ours[k], stock[k])
        print(f"| {visit}, fetched | {ours[k + 1]:.1f} MB | {stock[k + 1]:.1f} MB | |")


def run_all(page: Any) -> float:
    browser.command(page, "notebook:clear-all-cell-outputs")
    time = seconds(partial(browser.command, page, "notebook:run-all-cells"))
    if errors := page.locator("[data-mime-type$='.stderr'], [data-mime-type$='.error']").all():
        raise RuntimeError(errors[0].inner_text())
    return time


def lectures(host: str, course: Path, scratch: Path) -> None:
    print("\n| Run all cells | On the site | JupyterLab | Times as long | Frames a second |")
    print("|---|--:|--:|--:|--:|")
    with (
        browser.jupyterlab(course, scratch / "home") as lab,
        browser.chromium_with_profile(scratch / "profile") as page,
    ):
        for path in sorted(course.glob("notebooks/*.ipynb")):
            if path.name.startswith(LECTURES):
                start(page, lab(f"lab/workspaces/{path.stem}/tree/notebooks/{path.name}"))
                peer = run_all(page)
                start(page, f"{host}ours/run/lab/index.html?path=notebooks/{path.name}")
                ours = run_all(page)
                rates = ", ".join(f"{rate:.0f}" for _, rate, _ in frame_rates(page))
                times = f"{duration(ours)} | {duration(peer)} | {ours / peer:.1f}"
                print(f"| {path.stem} | {times} | {rates} |", flush=True)


def main() -> None:
    pyodide = os.environ.get("PYODIDE", "")
    if not (browser.CHROMIUM and pyodide and Path(pyodide).is_dir()):
        print("\nThe site was not measured: that needs Chromium, and PYODIDE=a folder.")
        return
    with tempfile.TemporaryDirectory() as name:
        scratch, course = Path(name), Path(name, "course")
        timed(scratch, *COURSE, "init", "course")
        timed(course, *COURSE, "site", "../www/ours", "--pyodide", str(Path(pyodide).resolve()))
        with browser.static_host(scratch / "www") as (host, sent):
            if not LECTURES:
                stock_site(scratch / "www/stock", pyodide)
                visits(host, sent)
            lectures(host, course, scratch)

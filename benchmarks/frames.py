"""Frames a second that reach the screen, in JupyterLab and headless Chromium."""

import importlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.timing import ROOT

# Moves the slider on every screen refresh for two seconds, and counts the pictures that load.
DRAG = """async (output, drag) => {
  let frames = 0, turn = 0;
  output.querySelector('img').addEventListener('load', () => frames++);
  const slider = output.querySelector('.noUi-target').noUiSlider;
  const [low, high] = [slider.options.range.min, slider.options.range.max].map(Number);
  for (const end = performance.now() + 2000; performance.now() < end; ) {
    if (drag) slider.set(low + (high - low) * (turn++ % 7) / 6);
    await new Promise(requestAnimationFrame);
  }
  const during = frames;
  await new Promise(done => setTimeout(done, drag ? 500 : 0));
  return [during / 2, frames - during];
}"""


def frame_rates(page: Any) -> Iterator[tuple[str, float, int]]:
    """For each explorer of a notebook that has run: its first slider, its rate and its lag."""
    page.wait_for_timeout(1000)
    for output in page.locator(".jp-OutputArea-output:has(.widget-image):has(.noUi-target)").all():
        output.scroll_into_view_if_needed()
        plays = output.locator("button.widget-toggle-button")
        if plays.count():
            plays.click()
        rate, late = output.evaluate(DRAG, not plays.count())
        slider = output.locator(".widget-slider .widget-label").first.inner_text()
        yield "playing" if plays.count() else slider, rate, late


def main() -> None:
    browser = importlib.import_module("tests.browser")
    if not browser.CHROMIUM:
        print("\nChromium is not on PATH, so frames in the browser were not measured.")
        return
    print("\n| In the browser | Frames a second | Frames after letting go |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as home:
        lectures = shutil.copytree(ROOT / "notebooks", Path(root, "notebooks"))
        with browser.jupyterlab(root, Path(home)) as address, browser.chromium() as page:
            for path in sorted(lectures.glob("*.ipynb")):
                browser.open_notebook(page, address, f"notebooks/{path.name}")
                browser.command(page, "notebook:run-all-cells")
                for label, rate, late in frame_rates(page):
                    print(f"| {path.stem}: {label} | {rate:.0f} | {late} |", flush=True)

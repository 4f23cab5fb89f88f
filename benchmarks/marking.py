"""The marking page in Chromium, on a large class in which no two written answers are the same."""

import importlib
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.copies import read
from benchmarks.grading import COURSE, STUDENTS, classroom, timed
from benchmarks.timing import duration
from teaching.course import cells
from teaching.demo import sample

browser = importlib.import_module("tests.browser")
# From a key to the first screen refresh after the page has changed.
PRESS = """([key, code, id]) => new Promise((done) => {
  const began = performance.now();
  const watcher = new MutationObserver(() => {
    watcher.disconnect();
    requestAnimationFrame(() => done((performance.now() - began) / 1000));
  });
  watcher.observe(document.getElementById(id), {childList: true});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, code, bubbles: true}));
})"""


def write_essays(folder: Path) -> None:
    rng, honest = random.Random(0), list(read("honest").values())
    for number, path in enumerate(sorted(folder.glob("submitted/*/hw1/hw1.ipynb"))):
        keys = ("hw1-zero", "hw1-universal")
        essays = {key: f"{rng.choice(honest)[key]} ({number})" for key in keys}
        path.write_text(json.dumps(sample.answered(cells.load(path), essays)))


def main() -> None:
    if not browser.CHROMIUM:
        print("\nChromium is not on PATH, so the marking page was not measured.")
        return
    size = 10 * STUDENTS
    print(f"\n| Marking hw1 for {size:,} | Median | Slowest of 50 |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = classroom(Path(scratch), "hw1", size)
        write_essays(folder)
        timed(folder, *COURSE, "grade", "hw1")
        began = time.perf_counter()
        with browser.marking_page(folder, "hw1") as link:
            print(f"| `course mark`, until its link | {duration(time.perf_counter() - began)} | |")
            with browser.chromium() as page:
                browser.sit_down(page, link, "A marker")
                keys = (["f", "KeyF", "score"], ["Enter", "Enter", "answer"])
                times = [[page.evaluate(PRESS, key) for key in keys] for _ in range(50)]
        for what, own in zip(
            ("a mark is saved", "the next answer"), zip(*times, strict=True), strict=True
        ):
            print(f"| {what} | {duration(statistics.median(own))} | {duration(max(own))} |")
        for command in ("export hw1", "term"):
            print(
                f"| `course {command}` | "
                f"{duration(timed(folder, *COURSE, *command.split())[0])} | |"
            )

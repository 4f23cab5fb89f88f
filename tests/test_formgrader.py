"""Marking in Formgrader, in a browser, and the two pages that the export writes."""

import zipfile

from browser import chromium, jupyterlab, needs_browser
from conftest import solved, write
from playwright.sync_api import expect

from teaching.commands import grade as commands

pytestmark = needs_browser


def test_a_mark_from_formgrader_reaches_the_sheet_and_survives_a_regrade(course, tmp_path):
    attack = "<img src=x onerror=\"document.title='attacked'\">"
    shown = f"from IPython.display import HTML\nHTML({attack!r})"
    work = solved(zero=f"It ties: $a \\le 0$. {attack}", universal="YOUR ANSWER HERE", nand=shown)
    write(course.root / "submitted/a/hw1/hw1.ipynb", work)
    write(course.root / "submitted/held/hw1/hw1.ipynb", attack)
    commands.grade(course, "hw1")
    with course.gradebook() as gradebook:
        ids = {s: gradebook.find_submission_notebook("hw1", "hw1", s).id for s in ("a", "held")}
    (tmp_path / "home").mkdir()
    with jupyterlab(course.root, tmp_path / "home") as address, chromium() as page:
        page.goto(address("lab"))  # Logs in.
        assert page.goto(address(f"formgrader/submissions/{ids['held']}/")).ok
        expect(page.locator("body")).to_contain_text("Held for review")
        page.goto(address(f"formgrader/submissions/{ids['a']}/"))
        expect(page.locator("#hw1-nor-check")).to_have_attribute("placeholder", "2")
        for field, text, kind in [
            ("#hw1-zero", "1.5", "grade"),
            ("#hw1-zero-comment", "And networks?", "comment"),
        ]:
            with page.expect_response(f"**/api/{kind}/*"):
                page.locator(field).fill(text)
                page.locator(field).blur()
        assert page.title() != "attacked"

        commands.grade(course, "hw1", force=True)
        commands.export(course, "hw1", out := tmp_path / "out")
        assert "a,a,14.50" in (out / "grades.csv").read_text("utf-8")
        zipfile.ZipFile(out / "feedback.zip").extractall(out)
        page.blocked.clear()
        page.goto((out / "a/hw1-feedback.html").as_uri())
        expect(page.locator("body")).to_contain_text("And networks?")
        expect(page.locator(".theirs math")).to_be_visible()
        assert page.title() == "hw1: feedback"
        page.goto((out / "report.html").as_uri())
        expect(page.locator("body")).to_contain_text("1 held for review")
        assert not page.blocked

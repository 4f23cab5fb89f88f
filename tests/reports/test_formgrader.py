"""Marking in Formgrader, in a browser, and the two pages that the export writes."""

import base64
import zipfile

from browser import chromium, jupyterlab, needs_browser
from kit import index_of, photo, solved
from playwright.sync_api import expect

pytestmark = needs_browser
WIDE = f"\n\n$${' + '.join(['x_1'] * 60)}$$\n\n{'|a' * 40}|\n{'|-' * 40}|\n\n{'w' * 200}"


def test_a_mark_from_formgrader_reaches_the_sheet_and_survives_a_regrade(term, tmp_path):
    attack = "<img src=x onerror=\"document.title='attacked'\">"
    shown = f"from IPython.display import HTML\nHTML({attack!r})"
    zero = f"It ties: $a \\le 0$. {attack} ![](attachment:a%20b.webp){WIDE}"
    work = solved(zero=zero, universal="YOUR ANSWER HERE", nand=shown)
    picture = base64.b64encode(photo("WEBP", size=(900, 50))).decode()
    work["cells"][index_of(work, "hw1-zero")]["attachments"] = {"a b.webp": {"image/webp": picture}}
    term.grade({"a.ipynb": work, "held/a.ipynb": attack, "held/a.pdf": "%PDF"}, name="hw1")
    with term.gradebook() as gradebook:
        ids = {s: gradebook.find_submission_notebook("hw1", "hw1", s).id for s in ("a", "held")}
    (tmp_path / "home").mkdir()
    with jupyterlab(term.root, tmp_path / "home") as address, chromium() as page:
        page.goto(address("lab"))  # Logs in.
        assert page.goto(address(f"formgrader/submissions/{ids['held']}/")).ok
        expect(page.locator("body")).to_contain_text("Held for review")
        document = page.get_by_role("link", name="a.pdf").first.evaluate("link => link.href")
        assert page.request.get(document).body() == b"%PDF"
        page.goto(address(f"formgrader/submissions/{ids['a']}/"))
        expect(page.locator("#hw1-nor-check")).to_have_attribute("placeholder", "2")
        assert page.locator(".nbgrader_cell img").evaluate("img => img.naturalWidth") == 900
        for field, text, kind in [
            ("#hw1-zero", "1.5", "grade"),
            ("#hw1-zero-comment", "And networks?", "comment"),
        ]:
            with page.expect_response(f"**/api/{kind}/*"):
                page.locator(field).fill(text)
                page.locator(field).blur()
        assert page.title() != "attacked"

        term.grade(name="hw1", force=True)
        assert term.marks("a", name="hw1") == [14.5]
        zipfile.ZipFile(term.out / "feedback.zip").extractall(term.out)
        page.blocked.clear()
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto((term.out / "a/hw1-feedback.html").as_uri())
        expect(page.locator("body")).to_contain_text("And networks?")
        expect(page.locator(".theirs math").first).to_be_visible()
        assert page.title() == "hw1: feedback"
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.goto((term.out / "report.html").as_uri())
        expect(page.locator("body")).to_contain_text("1 held for review")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert not page.blocked

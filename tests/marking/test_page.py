"""`course mark`, as a server and in a browser."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from browser import chromium, marking_page, needs_browser, serious_faults, sit_down
from kit import photo, problem_set, question
from playwright.sync_api import expect

from teaching.commands.settle import who

ROSTER = "Name,Email\nAda Ay,ada@example.edu\nBob Bee,bob@example.edu\nCem Cee,cem@example.edu\n"
SCRIPTS = """$x^2$
<script>document.title = 'ran'</script> <img src=x onerror="document.title='ran'">
[a link](javascript:document.title='ran') ![far](https://example.org/p.png) ![near](p.png)"""


@pytest.fixture
def page():
    with chromium() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert (page.blocked, errors) == ([], [])


def status(link, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(link).netloc, timeout=30)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("POST" if body else "GET", path, body, headers)
    return connection.getresponse().status


def test_the_server_wants_its_token_and_takes_no_write_from_another_site(term):
    term.grade({"ada.ipynb": term.worth(5, why="Round.")})
    with marking_page(term.root, "ps1") as link:
        token, kind = f"?{urlsplit(link).query}", {"Content_Type": "application/json"}
        body = json.dumps({"place": {"tab": "1", "marker": "A"}})
        assert urlsplit(link).hostname == "127.0.0.1"
        assert [status(link, f"/{token}"), status(link, f"/go{token}", body, **kind)] == [200, 200]
        for path in ("/", "/marking.js", "/?token=", "/?token=%C3%A9", f"/{token}x", "/any/thing"):
            assert status(link, path) == 403
        assert status(link, "/go", body, **kind) == 403
        for headers in (
            kind | {"Origin": "http://127.0.0.1:1"},
            kind | {"Origin": "null"},
            kind | {"Sec_Fetch_Site": "same-site"},
            {"Content_Type": "text/plain"},
        ):
            assert status(link, f"/go{token}", body, **headers) == 403
        assert status(link, f"/../server.py{token}") == 404
        for nonsense in ("{", "[]", '{"place": 3}', "[" * 100_000):
            assert status(link, f"/mark{token}", nonsense, **kind) == 400


@needs_browser
def test_two_markers_share_a_class_at_two_keys_an_answer(term, page):
    essays = {f"s{n}": f"Reason number {n}." for n in range(4)}
    term.grade({f"{name}.ipynb": term.worth(5, why=text) for name, text in essays.items()})
    with marking_page(term.root, "ps1") as link:
        first = sit_down(page, link, "First")
        second = sit_down(page.context.browser.new_page(), link, "Second")
        assert first.inner_text("#answer") != second.inner_text("#answer")
        second.fill("#find input", f"s{first.inner_text('#answer').strip()[-2]}")
        second.keyboard.press("Enter")
        expect(second.locator("#work")).to_be_focused()
        expect(second.locator("#answer")).to_have_text(first.inner_text("#answer"))
        first.keyboard.type("f\n")
        expect(first.locator("#progress")).to_have_text("1 of 4 marked")
        second.keyboard.type("0\n")
        expect(second.locator("#message")).to_contain_text("First has just marked")
        expect(second.locator("#score")).to_contain_text("5 of 5")

        first.keyboard.type("aHalf of it.\n2\n")
        expect(first.locator("#score")).to_contain_text("2 of 5")
        first.keyboard.type("\ns\nm")
        expect(first.locator("#progress")).to_have_text("3 of 4 marked")
        expect(first.locator("#score")).to_contain_text("Not marked")
        first.keyboard.type("0.5\n")
        expect(first.locator("#work")).to_be_focused()
        first.keyboard.type("cSee me.")
        first.keyboard.press("Escape")
        first.keyboard.press("Enter")
        expect(first.locator("#finished")).to_be_visible()
        assert sorted(term.marks(*essays)) == [5.5, 7, 7, 10]
        assert b"See me." in b"".join(term.feedback().values())
        first.keyboard.type("uu")
        expect(first.locator("#progress")).to_have_text("3 of 4 marked")
        assert serious_faults(first) == []


@needs_browser
def test_a_comment_is_added_to_and_never_saved_over_anothers(term, page):
    term.grade({"ada.ipynb": term.worth(5, why="Round.")})
    with marking_page(term.root, "ps1") as link:
        first = sit_down(page, link, "First")
        second = sit_down(page.context.browser.new_page(), link, "Second")
        for marker, text in ((first, "One."), (first, " Two."), (second, "Mine.")):
            with marker.expect_response(lambda reply: "/mark?" in reply.url):
                marker.keyboard.type(f"c{text}")
                marker.keyboard.press("Escape")
        expect(second.locator("#message")).to_contain_text("You wrote: Mine.")
        second.keyboard.type("f\n")
        expect(second.locator("#finished")).to_be_visible()
    assert b"<p>One. Two.</p>" in b"".join(term.feedback().values())


@needs_browser
def test_maths_pictures_and_a_pdf_are_shown_and_nothing_of_a_students_runs(term, page):
    files = {"ps1.ipynb": term.worth(5, why=SCRIPTS), "p.png": photo()}
    files |= {"a.pdf": photo("PDF"), "broken.pdf": "%PDF no more"}
    term.grade({f"<img src=x onerror=alert(1)>/{name}": data for name, data in files.items()})
    with marking_page(term.root, "ps1") as link:
        sit_down(page, link, "<b>First</b>")
        expect(page.locator("#answer math")).to_have_count(1)
        expect(page.get_by_alt_text("near")).to_have_js_property("naturalWidth", 64)
        expect(page.get_by_alt_text("Page 1")).to_have_js_property("naturalWidth", 1500)
        expect(page.locator("#more")).to_contain_text("It cannot be shown here.")
        page.keyboard.type("fnw")
        expect(page.locator("#more")).to_contain_text("def area")
        expect(page.locator("#score")).to_contain_text("by <b>First</b>")
        assert page.title() == "ps1: marking"
        assert page.locator("[onerror], main script, [href^=javascript]").count() == 0


@needs_browser
def test_what_waits_is_settled_on_the_page(term, page):
    files = {"Ada Ay/one.ipynb": term.worth(2), "Ada Ay/two.ipynb": term.worth(3)}
    term.grade(files | {"final version.ipynb": term.worth(5)}, ROSTER)
    people = "Ada Ay", "Bob Bee"
    with marking_page(term.root, "ps1") as link:
        sit_down(page, link, "First").click("#show-waiting")
        expect(page.locator(".rivals")).to_contain_text("def rim")
        assert serious_faults(page) == []
        page.get_by_role("button", name="Count one.ipynb").click()
        page.get_by_role("button", name="Undo").click()
        page.get_by_role("button", name="Count two.ipynb").click()
        expect(page.locator("#waiting")).to_contain_text("two.ipynb counts")
        page.get_by_label("It belongs to").fill("cem@example.edu")
        page.keyboard.press("Enter")
        page.locator("p", has_text="is cem@").get_by_role("button").click()
        page.get_by_label("It belongs to").fill("Bob Bea")
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("The nearest: Bob Bee")
        page.get_by_label("It belongs to").fill("Bob Bee")
        page.keyboard.press("Enter")
        expect(page.locator("#waiting")).to_contain_text("Nothing else waits")
    assert term.marks(*people, "Cem Cee") == [3, 5, None]


def test_an_owner_who_was_taken_back_does_not_get_the_next_file_of_that_name(term):
    term.grade({"mystery.ipynb": term.worth(5)}, ROSTER)
    term.do(who, "mystery", "Cem Cee")
    term.do(who, "mystery", "nobody")
    term.grade({"mystery.ipynb": term.worth(5, "ps2")}, ROSTER, "ps2")
    assert term.marks("Cem Cee", name="ps2") == [None]


@needs_browser
def test_a_new_question_and_unknown_lateness_are_settled_on_the_page(term, page):
    old = term.worth(5)
    term.author(
        problem_set(
            more=question("twice", "def twice(x):\n    return 2 * x", "assert twice(2) == 4")
        )
    )
    (term.root / "course.toml").write_text("[late]\npercent_per_day = 25")
    sheet = 'Student,ID,Section,ps1 (9)\nPoints Possible,,,12\n"Ay, Ada",1,A,'
    term.grade({"ayada_LATE_1_11_ps1.ipynb": old}, sheet)
    with marking_page(term.root, "ps1") as link:
        sit_down(page, link, "First").click("#show-waiting")
        for button in ("Zero", "Undo", "Full points"):
            page.locator("#waiting").get_by_role("button", name=button).click()
        page.get_by_label("Days late").fill("1")
        page.keyboard.press("Enter")
        expect(page.locator("#waiting")).to_contain_text("Nothing else waits")
    assert term.marks("Ay, Ada") == [4]

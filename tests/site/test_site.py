"""The site in a real browser, served from a subfolder, with every outside request aborted."""

import base64
import io
import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from browser import CHROMIUM, chromium, chromium_with_profile, command, serious_faults, static_host
from kit import RIGHT_AREA, ROOT, Term, photo, problem_set, read
from nbformat import v4
from playwright.sync_api import expect

from teaching.commands.build import for_students
from teaching.course.errors import CourseError
from teaching.site import pyodide
from teaching.site.lecture import Lecture
from teaching.site.publish import publish

PYODIDE = os.environ.get("PYODIDE")  # A folder, or "makers" to fetch it.
needs_pyodide = pytest.mark.skipif(
    not (PYODIDE and CHROMIUM),
    reason="The site's tests need Chromium, and PYODIDE=a folder with Pyodide.",
)
SLOW = 45_000  # Milliseconds, for Python to start in the browser on a busy machine.


def write_site(term, folder):
    publish(
        term.course,
        *term.do(for_students),
        folder,
        None if PYODIDE in (None, "makers") else Path(PYODIDE),
    )


@pytest.fixture(scope="module")
def site(template, tmp_path_factory):
    """The course, the site's folder, and its address."""
    top = tmp_path_factory.mktemp("site")
    term, folder = Term(shutil.copytree(template, top / "course")), top / "www/a folder/site"
    shutil.copytree(ROOT / "notebooks", term.root / "notebooks")
    dates = (
        'timezone = "Asia/Tokyo"\n[lectures]\n10_memory = '
        "2999-01-02T09:00:00\n[homework]\nhw1.opens = 2999-01-01\nps1.due = 2027-03-01T17:00:00"
    )
    (term.root / "course.toml").write_text(dates)
    write_site(term, folder)
    with static_host(top / "www") as (host, _):
        yield term, folder, f"{host}a%20folder/site/"


@pytest.fixture
def page():
    with chromium() as page:
        yield page
        assert page.blocked == []


def open_in_lite(page, address, path):
    page.goto(f"{address}run/lab/index.html?path={path}")
    page.locator(f"#desk[data-ready='{path}']").wait_for(timeout=SLOW)


@needs_pyodide
def test_no_file_holds_what_has_not_opened_or_what_only_instructors_have(site):
    files = {str(path): path.read_bytes() for path in site[1].rglob("*") if path.is_file()}
    for name, content in list(files.items()):
        if name.endswith("course.zip") or "/helpers-" in name:
            archive = zipfile.ZipFile(io.BytesIO(content))
            files |= {inner: archive.read(inner) for inner in archive.namelist()}
    assert "helpers/backprop.py" in files
    assert not [
        name for name in files if "teaching/" in name or "hw1" in name or "10_memory" in name
    ]
    for secret in (b"return PI * r**2", b"area(10)", b"Now we take a knife", b'"10.1": Exercise'):
        assert not [name for name, content in files.items() if secret in content]


@needs_pyodide
def test_a_student_reads_searches_and_answers_without_python(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(site[2])
    expect(page.locator("main")).to_contain_text("Due Mon 01 Mar 2027, 17:00 JST")
    expect(page.locator("main")).to_contain_text("Opens Wed 02 Jan 2999, 09:00 JST")
    page.get_by_role("searchbox").fill("Keeling carbon")
    page.locator("#found a").first.click()
    expect(page.locator("h1")).to_have_text("12 · Any curve")
    question = page.locator(".quick").first
    for answer, reply in [("1", "still off"), ("", "Which ramps"), ("-1", "✓")]:
        question.locator("input").fill(answer)
        question.locator("input").press("Enter")
        expect(question).to_contain_text(reply)
    expect(page.get_by_text("return H @ v")).to_be_hidden()
    page.locator("[rel=next]").click()
    page.get_by_role("link", name="Slides").click()
    expect(page.locator("#place")).to_contain_text("1 of")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".slide:visible")).to_contain_text("Predict")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("n")
    expect(page.get_by_text("The outer tent draws")).to_be_visible()
    assert not [url for url in asked if "/run/" in url]


@needs_pyodide
@pytest.mark.parametrize(
    "name", ["index", "06_backpropagation", "14_autodiff", "05_folding-slides"]
)
def test_axe_finds_nothing_serious(site, page, name):
    page.goto(f"{site[2]}{name}.html")
    assert serious_faults(page) == []


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH.")
def test_axe_finds_nothing_serious_in_feedback_or_the_report(term, page):
    term.grade({"a.ipynb": term.worth(2), "b.ipynb": term.worth(5)})
    (term.root / "feedback.html").write_bytes(next(iter(term.feedback().values())))
    for path in (term.root / "feedback.html", term.out / "report.html"):
        page.goto(path.as_uri())
        assert serious_faults(page) == []


@needs_pyodide
def test_a_lecture_runs_and_its_explorer_moves(site, page):
    open_in_lite(page, site[2], "notebooks/05_folding.ipynb")
    command(page, "notebook:clear-all-cell-outputs")
    command(page, "notebook:run-all-cells")
    fold = page.locator(".jp-OutputArea-output", has_text="fold (°)")
    expect(fold).to_contain_text("No cut separates them", timeout=SLOW)
    fold.locator(".noUi-handle").press("End")
    expect(fold).to_contain_text("the absolute value")
    expect(page.locator(".jp-OutputArea", has_text="predicted: [1 0 0 1]")).to_have_count(2)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    figures = (
        "JSON.stringify(jupyterapp.shell.currentWidget.model).split('<Figure size').length - 1"
    )
    saved = (ROOT / "notebooks/05_folding.ipynb").read_text("utf-8")
    page.wait_for_function(f"{figures} == {saved.count('<Figure size')}")
    completing = "requestComplete({code: 'np.linsp', cursor_pos: 8})"
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    assert "linspace" in str(page.evaluate(f"{kernel}.{completing}")["content"]["matches"])

    command(page, "docmanager:save")
    page.reload()
    page.locator("#desk[data-ready]").wait_for(timeout=SLOW)
    expect(page.locator("#wait")).to_contain_text(re.compile(r"Python is starting: \d+ s"))
    cell = page.locator(".jp-CodeCell", has_text="explorers.fold()")
    cell.scroll_into_view_if_needed()
    expect(cell.locator(".jp-RenderedImage img")).to_have_count(1)
    assert serious_faults(page, "#desk") == []


@needs_pyodide
def test_the_playground_plays_and_takes_a_table(site, page):
    open_in_lite(page, site[2], "notebooks/08_playground.ipynb")
    command(page, "notebook:run-all-cells")
    panel = page.locator(".jp-OutputArea-output", has_text="training share")
    panel.locator("button.widget-toggle-button").click()
    expect(panel).to_contain_text(re.compile(r"Step [1-9]"))
    panel.get_by_label("data").select_option(label="your CSV")
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Upload").click()
    chooser.value.set_files(ROOT / "notebooks/data/penguins.csv")
    expect(panel).to_contain_text("342 complete rows")


@needs_pyodide
def test_work_survives_a_restart_of_the_browser_without_being_saved(site, tmp_path):
    for visit in ("first", "second"):
        with chromium_with_profile(tmp_path) as page:
            open_in_lite(page, site[2], "release/ps2/ps2.ipynb")
            answer = page.locator(".jp-Cell", has_text="def area").locator(".cm-content")
            if visit == "first":
                answer.fill("def area(r): return 'my own work'")
                page.wait_for_timeout(2500)
            expect(answer).to_contain_text("my own work")


@needs_pyodide
def test_pages_and_slides_open_from_a_folder_and_the_speaker_follows(site, page):
    page.goto((site[1] / "index.html").as_uri())
    page.get_by_role("searchbox").fill("Keeling")
    expect(page.locator("#found a").first).to_contain_text("Any curve")
    page.goto((site[1] / "05_folding-slides.html").as_uri())
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Speaker's window").click()
    speaker = opened.value
    expect(speaker.locator(".notes:visible")).to_have_count(1)
    speaker.keyboard.press("ArrowRight")
    expect(page.locator("#place")).to_contain_text("2 of")
    assert page.evaluate("[...document.images].every(picture => picture.naturalWidth > 0)")


def test_an_instructors_own_tables_and_pasted_pictures_are_shown():
    table = {"text/html": "<table><tr><td>41.5</td></tr></table><script>x</script>"}
    pasted = {"p.png": {"image/png": base64.b64encode(photo()).decode()}}
    listed = [
        v4.new_markdown_cell("# Mine\n![a teal field](attachment:p.png)", attachments=pasted),
        v4.new_code_cell("frame", outputs=[v4.new_output("execute_result", table)]),
    ]
    prose, code = Lecture("mine", v4.new_notebook(cells=listed), set(), {}).blocks
    assert re.search('<img src="data:image/png;base64,[^"]+" alt="a teal field"', prose)
    assert ("<td>41.5</td>" in code, "<script" in code) == (True, False)


@needs_pyodide
def test_work_survives_a_loop_and_a_new_edition_and_is_graded(site, page, tmp_path):
    term, folder, address = site
    path = "release/ps1/ps1.ipynb"
    open_in_lite(page, address, "release/ps2/ps2.ipynb")
    command(page, "docmanager:save")  # The browser now has a copy, with no work in it.
    open_in_lite(page, address, path)
    answer = page.locator(".jp-Notebook:visible .jp-Cell", has_text="def area").locator(
        ".cm-content"
    )
    answer.fill(f"{RIGHT_AREA}\nwhile False: pass")
    spare = page.locator(".jp-Notebook:visible .jp-Cell", has_text="def rim").locator(".cm-content")
    spare.fill("while True: pass")
    page.keyboard.press("Control+Enter")
    with page.expect_navigation():
        page.get_by_role("button", name="Stop an endless loop").click()

    for name in ("ps1", "ps2"):
        term.author(problem_set(name, wording="A corrected question."), name)
    (folder / "mine.txt").write_text("the instructor's own")
    write_site(term, folder)
    assert (folder / "mine.txt").exists()
    open_in_lite(page, address, "release/ps2/ps2.ipynb")
    expect(page.locator(".jp-Notebook:visible")).to_contain_text("A corrected question.")
    open_in_lite(page, address, path)
    expect(page.locator(".jp-Notebook:visible")).to_contain_text("while False")
    newer = (
        "jupyterapp.serviceManager.contents.get('release/ps1/ps1 (version 2).ipynb', "
        "{content: true})"
    )
    assert "A corrected question." in json.dumps(page.evaluate(newer)["content"])

    page.locator(".jp-Notebook:visible .jp-Cell", has_text="while True").locator(
        ".cm-content"
    ).fill("")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download to hand in").click()
    download.value.save_as(handed_in := tmp_path / "ps1.ipynb")
    assert term.grade({"you.ipynb": read(handed_in)})["you"].record.automatic == 2

    elsewhere = page.context.browser.new_page()
    open_in_lite(elsewhere, address, path)
    elsewhere.locator("#desk input").set_input_files(handed_in)
    expect(elsewhere.locator("#news")).to_contain_text("release/ps1/ps1 (copy 2).ipynb")
    expect(elsewhere.locator(".jp-Notebook:visible")).to_contain_text("while False")


def test_a_folder_of_somebody_elses_is_left_alone(term, tmp_path):
    (tmp_path / "www").mkdir()
    (tmp_path / "www/index.html").write_text("mine")
    with pytest.raises(CourseError, match="not a site of ours"):
        write_site(term, tmp_path / "www")


def test_a_solution_in_a_lecture_stops_the_site(term, tmp_path):
    (term.root / "notebooks").mkdir()
    shutil.copy(term.root / "solutions/hw1/hw1.ipynb", term.root / "notebooks/extra.ipynb")
    with pytest.raises(CourseError, match="hw1.ipynb can be read in notebooks/extra.ipynb"):
        write_site(term, tmp_path / "www")
    assert not (tmp_path / "www").exists()


def test_pyodide_is_checked_and_its_absence_names_the_option(tmp_path, monkeypatch):
    monkeypatch.setattr(pyodide, "ADDRESS", f"{tmp_path.as_uri()}/")
    with pytest.raises(CourseError, match="(?s)could not be fetched.*--pyodide"):
        pyodide.files([], None, tmp_path / "cache")
    (tmp_path / "pyodide.mjs").write_text("something else")
    with pytest.raises(CourseError, match="not the file that we expect"):
        pyodide.files([], None, tmp_path / "cache")

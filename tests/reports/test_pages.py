"""What the marker, the student and the instructor see."""

import base64
import json
import re

import pytest
from kit import RIGHT_AREA, ROOT, index_of, photo, problem_set, prose
from nbconvert import HTMLExporter

from teaching.submission import markup

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9"/></svg>'


def encoded(kind, **options):
    return base64.b64encode(photo(kind, **options)).decode()


def as_formgrader_renders(term, student):
    path = term.root / "autograded" / student / "ps1/ps1.ipynb"
    return HTMLExporter(template_name="basic").from_filename(path)[0]


PICTURES = [
    ("![a](attachment:a.webp)", {"a.webp": {"image/webp": encoded("WEBP")}}, {}),
    ("![a](attachment:A%20b.png)", {"A b.png": {"image/png": encoded("PNG")}}, {}),
    ("![a](attachment:A (1).png)", {"A (1).png": {"image/png": encoded("PNG")}}, {}),
    ('![a](<attachment:ş.bmp> "A title")', {"ş.bmp": {"image/bmp": encoded("BMP")}}, {}),
    ("![a](attachment:a.svg)", {"a.svg": {"image/svg+xml": SVG}}, {}),
    ("I pasted it.", {"a.png": {"image/png": encoded("PNG")}}, {}),
    ("    ![a](attachment:a.gif)", {"a.gif": {"image/gif": encoded("GIF")}}, {}),
    (f"![a](data:image/png;base64,{encoded('PNG')})", {}, {}),
    ("<img width=40 src='figures/a.jpg'>", {}, {"figures/a.jpg": photo("JPEG")}),
    (r"![a](C:\Users\me\My Proof.PNG)", {}, {"my proof.png": photo()}),
    ("![a][1]\n\n[1]: a.tif", {}, {"a.tif": photo("TIFF")}),
    ("See [my proof](a.png).", {}, {"a.png": photo()}),
    ("From my phone.", {}, {"IMG_0002.HEIC": (ROOT / "tests/data/teal.heic").read_bytes()}),
    ("See the photo.", {}, {"IMG_0001.JPG": photo("JPEG") + bytes(2_000_000)}),
]


def test_any_picture_reaches_the_marker_and_the_feedback_once(term):
    files = {}
    for n, (text, attachments, beside) in enumerate(PICTURES):
        notebook = files[f"s-{n}/ps1.ipynb"] = term.worth(5, why=text)
        notebook["cells"][index_of(notebook, "ps1-why")]["attachments"] = attachments
        files |= {f"s-{n}/{name}": content for name, content in beside.items()}
    term.grade(files)
    feedback = term.feedback()
    for n, case in enumerate(PICTURES):
        for page in (
            as_formgrader_renders(term, f"s-{n}"),
            feedback[f"s-{n}/ps1-feedback.html"].decode(),
        ):
            assert len(re.findall(r'<img[^>]* src="data:image/', page)) == 1, case[0]
            assert len(page) < 100_000


def test_a_picture_that_is_missing_or_on_the_web_is_named(term):
    why = "![a](attachment:gone.png) ![b](https://example.org/b.png)"
    term.grade({"ada.ipynb": term.worth(5, why=why)})
    page = as_formgrader_renders(term, "ada")
    assert ("gone.png" in page, 'href="https://example.org/b.png"' in page) == (True, True)
    assert "<img" not in page


def test_the_marker_is_pointed_to_documents(term):
    files = {"ps1.ipynb": term.worth(5), "<b>.pdf": "%PDF", "a.html": "<script>x</script><p>Mine."}
    term.grade({f"ada/{name}": content for name, content in files.items()})
    page, folder = as_formgrader_renders(term, "ada"), term.root / "autograded/ada/ps1"
    (link,) = set(re.findall(r'<a href="(handed-in/[^"]+)"[^>]*>&lt;b&gt;.pdf', page))
    assert (folder / link).read_text() == "%PDF"
    assert ("Mine." in page, "<script>x" in page, list(folder.rglob("*.html"))) == (True, False, [])


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "<<b>img src=x onerror=alert(1)>",
        "<a href='javascript:alert(1)' onclick='alert(1)'>a</a>",
        "[a](javascript:alert(1))",
        "[a]\n\n[a]: javascript:alert(1)",
        "`x`\n\n```\n</div>\n\n<script>alert(1)</script>\n```",
        "$\\text{<img src=x onerror=alert(1)>}$ $\\href{javascript:alert(1)}{a}$",
    ],
)
def test_markdown_is_inert_wherever_it_is_shown(term, text):
    term.grade({"ada.ipynb": term.worth(5, why=text + "\ud800")})
    term.mark("ada", why=1, comment=text)
    for page in (as_formgrader_renders(term, "ada"), *map(bytes.decode, term.feedback().values())):
        assert not re.search(r"<script|<\w[^<>]*( on\w+=|javascript:)", page)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\begin{align}\na &= b_1 \\\\\nc &= d_2\n\\end{align}", "<mtable"),
        ("$$\\begin{aligned} a &= b \\\\ c &= d \\end{aligned}$$", "<mtable"),
        ("So\n$$\n\\begin{aligned}\na &= b \\\\\n- c &= d\n\\end{aligned}\n$$", "<mtable"),
        ("\\begin{align*}\na &= b \\\\\n+ c &= d\n\\end{align*}", "<mtable"),
        ("\\begin{equation} a^2 \\end{equation}", "<msup>"),
        ("It is \\(w_1 x_1\\).", "<msub>"),
        ("It is \\\\(w_1\\\\).", "<msub>"),
        ("\\[ \\frac{a}{b} \\]", "<mfrac>"),
        ("$a<b$ and $c>d$", "<mo>&lt;</mo>"),
        ("w<sub>1</sub>", "w<sub>1</sub>"),
        ("if a<b and c>d, or x<y and y>z", "a&lt;b and c&gt;d, or x&lt;y and y&gt;z"),
    ],
)
def test_maths_and_html_render(text, expected):
    page = markup.render(text)
    assert expected in page
    assert not any(garbled in page for garbled in ("\\", "&amp;", "$", "<li>"))


def test_code_is_not_taken_for_maths():
    assert "<code>\\(a\\) $b$</code>" in markup.render("`\\(a\\) $b$`")


def test_held_work_that_was_settled_by_hand_shows_the_students_own_answers(term):
    whole = json.dumps(term.worth(5, why="My own words."))
    files = {
        "two/a.ipynb": term.worth(5, why="My own words."),
        "two/b.ipynb": term.worth(2, why="Other words."),
        "cut/a.ipynb": whole[: whole.rindex('"nbformat"')],
        "script/a.py": f"{RIGHT_AREA}\n# My own words.",
    }
    for student in term.grade(files):
        term.mark(student, area_check=2, rim_check=3, why=4)
    for page in map(bytes.decode, term.feedback().values()):
        assert all(text in page for text in ("9 of 10 points", "PI * r**2", "My own words."))
        assert "YOUR" not in page
    assert b"Other words." in term.feedback()["two/ps1-feedback.html"]


def test_the_report_counts_full_marks_and_mistakes(term):
    term.grade({f"{name}.ipynb": term.worth(5, why="So.") for name in "abc"})
    term.mark("a", why=5, extra=1)
    term.mark("b", why=5)
    term.mark("c", why=4, extra=1)
    term.export()
    assert "2 of 3 marked" in (term.out / "report.html").read_text("utf-8").partition("Explain")[2]
    wrong = term.answered("hw1", nand="nand_weights, nand_bias = [1, 1], -1.5")
    term.grade({"a.ipynb": wrong, "b.ipynb": wrong, "c.ipynb": "{"}, name="hw1")
    page = term.feedback("hw1")["a/hw1-feedback.html"].decode()
    assert "signs are probably flipped" in page
    assert not any(secret in page for secret in ("5, 7, 10", "HIDDEN", "Marking guide"))
    report = (term.out / "report.html").read_text("utf-8")
    assert re.search("<b>2</b><td>Every row is the opposite.*lecture 2, section 3", report)
    assert "cut short" in report


def test_a_mark_scheme_is_for_the_marker_only(term):
    scheme = "=== BEGIN MARK SCHEME ===\nOne point for a compass.\n=== END MARK SCHEME ==="
    task = prose(f"## Draw it (1 point)\n\nOn paper.\n\n{scheme}", "ps1-draw", points=1)
    task["metadata"]["nbgrader"] |= {"task": True, "grade": False}
    term.author(problem_set(more=[task]))
    assert term.grade({"ada.ipynb": term.worth(5)})["ada"].scores["ps1/ps1-draw"] is None
    assert "compass" in term.view("ada")
    (page,) = term.feedback().values()
    assert (b"On paper." in page, b"compass" in page) == (True, False)

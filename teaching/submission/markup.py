"""Markdown as safe HTML, with MathML that a browser shows offline and without any script.

This is the one sanitiser. Whatever a student or a marker wrote passes through it on its way to
Formgrader, to the feedback or to the report.
"""

import base64
import functools
import html
import re
from pathlib import Path
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt

MOST_CHARACTERS = 200_000  # Of one cell's text.
MOST_PICTURE_CHARACTERS = 30_000_000  # Of one cell's pictures, however often it repeats them.
FONT = "stix-two-math.woff2"
MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom menclose"""
MATH_ATTRIBUTES = """display displaystyle mathvariant stretchy fence form minsize maxsize width
    accent columnalign linethickness notation"""
TAGS = nh3.ALLOWED_TAGS | set(MATHML.split())
CLEANER = nh3.Cleaner(
    tags=TAGS,
    attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(MATHML.split(), set(MATH_ATTRIBUTES.split())),
    url_schemes={"http", "https", "attachment"},
    # A page must work offline, so a picture is either inside it or left out.
    attribute_filter=lambda tag, name, value: value if _may_point_to(name, value) else None,
)
TAG = re.compile(r"</?(?P<name>[a-zA-Z][\w-]*)(?P<rest>[^<>]*)>")
# As in Jupyter, maths is taken out before Markdown can read a list or an emphasis into it.
MATHS = re.compile(
    r"""(?P<literal> ^[ ]*(?P<fence>```|~~~) .*? (?:^[ ]*(?P=fence)|\Z)
        | (?P<ticks>`{1,3}+) (?:[^`\n]|\n(?!\n))++ (?P=ticks) | \\\$ )
    | \$\$ (?P<dollars> (?:\\\$|[^$])++ ) \$\$
    | \$ (?P<dollar> (?:\\\$|[^$\n]|\n(?!\n))++ ) \$
    | \\{1,2}\( (?P<round> (?:(?!\\\().)+? ) \\{1,2}\)
    | \\{1,2}\[ (?P<square> (?:(?!\\\[).)+? ) \\{1,2}\]
    | (?P<environment> \\begin\{(?P<name>\w+\*?)\} .{0,5000}? \\end\{(?P=name)\} )
    | (?P<times> (?<=[A-Za-z0-9]) \*{1,2} (?=[A-Za-z0-9(]) )""",
    re.M | re.S | re.X,
)
MARK = "\ue000"  # A private character. A formula's number stands between two of them.
ROWS = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|gather|gathered|multline)\*?\}")
NEGATED = re.compile(r"\\not *([<>=]|\\in\b)")  # Otherwise the stroke stands beside its sign.
NEGATIONS = {"<": r"\nless", ">": r"\ngtr", "=": r"\neq", r"\in": r"\notin"}
WRAPPERS = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}|\\nonumber|\\notag")


def render(text: str, attachments: dict[str, dict[str, str]] | None = None) -> str:
    """The attachments must have come from `pictures`."""
    if len(text) > MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]}\n\n*[The rest is cut. It is in the file handed in.]*"
    unshown, room = dict(attachments or {}), MOST_PICTURE_CHARACTERS

    def inline(name: str) -> str:
        nonlocal room
        unshown.pop(name, None)
        for kind, data in (attachments or {}).get(name, {}).items():
            room -= len(data)
            if room > 0:
                return f'<img src="data:{kind};base64,{data}"'
        return "<img"

    page = re.sub(r'<img src="attachment:([^"]*)"', lambda img: inline(img[1]), _safe_html(text))
    return page + "".join(f'<p>{inline(name)} alt="picture"></p>' for name in list(unshown))


def as_code(source: str) -> str:
    return f"<pre>{html.escape(source[:MOST_CHARACTERS], quote=False)}</pre>"


@functools.cache
def maths_style() -> str:
    """CSS with a font for MathML. Without one, fractions and arrows look poor on some systems."""
    font = base64.b64encode((Path(__file__).with_name("font") / FONT).read_bytes()).decode()
    return f"""@font-face {{ font-family: Maths; src: url(data:font/woff2;base64,{font}); }}
math {{ font-family: Maths, math; font-size: 1.1em; }}
mtd[columnalign=left] {{ text-align: -webkit-left; padding-left: 0; }}
mtd[columnalign=right] {{ text-align: -webkit-right; padding-right: 0; }}
"""


def without_scripts(page: str) -> str:
    """The text and pictures of a whole web page, as Markdown that `render` can take."""
    body = nh3.clean(page, url_schemes={"http", "https", "data"})
    return re.sub(r"\n\s+", "\n", body).strip()


@functools.lru_cache(maxsize=200)  # Every student's page repeats the same questions.
def _safe_html(text: str) -> str:
    formulas: list[str] = []

    def take_out(found: re.Match[str]) -> str:
        if found["literal"]:
            return found[0]
        if found["times"]:  # In w1*x1 + w2*x2, nobody meant italics.
            formulas.append(found[0])
            return f"{MARK}{len(formulas) - 1}{MARK}"
        inline = found["dollar"] or found["round"]
        latex = inline or found["dollars"] or found["square"] or found["environment"]
        formulas.append(_maths(latex, "inline" if inline else "block"))
        return f"{MARK}{len(formulas) - 1}{MARK}"

    page = MARKDOWN.render(MATHS.sub(take_out, text.replace(MARK, "")))
    by_number = {str(number): formula for number, formula in enumerate(formulas)}
    return CLEANER.clean(re.sub(rf"{MARK}(\d+){MARK}", lambda n: by_number.pop(n[1], ""), page))


def _may_point_to(attribute: str, value: str) -> bool:
    if attribute == "src":
        return value.startswith("attachment:")
    return attribute != "href" or value.startswith(("http://", "https://"))


def _maths(latex: str, display: str) -> str:
    plain = ROWS.sub(r"\\\1{align*}", WRAPPERS.sub("", latex))
    plain = NEGATED.sub(lambda found: f"{NEGATIONS[found[1]]} ", plain)
    try:
        return convert(plain, display=display)
    except Exception:  # A student's LaTeX can be wrong in any number of ways.
        return f"<code>{html.escape(latex)}</code>"


def _html(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
    """In "a<b and c>d" nobody meant a tag, and the cleaner would drop the words between."""

    def tag_or_text(tag: re.Match[str]) -> str:
        has_only_attributes = "=" in tag["rest"] or not tag["rest"].strip(" /")
        known = tag["name"].lower() in TAGS | {"font"}
        return tag[0] if known and has_only_attributes else html.escape(tag[0])

    return TAG.sub(tag_or_text, tokens[index].content)


MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.add_render_rule("html_inline", _html)
MARKDOWN.add_render_rule("html_block", _html)

"""Markdown as safe HTML, with MathML that a browser shows offline and without any script.

This is the one sanitiser. Whatever a student or a marker wrote passes through it on its way to
Formgrader, to the feedback or to the report.
"""

import functools
import html
import re
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

MOST_CHARACTERS = 200_000  # Of one cell's text.
MOST_PICTURE_CHARACTERS = 30_000_000  # Of one cell's pictures, however often it repeats them.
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
# What MathJax takes for maths in Jupyter, beside dollars: \(…\), \[…\] and a bare environment.
BRACKETS = re.compile(
    r"(?s)\\{1,2}\((?P<inline>.{1,2000}?)\\{1,2}\)|\\{1,2}\[(.{1,2000}?)\\{1,2}\]"
)
ENVIRONMENT = re.compile(r"(?s)\\begin\{(\w+\*?)\}.{0,10000}?\\end\{\1\}")
ROWS = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|gather|gathered|multline)\*?\}")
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


def without_scripts(page: str) -> str:
    """The text and pictures of a whole web page, as Markdown that `render` can take."""
    body = nh3.clean(page, url_schemes={"http", "https", "data"})
    return re.sub(r"\n\s+", "\n", body).strip()


@functools.lru_cache(maxsize=200)  # Every student's page repeats the same questions.
def _safe_html(text: str) -> str:
    return CLEANER.clean(MARKDOWN.render(text))


def _may_point_to(attribute: str, value: str) -> bool:
    if attribute == "src":
        return value.startswith("attachment:")
    return attribute != "href" or value.startswith(("http://", "https://"))


def _maths(latex: str, options: dict[str, Any]) -> str:
    plain = ROWS.sub(r"\\\1{align*}", WRAPPERS.sub("", latex))
    try:
        return convert(plain, display="block" if options["display_mode"] else "inline")
    except Exception:  # A student's LaTeX can be wrong in any number of ways.
        return f"<code>{html.escape(latex)}</code>"


def _maths_without_dollars(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "\\":
        return False
    if found := BRACKETS.match(state.src, state.pos, state.posMax):
        kind = "math_inline" if found["inline"] else "math_inline_double"
        latex = found["inline"] or found[2]
    elif found := ENVIRONMENT.match(state.src, state.pos, state.posMax):
        kind, latex = "math_inline_double", found[0]
    else:
        return False
    if not silent:
        state.push(kind, "math", 0).content = latex
    state.pos = found.end()
    return True


def _html(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
    """In "a<b and c>d" nobody meant a tag, and the cleaner would drop the words between."""

    def tag_or_text(tag: re.Match[str]) -> str:
        has_only_attributes = "=" in tag["rest"] or not tag["rest"].strip(" /")
        known = tag["name"].lower() in TAGS | {"font"}
        return tag[0] if known and has_only_attributes else html.escape(tag[0])

    return TAG.sub(tag_or_text, tokens[index].content)


MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_maths)
MARKDOWN.inline.ruler.before("escape", "maths_without_dollars", _maths_without_dollars)
MARKDOWN.add_render_rule("html_inline", _html)
MARKDOWN.add_render_rule("html_block", _html)

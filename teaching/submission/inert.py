"""Make a student's Markdown and pictures safe to show.

Formgrader puts them into a page that can run code as the instructor, and does not clean them.
"""

import re
from typing import Any

PICTURES = ("image/png", "image/jpeg", "image/gif")


def markdown(text: str) -> str:
    """Break tags and script links with a space, which leaves prose and maths readable."""
    text = re.sub(r"<(?!/?(?:b|i|u|em|strong|sub|sup|br ?/?)>)(?=[^\s=])", "< ", text)
    text = re.sub(r"\]\((?!https?://|attachment:|data:image/(?:png|jpeg|gif);)", "] (", text)
    return re.sub(r"\](?=:)|\\(?=href|require)", r"\g<0> ", text)


def picture(data: Any) -> str | None:
    """Base64 text, or None if it is anything else."""
    if isinstance(data, list):
        data = "".join(map(str, data))
    return data if isinstance(data, str) and re.fullmatch(r"[\w+/=\s]+", data, re.A) else None


def attachments(found: Any) -> dict[str, dict[str, str]]:
    """The pictures that were pasted into a cell."""
    return {
        name: {kind: data}
        for name, bundle in (found.items() if isinstance(found, dict) else ())
        for kind in PICTURES
        if isinstance(bundle, dict) and (data := picture(bundle.get(kind)))
    }

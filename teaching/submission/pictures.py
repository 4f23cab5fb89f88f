"""Attach the pictures that a Markdown cell refers to, wherever the student put them.

Afterwards every picture is an attachment that browsers can show, named after its content.
"""

import base64
import binascii
import html
import io
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from teaching.course import cells
from teaching.course.disk import digest

SUFFIX = re.compile(r"(?i)\.(png|jpe?g|jfif|gif|webp|svg|bmp|tiff?|avif|hei[cf])$")
SHOWN_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")
CONVERTED = ("BMP", "TIFF", "AVIF", "HEIF")
MOST_BYTES, MOST_PIXELS_ACROSS = 1_000_000, 1800  # A larger file is scaled down to this.
REFERENCE = re.compile(
    r"""!\[(?P<alt>[^\[\]]*)\]\((?P<target>(?:[^()\n]|\([^()\n]*\))*+)\)
    | <img\b[^<>]*?\bsrc\s*=\s*(?P<src>"[^"<>]*"|'[^'<>]*'|[^\s<>]+)[^<>]*>""",
    re.I | re.X,
)


class Pictures:
    """The pictures within reach of one notebook. `used` gathers the files that it refers to."""

    def __init__(self, files: dict[str, bytes], folder: str = "."):
        self.files, self.folder = files, PurePosixPath(folder)
        self.by_last_name = {PurePosixPath(name).name.casefold(): name for name in files}
        self.used: set[str] = set()
        self.converted: dict[bytes, dict[str, str] | None] = {}

    def attach(self, cell: cells.Cell) -> None:
        """Rewrite the cell's references. A picture that was pasted but is not mentioned follows."""
        pasted = {name: _decoded(data) for name, data in cell.get("attachments", {}).items()}
        cell["attachments"] = {}

        def rewrite(reference: re.Match[str]) -> str:
            target = _bare(reference["target"] or reference["src"] or "")
            if re.match("https?://", target):  # Nothing is fetched, so the marker gets a link.
                return f"[a picture on the web](<{target}>)"
            content = self._content(target, pasted)
            return self._add(cell, content, reference["alt"] or "picture") or _missing(target)

        cell["source"] = REFERENCE.sub(rewrite, cell["source"])
        for name, content in pasted.items():
            if _name(content) not in cell["attachments"]:
                cell["source"] += f"\n\n{self._add(cell, content, 'picture') or _missing(name)}"

    def as_cell(self, name: str) -> cells.Cell | None:
        """A cell that shows this file, if it is a picture."""
        cell = cells.new("markdown", "")
        cell["attachments"] = {}
        cell["source"] = self._add(cell, self.files[name], "picture")
        return cell if cell["source"] else None

    def _content(self, target: str, pasted: dict[str, bytes]) -> bytes:
        if target.startswith("data:"):
            return _decoded({"image/": target.partition(",")[2]})
        path = target.removeprefix("attachment:")
        for spelling in (path, unquote(path), html.unescape(path)):
            if spelling in pasted:
                return pasted[spelling]
            # A path on the student's own computer still ends in the file's name.
            local = PurePosixPath(spelling.replace("\\", "/"))
            name = str(self.folder / local)
            if name not in self.files:
                name = self.by_last_name.get(local.name.casefold(), "")
            if SUFFIX.search(name):
                self.used.add(name)
                return self.files[name]
        return b""

    def _add(self, cell: cells.Cell, content: bytes, alt: str) -> str:
        """Attach a picture, and return the Markdown that shows it. Nothing if it is not one."""
        if content not in self.converted:
            self.converted[content] = _for_browsers(content)
        if not self.converted[content]:
            return ""
        cell["attachments"][_name(content)] = self.converted[content]
        return f"![{alt}](attachment:{_name(content)})"


def _name(content: bytes) -> str:
    return f"picture-{digest(content)}"


def _missing(target: str) -> str:
    name = re.sub(r"[`\n]", "", target.removeprefix("attachment:"))
    return f"*[The picture `{name:.80}` was not handed in, or cannot be shown.]*"


def _bare(target: str) -> str:
    """A reference without its title, quotes or angle brackets."""
    target = target.strip()
    if target[-1:] in ("'", '"') and target[0] != target[-1]:
        target = target[:-1].rpartition(target[-1])[0]
    return target.strip("<>\"' ")


def _decoded(bundle: Any) -> bytes:
    """The bytes of a notebook's attachment."""
    if not isinstance(bundle, dict):
        return b""
    for kind, data in bundle.items():
        text = "".join(map(str, data)) if isinstance(data, list) else str(data)
        if kind.startswith("image/"):
            try:
                return text.encode() if "<svg" in text else base64.b64decode(text)
            except (binascii.Error, ValueError):
                return b""
    return b""


def _for_browsers(content: bytes) -> dict[str, str] | None:
    """A notebook's attachment for these bytes, or None if they are no picture."""
    if not content:
        return None
    if re.match(rb"(?s)\W{0,9}<.{0,2000}?\bsvg\b", content):  # In an <img>, it runs no script.
        return {"image/svg+xml": base64.b64encode(content).decode()}
    import pi_heif
    from PIL import Image, ImageOps

    pi_heif.register_heif_opener()
    Image.init()
    formats = [name for name in SHOWN_AS_THEY_ARE + CONVERTED if name in Image.OPEN]
    try:
        picture = Image.open(io.BytesIO(content), formats=formats)
        if picture.format in SHOWN_AS_THEY_ARE and len(content) <= MOST_BYTES:
            return {Image.MIME[picture.format]: base64.b64encode(content).decode()}
        picture.thumbnail((MOST_PIXELS_ACROSS, MOST_PIXELS_ACROSS))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
        paper = Image.new("RGB", upright.size, "white")
        paper.paste(upright, mask=upright)
        paper.save(smaller := io.BytesIO(), "JPEG", quality=85)
    except Exception:  # Pillow's readers raise all kinds of things on a damaged file.
        return None
    return {"image/jpeg": base64.b64encode(smaller.getvalue()).decode()}

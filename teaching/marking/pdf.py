"""A PDF's pages as pictures, so that nothing in it can run in the marker's browser.

It is drawn by a process of its own, which may crash or be stopped without harm.
"""

import base64
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

MOST_PAGES, MOST_SECONDS, PIXELS = 20, 20, 1500


def pages(path: Path) -> dict[str, Any]:
    """Its first `pictures`, as addresses, and its number of `pages`. That is 0 if it is damaged."""
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    try:
        drawn = subprocess.run(command, capture_output=True, timeout=MOST_SECONDS, check=True)
    except subprocess.SubprocessError:
        return {"pictures": [], "pages": 0}
    return json.loads(drawn.stdout)


def _draw(path: str) -> dict[str, Any]:
    import pypdfium2

    document, pictures = pypdfium2.PdfDocument(path), []
    for number in range(min(len(document), MOST_PAGES)):
        page = document[number]
        picture = page.render(scale=PIXELS / max(page.get_size())).to_pil().convert("RGB")
        picture.save(file := io.BytesIO(), "JPEG", quality=85)
        pictures.append(f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}")
    return {"pictures": pictures, "pages": len(document)}


if __name__ == "__main__":
    print(json.dumps(_draw(sys.argv[1])))

"""Python for the browser: Pyodide's runtime and packages, checked against known digests."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from teaching.course.disk import write_whole
from teaching.course.errors import CourseError

VERSION = "314.0.3"
ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
LOCK = "pyodide-lock.json"
UNUSED = ["pytz"]  # Pyodide lists it for matplotlib, which does not import it.
# As in the makers' npm package. The lock file holds the digest of every other file.
PINNED = {
    "pyodide.mjs": "5cfc46f5dcbaf2a16f26e2363f441873eb424762609cc03db00d6a2ace4d00e5",
    "pyodide.asm.mjs": "1a9775427ef6e8abaa7db88ece0515422d1886915ae5c9093776410c865dfd8d",
    "pyodide.asm.wasm": "e7f8fac36f8bf11085309cbc5c829b3ec3057c18bf1d73b05a6741612d63cdbf",
    "python_stdlib.zip": "444c770dfd75a32097fc0a7d5c1413fd3140601f49c3a1f2e9af0376fcd124b4",
    "pyodide-lock.json": "c963d22858f6bcb8f41586a2142f03905ab370c88ea22a86a2736e95fac2a8f3",
}


def files(packages: Iterable[str], folder: Path | None, cache: Path) -> dict[str, bytes]:
    """The runtime, these packages and all that they need. Without a `folder`, they are fetched."""

    def get(name: str, digest: str) -> bytes:
        if folder is None:
            return _fetched(name, digest, cache / VERSION)
        if not (folder / name).is_file():
            raise CourseError(
                f"{folder} is not a Pyodide folder with all that we need: it has no {name}."
            )
        content = (folder / name).read_bytes()
        if name not in PINNED and hashlib.sha256(content).hexdigest() != digest:
            raise CourseError(f"{folder / name} is not the file that {LOCK} describes.")
        return content

    found = {name: get(name, digest) for name, digest in PINNED.items()}
    lock, waiting = json.loads(found[LOCK]), list(packages)
    kept: dict[str, Any] = {}
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        if name not in lock["packages"]:
            raise CourseError(f"This Pyodide has no package called {name}.")
        if name not in kept:
            kept[name] = package = lock["packages"][name]
            found[package["file_name"]] = get(package["file_name"], package["sha256"])
            package["depends"] = [other for other in package["depends"] if other not in UNUSED]
            waiting += package["depends"]
    return found | {LOCK: json.dumps(lock | {"packages": kept}).encode()}


def _fetched(name: str, digest: str, cache: Path) -> bytes:
    if (cache / name).is_file() and hashlib.sha256(
        content := (cache / name).read_bytes()
    ).hexdigest() == digest:
        return content
    print(f"Fetching {name}", flush=True)
    advice = (
        f"Unpack Pyodide {VERSION} from its makers' release page, and give that folder with "
        "--pyodide."
    )
    try:
        with urlopen(ADDRESS + name, timeout=30) as reply:
            content = reply.read()
    except OSError as error:
        raise CourseError(
            f"Pyodide could not be fetched ({error}). Is there a network?\n{advice}"
        ) from None
    if hashlib.sha256(content).hexdigest() != digest:
        raise CourseError(f"{ADDRESS}{name} is not the file that we expect.\n{advice}")
    write_whole(cache / name, content)
    return content

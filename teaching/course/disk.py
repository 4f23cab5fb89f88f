"""Writing files safely, and telling contents apart."""

import hashlib
import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a kill leaves either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    if path.exists():
        path.chmod(0o644)  # nbgrader leaves files read-only, and Windows will not replace those.
    partial.replace(path)


def write_files(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / os.fsdecode(name.encode())  # In any locale.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def digest(*parts: object) -> str:
    """A short name for plain data, which changes whenever the data does."""
    total = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else ascii(part).encode()
        total.update(len(content).to_bytes(8))
        total.update(content)
    return total.hexdigest()[:20]

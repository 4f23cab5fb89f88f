"""Read a submission's files into memory, opening any zips among them."""

import hashlib
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

MOST_BYTES, MOST_FILES, MOST_FOLDERS, MOST_ZIPS = 100_000_000, 2000, 12, 3
REFUSAL = "refused.txt"  # Intake leaves this in place of files that it would not unpack.
CHOICE = ".chosen"  # Of two finished notebooks, the name of the one that the instructor chose.
RECEIPT = ("timestamp.txt", "submission_secret.txt")  # What nbgrader's exchange adds.
CLUTTER = {"__MACOSX", "__pycache__", ".git", ".venv", ".DS_Store", "Thumbs.db", "desktop.ini"}
DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


class Held(Exception):
    """A person has to look at this submission. The message says why."""


class Entry(NamedTuple):
    """A file that has not been read yet. A link has no `open`."""

    name: str
    open: Callable[[], IO[bytes]] | None
    time: tuple[int, ...] = ()  # In a zip: year, month, day, hour, minute and second.


def in_folder(folder: Path, prefix: str = "") -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        name = prefix + os.fsencode(path.name).decode("utf-8", "replace")  # In any locale.
        if path.name in CLUTTER:
            continue
        if path.is_dir() and not path.is_symlink() and prefix.count("/") <= MOST_FOLDERS:
            yield from in_folder(path, f"{name}/")
        else:
            ordinary = path.is_file() and not path.is_symlink()
            yield Entry(name, partial(io.FileIO, path) if ordinary else None)


def in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if not name.endswith("/") and not CLUTTER & set(name.split("/")):
            yield Entry(name, partial(archive.open, info), info.date_time)


def read(entries: Iterable[Entry], unzip: bool = True) -> dict[str, bytes]:
    """One student's files by path. Raises Held as soon as a limit is passed."""
    files: dict[str, bytes] = {}
    room, count = MOST_BYTES, 0

    def take(entry: Entry, prefix: str, depth: int) -> None:
        nonlocal room, count
        path = PurePosixPath(entry.name)
        count += 1
        if path.is_absolute() or ".." in path.parts or entry.name[1:2] == ":" or not path.name:
            raise Held(f"the path {entry.name!r:.80} leads out of the submission")
        if count > MOST_FILES or len(path.parts) > MOST_FOLDERS:
            raise Held(f"it has over {MOST_FILES} files, or folders over {MOST_FOLDERS} deep")
        if entry.open is None:
            raise Held(f"{entry.name!r:.80} is a link, not a file")
        try:
            with entry.open() as file:
                content = b"".join(_chunks(file, room))
            room -= len(content)
            if not (unzip and path.suffix.lower() == ".zip"):
                files[prefix + str(path)] = content
            elif depth == MOST_ZIPS:
                raise Held(f"it has zips inside zips, over {MOST_ZIPS} deep")
            else:
                for inner in in_zip(zipfile.ZipFile(io.BytesIO(content))):
                    take(inner, f"{prefix}{path}/", depth + 1)
        except DAMAGED as error:
            raise Held(f"{entry.name!r:.80} is damaged or has a password ({error})") from None

    for entry in entries:
        take(entry, "", 0)
    return files


def _chunks(file: IO[bytes], room: int) -> Iterator[bytes]:
    while chunk := file.read(1 << 20):
        if (room := room - len(chunk)) < 0:
            raise Held(f"it unpacks to over {MOST_BYTES // 10**6} MB")
        yield chunk


def digest(entries: Iterable[Entry]) -> str:
    """Changes whenever a file's name or content does."""
    total = hashlib.sha256()
    for entry in entries:
        total.update(ascii(entry.name).encode())
        if entry.open:
            with suppress(OSError), entry.open() as file:  # `read` will report it.
                total.update(hashlib.file_digest(file, "sha256").digest())  # type: ignore[call-overload]
    return total.hexdigest()

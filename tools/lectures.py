"""Refresh the outputs that are saved in these lectures. `make lectures` runs it on all of them."""

import sys
import time
from pathlib import Path

import nbformat

from teaching.authoring.kernel import execute

for path in map(Path, sys.argv[1:]):
    began = time.perf_counter()
    lecture = nbformat.read(path, as_version=4)
    execute(lecture, path.parent)
    nbformat.write(lecture, path)
    print(f"{path}: {time.perf_counter() - began:.1f} s")

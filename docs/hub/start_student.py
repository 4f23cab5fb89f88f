"""Bring the lectures into a student's home, keeping their work, and start JupyterLab."""

import os
import sys
from pathlib import Path

from helpers import update

copy, home = Path(__file__).with_name("copy"), Path.home()
paths = [path for path in (copy / "notebooks").rglob("*") if path.is_file()]
lectures = {path.relative_to(copy).as_posix(): path.read_bytes() for path in paths}
update.hand_out(lectures, home, update.written(home) or {})
os.execvp("jupyterhub-singleuser", ["jupyterhub-singleuser", *sys.argv[1:]])

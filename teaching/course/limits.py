"""What a student's code may use. Set any field in nbgrader_config.py, as c.Grading.<field>."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 30  # Of processor time, for one cell or for one call from a test.
    notebook_seconds: float = 300
    memory_mb: int = 2048  # What one cell may take. A whole notebook gets twice as much.
    disk_mb: int = 100
    output_kb: int = 500  # For one cell. A whole notebook gets ten times as much.
    threads: int = 64
    allow_programs: bool = False  # Whether it may start processes, which count as threads.
    allow_unconfined: bool = False  # Whether to go on where the system cannot confine it.
    fork: bool = sys.platform == "linux"  # Otherwise each run starts a new interpreter.
    protected: tuple[str, ...] = ()  # Folders that stay shut even inside a readable one.

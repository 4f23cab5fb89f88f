"""Run a notebook in a real kernel, and keep only what is the same on every run."""

import logging
from pathlib import Path

from nbclient import NotebookClient
from nbformat import NotebookNode

from helpers.server import WIDGET


def execute(notebook: NotebookNode, folder: Path, allow_errors: bool = False) -> None:
    """Fill in the outputs. A live widget means nothing in a file, so only its picture stays."""
    NotebookClient(
        notebook,
        timeout=120,
        log=logging.Logger("kernel", logging.ERROR),  # Not Formgrader's, which would show it all.
        allow_errors=allow_errors,
        record_timing=False,
        shutdown_kernel="immediate",  # A polite shutdown can stall for three seconds.
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
        resources={"metadata": {"path": str(folder)}},
    ).execute()
    notebook.metadata.language_info = {"name": notebook.metadata.language_info.name}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            for output in cell.outputs:
                output.get("data", {}).pop(WIDGET, None)
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]

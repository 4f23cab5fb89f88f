"""The notebook kernel inside a student's process: IPython, with nobody at the keyboard."""

import ast
import base64
import builtins
import getpass
import io
import sys
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from helpers.checks.tutor import describe


class Outputs(io.TextIOBase):
    """What one cell shows, as [kind, text] pairs. It stops growing when `room` is used up."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.reset(0)

    def reset(self, room: int) -> None:
        self.items: list[list[str]] = []
        self.room = room

    def add(self, kind: str, text: str) -> None:
        if self.room > 0 and (kind != "png" or len(text) <= self.room):
            self.items.append([kind, text[: self.room]])
            self.room -= len(text) + 16
            if self.room <= 0:
                self.items.append(["text", "\n[The rest of the output is cut.]\n"])

    def write(self, text: str) -> int:
        self.add("text", text)
        return len(text)


OUTPUTS = Outputs()


def ignore(*arguments: Any, **options: Any) -> None:
    """Stands in for what a grading run has no use for."""


def show_figures(*arguments: Any, **options: Any) -> None:
    try:
        for number in plt.get_fignums():
            if OUTPUTS.room > 0:
                plt.figure(number).savefig(file := io.BytesIO(), format="png", dpi=80)
                OUTPUTS.add("png", base64.b64encode(file.getvalue()).decode())
    except Exception as error:
        OUTPUTS.add("error", describe(error))
    finally:
        plt.close("all")


class Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *arguments: Any, **options: Any) -> None:
        if isinstance(data.get("image/png"), str):
            OUTPUTS.add("png", data["image/png"])
        else:
            print(data.get("text/plain", ""))


class Hook(DisplayHook):
    write_output_prompt = log_output = ignore


class Shell(InteractiveShell):
    ask_exit = enable_gui = system = getoutput = ignore

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        OUTPUTS.add("error", describe(sys.exception() or Exception()))

    showsyntaxerror = showtraceback

    async def run_ast_nodes(  # type: ignore[override]
        self, nodes: list[ast.stmt], cell: str, interactivity: str, **options: Any
    ) -> bool:
        """Carry on after a statement fails: Colab's imports, say, must not cost the code below."""
        failed = False
        for node in nodes:
            shown = interactivity if node is nodes[-1] else "none"
            failed |= bool(await super().run_ast_nodes([node], cell, shown, **options))
        return failed

    def _tee(self, channel: str) -> Any:
        """IPython would keep its own copy of everything printed, without limit."""
        return io.StringIO()


def start() -> InteractiveShell:
    """Make the shell, and take away whatever would wait for a person, a window or a download."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(config=config, display_pub_class=Publisher, displayhook_class=Hook)
    for magic in ("pip", "conda", "mamba", "uv", "matplotlib", "gui", "debug", "pdb"):
        shell.register_magic_function(ignore, "line", magic)
    plt.switch_backend("agg")
    matplotlib.use = plt.switch_backend = ignore
    plt.show = show_figures
    builtins.input = lambda *prompt: ""
    getpass.getpass = lambda *prompt, **options: ""
    sys.breakpointhook = ignore
    return shell

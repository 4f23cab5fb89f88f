"""Run every benchmark, or those named on the command line."""

import importlib
import sys

for name in sys.argv[1:] or [
    "neuron",
    "network",
    "autodiff",
    "explorers",
    "frames",
    "site",
    "waits",
    "scale",
    "marking",
    "copies",
    "grading",
]:
    importlib.import_module(f"benchmarks.{name}").main()

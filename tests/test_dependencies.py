"""Every package that the product imports is declared, and only its public names are used."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from kit import ROOT


def normal(name):
    return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")


def imports(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("package", "project"), [("teaching", "."), ("helpers", "teaching/templates/students")]
)
def test_imports_are_declared_and_public(package, project):
    settings = tomllib.loads((ROOT / project / "pyproject.toml").read_text("utf-8"))
    declared, providers = (
        set(map(normal, settings["project"]["dependencies"])),
        packages_distributions(),
    )
    ours = {*sys.stdlib_module_names, "helpers", "teaching"}
    outside = {name for name in imports(package) if name.partition(".")[0] not in ours}
    needed = {normal(p) for name in outside for p in providers.get(name.partition(".")[0], [])}
    assert "numpy" in needed
    assert needed - declared == set()
    assert [name for name in outside if "._" in name] == []

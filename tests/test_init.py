"""The wheel, and the two copies that `course init` writes from it."""

import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from conftest import HOMEWORK, ROOT, command_line, copy_course, read, run

from teaching.authoring import leaks
from teaching.demo import sample

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a command with the unpacked wheel ahead of the checkout, in an ASCII locale."""
    folder = tmp_path_factory.mktemp("wheel")
    run(ROOT, "hatchling", "build", "-t", "wheel", "-d", folder)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    env = os.environ | ASCII_LOCALE | {"PYTHONPATH": str(folder / "site")}

    def call(cwd, *command):
        result = subprocess.run(command_line(*command), cwd=cwd, env=env, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    return call


def test_an_instructors_copy_runs_the_demo_and_is_never_overwritten(installed, tmp_path):
    installed(tmp_path, "course", "init", "benim dersim ş")
    folder = tmp_path / "benim dersim ş"
    (folder / "notebooks/01_neurons.ipynb").write_text("my own work")
    assert "01_neurons" in installed(tmp_path, "course", "init", folder)
    assert (folder / "notebooks/01_neurons.ipynb").read_text() == "my own work"
    assert "Filled in" in installed(folder, "course", "demo", "--students", 3)


def test_the_students_copy_holds_no_answer(installed, tmp_path):
    installed(tmp_path, "course", "init", "out", "--students")
    out = tmp_path / "out"
    assert {p.name for p in out.iterdir() if p.is_dir()} == {"helpers", "notebooks", "release"}
    everything = "".join(leaks._squeeze(leaks._text(p)) for p in out.rglob("*") if p.is_file())
    for homework in HOMEWORK:
        master = read(ROOT / "source" / homework / f"{homework}.ipynb")
        secrets = [secret for cell in master["cells"] for secret in leaks._secrets(cell)]
        secrets += [
            leaks._squeeze(v["code"]) for bank in sample.bank(homework).values() for v in bank
        ]
        assert len(secrets) > 20
        assert not [secret for secret in secrets if secret in everything]
    probe = "import sys, helpers.playground as p; print(p.__file__, 'teaching' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", probe], cwd=out, text=True)
    assert printed.split() == [str(out / "helpers/playground/__init__.py"), "False"]


def test_students_get_the_instructors_own_version_in_a_folder_apart(tmp_path):
    for path in ("notebooks/mine.ipynb", "release/hw9/hw9.ipynb"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).touch()
    run(copy_course(tmp_path, "hw1"), "course", "init", "out", "--students")
    assert sorted(p.name for p in (tmp_path / "out").rglob("*.ipynb")) == [
        "hw9.ipynb",
        "mine.ipynb",
    ]
    assert "instructor's files" in run(tmp_path, "course", "init", ".", "--students", status=1)


def test_the_students_requirements_are_the_first_of_ours():
    ours, theirs = (
        tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
        for folder in (ROOT, ROOT / "teaching/templates/students")
    )
    assert [name.split(">")[0] for name in ours[: len(theirs) + 1]] == [*theirs, "nbgrader"]

import os
import shutil

import matplotlib
import pytest
from hypothesis import settings
from kit import ROOT, Term, problem_set

from teaching.commands.build import build
from teaching.course.folder import Course
from teaching.gradebook import masters
from teaching.gradebook.store import open_store

collect_ignore = [] if os.environ.get("TEST_HUB") else ["hub"]  # It creates Unix users.
matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where a browser and confinement are promised, a test may not pass by being skipped."""
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"FAIL_ON_SKIP is set: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A course in which hw1, and an instructor's own ps1 and ps2, are built."""
    folder = tmp_path_factory.mktemp("template")
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    shutil.copytree(ROOT / "source/hw1", folder / "source/hw1")
    term = Term(folder)
    for name in ("ps1", "ps2"):
        term.write_master(problem_set(name), name)
    build(Course.at(folder))
    return folder


@pytest.fixture
def term(template, tmp_path):
    return Term(shutil.copytree(template, tmp_path / "my course ş"))


@pytest.fixture(scope="session")
def homework(template):
    with open_store(Course.at(template)) as store:
        return masters.load(store, "hw1")

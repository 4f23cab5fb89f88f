"""Work is found or held, and a failure that may be ours is never the student's zero."""

import os
import signal
import subprocess
import sys
import sysconfig

import psutil
import pytest
from kit import RIGHT_AREA, RIGHT_RIM, bare, cell, confined, index_of, photo, problem_set, prose

from teaching.course.errors import CourseError
from teaching.course.limits import Limits
from teaching.gradebook.standing import Wait
from teaching.sandbox import session

WRONG_AREA = "def area(r):\n    return 0"


def still_open(standing):
    return [key[8:] for key, score in standing.scores.items() if score is None]


def needing(term, code):
    """Right answers, of which the first needs this code to set `worked`."""
    return term.worth(3, area=f"{code}\nif worked:\n    area = lambda r: PI * r**2")


def with_cells(notebook, **added):
    for name, extra in added.items():
        notebook["cells"].insert(index_of(notebook, f"ps1-{name.replace('_', '-')}") + 1, extra)
    return notebook


FILE_WORK = [
    "os.mkdir('d'); os.replace('a.txt', 'd/b.txt'); shutil.move('d/b.txt', 'c.txt')",
    "os.mkdir('d'); shutil.copy2('a.txt', 'd'); shutil.copytree('d', 'e'); shutil.rmtree('d')",
    "os.symlink('a.txt', 'b'); os.link('a.txt', 'c'); pathlib.Path('b').touch()",
    "assert mimetypes.guess_type('a.txt')[0] == 'text/plain'",
    "db = sqlite3.connect('a.db'); db.execute('create table t (x)'); db.commit()",
    "os.mkdir('d'); shutil.copy('a.txt', 'd'); shutil.make_archive('z', 'gztar', 'd')\n"
    "shutil.unpack_archive('z.tar.gz', 'e')",
    "with tempfile.TemporaryDirectory() as d: tempfile.TemporaryFile(dir=d).write(b'x')",
    "import numpy; numpy.save('n', [1]); numpy.load('n.npy', mmap_mode='r')",
    "import getpass; getpass.getuser(); (pathlib.Path.home() / 'b').write_text('x')",
]


def test_ordinary_file_work_succeeds(term):
    start = "import mimetypes, os, pathlib, shutil, sqlite3, tempfile\nopen('a.txt', 'w').close()"
    indented = (f"{start}\n{code}".replace("\n", "\n    ") for code in FILE_WORK)
    files = {
        f"s{n}.ipynb": needing(term, f"def work():\n    {code}\n    return 1\nworked = work()")
        for n, code in enumerate(indented)
    }
    assert {s: x.total for s, x in term.grade(files).items() if x.total != 5} == {}


@confined
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import multiprocessing as m\nworked = m.Pool(2).map(abs, [1])", "refused"),
        ("import subprocess\nworked = subprocess.run(['true'])", "refused"),
        ("import os\ntry: worked = os.fork()\nexcept OSError: worked = False", "refused os.fork"),
        ("import socket\nworked = socket.socket()", "refused"),
        ("worked = open('../mine.txt', 'w')", "refused"),
        ("!unzip data.zip\nworked = open('data.csv')", "does not run `!unzip"),
        ("from not_here import worked", "needs not_here"),
    ],
    ids=range(7),
)
def test_what_the_sandbox_refuses_is_held(term, code, reason):
    standing = term.grade({"ada.ipynb": needing(term, code)})["ada"]
    assert (standing.wait, still_open(standing), standing.total) == (Wait.HELD, ["area-check"], 3)
    assert reason in standing.record.held[0]


@confined
def test_a_refusal_elsewhere_holds_only_what_needed_it(term):
    pool = cell("import multiprocessing\nfactor = multiprocessing.Pool(2).map(abs, [1])[0]")
    files = {
        "needs.ipynb": term.worth(2, rim="def rim(r):\n    return 2 * PI * r * factor"),
        "wrong.ipynb": term.worth(2, rim="def rim(r):\n    return r"),
        "blank.ipynb": term.worth(2),
    }
    everyone = term.grade({name: with_cells(work, setup=pool) for name, work in files.items()})
    assert [everyone[s].wait for s in ("needs", "wrong", "blank")] == [Wait.HELD, None, None]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose a core")
def test_a_busy_machine_costs_nothing():
    """The process shares one core with four others, so its 0.5 s of work takes over 2 s."""
    core = [min(os.sched_getaffinity(0))]
    spin = "import time\nend = time.time() + 30\nwhile time.time() < end: pass"
    student = session.Session("student", Limits(cell_seconds=1, allow_unconfined=True), {})
    others = [
        subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) for _ in range(4)
    ]
    try:
        for process in (student.process, *others):
            psutil.Process(process.pid).cpu_affinity(core)
        work = (
            "from time import *\nbegan, end = time(), process_time() + 0.5\n"
            "while process_time() < end: pass\ntook = time() - began"
        )
        student.ask(["run", 0, work, False])
        assert student.ask(["get", 0, "took"])["value"] > 1
    finally:
        student.close()
        for other in others:
            other.kill()
            other.wait()


def test_a_stall_is_run_again_and_then_held_but_an_endless_loop_is_a_zero(term):
    term.configure("c.Grading.cell_seconds = 0.5")
    files = {
        "asleep.ipynb": needing(term, "import time\nworked = not time.sleep(60)"),
        "loop.ipynb": needing(term, "while True: worked = False"),
    }
    everyone = term.grade(files)
    assert "stood still" in everyone["asleep"].record.held[0]
    assert (everyone["loop"].wait, everyone["loop"].total) == (None, 3)


@confined
def test_a_process_that_is_killed_from_outside_is_run_again(term, monkeypatch):
    ask, killed = session.Session.ask, []

    def kill_once(self, message):
        if "victim" in str(message) and not killed:
            killed.append(os.kill(self.child.pid, signal.SIGKILL))
        return ask(self, message)

    monkeypatch.setattr(session.Session, "ask", kill_once)
    standing = term.grade({"ada.ipynb": needing(term, "worked = 'victim'")})["ada"]
    assert (len(killed), standing.wait, standing.total) == (1, None, 5)


@confined
@pytest.mark.parametrize(
    "hogs",
    [
        ["hog = []\nwhile True: hog.append(bytearray(10**6))"],
        ["hog = []\nwhile True: hog.append([0] * 50)"],
        ["hog = bytes(250 * 10**6)"],
        [f"hog{n} = bytes(200 * 10**6)" for n in range(4)],
    ],
    ids=range(4),
)
def test_a_cell_that_hogs_memory_does_not_cost_the_others(term, hogs):
    term.configure("c.Grading.memory_mb = 256")
    notebook = needing(term, "worked = len(bytes(100 * 10**6))")
    notebook["cells"][2:2] = map(cell, hogs)
    term.grade({"ada.ipynb": notebook})
    assert term.marks("ada") == [5]


@confined
def test_nobody_is_graded_if_the_model_answers_fail_in_the_sandbox(term):
    master = term.root / "source/ps1/ps1.ipynb"
    master.write_text(master.read_text().replace("import math", "import wave, math"))
    term.grade({"ada.ipynb": term.worth(5)})
    term.configure(f"c.Grading.protected = [{sysconfig.get_path('stdlib')!r}]")
    with pytest.raises(CourseError, match="Nobody was graded.*ps1.*wave"):
        term.grade({"bob.ipynb": term.worth(5)})
    with term.gradebook() as gradebook:
        assert [work.student_id for work in gradebook.assignment_submissions("ps1")] == ["ada"]


def test_an_answer_may_lean_on_anything_that_its_notebook_defines(term):
    later = term.worth(
        0, area="area = lambda r: disc(r)", rim=f"{RIGHT_RIM}\ndisc = lambda r: PI * r**2"
    )
    chain = term.worth(3, area="area = second")
    chain["cells"][8:8] = [cell("second = first"), cell("first = lambda r: PI * r**2")]
    term.grade({"later.ipynb": later, "chain.ipynb": chain})
    assert term.marks("later", "chain") == [5, 5]


def test_work_in_another_file_is_found_or_held(term):
    script = f"{RIGHT_AREA}\n\n{RIGHT_RIM}"
    own_notebook = {"cells": [cell(RIGHT_AREA)]}
    checkpoint = ".ipynb_checkpoints/ps1-checkpoint.ipynb"
    cases = {
        "script": (term.worth(0), "ps1.py", script),
        "newer": (term.worth(3, area=WRONG_AREA), "final.py", script),
        "notebook": (term.worth(3), "Untitled.ipynb", own_notebook),
        "printout": (term.worth(0), "ps1.pdf", "%PDF"),
        "partial": (term.worth(3), checkpoint, term.worth(5)),
        "found": (term.worth(0), checkpoint, term.worth(5)),
        "older": (term.worth(5), checkpoint, term.worth(3, area=WRONG_AREA)),
        "data": (term.worth(3), "points.csv", "area=1"),
        "other": (term.worth(3), "ps2.ipynb", term.worth(5, "ps2", why="So.")),
        "exported": (term.worth(3, area=WRONG_AREA), "ps1.py", f"{WRONG_AREA}\n\n{RIGHT_RIM}"),
    }
    files = {}
    for student, (notebook, name, other) in cases.items():
        files |= {f"{student}/ps1.ipynb": notebook, f"{student}/{name}": other}
    everyone = term.grade(files)
    code = {s: [key for key in still_open(x) if key != "why"] for s, x in everyone.items()}
    both, area = ["area-check", "rim-check"], ["area-check"]
    assert {s: sorted(keys) for s, keys in code.items() if keys} == {
        "script": both,
        "printout": both,
        "newer": area,
        "notebook": area,
        "partial": area,
    }
    assert term.marks("found", "older", "data", "other") == [5, 5, 3, 3]
    assert "def rim" in term.view("script")


def test_a_written_answer_that_may_be_elsewhere_waits(term):
    essay = "Every radius is as long."
    name_only, comments = term.worth(5), with_cells(term.worth(5), rim_check=cell(f"# {essay}"))
    name_only["cells"].insert(0, prose("Name: Ada"))
    files = {
        "second/ps1.ipynb": term.worth(5),
        "second/written.ipynb": {"cells": [prose(essay)]},
        "text/ps1.ipynb": term.worth(5),
        "text/answers.txt": essay,
        "backup/ps1.ipynb": term.worth(5),
        "backup/.ipynb_checkpoints/ps1.ipynb": term.worth(5, why=essay),
        "short.ipynb": with_cells(term.worth(5), area_check=prose(essay)),
        "comments.ipynb": comments,
        "named.ipynb": name_only,
    }
    everyone = term.grade(files)
    assert (everyone.pop("named").wait, len(everyone)) == (None, 5)
    for student, standing in everyone.items():
        assert (standing.wait, essay in term.view(student)) == (Wait.UNMARKED, True)


def test_work_in_a_copied_cell_is_found_or_held(term):
    def copy_of(notebook, name, source):
        return notebook["cells"][index_of(notebook, f"ps1-{name}")] | {"source": source, "id": "x"}

    blank = term.answered()
    files = {
        "second.ipynb": with_cells(
            term.worth(3, area=WRONG_AREA), area=copy_of(blank, "area", RIGHT_AREA)
        ),
        "first.ipynb": with_cells(term.worth(5), area=copy_of(blank, "area", WRONG_AREA)),
        "bare.ipynb": bare(with_cells(term.worth(5), area=cell(WRONG_AREA))),
        "neither.ipynb": with_cells(term.worth(3, area=WRONG_AREA), area=cell("area = abs")),
        "borrowed.ipynb": with_cells(term.worth(2), rim=copy_of(blank, "area", RIGHT_RIM)),
        "test.ipynb": with_cells(term.worth(2), rim=copy_of(blank, "area-check", RIGHT_RIM)),
        "prose.ipynb": with_cells(term.worth(5), why=copy_of(blank, "intro", "My reason.")),
    }
    everyone = term.grade(files)
    assert term.marks("second", "neither", "borrowed", "test") == [5, 3, 5, 5]
    assert [still_open(everyone[s]) for s in ("first", "bare")] == [["area-check"]] * 2
    assert still_open(everyone["prose"]) == ["why"]


def test_a_copy_of_one_written_answer_may_hold_another(term):
    notebook = term.answered("hw1", zero="Zero in, zero out.")
    copied = notebook["cells"][index_of(notebook, "hw1-zero")] | {"source": "Row detectors."}
    notebook["cells"].append(copied | {"id": "x"})
    standing = term.grade({"ada.ipynb": notebook}, name="hw1")["ada"]
    assert sorted(still_open(standing)) == ["universal", "zero"]


def test_a_demonstration_below_a_right_answer_costs_nothing(term):
    term.configure("c.Grading.cell_seconds = 0.5")
    files = {
        "asks.ipynb": needing(term, "worked = True\nwhile input('r? ') != 'q': pass"),
        "loops.ipynb": term.worth(3, area=f"{RIGHT_AREA}\nwhile True: area(1)"),
        "resets.ipynb": with_cells(term.worth(5), setup=cell("%reset -f")),
    }
    assert [standing.total for standing in term.grade(files).values()] == [5, 5, 5]


def test_code_that_is_in_prose_or_a_photo_or_needs_a_path_at_home_is_held(term):
    files = {
        "fenced.ipynb": with_cells(term.worth(3), area=prose(f"```python\n{RIGHT_AREA}\n```")),
        "photo/ps1.ipynb": term.worth(3),
        "photo/area.png": photo(),
        "path/ps1.ipynb": needing(term, r"worked = open('C:\\Users\\me\\d.csv').read()"),
        "path/d.csv": "1",
    }
    assert [x.scores["ps1/ps1-area-check"] for x in term.grade(files).values()] == [None] * 3


def test_a_plot_under_the_wrong_heading_waits_for_the_marker(term):
    plot = cell(
        "### BEGIN SOLUTION\nprint('a plot')\n### END SOLUTION", "ps1-plot", points=1, answer=True
    )
    master = problem_set()
    master[2:2] = [prose("## Plot (1 point)", "ps1-plot-question"), plot]
    term.author(master)
    files = {
        "a.ipynb": with_cells(term.worth(5), rim=cell("print('mine')")),
        "b.ipynb": term.worth(5),
    }
    assert [still_open(standing) for standing in term.grade(files).values()] == [["plot"], []]


def test_an_answer_with_a_slip_is_not_called_unanswered(term):
    term.grade({"a.ipynb": term.worth(0, area="def area(r)\n    return 0")})
    (page,) = term.feedback().values()
    assert (page.count(b"not answered yet"), b"SyntaxError" in page) == (0, True)

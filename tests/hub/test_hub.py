"""A real JupyterHub on loopback, set up by docs/hub/install.sh. Run it with `make test-hub`.

It needs root, since it creates three Unix users and a group. It removes them again.
"""

import contextlib
import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from browser import chromium
from kit import ROOT, solved
from playwright.sync_api import expect

ANSWER = "nor_weights, nor_threshold = [-2, -2], -1"


def sh(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, text=True, **options)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def hub():
    with running_hub() as hub:
        yield hub


@contextlib.contextmanager
def running_hub():
    assert os.geteuid() == 0, "This test creates Unix users, so it needs root."
    tag, password, port = secrets.token_hex(3), secrets.token_hex(12), free_port()
    users = [f"{role}{tag}" for role in ("teacher", "first", "second")]
    with contextlib.ExitStack() as undo:
        top = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="hub-")))
        top.chmod(0o755)
        sh("groupadd", f"class{tag}")
        undo.callback(sh, "groupdel", f"class{tag}")
        for user in users:
            groups = [] if user == users[0] else ["-G", f"class{tag}"]
            sh("useradd", "-m", "-d", top / user, "-s", "/bin/bash", *groups, user)
            undo.callback(sh, "userdel", "-f", user)
            sh("chpasswd", input=f"{user}:{password}")
        sh(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", top / "dist", cwd=ROOT)
        wheel, served = next(top.glob("dist/*.whl")), top / "course"
        sh("bash", ROOT / "docs/hub/install.sh", users[0], wheel, served)
        shutil.rmtree(top / "dist")
        options = [
            "--log-level=WARN",
            f"--JupyterHub.hub_port={free_port()}",
            f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{free_port()}",
        ]
        server = subprocess.Popen(
            [served / "hub/bin/jupyterhub", "-f", served / "jupyterhub_config.py", *options],
            env={"PATH": os.environ["PATH"], "HUB_PORT": str(port), "HUB_GROUP": f"class{tag}"},
        )
        undo.callback(server.wait, 60)
        undo.callback(server.terminate)
        for _ in range(100):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.3)
        time.sleep(2)
        address = f"http://127.0.0.1:{port}"
        yield SimpleNamespace(address=address, users=users, password=password, top=top)


def log_in(browser, hub, user):
    page = browser.new_page(viewport={"width": 1366, "height": 850})
    page.route(lambda url: not url.startswith(hub.address), lambda route: route.abort())
    page.goto(f"{hub.address}/hub/login")
    page.fill("#username_input", user)
    page.fill("#password_input", hub.password)
    page.click("#login_submit")
    page.locator(".jp-Launcher").wait_for(timeout=90_000)
    return page


def assignments(page):
    page.goto(f"{page.url.partition('/lab')[0]}/lab?reset")
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Assignment List").click()
    return page


def formgrader(page, path):
    page.goto(f"{page.base}/formgrader/{path}")


def as_user(user, script):
    home = pwd.getpwnam(user).pw_dir
    bare = ["env", "-i", "-C", home, f"HOME={home}", f"PATH={os.defpath}"]
    line = ["runuser", "-u", user, "--", *bare, "bash", "-c", script]
    return subprocess.run(line, capture_output=True, text=True)


def test_a_homework_goes_round_and_a_student_can_read_nothing_else(hub):
    teacher, first, second = hub.users
    with chromium() as blank:
        desk = log_in(blank.context.browser, hub, teacher)
        desk.base = desk.url.partition("/lab")[0]
        formgrader(desk, "manage_assignments")
        desk.locator("tr", has_text="hw1").locator(".release a").click()
        expect(desk.locator("tr", has_text="hw1")).to_contain_text("released")

        pages = {user: log_in(blank.context.browser, hub, user) for user in (first, second)}
        for user, page in pages.items():
            assignments(page).get_by_role("button", name="Fetch", exact=True).click()
            expect(page.get_by_role("button", name="Submit")).to_be_visible()
            if user == first:
                page.goto(f"{hub.address}/user/{user}/lab/tree/hw1/hw1.ipynb")
                code = page.locator(".jp-Notebook:visible .jp-CodeCell")
                page.get_by_text("| Idle").wait_for(timeout=60_000)
                code.nth(1).locator(".cm-content").fill(ANSWER)
                for _ in range(2):
                    page.keyboard.press("Shift+Enter")
                expect(code.nth(2)).to_contain_text("✓ Your NOR is right")
                page.keyboard.press("Control+s")
                expect(page.get_by_text("Saving completed")).to_be_visible()
            else:
                (hub.top / user / "hw1/hw1.ipynb").write_text(json.dumps(solved("hw1")))
            assignments(page).get_by_role("button", name="Submit").click()
            expect(page.locator("#submitted_assignments_list")).to_contain_text("UTC")

        formgrader(desk, "manage_assignments")
        desk.locator("tr", has_text="hw1").locator(".collect a").click()
        expect(desk.locator(".modal:visible")).to_contain_text("Successfully collected")
        for user in (first, second):
            formgrader(desk, "manage_submissions/hw1")
            desk.locator("tr", has_text=user).locator(".autograde a").click()
            expect(desk.locator(".modal:visible")).to_contain_text("Success", timeout=90_000)
        for button in ("generate-feedback", "release-feedback"):
            formgrader(desk, "manage_assignments")
            desk.locator("tr", has_text="hw1").locator(f".{button} a").click()
            expect(desk.locator(".modal:visible")).to_contain_text("Success")

        for user, points in ((first, "2 of 20"), (second, "15 of 20")):
            assignments(pages[user]).get_by_role("button", name="Fetch Feedback").click()
            expect(pages[user].get_by_text("view feedback")).to_be_visible()
            assert points in next((hub.top / user).glob("hw1/feedback/*/hw1.html")).read_text()
        assert (hub.top / first / "notebooks/01_neurons.ipynb").is_file()

        for theirs in (f"{second}/api/contents/hw1/hw1.ipynb", f"{teacher}/api/contents/source"):
            reply = pages[first].request.get(f"{hub.address}/user/{theirs}", max_redirects=0)
            assert reply.status in (302, 403)

    def readable(user, text):
        script = (
            f"grep -rlsF --include='*.ipynb' --include='*.html' --include='*.toml' '{text}' "
            f"{hub.top}"
        )
        return as_user(user, script).stdout.split()

    model_answer = "A network is no better"  # The second student has handed this in.
    assert readable(teacher, model_answer)
    assert readable(first, model_answer) == []
    assert readable(first, ANSWER)
    assert readable(second, ANSWER) == []
    assert as_user(first, f"{hub.top}/course/students/bin/python -c 'import teaching'").returncode


def test_the_collector_takes_no_students_word(hub):
    teacher, first, second = hub.users
    course, inbound = hub.top / teacher / "course", hub.top / "course/exchange/neurons/inbound"
    in_anothers_name = f"'{inbound}/{second}+hw1+2999-01-01 00:00:00.000000 UTC+a'"
    backdated = f"'{inbound}/{first}+hw2+2001-01-01 00:00:00.000000 UTC+b'"
    script = f"mkdir {in_anothers_name} {backdated}"
    script += f" && ln -s {course}/solutions/hw2/hw2.ipynb {backdated}"
    assert as_user(first, script).returncode == 0
    steps = "nbgrader collect hw1 --update; nbgrader collect hw2; course grade hw2"
    said = as_user(teacher, f"cd course; PATH=~/env/bin:$PATH; {steps}")
    assert f"because {second} did not make it" in said.stderr
    assert (course / "submitted" / second / "hw1/hw1.ipynb").is_file()
    assert "is a link" in " ".join(said.stdout.replace("│", " ").split())
    assert "2001" not in (course / "submitted" / first / "hw2/timestamp.txt").read_text()[:4]

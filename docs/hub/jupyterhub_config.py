"""A hub on which everybody is a Unix user. install.sh puts this beside what it refers to."""

import os
import pwd
from pathlib import Path

c = get_config()  # noqa: F821
TOP = Path(__file__).resolve().parent
INSTRUCTOR = (TOP / "instructor").read_text().strip()

# Passwords cross this connection. To serve other computers, put HTTPS in front of it.
c.JupyterHub.bind_url = f"http://127.0.0.1:{os.environ.get('HUB_PORT', 8000)}"
c.JupyterHub.db_url = f"sqlite:///{TOP}/state/jupyterhub.sqlite"
c.JupyterHub.cookie_secret_file = f"{TOP}/state/cookie_secret"
c.ConfigurableHTTPProxy.command = [f"{TOP}/hub/node_modules/.bin/configurable-http-proxy"]
c.ConfigurableHTTPProxy.pid_file = f"{TOP}/state/proxy.pid"

c.Authenticator.allowed_users = {INSTRUCTOR}
c.PAMAuthenticator.allowed_groups = {os.environ.get("HUB_GROUP", "students")}


def choose_environment(spawner):
    home = Path(pwd.getpwnam(spawner.user.name).pw_dir)
    home.chmod(0o700)  # Some systems let every user read a new home.
    if spawner.user.name == INSTRUCTOR:
        programs = home / "env/bin"
        # Formgrader looks for the course in the folder that the server starts in.
        spawner.cmd = ["env", "-C", str(home / "course"), str(programs / "jupyterhub-singleuser")]
    else:
        programs = TOP / "students/bin"
        spawner.cmd = [str(programs / "python"), str(TOP / "start_student.py")]
    spawner.environment = {"PATH": f"{programs}:{os.defpath}"}


c.Spawner.pre_spawn_hook = choose_environment

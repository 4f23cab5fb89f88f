#!/usr/bin/env bash
# Set up a JupyterHub for the course. Run it as root, once the instructor has a Unix account:
#
#     bash install.sh INSTRUCTOR PATH-TO-THE-WHEEL [FOLDER]
#
# It needs Python 3.11 or later, which every user can run, and npm. hub.md explains it.
set -euo pipefail
instructor=$1 wheel=$(realpath "$2") top=${3:-/srv/course} python=${PYTHON:-/usr/bin/python3}
here=$(dirname "$(realpath "$0")")
home=$(getent passwd "$instructor" | cut -d: -f6)
as_instructor() { runuser -u "$instructor" -- env -C "$home" HOME="$home" "$@"; }
umask 022

# The hub itself. It runs as root, so it shares no package with anybody.
mkdir -p "$top"
"$python" -m venv "$top/hub"
"$top/hub/bin/pip" install -q jupyterhub
npm install --silent --prefix "$top/hub" configurable-http-proxy
hub=$("$top/hub/bin/pip" freeze | grep -i '^jupyterhub==')
cp "$here/jupyterhub_config.py" "$here/start_student.py" "$top"
echo "$instructor" >"$top/instructor"
install -d -m 700 "$top/state"

# The whole package holds the solutions, so it lives in a home that only the instructor can enter.
chmod 700 "$home"
"$python" -m venv "$home/env"
"$home/env/bin/pip" install -q "$wheel" "$hub"
chown -R "$instructor:" "$home/env"
as_instructor env/bin/course init course
echo "c.Exchange.root = \"$top/exchange\"" >>"$home/course/nbgrader_config.py"

# Students can write to the exchange. The sticky bits keep them from moving what is not theirs.
install -d -o "$instructor" -m 1777 "$top/exchange"
install -d -o "$instructor" -m 755 "$top/exchange/neurons"
install -d -o "$instructor" -m 3733 "$top/exchange/neurons/inbound"

# Students run the students' copy, which the instructor brings up to date.
install -d -o "$instructor" -m 755 "$top/copy"
as_instructor env -C course ../env/bin/course init "$top/copy" --students
"$python" -m venv "$top/students"
"$top/students/bin/pip" install -q -c "$top/copy/constraints.txt" -e "$top/copy" nbgrader "$hub"
ln -sf "$top/copy/nbgrader_config.py" "$top/students/etc/jupyter/nbgrader_config.py"
for part in formgrader course_list; do
  "$top/students/bin/jupyter-server" extension disable --sys-prefix "nbgrader.server_extensions.$part"
done
for part in formgrader course-list create-assignment; do
  "$top/students/bin/jupyter-labextension" disable --level=sys_prefix "@jupyter/nbgrader:$part"
done

echo "Start the hub with:  $top/hub/bin/jupyterhub -f $top/jupyterhub_config.py"

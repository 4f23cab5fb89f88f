"""JupyterLite, with the notebooks in it, and `helpers` loaded as Python starts."""

import gzip
import hashlib
import importlib.metadata
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

from teaching.course.disk import write_files
from teaching.course.errors import CourseError
from teaching.site import pyodide

FROM_PYODIDE = ["micropip", "ipython", "numpy", "matplotlib", "pillow", "charset-normalizer"]
FROM_HERE = ["ipywidgets", "comm"]  # Pure Python, so our own installed copies will do.
FROM_THE_KERNEL = ["piplite", "ipykernel", "pyodide-kernel"]  # It would install these one by one.
SHARED = Path(sys.prefix, "share/jupyter/labextensions")
KERNEL = "@jupyterlite/pyodide-kernel-extension"
EXTENSIONS = [KERNEL, "@jupyter-widgets/jupyterlab-manager"]
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 10},
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,
    },
}


def require() -> None:
    try:
        importlib.metadata.version("jupyterlite-pyodide-kernel")
    except importlib.metadata.PackageNotFoundError:
        raise CourseError(
            'The site needs JupyterLite:  pip install "jupyterlite-pyodide-kernel>=0.9,<0.10"'
        ) from None


def runtime(handout: dict[str, bytes], folder: Path | None, cache: Path) -> dict[str, bytes]:
    """Pyodide's files, with our packages added to its lock file."""
    files = pyodide.files(FROM_PYODIDE, folder, cache)
    lock = json.loads(files[pyodide.LOCK])
    wheels = {name: _wheel(name, _installed(name)) for name in FROM_HERE}
    helpers = {name: data for name, data in handout.items() if name.startswith("helpers/")}
    wheels["jedi"] = _wheel("jedi", {})  # The kernel insists on it. start.mjs says why it is empty.
    wheels["helpers"] = _wheel("helpers", helpers)
    for name in FROM_THE_KERNEL:
        shipped = SHARED / KERNEL / "static/pypi"
        wheels[name] = next(shipped.glob(f"{name.replace('-', '_')}-*.whl")).read_bytes()
    for name, wheel in wheels.items():
        digest = hashlib.sha256(wheel).hexdigest()
        file_name = f"{name.replace('-', '_')}-1+{digest[:12]}-py3-none-any.whl"  # Never stale.
        files[file_name] = wheel
        lock["packages"][name] = {
            "name": name,
            "version": "1",
            "file_name": file_name,
            "sha256": digest,
            "install_dir": "site",
            "package_type": "package",
            "depends": [],
            "imports": [],
        }
    wasm = files.pop("pyodide.asm.wasm")  # start.mjs unpacks it. A host may treat .gz specially.
    files["pyodide.asm.wasm.packed"] = gzip.compress(wasm, mtime=0)
    return files | {pyodide.LOCK: json.dumps(lock).encode()}


def build(handout: dict[str, bytes], python: dict[str, bytes], out: Path, scratch: Path) -> None:
    """Write the application into `out`."""
    contents = {
        name: data for name, data in handout.items() if name.startswith(("notebooks/", "release/"))
    }
    write_files(contents, scratch / "files")
    lock = f"./pyodide/{pyodide.LOCK}?{hashlib.sha256(python[pyodide.LOCK]).hexdigest()[:12]}"
    kernel = {
        "pyodideUrl": "./../start.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "lockFileURL": lock,
            "packages": [*FROM_PYODIDE, *FROM_HERE, *FROM_THE_KERNEL, "jedi", "helpers"],
        },
    }
    config = {
        "appName": "Neuron to Fold",
        "exposeAppInBrowser": True,  # For desk.js.
        # Forget which tabs were open, or each would start a Python of its own at the next visit.
        "enableMemoryStorage": True,
        "workspacesStorageDrivers": ["memoryStorageDriver"],
        "contentsStorageDrivers": ["asyncStorage"],
        "litePluginSettings": {f"{KERNEL}:kernel": kernel},
    }
    options = {
        "ignore_sys_prefix": ["federated_extensions"],
        "no_sourcemaps": True,
        "apps": ["lab"],
        "no_unused_shared_packages": True,
    }
    options["federated_extensions"] = [str(SHARED / name) for name in EXTENSIONS]
    for name, content in {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": config},
        "overrides.json": SETTINGS,
        "jupyter_lite_config.json": {"LiteBuildConfig": options},
    }.items():
        (scratch / name).write_text(json.dumps(content), "utf-8")
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", str(out)]
    result = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if result.returncode:
        raise CourseError(
            f"JupyterLite could not be built:\n{(result.stdout + result.stderr)[-2000:]}"
        )
    write_files(python, out / "pyodide")
    page = out / "lab/index.html"
    desk = (
        '<link rel="stylesheet" href="../../desk.css"><script type="module" '
        'src="../../desk.js"></script>'
    )
    page.write_text(page.read_text("utf-8").replace("</head>", f"{desk}</head>"), "utf-8")


def zipped(files: dict[str, bytes]) -> bytes:
    """The same bytes for the same files, whenever it is made."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _wheel(name: str, files: dict[str, bytes]) -> bytes:
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n".encode()
    return zipped(files | {f"{name}-1.dist-info/METADATA": metadata})


def _installed(package: str) -> dict[str, bytes]:
    """Its modules, and its licence."""
    files = importlib.metadata.files(package) or []
    modules = {
        f.as_posix(): f
        for f in files
        if f.parts[0] == package and f.suffix == ".py" and "tests" not in f.parts
    }
    licences = {f"{package}/{f.name}": f for f in files if "LICENSE" in f.name}
    return {
        name: Path(str(file.locate())).read_bytes() for name, file in (modules | licences).items()
    }

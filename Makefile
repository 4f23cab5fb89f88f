PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: lab site test test-hub demo lint bench lectures pins

lab: .venv/.lab
	"$(BIN)/jupyter" lab notebooks/01_neurons.ipynb --ServerApp.root_dir=. --allow-root

# Build the students' site, and serve it on this computer. PYODIDE=folder saves fetching Pyodide.
site: .venv/.dev
	"$(BIN)/course" site _site $(if $(PYODIDE),--pyodide "$(PYODIDE)")
	"$(BIN)/python" -m http.server --bind 127.0.0.1 --directory _site 8000

test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" -q -n auto

# A real JupyterHub. This needs root, because it creates three Unix users for a few minutes.
test-hub: .venv/.dev
	TEST_HUB=1 "$(BIN)/pytest" -q tests/hub

demo: .venv/.lab
	"$(BIN)/course" demo

lint: .venv/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

bench: .venv/.dev
	"$(BIN)/python" -m benchmarks $(ONLY)

# Refresh the outputs that are saved in the lectures.
lectures: .venv/.lab
	"$(BIN)/python" -m tools.lectures notebooks/*.ipynb

# Compile the pinned requirements from pyproject.toml. Needs uv.
COMPILE := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) pyproject.toml --extra dev --extra site -c requirements.txt -o requirements-dev.txt

.venv/.lab: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install -q -r requirements.txt -e .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.lab
	"$(BIN)/python" -m pip install -q -r requirements-dev.txt
	touch $@

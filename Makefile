PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

# Stages call `python`, which must be this environment's even when it is not activated.
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1

PARALLEL := -q -n 2 --dist loadfile --no-loadscope-reorder
PYTEST := "$(BIN)/pytest" $(PARALLEL)
MAIN_JOB := tests/deposits/reading tests/deposits/checking tests/deposits/desk tests/deposits/test_commands.py \
	tests/deposits/test_forecast.py tests/deposits/test_ingest.py tests/project/test_daily_flow.py

QUICK := tests/project/test_architecture.py tests/deposits/checking/test_single_days.py tests/released \
	$(addprefix tests/deposits/,test_models.py test_forecast.py test_ingest.py reading/test_exports.py reading/test_meanings.py) \
	tests/games/test_solving.py tests/games/test_equilibria.py tests/markov/test_reference.py tests/sponsored/test_equilibrium.py

.PHONY: repro deposits run test quick lowest lint benchmarks install constraints graph

repro: install
	@$(MAKE) --no-print-directory run

deposits: $(VENV)/light
	@$(MAKE) --no-print-directory run STAGES="deposits-check deposits-report deposits-forecast"

run:
	@test -e .git || "$(BIN)/dvc" config --local core.no_scm true
	"$(BIN)/dvc" repro $(STAGES)

test: install
	$(PYTEST)

# A part of each area, in under a minute.
quick: install
	$(PYTEST) $(QUICK)

# The deposits job, with the oldest libraries that pyproject.toml allows.
lowest: install
	"$(BIN)/uv" venv --quiet --clear -p "$(BIN)/python" .venv-lowest
	"$(BIN)/uv" pip install --quiet -p .venv-lowest --resolution lowest-direct -e .
	"$(BIN)/uv" pip install --quiet -p .venv-lowest pytest pytest-xdist hypothesis openpyxl playwright
	.venv-lowest/bin/pytest $(PARALLEL) $(or $(TESTS),$(MAIN_JOB))

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

graph: install
	"$(BIN)/python" -m tests.project.import_graph

# The peers get an environment of their own. DATA is the folder with the public panels.
benchmarks:
	$(MAKE) install VENV=.venv-benchmarks
	.venv-benchmarks/bin/uv pip install --quiet -p .venv-benchmarks -c constraints.txt -r benchmarks/requirements.txt
	.venv-benchmarks/bin/python -m benchmarks "$(DATA)"

install: $(VENV)/installed

$(VENV)/light: pyproject.toml constraints.txt
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet -c constraints.txt uv
	"$(BIN)/uv" pip install --quiet --compile-bytecode -p "$(VENV)" -c constraints.txt -e .
	touch "$@"

# pip installs torch because it honours a configured CPU build; uv is ten times faster for the rest.
$(VENV)/installed: $(VENV)/light
	"$(BIN)/python" -m pip install --quiet -c constraints.txt torch
	"$(BIN)/uv" pip install --quiet --compile-bytecode -p "$(VENV)" -c constraints.txt -e ".[dev,axelrod,dask]"
	touch "$@"

constraints: install
	"$(BIN)/uv" pip freeze -p "$(VENV)" --exclude-editable | grep -v -E '^(pip|setuptools)==' | sed 's/+cpu//' > constraints.txt

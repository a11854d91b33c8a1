PYTHON ?= python3
PIP_FLAGS ?=
BIN := .venv/bin
COMPILE := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
# The tests already fill the cores, so more threads would only spin.
PYTEST = OMP_NUM_THREADS=1 $(1) -m pytest -n auto --dist loadgroup --no-loadscope-reorder $(ARGS)

# The tests import little of what they install, so Python compiles that as it goes, and must keep it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-oldest test-newest lint bench schema reference pins

install: .venv/.installed

run: .venv/.installed
	$(BIN)/judgeaudit run $(STUDY)

test: .venv/.installed-dev
	$(call PYTEST,$(BIN)/python)

# Needs uv. `pip install` knows nothing of the pins, and accepts all that pyproject.toml allows.
test-oldest: RESOLUTION := lowest-direct
test-newest: RESOLUTION := highest
test-oldest test-newest:
	uv venv -q --clear --seed --python $(PYTHON) .venv/$@
	$(COMPILE) --resolution $(RESOLUTION) > .venv/$@/pins.txt
	uv pip install -q --python .venv/$@ -c .venv/$@/pins.txt -e '.[dev]'
	$(call PYTEST,.venv/$@/bin/python)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: .venv/.installed-ci
	$(BIN)/python benchmarks/audit.py
	$(BIN)/python benchmarks/calls.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/local.py
	$(BIN)/python benchmarks/reruns.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/strengths.py

schema: .venv/.installed
	JUDGEAUDIT_SCHEMA=1 $(BIN)/python -m judgeaudit.study.schema > config/study.schema.json

# After a change that is meant to move a number. Needs the downloads, or JUDGEAUDIT_MIRROR.
reference: .venv/.installed
	$(BIN)/judgeaudit run --offline $(notdir $(wildcard results/reference/*))
	for study in $(notdir $(wildcard results/reference/*)); do \
		cp results/$$study/metrics.csv results/$$study/comparison.csv results/reference/$$study/; \
	done

# Needs uv. torch is left unpinned, because its right build depends on the machine.
pins:
	$(COMPILE) --extra dev --extra ci --extra slurm > envs/all.tmp
	$(COMPILE) -c envs/all.tmp > envs/requirements.txt
	$(COMPILE) -c envs/all.tmp --extra dev > envs/requirements-dev.txt
	grep -Ev '^(torch|triton|nvidia-|cuda-)' envs/all.tmp > envs/requirements-ci.txt
	rm envs/all.tmp

.venv/.installed: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "judgeaudit needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q $(PIP_FLAGS) -r envs/requirements.txt -e .
	$(BIN)/python -m compileall -q src
	@touch $@

.venv/.installed-dev: .venv/.installed envs/requirements-dev.txt
	$(BIN)/python -m pip install -q --no-compile -r envs/requirements-dev.txt
	@touch $@

.venv/llama.cpp:
	micromamba create -q -y -p $(CURDIR)/$@ -c conda-forge 'llama.cpp=9222=cpu*'

# Apart from llama.cpp, whose copy of ggml would crash it.
.venv/ollama:
	micromamba create -q -y -p $(CURDIR)/$@ -c conda-forge 'ollama=0.24.0=cpu*'

.venv/.installed-ci: .venv/.installed-dev envs/requirements-ci.txt
	$(BIN)/python -m pip install -q --no-compile torch==2.13.0 -r envs/requirements-ci.txt
	npm install --silent --no-save --ignore-scripts --prefix .venv axe-core@4.14.1
	@touch $@

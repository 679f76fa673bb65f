PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test test-browser lint lab notebooks swipl

demo: .venv/.base swipl
	.venv/bin/lpe specialize examples/calculator.pl --goal 'tabulate(payment, Rows, Values)' \
	    --check --query 'tabulate(payment, [[250000, 4.5, 30], [9000, 0, 3], [18000, 7.9, 5]], Values)'

test: .venv/.dev swipl
	@scripts/ensure gprolog
	.venv/bin/pytest --numprocesses 2 --ignore tests/browser

test-browser: .venv/.dev swipl
	@scripts/ensure chromium
	.venv/bin/pytest tests/browser

lint: .venv/.dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

# In a container the only user is often root, whom Jupyter otherwise refuses.
lab: .venv/.lab swipl
	.venv/bin/jupyter lab $$([ $$(id -u) = 0 ] && echo --allow-root) \
	    --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks/01_tour.ipynb

notebooks: .venv/.dev swipl
	.venv/bin/python scripts/store_notebooks.py

swipl: | .venv/bin/pip
	@scripts/ensure swipl

.venv/bin/pip:
	@PYTHON='$(PYTHON)' scripts/ensure venv

.venv/.base: EXTRAS :=
.venv/.lab: EXTRAS := [lab]
.venv/.dev: EXTRAS := [dev,dask,lab]
.venv/.base .venv/.lab .venv/.dev: pyproject.toml $(wildcard kernels/jupyter/*) | .venv/bin/pip
	.venv/bin/pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	@.venv/bin/python -m compileall -q lpe
	@touch $@

PYTHON ?= python3
BIN := .venv/bin
DEMO_HOME := $(CURDIR)/.demo

.PHONY: install demo test quick chaos soak lint pins

install: .venv/installed

# uv, because pip backtracks without end on these dependencies.
.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv --without-pip .venv
	test -x $(BIN)/uv || { $(BIN)/python -m ensurepip && $(BIN)/python -m pip install --quiet --constraint constraints.txt uv; }
	$(BIN)/uv pip install --system-certs --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	MEDIAWATCH_HOME="$${MEDIAWATCH_HOME:-$(DEMO_HOME)}" $(BIN)/mediawatch demo

test: install
	$(BIN)/python -m pytest

# The tests that need no model and no service.
quick: install
	$(BIN)/python -m pytest -m "not models and not services and not accuracy"

# On a small disk in memory that only this run sees, and as an ordinary user.
chaos: install
	mkdir -p .chaos
	unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=2g chaos .chaos && \
		exec unshare --map-user=65534 --map-group=65534 $(BIN)/python -m tests.chaos .chaos $(OPTIONS)'

soak: install
	$(BIN)/python -m tests.chaos.soak $(OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin each dependency that has no pin yet.
pins:
	$(BIN)/uv pip compile --system-certs --quiet --no-header --no-annotate --universal --python-version 3.11 --extra dev --output-file constraints.txt pyproject.toml

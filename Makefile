# Every target sets up what it needs: the environment in .venv, and a browser.
PYTHON ?= python3
BIN := .venv/bin
EXTRAS = $(BIN)/uv pip install --quiet --python $(BIN)/python -c requirements.lock

.PHONY: demo test lint lock browser

demo: .venv/local browser
	$(BIN)/browseruse demo

test: .venv/all browser
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" -o requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/local: pyproject.toml requirements.lock | $(BIN)/uv
	$(EXTRAS) -e ".[local]"
	touch $@

.venv/all: pyproject.toml requirements.lock | $(BIN)/uv
	$(EXTRAS) -e ".[all]" --group dev
	touch $@ .venv/local

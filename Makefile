PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: install demo test lint bench lock

install: $(READY)

# pip compiles bytecode as it installs; the editable package needs that done separately.
$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q graders
	touch $@

DEMO := build/demo
demo: $(READY)
	rm -rf $(DEMO)
	$(BIN)/grader init $(DEMO)/course
	$(BIN)/grader release ridge --course $(DEMO)/course --out $(DEMO)/handout
	$(BIN)/python -m examples.example_class $(DEMO)/course $(DEMO)/class
	$(BIN)/grader grade ridge $(DEMO)/class --course $(DEMO)/course --out $(DEMO)/grades
	@$(BIN)/python -m examples.show_grades $(DEMO)/grades/grades.csv

bench: $(READY)
	$(BIN)/python -m bench $(BENCH)

test: $(READY)
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock

PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/.installed

.PHONY: figures install lab test bench site

figures: $(INSTALLED)
	$(BIN)/irislab reproduce

install: $(INSTALLED)

lab: $(INSTALLED)
	$(BIN)/jupyter lab notebooks

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

bench: $(INSTALLED)
	$(BIN)/python benchmarks/speed.py

site: $(INSTALLED)
	$(BIN)/python website/build.py

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@

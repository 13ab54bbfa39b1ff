PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
CHORE := PYTHONPATH=book/_ext $(BIN)/python -m bookext
NOTEBOOKS ?= $(wildcard book/en/*.ipynb)

.PHONY: book test lint notebooks lab bench pdf sync

book: $(READY)
	@$(CHORE) html

pdf: book
	@$(CHORE) pdf

# Two processes of one thread each. loadscope keeps a notebook's cells together.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadscope $(PYTEST_OPTIONS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx --yes @biomejs/biome@2.2.4 check

# Runs the notebooks and stores their outputs. A notebook that fails is left as it was.
# The flag --coalesce-streams would merge printed lines before the run, not after it.
notebooks: $(READY)
	TQDM_DISABLE=1 $(BIN)/jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False \
		--Exporter.preprocessors=nbconvert.preprocessors.CoalesceStreamsPreprocessor \
		$(NOTEBOOKS)
	$(BIN)/python book/_ext/bookext/cover.py
	@$(CHORE) sync

# Copies code and outputs into the Chinese notebooks, and lists what needs translating.
# ACCEPT names Chinese pages whose translation has been brought up to date.
sync: $(READY)
	@$(CHORE) sync $(ACCEPT)

# Without a folder of its own, JupyterLab could reach neither book/zh nor the examples.
lab: $(READY)
	$(BIN)/jupyter lab --notebook-dir=book book/en/preface.ipynb

bench: $(READY)
	$(BIN)/python benchmarks/speed.py

# torch goes first, so that the open range in pyproject.toml does not choose the version.
$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

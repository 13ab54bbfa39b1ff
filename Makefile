PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
LOWEST := .venv/lowest
TRIAL := _build/trial
CHORE := PYTHONPATH=book/_ext $(BIN)/python -m bookext
NOTEBOOKS ?= $(wildcard book/en/*.ipynb)

.PHONY: book test test-site test-lowest lint notebooks results cases four-tasks lab bench pdf sync handouts

book: $(READY)
	@$(CHORE) html

pdf: book
	@$(CHORE) pdf

handouts: $(READY)
	@$(CHORE) handouts

# Two processes of one thread each. loadscope keeps a notebook's cells together.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadscope -m "not site" $(PYTEST_OPTIONS)

# Builds both editions, and tries the pages, the figures and JupyterLab in Chromium.
test-site: $(READY)
	@rm -rf $(TRIAL)
	@GNNBOOK_REPOSITORY=https://github.com/OWNER/NAME $(CHORE) html $(TRIAL) >/dev/null
	GNNBOOK_SITE=$(TRIAL)/_build/html OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 \
		--dist loadscope -m site tests $(PYTEST_OPTIONS)

# The package's quick tests, with the oldest libraries that pyproject.toml allows.
# They use what their own, newer dependencies have deprecated.
test-lowest: $(LOWEST)/.installed
	PYTHONPATH=$(CURDIR)/$(LOWEST) OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 tests \
		--ignore tests/book --ignore tests/project -m "not (needs_data or search or site)" \
		-W ignore::DeprecationWarning $(PYTEST_OPTIONS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx --yes @biomejs/biome@2.2.4 check

# Runs the notebooks and stores their outputs. A notebook that fails is left as it was.
# The flag --coalesce-streams would merge printed lines before the run, not after it.
notebooks: $(READY)
	GNNBOOK_STRICT=1 TQDM_DISABLE=1 $(BIN)/jupyter nbconvert --to notebook \
		--execute --inplace \
		--ExecutePreprocessor.record_timing=False \
		--Exporter.preprocessors=nbconvert.preprocessors.CoalesceStreamsPreprocessor \
		$(NOTEBOOKS)
	@$(CHORE) compress $(NOTEBOOKS)
	@$(CHORE) six-steps
	@$(CHORE) sync

# Reruns the chapters' experiments with five seeds, into book/results.
results: $(READY)
	@OMP_NUM_THREADS=1 TQDM_DISABLE=1 $(CHORE) results $(NOTEBOOKS)

# Stores what `check` expects in the exercises whose reference would answer them.
cases: $(READY)
	@$(CHORE) cases

# Redraws the picture that opens the preface and the README.
four-tasks: $(READY)
	@$(CHORE) four-tasks

# Copies code and outputs into the Chinese notebooks, and lists what needs translating.
# ACCEPT names Chinese pages whose translation has been brought up to date.
sync: $(READY)
	@$(CHORE) sync $(ACCEPT)

# Without a folder of its own, JupyterLab could reach neither book/zh nor the examples.
lab: $(READY)
	$(BIN)/jupyter lab --notebook-dir=book --LabApp.app_settings_dir=book/_lab \
		book/en/preface.ipynb

bench: $(READY)
	$(BIN)/python benchmarks/speed.py

# torch goes first, so that the open range in pyproject.toml chooses the version only
# where ours has no wheel, as on an older macOS.
$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0 || echo 'Trying another version of torch.'
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# Beside the environment's own libraries, so that torch need not be installed twice.
# The environment's pyarrow would refuse the oldest NumPy.
$(LOWEST)/.installed: $(READY)
	rm -rf $(LOWEST)
	$(BIN)/pip install --quiet --no-warn-conflicts --target $(LOWEST) $$( \
		sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",.*/\1==\2/p' pyproject.toml | grep -v ^torch=) \
		pyarrow==15.0.0
	touch $@

BIN := .venv/bin
CORE_TESTS := $(addprefix tests/,cli data evaluation hermit lexicon runtime top training test_options.py)
export RASA_TELEMETRY_ENABLED := false

.PHONY: venv demo test test-core lint

# Make .venv with Python 3.10 and Rasa 3.6, unless it is ready.
venv:
	@sh scripts/make-venv.sh

# Train the example assistant and talk to it.
demo: venv
	$(BIN)/python -m scripts.demo

test: venv
	$(BIN)/python -m pytest -n 2 --dist loadgroup

# The core alone, as newer Pythons get it: no Rasa, and numpy 2.
test-core:
	@sh scripts/make-venv.sh core
	.venv-core/bin/python -m pytest -n 2 --dist loadfile $(CORE_TESTS)

lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --strict

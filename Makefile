BIN := .venv/bin
# These need Rasa, or are slow and would show nothing new under another Python.
NOT_CORE := rasa_integration example benchmarks needs review test_quick_start.py test_released.py \
	$(addprefix server/test_,playground.py swaps.py containers.py rasa_endpoint.py)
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

# The core alone, as Python 3.14 gets it: no Rasa, numpy 2 and the newest torch.
test-core:
	@sh scripts/make-venv.sh core
	.venv-core/bin/python -m pytest -n 2 --dist loadfile $(addprefix --ignore=tests/,$(NOT_CORE))

lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --strict

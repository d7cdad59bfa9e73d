BIN := .venv/bin
export RASA_TELEMETRY_ENABLED := false

.PHONY: venv demo test lint

# Make .venv with Python 3.10 and Rasa 3.6, unless it is ready.
venv:
	@sh scripts/make-venv.sh

# Train the example assistant and talk to it.
demo: venv
	$(BIN)/python -m scripts.demo

test: venv
	$(BIN)/python -m pytest -n 2 --dist loadgroup

lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --strict

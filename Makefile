PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile
HAS_CONDA := { command -v micromamba || command -v mamba || command -v conda; } >/dev/null

export ORT_DISABLE_TELEMETRY := 1
export OPENVINO_TELEMETRY_OPTOUT := 1
# The tests start hundreds of processes, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test lint bench docs findings pins tfjs caffe converters

run: .venv/installed tfjs
	$(BIN)/padcheck run cases/ --exit-zero

quick: .venv/installed
	$(PYTEST) -m "not heavy"

test: .venv/installed tfjs caffe converters
	$(PYTEST) --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed tfjs
	$(BIN)/python benchmarks/run_speed.py
	$(BIN)/python benchmarks/sweep_speed.py
	$(BIN)/python benchmarks/sweep_order.py
	$(BIN)/python benchmarks/audit_speed.py
	$(BIN)/python benchmarks/diff_speed.py
	$(BIN)/python benchmarks/html_speed.py

docs: .venv/installed
	$(BIN)/python scripts/manual_tables.py

findings: .venv/installed tfjs caffe converters
	$(BIN)/python scripts/findings.py
	rm -r build/sweeps

pins: .venv/installed
	{ head -1 constraints.txt; $(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' \
	  | sed -E 's/^tensorflow(.cpu)?==(.*)/tensorflow-cpu==\2\ntensorflow==\2/'; } > constraints.new
	mv constraints.new constraints.txt

tfjs: .venv/core
	@if command -v npm >/dev/null; then $(BIN)/padcheck setup tfjs; \
	else echo "Node.js isn't installed, so TF.js is left out."; fi

caffe: .venv/core
	@if [ "$$(uname -sm)" != "Linux x86_64" ]; then \
	  echo "Caffe is built for x86-64 Linux, so it is left out."; \
	elif $(HAS_CONDA); then \
	  $(BIN)/padcheck setup caffe; \
	else echo "There is no micromamba, mamba or conda, so Caffe is left out."; fi

# By module, since pip may be replacing the padcheck command while these run.
converters: .venv/core
	$(BIN)/python -m padcheck setup executorch
	@if [ "$$(uname -sm)" != "Linux aarch64" ]; then $(BIN)/python -m padcheck setup litert-torch; \
	else echo "litert-torch has no build for Linux on Arm, so it is left out."; fi
	@if $(HAS_CONDA); then $(BIN)/python -m padcheck setup onnx2torch onnx2tf; \
	else echo "There is no micromamba, mamba or conda, so onnx2torch and onnx2tf are left out."; fi

# Without the frameworks, so that under make -j the setups needn't wait for them.
.venv/core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed: .venv/core
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[all,dev]'
	touch $@

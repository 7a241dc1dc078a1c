PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(shell find src -name '_[a-z]*.py' -o -name '*.pxd')
# A kernel class's fields are declared in its .pxd, where Cython checks their use.
KERNEL_CHECKS := --allow-subclassing-any --allow-untyped-decorators --no-warn-return-any \
	$(addprefix --disable-error-code=,attr-defined has-type name-defined valid-type) \
	--cache-dir=.mypy_cache/kernels

.PHONY: run test test-huge sanitize lint bench clean

run: .venv/built
	$(BIN)/lexmill tokenize examples/sample.txt

test: .venv/built .venv/with-dev
	$(BIN)/pytest $(ARGS)

# Hard texts of a megabyte, and inputs past 4 GiB; this needs 14 GB of memory.
test-huge: .venv/built .venv/with-dev
	$(BIN)/pytest -m huge $(ARGS)

sanitize: .venv/with-dev
	PYTHON=$(BIN)/python tools/sanitize $(ARGS)

lint: .venv/built .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(BIN)/mypy $(KERNEL_CHECKS) $(filter %.py,$(KERNELS))

bench: .venv/built .venv/with-dev .venv/with-bench
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv build dist src/*.egg-info
	find src -name '*.so' -delete

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade 'pip>=25.1'

INSTALL := $(BIN)/pip install --quiet --no-build-isolation --editable .
REBUILD := $(BIN)/python setup.py --quiet build_ext --inplace

# pip compiles every kernel each time; setup.py, only those that have changed.
.venv/built: pyproject.toml setup.py $(KERNELS) | .venv/with-build
	@echo "Compiling the kernels, which takes a few minutes the first time."
	$(if $(filter pyproject.toml,$?),$(INSTALL),$(REBUILD))
	touch $@

.PRECIOUS: .venv/with-%
.venv/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --group $*
	touch $@

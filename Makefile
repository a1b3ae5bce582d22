PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FREE := $(VENV)-free
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: demo test test-free-threaded lint bench

demo: $(VENV)/.engine
	$(BIN)/sightcull render demo:city --output demo.png --steps 60 --antialias

# Kernels do not check bounds, so the tests that reach them run again with Numba's checks compiled in.
test: $(VENV)/.test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python tests/compile_kernels.py 2>/dev/null & \
		$(BIN)/python tests/compile_kernels.py && wait
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 \
		tests/cull tests/lod tests/scene tests/kernels tests/adapters tests/assets/test_tile_pieces.py

test-free-threaded: $(FREE)/.test
	$(FREE)/bin/python -m pytest tests/scene tests/lod/test_streaming.py tests/kernels/test_setter.py

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.peers $(if $(shell command -v python3.14t || command -v micromamba),$(FREE)/.test)
	SIGHTCULL_FREE_THREADED=$(FREE)/bin/python $(BIN)/python -m benchmarks

$(VENV)/.engine: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) 'pip>=25.1'
	$(INSTALL) --editable .
	touch $@

# meshoptimizer needs a C++ compiler. Without one, only the tests of that extra are skipped.
$(VENV)/.test: $(VENV)/.engine
	$(INSTALL) --group test
	$(INSTALL) --editable '.[meshopt]' || test -z "$$CI"
	touch $@

$(VENV)/.lint $(VENV)/.peers: $(VENV)/.%: $(VENV)/.engine
	$(INSTALL) --group $*
	touch $@

# It needs python3.14t or micromamba. Of arcade, the tests read only the fonts.
$(FREE)/.test: pyproject.toml
	rm -rf $(FREE)
	if command -v python3.14t; then python3.14t -m venv $(FREE); \
	else micromamba create --yes --quiet --prefix $(abspath $(FREE)) --channel conda-forge \
		python-freethreading=3.14 pip; fi
	$(FREE)/bin/python -m pip install --quiet --editable . pytest
	$(FREE)/bin/python -m pip install --quiet --no-deps arcade
	touch $@

PYTHON ?= python3
VENV ?= .venv
# The extra of pyproject.toml that the tests are installed with.
EXTRA ?= test

export PIP_DISABLE_PIP_VERSION_CHECK := 1

BIN := $(VENV)/bin
BUILD_INPUTS := pyproject.toml setup.py $(wildcard kernels/*.* kernels/*/*.c*)
CPP := $(wildcard kernels/*.cpp kernels/*/*.c* tests/kernels/*.cu tests/doubles/gpu/cupy/*.[hc]*)
INSTALL := GPUCOMMUNITY_REQUIRE_CPU=1 $(BIN)/python -m pip install --quiet $(PIP_FLAGS)
PYTEST := $(BIN)/python -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile
# The tests that the sanitizers watch.
WATCHED ?= tests/kernels/test_every_kernel.py
SANITIZER ?= compute-sanitizer
SANITIZER_TOOLS := memcheck racecheck initcheck synccheck
KERNELS = $(shell grep -ohP '^KERNEL.\K\w+' kernels/*/*.cu)

.PHONY: demo docs gpu-check notebooks test test-notebooks test-simulated lint
.PHONY: sanitize $(SANITIZER_TOOLS) sanitize-simulated simulated-memory simulated-hazards

demo: $(VENV)/installed
	$(BIN)/gpucommunity detect --example lesmis

test: $(VENV)/installed-$(EXTRA)
	$(PYTEST) $(TEST_FLAGS)

test-simulated: $(VENV)/installed-$(EXTRA)
	$(PYTEST) --simulate-gpu
	$(PYTEST) --simulate-gpu --cupy-only --ignore tests/kernels/test_every_kernel.py

# It installs nothing, so that it needs no network.
gpu-check:
	$(if $(wildcard $(VENV)/lib/*/site-packages/cupy),$(BIN)/python,$(PYTHON)) \
	  benchmarks/gpu_check.py -o build/gpu-check $(CHECK_FLAGS)

sanitize: $(SANITIZER_TOOLS)

# Without padding, a step past the end of one array may land in the next.
memcheck: TOOL_FLAGS := --padding 64 --report-api-errors no
initcheck: TOOL_FLAGS := --initcheck-track-filtered-global-memory yes
$(SANITIZER_TOOLS): $(VENV)/installed-$(EXTRA)
	$(SANITIZER) --tool $@ $(TOOL_FLAGS) --error-exitcode 1 $(KERNELS:%=--kernel-name kne=%) \
	  $(BIN)/python -m pytest --quiet -m gpu --cupy-only --no-memory-pool $(WATCHED)

sanitize-simulated: simulated-memory simulated-hazards

# AddressSanitizer must load first, to guard NumPy's allocations. An abort shows Python's stack.
simulated-memory: CHECKED := \
  LD_PRELOAD="$$(g++ -print-file-name=libasan.so) $$(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:abort_on_error=1 UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
simulated-memory simulated-hazards: simulated-%: $(VENV)/installed-$(EXTRA)
	SIMULATED_CHECK=$* $(CHECKED) $(BIN)/python -m pytest --quiet --capture=sys \
	  --simulate-gpu --cupy-only tests/kernels/test_simulator.py $(WATCHED)

test-notebooks: $(VENV)/installed-dev
	$(BIN)/python notebooks/run.py

notebooks: $(VENV)/installed-dev
	$(BIN)/python notebooks/run.py --save

docs: $(VENV)/installed-dev
	$(BIN)/python docs/build_api.py > $(VENV)/api.md
	mv $(VENV)/api.md docs/api.md

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/lint-imports --no-logo
	$(BIN)/hadolint docker/Dockerfile
	$(BIN)/python docs/build_api.py | diff docs/api.md - || { echo 'stale: run make docs'; exit 1; }

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(BUILD_INPUTS) | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-%: $(BUILD_INPUTS) | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable '.[$*]'
	@touch $@ $(VENV)/installed

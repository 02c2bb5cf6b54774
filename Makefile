PYTHON ?= python3
VENV ?= .venv
# The extra of pyproject.toml that the tests are installed with.
EXTRA ?= test

export PIP_DISABLE_PIP_VERSION_CHECK := 1
# Without cached bytecode, each process that a test starts would compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

BIN := $(VENV)/bin
KERNEL_SOURCES := $(wildcard kernels/*.cpp kernels/*/*.cu kernels/*/*.cuh)
BUILD_INPUTS := pyproject.toml setup.py $(KERNEL_SOURCES)
CPP := $(KERNEL_SOURCES) $(wildcard tests/kernels/*.cu tests/emulator/*.cu tests/emulator/*/driver/*)
INSTALL := GPUCOMMUNITY_REQUIRE_CPU=1 $(BIN)/python -m pip install --quiet $(PIP_FLAGS)
# The workers fill the cores, so the libraries' own threads would only spin.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --quiet \
  --numprocesses auto --maxprocesses 4
# The tests that the sanitizers watch.
WATCHED ?= tests/kernels/test_every_kernel.py
SANITIZER ?= compute-sanitizer
SANITIZER_TOOLS := memcheck racecheck initcheck synccheck
# The CuPy that the emulated GPU runs: newest or oldest.
CUPY ?= newest
EMULATOR := build/emulator
KERNELS = $(shell grep -ohP '^KERNEL.\K\w+' kernels/*/*.cu)

.PHONY: demo docs gpu-check notebooks test test-integration test-notebooks emulator test-emulated lint
.PHONY: sanitize $(SANITIZER_TOOLS) sanitize-emulated

demo: $(VENV)/installed
	$(BIN)/gpucommunity detect --example lesmis

test: $(VENV)/installed-$(EXTRA)
	$(PYTEST) --dist worksteal -m 'not integration' $(TEST_FLAGS)

test-integration: $(VENV)/installed-$(EXTRA)
	$(PYTEST) --dist loadfile -m integration $(TEST_FLAGS)

emulator: $(EMULATOR)/toolkit $(EMULATOR)/newest $(EMULATOR)/oldest

test-emulated: $(VENV)/installed-$(EXTRA) emulator
	EMULATED_CUPY=$(CUPY) $(PYTEST) --dist loadfile --emulate-gpu $(TEST_FLAGS)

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
	  $(BIN)/python -m pytest --quiet -m gpu --cupy-only --sanitize $(WATCHED)

sanitize-emulated: $(VENV)/installed-$(EXTRA) emulator build/undefined/_host_kernels.so
	EMULATED_CUPY=$(CUPY) UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1 $(BIN)/python -m pytest \
	  --quiet --capture=sys --emulate-gpu --cupy-only --sanitize --host-kernels build/undefined $(WATCHED)

# PTX no longer shows what C++ leaves undefined, so the CPU's side of a comparison looks for that.
build/undefined/_host_kernels.so: $(BUILD_INPUTS)
	mkdir -p $(@D)
	$(CXX) -std=c++17 -g1 -shared -fPIC -ffp-contract=off -fvisibility=hidden -Ikernels \
	  -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all \
	  $(addprefix -include,$(wildcard kernels/*/*.cu)) kernels/host.cpp -o $@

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

# These stay out of the environment, where every test would find a CuPy without a GPU.
$(EMULATOR)/newest: WHEELS := cupy-cuda13x==14.3.0
$(EMULATOR)/oldest: WHEELS := cupy-cuda13x==14.0.1
$(EMULATOR)/toolkit: WHEELS := cuda-bindings~=13.5.1 cuda-core~=1.3.1 cuda-pathfinder~=1.10.2 \
  nvmath-python~=1.1.0 $(patsubst %,nvidia-cuda-%==13.5.*,crt nvrtc runtime) nvidia-cuda-cccl~=13.3
$(EMULATOR)/%: | $(VENV)/pyvenv.cfg
	rm -rf $@.draft
	$(INSTALL) --no-deps --no-compile --target $@.draft $(WHEELS:%='%')
	mv $@.draft $@

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(BUILD_INPUTS) | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-%: $(BUILD_INPUTS) | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable '.[$*]'
	@touch $@ $(VENV)/installed $(if $(filter dev,$*),$(VENV)/installed-test)

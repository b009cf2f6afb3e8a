# The short way in. Each target installs what it lacks (saying so), builds, and runs.
BUILD ?= build
# Each folder compiles as one file, which is three times as fast from scratch. UNITY=OFF suits small edits.
UNITY ?= ON
JOBS ?= $(shell nproc)
VENV ?= .venv
PYTHON = $(abspath $(VENV))/bin/python
CHAIN = 'c[i] = S16(a[i]) + S16(b[i])' --preamble examples/function_chain.cl --in a=uniform --in b=uniform

.PHONY: run test test-opencl test-huge test-mpich bench lint format sanitize fuzz compilers install-check downstream gpu everything clean

run:
	@scripts/packages.sh run
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=$(UNITY)
	cmake --build $(BUILD) -j $(JOBS) --target isokern_cli
	$(BUILD)/isokern run $(CHAIN)

test: everything
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error -LE 'huge|opencl'

test-opencl: everything
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error -L opencl

test-huge: everything
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -L huge

test-mpich: everything
	scripts/check-mpich.sh $(BUILD)

bench: $(VENV)/bench.stamp
	$(MAKE) everything CMAKE_FLAGS=-DISOKERN_BENCH=ON
	PYTHONPATH=$(BUILD)/python $(PYTHON) bench/run.py --build $(BUILD) $(ARGS)

lint: everything
	@scripts/packages.sh lint
	ISOKERN_BUILD=$(BUILD) PATH="$(dir $(PYTHON)):$$PATH" scripts/lint.sh

format: $(VENV)/test.stamp
	PATH="$(dir $(PYTHON)):$$PATH" scripts/lint.sh --fix

# WITH is address, thread, oclgrind or compute-sanitizer.
sanitize:
	@scripts/packages.sh run test $(filter oclgrind,$(WITH))
	scripts/sanitize.sh $(or $(WITH),address) $(ARGS)

fuzz:
	@scripts/packages.sh run fuzz
	scripts/fuzz.sh $(or $(SECONDS),60)

compilers: everything
	scripts/compilers.sh $(BUILD) $(ARGS)

install-check: $(VENV)/test.stamp
	PYTHON=$(PYTHON) scripts/check-install.sh $(BUILD) $(ARGS)

downstream: everything
	PYTHON=$(PYTHON) scripts/downstream.sh $(BUILD) $(ARGS)

# For a GPU host with no network: installs nothing.
gpu:
	scripts/gpu-host.sh

everything: $(VENV)/test.stamp
	@scripts/packages.sh run test
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=$(UNITY) -DISOKERN_TESTS=ON -DISOKERN_EXAMPLES=ON \
	  -DISOKERN_PYTHON=ON -DPython_EXECUTABLE=$(PYTHON) $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)

$(VENV)/%.stamp: scripts/requirements-%.txt
	@scripts/packages.sh python
	@echo "Installing $< into $(VENV)"
	test -x $(PYTHON) || python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --no-compile --disable-pip-version-check -r $<
	touch $@

clean:
	rm -rf $(BUILD) build-*

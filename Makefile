FUZZ_SECONDS ?= 120
CTEST = ctest --output-on-failure --no-tests=error --parallel $(shell nproc) --test-dir

.PHONY: all demo test sanitize lint fuzz bench docs clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@test -f build/build.ninja || cmake --preset release -DOPSMITH_TESTS=OFF
	@cmake --build build --target opsmith

demo: all
	build/bin/opsmith run examples/tiled-add/add.asc
	build/bin/opsmith run examples/tiled-add/add.asc -DFORGET_QUEUE; test $$? = 1

test:
	@scripts/install-packages build test
	cmake --preset release -DOPSMITH_TESTS=ON
	cmake --build build
	$(CTEST) build

# The same tests under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize:
	@scripts/install-packages build test
	cmake --preset sanitize
	cmake --build build/sanitize
	$(CTEST) build/sanitize

lint:
	@scripts/install-packages build test lint
	@$(call python_packages,ruff==0.14.0 mypy==1.18.2)
	cmake --preset lint
	scripts/lint

fuzz:
	@scripts/install-packages build fuzz
	cmake --preset fuzz
	cmake --build build/fuzz --target fuzzers
	scripts/fuzz $(FUZZ_SECONDS)

bench: all
	@scripts/install-packages bench
	@$(call python_packages,polars duckdb numpy)
	build/venv/bin/python bench/kernels.py
	build/venv/bin/python bench/run.py

docs: all
	build/bin/opsmith explain -o docs/rules.md

clean:
	rm -rf build

python_packages = (test -x build/venv/bin/pip || python3 -m venv build/venv) && \
	build/venv/bin/pip install --quiet --disable-pip-version-check $(1)

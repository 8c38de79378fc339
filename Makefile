# make         builds build/photic
# make demo    also renders build/demo.png
# make test    also runs the tests
# make fuzz    builds the fuzzers in build-fuzz/tests/, with clang
# Options for CMake go in CMAKE_FLAGS, as in: make CMAKE_FLAGS=-DPHOTIC_CUDA=OFF; those for CTest go in CTEST_FLAGS.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
export PATH := $(CURDIR)/.env/bin:$(PATH)
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)
MAKEFLAGS += --no-print-directory

configure = cmake -S . -B $(BUILD) -DCMAKE_PREFIX_PATH="$(CURDIR)/.env" $(1) $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS)
packages = $$(sed -n '/conda-forge/d; s/\#.*//; s/ //g; s/^-//p' $(1))
cmake_if_missing = $$(cmake --version 2>&1 | grep -Eq 'version (3\.(2[2-9]|[3-9][0-9])|[4-9])' || echo cmake)

.PHONY: all demo test fuzz clean

# The system's libraries serve if all are there. Otherwise, and from then on, they come from .env/.
all:
	@if [ -e .env ] || ! $(call configure) >/dev/null 2>&1; then $(MAKE) -s .env/environment.yml; fi
	@$(call configure) >/dev/null
	@$(compile)

demo: all
	$(BUILD)/photic render examples/demo.json -o $(BUILD)/demo.png

test: .env/environment-test.yml
	@$(call configure,-DPHOTIC_TESTS=ON)
	@$(compile)
	@cd $(BUILD) && ctest --output-on-failure --no-tests=error --parallel $(JOBS) $(CTEST_FLAGS)

fuzz: BUILD = build-fuzz
fuzz: .env/environment-test.yml
	@CC=clang CXX=clang++ $(call configure,-DPHOTIC_TESTS=ON -DPHOTIC_FUZZ=ON -DPHOTIC_CUDA=OFF -DPHOTIC_LANES=8)
	@$(compile) --target fuzzers

clean:
	rm -rf build build-fuzz build-minimal build-sanitized

# .env/ keeps a copy of each list that it has installed. A link to an environment elsewhere is its owner's to update.
.env/environment-test.yml: .env/environment.yml
.env/%.yml: %.yml
ifeq ($(shell test -L .env || echo ours),ours)
	@test -n "$(CONDA)" || { echo "Photic needs CMake 3.22 and the packages in $<. Install them, or install" \
	    "micromamba (https://mamba.readthedocs.io) and run make again to have them put in .env/." >&2; exit 1; }
	@echo "Installing the packages of $< into .env/"
	@if [ -d .env/conda-meta ]; then verb=install; else verb=create; rm -f $(BUILD)/CMakeCache.txt; fi; \
	    "$(CONDA)" $$verb --yes --quiet --prefix "$(CURDIR)/.env" --override-channels --channel conda-forge \
	    $(call packages,environment.yml $(filter-out environment.yml,$<)) $(cmake_if_missing)
	@cp $< $@
else
	@:
endif

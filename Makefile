# make           builds build/photic
# make demo      also renders build/demo.png
# make test      also runs the tests
# make install   puts the program, the library and its headers in PREFIX
# make dist      packs those into build/dist/photic-VERSION-linux-MACHINE.tar.xz, with all that they need
# make wheel     packs the Python package into build/dist/
# make fuzz      builds the fuzzers in build-fuzz/tests/, with clang
# Options for CMake go in CMAKE_FLAGS, as in: make CMAKE_FLAGS=-DPHOTIC_CUDA=OFF; those for CTest go in CTEST_FLAGS.

BUILD ?= build
PREFIX ?= /usr/local
XZ ?= xz -T0
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
export PATH := $(CURDIR)/.env/bin:$(PATH)
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)
MAKEFLAGS += --no-print-directory

configure = cmake -S . -B $(BUILD) -DCMAKE_PREFIX_PATH="$(CURDIR)/.env" $(1) $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS) $(addprefix --target ,$(TARGETS))
packages = $$(sed -n '/conda-forge/d; s/\#.*//; s/ //g; s/^-//p' $(1))
cmake_if_missing = $$(cmake --version 2>&1 | grep -Eq 'version (3\.(2[2-9]|[3-9][0-9])|[4-9])' || echo cmake)

.PHONY: all demo test install dist wheel fuzz clean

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

install: TARGETS = installed
install: all
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

# Only the libraries of .env/ are bundled, since they come with their licences.
dist wheel: .env/environment.yml
dist: name = photic-$$(sed -n 's/^project(photic VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)-linux-$$(uname -m)
dist:
	@rm -rf $(BUILD)/dist/$(name)
	@$(MAKE) install PREFIX="$(abspath $(BUILD))/dist/$(name)"
	tar -C $(BUILD)/dist --owner=0 --group=0 -I '$(XZ)' -cf $(BUILD)/dist/$(name).tar.xz $(name)
	@rm -rf $(BUILD)/dist/$(name)

wheel:
	@mkdir -p $(BUILD)/dist
	@python python/backend.py $(BUILD)/dist $(BUILD)

fuzz: BUILD = build-fuzz
fuzz: TARGETS = fuzzers
fuzz: .env/environment-test.yml
	@CC=clang CXX=clang++ $(call configure,-DPHOTIC_TESTS=ON -DPHOTIC_FUZZ=ON -DPHOTIC_CUDA=OFF -DPHOTIC_LANES=8)
	@$(compile)

clean:
	rm -rf build build-fuzz build-minimal build-sanitized build-threads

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

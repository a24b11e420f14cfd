# Each target sets up what it needs, given only Python and make.
# Where python3 is older than 3.15: make test PYTHON=python3.15
PYTHON ?= python3
VENV ?= .venv

BIN := $(abspath $(VENV))/bin
INSTALL := "$(BIN)/uv" pip install --quiet --compile-bytecode --python "$(BIN)/python"
# uv reads no dependency group from a project that it does not manage.
group = $$("$(BIN)/dependency-groups" $(1))
# An editable install leaves our own source uncompiled.
COMPILE := "$(BIN)/python" -m compileall -q -x /examples/
PLAIN := core runner evaluators/basic $(wildcard methods/* sinks/*)
PACKAGES := $(PLAIN) evaluators/llm web $(wildcard adapters/*)

.PHONY: help demo dev lint test test-installs bench docs dist

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1:/p' Makefile | awk -F: '{printf "%-20s%s\n", $$1, $$2}'

demo: $(VENV)/.plain ## Ask whether the example's rise in score is real
	@$(COMPILE) $(PLAIN)
	@rm -rf build/demo
	"$(BIN)/oloproof" init --example second-opinion build/demo
	@# Exit 3 is the example's answer: the evidence does not establish the rise.
	cd build/demo && "$(BIN)/oloproof" scores import before.csv after.csv --policy release.yaml; \
		test $$? -eq 3

dev: $(VENV)/.dev ## Install every package, editable, with the development tools
	@$(COMPILE) $(PACKAGES)

lint: dev ## Check style, types and who imports whom
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo

test: lint ## Run those checks and the tests
	"$(BIN)/pytest" -n 2 --dist worksteal -m "not slow_install"

test-installs: dev ## Try every way to install, with pip and with uv
	"$(BIN)/pytest" -n 2 tests/packaging

bench: dev ## Measure Oloproof beside its peers, and write docs/benchmarks.md
	"$(BIN)/python" -m benchmarks

docs: dev ## Build the manual into site/
	$(INSTALL) $(call group,docs)
	"$(BIN)/mkdocs" build --strict

dist: $(VENV)/.uv ## Build every package's wheel into dist/
	rm -rf dist
	for package in . $(PACKAGES); do \
		OLOPROOF_RELEASE=1 "$(BIN)/uv" build --quiet --python "$(BIN)/python" \
			--wheel --out-dir dist $$package || exit; \
	done

$(VENV)/.uv:
	"$(PYTHON)" -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check uv dependency-groups
	@touch $@

$(VENV)/.plain: $(VENV)/.uv $(PLAIN:%=%/pyproject.toml)
	$(INSTALL) $(PLAIN:%=-e %)
	@touch $@

$(VENV)/.dev: $(VENV)/.uv pyproject.toml $(PACKAGES:%=%/pyproject.toml)
	$(INSTALL) $(call group,dev) $(PACKAGES:%=-e %) -e "runner[dask]"
	@touch $@

# What `make lint` checks, and with which flags.

LINT_FILES ?= $(shell find sim logparse visualizer tests -name '*.[ch]' -not -path 'tests/data/*')
SHELL_SCRIPTS := $(filter-out %.awk %.mk %.toml %.ini,$(wildcard tools/*)) .ci/run packaging/man-page \
	packaging/make-deb packaging/completion.bash
PYTHON_FILES = $(shell find sim logparse visualizer samples tests tools -name '*.py')
LINT_FLAGS = $(COMMON_FLAGS) $(call pkg_cflags,$(SIM_PACKAGES) $(UI_PACKAGES)) \
	-DBUILD_DIR='"$(BUILD)"' -DVECTOR_PATH=plain

# A file is checked again only when it or a header of its own has changed.
$(BUILD)/lint/%.ok: % .clang-tidy | $(GENERATED) $(BUILD)/gen/sim/config/known.inc
	@mkdir -p $(@D)
	@echo '  TIDY  $<'
	@clang-tidy --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics
	@$(CC) $(LINT_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@touch $@

# Everything is built under $(BUILD). Sources are found by folder, so a new file needs no edit here.
# docs/development.md describes the targets and the variables.

VERSION := 0.1.0
BUILD ?= build$(if $(SANITIZE),/$(SANITIZE))
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

# Where tools/install-deps puts nvcc if there is none; then NVIDIA's usual place.
export CUDA_PREFIX ?= $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/warpscope/cuda
export PATH := $(CUDA_PREFIX)/bin:$(PATH):/usr/local/cuda/bin
export NVCC ?= nvcc

# SANITIZE is address or thread. Sanitizers cannot see into GLib's own allocator.
SANITIZER_SETTINGS := G_SLICE=always-malloc \
	LSAN_OPTIONS=suppressions=$(CURDIR)/tests/data/leaks.supp:print_suppressions=0
ifdef SANITIZE
SANITIZERS := $(addprefix -fsanitize=,$(SANITIZE) $(if $(filter address,$(SANITIZE)),undefined))
override CFLAGS += $(SANITIZERS) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
COMMON_FLAGS := -std=c11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -I. -I$(BUILD)/gen $(WARNINGS)

# Third-party headers are system headers: their warnings are not ours.
pkg_cflags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))
pkg_libs = $(shell pkg-config --libs $(1)) -lm -pthread
sources = $(sort $(shell find $(1) -name '*.[cly]' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

# The grammar DIR/NAME.y gives the header "DIR/NAME.y.h", and the scanner DIR/NAME.l "DIR/NAME.l.h".
GENERATED := $(patsubst %,$(BUILD)/gen/%.h,$(filter %.y %.l,$(call sources,sim logparse)))

# One job for each core, unless the caller chose a number.
JOBS ?= $(shell nproc)
PARALLEL_MAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

SIM_PACKAGES := glib-2.0 zlib libzstd liblz4 jansson
LOGPARSE_PACKAGES := gio-2.0 zlib jansson
PLOT_PACKAGES := $(LOGPARSE_PACKAGES) pangocairo cairo-svg cairo-pdf
UI_PACKAGES := $(PLOT_PACKAGES) gtk+-3.0 gtksourceview-4
# For __cxa_demangle alone. Named in full, it needs no C++ compiler.
DEMANGLER := -l:libstdc++.so.6

.PHONY: all sim viewer samples demo test test-programs lint validate bench install clean
.SECONDARY:
.SUFFIXES:
.DELETE_ON_ERROR:
all: sim viewer

# A plain build installs nothing, but says what is missing before the compiler stumbles on it.
.PHONY: advise-sim advise-viewer
advise-sim advise-viewer: advise-%:
	@INSTALL_DEPS=no tools/install-deps $* || true

# ---- The simulator ------------------------------------------------------------------------------

X86 := $(filter x86_64%,$(shell $(CC) -dumpmachine))

# sim/exec/vector/ is compiled once for each instruction set; exec picks one at run time.
VECTOR_PATHS := plain $(if $(X86),avx2 avx512)
VECTOR_FLAGS_avx2 := -mavx2 -mfma -mf16c -mbmi2 -mlzcnt -mpopcnt
VECTOR_FLAGS_avx512 := $(VECTOR_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl \
	-mprefer-vector-width=512
VECTOR_SOURCES := $(call sources,sim/exec/vector)
SIM_SOURCES := $(filter-out $(VECTOR_SOURCES) sim/api/% sim/cli/% sim/sst/balar/% sim/sst/embed/%, \
	$(call sources,sim))
SIM_OBJECTS := $(call objects,$(SIM_SOURCES) \
	$(foreach path,$(VECTOR_PATHS),$(VECTOR_SOURCES:=.$(path))))

# Contraction is off so that every vector path rounds alike. x86-64-v2 has popcnt.
$(BUILD)/obj/sim/%: FLAGS = $(call pkg_cflags,$(SIM_PACKAGES)) -fPIC -fvisibility=hidden \
	-ffp-contract=off -fno-math-errno $(if $(X86),-march=x86-64-v2)

define vector_rule
$$(BUILD)/obj/%.c.$(1).o: %.c
	$$(COMPILE) $(if $(SANITIZE),,-O3) -fno-trapping-math -DVECTOR_PATH=$(1) $$(VECTOR_FLAGS_$(1))
endef
$(foreach path,$(VECTOR_PATHS),$(eval $(call vector_rule,$(path))))

# Each file of configs/ becomes {"NAME", "TEXT"}. The folder's own date shows a file's removal.
$(BUILD)/gen/sim/config/known.inc: configs $(sort $(wildcard configs/*))
	@mkdir -p $(@D)
	@for file in $(filter configs/%,$^); do echo "{\"$${file##*/}\","; \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; done > $@

$(BUILD)/obj/sim/config/known.c.o: $(BUILD)/gen/sim/config/known.inc

# Every instruction and request passes through these files, so gcc optimises them as one.
# Its pairing of scalar moves would make loads wait for the narrower stores before them.
ifeq ($(SANITIZE)$(findstring clang,$(shell $(CC) --version)),)
HOT_OBJECTS := $(call objects,$(wildcard sim/exec/*.c sim/memory/*.c sim/sm/*.c sim/gpu/untimed.c))
SIM_OBJECTS := $(filter-out $(HOT_OBJECTS),$(SIM_OBJECTS)) $(BUILD)/obj/sim/hot.o
$(HOT_OBJECTS): FLAGS += -flto -fno-tree-slp-vectorize --param=max-inline-insns-auto=60
endif

$(BUILD)/obj/sim/hot.o: $(HOT_OBJECTS)
	$(LINK) $(FLAGS) -r -flto=auto -flinker-output=nolto-rel

$(BUILD)/obj/libsim.a: $(SIM_OBJECTS)

$(BUILD)/bin/warpsim: $(call objects,$(call sources,sim/cli)) $(BUILD)/obj/libsim.a
	$(LINK) $(call pkg_libs,$(SIM_PACKAGES))

# One library serves as both CUDA runtimes and as the driver, so that a process has one simulator.
CUDA_LIBRARY := $(BUILD)/lib/warpsim/libwarpsim-cuda.so
CUDA_NAMES := $(addprefix $(dir $(CUDA_LIBRARY)),libcudart.so.12 libcudart.so.13 libcuda.so.1 libcuda.so)

$(CUDA_LIBRARY): $(call objects,$(call sources,sim/api)) $(BUILD)/obj/libsim.a sim/api/exports.map
	$(LINK) -shared -Wl,--version-script=sim/api/exports.map,--no-undefined,-Bsymbolic,-z,nodelete \
		$(call pkg_libs,$(SIM_PACKAGES))

$(CUDA_NAMES): | $(CUDA_LIBRARY)
	@ln -sf $(notdir $(CUDA_LIBRARY)) $@

# For other simulators: what SST's balar links to, and warpsim.h's library.
BALAR_LIBRARY := $(BUILD)/lib/warpsim/sst/libcudart.so
EMBED_LIBRARY := $(BUILD)/lib/libwarpsim.so.1
SST_FILES := $(BALAR_LIBRARY) $(EMBED_LIBRARY) $(BUILD)/lib/libwarpsim.so \
	$(BUILD)/lib/warpsim/sst/system.py $(BUILD)/include/warpsim.h

$(BALAR_LIBRARY): $(call objects,$(call sources,sim/sst/balar)) $(BUILD)/obj/libsim.a
$(EMBED_LIBRARY): $(call objects,$(call sources,sim/sst/embed)) $(BUILD)/obj/libsim.a
$(BALAR_LIBRARY) $(EMBED_LIBRARY):
	$(LINK) -shared -Wl,-soname,$(@F),--no-undefined,-Bsymbolic,-z,nodelete \
		$(call pkg_libs,$(SIM_PACKAGES))

$(BUILD)/lib/libwarpsim.so: | $(EMBED_LIBRARY)
	@ln -sf $(notdir $(EMBED_LIBRARY)) $@

$(BUILD)/lib/warpsim/sst/%.py: sim/sst/%.py
	@install -Dm644 $< $@

$(BUILD)/include/%.h: sim/sst/%.h
	@install -Dm644 $< $@

sim: advise-sim $(BUILD)/bin/warpsim $(CUDA_LIBRARY) $(CUDA_NAMES) $(SST_FILES)

# ---- The viewer ---------------------------------------------------------------------------------

$(BUILD)/obj/logparse/%: FLAGS = $(call pkg_cflags,$(LOGPARSE_PACKAGES))
$(BUILD)/obj/visualizer/%: FLAGS = $(call pkg_cflags,$(UI_PACKAGES))
$(BUILD)/obj/visualizer/plot/%: FLAGS = $(call pkg_cflags,$(PLOT_PACKAGES))

$(BUILD)/obj/libviewer.a: $(call objects,$(filter-out visualizer/cli/main.c, \
	$(call sources,logparse visualizer)))

$(BUILD)/bin/warpscope: $(call objects,visualizer/cli/main.c) $(BUILD)/obj/libviewer.a
	$(LINK) $(call pkg_libs,$(UI_PACKAGES)) $(DEMANGLER)

viewer: advise-viewer $(BUILD)/bin/warpscope

# ---- CUDA programs ------------------------------------------------------------------------------

NVCC_FLAGS := -O2 -std=c++17 -arch=sm_90 -lineinfo

cuda_programs = $(patsubst %.cu,$(BUILD)/cuda/%,$(wildcard $(1)))

# A sanitizer's library must be in the program before it loads the simulator. Tests run nvcc too.
export NVCC_APPEND_FLAGS += $(addprefix -Xcompiler=,$(SANITIZERS))

$(BUILD)/cuda/%: %.cu $(wildcard samples/*/*.h)
	@mkdir -p $(@D)
	@echo '  NVCC  $<'
	@$(NVCC) $(NVCC_FLAGS) -I. -cudart shared -o $@ $<

# A conformance program is compiled once, and linked with each of the two runtimes.
$(BUILD)/cuda/%.o: %.cu tests/cuda/conformance/report.h
	@mkdir -p $(@D)
	@echo '  NVCC  $<'
	@$(NVCC) $(NVCC_FLAGS) --extended-lambda -c -o $@ $<

$(BUILD)/cuda/%.static $(BUILD)/cuda/%.shared: $(BUILD)/cuda/%.o
	@$(NVCC) --no-device-link -cudart static -o $(basename $<).static $<
	@$(NVCC) --no-device-link -cudart shared -o $(basename $<).shared $<

samples: $(call cuda_programs,samples/*/*.cu)

# ---- The demo -----------------------------------------------------------------------------------

DEMO := $(BUILD)/cuda/samples/workloads/transpose
DEMO_RECORDING := samples/transpose.recording.zst

demo:
	@tools/install-deps sim viewer
	+@$(PARALLEL_MAKE) all
	+@if tools/install-deps cuda; then $(PARALLEL_MAKE) demo-run; else \
		echo 'The demo does not need that: it replays a recording of its sample instead.'; \
		$(PARALLEL_MAKE) demo-replay; fi
	$(BUILD)/bin/warpscope \
		$(if $(DISPLAY)$(WAYLAND_DISPLAY),view $(BUILD)/demo,plot $(BUILD)/demo -o $(BUILD)/demo.png)
	@$(if $(DISPLAY)$(WAYLAND_DISPLAY),,echo 'There is no display, so the plots are in $(BUILD)/demo.png')

.PHONY: demo-run demo-replay
demo-run: $(DEMO)
	$(BUILD)/bin/warpsim run --overwrite -o $(BUILD)/demo $(DEMO)

demo-replay:
	$(BUILD)/bin/warpsim replay --overwrite -o $(BUILD)/demo $(DEMO_RECORDING)

# ---- Tests --------------------------------------------------------------------------------------

# Each tests/AREA/NAME_test.c is a GLib test program. Other C files there are shared by the area's
# tests, and those in tests/support/ by all. They run from the top of the checkout.
TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/*/*_test.c)))
TEST_CUDA := $(filter-out $(BUILD)/cuda/samples/heldout/%, \
	$(call cuda_programs,samples/*/*.cu tests/cuda/*.cu)) \
	$(addsuffix .shared,$(call cuda_programs,tests/cuda/conformance/*.cu))
test_helpers = $(call objects,$(filter-out %_test.c %_main.c,$(call sources,tests/support tests/$(1))))

$(BUILD)/obj/tests/%: FLAGS = $(call pkg_cflags,$(SIM_PACKAGES) $(UI_PACKAGES)) \
	-DBUILD_DIR='"$(BUILD)"'

define test_rule
$$(BUILD)/tests/$(1)/%: $$(BUILD)/obj/tests/$(1)/%.c.o $$(call test_helpers,$(1)) $(2)
	$$(LINK) $$(call pkg_libs,gio-2.0 $(3)) $$(DEMANGLER)
endef
$(eval $(call test_rule,sim,$(BUILD)/obj/libsim.a,$(SIM_PACKAGES)))
$(eval $(call test_rule,instructions,$(BUILD)/obj/libsim.a,$(SIM_PACKAGES)))
$(eval $(call test_rule,replay,$(BUILD)/obj/libsim.a,$(SIM_PACKAGES)))
$(eval $(call test_rule,sweep,$(BUILD)/obj/libsim.a,$(SIM_PACKAGES)))
$(eval $(call test_rule,programs,,$(LOGPARSE_PACKAGES)))
$(eval $(call test_rule,project))
$(eval $(call test_rule,viewer,$(BUILD)/obj/libviewer.a,$(UI_PACKAGES)))
$(eval $(call test_rule,window,$(BUILD)/obj/libviewer.a,$(UI_PACKAGES)))

# These are host simulators themselves.
$(BUILD)/tests/sst/%: $(BUILD)/obj/tests/sst/%.c.o $(call test_helpers,sst) $(SST_FILES)
	$(LINK) $(BALAR_LIBRARY) $(EMBED_LIBRARY) $(call pkg_libs,gio-2.0 jansson) \
		'-Wl,-rpath,$$ORIGIN/../../lib:$$ORIGIN/../../lib/warpsim/sst'

# The program that runs every instruction form, on a real GPU or under warpsim.
$(BUILD)/tests/instructions/record: $(call objects, \
	$(patsubst %,tests/instructions/%.c,record_main trial operands kernel))
	$(LINK) $(call pkg_libs,glib-2.0 zlib)
$(BUILD)/tests/instructions/program_test: | $(BUILD)/tests/instructions/record

# A fuzz target's main function is libFuzzer's, or else one that makes a test of each kept input.
FUZZ_TARGETS := $(patsubst %.c,%,$(sort $(wildcard tests/fuzz/*/*.c)))
FUZZ_OBJECTS := $(call objects,tests/fuzz/fuzz.c tests/fuzz/$(if $(LIBFUZZER),mutate,replay_main).c)
TESTS += $(FUZZ_TARGETS:%=$(BUILD)/%)

$(BUILD)/tests/fuzz/sim/%: $(BUILD)/obj/tests/fuzz/sim/%.c.o $(FUZZ_OBJECTS) $(BUILD)/obj/libsim.a
	$(LINK) $(LIBFUZZER) $(call pkg_libs,$(SIM_PACKAGES))

$(BUILD)/tests/fuzz/viewer/%: $(BUILD)/obj/tests/fuzz/viewer/%.c.o $(FUZZ_OBJECTS) \
	$(call objects,tests/fuzz/examine.c $(filter-out %/main.c %/view.c, \
	$(call sources,logparse visualizer/plot visualizer/cli)))
	$(LINK) $(LIBFUZZER) $(call pkg_libs,$(PLOT_PACKAGES)) $(DEMANGLER)

FUZZ_SECONDS ?= 600
FUZZERS := $(addprefix build/fuzz/,$(filter $(if $(ONLY),$(ONLY:%=\%/%),%),$(FUZZ_TARGETS)))

.PHONY: fuzz
fuzz:
	@tools/install-deps sim viewer fuzz
	+@$(PARALLEL_MAKE) -s BUILD=build/fuzz CC=clang SANITIZE=address LIBFUZZER=-fsanitize=fuzzer \
		CFLAGS='-O1 -g -w -fsanitize=fuzzer-no-link' $(FUZZERS)
	@$(SANITIZER_SETTINGS) tools/fuzz $(FUZZ_SECONDS) $(FUZZERS)

test-programs: all $(TESTS) $(TEST_CUDA)

test:
	@tools/install-deps sim viewer cuda test
	+@$(PARALLEL_MAKE) test-programs
	@$(if $(SANITIZE),$(SANITIZER_SETTINGS)) JOBS=$(JOBS) tools/run-tests $(TESTS)

# ---- Lint ---------------------------------------------------------------------------------------

LINT_FILES ?= $(shell find sim logparse visualizer tests -name '*.[ch]' -not -path 'tests/data/*')
LINT_FLAGS = $(COMMON_FLAGS) $(call pkg_cflags,$(SIM_PACKAGES) $(UI_PACKAGES)) \
	-DBUILD_DIR='"$(BUILD)"' -DVECTOR_PATH=plain

lint:
	@tools/install-deps sim viewer lint
	@shellcheck $(filter-out %.awk,$(wildcard tools/*)) .ci/run packaging/man-page \
		packaging/make-deb packaging/completion.bash
	@clang-format --dry-run -Werror $(LINT_FILES)
	@tools/check-layers $(LINT_FILES)
	+@$(PARALLEL_MAKE) -s -k $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c,$(LINT_FILES)))

.PHONY: format
format:
	@clang-format -i $(LINT_FILES)

# A file is checked again only when it or a header of its own has changed.
$(BUILD)/lint/%.ok: % .clang-tidy | $(GENERATED) $(BUILD)/gen/sim/config/known.inc
	@mkdir -p $(@D)
	@echo '  TIDY  $<'
	@clang-tidy --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics
	@$(CC) $(LINT_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@touch $@

# ---- Accuracy and speed -------------------------------------------------------------------------

# Both take ONLY, the names of the parts or programs to run.
BENCH := $(BUILD)/tests/bench
BENCH_OBJECTS := $(call objects,tests/bench/process.c $(call sources,logparse))

$(BENCH)/validate: $(call objects,tests/bench/validate.c tests/bench/comparison.c) $(BENCH_OBJECTS)
	$(LINK) $(call pkg_libs,$(LOGPARSE_PACKAGES)) $(DEMANGLER)

$(BENCH)/speed_bench: $(call objects,tests/bench/speed_bench.c) $(BENCH_OBJECTS)
	$(LINK) $(call pkg_libs,$(LOGPARSE_PACKAGES)) $(DEMANGLER)

validate:
	@tools/install-deps sim cuda
	+@$(PARALLEL_MAKE) -s sim samples $(BENCH)/validate
	@$(BENCH)/validate --jobs $(JOBS) --options '$(addprefix --set ,$(SET))' $(ONLY)

bench:
	@tools/install-deps sim viewer cuda
	+@$(PARALLEL_MAKE) -s sim $(BENCH)/speed_bench \
		$(call cuda_programs,samples/workloads/*.cu tests/bench/*.cu)
	@$(if $(GPGPUSIM),tools/time-gpgpusim $(GPGPUSIM) > $(BUILD)/gpgpusim.csv)
	@$(BENCH)/speed_bench $(if $(RUNS),--runs $(RUNS)) \
		$(if $(GPGPUSIM),--peer $(BUILD)/gpgpusim.csv) $(ONLY)
	+@$(if $(ONLY),,$(MAKE) -s -j1 bench-load bench-draw)

$(BENCH)/load_bench: $(call objects,$(patsubst %,tests/%.c,bench/load_bench bench/process \
	support/long_log))
	$(LINK) $(call pkg_libs,$(LOGPARSE_PACKAGES))

.PHONY: bench-load
bench-load: $(BENCH)/load_bench $(BUILD)/bin/warpscope
	@$^ tests/data/legacy/bfs-gtx480/gpgpusim_visualizer.log.gz

$(BENCH)/draw_bench: $(call objects,tests/bench/draw_bench.c tests/support/long_log.c) \
	$(BUILD)/obj/libviewer.a
	$(LINK) $(call pkg_libs,$(PLOT_PACKAGES)) $(DEMANGLER)

.PHONY: bench-draw
bench-draw: $(BENCH)/draw_bench
	@$< tests/data/legacy/bfs-gtx480/gpgpusim_visualizer.log.gz

# ---- Installing ---------------------------------------------------------------------------------

# warpsim finds its libraries at ../lib/warpsim, where no other program will take them for NVIDIA's.
.PHONY: install-sim install-viewer uninstall deb
install: install-sim install-viewer
ROOT := $(DESTDIR)$(PREFIX)
COMPLETIONS := $(ROOT)/share/bash-completion/completions

$(BUILD)/man/%.1: $(BUILD)/bin/% packaging/man-page packaging/%.control
	@mkdir -p $(@D)
	@packaging/man-page $< > $@

define install_program
install -Dt '$(ROOT)/bin' $(BUILD)/bin/$(1)
install -Dm644 -t '$(ROOT)/share/man/man1' $(BUILD)/man/$(1).1
install -Dm644 packaging/completion.bash '$(COMPLETIONS)/$(1)'
install -Dm644 -t '$(ROOT)/share/doc/$(1)' LICENSE $(wildcard README.md)
cp -R docs '$(ROOT)/share/doc/$(1)'
endef

install-sim: sim $(BUILD)/man/warpsim.1
	$(call install_program,warpsim)
	install -d '$(ROOT)/lib'
	cp -RP --remove-destination $(BUILD)/lib/warpsim $(BUILD)/lib/libwarpsim.so* '$(ROOT)/lib'
	install -Dm644 -t '$(ROOT)/include' sim/sst/warpsim.h
	install -Dm644 -t '$(ROOT)/share/warpsim/configs' configs/*

install-viewer: viewer $(BUILD)/man/warpscope.1
	$(call install_program,warpscope)
	install -Dm644 -t '$(ROOT)/share/applications' visualizer/ui/warpscope.desktop
	install -Dm644 -t '$(ROOT)/share/icons/hicolor/scalable/apps' visualizer/ui/warpscope.svg

uninstall:
	cd '$(ROOT)' && rm -rf lib/warpsim lib/libwarpsim.so* include/warpsim* share/warpsim \
		share/applications/warpscope.desktop share/icons/hicolor/scalable/apps/warpscope.svg \
		$(foreach name,warpsim warpscope,bin/$(name) share/man/man1/$(name).1 share/doc/$(name) \
		share/bash-completion/completions/$(name))

DEB_DIR ?= $(BUILD)/deb

deb:
	@tools/install-deps sim viewer deb
	@rm -rf $(BUILD)/stage
	+@$(PARALLEL_MAKE) -s install-sim PREFIX=/usr DESTDIR=$(BUILD)/stage/warpsim
	+@$(PARALLEL_MAKE) -s install-viewer PREFIX=/usr DESTDIR=$(BUILD)/stage/warpscope
	@packaging/make-deb warpsim $(VERSION) $(BUILD)/stage/warpsim '$(DEB_DIR)'
	@packaging/make-deb warpscope $(VERSION) $(BUILD)/stage/warpscope '$(DEB_DIR)'

# ---- The pages of docs/ that are made from tables -----------------------------------------------

REFERENCE := $(BUILD)/tests/project/reference

$(BUILD)/obj/tests/project/%: FLAGS = $(call pkg_cflags,glib-2.0) -DBUILD_DIR='"$(BUILD)"'
$(REFERENCE): $(call objects,tests/project/reference_main.c)
	$(LINK) $(call pkg_libs,glib-2.0)
$(BUILD)/tests/project/docs_test: | $(REFERENCE)

.PHONY: docs
docs: $(REFERENCE)
	@for page in options metrics; do $< $$page > docs/$$page.md; done

# ---- Rules --------------------------------------------------------------------------------------

define COMPILE
@mkdir -p $(@D)
@echo '  CC    $<'
@$(CC) $(COMMON_FLAGS) $(FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
endef

define LINK
@mkdir -p $(@D)
@echo '  LINK  $@'
@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)
endef

$(BUILD)/gen/%.y.c $(BUILD)/gen/%.y.h: %.y
	@mkdir -p $(@D)
	bison -Wall -Werror --defines=$(BUILD)/gen/$*.y.h -o $(BUILD)/gen/$*.y.c $<

$(BUILD)/gen/%.l.c $(BUILD)/gen/%.l.h: %.l
	@mkdir -p $(@D)
	flex --header-file=$(BUILD)/gen/$*.l.h -o $(BUILD)/gen/$*.l.c $<

$(BUILD)/obj/%.c.o: %.c | $(GENERATED)
	$(COMPILE)

$(BUILD)/obj/%.o: $(BUILD)/gen/%.c | $(GENERATED)
	$(COMPILE)

%.a:
	@rm -f $@ && $(AR) qcs $@ $^

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj $(BUILD)/lint -name '*.d' 2>/dev/null)

.PHONY: golden
golden: sim $(BUILD)/tests/programs/golden_test $(call cuda_programs,samples/workloads/*.cu)
	@RENEW_GOLDEN=1 $(BUILD)/tests/programs/golden_test --quiet

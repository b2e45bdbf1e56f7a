# The readers and the analysis, which need neither GTK nor cairo.

LOGPARSE_PACKAGES := gio-2.0 zlib jansson
LOGPARSE_OBJECTS := $(call objects,$(call sources,logparse))
# For __cxa_demangle alone. Named in full, it needs no C++ compiler.
DEMANGLER := -l:libstdc++.so.6

$(BUILD)/obj/logparse/%: FLAGS = $(call pkg_cflags,$(LOGPARSE_PACKAGES))

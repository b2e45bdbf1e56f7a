# warpscope. Its plots are compiled without GTK's headers, so they cannot come to depend on it.

PLOT_PACKAGES := $(LOGPARSE_PACKAGES) pangocairo cairo-svg cairo-pdf
UI_PACKAGES := $(PLOT_PACKAGES) gtk+-3.0 gtksourceview-4

$(BUILD)/obj/visualizer/%: FLAGS = $(call pkg_cflags,$(UI_PACKAGES))
$(BUILD)/obj/visualizer/plot/%: FLAGS = $(call pkg_cflags,$(PLOT_PACKAGES))

$(BUILD)/obj/libviewer.a: $(LOGPARSE_OBJECTS) \
	$(call objects,$(filter-out visualizer/cli/main.c,$(call sources,visualizer)))

$(BUILD)/bin/warpscope: $(call objects,visualizer/cli/main.c) $(BUILD)/obj/libviewer.a
	$(LINK) $(call pkg_libs,$(UI_PACKAGES)) $(DEMANGLER)

# warpscope. Its plots are compiled without GTK's headers, so they cannot come to depend on it.

PLOT_PACKAGES := $(LOGPARSE_PACKAGES) pangocairo cairo-svg cairo-pdf
UI_PACKAGES := $(PLOT_PACKAGES) gtk+-3.0 gtksourceview-4

$(BUILD)/obj/visualizer/%: FLAGS = $(call pkg_cflags,$(UI_PACKAGES))
$(BUILD)/obj/visualizer/plot/%: FLAGS = $(call pkg_cflags,$(PLOT_PACKAGES))

# The window's style sheet is compiled in as a GResource. GLib's generated code has no prototypes.
$(BUILD)/gen/visualizer/ui/style.c: visualizer/ui/style.gresource.xml visualizer/ui/style.css
	@mkdir -p $(@D)
	glib-compile-resources --generate-source --manual-register --sourcedir=$(<D) --target=$@ $<
$(BUILD)/obj/visualizer/ui/style.o: FLAGS = $(call pkg_cflags,gio-2.0) -Wno-missing-prototypes

$(BUILD)/obj/libviewer.a: $(LOGPARSE_OBJECTS) $(BUILD)/obj/visualizer/ui/style.o \
	$(call objects,$(filter-out visualizer/cli/main.c,$(call sources,visualizer)))

$(BUILD)/bin/warpscope: $(call objects,visualizer/cli/main.c) $(BUILD)/obj/libviewer.a
	$(LINK) $(call pkg_libs,$(UI_PACKAGES)) $(DEMANGLER)

/* colormap.h: colours for values, as in a heat map or a heat bar. */
#pragma once

#include "visualizer/plot/draw/theme.h"

typedef struct colormap Colormap;

/* NULL if there is none of that name. */
const Colormap *colormap_find(const char *name);

/* Every colormap, in the order of a menu; NULL past the last. */
const Colormap *colormap_nth(unsigned index);

/* For amounts: from near the theme's background at 0 to its strongest colour at 1. */
const Colormap *colormap_sequential(const Theme *theme);

/* For differences: blue below 0.5, near the background at 0.5, orange above. */
const Colormap *colormap_diverging(const Theme *theme);

const char *colormap_name(const Colormap *colormap);

/* The colour at `fraction` of the colormap's length. Fractions are clamped to 0..1. */
Color colormap_color(const Colormap *colormap, double fraction);

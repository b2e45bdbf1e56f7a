/* colormap.c: each colormap is a few evenly spaced colours, blended linearly. */
#include "visualizer/plot/draw/colormap.h"

#include <glib.h>
#include <stdint.h>

enum { MAX_STOPS = 9 };

struct colormap {
    const char *name;
    unsigned count;
    uint32_t stops[MAX_STOPS];
    bool reversed;
    bool zero_apart; /* the first stop is for zero alone, and the rest start just above it */
};

#define STOPS(...)                                                                                 \
    .count = sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), .stops = {__VA_ARGS__}
#define BOTH_WAYS(name, ...)                                                                       \
    {name, STOPS(__VA_ARGS__)},                                                                    \
    {                                                                                              \
        name "_r", STOPS(__VA_ARGS__), .reversed = true                                            \
    }

/* The colormaps from gist_heat onwards have the names that AerialVision uses. As in matplotlib, the
 * suffix _r means reversed. */
static const Colormap colormaps[] = {
    {"ember", STOPS(0xf6f7f8, 0xfdeeb5, 0xfbb760, 0xee7348, 0xbf3a62, 0x731f78, 0x24104f),
     .zero_apart = true},
    {"glow", STOPS(0x282a2d, 0x35275e, 0x731f78, 0xbf3a62, 0xee7348, 0xfbb760, 0xfdf5c4),
     .zero_apart = true},
    {"viridis", STOPS(0x440154, 0x443983, 0x31688e, 0x21918c, 0x35b779, 0x90d743, 0xfde725)},
    {"blue_orange", STOPS(0x08467d, 0x5ba3d6, 0xf6f7f8, 0xf0a04b, 0x9c3a00)},
    {"blue_orange_dark", STOPS(0xa5d8ff, 0x2f7fc1, 0x282a2d, 0xc46a14, 0xffd08a)},
    BOTH_WAYS("gist_heat", 0x000000, 0x600000, 0xbf0000, 0xff8000, 0xffffff),
    BOTH_WAYS("hot", 0x000000, 0x5f0000, 0xb30000, 0xff0700, 0xff5a00, 0xffae00, 0xffff04, 0xffff82,
              0xffffff),
    BOTH_WAYS("gray", 0x000000, 0xffffff),
    BOTH_WAYS("bone", 0x000000, 0x38384e, 0x707b8f, 0xa8c7c7, 0xffffff),
    BOTH_WAYS("GnBu", 0xf7fcf0, 0xccebc5, 0x7bccc4, 0x2b8cbe, 0x084081),
    BOTH_WAYS("gist_earth", 0x000000, 0x17387a, 0x2b737e, 0x3e8f5c, 0x5da04b, 0x99ae58, 0xbca862,
              0xd3ae94, 0xfdfbfb),
    {"spectral", STOPS(0x000000, 0x7a00a0, 0x0055dd, 0x00aa9b, 0x00bb00, 0x66ff00, 0xffc400,
                       0xee0000, 0xcccccc)},
    {"zero_dark", STOPS(0x000000, 0x3050c8, 0x20b0b0, 0xe8e040, 0xffffff), .zero_apart = true},
    {"zero_white", STOPS(0xffffff, 0xffd860, 0xf07020, 0xa01020, 0x000000), .zero_apart = true},
};

const Colormap *colormap_nth(unsigned index)
{
    return index < G_N_ELEMENTS(colormaps) ? &colormaps[index] : NULL;
}

const Colormap *colormap_find(const char *name)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(colormaps); i++)
        if (g_strcmp0(colormaps[i].name, name) == 0)
            return &colormaps[i];
    return NULL;
}

const Colormap *colormap_sequential(const Theme *theme)
{
    return colormap_find(theme->dark ? "glow" : "ember");
}

const Colormap *colormap_diverging(const Theme *theme)
{
    return colormap_find(theme->dark ? "blue_orange_dark" : "blue_orange");
}

const char *colormap_name(const Colormap *colormap)
{
    return colormap->name;
}

static Color stop_color(const Colormap *colormap, unsigned index)
{
    return (Color)COLOR_HEX(colormap->stops[index]);
}

Color colormap_color(const Colormap *colormap, double fraction)
{
    fraction = fraction > 0 ? MIN(fraction, 1) : 0;
    if (colormap->zero_apart && fraction == 0)
        return stop_color(colormap, 0);
    unsigned first = colormap->zero_apart, last = colormap->count - 1;
    double place = first + (colormap->reversed ? 1 - fraction : fraction) * (last - first);
    unsigned below = MIN((unsigned)place, last - 1);
    return color_mix(stop_color(colormap, below), stop_color(colormap, below + 1), place - below);
}

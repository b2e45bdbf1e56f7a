/* image.h: any drawing as a PNG, SVG or PDF.
 *
 * A drawing is a function of a cairo context, so the window and the files show the same thing.
 */
#pragma once

#include <glib.h>

#include "visualizer/plot/draw/theme.h"

/* Draws within (0, 0) to (width, height). The theme's background is already painted. */
typedef void DrawFunction(cairo_t *cr, const Theme *theme, double width, double height, void *data);

typedef struct drawing {
    DrawFunction *draw;
    void *data;
    double width, height; /* a PNG has two pixels to the unit, to stay sharp in print */
    bool dark;
} Drawing;

typedef enum image_format { IMAGE_PNG, IMAGE_SVG, IMAGE_PDF } ImageFormat;

/* The file's bytes. The ids in two SVGs clash, so a web page must hold each in its own <img>. */
GBytes *image_encode(const Drawing *drawing, ImageFormat format, GError **error);

/* Writes the format that the path's extension names. */
bool image_save(const Drawing *drawing, const char *path, GError **error);

/* Draws to no file, and returns the text drawn, one string a line. */
char *image_transcript(const Drawing *drawing);

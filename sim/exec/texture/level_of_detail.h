/* level_of_detail.h: the mipmap level that `tex.grad` chooses, with the H100's own rounding.
 *
 * The arithmetic was fitted to an H100's results for random gradients in two and three dimensions.
 */
#pragma once

/* `u` and `v` are the gradients along a pixel's two sides, in texels of the first level. The result
 * is a multiple of 1/256, and is not yet biased or clamped. */
float level_of_detail(const double u[static 3], const double v[static 3]);

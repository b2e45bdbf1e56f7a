/* quick.h: a fast path for texture fetches that need no filtering. */
#pragma once

#include "sim/exec/texture/image.h"

/* Computes a tex as texture_fetch would, in those of `lanes` that need one texel of this image and
 * nothing else. Returns those lanes, and leaves the address of each one's texel in `texels`. */
LaneMask texture_fetch_quickly(const Image *image, const Op *op, const Registers *registers,
                               LaneMask lanes, uint64_t texels[static WARP_SIZE]);

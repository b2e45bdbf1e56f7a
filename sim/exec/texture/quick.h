/* quick.h: a fast path for texture fetches that need no filtering. */
#pragma once

#include "sim/exec/texture/image.h"

/* Does the same in those of `lanes` that need one texel of this image and nothing else, which it
 * returns. Each one's address is left in `texels`. */
LaneMask texture_fetch_quickly(const Image *image, const Op *op, const Registers *registers,
                               LaneMask lanes, uint64_t texels[static WARP_SIZE]);

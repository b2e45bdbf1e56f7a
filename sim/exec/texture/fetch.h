/* fetch.h: what a texture instruction or a query computes, in the general case. */
#pragma once

#include "sim/exec/texture/image.h"

/* Computes a tex, tld4, txq or suq in one lane. Writes the addresses of the texels that it read to
 * `texels`, and returns how many. */
unsigned texture_fetch(const Image *image, const Op *op, const Registers *registers, unsigned lane,
                       uint64_t texels[static MAX_TEXELS_PER_LANE]);

/* texel.h: texel formats, and the arithmetic with which the H100 blends them. */
#pragma once

#include "sim/exec/texture/image.h"

enum {
    CHANNELS = 4,
    WEIGHT_ONE = 256, /* a filter's weights are fixed-point, with 8 bits of fraction */
    QUAD = 4,         /* the 2 x 2 texels of a bilinear filter */
};
static_assert((WEIGHT_ONE & (WEIGHT_ONE - 1)) == 0, "weights are split from positions by masks");
static_assert(MAX_TEXELS_PER_LANE == 2 * 2 * QUAD,
              "a fetch blends two slices in each of two levels");

/* Each channel's bits: as they are stored, or as a register gets them. */
typedef struct texel {
    uint32_t channel[CHANNELS];
} Texel;

/* A weighted sum of texels. It starts as BLEND_EMPTY. */
typedef struct blend {
    double channel[CHANNELS];
} Blend;

#define BLEND_EMPTY ((Blend){{-0.0, -0.0, -0.0, -0.0}})

Texel texel_load(const Image *image, uint64_t address);

/* The border's colour, as if it were stored. */
Texel texel_of_border(const Image *image);

/* What a register gets for one stored texel, unfiltered. */
Texel texel_convert(const Image *image, Texel stored);

/* What tld4 gives for one channel of it. */
uint32_t texel_gather(const Image *image, Texel stored, unsigned channel);

/* Adds the stored texels of one slice or level. All the weights of a blend add up to WEIGHT_ONE. */
void blend_add(Blend *blend, const Image *image, const Texel stored[static QUAD],
               const unsigned weights[static QUAD]);

/* What a register gets for the blend. */
Texel blend_convert(const Image *image, const Blend *blend);

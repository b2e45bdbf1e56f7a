/* image.h: the description of a texture or a surface.
 *
 * A texture or surface object is the address of an Image in device memory, which the runtime
 * fills in. Texels are stored row by row, then by slice, layer or cube face.
 */
#pragma once

#include "sim/exec/address_space.h"
#include "sim/exec/registers.h"

#include <stddef.h>

/* The magic number, "IMG!" in ASCII, tells an Image from whatever else a handle may point at. */
enum { IMAGE_MAGIC = 0x494d4721, MAX_MIP_LEVELS = 17 };

/* The most texels that one fetch blends. */
enum { MAX_TEXELS_PER_LANE = 16 };

/* These three have the values of CUDA's enums. */
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } ChannelKind;
typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;
typedef enum { FILTER_POINT, FILTER_LINEAR } FilterMode;

typedef struct image_level {
    uint64_t address;
    uint64_t pitch;                /* bytes from row to row */
    uint32_t width, height, depth; /* each at least 1; depth counts layers and faces too */
} ImageLevel;

typedef struct image {
    uint32_t magic;
    ChannelKind channel_kind;
    uint32_t channel_count, channel_bytes;
    bool is_buffer; /* linear memory for tex1Dfetch: zero outside, never filtered */
    bool normalized_coordinates;
    bool read_normalized; /* integers are read as floats in [0, 1] or [-1, 1] */
    bool srgb;
    AddressMode address_modes[3];
    FilterMode filter, mip_filter;
    float mip_bias, min_mip, max_mip;
    float border[4];
    uint32_t level_count;
    ImageLevel levels[MAX_MIP_LEVELS];
} Image;

static_assert(sizeof(ImageLevel) == 32 && offsetof(Image, levels) == 72 && sizeof(Image) == 616,
              "an Image is allocated in device memory, so its size decides the addresses of other "
              "allocations, which recordings store");
static_assert(sizeof(ChannelKind) == sizeof(uint32_t) && sizeof(AddressMode) == sizeof(uint32_t) &&
                  sizeof(FilterMode) == sizeof(uint32_t),
              "a recording copies each of these as one word");

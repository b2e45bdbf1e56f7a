/* shapes.h: descriptions of memory and of textures, laid out as CUDA's. */
#pragma once

#include <assert.h>
#include <stddef.h>

/* Pins a struct that programs share with us by its size and by the offset of its last member.
 * tests/cuda/abi.cu compares the structs with CUDA's own headers. */
#define ASSERT_CUDA_LAYOUT(Type, bytes, last_member, offset)                                       \
    static_assert(sizeof(Type) == (bytes) && offsetof(Type, last_member) == (offset),              \
                  #Type " must keep the layout of CUDA's struct")

/* cudaExtent, and cudaPos. Whether `x` counts bytes or elements depends on its use. */
typedef struct extent {
    size_t x, y, z;
} Extent;
ASSERT_CUDA_LAYOUT(Extent, 24, z, 16);

/* cudaChannelFormatDesc. */
typedef struct channel_format {
    int bits[4];
    int kind;
} ChannelFormat;
ASSERT_CUDA_LAYOUT(ChannelFormat, 20, kind, 16);

enum { RESOURCE_ARRAY, RESOURCE_MIPMAP, RESOURCE_LINEAR, RESOURCE_PITCHED };

/* cudaResourceDesc, without the reserved space that CUDA 13 adds at its end. */
typedef struct resource {
    int type;
    void *memory; /* a CudaArray, a Mipmap or device memory */
    ChannelFormat format;
    size_t width; /* in bytes for RESOURCE_LINEAR, and elements for RESOURCE_PITCHED */
    size_t height, pitch;
} Resource;
ASSERT_CUDA_LAYOUT(Resource, 64, pitch, 56);

/* cudaTextureDesc. */
typedef struct sampling {
    int address_modes[3];
    int filter;
    int read_normalized;
    int srgb;
    float border[4];
    int normalized_coordinates;
    unsigned max_anisotropy;
    int mip_filter;
    float mip_bias, min_mip, max_mip;
    int disable_trilinear_optimization, seamless_cubemap;
} Sampling;
ASSERT_CUDA_LAYOUT(Sampling, 72, seamless_cubemap, 68);

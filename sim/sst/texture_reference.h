/* texture_reference.h: lets SST's balar compile with CUDA 12 and later.
 *
 * balar's packets hold a struct textureReference, which CUDA 12 removed. This declares it with CUDA
 * 11's layout, so the packets keep their size. Give it to every compilation, with -include: it is
 * empty where CUDA's headers are not on the include path, or still have the structure.
 */
#pragma once

#if __has_include(<cuda.h>) && __has_include(<texture_types.h>) && !defined(__ASSEMBLER__)
#include <cuda.h>
#if CUDA_VERSION >= 12000
#include <texture_types.h>

struct textureReference {
    int normalized;
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureAddressMode addressMode[3];
    struct cudaChannelFormatDesc channelDesc;
    int sRGB;
    unsigned int maxAnisotropy;
    enum cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization;
    int reserved[14];
};

#endif
#endif

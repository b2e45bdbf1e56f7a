/* texture.c: the runtime API's entry points for arrays, textures and surfaces. */
#include "sim/api/entry.h"
#include "sim/runtime/allocator.h"
#include "sim/runtime/texture_object.h"

EXPORTED(ChannelFormat, cudaCreateChannelDesc, (int x, int y, int z, int w, int kind))
{
    return (ChannelFormat){{x, y, z, w}, kind};
}

static Status describe_array(const Context *context, const CudaArray *array, ChannelFormat *format,
                             Extent *extent, unsigned *flags)
{
    TRY(handle_check(context, HANDLE_ARRAY, array));
    GIVE_IF_WANTED(format, array->format);
    GIVE_IF_WANTED(extent, array->extent);
    GIVE_IF_WANTED(flags, array->flags);
    return STATUS_OK;
}

RUNTIME_API(cudaMallocArray,
            (CudaArray * *array, const ChannelFormat *format, size_t width, size_t height,
             unsigned flags),
            array_create(context, format, (Extent){width, height, 0}, flags, array))
RUNTIME_API(cudaMalloc3DArray,
            (CudaArray * *array, const ChannelFormat *format, Extent extent, unsigned flags),
            array_create(context, format, extent, flags, array))
BOTH(API, cudaFreeArray, cuArrayDestroy, (CudaArray * array), array_destroy(context, array))
RUNTIME_API(cudaArrayGetInfo,
            (ChannelFormat * format, Extent *extent, unsigned *flags, CudaArray *array),
            describe_array(context, array, format, extent, flags))
RUNTIME_API(cudaGetChannelDesc, (ChannelFormat * format, CudaArray *array),
            describe_array(context, array, format, NULL, NULL))

RUNTIME_API(cudaMallocMipmappedArray,
            (Mipmap * *mipmap, const ChannelFormat *format, Extent extent, unsigned levels,
             unsigned flags),
            mipmap_create(context, format, extent, levels, flags, mipmap))
BOTH(API, cudaFreeMipmappedArray, cuMipmappedArrayDestroy, (Mipmap * mipmap),
     mipmap_destroy(context, mipmap))
BOTH(API, cudaGetMipmappedArrayLevel, cuMipmappedArrayGetLevel,
     (CudaArray * *array, Mipmap *mipmap, unsigned level),
     THEN(handle_check(context, HANDLE_MIPMAP, mipmap),
          level < mipmap->level_count ? GIVE(array, mipmap->levels[level]) : STATUS_INVALID_VALUE))

static Status describe_object(const Context *context, uint64_t handle, Resource *resource,
                              Sampling *sampling)
{
    const TextureObject *object;
    TRY(texture_object_find(context, handle, &object));
    return resource ? GIVE(resource, object->resource) : GIVE(sampling, object->sampling);
}

static Status refuse_view(void)
{
    console_warn_of_program("cudaCreateTextureObject: resource views are not supported");
    return STATUS_NOT_SUPPORTED;
}

RUNTIME_API(cudaCreateTextureObject,
            (uint64_t * handle, const Resource *resource, const Sampling *sampling,
             const void *view),
            view ? refuse_view() : texture_object_create(context, resource, sampling, handle))
RUNTIME_API(cudaCreateSurfaceObject, (uint64_t * handle, const Resource *resource),
            surface_object_create(context, resource, handle))
BOTH(API, cudaDestroyTextureObject, cuTexObjectDestroy, (uint64_t handle),
     texture_object_destroy(context, handle))
BOTH(API, cudaDestroySurfaceObject, cuSurfObjectDestroy, (uint64_t handle),
     texture_object_destroy(context, handle))
RUNTIME_API(cudaGetTextureObjectResourceDesc, (Resource * resource, uint64_t handle),
            describe_object(context, handle, resource, NULL))
RUNTIME_API(cudaGetSurfaceObjectResourceDesc, (Resource * resource, uint64_t handle),
            describe_object(context, handle, resource, NULL))
RUNTIME_API(cudaGetTextureObjectTextureDesc, (Sampling * sampling, uint64_t handle),
            describe_object(context, handle, NULL, sampling))

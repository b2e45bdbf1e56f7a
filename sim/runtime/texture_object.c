/* texture_object.c: turns CUDA's descriptions into the Image that instructions read. */
#include "sim/runtime/texture_object.h"

#include "sim/runtime/hooks.h"

#include <string.h>

static Status describe_linear(const Context *context, const Resource *resource, Image *image)
{
    size_t element_bytes = format_channels(resource->format) * resource->format.bits[0] / 8;
    if (element_bytes == 0)
        return STATUS_INVALID_CHANNEL_DESCRIPTOR;
    uint64_t address = (uintptr_t)resource->memory;
    if (!allocation_at(context, resource->memory) || address % TEXTURE_PITCH_ALIGNMENT != 0)
        return STATUS_INVALID_VALUE;

    image->is_buffer = resource->type == RESOURCE_LINEAR;
    Extent size = image->is_buffer ? (Extent){resource->width / element_bytes, 1, 1}
                                   : (Extent){resource->width, resource->height, 1};
    size_t pitch = image->is_buffer ? resource->width : resource->pitch;
    if (size.x == 0 || size.y == 0 || MAX(size.x, size.y) > INT32_MAX ||
        size.x * element_bytes > pitch ||
        (!image->is_buffer && pitch % TEXTURE_PITCH_ALIGNMENT != 0))
        return STATUS_INVALID_VALUE;
    image->levels[image->level_count++] = (ImageLevel){address, pitch, size.x, size.y, 1};
    return STATUS_OK;
}

static Status describe_memory(const Context *context, const Resource *resource, Image *image)
{
    ChannelFormat format;
    if (resource->type == RESOURCE_ARRAY) {
        const CudaArray *array = resource->memory;
        TRY(handle_check(context, HANDLE_ARRAY, array));
        image->levels[image->level_count++] = array->level;
        format = array->format;
    } else if (resource->type == RESOURCE_MIPMAP) {
        const Mipmap *mipmap = resource->memory;
        TRY(handle_check(context, HANDLE_MIPMAP, mipmap));
        for (unsigned i = 0; i < mipmap->level_count; i++)
            image->levels[image->level_count++] = mipmap->levels[i]->level;
        format = mipmap->levels[0]->format;
    } else if (resource->type == RESOURCE_LINEAR || resource->type == RESOURCE_PITCHED) {
        TRY(describe_linear(context, resource, image));
        format = resource->format;
    } else {
        return STATUS_INVALID_VALUE;
    }
    image->channel_kind = format.kind;
    image->channel_count = format_channels(format);
    image->channel_bytes = format.bits[0] / 8;
    return STATUS_OK;
}

static Status describe_sampling(const Sampling *sampling, Image *image)
{
    bool is_integer = image->channel_kind != CHANNEL_FLOAT;
    if (sampling->read_normalized && (!is_integer || image->channel_bytes == 4))
        return STATUS_INVALID_NORM_SETTING;
    if (sampling->filter == FILTER_LINEAR && is_integer && !sampling->read_normalized)
        return STATUS_INVALID_FILTER_SETTING;

    for (int axis = 0; axis < 3; axis++) {
        AddressMode mode = sampling->address_modes[axis];
        if (mode > ADDRESS_BORDER)
            return STATUS_INVALID_VALUE;
        image->address_modes[axis] = mode;
    }
    image->normalized_coordinates = sampling->normalized_coordinates;
    image->read_normalized = sampling->read_normalized;
    image->srgb = sampling->srgb;
    image->filter = sampling->filter ? FILTER_LINEAR : FILTER_POINT;
    image->mip_filter = sampling->mip_filter ? FILTER_LINEAR : FILTER_POINT;
    image->mip_bias = sampling->mip_bias;
    image->min_mip = sampling->min_mip;
    image->max_mip = sampling->max_mip;
    memcpy(image->border, sampling->border, sizeof image->border);
    return STATUS_OK;
}

static void warn_of_ignored(const Resource *resource, const Sampling *sampling)
{
    if (sampling->seamless_cubemap && sampling->filter == FILTER_LINEAR)
        console_warn_of_program(
            "a texture's seamlessCubemap is ignored: a fetch blends texels of one face only");
    if (sampling->max_anisotropy > 1)
        console_warn_of_program("a texture's maxAnisotropy is ignored: filtering is isotropic");
    if (sampling->disable_trilinear_optimization && resource->type == RESOURCE_MIPMAP)
        console_warn_of_program("a texture's disableTrilinearOptimization is ignored");
}

static void free_object(void *data)
{
    TextureObject *object = data;
    address_space_release(object->context->space, object->image);
    g_free(object);
}

Status texture_object_create(Context *context, const Resource *resource, const Sampling *sampling,
                             uint64_t *handle)
{
    if (!resource || !sampling || !handle)
        return STATUS_INVALID_VALUE;
    Image image = {.magic = IMAGE_MAGIC};
    TRY(describe_memory(context, resource, &image));
    TRY(describe_sampling(sampling, &image));
    warn_of_ignored(resource, sampling);
    const Allocation *allocation =
        address_space_allocate(context->space, MEMORY_VARIABLE, sizeof image, "a texture object");
    if (!allocation)
        return STATUS_OUT_OF_MEMORY;
    *handle = allocation->address;
    memcpy(host_pointer(*handle), &image, sizeof image);
    CALL_HOOK(context, hooks, texture_created, allocation);

    TextureObject *object = g_new(TextureObject, 1);
    *object = (TextureObject){context, *resource, *sampling, allocation};
    handle_add(context, HANDLE_TEXTURE, host_pointer(*handle), object, free_object);
    return STATUS_OK;
}

Status surface_object_create(Context *context, const Resource *resource, uint64_t *handle)
{
    if (resource && resource->type != RESOURCE_ARRAY)
        return STATUS_INVALID_VALUE;
    return texture_object_create(context, resource, &(Sampling){0}, handle);
}

Status texture_object_find(const Context *context, uint64_t handle, const TextureObject **object)
{
    *object = handle_find(context, HANDLE_TEXTURE, host_pointer(handle));
    return *object ? STATUS_OK : STATUS_INVALID_VALUE;
}

Status texture_object_destroy(Context *context, uint64_t handle)
{
    if (handle == 0)
        return STATUS_OK;
    const TextureObject *object;
    TRY(texture_object_find(context, handle, &object));
    /* Queued kernels may still use the object. On hardware they could have run by now. */
    TRY(timeline_drain(context->timeline));
    return handle_remove(context, HANDLE_TEXTURE, host_pointer(handle));
}

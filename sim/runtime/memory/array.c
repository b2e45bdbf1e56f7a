/* array.c: an array's rows follow each other without padding. */
#include "sim/runtime/memory/array.h"

#include "sim/runtime/memory/refusal.h"

enum { MAX_ARRAY_SIDE = 1 << 17, CUBE_FACES = 6 };

/* The cudaChannelFormatKinds from this one on are for video, normalised or compressed texels. */
enum { FIRST_SPECIAL_KIND = 4 };
/* cudaArraySparse and cudaArrayDeferredMapping, whose memory comes from virtual memory management.
 */
enum { ARRAY_UNMAPPED = 0x40 | 0x80 };

unsigned format_channels(ChannelFormat format)
{
    int bits = format.bits[0];
    bool is_float = format.kind == CHANNEL_FLOAT;
    if ((!is_float && format.kind != CHANNEL_SIGNED && format.kind != CHANNEL_UNSIGNED) ||
        (bits != 32 && bits != 16 && (bits != 8 || is_float)))
        return 0;
    unsigned channels = 1;
    while (channels < 4 && format.bits[channels] == bits)
        channels++;
    for (unsigned i = channels; i < 4; i++)
        if (format.bits[i] != 0)
            return 0;
    return channels == 3 ? 0 : channels;
}

static bool is_valid_shape(Extent extent, unsigned flags)
{
    if (extent.x == 0 || MAX(extent.x, MAX(extent.y, extent.z)) > MAX_ARRAY_SIDE)
        return false;
    if (flags & ARRAY_CUBEMAP)
        return extent.x == extent.y && extent.z > 0 &&
               (flags & ARRAY_LAYERED ? extent.z % CUBE_FACES == 0 : extent.z == CUBE_FACES);
    return flags & ARRAY_LAYERED ? extent.z > 0 : extent.y > 0 || extent.z == 0;
}

static void free_array(void *data)
{
    CudaArray *array = data;
    address_space_release(array->context->space, array->allocation);
    g_free(array);
}

Status array_create(Context *context, const ChannelFormat *format, Extent extent, unsigned flags,
                    CudaArray **created)
{
    if (!created || !format || !is_valid_shape(extent, flags))
        return STATUS_INVALID_VALUE;
    if (format->kind >= FIRST_SPECIAL_KIND || flags & ARRAY_UNMAPPED) {
        console_warn_of_program("arrays %s are not supported",
                                flags & ARRAY_UNMAPPED
                                    ? "that are sparse or mapped later"
                                    : "of normalised, block-compressed or video formats");
        return STATUS_NOT_SUPPORTED;
    }
    size_t element_bytes = format_channels(*format) * format->bits[0] / 8;
    if (element_bytes == 0)
        return STATUS_INVALID_CHANNEL_DESCRIPTOR;
    ImageLevel level = {0, extent.x * element_bytes, extent.x, MAX(extent.y, 1), MAX(extent.z, 1)};
    const Allocation *allocation = address_space_allocate(
        context->space, MEMORY_DEVICE, level.pitch * level.height * level.depth, NULL);
    if (!allocation)
        return STATUS_OUT_OF_MEMORY;
    level.address = allocation->address;

    CudaArray *array = *created = g_new(CudaArray, 1);
    *array = (CudaArray){context, *format, extent, flags, element_bytes, level, allocation, false};
    handle_add(context, HANDLE_ARRAY, array, array, free_array);
    return STATUS_OK;
}

static void free_mipmap(void *data)
{
    Mipmap *mipmap = data;
    for (unsigned i = 0; i < mipmap->level_count; i++)
        handle_remove(mipmap->levels[i]->context, HANDLE_ARRAY, mipmap->levels[i]);
    g_free(mipmap);
}

static size_t halved(size_t size, unsigned times)
{
    return size == 0 ? 0 : MAX(size >> times, 1);
}

Status mipmap_create(Context *context, const ChannelFormat *format, Extent extent, unsigned levels,
                     unsigned flags, Mipmap **created)
{
    if (!created)
        return STATUS_INVALID_VALUE;
    bool has_depth = !(flags & (ARRAY_LAYERED | ARRAY_CUBEMAP));
    size_t longest = MAX(MAX(extent.x, extent.y), has_depth ? extent.z : 0);
    levels = CLAMP(levels, 1, MIN(g_bit_storage(longest), MAX_MIP_LEVELS));

    Mipmap *mipmap = g_new0(Mipmap, 1);
    for (unsigned i = 0; i < levels; i++) {
        Extent size = {halved(extent.x, i), halved(extent.y, i), halved(extent.z, has_depth * i)};
        Status status = array_create(context, format, size, flags, &mipmap->levels[i]);
        if (status != STATUS_OK) {
            free_mipmap(mipmap);
            return status;
        }
        mipmap->levels[mipmap->level_count++]->is_mip_level = true;
    }
    handle_add(context, HANDLE_MIPMAP, mipmap, mipmap, free_mipmap);
    *created = mipmap;
    return STATUS_OK;
}

static bool fits(size_t start, size_t length, size_t size)
{
    return start <= size && length <= size - start;
}

Status array_region(const Context *context, const CudaArray *array, Extent corner, Extent extent,
                    CopyRegion *region)
{
    if (!handle_find(context, HANDLE_ARRAY, array))
        return refuse_call(context, STATUS_INVALID_HANDLE, "the array was freed, or never made");
    const ImageLevel *level = &array->level;
    if (!fits(corner.x, extent.x, level->pitch) || !fits(corner.y, extent.y, level->height) ||
        !fits(corner.z, extent.z, level->depth))
        return refuse_call(context, STATUS_INVALID_VALUE,
                           "it reaches outside an array of %u rows of %zu bytes, and %u slices",
                           level->height, (size_t)level->pitch, level->depth);
    size_t slice_pitch = level->pitch * level->height;
    *region = (CopyRegion){
        host_pointer(level->address + corner.x + corner.y * level->pitch + corner.z * slice_pitch),
        level->pitch, slice_pitch};
    return STATUS_OK;
}

/* image_record.c: `sampling` lists an Image's members in a fixed order, floats by their bits. */
#include "sim/replay/image_record.h"

#include <string.h>

enum { NUMBERS_PER_LEVEL = 5 };

/* The order is part of the format. Add new members at the end: older recordings give them zero. */
#define SAMPLING_MEMBERS(X)                                                                        \
    X(channel_kind)                                                                                \
    X(channel_count)                                                                               \
    X(channel_bytes)                                                                               \
    X(is_buffer)                                                                                   \
    X(normalized_coordinates)                                                                      \
    X(read_normalized)                                                                             \
    X(srgb)                                                                                        \
    X(address_modes[0])                                                                            \
    X(address_modes[1])                                                                            \
    X(address_modes[2])                                                                            \
    X(filter)                                                                                      \
    X(mip_filter)                                                                                  \
    X(mip_bias)                                                                                    \
    X(min_mip)                                                                                     \
    X(max_mip)                                                                                     \
    X(border[0])                                                                                   \
    X(border[1])                                                                                   \
    X(border[2])                                                                                   \
    X(border[3])

#define MEMBER_BYTES(name) sizeof((Image *)NULL)->name

#define ASSERT_FITS(name)                                                                          \
    static_assert(MEMBER_BYTES(name) <= sizeof(uint32_t), #name " is recorded in 32 bits");
SAMPLING_MEMBERS(ASSERT_FITS)

static_assert(CHANNEL_SIGNED == 0 && CHANNEL_UNSIGNED == 1 && CHANNEL_FLOAT == 2 &&
                  ADDRESS_WRAP == 0 && ADDRESS_CLAMP == 1 && ADDRESS_MIRROR == 2 &&
                  ADDRESS_BORDER == 3 && FILTER_POINT == 0 && FILTER_LINEAR == 1,
              "programs and recordings give these enums CUDA's values");

#define MEMBER_ROW(name) {offsetof(Image, name), MEMBER_BYTES(name)},
static const struct {
    size_t offset, size;
} members[] = {SAMPLING_MEMBERS(MEMBER_ROW)};

void image_to_record(const Image *image, Record *record)
{
    record->sampling = list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        uint32_t value = 0;
        memcpy(&value, (const char *)image + members[i].offset, members[i].size);
        list_add(record->sampling, value);
    }
    record->levels = list_new();
    for (unsigned i = 0; i < image->level_count; i++) {
        const ImageLevel *level = &image->levels[i];
        const uint64_t numbers[NUMBERS_PER_LEVEL] = {level->address, level->pitch, level->width,
                                                     level->height, level->depth};
        g_array_append_vals(record->levels, numbers, NUMBERS_PER_LEVEL);
    }
}

bool image_from_record(const Record *record, Image *image)
{
    unsigned numbers = list_length(record->levels);
    *image = (Image){.magic = IMAGE_MAGIC, .level_count = numbers / NUMBERS_PER_LEVEL};
    if (numbers % NUMBERS_PER_LEVEL || image->level_count > MAX_MIP_LEVELS ||
        list_length(record->sampling) > G_N_ELEMENTS(members))
        return false;
    for (unsigned i = 0; i < list_length(record->sampling); i++) {
        uint32_t value = list_at(record->sampling, i);
        value = members[i].size == sizeof(bool) ? value != 0 : value;
        memcpy((char *)image + members[i].offset, &value, members[i].size);
    }
    for (size_t i = 0; i < image->level_count; i++) {
        const int64_t *level = &g_array_index(record->levels, int64_t, i * NUMBERS_PER_LEVEL);
        image->levels[i] = (ImageLevel){level[0], level[1], level[2], level[3], level[4]};
    }
    return true;
}

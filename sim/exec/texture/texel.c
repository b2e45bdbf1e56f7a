/* texel.c: normalised integers are blended to 16 bits, and floats to their own precision. */
#include "sim/exec/texture/texel.h"

#include "sim/exec/arith/float_format.h"

#include <glib.h>

/* Floats are aligned to the largest of a quad, and keep this many more bits than they have. */
enum { GUARD_BITS = 4 };

static bool is_float(const Image *image)
{
    return image->channel_kind == CHANNEL_FLOAT;
}

static bool is_srgb(const Image *image, unsigned channel)
{
    return image->srgb && image->read_normalized && image->channel_kind == CHANNEL_UNSIGNED &&
           image->channel_bytes == 1 && channel < 3;
}

/* The normalised integer of this many bytes that is read as 1.0. */
static double unit(const Image *image, unsigned bytes)
{
    return (double)(UINT64_C(1) << (8 * bytes - (image->channel_kind == CHANNEL_SIGNED))) - 1;
}

/* (x ^ sign) - sign extends the channel's top bit, if the channel is signed. */
static s64 integer_value(const Image *image, u32 bits)
{
    s64 sign = (s64)(image->channel_kind == CHANNEL_SIGNED) << (8 * image->channel_bytes - 1);
    return (bits ^ sign) - sign;
}

/* The unit in the last place of a float of magnitude `size`, in a format with `fraction_bits` whose
 * least normal number is `least`. It is the power of two in `size`, with that many taken from its
 * exponent field. */
static double last_place(double size, int fraction_bits, double least)
{
    return f64_from_bits((f64_bits(MAX(size, least)) & F64_EXPONENT) - ((u64)fraction_bits << 52));
}

static double last_place_of_channel(const Image *image, double size)
{
    return image->channel_bytes == 4 ? last_place(size, 23, 0x1p-126)
                                     : last_place(size, 10, 0x1p-14);
}

/* The sRGB curve, to 8 bits. No value is near enough to a tie for pow's own error to matter. */
static double linear_from_srgb(u32 byte)
{
    double x = byte / 255.0, linear = x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
    double step = last_place(linear, 7, 0x1p-7);
    return round(linear / step) * step;
}

Texel texel_load(const Image *image, uint64_t address)
{
    Texel texel = {{0}};
    const void *bytes = host_pointer(address);
    for (unsigned i = 0; i < image->channel_count; i++)
        texel.channel[i] = image->channel_bytes == 4   ? ((const u32 *)bytes)[i]
                           : image->channel_bytes == 2 ? ((const uint16_t *)bytes)[i]
                                                       : ((const uint8_t *)bytes)[i];
    return texel;
}

static u32 border_channel(const Image *image, float value)
{
    if (is_float(image) && image->channel_bytes == 2)
        return (u32)float_encode(float_format(TYPE_F16), value, ROUND_TO_ZERO, false);
    if (is_float(image) || !image->read_normalized)
        return f32_bits(value);
    double grain = 1 << (8 * MIN(image->channel_bytes, 2) + GUARD_BITS);
    double least = image->channel_kind == CHANNEL_SIGNED ? -1 : 0;
    double fixed = trunc(fmin(fmax(value, least), 1) * grain) / grain;
    return (u32)(s64)round(fixed * unit(image, image->channel_bytes));
}

Texel texel_of_border(const Image *image)
{
    Texel texel = {{0}};
    for (unsigned i = 0; i < image->channel_count; i++)
        texel.channel[i] =
            border_channel(image, image->border[i]) & UINT32_MAX >> (32 - 8 * image->channel_bytes);
    return texel;
}

static u32 convert_channel(const Image *image, unsigned channel, u32 bits)
{
    if (is_float(image))
        return image->channel_bytes == 2 ? f32_bits(f16_to_f32(bits)) : bits;
    if (!image->read_normalized)
        return (u32)integer_value(image, bits);
    double value = is_srgb(image, channel)
                       ? linear_from_srgb(bits)
                       : (double)integer_value(image, bits) / unit(image, image->channel_bytes);
    return f32_bits((f32)MAX(value, -1));
}

Texel texel_convert(const Image *image, Texel stored)
{
    for (unsigned i = 0; i < image->channel_count; i++)
        stored.channel[i] = convert_channel(image, i, stored.channel[i]);
    return stored;
}

static double sum_floats(const Image *image, unsigned channel, const Texel *stored,
                         const unsigned *weights)
{
    double values[QUAD], largest = 0, sum = -0.0;
    for (unsigned i = 0; i < QUAD; i++) {
        values[i] =
            weights[i]
                ? flush(f32_from_bits(convert_channel(image, channel, stored[i].channel[channel])))
                : -0.0;
        largest = MAX(largest, fabs(values[i]));
    }
    double step = isfinite(largest) ? last_place_of_channel(image, largest) / (1 << GUARD_BITS) : 1;
    for (unsigned i = 0; i < QUAD; i++)
        sum += trunc(values[i] / step) * weights[i];
    return sum * step;
}

void blend_add(Blend *blend, const Image *image, const Texel stored[static QUAD],
               const unsigned weights[static QUAD])
{
    for (unsigned channel = 0; channel < image->channel_count; channel++) {
        if (is_float(image) || is_srgb(image, channel))
            blend->channel[channel] += sum_floats(image, channel, stored, weights);
        else
            for (unsigned i = 0; i < QUAD; i++)
                blend->channel[channel] +=
                    (double)(integer_value(image, stored[i].channel[channel]) * weights[i]);
    }
}

static u32 round_float(const Image *image, double value)
{
    if (isnan(value))
        return image->channel_bytes == 4 ? F32_NAN : f32_bits(f16_to_f32(HALF_NAN));
    double step = isfinite(value) ? last_place_of_channel(image, fabs(value)) : 1;
    return f32_bits(flush((f32)copysign(floor(fabs(value) / step + 0.5) * step, value)));
}

static bool is_signed_byte(const Image *image)
{
    return image->read_normalized && image->channel_kind == CHANNEL_SIGNED &&
           image->channel_bytes == 1;
}

/* Times 32767 / 127, from an 8-bit to a 16-bit signed normalised value. That is about 256 (1 + 2^-7
 * + 2^-15), which the hardware computes with shifts; the 64 rounds. */
static double widen_signed_byte(double value)
{
    s32 fixed = (s32)(value * WEIGHT_ONE);
    return fixed + ((fixed + (fixed >> 12) * 16 + 64) >> 7);
}

static u32 round_integer(const Image *image, double value)
{
    if (!image->read_normalized)
        return (u32)(s64)floor(value + 0.5);
    double steps = is_signed_byte(image)
                       ? widen_signed_byte(value)
                       : floor(value * unit(image, 2) / unit(image, image->channel_bytes) + 0.5);
    return f32_bits((f32)MAX(steps / unit(image, 2), -1));
}

Texel blend_convert(const Image *image, const Blend *blend)
{
    Texel texel = {{0}};
    for (unsigned i = 0; i < image->channel_count; i++) {
        double value = blend->channel[i] / WEIGHT_ONE;
        texel.channel[i] = is_float(image) || is_srgb(image, i) ? round_float(image, value)
                                                                : round_integer(image, value);
    }
    return texel;
}

uint32_t texel_gather(const Image *image, Texel stored, unsigned channel)
{
    if (is_signed_byte(image))
        return round_integer(image, (double)integer_value(image, stored.channel[channel]));
    return texel_convert(image, stored).channel[channel];
}

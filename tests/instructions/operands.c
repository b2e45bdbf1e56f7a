/* operands.c: the values that a trial is run on.
 *
 * Even warps hold every pair of edge cases as the first two sources. Odd warps hold random values,
 * shaped so that ties, cancellation, underflow and the limits of conversions all come up often.
 * Any change here needs a new recording.
 */
#include "tests/instructions/trial.h"

enum { EDGES = 32, FLAVOURS = 8 };

/* SplitMix64, which unlike GRand is promised never to change. */
typedef struct random {
    uint64_t state;
} Random;

static uint64_t next_random(Random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static int between(Random *random, int least, int most)
{
    return least + (int)(next_random(random) % (uint64_t)(most - least + 1));
}

static uint64_t ones(unsigned count)
{
    return count ? UINT64_MAX >> (64 - count) : 0;
}

/* Random bits, of which a tail is often all zeros or all ones. */
static uint64_t random_bits(Random *random, unsigned width)
{
    uint64_t bits = next_random(random) & ones(width);
    uint64_t tail = ones(between(random, 0, (int)width));
    int kind = between(random, 0, 3);
    return kind == 0 ? bits & ~tail : kind == 1 ? bits | tail : bits;
}

static uint64_t integer_edge(unsigned width, unsigned index)
{
    static const uint64_t edges[EDGES / 2 - 2] = {
        0,      1,      2,      7,        0x7f,       0x80,       0xff,
        0x7fff, 0x8000, 0xffff, 0x800000, 0x7fffffff, 0x80000000, 0xffffffff,
    };
    unsigned which = index / 2;
    uint64_t edge = which < G_N_ELEMENTS(edges) ? edges[which] : ones(width - 1) - which % 2;
    return index % 2 ? ~edge : edge;
}

static uint64_t random_integer(Random *random, unsigned width)
{
    uint64_t bits = random_bits(random, width);
    if (between(random, 0, 1))
        bits >>= between(random, 0, (int)width - 1);
    return between(random, 0, 1) ? -bits : bits;
}

static unsigned exponent_bits(Type type)
{
    switch (type) {
    case TYPE_E4M3:
    case TYPE_E4M3X2:
        return 4;
    case TYPE_E5M2:
    case TYPE_E5M2X2:
    case TYPE_F16:
    case TYPE_F16X2:
        return 5;
    case TYPE_F64:
        return 11;
    default:
        return 8;
    }
}

static uint64_t float_edge(Type type, unsigned width, unsigned index)
{
    uint64_t step = UINT64_C(1) << (width - 1 - exponent_bits(type));
    uint64_t one = ones(exponent_bits(type) - 1) * step,
             infinity = ones(exponent_bits(type)) * step;
    const uint64_t edges[EDGES / 2] = {
        0,
        1,
        step - 1,
        step,
        step + 1,
        one - step,
        one - 2,
        one - 1,
        one,
        one + step / 2,
        one + step + step / 4,
        MIN(one + 31 * step, infinity - step),
        infinity - 1,
        infinity,
        infinity + step / 8 + 1,
        infinity + step / 2 + step / 4,
    };
    return edges[index / 2] | (uint64_t)(index % 2) << (width - 1);
}

static uint64_t random_float(Random *random, Type type, unsigned width, int least, int most)
{
    int bias = (int)ones(exponent_bits(type) - 1);
    unsigned fraction_bits = width - 1 - exponent_bits(type);
    uint64_t exponent =
        between(random, CLAMP(least + bias, 0, 2 * bias), CLAMP(most + bias, 0, 2 * bias));
    uint64_t sign = between(random, 0, 1);
    return sign << (width - 1) | exponent << fraction_bits | random_bits(random, fraction_bits);
}

/* What is asked of one value. The operands of a lane, or of a matrix, share a flavour. */
typedef struct request {
    bool is_matrix;
    int edge; /* negative for a random value */
    unsigned flavour;
} Request;

static uint64_t scalar_float(Random *random, Type type, unsigned width, Request request)
{
    if (request.edge >= 0)
        return float_edge(type, width, request.edge);
    int bias = (int)ones(exponent_bits(type) - 1);
    const int ranges[FLAVOURS][2] = {
        {-bias, bias},
        {-2, 2},
        {-8, 8},
        {-27, 17},
        {6, 65},
        {-bias, 3 - bias},
        {-bias / 2 - 8, -bias / 2 + 2},
        {-152, -120},
    };
    return random_float(random, type, width, ranges[request.flavour][0],
                        ranges[request.flavour][1]);
}

/* One NaN spoils a whole row of a product, so edge cases are sparse. */
static uint64_t matrix_float(Random *random, Type type, unsigned width, unsigned flavour)
{
    int bias = (int)ones(exponent_bits(type) - 1);
    const int ranges[FLAVOURS][2] = {
        {-1, 1},    {-5, 5}, {-12, 6}, {-bias, 2 - bias}, {-bias, bias}, {-bias, -bias / 2 + 2},
        {-bias, 0}, {-2, 2},
    };
    if (flavour == 6 && between(random, 0, 3))
        return float_edge(type, width, between(random, 0, 1));
    if (flavour == 7 && !between(random, 0, 15))
        return float_edge(type, width, between(random, 0, EDGES - 1));
    return random_float(random, type, width, ranges[flavour][0], ranges[flavour][1]);
}

static uint64_t element(Random *random, Type type, unsigned width, Request request)
{
    if (type_family(type) == FAMILY_FLOAT)
        return request.is_matrix ? matrix_float(random, type, width, request.flavour)
                                 : scalar_float(random, type, width, request);
    if (request.is_matrix && request.flavour % 2)
        return integer_edge(width, between(random, 0, EDGES - 1));
    return request.edge >= 0 ? integer_edge(width, request.edge) : random_integer(random, width);
}

static bool is_packed(Type type)
{
    return type == TYPE_U16X2 || type == TYPE_S16X2 || type == TYPE_F16X2 || type == TYPE_BF16X2 ||
           type == TYPE_E4M3X2 || type == TYPE_E5M2X2;
}

/* Eight groups of two indices, each of 2 bits. */
static uint32_t metadata(Random *random, Role role)
{
    static const uint32_t groups[] = {0x4, 0xe, 0x8, 0x9, 0xc, 0xd, 0x1, 0x2, 0x3, 0x6, 0x7, 0xb};
    int choices = role == ROLE_PAIRED ? 2 : role == ROLE_RISING ? 6 : 12;
    uint32_t bits = 0;
    for (unsigned shift = 0; shift < 32; shift += 4)
        bits |= groups[between(random, 0, choices - 1)] << shift;
    return bits;
}

/* A register's worth. What a narrow type leaves over is filled too, and must be ignored. */
static uint64_t value(Random *random, const Argument *argument, Request request)
{
    static const int counts[EDGES / 2] = {0,  1,  2,  8,  15, 16,  17,  31,
                                          32, 33, 63, 64, 65, 255, 257, -3};
    if (argument->role == ROLE_COUNT)
        return request.edge >= 0 ? counts[request.edge / 2]
                                 : between(random, -8, 8 << request.flavour % 4);
    if (argument->role >= ROLE_RISING)
        return metadata(random, argument->role);
    if (argument->role == ROLE_PLACE)
        return between(random, 0, 31);
    if (argument->role == ROLE_CARRY || argument->type == TYPE_PRED)
        return between(random, 0, 1);
    if (type_bits(argument->type) < 8)
        return next_random(random);

    unsigned width = type_bits(argument->type) / (is_packed(argument->type) ? 2 : 1);
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < MAX(width, 32); shift += width) {
        bits |= (element(random, argument->type, width, request) & ones(width)) << shift;
        request.edge = request.edge < 0 ? -1 : (request.edge + 5) % EDGES;
    }
    return bits;
}

static void fill_lane(const Trial *trial, unsigned warp, unsigned lane, Random *random,
                      uint32_t *word)
{
    Request request = {trial->is_matrix, -1,
                       (trial->is_matrix ? warp / trial->block_warps : lane) % FLAVOURS};
    for (unsigned i = 0; i < trial->argument_count - trial->destination_count; i++) {
        const Argument *argument = &trial->arguments[trial->destination_count + i];
        if (!trial->is_matrix && warp % 2 == 0)
            request.edge = i == 0   ? (int)lane
                           : i == 1 ? (int)(7 * lane + warp / 2) % EDGES
                                    : between(random, 0, EDGES - 1);
        for (unsigned left = argument_words(argument); left > 0;) {
            uint64_t bits = value(random, argument, request);
            for (unsigned part = 0; part < argument_words(argument) / argument->count;
                 part++, left--) {
                *word = (uint32_t)(bits >> 32 * part);
                word += WARP_SIZE;
            }
        }
    }
}

uint32_t *trial_input(const Trial *trial)
{
    Random random = {g_str_hash(trial->label)};
    uint32_t *input = g_new(uint32_t, TRIAL_LANES * trial->input_words);
    for (unsigned warp = 0; warp < TRIAL_WARPS; warp++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            fill_lane(trial, warp, lane, &random,
                      &input[warp * trial->input_words * WARP_SIZE + lane]);
    return input;
}

/* locate.c: turn a warp's addresses into a footprint, without a branch for each lane. */
#include "sim/exec/vector/locate.h"

#include "sim/exec/arith/lanes.h"

#include <glib.h>

/* How the active lanes' addresses lie around that of the first. */
typedef struct spread {
    int32_t least, most; /* signed distances from it */
    bool has_gaps, is_aligned;
} Spread;

#ifdef __AVX512F__
#include <immintrin.h>

/* Does what the portable measure_spread below does, 16 lanes at a time. Comparing into mask
 * registers avoids most reductions across lanes, which are slow. `in_a_row` is the distance that
 * each lane would have in a dense access. */
static inline bool measure_spread(Spread *spread, Lanes *distances, const Footprint *part,
                                  const uint32_t *low, const uint32_t *high)
{
    unsigned first = first_lane(part->lanes);
    __m512i origin = _mm512_set1_epi32((int)low[first]), size = _mm512_set1_epi32((int)part->size);
    __m512i in_a_row = _mm512_sll_epi32(
        _mm512_sub_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                         _mm512_set1_epi32((int)first)),
        _mm_cvtsi32_si128(__builtin_ctz(part->size)));
    __m512i each[2];
    unsigned gaps = 0, odd = 0, far = 0, before = 0;
    for (unsigned half = 0; half < 2; half++) {
        __mmask16 lanes = (__mmask16)(part->lanes >> 16 * half);
        __m512i own = _mm512_loadu_si512(low + 16 * half);
        __m512i distance = each[half] = _mm512_maskz_sub_epi32(lanes, own, origin);
        _mm512_store_si512(distances->lane + 16 * half, distance);
        gaps |= _mm512_mask_cmpneq_epi32_mask(lanes, distance, in_a_row);
        odd |= _mm512_test_epi32_mask(distance, _mm512_set1_epi32((int)part->size - 1));
        before |= _mm512_movepi32_mask(distance);
        in_a_row = _mm512_add_epi32(in_a_row, _mm512_slli_epi32(size, 4));
        if (high) {
            __m512i expected = _mm512_add_epi32(_mm512_set1_epi32((int)high[first]),
                                                _mm512_srai_epi32(distance, 31));
            expected = _mm512_mask_add_epi32(expected, _mm512_cmplt_epu32_mask(own, origin),
                                             expected, _mm512_set1_epi32(1));
            far |= _mm512_mask_cmpneq_epi32_mask(lanes, _mm512_loadu_si512(high + 16 * half),
                                                 expected);
        }
    }
    *spread = (Spread){
        .least = before ? _mm512_reduce_min_epi32(_mm512_min_epi32(each[0], each[1])) : 0,
        .most = gaps ? _mm512_reduce_max_epi32(_mm512_max_epi32(each[0], each[1]))
                     : (int32_t)((31 - (unsigned)__builtin_clz(part->lanes) - first) * part->size),
        .has_gaps = gaps,
        .is_aligned = !odd,
    };
    return !far;
}

/* Loads the footprint's words 32 at a time, and permutes each lane's word into place. That is far
 * quicker than a load for each lane. `there` masks off the words past the footprint's end. */
void gather_avx512(Lanes *to, const uint8_t *memory, const Footprint *part)
{
    unsigned words = (part->extent - part->size) / 4 + 1;
    __m512i places[2], picked[2] = {0};
    for (unsigned half = 0; half < 2; half++)
        places[half] = _mm512_srli_epi32(_mm512_load_si512(part->offsets.lane + 16 * half), 2);
    for (unsigned first = 0; first < words; first += WARP_SIZE) {
        uint32_t there = _bzhi_u32(UINT32_MAX, MIN(words - first, WARP_SIZE));
        __m512i front = _mm512_maskz_loadu_epi32((__mmask16)there, memory + 4 * first);
        __m512i back = _mm512_maskz_loadu_epi32((__mmask16)(there >> 16), memory + 4 * first + 64);
        for (unsigned half = 0; half < 2; half++)
            picked[half] = _mm512_mask_mov_epi32(
                picked[half], _mm512_cmpge_epu32_mask(places[half], _mm512_set1_epi32((int)first)),
                _mm512_permutex2var_epi32(front, places[half], back));
    }
    for (unsigned half = 0; half < 2; half++)
        _mm512_mask_store_epi32(to->lane + 16 * half, (__mmask16)(part->lanes >> 16 * half),
                                picked[half]);
}

#else

/* Whether each lane's 64-bit distance from lane `first` is just that of their low words. It is if
 * the high word of the 64-bit difference equals the sign extension of its low word. */
static inline bool high_words_agree(const uint32_t *low, const uint32_t *high, LaneMask lanes,
                                    unsigned first)
{
    uint32_t wrong = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t sign = (uint32_t)((int32_t)(low[lane] - low[first]) >> 31);
        uint32_t borrow = low[lane] < low[first];
        wrong |= ((high[lane] - high[first] - borrow) ^ sign) & mask_if(lane_is_set(lanes, lane));
    }
    return wrong == 0;
}

/* Gives each lane's distance from the first. False if some do not fit in 32 bits. */
static inline bool measure_spread(Spread *spread, Lanes *restrict distances, const Footprint *part,
                                  const uint32_t *restrict low, const uint32_t *high)
{
    LaneMask lanes = part->lanes;
    unsigned first = first_lane(lanes), shift = (unsigned)__builtin_ctz(part->size);
    uint32_t origin = low[first], any_bits = 0, gaps = 0;
    int32_t least = 0, most = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t takes_part = mask_if(lane_is_set(lanes, lane));
        uint32_t distance = (low[lane] - origin) & takes_part;
        distances->lane[lane] = distance;
        least = MIN(least, (int32_t)distance);
        most = MAX(most, (int32_t)distance);
        any_bits |= distance;
        gaps |= distance ^ (((lane - first) << shift) & takes_part);
    }
    *spread = (Spread){least, most, gaps != 0, (any_bits & (part->size - 1)) == 0};
    return !high || high_words_agree(low, high, lanes, first);
}

#endif

bool G_PASTE(locate_, VECTOR_PATH)(Footprint *part, const uint32_t *low, const uint32_t *high)
{
    Spread spread;
    if (!measure_spread(&spread, &part->offsets, part, low, high) ||
        spread.least < -MAX_FOOTPRINT_SPREAD || spread.most > MAX_FOOTPRINT_SPREAD)
        return false;
    if (spread.least != 0)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            part->offsets.lane[lane] -= (uint32_t)spread.least;

    unsigned first = first_lane(part->lanes);
    LaneMask run = part->lanes >> first;
    part->base =
        (low[first] | (high ? (uint64_t)high[first] << 32 : 0)) + (uint64_t)(int64_t)spread.least;
    part->extent = (uint32_t)spread.most - (uint32_t)spread.least + part->size;
    /* The lanes are consecutive if `run` is 2^n - 1, which shares no bit with its successor. */
    part->dense = !spread.has_gaps && (run & (run + 1)) == 0;
    part->aligned = spread.is_aligned;
    return true;
}

/* address_map.h: which channel, slice, bank and row a line belongs to.
 *
 * Memory is interleaved over the channels in chunks of dram.interleave bytes. Each round of chunks
 * covers every channel once, and starts at a channel chosen by a hash, so that no stride camps on a
 * few channels. Rows are interleaved over a channel's banks in the same way.
 */
#pragma once

#include "sim/config/config.h"
#include "sim/memory/network/request.h"

typedef struct address_map {
    uint32_t channels, slices_per_channel, banks;
    /* Turn a line's number into its chunk's, row's and page's. */
    uint32_t chunk_shift, row_shift, page_shift;
} AddressMap;

/* The L2 slice that owns a line. The other partition of L2 may keep a copy. */
typedef struct line_home {
    uint32_t slice;
    uint32_t position; /* the line's index among those of its channel */
} LineHome;

static inline AddressMap address_map_of(const Config *config)
{
    return (AddressMap){config->dram_channels,
                        config->l2_slices / config->dram_channels,
                        config->dram_banks,
                        (uint32_t)__builtin_ctz(config->dram_interleave / LINE_BYTES),
                        (uint32_t)__builtin_ctz(config->dram_row_bytes / LINE_BYTES),
                        (uint32_t)__builtin_ctz(config->page_kib * (1024 / LINE_BYTES))};
}

static inline uint32_t page_of(const AddressMap *map, uint32_t line)
{
    return line >> map->page_shift;
}

/* Hashes item `number` to one of `count` places, so that each aligned round of `count` items
 * covers every place once. `round` gets the number of its round, which is its index in its place.
 */
static inline uint32_t distribute(uint32_t number, uint32_t count, uint32_t *round)
{
    *round = number / count;
    /* Multiply, xor-shift, multiply: a cheap mix of the round's bits. It rotates the round. */
    uint32_t hash = *round * 0x9e3779b9u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    uint32_t place = number - *round * count + (uint32_t)((uint64_t)hash * count >> 32);
    return place < count ? place : place - count;
}

static inline LineHome home_of(const AddressMap *map, uint32_t line)
{
    uint32_t round, channel = distribute(line >> map->chunk_shift, map->channels, &round);
    uint32_t position = round << map->chunk_shift | (line & ((1u << map->chunk_shift) - 1));
    uint32_t within = map->slices_per_channel == 1 ? 0 : position % map->slices_per_channel;
    return (LineHome){channel * map->slices_per_channel + within, position};
}

static inline uint32_t bank_of(const AddressMap *map, uint32_t position, uint32_t *row)
{
    return distribute(position >> map->row_shift, map->banks, row);
}

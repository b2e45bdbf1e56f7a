/* address_map.h: which channel, slice, bank and row a line belongs to.
 *
 * Memory is dealt to the channels in chunks. Each round of chunks covers every channel once, and
 * starts at a channel chosen by a hash, so that no stride keeps hitting a few of them. Rows are
 * dealt to a channel's banks in the same way.
 */
#pragma once

#include "sim/config/config.h"
#include "sim/memory/network/request.h"

typedef struct address_map {
    uint32_t channels, slices_per_channel, banks;
    uint32_t chunk_shift, row_shift, page_shift; /* from a line's number */
} AddressMap;

typedef struct line_home {
    uint32_t slice;
    uint32_t position; /* counts the channel's own lines */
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

/* Which of `hands` gets card number `card`; `round` gets the number of whole rounds before it. */
static inline uint32_t distribute(uint32_t card, uint32_t hands, uint32_t *round)
{
    *round = card / hands;
    uint32_t hash = *round * 0x9e3779b9u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    uint32_t hand = card - *round * hands + (uint32_t)((uint64_t)hash * hands >> 32);
    return hand < hands ? hand : hand - hands;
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

/* occupancy.c: the rules by which an SM hands out warps, registers and shared memory. */
#include "sim/gpu/occupancy.h"

#include "sim/base/bits.h"
#include "sim/config/option.h"
#include "sim/isa/op.h"

enum { REGISTER_GRANULE = 8, SHARED_GRANULE = 128 };

static void limit_to(Occupancy *occupancy, uint64_t blocks, const char *limit)
{
    if (blocks < occupancy->blocks_per_sm) {
        occupancy->blocks_per_sm = (uint32_t)blocks;
        occupancy->limit = limit;
    }
}

Occupancy occupancy_of(const Config *config, uint32_t threads, uint32_t registers_per_thread,
                       uint32_t shared_bytes)
{
    uint32_t warps = (uint32_t)divide_up(MAX(threads, 1), WARP_SIZE);
    uint32_t per_warp =
        (uint32_t)round_up(MAX(registers_per_thread, 1), REGISTER_GRANULE) * WARP_SIZE;
    uint64_t shared = round_up((uint64_t)shared_bytes + config->shared_reserved, SHARED_GRANULE);
    Occupancy occupancy = {warps, warps * per_warp, (uint32_t)MIN(shared, UINT32_MAX),
                           config->sm_warps / warps, "warps"};
    /* Each sub-core has a register file of its own. */
    uint32_t subcores = config->sm_subcores;
    limit_to(&occupancy, config->sm_registers / subcores / per_warp * subcores / warps,
             "registers");
    if (shared)
        limit_to(&occupancy, config->shared_kib * 1024 / shared, "shared memory");
    limit_to(&occupancy, config->sm_blocks, "blocks");
    return occupancy;
}

/* Reads the next of shared.carveouts. False at their end, or at anything but a number. */
static bool next_carveout(const char **text, uint64_t *bytes)
{
    *text += strspn(*text, " \t,");
    if (!g_ascii_isdigit(**text))
        return false;
    uint64_t kib = g_ascii_strtoull(*text, (char **)text, 10);
    *bytes = MIN(kib, UINT32_MAX) * 1024;
    return true;
}

uint32_t occupancy_carveout(const Config *config, const Occupancy *occupancy, int preferred_pct)
{
    uint64_t wanted = preferred_pct < 0
                          ? (uint64_t)occupancy->blocks_per_sm * occupancy->shared_bytes
                          : (uint64_t)config->shared_kib * 1024 * (unsigned)preferred_pct / 100;
    wanted = MAX(wanted, occupancy->shared_bytes);
    const char *text = config->shared_carveouts;
    for (uint64_t bytes; next_carveout(&text, &bytes);)
        if (bytes >= wanted)
            return (uint32_t)MIN(bytes, config->shared_kib * 1024);
    return config->shared_kib * 1024;
}

bool occupancy_check_config(const Config *config, GError **error)
{
    const char *text = config->shared_carveouts;
    for (uint64_t bytes, last = 0; next_carveout(&text, &bytes); last = bytes)
        if (bytes < last)
            return config_reject(config, "shared.carveouts", error, "does not ascend");
    if (*text)
        return config_reject(config, "shared.carveouts", error, "is not a list of sizes in KiB");
    if (config->shared_kib >= config->l1_kib)
        return config_reject(config, "shared.size", error, "leaves L1 nothing of l1.size = %u",
                             config->l1_kib);
    return true;
}

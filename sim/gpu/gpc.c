/* gpc.c: read cluster.gpcs. */
#include "sim/gpu/gpc.h"

#include "sim/config/option.h"

#include <string.h>

/* Reads the list's next size. False at its end, or at anything but a positive number. */
static bool next_size(const char **text, uint64_t *size)
{
    *text += strspn(*text, " \t,");
    if (**text < '1' || **text > '9')
        return false;
    *size = g_ascii_strtoull(*text, (char **)text, 10);
    return true;
}

bool gpc_check_config(const Config *config, GError **error)
{
    const char *text = config->cluster_gpcs;
    uint64_t size = 0;
    while (next_size(&text, &size))
        continue;
    return (size && !*text) ||
           config_reject(config, "cluster.gpcs", error, "is not a list of numbers of SMs");
}

GArray *gpcs_of(const Config *config)
{
    GArray *gpcs = g_array_new(false, false, sizeof(Gpc));
    const char *text = config->cluster_gpcs;
    for (Gpc gpc = {0}; gpc.first < config->sm_count;) {
        uint64_t size;
        if (!next_size(&text, &size)) {
            text = config->cluster_gpcs;
            continue;
        }
        gpc.count = (uint32_t)MIN(size, config->sm_count - gpc.first);
        g_array_append_val(gpcs, gpc);
        gpc.first += gpc.count;
    }
    return gpcs;
}

uint32_t gpc_cluster_capacity(const Config *config, uint32_t size, uint32_t blocks_per_sm)
{
    g_autoptr(GArray) gpcs = gpcs_of(config);
    uint32_t clusters = 0;
    for (unsigned i = 0; i < gpcs->len; i++) {
        uint32_t sms = g_array_index(gpcs, Gpc, i).count;
        if (sms >= size)
            clusters += sms * MIN(blocks_per_sm, config->cluster_blocks_per_sm) / size;
    }
    return clusters;
}

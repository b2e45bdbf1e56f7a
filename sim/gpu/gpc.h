/* gpc.h: the groups of SMs (GPCs) that clusters run in.
 *
 * A cluster's blocks all run at once, each on another SM of one GPC. So SMs stay idle if the
 * cluster's size does not divide a GPC's.
 */
#pragma once

#include "sim/config/config.h"

/* SMs with consecutive numbers. */
typedef struct gpc {
    uint32_t first, count;
} Gpc;

bool gpc_check_config(const Config *config, GError **error);

/* The device's Gpcs: those of cluster.gpcs, over and over, until each SM is in one. */
GArray *gpcs_of(const Config *config);

/* How many clusters of `size` blocks the device holds, if an SM has room for `blocks_per_sm`. */
uint32_t gpc_cluster_capacity(const Config *config, uint32_t size, uint32_t blocks_per_sm);

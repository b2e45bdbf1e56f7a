/* external_memory.h: a memory system whose timing comes from a host simulator.
 *
 * Each request that leaves an SM is offered to the host sector by sector, in the SM's order, and is
 * answered once the host has answered every sector. Misses of the constant and instruction caches
 * do not leave the GPU.
 *
 * A kernel fault destroys the memory system, while the host may still hold tokens for its requests.
 * So the connection to the host is a separate HostPort, which outlives each memory system.
 */
#pragma once

#include "sim/memory/memory_system.h"
#include "sim/sst/warpsim.h"

typedef struct external_memory ExternalMemory;

typedef struct host_port {
    bool (*send)(void *user, const WarpsimRequest *request);
    void *user;
    Cycle cycle; /* the first cycle that the host has not finished; answers arrive in it */

    /* NULL if the host steps the GPU one cycle at a time. Otherwise the GPU runs ahead on its own,
     * and calls this when it depends on the host. The call returns once the host has started that
     * cycle. */
    void (*await_cycle)(void *user, Cycle cycle);

    ExternalMemory *memory; /* or NULL */
    bool was_abandoned;     /* a memory system was destroyed with requests in flight */
} HostPort;

/* Takes our own crossbar's and L2's latencies out of a config, and adds the host to its name. */
void external_memory_adapt_config(Config *config, const char *host);

/* SST has a port for each of its "cores": an SM, or a cluster of them in a gpgpusim.config. */
unsigned balar_sms_per_core(const Config *config);
unsigned balar_core_count(const Config *config);
/* Fails unless `cores`, which is balar's gpu_cores, matches the config. */
bool balar_check_cores(const Config *config, unsigned cores, GError **error);

/* A MemoryMaker, whose `link` is a HostPort. */
MemorySystem *external_memory_new(const Config *config, unsigned workers, void *link);

/* Offers the waiting requests to the host. Call it at the end of each cycle, while the GPU is not
 * running. */
void host_port_send(HostPort *link);

/* Takes the host's answer for one sector. False if no request has that token. */
bool host_port_answer(HostPort *link, uint64_t token);

/* copy_engines.c: keeps, for each engine and each path, the cycle at which it is next free. */
#include "sim/runtime/queue/copy_engines.h"

#include <math.h>

typedef enum { PATH_TO_DEVICE, PATH_TO_HOST, PATH_DRAM, PATH_COUNT } Path;

struct copy_engines {
    const Config *config;
    Cycle path_free[PATH_COUNT];
    Cycle engine_free[];
};

CopyEngines *copy_engines_new(const Config *config)
{
    CopyEngines *engines = g_malloc0(sizeof *engines + config->copy_engines * sizeof(Cycle));
    engines->config = config;
    return engines;
}

void copy_engines_schedule(CopyEngines *engines, Cycle now, CopyReport *transfer)
{
    static const struct {
        Path path;
        unsigned crossings; /* how often each byte crosses the path */
    } routes[] = {
        [COPY_HOST_TO_HOST] = {PATH_TO_HOST, 1},
        [COPY_HOST_TO_DEVICE] = {PATH_TO_DEVICE, 1},
        [COPY_DEVICE_TO_HOST] = {PATH_TO_HOST, 1},
        [COPY_DEVICE_TO_DEVICE] = {PATH_DRAM, 2},
        [COPY_MEMSET] = {PATH_DRAM, 1},
    };
    const Config *config = engines->config;
    Path path = routes[transfer->kind].path;
    double rate = path == PATH_DRAM ? config_dram_bytes_per_cycle(config)
                                    : config_host_bytes_per_cycle(config);
    Cycle moving = (Cycle)ceil((double)transfer->bytes * routes[transfer->kind].crossings / rate);

    /* The transfer needs an engine only from `wanted`, one latency before its path is free. Of the
     * engines that are free by then, it takes the one that became free last, so that a queue on one
     * path leaves idle engines for the others. If none is free, it takes the first that will be. */
    Cycle wanted = MAX(now + config->copy_latency, engines->path_free[path]) - config->copy_latency;
    Cycle *engine = engines->engine_free;
    for (Cycle *other = engine + 1; other < engines->engine_free + config->copy_engines; other++)
        if (*engine > wanted ? *other < *engine : *other > *engine && *other <= wanted)
            engine = other;

    transfer->start_cycle = MAX(wanted, *engine);
    transfer->cycles = config->copy_latency + moving;
    *engine = engines->path_free[path] = transfer->start_cycle + transfer->cycles;
}

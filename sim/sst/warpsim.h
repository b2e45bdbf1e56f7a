/* warpsim.h: a simulated GPU inside another simulator. Link with -lwarpsim.
 *
 * The host has the clock and the memory system. The GPU computes on data of its own, and asks the
 * host only how long each access takes:
 *
 *     Warpsim *gpu = warpsim_open(&(WarpsimHost){WARPSIM_INTERFACE, .send = send, .done = done});
 *     WarpsimKernel *kernel = warpsim_kernel(gpu, "./saxpy", "_Z5saxpyifPKfPf");
 *     uint64_t x = warpsim_allocate(gpu, size);
 *     warpsim_write(gpu, 0, x, data, size, NULL);
 *     warpsim_launch(gpu, 0, &(WarpsimLaunch){kernel, {8, 1, 1}, {256, 1, 1}, 0, arguments}, tag);
 *     in each cycle: warpsim_answer() for each request that is served, then warpsim_tick(gpu);
 *     warpsim_close(gpu);
 *
 * No call waits. One that fails prints its cause on stderr, and returns false, 0 or NULL. Calls
 * come from one thread, in the default floating-point environment. A process can open one GPU,
 * once.
 */
#ifndef WARPSIM_H
#define WARPSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this file. The library also serves hosts that were built with an earlier one. */
#define WARPSIM_INTERFACE 1

typedef struct warpsim Warpsim;
typedef struct warpsim_kernel WarpsimKernel;

typedef enum { WARPSIM_READ, WARPSIM_WRITE, WARPSIM_ATOMIC } WarpsimAccess;

/* An access that left an SM: one that missed L1, or with l1.bypass=1 any global or local one. */
typedef struct warpsim_request {
    uint64_t token;   /* for warpsim_answer; never 0 */
    uint64_t address; /* physical: below the option gpu.memory, and a multiple of `size` */
    uint32_t size;    /* 32 */
    uint32_t sm;
    WarpsimAccess access;
} WarpsimRequest;

/* `send` and `done` are called only from within warpsim_tick. They may call any function here
 * except warpsim_tick and warpsim_close. */
typedef struct warpsim_host {
    unsigned version;           /* WARPSIM_INTERFACE */
    const char *gpu;            /* as warpsim run's --gpu; NULL for the default */
    const char *const *options; /* KEY=VALUE, as its --set, up to a NULL; or NULL */
    const char *folder;         /* for the run; NULL for a new PROGRAM.run */

    /* Takes a request, or returns false to be offered it again in the next cycle. */
    bool (*send)(void *user, const WarpsimRequest *request);
    /* Called when work that was queued with a tag other than NULL has ended. May be NULL. */
    void (*done)(void *user, void *tag);
    void *user;
} WarpsimHost;

Warpsim *warpsim_open(const WarpsimHost *host);

/* Completes the run folder. Fails if a kernel did, or if one is still queued. */
bool warpsim_close(Warpsim *gpu);

/* A numeric option of the GPU, in its own unit: "sm.count", "gpu.clock". -1 if there is none. */
double warpsim_option(const Warpsim *gpu, const char *key);

/* ---- Time ---- */

/* Runs one core cycle. False once a kernel has faulted, or the simulator cannot go on. */
bool warpsim_tick(Warpsim *gpu);

/* Every request needs one answer. It reaches its SM in the next tick. */
bool warpsim_answer(Warpsim *gpu, uint64_t token);

/* Whether all work has ended, and `done` has been called for it. */
bool warpsim_is_idle(const Warpsim *gpu);

/* ---- Code and memory ---- */

/* `file` is a CUDA program, a fatbin or PTX, and is loaded once. `symbol` is the mangled name. */
WarpsimKernel *warpsim_kernel(Warpsim *gpu, const char *file, const char *symbol);

/* The device address of a __device__ or __constant__ variable. */
uint64_t warpsim_variable(Warpsim *gpu, const char *file, const char *symbol);

uint64_t warpsim_allocate(Warpsim *gpu, size_t size);

/* Takes effect once the work that is queued now is done. */
bool warpsim_free(Warpsim *gpu, uint64_t address);

/* ---- Work ----
 *
 * Work in one stream runs in order. Any number names a stream; 0 is CUDA's default stream, which is
 * also in order with all the others. A copy's `data` must stay until the copy is done. */

typedef struct warpsim_launch {
    WarpsimKernel *kernel;
    uint32_t grid[3], block[3];
    uint32_t shared_bytes;  /* dynamic */
    void *const *arguments; /* a pointer to each; the values are copied */
} WarpsimLaunch;

bool warpsim_launch(Warpsim *gpu, unsigned stream, const WarpsimLaunch *launch, void *tag);
bool warpsim_write(Warpsim *gpu, unsigned stream, uint64_t address, const void *data, size_t size,
                   void *tag);
bool warpsim_read(Warpsim *gpu, unsigned stream, uint64_t address, void *data, size_t size,
                  void *tag);
bool warpsim_fill(Warpsim *gpu, unsigned stream, uint64_t address, uint8_t value, size_t size,
                  void *tag);

#ifdef __cplusplus
}
#endif

#endif

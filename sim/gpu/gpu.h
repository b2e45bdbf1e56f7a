/* gpu.h: the simulated device. It runs launches, keeps the clock and feeds the recorder.
 *
 * Nothing happens between calls, and one thread calls at a time. Streams are the caller's: a launch
 * given to the device is free to start, and overlaps the others as resources allow.
 */
#pragma once

#include "sim/config/config.h"
#include "sim/exec/address_space.h"
#include "sim/exec/compute.h"
#include "sim/exec/fault.h"
#include "sim/isa/dim3.h"
#include "sim/memory/memory_system.h"
#include "sim/stats/recorder.h"

#include <stdatomic.h>

typedef struct gpu Gpu;

typedef struct progress {
    const char *kernel; /* the oldest launch still running */
    uint64_t blocks_done, blocks;
    Cycle cycle;
} Progress;

typedef struct gpu_options {
    unsigned threads; /* host threads, at least 1; results do not depend on it */
    VectorPath vector_path;
    Cycle interval; /* between samples */
    /* Kernels may run this long in all, or 0 for ever. Without timing, each instruction of a
     * resident warp counts as 8 cycles. */
    Cycle max_cycles;
    bool flush_caches;              /* when a launch finds the device idle */
    const atomic_bool *interrupted; /* or NULL */
    MemoryMaker *make_memory;       /* NULL for our own. Called again after a fault */
    void *memory_user;

    /* Called on the thread that calls gpu_run; each may be NULL. */
    void (*print)(void *user, const char *text, size_t length); /* a kernel's printf */
    void (*warn)(void *user, const char *message);
    void (*progress)(void *user, const Progress *progress); /* many times a second */
    /* Whether nothing but a running kernel can change device memory: the program is waiting for
     * the device, and no copy or other launch can start. Only then is spinning a deadlock. */
    bool (*is_on_its_own)(void *user);
    void *user;
} GpuOptions;

/* The device copies all that it needs of a request, but for the kernel, which must outlive it or be
 * forgotten. The caller has checked that a block fits an SM. */
typedef struct launch_request {
    const Kernel *kernel;
    const char *name; /* demangled */
    Dim3 grid, block;
    const void *arguments;
    uint32_t dynamic_shared_bytes;
    uint32_t registers;   /* for each thread, on the hardware */
    uint32_t stack_bytes; /* cudaLimitStackSize */
    uint64_t heap_bytes;  /* cudaLimitMallocHeapSize */
    int carveout_pct;     /* the preferred share of shared memory, or -1 */
    uint32_t envregs[32];
    uint32_t stream;
    int priority; /* lower goes first */
    bool timed;   /* else it takes no room on the SMs, and a rough guess of its time */
    void *owner;  /* not NULL; given back when it ends */
} LaunchRequest;

/* Whether the options agree with each other. gpu_new needs a config that has passed. */
bool gpu_check_config(const Config *config, GError **error);

/* `recorder` may be NULL. The device owns none of these. */
Gpu *gpu_new(const Config *config, const GpuOptions *options, AddressSpace *memory,
             Recorder *recorder);
void gpu_free(Gpu *gpu);

Cycle gpu_now(const Gpu *gpu);

/* Starts a launch now. Fails with FAULT_UNSUPPORTED if an instruction is not implemented. */
bool gpu_launch(Gpu *gpu, const LaunchRequest *request, GError **error);

/* Runs until a launch ends, and sets `finished` to its owner; or until the cycle `until`, and sets
 * it to NULL. With no launch running and `until` NEVER, it returns at once.
 * On a KERNEL_FAULT, every running launch is recorded as far as it got and dropped, and the device
 * can be used again. Any other error is the recorder's. */
bool gpu_run(Gpu *gpu, Cycle until, void **finished, GError **error);

/* Tells the device that a copy or a memset has written this memory, through L2. */
void gpu_note_write(Gpu *gpu, uint64_t address, uint64_t size);

/* Drops what the device has derived from a kernel that is about to be freed. */
void gpu_forget_kernel(Gpu *gpu, const Kernel *kernel);

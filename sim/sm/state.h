/* state.h: an SM's state, shared by the files that make it up. */
#pragma once

#include "sim/sm/lsu.h"
#include "sim/sm/sm.h"
#include "sim/sm/timing_wheel.h"

enum { MAX_SUBCORES = 8, MAX_BLOCKS = 64, COPY_GROUPS = 8 };

/* A cycle and the stall that lasts until it, in one number so that the later of two is the larger.
 */
typedef uint64_t ReadyTime;
#define PENDING (UINT64_C(1) << 54) /* a cycle that is not known yet */

static inline ReadyTime ready_at(Cycle cycle, Counter stall)
{
    return cycle << 8 | stall;
}

static inline Cycle ready_cycle(ReadyTime due)
{
    return due >> 8;
}

static inline Counter ready_stall(ReadyTime due)
{
    return (Counter)(due & 0xff);
}

/* What a warp waits for, when that is not just its operands. */
typedef enum {
    AWAITS_OPERANDS,
    AWAITS_BARRIER,
    AWAITS_DRAIN,
    AWAITS_LOADS,
    AWAITS_ACCESSES,
    AWAITS_COPIES
} Awaits;

/* A resident warp. It is held until `hold`, then waits until `operands`, and then is ready. */
typedef struct warp_slot {
    alignas(64) const Instruction *next; /* NULL once it has exited */
    ReadyTime *scoreboard;
    ResidentKernel *kernel;
    ReadyTime hold, operands;
    Cycle charged;         /* its cycles before this one are counted */
    Cycle busy_when_ready; /* while ready: how long its pipeline had been shut by `charged` */
    uint32_t hold_op;      /* the op that the hold is charged to */
    uint8_t lanes;         /* active */
    uint8_t subcore, block;
    Awaits awaits : 8;

    uint32_t fetched;       /* the instructions that it knows its SM to have */
    uint32_t loads, writes; /* unanswered */
    uint16_t scoreboard_capacity;
    Warp *warp;
    const Instruction *instructions;
    const Lanes *registers;
    uint64_t wanted, warm;        /* of them: for its next run, and prefetched in this epoch */
    uint64_t local_base;          /* the physical address of its local memory */
    Cycle lsu_left;               /* when its last access left the load/store unit */
    Cycle fence_ends;             /* at the earliest */
    uint8_t copy_group;           /* the one that is open */
    uint8_t copy_groups_allowed;  /* to be pending, while it awaits copies */
    uint16_t copies[COPY_GROUPS]; /* unanswered, in each of the latest groups */
} WarpSlot;

typedef struct subcore {
    uint32_t units_wanted; /* a bit for each Unit with a ready warp */
    Cycle retry;           /* before which only the load/store unit can take one */
    SlotMask ready[UNIT_COUNT];
    Pipe pipes[UNIT_COUNT];
    SlotMask slots; /* its own */
    void *scheduler_state;
} Subcore;

typedef struct resident_block {
    Block block;
    ResidentKernel *kernel;
    uint32_t warps_left;
} ResidentBlock;

typedef struct block_arrival {
    Cycle time;
    ResidentKernel *kernel;
    uint64_t block;
    uint32_t carveout;
} BlockArrival;

struct sm {
    const Config *config;
    const Scheduler *scheduler;
    Cycle *event_time;
    unsigned worker;
    uint64_t issued;

    TimingWheel wheel;

    uint32_t subcores_ready; /* a bit for each */
    Subcore subcores[MAX_SUBCORES];
    Port barrier_unit;
    Lsu lsu;
    Core core;
    SmSample sample;
    bool has_run; /* in this sample */
    Cycle settled;

    SlotMask resident;
    SlotMask unscheduled; /* resident, and waiting for something whose time is not known */
    SlotMask warmed;      /* prefetched in this epoch */
    uint64_t ages[MAX_SLOTS], warps_started;
    unsigned next_subcore;
    Port warp_starts;

    uint64_t blocks_in_use; /* a bit for each */
    ResidentBlock *blocks[MAX_BLOCKS];
    Fifo arrivals, finished;
    GPtrArray *kernels;
    WarpSlot slots[MAX_SLOTS]; /* last, since only some are prefetched */
};

static inline unsigned slot_number(const Sm *sm, const WarpSlot *slot)
{
    return (unsigned)(slot - sm->slots);
}

static inline SlotMask slot_bit(const Sm *sm, const WarpSlot *slot)
{
    return (SlotMask)1 << slot_number(sm, slot);
}

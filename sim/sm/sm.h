/* sm.h: the timing of one streaming multiprocessor.
 *
 * Each sub-core issues at most one instruction a cycle, in order, from a warp whose operands are
 * ready and whose pipeline is free. In every cycle, every resident warp either issues or is stalled
 * for one named reason. Nothing is done for a warp while it waits: it has a wake-up in a calendar,
 * and its stall is charged as one span when it ends.
 *
 * While sm_run runs, an SM touches nothing that another does, so each can be on its own thread.
 */
#pragma once

#include "sim/exec/memory/journal.h"
#include "sim/memory/network/interconnect.h"
#include "sim/memory/network/port.h"
#include "sim/sm/instruction.h"
#include "sim/stats/sample.h"

typedef struct sm Sm;

/* A launch, as its SMs see it. */
typedef struct launch_info {
    const Grid *grid;
    const TimedKernel *timed;
    LaunchCounters *counters;
    uint64_t code_address; /* physical */
    bool is_cold;          /* no SM has its code yet */
    bool is_flushed;       /* the TLBs are to be emptied too */
} LaunchInfo;

/* One task's stay on one SM. */
typedef struct resident_kernel {
    LaunchInfo *info;
    LaunchCounters *counters; /* the task's */
    Counts *rows;             /* of `counters`, for the thread that is running the SM */
    uint32_t blocks;          /* resident */
    Cycle since;              /* when it last went from none to some */
    Cycle active_cycles;      /* with a block resident, before that */
    uint32_t fetched;         /* the instructions of a cold task that have been asked for */
    Port fetch;
    bool reads_code;       /* through L2, on behalf of all SMs */
    bool has_started;      /* a block */
    bool has_run;          /* since `executions` was last taken */
    uint64_t executions[]; /* for each op, by threads */
} ResidentKernel;

typedef struct finished_block {
    LaunchInfo *info;
    Cycle time;
} FinishedBlock;

bool sm_check_config(const Config *config, GError **error);

/* `alarm` is where its next event is kept. */
Sm *sm_new(unsigned id, Machine *machine, const Interconnect *interconnect, Cycle *event_time);
void sm_free(Sm *sm);

/* Has a block start at `time`, no earlier than the last. The caller has checked that it fits, with
 * `carveout` bytes of L1's storage given to shared memory. */
void sm_admit(Sm *sm, LaunchInfo *info, uint64_t block, uint32_t carveout, Cycle time);

/* Runs every cycle before `until`, or up to a fault. Returns how many instructions it issued. */
uint64_t sm_run(Sm *sm, unsigned worker, Cycle until);

/* Where its journal, its fault and its warning are. */
Core *sm_core(Sm *sm);

/* Takes the earliest block that has finished. */
bool sm_take_finished(Sm *sm, FinishedBlock *block);

/* Charges its warps' stalls up to `now`. That is quickest straight after it has run so far. */
void sm_settle(Sm *sm, Cycle now);

/* Its figures up to `now`, but for the lines; NULL if there are none. They stand until
 * sm_start_sample. */
SmSample *sm_sample(Sm *sm, Cycle now);
void sm_start_sample(Sm *sm);

/* Its Tenants. The caller may take their executions. */
const GPtrArray *sm_resident_kernels(const Sm *sm);

/* Forgets a task that is over, and returns the cycles for which it had blocks here. */
Cycle sm_remove_launch(Sm *sm, const LaunchInfo *info, Cycle now);

/* Whether all its warps are at barriers or spinning (see spin.h), and no block is about to start.
 */
bool sm_is_waiting(const Sm *sm, Cycle since);

/* Appends where the warps of at most `blocks` resident blocks are, and returns how many it did. */
unsigned sm_describe(const Sm *sm, unsigned blocks, GString *text);

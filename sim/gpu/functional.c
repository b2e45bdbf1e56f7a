/* functional.c: each warp runs for a long quantum, and instructions are counted once for each
 * batch of ops (see code.h). */
#include "sim/gpu/functional.h"

#include "sim/exec/block.h"
#include "sim/exec/diagnose.h"
#include "sim/exec/simt.h"
#include "sim/exec/spin.h"

enum {
    QUANTUM_POLLS = 64,        /* a warp's quantum ends after this many steps that poll */
    QUANTUM_BATCHES = 1 << 14, /* or this many batches */
    SLICE_BATCHES = 1 << 18,
    CYCLES_PER_OP = 8, /* about what a warp's instruction takes among others */
    LANE_BINS = COUNT_LANES_29_32 - COUNT_LANES_1_4 + 1,
};

/* How often the batch that starts at one op has been executed. */
typedef struct run_count {
    uint64_t threads, divergences;
    uint64_t by_lanes[LANE_BINS], merges[LANE_BINS];
} RunCount;

struct functional_run {
    GpuLaunch *launch;
    Core core;
    RunCount *runs;
    GQueue running, spare; /* blocks */
    uint64_t most_blocks;
    uint32_t sm_count;
    Cycle start;
    uint64_t warp_cycles, warps; /* the clock is the first divided by the second */
    uint64_t batches;
    bool admits_block;
};

FunctionalRun *functional_new(GpuLaunch *launch, Machine *machine, const Config *config,
                              Checker *checker)
{
    FunctionalRun *functional = g_new(FunctionalRun, 1);
    uint64_t most_blocks = (uint64_t)launch->occupancy.blocks_per_sm * config->sm_count;
    *functional = (FunctionalRun){
        .launch = launch,
        .core = {.machine = machine,
                 .monitor = checker ? checker_start_launch(checker) : NULL,
                 .clock = launch->dispatch_from},
        .runs = g_new0(RunCount, launch->info.counters->op_count),
        .most_blocks = MAX(1, most_blocks),
        .sm_count = config->sm_count,
        .start = launch->dispatch_from,
    };
    functional->warps = MIN(functional->most_blocks, launch->blocks) * launch->occupancy.warps;
    return functional;
}

typedef struct running_block {
    Block block;
    uint32_t sm; /* the number that its %smid reads */
} RunningBlock;

static void free_block(void *running)
{
    block_clear(&((RunningBlock *)running)->block);
    g_free(running);
}

void functional_free(FunctionalRun *functional)
{
    g_queue_clear_full(&functional->running, free_block);
    g_queue_clear_full(&functional->spare, free_block);
    g_clear_pointer(&functional->core.monitor, check_end_launch);
    g_clear_error(&functional->core.fault);
    g_free(functional->core.warning);
    g_free(functional->runs);
    g_free(functional);
}

Core *functional_core(FunctionalRun *functional)
{
    return &functional->core;
}

static void spend(FunctionalRun *functional, uint64_t warp_cycles)
{
    functional->warp_cycles += warp_cycles;
    functional->core.clock = functional->start + functional->warp_cycles / functional->warps;
}

/* Runs a warp until it cannot go on, or its quantum is over. */
static void run_quantum(FunctionalRun *functional, Warp *warp)
{
    const Machine *machine = functional->core.machine;
    Monitor *monitor = functional->core.monitor;
    uint32_t last_poll = warp->polls + QUANTUM_POLLS, batches = 0;
    uint64_t cycles = 0;
    Effect effect;
    do {
        uint32_t pc = warp->pc;
        unsigned lanes = lane_count(warp->active);
        const Step *last = warp_advance(warp, &effect);
        if (G_UNLIKELY(monitor))
            check_step(monitor, warp, last, &effect);
        RunCount *run = &functional->runs[pc];
        run->threads += lanes;
        run->by_lanes[(lanes - 1) / 4]++;
        run->merges[(lanes - 1) / 4] += effect.reconverged;
        run->divergences += effect.diverged;
        cycles += (last->index - pc + 1) * CYCLES_PER_OP;
        if (last->polls) {
            spend(functional, cycles + (uint64_t)effect.nanoseconds * machine->clock_mhz / 1000);
            cycles = 0;
        }
    } while (++batches < QUANTUM_BATCHES && warp->state == WARP_RUNNING &&
             warp->polls != last_poll && effect.kind != EFFECT_FAULT);
    spend(functional, cycles);
    functional->batches += batches;
}

/* Runs a block until it ends, or seems to be waiting. */
static void run_block(FunctionalRun *functional, RunningBlock *running)
{
    Block *block = &running->block;
    uint64_t last_batch = functional->batches + SLICE_BATCHES;
    uint32_t polls = 0, warps = block->grid->warps_per_block;
    functional->core.id = running->sm;
    while (block->live_warps && polls < QUANTUM_POLLS && functional->batches < last_batch) {
        bool any_ran = false;
        for (uint32_t i = 0; i < warps && !functional->core.fault; i++) {
            Warp *warp = block->warps[i];
            if (warp->state == WARP_RUNNING) {
                uint32_t before = warp->polls;
                run_quantum(functional, warp);
                polls += warp->polls - before;
                any_ran = true;
            }
        }
        if (functional->core.fault)
            return;
        if (!any_ran) {
            g_autoptr(GString) text = g_string_new("deadlock: no warp of a block can go on");
            describe_block(block, text);
            diagnose_plainly(block->warps[0], NULL, FAULT_DEADLOCK, text->str);
            return;
        }
    }
}

static RunningBlock *start_block(FunctionalRun *functional)
{
    GpuLaunch *launch = functional->launch;
    RunningBlock *running = g_queue_pop_head(&functional->spare);
    if (!running)
        running = g_new0(RunningBlock, 1);
    running->sm = (uint32_t)(launch->blocks_started % functional->sm_count);
    block_start(&running->block, launch->info.grid, &functional->core, launch->blocks_started++,
                launch->executions);
    for (uint32_t i = 0; i < launch->info.grid->warps_per_block; i++)
        running->block.warps[i]->slot = (uint8_t)i;
    if (functional->core.monitor)
        check_start_block(functional->core.monitor, &running->block);
    return running;
}

static bool can_start_block(const FunctionalRun *functional)
{
    return functional->launch->blocks_started < functional->launch->blocks &&
           functional->running.length < functional->most_blocks;
}

void functional_run(FunctionalRun *functional)
{
    GpuLaunch *launch = functional->launch;
    uint64_t last_batch = functional->batches + SLICE_BATCHES;
    while (launch->blocks_done < launch->blocks && functional->batches < last_batch &&
           !functional->core.fault) {
        bool starts = can_start_block(functional) &&
                      (functional->running.length == 0 || functional->admits_block);
        RunningBlock *running =
            starts ? start_block(functional) : g_queue_pop_head(&functional->running);
        run_block(functional, running);
        if (running->block.live_warps == 0) {
            launch->blocks_done++;
            g_queue_push_head(&functional->spare, running);
        } else {
            g_queue_push_tail(&functional->running, running);
        }
        /* A block that has run twice without ending may be waiting for one that has not started. */
        functional->admits_block = !starts && running->block.live_warps;
    }
}

void functional_settle(FunctionalRun *functional)
{
    GpuLaunch *launch = functional->launch;
    const Code *code = launch->prepared->code;
    Counts *rows = launch->info.counters->shards[0].rows;
    for (uint32_t pc = 0; pc < code->kernel->op_count; pc++) {
        RunCount *run = &functional->runs[pc];
        for (uint32_t op = pc; run->threads; op++) {
            if (code->kernel->ops[op].unit != UNIT_NONE) {
                launch->executions[op] += run->threads;
                rows[op].of[COUNT_THREAD_INSTRUCTIONS] += run->threads;
                for (unsigned bin = 0; bin < LANE_BINS; bin++) {
                    rows[op].of[COUNT_WARP_INSTRUCTIONS] += run->by_lanes[bin];
                    rows[op].of[COUNT_LANES_1_4 + bin] += run->by_lanes[bin];
                }
            }
            if (code_ends_batch(code, op)) {
                rows[op].of[COUNT_DIVERGENT_BRANCHES] += run->divergences;
                for (unsigned bin = 0; bin < LANE_BINS; bin++) {
                    rows[op].of[COUNT_WARP_INSTRUCTIONS] += run->merges[bin];
                    rows[op].of[COUNT_LANES_1_4 + bin] += run->merges[bin];
                }
                *run = (RunCount){0};
            }
        }
    }
}

bool functional_is_waiting(const FunctionalRun *functional, Cycle since)
{
    for (const GList *link = functional->running.head; link; link = link->next)
        if (!block_is_waiting(&((const RunningBlock *)link->data)->block, since))
            return false;
    return !can_start_block(functional);
}

unsigned functional_describe(const FunctionalRun *functional, unsigned blocks, GString *text)
{
    unsigned described = 0;
    for (const GList *link = functional->running.head; link && described < blocks;
         link = link->next) {
        describe_block(&((const RunningBlock *)link->data)->block, text);
        described++;
    }
    return described;
}

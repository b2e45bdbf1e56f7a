/* checker.h: --check, which finds a program's mistakes as it runs. docs/checking.md lists them.
 *
 * It follows functional simulation, where one host thread runs every warp and each access takes
 * effect at once. It changes no result.
 */
#pragma once

#include "sim/check/problems.h"

typedef struct checker {
    AddressSpace *space;
    Problems problems;
} Checker;

/* Make it before anything is allocated. `handler` gets the text of each new problem. */
Checker *checker_new(AddressSpace *space, ProblemHandler *handler, void *user);
void checker_free(Checker *checker);

/* The monitor for the core that runs a launch. The functions below take no other. */
Monitor *checker_start_launch(Checker *checker);
void check_end_launch(Monitor *monitor);

/* Call the first after block_start, and the second after each warp_advance. */
void check_start_block(Monitor *monitor, const Block *block);
void check_step(Monitor *monitor, const Warp *warp, const Step *step, const Effect *effect);

/* The cluster's barrier has let these warps of the block go on, a bit for each. */
void check_cluster_release(Monitor *monitor, const Block *block, uint32_t released);

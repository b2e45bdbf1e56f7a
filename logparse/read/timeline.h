/* timeline.h: when each sample was taken, and which launches a log went through.
 *
 * warpsim's log gives each sample's cycle. GPGPU-Sim's gives only the cycles since a launch, at
 * multiples of the interval, and nothing when a kernel ends: a launch shows as a stretch of rising
 * counts, and is known only to the interval. Where other files tell the true launches, they are
 * matched to the stretches by the number of instructions that came before them.
 */
#pragma once

#include "logparse/model/run.h"

/* A launch as GPGPU-Sim's printed statistics tell it. NAN where they do not. */
typedef struct known_launch {
    char *symbol;
    double start_cycle, cycles;
    double instructions_before, instructions;
} KnownLaunch;

/* Marks the samples that follow a launch. If the log has times of its own, gives the samples those
 * and returns true. */
bool timeline_read_times(Run *run);

/* Adds a launch for each stretch of samples that have their own times. */
void timeline_add_timed_launches(Run *run);

/* Adds the launches of a GPGPU-Sim log, and gives its samples their times. `known` holds some or
 * all of its launches in order; if they contradict the log, they are ignored and this is false. */
bool timeline_add_launches(Run *run, const GArray *known);

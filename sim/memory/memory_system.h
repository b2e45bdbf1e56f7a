/* memory_system.h: whatever lies beyond the SMs' ports: our own hierarchy, or another simulator's.
 *
 * SMs post requests to the request mailboxes of `fabric`, and each must get one answer, posted to
 * its SM. A memory system is made of units that share nothing within a phase. It points the alarm
 * of each of its mailboxes at the entry of `alarms` for the unit that reads it.
 */
#pragma once

#include "sim/memory/network/interconnect.h"
#include "sim/stats/sample.h"

typedef struct memory_system MemorySystem;

struct memory_system {
    Interconnect interconnect;
    unsigned unit_count;
    Cycle *event_times; /* the time of each unit's next event, or NEVER */
    Cycle reply_time;   /* the least from a unit's event to an answer's arrival at its SM */
    Cycle lookahead;    /* the least that a message takes between two units: the longest phase */
    bool keeps_time;    /* false if answers come when they will, so that silence is no deadlock */

    /* Runs a unit's events before `until`, on host thread `worker`, and sets its alarm. */
    void (*run_unit)(MemorySystem *memory, unsigned unit, unsigned worker, Cycle until);
    void (*free)(MemorySystem *memory);

    /* The rest may be NULL. */

    /* Leaves as much of the end of this device memory in the caches as a copy through them would.
     */
    void (*preload)(MemorySystem *memory, uint64_t physical, uint64_t size);
    void (*flush)(MemorySystem *memory);
    /* Fills in the slices and channels of a sample; they stand until start_sample. */
    void (*sample)(MemorySystem *memory, Sample *sample);
    void (*start_sample)(MemorySystem *memory);
};

typedef MemorySystem *MemoryMaker(const Config *config, unsigned workers, void *user);

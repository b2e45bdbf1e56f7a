/* global_shadow.h: find reads of device memory that was never set.
 *
 * The address space keeps a bit for each unset byte. Managed and host memory are always taken as
 * set, since the host writes them unseen.
 */
#pragma once

#include "sim/check/problems.h"

/* These are for a part in global memory. */
void global_shadow_read(LaunchProblems *problems, const Warp *warp, const Step *step,
                        const Footprint *part);
void global_shadow_write(const AddressSpace *space, const Footprint *part);

/* The rest take the host's pointers, which may be outside every allocation. */
void global_shadow_read_range(LaunchProblems *problems, const Warp *warp, const Step *step,
                              const void *memory, uint64_t size);
void global_shadow_set_range(const AddressSpace *space, const void *memory, uint64_t size);

/* A copy within device memory keeps unset bytes unset. One that shows them to the host is reported.
 * `site` is the call that asked for it. */
void global_shadow_copy(Problems *problems, const AddressSpace *space, const void *to,
                        const void *from, uint64_t size, const CallSite *site);

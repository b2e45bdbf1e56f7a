/* traffic.h: allocations.csv.gz, which has each launch's traffic by allocation.
 *
 * Nearly every instruction uses one allocation, so an allocation's figures are the sums of those of
 * its instructions, and a request need not carry its allocation. The figures of an instruction that
 * uses several are divided by its accesses to each.
 */
#pragma once

#include "sim/gpu/launch.h"

void traffic_record_header(Recorder *recorder);

/* `ops` has the details of each op. */
void traffic_record(const GpuLaunch *launch, const Details *ops, const AddressSpace *memory,
                    Recorder *recorder);

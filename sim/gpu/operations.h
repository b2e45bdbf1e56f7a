/* operations.h: operations.csv.gz, which has each machine instruction that ran with timing. */
#pragma once

#include "sim/gpu/launch.h"

typedef struct operation_table OperationTable;

OperationTable *operations_new(void);
void operations_free(OperationTable *table);

/* Adds a launch to its kernel's sums. `ops` has the details of each op. */
void operations_add(OperationTable *table, const GpuLaunch *launch, const Details *ops);

/* Keeps the kernel's sums, but lets another kernel have its address. */
void operations_forget(OperationTable *table, const Kernel *kernel);

/* Writes the file, with the kernels in the order in which their first launches ended. */
void operations_record(const OperationTable *table, Recorder *recorder);

/* bulk_copy.h: the copies of the tensor memory accelerator (TMA): cp.async.bulk in all its forms.
 *
 * The instruction checks a copy and posts it as a message. A copy from shared memory reads its data
 * at once. A load reads global memory and writes its tile only when it is delivered, so a kernel
 * that does not wait for it sees the old bytes, as on hardware.
 */
#pragma once

#include "sim/exec/async/tensor_box.h"
#include "sim/exec/memory/message.h"

/* A BoxStretch whose address has been checked. */
typedef struct bulk_span {
    uint8_t *memory;
    uint64_t physical;
    uint32_t offset, size;
    bool host_can_write;
} BulkSpan;

/* What a reduction does to each element of its destination. */
typedef struct bulk_reduction {
    AtomicFn *function; /* NULL in a plain copy */
    uint32_t element_bytes;
} BulkReduction;

/* A message of the kind MESSAGE_BULK_COPY, or MESSAGE_BULK_DATA, which has no spans. */
typedef struct bulk_copy {
    Message message;
    SharedTile tile;
    uint32_t mbarrier;
    uint32_t ranks;       /* of the blocks that get the data, a bit for each */
    uint64_t map_address; /* of its tensor map, or 0 */
    BulkReduction reduction;
    bool fills_nan, rounds_to_tf32;
    uint8_t *data; /* NULL in a prefetch */
    uint32_t span_count;
    BulkSpan spans[];
} BulkCopy;

ActionFn act_bulk_copy, act_bulk_commit, act_bulk_wait;

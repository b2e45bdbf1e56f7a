/* proxy.h: stands in for the GPU inside SST, when the GPU itself is in warpsim's process.
 *
 * It speaks SST's side of the protocol in wire.h: it passes each of the GPU's requests to balar in
 * its cycle, and sends balar's answers back.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct balar_proxy BalarProxy;

/* NULL unless warpsim started this process. */
BalarProxy *proxy_open(unsigned cores);

/* Starts a cycle. Once the GPU is done, it asks SST to end, and returns false. */
bool proxy_tick(BalarProxy *proxy);

void proxy_answer(BalarProxy *proxy, uint64_t token);

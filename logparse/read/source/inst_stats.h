/* inst_stats.h: read GPGPU-Sim's gpgpu_inst_stats.txt.
 *
 *     kernel line : count latency ...
 *     bfs.sm_70.ptx 30 : 131072 3284704 ...
 *
 * Counters keep the header's names, but `count` becomes `thread_instructions`. The file names no
 * kernel, and does not tell loads from stores; the PTX does.
 */
#pragma once

#include "logparse/base/error.h"
#include "logparse/model/line_stats.h"

/* Whether `text` has the header of such a file. */
bool inst_stats_recognize(const char *text);

/* `path` is for error messages. */
LineStats *inst_stats_parse(const char *path, const char *text, GError **error);

/* Adds the counters of access_counters.def. `instructions` holds each record's PTX text. If
 * `transaction_bytes` is NAN, a transaction is taken to be a sector. */
void inst_stats_split_accesses(LineStats *stats, const char *const *instructions,
                               double transaction_bytes);

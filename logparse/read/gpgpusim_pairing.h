/* gpgpusim_pairing.h: choose, of the outputs in a folder, the one that belongs to its run.
 *
 * Users keep the outputs of many runs in one folder, but each run overwrites the statistics by
 * line. The right output agrees with the log's launches, and with the instructions in those
 * statistics.
 */
#pragma once

#include "logparse/read/gpgpusim_output.h"

/* The best of `outputs`, or NULL. With `warns`, it warns of an output that is
 * passed over though it may be the right one, and of a best one that does not fit. It leaves the
 * run with whatever launches it tried last. */
const GpgpusimOutput *gpgpusim_pair_output(Run *run, const GPtrArray *outputs, bool warns);

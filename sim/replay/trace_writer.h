/* trace_writer.h: writes a recording as balar's trace, if that format can express all that the
 * program did. */
#pragma once

#include "sim/replay/recording.h"

/* Fills a folder that is new or empty with the trace, its data files and the kernels. Where the
 * recording does not fit, the error names the first thing that does not, and nothing is written.
 * With a NULL `folder`, it only checks. */
bool trace_write(Recording *recording, const char *folder, GError **error);

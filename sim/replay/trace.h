/* trace.h: reads cuda_calls.trace, the list of CUDA calls that SST's balar replays.
 *
 * Each line is a label, a colon, and `key: value` pairs between commas. docs/replay.md has the
 * rest. Unlike balar, this reads on past blank lines and `free`, and refuses a line that it does
 * not know. Errors read "NAME:LINE: cause".
 */
#pragma once

#include "sim/base/bits.h"
#include "sim/isa/dim3.h"

#include <glib.h>
#include <stdbool.h>

#define TRACE_FILE "cuda_calls.trace"
#define TRACE_PROGRAM "program.fatbin" /* beside a trace that warpsim wrote */

typedef enum { TRACE_ALLOCATE, TRACE_FREE, TRACE_UPLOAD, TRACE_DOWNLOAD, TRACE_LAUNCH } TraceKind;

typedef struct trace_argument {
    uint32_t offset, size;
    unsigned buffer; /* the buffer whose address is passed, or 0 */
    uint64_t bits;   /* its value otherwise */
} TraceArgument;

typedef struct trace_call {
    TraceKind kind;
    unsigned line;
    /* Numbered from 1. It is allocated at this call, and large enough for a copy. */
    unsigned buffer;
    uint64_t size;
    char *data_file; /* NULL for a download that is not checked */
    char *symbol;
    Dim3 grid, block;
    uint32_t shared_bytes;
    GArray *arguments; /* of TraceArgument */
} TraceCall;

typedef struct trace {
    char *name, *folder;
    GArray *calls; /* of TraceCall */
    unsigned buffer_count;
} Trace;

/* Reads the file, and checks that its data files are beside it and have the right sizes. */
Trace *trace_open(const char *path, GError **error);

/* Reads only the text, whose lines end in "\n". `name` is the path that it came from. */
Trace *trace_parse(const char *text, const char *name, GError **error);

void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* A copy's data. The caller adds the trace's name and line to an error. */
GBytes *trace_data(const Trace *trace, const TraceCall *call, GError **error);

/* Where balar puts an argument of this size, after those that end at `end`. */
static inline uint32_t trace_offset(uint32_t end, uint32_t size)
{
    return round_up(end, size);
}

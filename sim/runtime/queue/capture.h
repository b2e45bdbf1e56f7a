/* capture.h: turning what is queued in streams into a graph.
 *
 * A capture begins in one stream. Others join it by waiting for an event that was recorded in it,
 * and must have been waited for in turn by the time that it ends. A call that breaks the rules
 * fails, and spoils the capture.
 */
#pragma once

#include "sim/runtime/queue/graph.h"

/* As cudaStreamCaptureStatus. */
typedef enum { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALIDATED } CaptureState;

typedef struct capture {
    uint64_t id;
    Graph *graph;
    bool owns_graph; /* else the program gave it */
    CaptureMode mode;
    const HostThread *thread;
    bool invalidated;
    GPtrArray *branches; /* the first is where it began */
} Capture;

/* A stream's part in a capture. */
typedef struct capture_branch {
    Capture *capture;        /* or NULL */
    GPtrArray *dependencies; /* the nodes that its next work will follow */
    bool blocking;           /* the stream synchronises with the legacy default stream */
} CaptureBranch;

/* Captures into `graph` after `before`, or into a new graph if that is NULL. */
Status capture_begin(Context *context, CaptureBranch *branch, CaptureMode mode, Graph *graph,
                     Node *const *dependencies, size_t count);
Status capture_end(Context *context, CaptureBranch *branch, Graph **graph);

/* For a stream that is being destroyed. */
void capture_leave(Context *context, CaptureBranch *branch);

Status capture_add(CaptureBranch *branch, const Work *work);

/* Makes the strand's next work follow these nodes too, or only these. */
Status capture_update_dependencies(CaptureBranch *branch, Node *const *nodes, size_t count,
                                   bool replace);

/* The same for nodes of any capture, which the strand joins if it is in none. */
Status capture_join(CaptureBranch *branch, Capture *capture, const GPtrArray *nodes);

/* The capture under way with this id, or NULL. */
Capture *capture_find(const Context *context, uint64_t id);

CaptureState capture_state(const CaptureBranch *branch);

/* Spoils the capture, and returns `status`. */
Status capture_invalidate(Capture *capture, Status status);

/* Whether a blocking stream is capturing, which rules out any use of the legacy default stream. */
bool capture_blocks_legacy(const Context *context, bool invalidate);

/* Checks for a call that waits for the whole device, and for one that CUDA holds to be unsafe, such
 * as cudaMalloc, which the capture modes can allow. */
Status capture_check_synchronize(const Context *context);
Status capture_check_unsafe(Context *context);

/* capture.h: stream capture, which turns the work that is given to streams into a graph.
 *
 * A capture begins in one stream, its origin. Other streams join it by waiting for an event that
 * was recorded in it, and the origin must have waited for them in turn by the time that it ends. A
 * call that breaks the rules fails, and invalidates the capture.
 */
#pragma once

#include "sim/runtime/queue/graph.h"

/* As cudaStreamCaptureStatus. */
typedef enum { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALIDATED } CaptureState;

typedef struct capture {
    uint64_t id;
    Graph *graph;
    bool owns_graph; /* false if the program supplied the graph */
    CaptureMode mode;
    const HostThread *thread;
    bool invalidated;
    GPtrArray *branches; /* the first is the origin stream's */
} Capture;

/* One stream's part in a capture: the branch of the graph that its work extends. */
typedef struct capture_branch {
    Capture *capture;        /* or NULL */
    GPtrArray *dependencies; /* the nodes that the stream's next work will depend on */
    bool blocking;           /* the stream synchronises with the legacy default stream */
} CaptureBranch;

/* Captures into `graph`, after the nodes in `dependencies`; or into a new graph if `graph` is
 * NULL. */
Status capture_begin(Context *context, CaptureBranch *branch, CaptureMode mode, Graph *graph,
                     Node *const *dependencies, size_t count);
Status capture_end(Context *context, CaptureBranch *branch, Graph **graph);

/* Takes a stream that is being destroyed out of its capture. If it is the origin, the capture
 * ends. */
void capture_leave(Context *context, CaptureBranch *branch);

Status capture_add(CaptureBranch *branch, const Work *work);

/* Adds nodes to the branch's dependencies, or replaces those. */
Status capture_update_dependencies(CaptureBranch *branch, Node *const *nodes, size_t count,
                                   bool replace);

/* Adds nodes of `capture` to the branch's dependencies. A branch that is in no capture joins it. */
Status capture_join(CaptureBranch *branch, Capture *capture, const GPtrArray *nodes);

/* The capture in progress that has this id, or NULL. */
Capture *capture_find(const Context *context, uint64_t id);

CaptureState capture_state(const CaptureBranch *branch);

/* Invalidates the capture, and returns `status`. */
Status capture_invalidate(Capture *capture, Status status);

/* Whether a blocking stream is capturing, which rules out any use of the legacy default stream.
 * With `invalidate`, such captures are invalidated too. */
bool capture_blocks_legacy(const Context *context, bool invalidate);

/* These invalidate the captures that forbid a call, and fail if there are any. Every capture
 * forbids synchronising the device. Whether it forbids a call that CUDA deems unsafe, such as
 * cudaMalloc, depends on the capture modes. */
Status capture_check_synchronize(const Context *context);
Status capture_check_unsafe(Context *context);

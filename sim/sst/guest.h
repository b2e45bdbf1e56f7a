/* guest.h: a GPU whose clock and memory system are a host simulator's.
 *
 * This is what the embedding interface and balar's have in common. No call waits: work is queued,
 * time passes only in guest_tick, and the host hears of the end of work through notices.
 */
#pragma once

#include "sim/runtime/queue/stream.h"
#include "sim/sst/foreign_memory.h"

typedef struct guest {
    Settings *settings;
    Context *context; /* always locked */
    ForeignLink link;
    GHashTable *files; /* the Modules of each file that is loaded, by its path */
    bool names_run;    /* after the first file */
    GQueue notices;
    bool has_news; /* a notice may be due */
} Guest;

/* Takes over the settings, whose config foreign_memory_adapt has had. With `names_run`, the first
 * file that is loaded replaces their command and folder. A guest lasts as long as the process. */
Guest *guest_new(Settings *settings, bool names_run,
                 bool (*send)(void *user, const WarpsimRequest *request), void *user,
                 GError **error);

/* Says what went wrong, and marks the run as failed. Returns `status`. */
Status guest_complain(Guest *guest, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These load `file` unless it is loaded. They complain of what they cannot find. */
Status guest_load(Guest *guest, const char *file);
Status guest_function(Guest *guest, const char *file, const char *symbol, Function **function);
Status guest_variable(Guest *guest, const char *file, const char *symbol,
                      const Variable **variable);

/* Starts the run and its clock, unless that is done. Work that is queued directly needs this. */
Status guest_open_device(Guest *guest);

/* The device address; 0 for no bytes, or after a complaint. */
uint64_t guest_allocate(Guest *guest, size_t size);

/* Each queues work, or complains. A free follows all work that is queued. */
Status guest_free(Guest *guest, void *pointer);
Status guest_launch(Guest *guest, Stream *stream, Launch launch, void *const *arguments);
Status guest_copy(Guest *guest, Stream *stream, void *to, const void *from, size_t size,
                  Direction direction);
Status guest_fill(Guest *guest, Stream *stream, void *to, uint8_t value, size_t size);

/* The last task of a stream; NULL if it has none, or is no stream. */
Task *guest_last_task(const Guest *guest, Stream *stream);

typedef void NoticeFn(void *data);

/* Has a later tick call `function` with a copy of the `size` bytes at `data`, once `task` is done,
 * or at once if that is NULL. Notices that are due together keep their order. */
void guest_notify(Guest *guest, Task *task, NoticeFn *function, const void *data, size_t size);

/* The task that the latest notice is waiting for, or NULL. */
Task *guest_last_awaited(Guest *guest);

bool guest_is_idle(const Guest *guest);

/* Runs one cycle, offers the host its requests, and gives the notices that are due. */
void guest_tick(Guest *guest);

/* A token that the host was never given, or has given back, stops the context. */
bool guest_answer(Guest *guest, uint64_t token);

/* Completes the run. If a kernel is still running, the run fails with `unfinished` as its cause. */
void guest_finish(Guest *guest, const char *unfinished);

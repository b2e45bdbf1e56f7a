/* guest.c: a context that the host steps, a cycle at a time. */
#include "sim/sst/guest.h"

#include "sim/base/error.h"
#include "sim/runtime/allocator.h"
#include "sim/runtime/loader/executable.h"
#include "sim/runtime/process/standalone.h"
#include "sim/runtime/runtime.h"

#include <inttypes.h>

typedef struct notice {
    Task *task;
    NoticeFn *function;
    void *data;
} Notice;

Guest *guest_new(Settings *settings, bool names_run,
                 bool (*send)(void *user, const WarpsimRequest *request), void *user,
                 GError **error)
{
    Context *context = runtime_start(settings, error);
    if (!context) {
        settings_free(settings);
        return NULL;
    }
    Guest *guest = g_new(Guest, 1);
    *guest = (Guest){
        .settings = settings,
        .context = context,
        .link = {.send = send, .user = user},
        .files = g_hash_table_new(g_str_hash, g_str_equal),
        .names_run = names_run,
    };
    context->make_memory = foreign_memory_new;
    context->memory_user = &guest->link;
    context->never_waits = true;
    context_lock(context);
    return guest;
}

Status guest_complain(Guest *guest, Status status, const char *format, ...)
{
    Context *context = guest->context;
    if (context->sticky != STATUS_OK) /* whose cause has been told */
        return status;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    console_say("%s", cause);
    if (!context->first_failure)
        context->first_failure = g_steal_pointer(&cause);
    return status;
}

/* ---- Code ---- */

Status guest_load(Guest *guest, const char *file)
{
    Context *context = guest->context;
    if (g_hash_table_contains(guest->files, file))
        return STATUS_OK;
    GError *error = NULL;
    g_autoptr(GPtrArray) codes =
        executable_device_code(file, context->config->compute_capability, &error);
    if (!codes)
        return context_fail(context, error);
    if (guest->names_run && !context->gpu)
        settings_name_after(guest->settings, file);
    guest->names_run = false;

    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    while (codes->len) {
        Module *module;
        TRY(module_load(context, g_ptr_array_steal_index(codes, 0), file, &module));
        g_ptr_array_add(modules, module);
    }
    g_hash_table_insert(guest->files, g_strdup(file), g_steal_pointer(&modules));
    return STATUS_OK;
}

Status guest_function(Guest *guest, const char *file, const char *symbol, Function **function)
{
    TRY(guest_load(guest, file));
    const GPtrArray *modules = g_hash_table_lookup(guest->files, file);
    for (unsigned i = 0; i < modules->len; i++)
        if (module_function(modules->pdata[i], symbol, function) == STATUS_OK)
            return function_prepare(*function);
    return guest_complain(guest, STATUS_INVALID_DEVICE_FUNCTION,
                          "%s: its PTX has no kernel with the mangled name %s", file, symbol);
}

Status guest_variable(Guest *guest, const char *file, const char *symbol, const Variable **variable)
{
    TRY(guest_load(guest, file));
    const GPtrArray *modules = g_hash_table_lookup(guest->files, file);
    for (unsigned i = 0; i < modules->len; i++) {
        *variable = module_variable(modules->pdata[i], symbol);
        if (*variable)
            return STATUS_OK;
    }
    return guest_complain(guest, STATUS_INVALID_SYMBOL, "%s: its PTX has no variable %s", file,
                          symbol);
}

/* ---- Work ---- */

/* The device's own clock stands still while it has no work. */
static void catch_up(Guest *guest)
{
    void *finished;
    if (timeline_pending(guest->context->timeline) > 0)
        return;
    gpu_run(guest->context->gpu, guest->link.cycle, &finished, NULL);
    timeline_drain(guest->context->timeline); /* which takes that time for the program's own */
}

Status guest_open_device(Guest *guest)
{
    Context *context = guest->context;
    if (context->sticky == STATUS_OK && !context->gpu && context_open_device(context))
        catch_up(guest);
    return context->sticky;
}

static Status submit(Guest *guest, Stream *stream, const Work *work)
{
    TRY(guest_open_device(guest));
    return stream_submit(guest->context, stream, work);
}

static const char *words(Status status)
{
    return status_strings(status).text;
}

uint64_t guest_allocate(Guest *guest, size_t size)
{
    void *pointer = NULL;
    Status status = memory_allocate(guest->context, MEMORY_DEVICE, size, 0, &pointer);
    if (status != STATUS_OK)
        guest_complain(guest, status, "an allocation of %zu bytes was refused: %s", size,
                       words(status));
    return (uintptr_t)pointer;
}

Status guest_free(Guest *guest, void *pointer)
{
    Status status = guest_open_device(guest);
    if (status == STATUS_OK)
        status = memory_free_async(guest->context, pointer, NULL);
    if (status == STATUS_OK)
        return STATUS_OK;
    return guest_complain(guest, status, "a free of %p was refused: %s", pointer, words(status));
}

Status guest_launch(Guest *guest, Stream *stream, Launch launch, void *const *arguments)
{
    /* A host has no call by which to ask for more than the default. */
    if (launch.dynamic_shared_bytes <= INT_MAX)
        function_set(guest->context, launch.function, FUNCTION_MAX_DYNAMIC_SHARED,
                     (int)launch.dynamic_shared_bytes);
    g_auto(Work) work = NO_WORK;
    Status status = work_launch(guest->context, launch, arguments, NULL, &work);
    launch.function->max_dynamic_shared_bytes = -1;
    if (status == STATUS_OK)
        status = submit(guest, stream, &work);
    if (status == STATUS_OK)
        return STATUS_OK;
    return guest_complain(guest, status, "%s<<<(%u,%u,%u), (%u,%u,%u), %zu>>> was refused: %s",
                          launch.function->name, launch.grid.x, launch.grid.y, launch.grid.z,
                          launch.block.x, launch.block.y, launch.block.z,
                          launch.dynamic_shared_bytes, words(status));
}

Status guest_copy(Guest *guest, Stream *stream, void *to, const void *from, size_t size,
                  Direction direction)
{
    g_auto(Work) work = NO_WORK;
    Status status = work_transfer(guest->context, region_rows(to, size), region_rows(from, size),
                                  (Extent){size, 1, 1}, direction, &work);
    if (status == STATUS_OK)
        status = submit(guest, stream, &work);
    if (status == STATUS_OK)
        return STATUS_OK;
    return guest_complain(guest, status, "a copy of %zu bytes from %p to %p was refused: %s", size,
                          from, to, words(status));
}

Status guest_fill(Guest *guest, Stream *stream, void *to, uint8_t value, size_t size)
{
    g_auto(Work) work = NO_WORK;
    Status status =
        work_memset(guest->context, region_rows(to, size), (Extent){size, 1, 1}, value, 1, &work);
    if (status == STATUS_OK)
        status = submit(guest, stream, &work);
    if (status == STATUS_OK)
        return STATUS_OK;
    return guest_complain(guest, status, "a memset of %zu bytes at %p was refused: %s", size, to,
                          words(status));
}

Task *guest_last_task(const Guest *guest, Stream *stream)
{
    return stream_find(guest->context, stream, &stream) == STATUS_OK ? stream->last : NULL;
}

/* ---- Time ---- */

void guest_notify(Guest *guest, Task *task, NoticeFn *function, const void *data, size_t size)
{
    Notice notice = {task ? task_ref(task) : NULL, function, g_memdup2(data, size)};
    g_queue_push_tail(&guest->notices, g_memdup2(&notice, sizeof notice));
    guest->has_news = true;
}

Task *guest_last_awaited(Guest *guest)
{
    const Notice *notice = g_queue_peek_tail(&guest->notices);
    return notice ? notice->task : NULL;
}

bool guest_is_idle(const Guest *guest)
{
    return timeline_pending(guest->context->timeline) == 0 && guest->notices.length == 0;
}

/* Those that a notice's function adds wait for the next tick. */
static void give_notices(Guest *guest)
{
    guest->has_news = false;
    GList *link = guest->notices.head;
    for (unsigned left = guest->notices.length; left > 0; left--) {
        GList *next = link->next;
        Notice *notice = link->data;
        if (task_is_done(notice->task)) {
            g_queue_delete_link(&guest->notices, link);
            notice->function(notice->data);
            task_assign(&notice->task, NULL);
            g_free(notice->data);
            g_free(notice);
        }
        link = next;
    }
}

static void run_cycle(Guest *guest)
{
    Context *context = guest->context;
    unsigned pending = timeline_pending(context->timeline);
    guest->link.cycle++;
    while (!context->stop && timeline_step(context->timeline, guest->link.cycle))
        continue;
    guest->has_news |= timeline_pending(context->timeline) != pending;
    if (context->gpu && !context->stop)
        catch_up(guest);
}

void guest_tick(Guest *guest)
{
    run_cycle(guest);
    if (guest->context->stop)
        return;
    foreign_link_send(&guest->link);
    if (guest->has_news)
        give_notices(guest);
}

bool guest_answer(Guest *guest, uint64_t token)
{
    if (foreign_link_answer(&guest->link, token))
        return true;
    context_fail(guest->context,
                 g_error_new(RUNTIME_ERROR, RUNTIME_ERROR_INPUT,
                             "the host answered %#" PRIx64 ", which is no request in flight",
                             token));
    return false;
}

void guest_finish(Guest *guest, const char *unfinished)
{
    Context *context = guest->context;
    /* Copies need nothing of the host. The device notices this only while a kernel runs, and then
     * says where its warps are. */
    context->interrupted = true;
    bool was_stopped = context->stop;
    char *earlier = g_steal_pointer(&context->first_failure);
    timeline_drain(context->timeline);
    if (!was_stopped && g_error_matches(context->stop, KERNEL_FAULT, FAULT_INTERRUPTED)) {
        console_say("%s", unfinished);
        earlier = earlier ? earlier : g_strdup(unfinished);
    }
    if (earlier) {
        g_free(context->first_failure);
        context->first_failure = earlier;
    }
    runtime_finish(context);
}

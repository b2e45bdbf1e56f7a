/* hosted_gpu.c: a context that the host steps, a cycle at a time. */
#include "sim/sst/hosted_gpu.h"

#include "sim/base/error.h"
#include "sim/runtime/allocator.h"
#include "sim/runtime/loader/executable.h"
#include "sim/runtime/process/standalone.h"
#include "sim/runtime/runtime.h"

#include <inttypes.h>

typedef struct completion {
    Task *task;
    CompletionFn *function;
    void *data;
} Completion;

HostedGpu *hosted_new(Settings *settings, bool names_run,
                      bool (*send)(void *user, const WarpsimRequest *request), void *user,
                      GError **error)
{
    Context *context = runtime_start(settings, error);
    if (!context) {
        settings_free(settings);
        return NULL;
    }
    HostedGpu *hosted = g_new(HostedGpu, 1);
    *hosted = (HostedGpu){
        .settings = settings,
        .context = context,
        .link = {.send = send, .user = user},
        .files = g_hash_table_new(g_str_hash, g_str_equal),
        .names_run = names_run,
    };
    context->make_memory = external_memory_new;
    context->memory_user = &hosted->link;
    context->never_waits = true;
    context_lock(context);
    return hosted;
}

Status hosted_fail(HostedGpu *hosted, Status status, const char *format, ...)
{
    Context *context = hosted->context;
    if (context->sticky != STATUS_OK) /* its cause has been printed already */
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

Status hosted_load(HostedGpu *hosted, const char *file)
{
    Context *context = hosted->context;
    if (g_hash_table_contains(hosted->files, file))
        return STATUS_OK;
    GError *error = NULL;
    g_autoptr(GPtrArray) codes =
        executable_device_code(file, context->config->compute_capability, &error);
    if (!codes)
        return context_fail(context, error);
    if (hosted->names_run && !context->gpu)
        settings_name_after(hosted->settings, file);
    hosted->names_run = false;

    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    while (codes->len) {
        Module *module;
        TRY(module_load(context, g_ptr_array_steal_index(codes, 0), file, &module));
        g_ptr_array_add(modules, module);
    }
    g_hash_table_insert(hosted->files, g_strdup(file), g_steal_pointer(&modules));
    return STATUS_OK;
}

Status hosted_function(HostedGpu *hosted, const char *file, const char *symbol, Function **function)
{
    TRY(hosted_load(hosted, file));
    const GPtrArray *modules = g_hash_table_lookup(hosted->files, file);
    for (unsigned i = 0; i < modules->len; i++)
        if (module_function(modules->pdata[i], symbol, function) == STATUS_OK)
            return function_prepare(*function);
    return hosted_fail(hosted, STATUS_INVALID_DEVICE_FUNCTION,
                       "%s: its PTX has no kernel with the mangled name %s", file, symbol);
}

Status hosted_variable(HostedGpu *hosted, const char *file, const char *symbol,
                       const Variable **variable)
{
    TRY(hosted_load(hosted, file));
    const GPtrArray *modules = g_hash_table_lookup(hosted->files, file);
    for (unsigned i = 0; i < modules->len; i++) {
        *variable = module_variable(modules->pdata[i], symbol);
        if (*variable)
            return STATUS_OK;
    }
    return hosted_fail(hosted, STATUS_INVALID_SYMBOL, "%s: its PTX has no variable %s", file,
                       symbol);
}

/* ---- Work ---- */

/* The device's clock stands still while it has no work, so this advances it to the host's cycle. */
static void catch_up(HostedGpu *hosted)
{
    void *finished;
    if (timeline_pending(hosted->context->timeline) > 0)
        return;
    gpu_run(hosted->context->gpu, hosted->link.cycle, &finished, NULL);
    timeline_drain(hosted->context->timeline); /* so that new work starts from that cycle */
}

Status hosted_open_device(HostedGpu *hosted)
{
    Context *context = hosted->context;
    if (context->sticky == STATUS_OK && !context->gpu && context_open_device(context))
        catch_up(hosted);
    return context->sticky;
}

static Status submit(HostedGpu *hosted, Stream *stream, const Work *work)
{
    TRY(hosted_open_device(hosted));
    return stream_submit(hosted->context, stream, work);
}

static const char *status_text(Status status)
{
    return status_strings(status).text;
}

uint64_t hosted_allocate(HostedGpu *hosted, size_t size)
{
    void *pointer = NULL;
    Status status = memory_allocate(hosted->context, MEMORY_DEVICE, size, 0, &pointer);
    if (status != STATUS_OK)
        hosted_fail(hosted, status, "an allocation of %zu bytes was refused: %s", size,
                    status_text(status));
    return (uintptr_t)pointer;
}

Status hosted_free(HostedGpu *hosted, void *pointer)
{
    Status status = hosted_open_device(hosted);
    if (status == STATUS_OK)
        status = memory_free_async(hosted->context, pointer, NULL);
    if (status == STATUS_OK)
        return STATUS_OK;
    return hosted_fail(hosted, status, "a free of %p was refused: %s", pointer,
                       status_text(status));
}

Status hosted_launch(HostedGpu *hosted, Stream *stream, Launch launch, void *const *arguments)
{
    /* A host has no cudaFuncSetAttribute, so raise the kernel's shared memory limit for it. */
    if (launch.dynamic_shared_bytes <= INT_MAX)
        function_set(hosted->context, launch.function, FUNCTION_MAX_DYNAMIC_SHARED,
                     (int)launch.dynamic_shared_bytes);
    g_auto(Work) work = NO_WORK;
    Status status = work_launch(hosted->context, launch, arguments, NULL, &work);
    launch.function->max_dynamic_shared_bytes = -1;
    if (status == STATUS_OK)
        status = submit(hosted, stream, &work);
    if (status == STATUS_OK)
        return STATUS_OK;
    return hosted_fail(hosted, status, "%s<<<(%u,%u,%u), (%u,%u,%u), %zu>>> was refused: %s",
                       launch.function->name, launch.grid.x, launch.grid.y, launch.grid.z,
                       launch.block.x, launch.block.y, launch.block.z, launch.dynamic_shared_bytes,
                       status_text(status));
}

Status hosted_copy(HostedGpu *hosted, Stream *stream, void *to, const void *from, size_t size,
                   Direction direction)
{
    g_auto(Work) work = NO_WORK;
    Status status = work_transfer(hosted->context, region_rows(to, size), region_rows(from, size),
                                  (Extent){size, 1, 1}, direction, &work);
    if (status == STATUS_OK)
        status = submit(hosted, stream, &work);
    if (status == STATUS_OK)
        return STATUS_OK;
    return hosted_fail(hosted, status, "a copy of %zu bytes from %p to %p was refused: %s", size,
                       from, to, status_text(status));
}

Status hosted_fill(HostedGpu *hosted, Stream *stream, void *to, uint8_t value, size_t size)
{
    g_auto(Work) work = NO_WORK;
    Status status =
        work_memset(hosted->context, region_rows(to, size), (Extent){size, 1, 1}, value, 1, &work);
    if (status == STATUS_OK)
        status = submit(hosted, stream, &work);
    if (status == STATUS_OK)
        return STATUS_OK;
    return hosted_fail(hosted, status, "a memset of %zu bytes at %p was refused: %s", size, to,
                       status_text(status));
}

Task *hosted_last_task(const HostedGpu *hosted, Stream *stream)
{
    return stream_find(hosted->context, stream, &stream) == STATUS_OK ? stream->last : NULL;
}

/* ---- Time ---- */

void hosted_on_completion(HostedGpu *hosted, Task *task, CompletionFn *function, const void *data,
                          size_t size)
{
    Completion completion = {task ? task_ref(task) : NULL, function, g_memdup2(data, size)};
    g_queue_push_tail(&hosted->completions, g_memdup2(&completion, sizeof completion));
    hosted->may_have_completed = true;
}

Task *hosted_last_awaited(HostedGpu *hosted)
{
    const Completion *completion = g_queue_peek_tail(&hosted->completions);
    return completion ? completion->task : NULL;
}

bool hosted_is_idle(const HostedGpu *hosted)
{
    return timeline_pending(hosted->context->timeline) == 0 && hosted->completions.length == 0;
}

/* Runs the callbacks whose tasks are done. Any that they add wait for the next tick. */
static void run_completions(HostedGpu *hosted)
{
    hosted->may_have_completed = false;
    GList *link = hosted->completions.head;
    for (unsigned left = hosted->completions.length; left > 0; left--) {
        GList *next = link->next;
        Completion *completion = link->data;
        if (task_is_done(completion->task)) {
            g_queue_delete_link(&hosted->completions, link);
            completion->function(completion->data);
            task_assign(&completion->task, NULL);
            g_free(completion->data);
            g_free(completion);
        }
        link = next;
    }
}

static void run_cycle(HostedGpu *hosted)
{
    Context *context = hosted->context;
    unsigned pending = timeline_pending(context->timeline);
    hosted->link.cycle++;
    while (!context->stop && timeline_step(context->timeline, hosted->link.cycle))
        continue;
    hosted->may_have_completed |= timeline_pending(context->timeline) != pending;
    if (context->gpu && !context->stop)
        catch_up(hosted);
}

void hosted_tick(HostedGpu *hosted)
{
    run_cycle(hosted);
    if (hosted->context->stop)
        return;
    host_port_send(&hosted->link);
    if (hosted->may_have_completed)
        run_completions(hosted);
}

bool hosted_answer(HostedGpu *hosted, uint64_t token)
{
    if (host_port_answer(&hosted->link, token))
        return true;
    context_fail(hosted->context,
                 g_error_new(RUNTIME_ERROR, RUNTIME_ERROR_INPUT,
                             "the host answered %#" PRIx64 ", which is no request in flight",
                             token));
    return false;
}

void hosted_finish(HostedGpu *hosted, const char *unfinished)
{
    Context *context = hosted->context;
    /* Copies can finish without the host, but a kernel cannot. The device checks `interrupted` only
     * while a kernel runs, so draining completes the copies, and stops at a kernel with a report of
     * where its warps are. */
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

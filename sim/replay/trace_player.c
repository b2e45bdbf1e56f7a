/* trace_player.c: each call is the one that CUDA's runtime would make, on the default stream. */
#include "sim/replay/trace_player.h"

#include "sim/base/error.h"
#include "sim/replay/resources.h"
#include "sim/replay/untrusted_file.h"
#include "sim/runtime/allocator.h"

#include <inttypes.h>
#include <string.h>

typedef struct trace_player {
    Context *context;
    const Trace *trace;
    GPtrArray *unloaded, *loaded;
    const char *program;
    ResultCheck *check;
    void **buffers; /* by their numbers */
} TracePlayer;

GBytes *trace_source(void *trace, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return untrusted_file_map_in(((const Trace *)trace)->folder, name, NULL);
}

/* A kernel's fault has been reported already, and ends the replay without another error. */
static bool succeeded(const TracePlayer *player, Status status, GError **error)
{
    return status == STATUS_OK || status == player->context->sticky ||
           fail_input(error, "the call fails: %s", status_strings(status).text);
}

static bool copy(TracePlayer *player, const TraceCall *call, GError **error)
{
    Context *context = player->context;
    bool downloads = call->kind == TRACE_DOWNLOAD;
    g_autoptr(GBytes) data = call->data_file ? trace_data(player->trace, call, error) : NULL;
    g_autofree uint8_t *result = downloads ? g_try_malloc(call->size + 1) : NULL;
    if (call->data_file && !data)
        return false;
    if (downloads && !result)
        return fail_input(error, "there is no memory for a copy of %" PRIu64 " bytes", call->size);

    Span expected = {data ? g_bytes_get_data(data, NULL) : NULL, call->size};
    CopyRegion device = region_rows(player->buffers[call->buffer], 0);
    CopyRegion host = region_rows(downloads ? result : expected.data, 0);
    g_auto(Work) work = NO_WORK;
    Status status = work_transfer(context, downloads ? host : device, downloads ? device : host,
                                  (Extent){call->size, 1, 1}, DIRECTION_ANY, &work);
    if (status == STATUS_OK)
        status = stream_transfer(context, NULL, &work, true);
    if (status == STATUS_OK && downloads && data)
        result_check_compare(player->check, player->trace->name, call->line, "the copy from",
                             (uintptr_t)device.start, expected, NULL, result);
    return succeeded(player, status, error);
}

static bool mentions(const DeviceCode *code, const char *symbol)
{
    for (unsigned i = 0; i < code->ptx->len; i++)
        if (strstr(code->ptx->pdata[i], symbol))
            return true;
    return false;
}

/* A module is loaded when one of its kernels is first launched, as a program's would be. */
static bool find_function(TracePlayer *player, const char *symbol, Function **function,
                          GError **error)
{
    for (unsigned i = 0; i < player->loaded->len; i++)
        if (module_function(player->loaded->pdata[i], symbol, function) == STATUS_OK)
            return true;
    for (unsigned i = player->unloaded->len; i-- > 0;) {
        if (!mentions(player->unloaded->pdata[i], symbol))
            continue;
        DeviceCode *code = g_ptr_array_steal_index(player->unloaded, i);
        code->untrusted = true;
        Module *module;
        if (module_load(player->context, code, player->program, &module) != STATUS_OK)
            return fail_input(error, "%s cannot be loaded", player->program);
        g_ptr_array_add(player->loaded, module);
        if (module_function(module, symbol, function) == STATUS_OK)
            return true;
    }
    return fail_input(error, "%s has no kernel '%s'", player->program, symbol);
}

static GBytes *pack_arguments(const TracePlayer *player, const GArray *arguments,
                              const Entry *entry, GError **error)
{
    if (arguments->len != entry->parameter_count)
        return fail_input_null(error, "%s takes %u arguments, not %u", entry->symbol,
                               entry->parameter_count, arguments->len);
    g_autofree char *bytes = g_malloc0(entry->argument_bytes + 1);
    for (unsigned i = 0; i < arguments->len; i++) {
        const TraceArgument *argument = &g_array_index(arguments, TraceArgument, i);
        Parameter parameter = entry->parameters[i];
        if (argument->size != parameter.size)
            return fail_input_null(error, "argument %u of %s has %u bytes, not %u", i + 1,
                                   entry->symbol, parameter.size, argument->size);
        uint64_t bits =
            argument->buffer ? (uintptr_t)player->buffers[argument->buffer] : argument->bits;
        memcpy(bytes + parameter.offset, &bits, parameter.size);
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), entry->argument_bytes);
}

static bool launch_kernel(TracePlayer *player, const TraceCall *call, GError **error)
{
    Launch launch = {
        .grid = call->grid, .block = call->block, .dynamic_shared_bytes = call->shared_bytes};
    if (!find_function(player, call->symbol, &launch.function, error))
        return false;
    g_autoptr(GBytes) arguments =
        pack_arguments(player, call->arguments, launch.function->entry, error);
    if (!arguments || !launch_from_buffer(player->context, &launch, arguments, error))
        return false;
    module_ref(launch.function->module);
    g_auto(Work) work = {WORK_LAUNCH, .launch = launch};
    return succeeded(player, stream_submit(player->context, NULL, &work), error);
}

static bool make_call(TracePlayer *player, const TraceCall *call, GError **error)
{
    Context *context = player->context;
    void **buffer = &player->buffers[call->buffer];
    switch (call->kind) {
    case TRACE_ALLOCATE:
        return succeeded(player, memory_allocate(context, MEMORY_DEVICE, call->size, 0, buffer),
                         error);
    case TRACE_FREE:
        return succeeded(player, memory_release(context, *buffer, false), error);
    case TRACE_LAUNCH:
        return launch_kernel(player, call, error);
    default:
        return copy(player, call, error);
    }
}

void trace_play(Context *context, const Trace *trace, GPtrArray *modules, const char *program,
                ResultCheck *check)
{
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    g_autofree void **buffers = g_new0(void *, trace->buffer_count + 1);
    TracePlayer player = {context, trace, modules, loaded, program, check, buffers};
    for (unsigned i = 0; i < trace->calls->len && context->sticky == STATUS_OK; i++) {
        const TraceCall *call = &g_array_index(trace->calls, TraceCall, i);
        GError *error = NULL;
        if (!make_call(&player, call, &error)) {
            g_prefix_error(&error, "%s:%u: ", trace->name, call->line);
            context_fail(context, error);
        }
    }
    timeline_drain(context->timeline);
}

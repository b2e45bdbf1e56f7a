/* embed.c: implements warpsim.h with a HostedGpu. */
#pragma GCC visibility push(default)
#include "sim/sst/warpsim.h"
#pragma GCC visibility pop

#include "sim/base/error.h"
#include "sim/config/load.h"
#include "sim/config/option.h"
#include "sim/runtime/process/standalone.h"
#include "sim/sst/hosted_gpu.h"
#include "sim/stats/run_reader.h"

struct warpsim {
    WarpsimHost host;
    HostedGpu *hosted;
    GHashTable *streams; /* by their numbers */
};

static bool check_host(const WarpsimHost *host, GError **error)
{
    if (host->version < 1 || host->version > WARPSIM_INTERFACE)
        return fail_input(error,
                          "the host's version is %u, but this library has WARPSIM_INTERFACE %d",
                          host->version, WARPSIM_INTERFACE);
    if (!host->send)
        return fail_input(error, "the host has no send function");
    if (host->folder && run_folder_holds_run(host->folder))
        return fail_input(error, "%s: there is a run there already", host->folder);
    if (host->folder && g_mkdir_with_parents(host->folder, 0777) != 0)
        return fail_errno(error, host->folder);
    return true;
}

static Settings *settings_of(const WarpsimHost *host, GError **error)
{
    g_autoptr(Config) config = config_load(host->gpu ? host->gpu : CONFIG_DEFAULT_GPU, error);
    if (!config)
        return NULL;
    for (const char *const *option = host->options; option && *option; option++)
        if (!config_set(config, *option, error))
            return NULL;
    if (!gpu_check_config(config, error))
        return NULL;
    external_memory_adapt_config(config, "host");
    Settings *settings = settings_default(g_steal_pointer(&config));
    settings_take_gpgpusim(settings);
    settings_name_after(settings, program_invocation_name);
    if (host->folder) {
        g_free(settings->folder);
        settings->folder = g_canonicalize_filename(host->folder, NULL);
    }
    return settings;
}

Warpsim *warpsim_open(const WarpsimHost *host)
{
    g_autoptr(GError) error = NULL;
    Settings *settings = check_host(host, &error) ? settings_of(host, &error) : NULL;
    HostedGpu *hosted =
        settings ? hosted_new(settings, !host->folder, host->send, host->user, &error) : NULL;
    if (!hosted) {
        console_say("%s", error->message);
        return NULL;
    }
    Warpsim *gpu = g_new(Warpsim, 1);
    *gpu = (Warpsim){*host, hosted, g_hash_table_new(NULL, NULL)};
    return gpu;
}

bool warpsim_close(Warpsim *gpu)
{
    const Context *context = gpu->hosted->context;
    hosted_finish(gpu->hosted, "the host closed the GPU before a kernel had ended");
    g_hash_table_unref(gpu->streams);
    g_free(gpu);
    return context->sticky == STATUS_OK;
}

double warpsim_option(const Warpsim *gpu, const char *key)
{
    const Option *option = option_find(key);
    bool is_number = option && option->type != OPTION_TEXT;
    return is_number ? option_number(option, gpu->hosted->settings->config) : -1;
}

bool warpsim_tick(Warpsim *gpu)
{
    hosted_tick(gpu->hosted);
    return gpu->hosted->context->sticky == STATUS_OK;
}

bool warpsim_answer(Warpsim *gpu, uint64_t token)
{
    return hosted_answer(gpu->hosted, token);
}

bool warpsim_is_idle(const Warpsim *gpu)
{
    return hosted_is_idle(gpu->hosted);
}

WarpsimKernel *warpsim_kernel(Warpsim *gpu, const char *file, const char *symbol)
{
    Function *function;
    bool found = hosted_function(gpu->hosted, file, symbol, &function) == STATUS_OK;
    return found ? (WarpsimKernel *)function : NULL;
}

uint64_t warpsim_variable(Warpsim *gpu, const char *file, const char *symbol)
{
    const Variable *variable;
    return hosted_variable(gpu->hosted, file, symbol, &variable) == STATUS_OK ? variable->address
                                                                              : 0;
}

uint64_t warpsim_allocate(Warpsim *gpu, size_t size)
{
    return hosted_allocate(gpu->hosted, MAX(size, 1));
}

bool warpsim_free(Warpsim *gpu, uint64_t address)
{
    return hosted_free(gpu->hosted, host_pointer(address)) == STATUS_OK;
}

static Stream *stream_of(Warpsim *gpu, unsigned number)
{
    Stream *stream = g_hash_table_lookup(gpu->streams, GUINT_TO_POINTER(number));
    if (!stream && number != 0) {
        stream_create(gpu->hosted->context, 0, 0, &stream);
        g_hash_table_insert(gpu->streams, GUINT_TO_POINTER(number), stream);
    }
    return stream;
}

typedef struct tagged_work {
    const WarpsimHost *host;
    void *tag;
} TaggedWork;

static void report_done(void *data)
{
    const TaggedWork *tagged = data;
    tagged->host->done(tagged->host->user, tagged->tag);
}

/* Arranges for the host's `done` to be called, if the work was queued with a tag. Returns whether
 * it was queued. */
static bool report_when_done(Warpsim *gpu, unsigned stream, Status status, void *tag)
{
    if (status == STATUS_OK && tag && gpu->host.done)
        hosted_on_completion(gpu->hosted, hosted_last_task(gpu->hosted, stream_of(gpu, stream)),
                             report_done, &(TaggedWork){&gpu->host, tag}, sizeof(TaggedWork));
    return status == STATUS_OK;
}

bool warpsim_launch(Warpsim *gpu, unsigned stream, const WarpsimLaunch *launch, void *tag)
{
    const uint32_t *grid = launch->grid, *block = launch->block;
    Launch shape = {.function = handle_find(gpu->hosted->context, HANDLE_FUNCTION, launch->kernel),
                    .grid = {grid[0], grid[1], grid[2]},
                    .block = {block[0], block[1], block[2]},
                    .dynamic_shared_bytes = launch->shared_bytes};
    Status status =
        shape.function
            ? hosted_launch(gpu->hosted, stream_of(gpu, stream), shape, launch->arguments)
            : hosted_fail(gpu->hosted, STATUS_INVALID_HANDLE,
                          "a launch's kernel is not one that warpsim_kernel gave");
    return report_when_done(gpu, stream, status, tag);
}

bool warpsim_write(Warpsim *gpu, unsigned stream, uint64_t address, const void *data, size_t size,
                   void *tag)
{
    Status status = hosted_copy(gpu->hosted, stream_of(gpu, stream), host_pointer(address), data,
                                size, DIRECTION_HOST_TO_DEVICE);
    return report_when_done(gpu, stream, status, tag);
}

bool warpsim_read(Warpsim *gpu, unsigned stream, uint64_t address, void *data, size_t size,
                  void *tag)
{
    Status status = hosted_copy(gpu->hosted, stream_of(gpu, stream), data, host_pointer(address),
                                size, DIRECTION_DEVICE_TO_HOST);
    return report_when_done(gpu, stream, status, tag);
}

bool warpsim_fill(Warpsim *gpu, unsigned stream, uint64_t address, uint8_t value, size_t size,
                  void *tag)
{
    Status status =
        hosted_fill(gpu->hosted, stream_of(gpu, stream), host_pointer(address), value, size);
    return report_when_done(gpu, stream, status, tag);
}

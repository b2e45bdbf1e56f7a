/* kernels.c: registering a program's kernels and variables, and launching.
 *
 * A host address here may belong to a simulated CPU, so it is used only as a key, and never read.
 */
#include "sim/sst/balar/callbacks.h"
#include "sim/sst/balar/session.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ARGUMENT_BYTES = 256 };

/* ---- Registering ---- */

EXPORTED(unsigned, __cudaRegisterFatBinarySST, (const char *path))
{
    Session *session = session_get();
    session_leave(session, hosted_load(session->hosted, path));
    g_ptr_array_add(session->files, g_strdup(path));
    return session->files->len;
}

static void register_symbol(Session *session, GHashTable *table, uint64_t handle, uint64_t key,
                            const char *symbol)
{
    if (handle == 0 || handle > session->files->len) {
        session_leave(session, hosted_fail(session->hosted, STATUS_INVALID_HANDLE,
                                           "%s was registered with the fatbin handle %" PRIu64
                                           ", which no file has",
                                           symbol, handle));
        return;
    }
    size_t size = strlen(symbol) + 1;
    RegisteredSymbol *registered = g_malloc(sizeof *registered + size);
    registered->file = session->files->pdata[handle - 1];
    memcpy(registered->symbol, symbol, size);
    g_hash_table_insert(table, host_pointer(key), registered);
}

EXPORTED(void, __cudaRegisterFunctionSST, (uint64_t handle, uint64_t key, const char *symbol))
{
    Session *session = session_get();
    register_symbol(session, session->kernels, handle, key, symbol);
}

/* balar passes further arguments, but the PTX has the same information, so they are not declared.
 */
EXPORTED(void, __cudaRegisterVar,
         (uint64_t handle, uint64_t key, const char *unused G_GNUC_UNUSED, const char *symbol))
{
    Session *session = session_get();
    register_symbol(session, session->variables, handle, key, symbol);
}

Status session_function(Session *session, uint64_t key, Function **function)
{
    const RegisteredSymbol *kernel = g_hash_table_lookup(session->kernels, host_pointer(key));
    if (!kernel)
        return hosted_fail(session->hosted, STATUS_INVALID_DEVICE_FUNCTION,
                           "no kernel is registered as %#" PRIx64, key);
    return hosted_function(session->hosted, kernel->file, kernel->symbol, function);
}

Status session_variable(Session *session, uint64_t key, const Variable **variable)
{
    const RegisteredSymbol *registered = g_hash_table_lookup(session->variables, host_pointer(key));
    if (!registered)
        return hosted_fail(session->hosted, STATUS_INVALID_SYMBOL,
                           "no variable is registered as %#" PRIx64, key);
    return hosted_variable(session->hosted, registered->file, registered->symbol, variable);
}

/* A program that registers a texture reference may never use it. */
EXPORTED(void, __cudaRegisterTexture, (void))
{
}

BALAR_API(cudaBindTexture, (void),
          hosted_fail(hosted, STATUS_NOT_SUPPORTED,
                      "cudaBindTexture: texture references, which CUDA 12 removed, are not "
                      "supported"))

/* ---- Queries ---- */

/* A std::tuple<cudaError_t, size_t, unsigned> as libstdc++ lays it out, with the last member first.
 * Like the tuple, it is returned through memory rather than in registers. */
typedef struct parameter_tuple {
    unsigned offset;
    size_t size;
    Status status;
} ParameterTuple;

static_assert(offsetof(ParameterTuple, size) == 8 && offsetof(ParameterTuple, status) == 16 &&
                  sizeof(ParameterTuple) == 24,
              "balar reads this as its std::tuple");
static_assert(sizeof(Status) == 4 && sizeof(Direction) == 4 && sizeof(Dim3) == 12,
              "balar passes these as cudaError_t, cudaMemcpyKind and dim3");

__attribute__((visibility("default"))) ParameterTuple
describe_parameter(uint64_t key, unsigned index) __asm__("_Z22SST_cudaGetParamConfigmj");

/* balar asks for each index in turn until it gets an error. So the error for an index past the end
 * is not kept for cudaGetLastError. */
ParameterTuple describe_parameter(uint64_t key, unsigned index)
{
    Session *session = session_get();
    Function *function = NULL;
    Status status = session_leave(session, session_function(session, key, &function));
    if (status != STATUS_OK || index >= function->entry->parameter_count)
        return (ParameterTuple){.status = THEN(status, STATUS_INVALID_VALUE)};
    const Parameter *parameter = &function->entry->parameters[index];
    return (ParameterTuple){parameter->offset, parameter->size, STATUS_OK};
}

static Status get_occupancy(Session *session, uint64_t key, int threads, size_t shared_bytes,
                            int *blocks)
{
    Function *function = NULL;
    TRY(session_function(session, key, &function));
    return function_occupancy(session->hosted->context, function, threads, shared_bytes, blocks);
}

BALAR_API(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          (int *blocks, uint64_t key, int threads, size_t shared_bytes),
          get_occupancy(session, key, threads, shared_bytes, blocks))

/* ---- Launching ---- */

typedef struct argument {
    size_t offset, size;
    uint8_t value[MAX_ARGUMENT_BYTES];
} Argument;

typedef struct configured_launch {
    Launch launch;
    Stream *stream;
    GArray *arguments;
} ConfiguredLaunch;

static void configured_free(ConfiguredLaunch *configured)
{
    g_array_unref(configured->arguments);
    g_free(configured);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfiguredLaunch, configured_free)

static Status configure(Session *session, Dim3 grid, Dim3 block, size_t shared_bytes,
                        Stream *stream)
{
    ConfiguredLaunch configured = {
        {.grid = grid, .block = block, .dynamic_shared_bytes = shared_bytes},
        stream,
        g_array_new(FALSE, FALSE, sizeof(Argument))};
    g_queue_push_head(&session->configured, g_memdup2(&configured, sizeof configured));
    return STATUS_OK;
}

BALAR_API(cudaConfigureCall, (Dim3 grid, Dim3 block, size_t shared_bytes, Stream *stream),
          configure(session, grid, block, shared_bytes, stream))

static Status set_argument(Session *session, uint64_t pointer, const uint8_t *value, size_t size,
                           size_t offset)
{
    const ConfiguredLaunch *configured = g_queue_peek_head(&session->configured);
    if (!configured)
        return hosted_fail(session->hosted, STATUS_MISSING_CONFIGURATION,
                           "an argument was set before cudaConfigureCall");
    if (size > MAX_ARGUMENT_BYTES)
        return hosted_fail(session->hosted, STATUS_INVALID_VALUE,
                           "an argument has %zu bytes, and balar can pass %d", size,
                           MAX_ARGUMENT_BYTES);
    Argument argument = {.offset = offset, .size = size};
    if (pointer)
        memcpy(argument.value, &pointer, sizeof pointer);
    else if (value)
        memcpy(argument.value, value, size);
    g_array_append_val(configured->arguments, argument);
    return STATUS_OK;
}

BALAR_API(cudaSetupArgumentSST,
          (uint64_t pointer, const uint8_t *value, size_t size, size_t offset),
          set_argument(session, pointer, value, size, offset))

static int compare_offsets(const void *a, const void *b)
{
    const Argument *left = a, *right = b;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

/* The offsets are used only to sort the arguments. balar's trace CPU aligns each argument to its
 * own size, so they may differ from the kernel's. */
static Status match_arguments(HostedGpu *hosted, const Function *function, GArray *arguments,
                              void **pointers)
{
    const Entry *entry = function->entry;
    if (arguments->len != entry->parameter_count)
        return hosted_fail(hosted, STATUS_INVALID_VALUE, "%s takes %u arguments, and was given %u",
                           function->name, entry->parameter_count, arguments->len);
    g_array_sort(arguments, compare_offsets);
    for (unsigned i = 0; i < arguments->len; i++) {
        Argument *argument = &g_array_index(arguments, Argument, i);
        if (argument->size != entry->parameters[i].size)
            return hosted_fail(hosted, STATUS_INVALID_VALUE,
                               "%s: argument %u has %u bytes, and was given %zu", function->name,
                               i + 1, entry->parameters[i].size, argument->size);
        pointers[i] = argument->value;
    }
    return STATUS_OK;
}

static void report_kernel_done(void *stream)
{
    if (balar_kernel_is_done)
        balar_kernel_is_done(*(Stream **)stream);
}

static Status launch(Session *session, uint64_t key)
{
    HostedGpu *hosted = session->hosted;
    g_autoptr(ConfiguredLaunch) configured = g_queue_pop_head(&session->configured);
    if (!configured)
        return hosted_fail(hosted, STATUS_MISSING_CONFIGURATION,
                           "a kernel was launched before cudaConfigureCall");
    TRY(session_function(session, key, &configured->launch.function));
    g_autofree void **pointers = g_new(void *, configured->arguments->len + 1);
    TRY(match_arguments(hosted, configured->launch.function, configured->arguments, pointers));
    TRY(hosted_launch(hosted, configured->stream, configured->launch, pointers));
    Task *end = session->reports_done_early ? hosted_last_awaited(hosted)
                                            : hosted_last_task(hosted, configured->stream);
    hosted_on_completion(hosted, end, report_kernel_done, &configured->stream, sizeof(Stream *));
    return STATUS_OK;
}

BALAR_API(cudaLaunchSST, (uint64_t key), launch(session, key))

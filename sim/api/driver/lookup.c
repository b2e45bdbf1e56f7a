/* lookup.c: finds the driver's functions by name, and stops a program in which NVIDIA's own runtime
 * is calling the driver. */
#include "sim/api/entry.h"
#include "sim/base/error.h"

#include <dlfcn.h>
#include <string.h>

enum { FLAG_PER_THREAD = 2, NOT_FOUND = 1, NEWEST_REVISION = 4 };

/* Whether this revision of a function existed in the CUDA version that the program was built for.
 * Revisions that are not listed date from before CUDA 12. */
static bool is_known_to(const char *symbol, int version)
{
    static const struct {
        const char *symbol;
        int since;
    } recent[] = {
        {"cuCtxCreate_v4", 12050},
        {"cuCtxGetDevice_v2", 13000},
        {"cuCtxSynchronize_v2", 13000},
        {"cuStreamGetCtx_v2", 12050},
        {"cuMemAdvise_v2", 12020},
        {"cuMemPrefetchAsync_v2", 12020},
        {"cuStreamGetCaptureInfo_v3", 12030},
        {"cuGetProcAddress_v2", 12000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(recent); i++)
        if (g_str_equal(symbol, recent[i].symbol))
            return version >= recent[i].since;
    return true;
}

static void *find_variant(const char *symbol, bool per_thread)
{
    static const char *const suffixes[] = {"_ptsz", "_ptds", ""};
    void *function = NULL;
    for (size_t i = per_thread ? 0 : 2; !function && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *variant = g_strconcat(symbol, suffixes[i], NULL);
        function = dlsym(RTLD_DEFAULT, variant);
    }
    return function;
}

static Status look_up(const char *name, void **function, int version, uint64_t flags, int *result)
{
    if (!name || !function)
        return STATUS_INVALID_VALUE;
    *function = NULL;
    for (int revision = NEWEST_REVISION; !*function && revision > 0; revision--) {
        g_autofree char *symbol =
            revision > 1 ? g_strdup_printf("%s_v%d", name, revision) : g_strdup(name);
        if (g_str_has_prefix(name, "cu") && is_known_to(symbol, version))
            *function = find_variant(symbol, flags == FLAG_PER_THREAD);
    }
    dlerror();
    GIVE_IF_WANTED(result, *function ? 0 : NOT_FOUND);
    return STATUS_OK;
}

EXPORTED(Status, cuGetProcAddress, (const char *name, void **function, int version, uint64_t flags))
{
    TRY(look_up(name, function, version, flags, NULL));
    return *function ? STATUS_OK : STATUS_SYMBOL_NOT_FOUND;
}

EXPORTED(Status, cuGetProcAddress_v2,
         (const char *name, void **function, int version, uint64_t flags, int *result))
{
    return look_up(name, function, version, flags, result);
}

#define DEFAULT_FLAGS(flags)                                                                       \
    ((flags) == 0 && call.flags & CALL_PER_THREAD ? FLAG_PER_THREAD : (flags))

RUNTIME_ASYNC(cudaGetDriverEntryPoint,
              (const char *name, void **function, uint64_t flags, int *result),
              look_up(name, function, CUDA_12_VERSION, DEFAULT_FLAGS(flags), result))
RUNTIME_ASYNC(cudaGetDriverEntryPointByVersion,
              (const char *name, void **function, int version, uint64_t flags, int *result),
              look_up(name, function, version, DEFAULT_FLAGS(flags), result))

static Status refuse_private_interface(Context *context, const void *caller)
{
    Dl_info place;
    const char *file = dladdr(caller, &place) ? place.dli_fname : "the program";
    /* NVRTC also asks for the tables, for its cache, but works without them. */
    if (strstr(file, "libnvrtc"))
        return STATUS_NOT_SUPPORTED;
    if (context->settings->as_gpgpusim && !g_getenv("LD_PRELOAD"))
        return context_fail(
            context, g_error_new(RUNTIME_ERROR, RUNTIME_ERROR_INPUT,
                                 "%s: it has NVIDIA's CUDA runtime linked in. Link it with nvcc "
                                 "-cudart shared, or also set LD_PRELOAD=libwarpsim-cuda.so",
                                 file));
    context_open_device(context);
    return context_fail(
        context,
        g_error_new(RUNTIME_ERROR, RUNTIME_ERROR_INPUT,
                    "%s: it has NVIDIA's CUDA runtime linked in and its symbols stripped, so that "
                    "the simulator cannot take the runtime's place. Link it with nvcc -cudart "
                    "shared, or do not strip it. NVIDIA's own libraries, such as cuBLAS, cannot be "
                    "simulated",
                    file));
}

/* The driver's undocumented tables. A runtime that redirect.c did not reach asks for them first. */
DRIVER_QUERY(cuGetExportTable, (void),
             refuse_private_interface(context, __builtin_return_address(0)))

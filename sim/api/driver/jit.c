/* jit.c: turns each CUjit_option into ptxas's option, or names it as ignored. */
#include "sim/api/driver/jit.h"

#include "sim/base/bits.h"

#include <string.h>

/* As CUjit_option. Those that are left out choose the target, which is always the simulated GPU, or
 * change only messages, compile time and which unused code is kept. */
typedef enum {
    JIT_MAX_REGISTERS,
    JIT_THREADS_PER_BLOCK,
    JIT_WALL_TIME,
    JIT_INFO_LOG,
    JIT_INFO_LOG_BYTES,
    JIT_ERROR_LOG,
    JIT_ERROR_LOG_BYTES,
    JIT_OPTIMIZATION_LEVEL,
    JIT_DEBUG_INFO = 11,
    JIT_CACHE_MODE = 14,
    JIT_GLOBAL_SYMBOL_NAMES = 17,
    JIT_LTO = 20,
    JIT_FTZ,
    JIT_PREC_DIV,
    JIT_PREC_SQRT,
    JIT_FMA,
    JIT_MIN_BLOCKS = 31,
    JIT_MAX_THREADS,
    JIT_OVERRIDE_DIRECTIVES,
    JIT_OPTION_COUNT = 35
} JitOption;

/* As CUjit_cacheMode. */
enum { CACHE_CG = 1, CACHE_CA };

static void append_option(GString *line, JitOption key, unsigned value)
{
    if (key == JIT_MIN_BLOCKS && value)
        g_string_append_printf(line, " -minnctapersm=%u", value);
    else if (key == JIT_MAX_THREADS && value)
        g_string_append_printf(line, " -maxntid=%u", value);
    else if (key == JIT_OPTIMIZATION_LEVEL && value < 3)
        g_string_append_printf(line, " -O%u", value);
    else if (key == JIT_DEBUG_INFO && value)
        g_string_append(line, " -g");
    else if (key == JIT_CACHE_MODE && (value == CACHE_CG || value == CACHE_CA))
        g_string_append(line, value == CACHE_CG ? " -dlcm=cg" : " -dlcm=ca");
    else if (key == JIT_OVERRIDE_DIRECTIVES && value)
        g_string_append(line, " --override-directive-values");
}

static void warn_if_ignored(JitOption key, const void *value)
{
    static const char *const ignored[JIT_OPTION_COUNT] = {[JIT_GLOBAL_SYMBOL_NAMES] =
                                                              "GLOBAL_SYMBOL_NAMES",
                                                          [JIT_LTO] = "LTO",
                                                          [JIT_FTZ] = "FTZ",
                                                          [JIT_PREC_DIV] = "PREC_DIV",
                                                          [JIT_PREC_SQRT] = "PREC_SQRT",
                                                          [JIT_FMA] = "FMA"};
    bool is_on_by_default = key == JIT_PREC_DIV || key == JIT_PREC_SQRT || key == JIT_FMA;
    if (ignored[key] && (value != NULL) != is_on_by_default)
        console_warn_of_program("the option CU_JIT_%s is ignored", ignored[key]);
}

/* The value of the last option with this key, which the caller may overwrite; or NULL. */
static void **find_value(JitOptions options, JitOption key)
{
    void **found = NULL;
    for (unsigned i = 0; i < options.count; i++)
        found = options.keys[i] == (int)key ? &options.values[i] : found;
    return found;
}

/* Two options limit a thread's registers: one directly, and one so that a block can be launched. */
static void append_register_limit(GString *line, JitOptions options)
{
    enum { SUBCORES = 4, SUBCORE_REGISTERS = 512, GRANULE = 8, NO_LIMIT = 256 };
    void **registers = find_value(options, JIT_MAX_REGISTERS);
    void **threads = find_value(options, JIT_THREADS_PER_BLOCK);
    uint64_t limit =
        registers && GPOINTER_TO_UINT(*registers) ? GPOINTER_TO_UINT(*registers) : NO_LIMIT;
    if (threads && GPOINTER_TO_UINT(*threads)) {
        uint64_t warps =
            round_up(GPOINTER_TO_UINT(*threads), SUBCORES * WARP_SIZE) / (SUBCORES * WARP_SIZE);
        limit = MIN(limit, round_down(SUBCORE_REGISTERS / warps, GRANULE));
    }
    if (limit < NO_LIMIT)
        g_string_append_printf(line, " -maxrregcount=%u", (unsigned)limit);
}

static void empty_log(JitOptions options, JitOption log_key, JitOption size_key)
{
    void **log = find_value(options, log_key), **size = find_value(options, size_key);
    if (log && *log && size && *size)
        *(char *)*log = '\0';
    if (size)
        *size = NULL;
}

Status jit_translate(JitOptions options, GString *ptxas_options)
{
    if (options.count > 0 && (!options.keys || !options.values))
        return STATUS_INVALID_VALUE;
    for (unsigned i = 0; i < options.count; i++) {
        if (options.keys[i] < 0 || options.keys[i] >= JIT_OPTION_COUNT)
            return STATUS_INVALID_VALUE;
        append_option(ptxas_options, options.keys[i], GPOINTER_TO_UINT(options.values[i]));
        warn_if_ignored(options.keys[i], options.values[i]);
    }
    append_register_limit(ptxas_options, options);
    empty_log(options, JIT_INFO_LOG, JIT_INFO_LOG_BYTES);
    empty_log(options, JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES);
    void **time = find_value(options, JIT_WALL_TIME);
    if (time)
        memset(time, 0, sizeof(float));
    return STATUS_OK;
}

Status jit_read_file(const char *path, GBytes **contents)
{
    char *bytes;
    size_t size;
    if (!path || !g_file_get_contents(path, &bytes, &size, NULL))
        return STATUS_FILE_NOT_FOUND;
    *contents = g_bytes_new_take(bytes, size);
    return STATUS_OK;
}

Status jit_reject(Context *context, const char *name, GError *error)
{
    g_prefix_error(&error, "%s: ", name);
    return context_fail(context, error);
}

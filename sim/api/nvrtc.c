/* nvrtc.c: wraps the functions of NVRTC that compile a program and give its cubin. */
#include "sim/api/nvrtc.h"

#include "sim/api/entry.h"
#include "sim/runtime/loader/cubin.h"

#include <dlfcn.h>
#include <string.h>

enum { NVRTC_SUCCESS, NVRTC_INTERNAL_ERROR = 11 };

typedef int Getter(void *program, void *result);
typedef int Compiler(void *program, int count, const char *const *options);
typedef int Destroyer(void **program);

typedef enum {
    COMPILE,
    DESTROY,
    GET_CUBIN,
    GET_CUBIN_SIZE,
    GET_PTX,
    GET_PTX_SIZE,
    CALL_COUNT
} NvrtcCall;

static const char *const names[CALL_COUNT] = {"nvrtcCompileProgram", "nvrtcDestroyProgram",
                                              "nvrtcGetCUBIN",       "nvrtcGetCUBINSize",
                                              "nvrtcGetPTX",         "nvrtcGetPTXSize"};

static struct {
    void *_Atomic originals[CALL_COUNT];
    pthread_mutex_t lock;
    GHashTable *cubins; /* each compiled program's, with its PTX, as GBytes */
} nvrtc = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *original(NvrtcCall call)
{
    void *function = nvrtc.originals[call];
    return function ? function : dlsym(RTLD_NEXT, names[call]);
}

static int call_getter(NvrtcCall call, void *program, void *result)
{
    Getter *function = (Getter *)original(call);
    return function ? function(program, result) : NVRTC_INTERNAL_ERROR;
}

/* What a getter gives, with a NUL after it; or NULL if that is nothing. */
static char *fetch(NvrtcCall get, NvrtcCall get_size, void *program, size_t *size)
{
    if (call_getter(get_size, program, size) != NVRTC_SUCCESS || *size == 0)
        return NULL;
    g_autofree char *bytes = g_malloc0(*size + 1);
    return call_getter(get, program, bytes) == NVRTC_SUCCESS ? g_steal_pointer(&bytes) : NULL;
}

/* The options that NVRTC passes on to ptxas. A value may follow an equals sign or a space, or be
 * the next option. */
static char *options_for_ptxas(int count, const char *const *options)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(all, "%s\n", options[i]);
    g_autoptr(GRegex) pattern = g_regex_new("^ "
                                            "*--?(?:(?:Xptxas|ptxas-options)[=\\s](.*)|("
                                            "maxrregcount|fmad|Ofc|Ofast-compile)[=\\s]+(.*)|"
                                            "(?:G|device-debug) *$)",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    GString *line = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, all->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (!parts[1])
            g_string_append(line, " -g");
        else if (!parts[2])
            g_string_append_printf(line, " %s", g_strdelimit(parts[1], ",\"", ' '));
        else
            g_string_append_printf(line, " -%s=%s", parts[2], parts[3]);
    }
    return g_string_free(line, FALSE);
}

/* The program's cubin with its PTX in it, or NULL if it lacks either. */
static GBytes *make_cubin(void *program, int count, const char *const *options)
{
    size_t size = 0, ptx_size = 0;
    g_autofree char *bytes = fetch(GET_CUBIN, GET_CUBIN_SIZE, program, &size);
    char *ptx = bytes ? fetch(GET_PTX, GET_PTX_SIZE, program, &ptx_size) : NULL;
    if (!ptx)
        return NULL;
    g_autoptr(DeviceCode) code = device_code_new();
    g_autofree char *ptxas_options = options_for_ptxas(count, options);
    device_code_add_text(code, ptx, ptxas_options);
    g_autoptr(GBytes) cubin = g_bytes_new_static(bytes, size);
    g_autoptr(GBytes) source = device_code_to_fatbin(code, cubin_virtual_architecture(cubin));
    return cubin_with_source(span_of_bytes(cubin), span_of_bytes(source));
}

/* Takes ownership of `cubin`, which may be NULL. */
static void keep_cubin(void *program, GBytes *cubin)
{
    pthread_mutex_lock(&nvrtc.lock);
    if (!nvrtc.cubins)
        nvrtc.cubins = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    if (cubin)
        g_hash_table_insert(nvrtc.cubins, program, cubin);
    else
        g_hash_table_remove(nvrtc.cubins, program);
    pthread_mutex_unlock(&nvrtc.lock);
}

static GBytes *find_cubin(void *program)
{
    pthread_mutex_lock(&nvrtc.lock);
    GBytes *cubin = nvrtc.cubins ? g_hash_table_lookup(nvrtc.cubins, program) : NULL;
    pthread_mutex_unlock(&nvrtc.lock);
    return cubin;
}

EXPORTED(int, nvrtcCompileProgram, (void *program, int count, const char *const *options))
{
    Compiler *compile = (Compiler *)original(COMPILE);
    int result = compile ? compile(program, count, options) : NVRTC_INTERNAL_ERROR;
    keep_cubin(program, result == NVRTC_SUCCESS ? make_cubin(program, count, options) : NULL);
    return result;
}

EXPORTED(int, nvrtcDestroyProgram, (void **program))
{
    if (program)
        keep_cubin(*program, NULL);
    Destroyer *destroy = (Destroyer *)original(DESTROY);
    return destroy ? destroy(program) : NVRTC_INTERNAL_ERROR;
}

EXPORTED(int, nvrtcGetCUBINSize, (void *program, size_t *size))
{
    GBytes *cubin = find_cubin(program);
    if (!cubin || !size)
        return call_getter(GET_CUBIN_SIZE, program, size);
    *size = g_bytes_get_size(cubin);
    return NVRTC_SUCCESS;
}

EXPORTED(int, nvrtcGetCUBIN, (void *program, char *bytes))
{
    GBytes *cubin = find_cubin(program);
    if (!cubin || !bytes)
        return call_getter(GET_CUBIN, program, bytes);
    memcpy(bytes, g_bytes_get_data(cubin, NULL), g_bytes_get_size(cubin));
    return NVRTC_SUCCESS;
}

void *nvrtc_wrap(const char *name, void *function)
{
    void *const wrappers[CALL_COUNT] = {(void *)nvrtcCompileProgram, (void *)nvrtcDestroyProgram,
                                        (void *)nvrtcGetCUBIN, (void *)nvrtcGetCUBINSize};
    for (NvrtcCall call = 0; call < CALL_COUNT; call++) {
        /* The wrappers serve one NVRTC: the first that is still loaded. */
        void *earlier = nvrtc.originals[call];
        Dl_info place;
        if (strcmp(name, names[call]) != 0 ||
            (earlier && earlier != function && dladdr(earlier, &place) &&
             strstr(place.dli_fname, "libnvrtc")))
            continue;
        nvrtc.originals[call] = function;
        return wrappers[call];
    }
    return NULL;
}

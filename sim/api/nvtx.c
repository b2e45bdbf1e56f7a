/* nvtx.c: receives a program's NVTX ranges, marks and stream names.
 *
 * NVTX is headers alone. On its first use it loads the library that NVTX_INJECTION64_PATH names,
 * and lets InitializeInjectionNvtx2 fill in its tables of functions. Those left empty do nothing.
 */
#include "sim/api/entry.h"

#include <wchar.h>

/* As NvtxExportTableID, NvtxCallbackModule and nvtxMessageType_t. */
enum { TABLE_CALLBACKS = 1 };
enum { MODULE_CORE = 1, MODULE_CUDA = 2, MODULE_CUDART = 4, MODULE_CORE2 = 5 };
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE = 2, MESSAGE_REGISTERED = 3 };

typedef void NvtxFn(void);

/* As NvtxExportTableCallbacks. */
typedef struct nvtx_callbacks {
    size_t size;
    int (*get_table)(int module, NvtxFn ****table, unsigned *count);
} NvtxCallbacks;

/* As nvtxEventAttributes_t. */
typedef struct nvtx_attributes {
    uint16_t version, size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
} NvtxAttributes;

static_assert(sizeof(NvtxAttributes) == 48 && sizeof(wchar_t) == sizeof(gunichar),
              "these are the program's own types");

/* ---- Names. The handle of a domain or of a registered string is its interned text. ---- */

static char *from_wide(const wchar_t *wide)
{
    GString *text = g_string_new(NULL);
    for (; wide && *wide; wide++)
        g_string_append_unichar(text,
                                g_unichar_validate((gunichar)*wide) ? (gunichar)*wide : 0xfffd);
    return g_string_free(text, false);
}

static char *from_attributes(const NvtxAttributes *attributes)
{
    int type = attributes && attributes->size >= sizeof *attributes ? attributes->message_type : 0;
    if (type == MESSAGE_ASCII || type == MESSAGE_REGISTERED)
        return g_strdup(attributes->message);
    return type == MESSAGE_WIDE ? from_wide(attributes->message) : NULL;
}

static const char *intern_wide(const wchar_t *wide)
{
    g_autofree char *text = from_wide(wide);
    return g_intern_string(text);
}

static const char *register_ascii(G_GNUC_UNUSED const char *domain, const char *text)
{
    return g_intern_string(text);
}

static const char *register_wide(G_GNUC_UNUSED const char *domain, const wchar_t *wide)
{
    return intern_wide(wide);
}

/* ---- Ranges and marks. These take ownership of `name`. ---- */

typedef struct pushed_range {
    const char *domain;
    uint64_t id;
    int depth;
} PushedRange;

/* The calling thread's pushed ranges, of every domain. */
static GArray *own_stack(void)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_array_unref);
    if (!g_private_get(&key))
        g_private_set(&key, g_array_new(false, false, sizeof(PushedRange)));
    return g_private_get(&key);
}

/* The place in the stack of the domain's innermost range, or -1. */
static int innermost(const GArray *stack, const char *domain)
{
    int place = (int)stack->len - 1;
    while (place >= 0 && g_array_index(stack, PushedRange, place).domain != domain)
        place--;
    return place;
}

static void mark(const char *domain, char *name)
{
    process_note((HostNote){NOTE_INSTANT, .name = name, .domain = domain});
    g_free(name);
}

static uint64_t start_at(const char *domain, char *name, int depth)
{
    static _Atomic uint64_t ranges;
    uint64_t id = ++ranges;
    process_note(
        (HostNote){NOTE_RANGE, .name = name, .domain = domain, .id = id, .depth = (uint32_t)depth});
    g_free(name);
    return id;
}

static uint64_t start(const char *domain, char *name)
{
    return start_at(domain, name, 0);
}

static int push(const char *domain, char *name)
{
    GArray *stack = own_stack();
    int outer = innermost(stack, domain);
    int depth = outer < 0 ? 0 : g_array_index(stack, PushedRange, outer).depth + 1;
    g_array_append_vals(stack, &(PushedRange){domain, start_at(domain, name, depth), depth}, 1);
    return depth;
}

static void end(uint64_t id)
{
    process_note((HostNote){NOTE_RANGE_END, .id = id & INT64_MAX});
}

static void end_in(G_GNUC_UNUSED const char *domain, uint64_t id)
{
    end(id);
}

static int pop_in(const char *domain)
{
    GArray *stack = own_stack();
    int place = innermost(stack, domain);
    if (place < 0)
        return -1;
    PushedRange range = g_array_index(stack, PushedRange, place);
    g_array_remove_index(stack, (unsigned)place);
    end(range.id);
    return range.depth;
}

static int pop(void)
{
    return pop_in(NULL);
}

/* NVTX has four forms of each of these. `give` is `return`, or nothing. */
#define FORMS(type, give, action)                                                                  \
    static type action##_ascii(const char *text)                                                   \
    {                                                                                              \
        give action(NULL, g_strdup(text));                                                         \
    }                                                                                              \
    static type action##_wide(const wchar_t *wide)                                                 \
    {                                                                                              \
        give action(NULL, from_wide(wide));                                                        \
    }                                                                                              \
    static type action##_with(const NvtxAttributes *attributes)                                    \
    {                                                                                              \
        give action(NULL, from_attributes(attributes));                                            \
    }                                                                                              \
    static type action##_in(const char *domain, const NvtxAttributes *attributes)                  \
    {                                                                                              \
        give action(domain, from_attributes(attributes));                                          \
    }

FORMS(void, , mark)
FORMS(uint64_t, return, start)
FORMS(int, return, push)

/* ---- Streams ---- */

static void name_stream(Stream *handle, const char *name)
{
    if (!handle || handle == STREAM_LEGACY) {
        process_note((HostNote){NOTE_STREAM_NAME, .name = name});
        return;
    }
    Call call;
    Stream *stream;
    bool is_known = call_begin(&call, CALL_DRIVER | CALL_QUERY) == STATUS_OK &&
                    stream_find(call.context, handle, &stream) == STATUS_OK;
    uint32_t id = is_known ? stream->id : 0;
    call_end(&call, STATUS_OK);
    if (is_known)
        process_note((HostNote){NOTE_STREAM_NAME, .name = name, .id = id});
}

static void name_stream_wide(Stream *handle, const wchar_t *wide)
{
    g_autofree char *name = from_wide(wide);
    name_stream(handle, name);
}

/* ---- The tables ---- */

EXPORTED(int, InitializeInjectionNvtx2, (const void *(*get_export_table)(uint32_t id)))
{
    /* Each function's place in its module's table is its NVTX_CBID_ constant. */
    static const struct {
        int module;
        unsigned place;
        NvtxFn *function;
    } handlers[] = {
#define HANDLER(module, place, function) {MODULE_##module, place, (NvtxFn *)(function)}
        HANDLER(CORE, 1, mark_with),
        HANDLER(CORE, 2, mark_ascii),
        HANDLER(CORE, 3, mark_wide),
        HANDLER(CORE, 4, start_with),
        HANDLER(CORE, 5, start_ascii),
        HANDLER(CORE, 6, start_wide),
        HANDLER(CORE, 7, end),
        HANDLER(CORE, 8, push_with),
        HANDLER(CORE, 9, push_ascii),
        HANDLER(CORE, 10, push_wide),
        HANDLER(CORE, 11, pop),
        HANDLER(CORE2, 1, mark_in),
        HANDLER(CORE2, 2, start_in),
        HANDLER(CORE2, 3, end_in),
        HANDLER(CORE2, 4, push_in),
        HANDLER(CORE2, 5, pop_in),
        HANDLER(CORE2, 10, register_ascii),
        HANDLER(CORE2, 11, register_wide),
        HANDLER(CORE2, 12, g_intern_string),
        HANDLER(CORE2, 13, intern_wide),
        HANDLER(CUDA, 5, name_stream),
        HANDLER(CUDA, 6, name_stream_wide),
        HANDLER(CUDART, 3, name_stream),
        HANDLER(CUDART, 4, name_stream_wide),
#undef HANDLER
    };
    const NvtxCallbacks *callbacks = get_export_table(TABLE_CALLBACKS);
    if (!callbacks || callbacks->size < sizeof *callbacks)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        NvtxFn ***table;
        unsigned count;
        if (callbacks->get_table(handlers[i].module, &table, &count) && handlers[i].place < count &&
            table[handlers[i].place])
            *table[handlers[i].place] = handlers[i].function;
    }
    return true;
}

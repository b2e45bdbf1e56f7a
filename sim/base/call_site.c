/* call_site.c: unwinds the stack, and asks addr2line what its return addresses are. */
#include "sim/base/call_site.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <unwind.h>

typedef struct unwinding {
    CallSite site;
    unsigned count; /* 0 until the walk has left our own frames */
} Unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *user)
{
    Unwinding *walk = user;
    const void *address = (const void *)_Unwind_GetIP(frame);
    if (walk->count > 0 || address == walk->site.frames[0])
        walk->site.frames[walk->count++] = address;
    return walk->count < CALL_SITE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* backtrace(3) would load a library on its first call, which can deadlock with a thread that is
 * loading one whose constructor calls CUDA. */
CallSite call_site_here(const char *callee, const void *caller)
{
    Unwinding walk = {.site = {callee, {caller}}};
    if (caller)
        _Unwind_Backtrace(add_frame, &walk);
    return walk.site;
}

/* Two lines for the function at an offset in a binary, and two for each that it is inlined in: the
 * name, and FILE:LINE. Either starts with "??" if it is not known. */
static GStrv look_up(const char *binary, uintptr_t offset)
{
    g_autofree char *address = g_strdup_printf("0x%" PRIxPTR, offset);
    const char *command[] = {"addr2line", "-Cfie", binary, address, NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char **)command, environment,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL,
                 NULL);
    return g_strsplit(output && *output ? output : "??\n??", "\n", -1);
}

static bool has_line(const char *place)
{
    return g_regex_match_simple(":[1-9]\\d*( |$)", place, 0, 0);
}

/* The toolkit's headers wrap the calls in templates, and the user wants to know who called those.
 */
static bool is_toolkit_code(const char *function, const char *place)
{
    if (has_line(place))
        return g_regex_match_simple("/cuda_runtime\\.h:|/(thrust|cub|cccl)/", place, 0, 0);
    return g_regex_match_simple("^(\\S+ )?(cuda(Malloc|Host|Mem)\\w*[<(]|(thrust|cub|cuda)::)",
                                function, 0, 0);
}

/* False, with nothing appended, for a frame of the toolkit's, unless `must` is set. */
static bool append_frame(GString *text, const void *frame, bool must)
{
    Dl_info symbol;
    struct link_map *object;
    if (!dladdr1(frame, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return false;
    g_autofree char *binary =
        *object->l_name ? g_strdup(object->l_name) : g_file_read_link("/proc/self/exe", NULL);
    /* A return address is just past its call. */
    uintptr_t offset = (uintptr_t)frame - 1 - object->l_addr;
    g_auto(GStrv) lines = look_up(binary ? binary : "", offset);
    for (char **entry = lines; entry[0] && entry[1]; entry += 2) {
        if (!must && is_toolkit_code(entry[0], entry[1]))
            continue;
        if (has_line(entry[1])) {
            const char *remark = strstr(entry[1], " (discriminator");
            g_string_append(text, " at ");
            g_string_append_len(text, entry[1], remark ? remark - entry[1] : -1);
        } else {
            g_autofree char *name = g_path_get_basename(binary ? binary : "");
            g_string_append_printf(text, " in %s (%s+0x%" PRIxPTR "; -g would give the line)",
                                   *entry[0] == '?' ? "a function" : entry[0], name, offset);
        }
        return true;
    }
    return false;
}

void call_site_append(GString *text, const CallSite *site)
{
    g_string_append(text, site->callee);
    for (unsigned i = 0; i < CALL_SITE_FRAMES && site->frames[i]; i++)
        if (append_frame(text, site->frames[i], false))
            return;
    if (site->frames[0])
        append_frame(text, site->frames[0], true);
}

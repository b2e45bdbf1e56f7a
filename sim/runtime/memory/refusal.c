/* refusal.c: the warnings about copies and frees. */
#include "sim/runtime/memory/refusal.h"

#include "sim/exec/memory/allocation_text.h"

/* The start of a message, or NULL if the call's function has had one for this cause. */
static GString *start_message(const Context *context, Status status, const char *cause)
{
    const char *callee = context->callee ? context->callee : "a call";
    if (!g_hash_table_add(context->refusals, g_strconcat(callee, " ", cause, NULL)))
        return NULL;
    GString *text = g_string_new(NULL);
    CallSite site = call_site_here(callee, context->caller);
    call_site_append(text, &site);
    if (status != STATUS_OK)
        g_string_append_printf(text, " fails with \"%s\"", status_strings(status).text);
    return g_string_append(text, ": ");
}

Status refuse_call(const Context *context, Status status, const char *format, ...)
{
    g_autoptr(GString) text = start_message(context, status, format);
    if (text) {
        va_list arguments;
        va_start(arguments, format);
        g_string_append_vprintf(text, format, arguments);
        va_end(arguments);
        console_warn_of_program("%s", text->str);
    }
    return status;
}

Status refuse_pointer(const Context *context, Status status, const char *what, const void *pointer,
                      const char *remark)
{
    const Allocation *freed = address_space_find_freed(context->space, (uintptr_t)pointer);
    const Allocation *live = address_space_find(context->space, (uintptr_t)pointer);
    const char *state = freed     ? "was freed"
                        : live    ? ""
                        : pointer ? "points to no memory that CUDA allocated"
                                  : "is null";
    g_autofree char *cause = g_strconcat(what, state, remark, NULL);
    g_autoptr(GString) text = start_message(context, status, cause);
    if (!text)
        return status;
    g_string_append_printf(text, "%s%s ", freed ? "use after free: " : "", what);
    if (freed || live)
        append_place_in(g_string_append(text, "is "), freed ? freed : live, (uintptr_t)pointer);
    g_string_append_printf(text, "%s%s%s", freed ? ", which " : "", state,
                           freed || !pointer ? "" : remark);
    if (freed || live)
        append_history(text, freed ? freed : live);
    console_warn_of_program("%s", text->str);
    return status;
}

Status refuse_free(const Context *context, const void *pointer)
{
    static const char *const remarks[] = {
        [MEMORY_DEVICE] = ", which is device memory, or is no longer live",
        [MEMORY_MANAGED] = ", which is managed memory, and is for cudaFree",
        [MEMORY_PINNED] = ", which is pinned host memory, and is for cudaFreeHost",
        [MEMORY_REGISTERED] = ", which is registered host memory, and is for cudaHostUnregister",
        [MEMORY_VARIABLE] = ", which is a variable",
        [MEMORY_HEAP] = ", which only a kernel can free",
    };
    const Allocation *live = address_space_find(context->space, (uintptr_t)pointer);
    const char *remark = !live                                 ? ""
                         : live->address != (uintptr_t)pointer ? ", and only its start can be freed"
                                                               : remarks[live->kind];
    return refuse_pointer(context, STATUS_INVALID_VALUE, "the pointer", pointer, remark);
}

void warn_if_freed(const Context *context, const char *what, const void *pointer)
{
    if (address_space_find_freed(context->space, (uintptr_t)pointer))
        refuse_pointer(context, STATUS_OK, what, pointer, "");
}

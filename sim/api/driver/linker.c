/* linker.c: the driver's linker. It only gathers PTX, and its "cubin" is a fatbin of those texts,
 * so a program can save that and load it in another process. */
#include "sim/api/driver/jit.h"
#include "sim/api/entry.h"
#include "sim/runtime/loader/library.h"

/* As CUjitInputType. The others are told apart by their contents. */
enum { INPUT_NVVM = 5 };

typedef struct linker {
    DeviceCode *code;
    GPtrArray *library_members; /* each a DeviceCode */
    GString *ptxas_options;
    GBytes *result; /* once it is complete */
} Linker;

static void free_linker(void *data)
{
    Linker *linker = data;
    device_code_free(linker->code);
    g_ptr_array_unref(linker->library_members);
    g_string_free(linker->ptxas_options, TRUE);
    g_bytes_unref(linker->result);
    g_free(linker);
}

static Status create(Context *context, JitOptions options, Linker **linker)
{
    g_autoptr(GString) ptxas_options = g_string_new(NULL);
    TRY(jit_translate(options, ptxas_options));
    TRY(GIVE(linker, g_new(Linker, 1)));
    **linker = (Linker){device_code_new(),
                        g_ptr_array_new_with_free_func((GDestroyNotify)device_code_free),
                        g_steal_pointer(&ptxas_options), NULL};
    handle_add(context, HANDLE_LINKER, *linker, *linker, free_linker);
    return STATUS_OK;
}

static Status check_open(const Context *context, const Linker *linker)
{
    TRY(handle_check(context, HANDLE_LINKER, linker));
    return linker->result ? STATUS_ILLEGAL_STATE : STATUS_OK;
}

static Status add_data(Context *context, Linker *linker, unsigned type, Span input,
                       const char *name, JitOptions options)
{
    TRY(check_open(context, linker));
    if (!input.data || type > INPUT_NVVM)
        return STATUS_INVALID_VALUE;
    if (type == INPUT_NVVM) {
        console_warn_of_program("%s: linking NVVM's intermediate code is not supported", name);
        return STATUS_NOT_SUPPORTED;
    }
    g_autoptr(GString) ptxas_options = g_string_new(linker->ptxas_options->str);
    TRY(jit_translate(options, ptxas_options));

    unsigned capability = context->config->compute_capability;
    g_autoptr(DeviceCode) code = device_code_new();
    GError *error = NULL;
    if (!(library_is(input) ? library_read(input, capability, linker->library_members, &error)
                            : device_code_add(code, input, capability, &error)))
        return jit_reject(context, name, error);
    if (code->cubin && code->ptx->len == 0)
        console_warn_of_program(
            "%s: there is no PTX, only machine code, so it is left out of the link", name);
    device_code_take_texts(linker->code, code, ptxas_options->str);
    return STATUS_OK;
}

static Status add_file(Context *context, Linker *linker, unsigned type, const char *path,
                       JitOptions options)
{
    g_autoptr(GBytes) file = NULL;
    TRY(jit_read_file(path, &file));
    return add_data(context, linker, type, span_of_bytes(file), path, options);
}

static Status complete(Context *context, Linker *linker, const void **image, size_t *size)
{
    TRY(check_open(context, linker));
    library_link(linker->code, linker->library_members);
    linker->result = device_code_to_fatbin(linker->code, context->config->compute_capability);
    GIVE_IF_WANTED(size, g_bytes_get_size(linker->result));
    return GIVE(image, g_bytes_get_data(linker->result, NULL));
}

WITH_V2(DRIVER_API, cuLinkCreate, (unsigned count, const int *keys, void **values, Linker **linker),
        create(context, (JitOptions){count, keys, values}, linker))
WITH_V2(DRIVER_API, cuLinkAddData,
        (Linker * linker, unsigned type, const uint8_t *data, size_t size, const char *name,
         unsigned count, const int *keys, void **values),
        add_data(context, linker, type, (Span){data, size}, name ? name : "cuLinkAddData",
                 (JitOptions){count, keys, values}))
WITH_V2(DRIVER_API, cuLinkAddFile,
        (Linker * linker, unsigned type, const char *path, unsigned count, const int *keys,
         void **values),
        add_file(context, linker, type, path, (JitOptions){count, keys, values}))
DRIVER_API(cuLinkComplete, (Linker * linker, const void **image, size_t *size),
           complete(context, linker, image, size))
DRIVER_API(cuLinkDestroy, (Linker * linker), handle_remove(context, HANDLE_LINKER, linker))

/* module.c: the entry points that load modules, or libraries as they are also called, and link. */
#include "sim/api/driver/module.h"

#include "sim/api/entry.h"

#include <string.h>

enum { LAZY_LOADING = 2 };

void remember_source(Context *context, Span image, DeviceCode *code)
{
    g_hash_table_insert(context->sources, g_bytes_new(image.data, image.size), code);
}

/* Adds an image to `code`. One from the program's memory may be a fatbin's wrapper, but one from a
 * file may not. */
static Status add_image(Context *context, DeviceCode *code, Span image, bool from_file,
                        const char *name)
{
    size_t size = elf_is(image) ? MIN(elf_size(image.data), image.size) : image.size;
    g_autoptr(GBytes) key = g_bytes_new_static(image.data, size);
    const DeviceCode *source = g_hash_table_lookup(context->sources, key);
    if (source) {
        for (unsigned i = 0; i < source->ptx->len; i++)
            g_ptr_array_add(code->ptx, g_strdup(source->ptx->pdata[i]));
        g_string_append(code->options, source->options->str);
        if (!elf_is(image))
            return STATUS_OK;
    }
    unsigned capability = context->config->compute_capability;
    GError *error = NULL;
    if (from_file ? device_code_add(code, image, capability, &error)
                  : device_code_add_loaded(code, image.data, capability, &error))
        return STATUS_OK;
    g_prefix_error(&error, "%s: ", name);
    return context_fail(context, error);
}

static Status add_file(Context *context, DeviceCode *code, const char *path)
{
    g_autofree char *contents = NULL;
    size_t size;
    if (!path || !g_file_get_contents(path, &contents, &size, NULL))
        return STATUS_FILE_NOT_FOUND;
    return add_image(context, code, (Span){(const uint8_t *)contents, size}, true, path);
}

/* Loads the file if there is a path, and else the image. */
static Status load(Context *context, Module **module, const void *image, const char *path)
{
    if (!module || (!image && !path))
        return STATUS_INVALID_VALUE;
    const char *name = path ? path : "module";
    g_autoptr(DeviceCode) code = device_code_new();
    TRY(path ? add_file(context, code, path)
             : add_image(context, code, device_code_image(image), false, name));
    return module_load(context, g_steal_pointer(&code), name, module);
}

static Status unload(Context *context, Module *module)
{
    TRY(timeline_drain(context->timeline));
    return handle_remove(context, HANDLE_MODULE, module);
}

static Status get_function(Context *context, Function **function, Module *module, const char *name)
{
    TRY(handle_check(context, HANDLE_MODULE, module));
    return name ? module_function(module, name, function) : STATUS_INVALID_VALUE;
}

static Status get_variable(const Context *context, void **pointer, size_t *size,
                           const Module *module, const char *name)
{
    TRY(handle_check(context, HANDLE_MODULE, module));
    const Variable *variable = name ? module_variable(module, name) : NULL;
    if (!variable)
        return STATUS_SYMBOL_NOT_FOUND;
    GIVE_IF_WANTED(pointer, host_pointer(variable->address));
    GIVE_IF_WANTED(size, variable->size);
    return STATUS_OK;
}

/* Some of these also take JIT compiler options. No such compiler runs, so they are left out. */
DRIVER_API(cuModuleLoad, (Module * *module, const char *path), load(context, module, NULL, path))
DRIVER_API(cuModuleLoadData, (Module * *module, const void *image),
           load(context, module, image, NULL))
DRIVER_API(cuModuleLoadDataEx, (Module * *module, const void *image),
           load(context, module, image, NULL))
DRIVER_API(cuModuleLoadFatBinary, (Module * *module, const void *image),
           load(context, module, image, NULL))
DRIVER_API(cuModuleUnload, (Module * module), unload(context, module))
DRIVER_API(cuModuleGetFunction, (Function * *function, Module *module, const char *name),
           get_function(context, function, module, name))
DRIVER_API(cuModuleGetGlobal_v2, (void **pointer, size_t *size, Module *module, const char *name),
           get_variable(context, pointer, size, module, name))
DRIVER_QUERY(cuModuleGetLoadingMode, (int *mode), GIVE(mode, LAZY_LOADING))

BOTH(API, cudaLibraryLoadData, cuLibraryLoadData, (Module * *module, const void *image),
     load(context, module, image, NULL))
BOTH(API, cudaLibraryLoadFromFile, cuLibraryLoadFromFile, (Module * *module, const char *path),
     load(context, module, NULL, path))
BOTH(API, cudaLibraryUnload, cuLibraryUnload, (Module * module), unload(context, module))
BOTH(API, cudaLibraryGetKernel, cuLibraryGetKernel,
     (Function * *function, Module *module, const char *name),
     get_function(context, function, module, name))
BOTH(API, cudaLibraryGetGlobal, cuLibraryGetGlobal,
     (void **pointer, size_t *size, Module *module, const char *name),
     get_variable(context, pointer, size, module, name))
BOTH(API, cudaLibraryGetManaged, cuLibraryGetManaged,
     (void **pointer, size_t *size, Module *module, const char *name),
     get_variable(context, pointer, size, module, name))
DRIVER_API(cuLibraryGetModule, (Module * *module, Module *library),
           THEN(handle_check(context, HANDLE_MODULE, library), GIVE(module, library)))

/* ---- The linker only gathers PTX. Its "cubin" is a line of text that stands for that. ---- */

/* The CUjit_option values that ask for a log. */
enum { OPTION_INFO_LOG = 3, OPTION_ERROR_LOG = 5 };

typedef struct linker {
    DeviceCode *code; /* until it is complete */
    char *result;
} Linker;

static void free_linker(void *data)
{
    Linker *linker = data;
    g_clear_pointer(&linker->code, device_code_free);
    g_free(linker->result);
    g_free(linker);
}

static Status create_linker(Context *context, unsigned count, const int *options, void **values,
                            Linker **linker)
{
    for (unsigned i = 0; i < count; i++)
        if ((options[i] == OPTION_INFO_LOG || options[i] == OPTION_ERROR_LOG) && values[i])
            *(char *)values[i] = '\0';
    TRY(GIVE(linker, g_new0(Linker, 1)));
    (*linker)->code = device_code_new();
    handle_add(context, HANDLE_LINKER, *linker, *linker, free_linker);
    return STATUS_OK;
}

static Status check_open(const Context *context, const Linker *linker)
{
    TRY(handle_check(context, HANDLE_LINKER, linker));
    return linker->code ? STATUS_OK : STATUS_ILLEGAL_STATE;
}

static Status complete_link(Context *context, Linker *linker, void **image, size_t *size)
{
    TRY(check_open(context, linker));
    /* The inputs' cubins do not tell how many registers the linked kernels would need. */
    g_clear_pointer(&linker->code->cubin, g_bytes_unref);
    linker->result = g_strdup_printf("// linked by warpsim: %" G_GUINT64_FORMAT, ++context->serial);
    remember_source(context, device_code_image(linker->result), g_steal_pointer(&linker->code));
    GIVE_IF_WANTED(size, strlen(linker->result) + 1);
    return GIVE(image, linker->result);
}

DRIVER_API(cuLinkCreate_v2, (unsigned count, const int *options, void **values, Linker **linker),
           create_linker(context, count, options, values, linker))
DRIVER_API(cuLinkAddData_v2,
           (Linker * linker, int type G_GNUC_UNUSED, const uint8_t *data, size_t size),
           THEN(check_open(context, linker),
                add_image(context, linker->code, (Span){data, size}, true, "cuLinkAddData")))
DRIVER_API(cuLinkAddFile_v2, (Linker * linker, int type G_GNUC_UNUSED, const char *path),
           THEN(check_open(context, linker), add_file(context, linker->code, path)))
DRIVER_API(cuLinkComplete, (Linker * linker, void **image, size_t *size),
           complete_link(context, linker, image, size))
DRIVER_API(cuLinkDestroy, (Linker * linker), handle_remove(context, HANDLE_LINKER, linker))

/* executable.c: a program's fatbins lie back to back in a section of their own. */
#include "sim/runtime/loader/executable.h"

#include "sim/base/error.h"
#include "sim/runtime/loader/fatbin.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const uint32_t magic = FATBIN_MAGIC;

static bool refuse(const char *cause, GError **error)
{
    g_set_error_literal(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, cause);
    return false;
}

/* With -rdc, the PTX of all source files is in the `unlinked` section, and makes one module. That
 * module's cubin is the fatbin in `whole` that has no PTX. */
static bool add_sections(GPtrArray *modules, Span whole, Span unlinked, unsigned compute_capability,
                         GError **error)
{
    g_autoptr(DeviceCode) linked = device_code_new();
    for (Span fatbin; (fatbin = device_code_next_fatbin(&whole)).data;) {
        g_autoptr(DeviceCode) code = device_code_new();
        if (!device_code_add(code, fatbin, compute_capability, error))
            return false;
        if (code->ptx->len > 0)
            g_ptr_array_add(modules, g_steal_pointer(&code));
        else if (!linked->cubin)
            linked->cubin = g_steal_pointer(&code->cubin);
    }
    for (Span fatbin; (fatbin = device_code_next_fatbin(&unlinked)).data;)
        if (!device_code_add(linked, fatbin, compute_capability, error))
            return false;
    if (linked->ptx->len > 0)
        g_ptr_array_add(modules, g_steal_pointer(&linked));
    return modules->len > 0 ||
           refuse("it has no PTX, only machine code. Build it with nvcc -arch=sm_NN", error);
}

static bool add_file(GPtrArray *modules, Span file, unsigned compute_capability, GError **error)
{
    static const char version[] = ".version";
    if (elf_is(file)) {
        Span whole = elf_section(file, ".nv_fatbin");
        Span unlinked = elf_section(file, "__nv_relfatbin");
        if (!whole.data && !unlinked.data)
            return refuse("it has no CUDA kernels", error);
        return add_sections(modules, whole, unlinked, compute_capability, error);
    }
    if (file.size >= sizeof(FatbinHeader) && !memcmp(file.data, &magic, sizeof magic))
        return add_sections(modules, file, (Span){NULL, 0}, compute_capability, error);
    if (file.size == 0 || !memmem(file.data, file.size, version, strlen(version)))
        return refuse("it is not a 64-bit CUDA program, a fatbin or PTX", error);
    DeviceCode *code = device_code_new();
    g_ptr_array_add(modules, code);
    return device_code_add(code, file, compute_capability, error);
}

static bool add_path(GPtrArray *modules, const char *path, unsigned compute_capability,
                     GError **error)
{
    if (access(path, R_OK) != 0)
        return refuse(g_strerror(errno), error);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return refuse("it is not a file", error);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    if (!mapped)
        return false;
    Span file = {(const uint8_t *)g_mapped_file_get_contents(mapped),
                 g_mapped_file_get_length(mapped)};
    return add_file(modules, file, compute_capability, error);
}

GPtrArray *executable_device_code(const char *path, unsigned compute_capability, GError **error)
{
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func((GDestroyNotify)device_code_free);
    if (add_path(modules, path, compute_capability, error))
        return g_steal_pointer(&modules);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

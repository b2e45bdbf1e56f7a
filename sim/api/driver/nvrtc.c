/* nvrtc.c: intercepts nvrtcGetCUBIN, to keep the PTX behind each cubin that the program gets. */
#include "sim/api/driver/module.h"
#include "sim/api/entry.h"

#include <dlfcn.h>

enum { NVRTC_SUCCESS, NVRTC_INTERNAL_ERROR = 11 };

typedef int Getter(void *program, void *result);

/* Calls NVRTC's own function. It may have been loaded privately, out of RTLD_NEXT's reach. */
static int call_nvrtc(const char *name, void *program, void *result)
{
    void *function = dlsym(RTLD_NEXT, name);
    static const char *const libraries[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
    for (size_t i = 0; !function && i < G_N_ELEMENTS(libraries); i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        function = library ? dlsym(library, name) : NULL;
    }
    return function ? ((Getter *)function)(program, result) : NVRTC_INTERNAL_ERROR;
}

EXPORTED(int, nvrtcGetCUBIN, (void *program, char *cubin))
{
    int result = call_nvrtc("nvrtcGetCUBIN", program, cubin);
    size_t cubin_size = 0, ptx_size = 0;
    call_nvrtc("nvrtcGetCUBINSize", program, &cubin_size);
    call_nvrtc("nvrtcGetPTXSize", program, &ptx_size);
    g_autofree char *ptx = g_malloc0(ptx_size + 1);
    if (result != NVRTC_SUCCESS || !elf_is((Span){(uint8_t *)cubin, cubin_size}) ||
        call_nvrtc("nvrtcGetPTX", program, ptx) != NVRTC_SUCCESS)
        return result;

    Call call;
    if (call_begin(&call, CALL_DRIVER | CALL_QUERY) == STATUS_OK) {
        DeviceCode *code = device_code_new();
        g_ptr_array_add(code->ptx, g_steal_pointer(&ptx));
        remember_source(call.context, device_code_image(cubin), code);
    }
    call_end(&call, STATUS_OK);
    return result;
}

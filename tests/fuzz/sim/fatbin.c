/* fatbin.c: a fatbin or a cubin, as cuModuleLoad takes it from a file. */
#include "sim/runtime/loader/cubin.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(const uint8_t *data, size_t size)
{
    g_autoptr(DeviceCode) code = device_code_new();
    g_autoptr(GError) error = NULL;
    bool added = device_code_add(code, (Span){data, size}, 90, &error);
    g_assert_true(added == !error);
    if (added && code->cubin)
        cubin_registers(code->cubin, "fill");
}

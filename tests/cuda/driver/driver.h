// What the programs of this folder share. They use only the driver API, and have no device code but
// PTX.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <string>

#define MUST(...)                                                                                  \
    do {                                                                                           \
        if (int failure = (__VA_ARGS__))                                                           \
            exit((printf("%s -> %d\n", #__VA_ARGS__, failure), 1));                                \
    } while (0)

// Prints a call and its result.
#define SHOW(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

inline CUcontext open_primary()
{
    CUcontext context;
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    return context;
}

// A module whose kernel k(out) runs `body` with `out` in %rd1, and then stores %r1 to %r4 there.
inline std::string ptx_with(const std::string &declarations, const std::string &body)
{
    return ".version 8.8\n.target sm_90\n.address_size 64\n" + declarations +
           "\n.visible .entry k(.param .u64 out) {\n"
           ".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<99>; .reg .f64 %fd<4>; .reg .pred "
           "%p<4>;\n"
           "ld.param.u64 %rd1, [out]; mov.u32 %r1, 0; mov.u32 %r2, 0; mov.u32 %r3, 0; mov.u32 %r4, "
           "0;\n" +
           body + "\nst.global.v4.u32 [%rd1], {%r1, %r2, %r3, %r4};\n}\n";
}

inline CUfunction kernel_of(const void *image)
{
    CUmodule module;
    CUfunction kernel;
    MUST(cuModuleLoadData(&module, image));
    MUST(cuModuleGetFunction(&kernel, module, "k"));
    return kernel;
}

// Runs one warp on zeroed memory that has `input` at byte 16, and prints the first four words.
inline void print_run(const char *name, CUfunction kernel, unsigned long long input = 0)
{
    CUdeviceptr out;
    unsigned words[4];
    void *arguments[] = {&out};
    MUST(cuMemAlloc(&out, 4096));
    MUST(cuMemsetD8(out, 0, 4096));
    MUST(cuMemcpyHtoD(out + 16, &input, sizeof input));
    MUST(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
    MUST(cuMemcpyDtoH(words, out, sizeof words));
    MUST(cuMemFree(out));
    printf("%s: %x %x %x %x\n", name, words[0], words[1], words[2], words[3]);
}

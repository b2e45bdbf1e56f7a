/* record_main.c: run every trial through CUDA's driver API, and print a line for each.
 *
 *   record [--products] [FILE]
 *
 * On an H100 this makes the recording forms.h100, or products.h100. Under warpsim it makes what is
 * compared with that. With a file's name, it also writes every trial's whole output there, for
 * finding which operands a checksum differs on.
 */
#include "tests/instructions/trial.h"

#include <dlfcn.h>
#include <stdio.h>

enum { BUFFER_BYTES = 4 << 20 };

/* Each function of the driver takes integers and pointers, and returns an error's number. Looking
 * them up by name lets this program be built where there is no CUDA. */
#define CUDA(name, parameters, ...)                                                                \
    do {                                                                                           \
        int error = ((int(*) parameters)dlsym(driver, name))(__VA_ARGS__);                         \
        if (error)                                                                                 \
            g_error("%s failed with error %d", name, error);                                       \
    } while (0)

static void *load_kernel(void *driver, const Trial *trial)
{
    g_autoptr(GString) ptx = g_string_new(NULL);
    g_string_printf(ptx, ".version 8.7\n.target sm_90%s\n.address_size 64\n\n",
                    trial->block_warps > 1 ? "a" : "");
    trial_append_kernel(trial, "trial", ptx);
    void *module, *function;
    CUDA("cuModuleLoadData", (void **, const char *), &module, ptx->str);
    CUDA("cuModuleGetFunction", (void **, void *, const char *), &function, module, "trial");
    return function;
}

static uint32_t *run_trial(void *driver, void *function, const Trial *trial, uint64_t buffers[2])
{
    size_t input_bytes = TRIAL_LANES * trial->input_words * sizeof(uint32_t);
    size_t output_bytes = TRIAL_LANES * trial->output_words * sizeof(uint32_t);
    g_autofree uint32_t *input = trial_input(trial);
    uint32_t *output = g_malloc0(output_bytes);
    void *arguments[] = {&buffers[0], &buffers[1]};
    CUDA("cuMemcpyHtoD_v2", (uint64_t, void *, size_t), buffers[0], input, input_bytes);
    CUDA("cuMemcpyHtoD_v2", (uint64_t, void *, size_t), buffers[1], output, output_bytes);
    CUDA("cuLaunchKernel", (void *, int, int, int, int, int, int, int, void *, void **, void **),
         function, TRIAL_WARPS / trial->block_warps, 1, 1, WARP_SIZE * trial->block_warps, 1, 1, 0,
         NULL, arguments, NULL);
    CUDA("cuMemcpyDtoH_v2", (void *, uint64_t, size_t), output, buffers[1], output_bytes);
    return output;
}

int main(int argc, char **argv)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    bool of_products = argc > 1 && g_str_equal(argv[1], "--products");
    FILE *raw = fopen(argc > 1 + of_products ? argv[argc - 1] : "/dev/null", "wb");
    if (!driver || !raw) {
        g_printerr("%s\n", driver ? "cannot write the file of outputs" : dlerror());
        return 2;
    }

    g_autoptr(GPtrArray) trials = of_products ? product_trials_new() : trials_new();
    void *context;
    CUDA("cuInit", (unsigned), 0);
    CUDA("cuDevicePrimaryCtxRetain", (void **, int), &context, 0);
    CUDA("cuCtxSetCurrent", (void *), context);
    uint64_t buffers[2];
    for (unsigned i = 0; i < 2; i++)
        CUDA("cuMemAlloc_v2", (uint64_t *, size_t), &buffers[i], BUFFER_BYTES);

    for (unsigned i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        g_autofree uint32_t *output = run_trial(driver, load_kernel(driver, trial), trial, buffers);
        g_autofree char *summary = trial_summary(trial, output);
        puts(summary);
        fwrite(output, sizeof *output, TRIAL_LANES * trial->output_words, raw);
    }
    return fclose(raw) ? 2 : 0;
}

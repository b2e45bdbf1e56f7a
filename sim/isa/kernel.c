/* kernel.c: frees a lowered kernel. */
#include "sim/isa/kernel.h"

void kernel_free(Kernel *kernel)
{
    g_free((Op *)kernel->ops);
    g_free((Constant *)kernel->constants);
    g_free((SwitchCase *)kernel->cases);
    g_free((PtxLine *)kernel->lines);
    g_free(kernel);
}

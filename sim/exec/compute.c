/* compute.c: ask the host processor which vector instructions it has. */
#include "sim/exec/compute.h"

VectorPath vector_path_best(void)
{
#ifdef __x86_64__
    /* Every processor with these three has the rest of what the Makefile enables with them. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return VECTOR_PLAIN;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return VECTOR_AVX2;
    return VECTOR_AVX512;
#else
    return VECTOR_PLAIN;
#endif
}

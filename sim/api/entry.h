/* entry.h: how the functions that the library exports are defined.
 *
 *     RUNTIME_ASYNC(cudaFreeAsync, (void *pointer, Stream *stream),
 *                   memory_free_async(context, pointer, STREAM(stream)))
 *
 * defines cudaFreeAsync and cudaFreeAsync_ptsz. Each takes the lock, returns a sticky error if
 * there is one, and otherwise the Status that the expression gives. The expression can use
 * `context`. It must pass every stream through STREAM(), which makes NULL the legacy or the
 * per-thread default stream, as the program was built.
 */
#pragma once

#include "sim/api/abi.h"
#include "sim/api/process.h"
#include "sim/runtime/queue/stream.h"

static_assert(sizeof(Status) == sizeof(int) && sizeof(WorkKind) == sizeof(int) &&
                  sizeof(CaptureMode) == sizeof(int) && sizeof(CaptureState) == sizeof(int) &&
                  sizeof(CachePreference) == sizeof(int),
              "programs receive these enums in variables of CUDA's types, which are ints");

/* Starts the definition of an exported function. */
#define EXPORTED(type, name, parameters)                                                           \
    __attribute__((visibility("default"))) type name parameters;                                   \
    type name parameters

#define ENTRY_POINT(name, call_flags, parameters, ...)                                             \
    EXPORTED(Status, name, parameters)                                                             \
    {                                                                                              \
        Call call;                                                                                 \
        Status outcome = call_begin(&call, call_flags);                                            \
        call_note_site(&call, #name, __builtin_return_address(0));                                 \
        Context *context G_GNUC_UNUSED = call.context;                                             \
        return call_end(&call, outcome != STATUS_OK ? outcome : (__VA_ARGS__));                    \
    }

#define STREAM(handle) (!(handle) && call.flags & CALL_PER_THREAD ? STREAM_PER_THREAD : (handle))

/* A program built for per-thread default streams calls a variant whose name ends in _ptsz, or in
 * _ptds for a blocking copy or memset. This defines both variants. */
#define STREAM_VARIANTS(name, suffix, flags, ...)                                                  \
    ENTRY_POINT(name, flags, __VA_ARGS__)                                                          \
    ENTRY_POINT(name##suffix, (flags) | CALL_PER_THREAD, __VA_ARGS__)

#define RUNTIME_API(name, ...) ENTRY_POINT(name, CALL_RUNTIME, __VA_ARGS__)
#define RUNTIME_QUERY(name, ...) ENTRY_POINT(name, CALL_QUERY, __VA_ARGS__)
#define RUNTIME_ASYNC(name, ...) STREAM_VARIANTS(name, _ptsz, CALL_RUNTIME, __VA_ARGS__)
#define RUNTIME_BLOCKING(name, ...) STREAM_VARIANTS(name, _ptds, CALL_RUNTIME, __VA_ARGS__)

#define DRIVER_API(name, ...) ENTRY_POINT(name, CALL_DRIVER, __VA_ARGS__)
#define DRIVER_QUERY(name, ...) ENTRY_POINT(name, CALL_DRIVER | CALL_QUERY, __VA_ARGS__)
#define DRIVER_ASYNC(name, ...) STREAM_VARIANTS(name, _ptsz, CALL_DRIVER, __VA_ARGS__)
#define DRIVER_BLOCKING(name, ...) STREAM_VARIANTS(name, _ptds, CALL_DRIVER, __VA_ARGS__)

/* Defines a function that differs between the two APIs only in name. `kind` is API, QUERY or
 * ASYNC. */
#define BOTH(kind, runtime_name, driver_name, ...)                                                 \
    RUNTIME_##kind(runtime_name, __VA_ARGS__) DRIVER_##kind(driver_name, __VA_ARGS__)

/* Defines a driver function whose first two revisions have the same parameters. */
#define WITH_V2(define, name, ...) define(name, __VA_ARGS__) define(name##_v2, __VA_ARGS__)

/* Where CUDA 12 and 13 mean different things by one name, abi12_NAME and abi13_NAME are exported as
 * its two symbol versions. exports.map hides those names themselves. */
#define VERSIONS_OF(name)                                                                          \
    __asm__(".symver abi12_" #name ", " #name "@libcudart.so.12\n"                                 \
            ".symver abi13_" #name ", " #name "@@libcudart.so.13");

/* Defines the function that CUDA 12 calls NAME_v2 and CUDA 13 calls NAME. CUDA 12's older NAME must
 * be defined beside it, as abi12_NAME. */
#define REVISED_API(name, ...)                                                                     \
    VERSIONS_OF(name) RUNTIME_API(abi13_##name, __VA_ARGS__) RUNTIME_API(name##_v2, __VA_ARGS__)
#define REVISED_ASYNC(name, ...)                                                                   \
    VERSIONS_OF(name)                                                                              \
    VERSIONS_OF(name##_ptsz)                                                                       \
    RUNTIME_ASYNC(abi13_##name, __VA_ARGS__) RUNTIME_ASYNC(name##_v2, __VA_ARGS__)

/* There is one device. */
static inline Status check_device(int device)
{
    return device == 0 ? STATUS_OK : STATUS_INVALID_DEVICE;
}

static inline Status check_flags(unsigned flags, unsigned known)
{
    return flags & ~known ? STATUS_INVALID_VALUE : STATUS_OK;
}

/* `first` if that is an error; otherwise the second status, which is only then evaluated. */
#define THEN(first, ...) ((first) ?: (__VA_ARGS__))

/* Stores a result through an output pointer that may be NULL. */
#define GIVE_IF_WANTED(place, value) ((place) ? (void)(*(place) = (value)) : (void)0)

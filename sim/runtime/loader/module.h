/* module.h: device code that is loaded: its variables have memory, and its kernels can run.
 *
 * A kernel is lowered when it is first needed. Code that the simulator cannot use stops the
 * context.
 */
#pragma once

#include "sim/ptx/program.h"
#include "sim/runtime/loader/device_code.h"
#include "sim/runtime/process/context.h"

typedef struct module Module;

typedef struct function {
    Module *module;
    const Entry *entry;
    const Kernel *kernel;         /* NULL until function_prepare */
    char *name;                   /* demangled; likewise */
    int max_dynamic_shared_bytes; /* as the program set it, or -1 */
    int carveout_pct;             /* likewise */
    CachePreference cache_preference;
    unsigned registers;   /* ptxas's count, or 0; function_prepare looks for it unless it is set */
    uint32_t frame_bytes; /* ptxas's local memory for each thread, or 0; set with `registers` */
    bool warned_of_bad_launch; /* of a launch */
    const void *host_stub;     /* what the runtime API knows it by, or NULL */
} Function;

typedef struct module_hooks {
    /* The module's variables have their initial values: after it is loaded, and after a reset. */
    void (*initialized)(void *user, const Module *module);
    void (*unloading)(void *user, const Module *module);
} ModuleHooks;

/* Takes over `code`. `name` is the file that it came from, for messages. The module is a handle. */
Status module_load(Context *context, DeviceCode *code, const char *name, Module **module);

/* Work that names one of a module's functions keeps the module alive after its handle is gone. */
void module_ref(Module *module);
void module_unref(Module *module);

/* Gives variables and functions' attributes their first values again. */
void module_reset(Module *module);

/* The function is a handle for as long as its module is. */
Status module_function(Module *module, const char *symbol, Function **function);

/* The same for a kernel that the program is known to have: if the PTX lacks it, the context stops.
 */
Status module_require_function(Module *module, const char *symbol, Function **function);

/* NULL if there is none. */
const Variable *module_variable(const Module *module, const char *symbol);

const char *module_name(const Module *module);
const DeviceCode *module_code(const Module *module);
const Program *module_program(const Module *module);

uint64_t module_constant_bytes(const Module *module);

/* A prepared function's local memory on the hardware, if the module has a cubin, and else here. */
uint32_t function_local_bytes(const Function *function);

/* Lowers the function, unless that is done. */
Status function_prepare(Function *function);

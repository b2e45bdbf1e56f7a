/* program.h: from PTX text to kernels that can run. The way into this folder.
 *
 *     Program *program = program_new(texts, count, &error);
 *     for each of program_variables(program): allocate it and set its `address`;
 *     for each of them again: variable_initialize(variable, memory);
 *     const Entry *entry = program_find_entry(program, "_Z5saxpyifPKfPf");
 *     Kernel *kernel = program_lower(program, entry, &options, &error);
 *
 * A function's body is not read until a kernel that reaches it is lowered. So a large module opens
 * quickly, and a bad or unsupported instruction, or an undefined function, fails only the kernels
 * that need it. Errors read `name:line: cause`. One thread uses a program at a time.
 */
#pragma once

#include "sim/isa/kernel.h"
#include "sim/ptx/error.h"

#include <stddef.h>

typedef struct program Program;

typedef struct parameter {
    uint32_t offset, size;
} Parameter;

/* A kernel's declaration. Its shared and local memory are known once it is lowered. */
typedef struct entry {
    const char *symbol;
    const Parameter *parameters;
    uint32_t parameter_count;
    uint32_t argument_bytes;
    /* Launch bounds, each 0 if it is not given. */
    uint32_t max_threads;         /* .maxntid, multiplied out */
    uint32_t required_threads[3]; /* .reqntid */
    uint32_t min_blocks;          /* .minnctapersm */
    uint32_t max_registers;       /* .maxnreg */
    uint32_t ptx_target;          /* the module's .target: 90 for sm_90 */
} Entry;

/* A variable in global or constant memory. */
typedef struct variable {
    const char *symbol;
    Space space;
    bool managed;
    uint64_t size;
    uint32_t alignment;
    uint64_t address; /* the caller's to set, before it initializes or lowers anything */
} Variable;

typedef struct lower_options {
    bool optimize;               /* false for -G and ptxas -O0 */
    bool contract;               /* -fmad: a multiply and an add may become one fma */
    Modifier load_cache;         /* -dlcm, or MODIFIER_COUNT for none */
    Modifier store_cache;        /* -dscm, likewise */
    uint32_t compute_capability; /* of the GPU: 90 for 9.0 */
    uint32_t reserved_shared;    /* the bytes at the start of shared memory that are the system's */
    uint32_t max_registers;      /* -maxrregcount, or 0 */
    uint32_t registers;          /* what ptxas gave each thread, or 0 if there is no cubin */
    uint32_t frame_bytes;        /* the local memory that it gave each, spills included; or 0 */
} LowerOptions;

/* Reads the modules' declarations and links them: one module, or several from -rdc. Each text ends
 * in a NUL. The program copies the names and the texts. */
Program *program_new(const PtxText *modules, size_t count, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Every kernel (Entry *) and every variable (Variable *) that is defined, in the order of the text.
 * A weak symbol that lost to another definition is left out. */
const GPtrArray *program_entries(const Program *program);
const GPtrArray *program_variables(const Program *program);

/* NULL if there is none. Of several modules' private symbols with one name, the first is found. */
const Entry *program_find_entry(const Program *program, const char *symbol);
Variable *program_find_variable(const Program *program, const char *symbol);

/* Writes the variable's initial value to `memory`, which is `size` zero bytes. */
void variable_initialize(const Variable *variable, void *memory);

/* Lowers a kernel anew. It must be freed before its program is. */
Kernel *program_lower(Program *program, const Entry *entry, const LowerOptions *options,
                      GError **error);
void kernel_free(Kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)

/* The kernel's operations as text, one a line, for people to read. The caller frees it. */
char *kernel_listing(const Kernel *kernel);

/* program.h: from PTX text to kernels that can run. Other folders include only this header.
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
#include "sim/ptx/ir/options.h"
#include "sim/ptx/syntax/link.h"

/* Lowers a kernel anew. It must be freed before its program is. */
Kernel *program_lower(Program *program, const Entry *entry, const LowerOptions *options,
                      GError **error);

/* link.h: a program, which is one or more PTX modules with their symbols resolved. */
#pragma once

#include "sim/isa/kernel.h"
#include "sim/ptx/syntax/error.h"
#include "sim/ptx/syntax/exports.h"

#include <stddef.h>

typedef struct program Program;

/* Reads the modules' declarations and links them: one module, or several from -rdc. Each text ends
 * in a NUL. The program copies the names and the texts. */
Program *program_new(const PtxText *modules, size_t count, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Adds copies of a text's public names to two sets: those that it defines, and those that it only
 * declares. A text that cannot be read has none. */
void ptx_list_names(const char *text, GHashTable *defined, GHashTable *declared);

/* Every kernel (Entry *) and every variable (Variable *) that is defined, in the order of the text.
 * A weak symbol that lost to another definition is left out. */
const GPtrArray *program_entries(const Program *program);
const GPtrArray *program_variables(const Program *program);

/* NULL if there is none. Of several modules' private symbols with one name, the first is found. */
const Entry *program_find_entry(const Program *program, const char *symbol);
Variable *program_find_variable(const Program *program, const char *symbol);

/* Writes the variable's initial value to `memory`, which is `size` zero bytes. */
void variable_initialize(const Variable *variable, void *memory);

/* The functions (PtxFunction *) that an indirect call may reach, because a variable's initial value
 * or some body takes their address. The first call reads every body. */
const GPtrArray *program_pointees(Program *program);

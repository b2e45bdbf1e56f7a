/* elf_file.h: the sections and symbols of a 64-bit ELF file in memory: a program's or a cubin's.
 *
 * Every offset is checked, and what lies outside the file reads as absent. This uses no library and
 * allocates nothing, so it works before a process's constructors have run.
 */
#pragma once

#include "sim/runtime/loader/span.h"

#include <elf.h>

typedef struct elf_symbols {
    Span table, names;
    size_t count;
} ElfSymbols;

bool elf_is(Span file);

/* The size of a file that is known only by its start, which elf_is has accepted. */
size_t elf_size(const void *start);

/* The contents of the section with this name. */
Span elf_section(Span file, const char *name);

/* The table of type SHT_SYMTAB or SHT_DYNSYM. */
ElfSymbols elf_symbols(Span file, uint32_t type);

/* Reads a symbol and returns its name, which is "" if there is no such symbol. */
const char *elf_symbol(const ElfSymbols *symbols, size_t index, Elf64_Sym *symbol);

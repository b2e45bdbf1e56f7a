/* cubin.c: reads the records of a cubin's .nv.info section, and runs ptxas. */
#include "sim/runtime/loader/cubin.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FORMAT_SIZED = 4, ATTRIBUTE_FRAME = 0x11, ATTRIBUTE_REGISTERS = 0x2f };

typedef struct info_record {
    uint8_t format, attribute;
    uint16_t value; /* in FORMAT_SIZED, the number of bytes that follow */
} InfoRecord;
static_assert(sizeof(InfoRecord) == 4, "InfoRecord must keep the layout of the .nv.info section");

static uint32_t kernel_attribute(GBytes *cubin, const char *symbol, unsigned attribute)
{
    Span file = span_of_bytes(cubin);
    Span records = elf_section(file, ".nv.info");
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);

    InfoRecord record;
    for (size_t offset = 0; span_read(records, offset, &record, sizeof record);) {
        offset += sizeof record;
        if (record.format != FORMAT_SIZED)
            continue;
        struct {
            uint32_t symbol, value;
        } payload;
        Elf64_Sym entry;
        if (record.attribute == attribute && span_read(records, offset, &payload, sizeof payload) &&
            strcmp(elf_symbol(&symbols, payload.symbol, &entry), symbol) == 0)
            return payload.value;
        offset += record.value;
    }
    return 0;
}

unsigned cubin_registers(GBytes *cubin, const char *symbol)
{
    uint32_t registers = kernel_attribute(cubin, symbol, ATTRIBUTE_REGISTERS);
    return MIN(registers, UINT8_MAX);
}

uint32_t cubin_local_bytes(GBytes *cubin, const char *symbol)
{
    return kernel_attribute(cubin, symbol, ATTRIBUTE_FRAME);
}

/* The path by which a child process opens one of this process's descriptors. */
static char *path_of(int file)
{
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

static GBytes *run_ptxas(const DeviceCode *code, const char *symbol, unsigned architecture,
                         int input, int output)
{
    g_autofree char *input_path = path_of(input);
    g_autofree char *output_path = path_of(output);
    g_autofree char *quoted_symbol = g_shell_quote(symbol);
    g_autofree char *line =
        g_strdup_printf("ptxas -arch sm_%u -e %s %s %s %s -o %s", architecture, quoted_symbol,
                        code->debug ? "-g" : "", code->options->str, input_path, output_path);
    g_auto(GStrv) command = NULL;
    if (!g_shell_parse_argv(line, NULL, &command, NULL))
        return NULL;

    /* ptxas's exit status is not needed: when it fails, it writes no cubin. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    g_spawn_sync(NULL, command, environment,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
    char *contents;
    size_t size;
    if (!g_file_get_contents(output_path, &contents, &size, NULL))
        return NULL;
    return g_bytes_new_take(contents, size);
}

GBytes *cubin_assemble(const DeviceCode *code, const char *symbol, unsigned architecture)
{
    g_autofree char *assembler = g_find_program_in_path("ptxas");
    if (!assembler || code->ptx->len != 1 || code->untrusted)
        return NULL;
    const char *text = code->ptx->pdata[0];
    ssize_t length = (ssize_t)strlen(text);
    int input = memfd_create("ptx", MFD_CLOEXEC), output = memfd_create("cubin", MFD_CLOEXEC);
    GBytes *cubin = NULL;
    if (input >= 0 && output >= 0 && write(input, text, length) == length)
        cubin = run_ptxas(code, symbol, architecture, input, output);
    close(input);
    close(output);
    return cubin;
}

/* kernel.c: the PTX kernel that runs a trial. Argument i is in the registers %ai_0, %ai_1, ... */
#include "tests/instructions/trial.h"

enum { ROW_BYTES = WARP_SIZE * sizeof(uint32_t), CELL_BYTES = 8 };

typedef struct writer {
    const Trial *trial;
    GString *ptx;
    unsigned offsets[MAX_ARGUMENTS]; /* in the warp's input or output */
} Writer;

#define EMIT(writer, ...) g_string_append_printf((writer)->ptx, __VA_ARGS__)

static bool is_in_registers(const Argument *argument)
{
    return argument->role != ROLE_IMMEDIATE && argument->role != ROLE_TILE &&
           argument->role != ROLE_DESCRIPTOR && argument->role != ROLE_EARLY;
}

static void write_prologue(Writer *writer, const char *symbol)
{
    const Trial *trial = writer->trial;
    EMIT(writer, ".visible .entry %s(.param .u64 input, .param .u64 output)\n{\n", symbol);
    EMIT(writer, ".reg .b32 %%warp, %%lane, %%low, %%high;\n");
    EMIT(writer, ".reg .b64 %%input, %%output, %%lane_input, %%lane_output, %%cell;\n");
    for (unsigned i = 0; i < trial->argument_count; i++) {
        const Argument *argument = &trial->arguments[i];
        if (argument->type == TYPE_PRED)
            EMIT(writer, ".reg .pred %%a%u_0;\n", i);
        else if (is_in_registers(argument))
            EMIT(writer, ".reg .b%u %%a%u_<%u>;\n", register_bits(trial, argument), i,
                 argument->count);
    }
    EMIT(writer, "mov.u32 %%warp, %%ctaid.x;\nmov.u32 %%lane, %%tid.x;\n");
    if (trial->block_warps > 1) {
        EMIT(writer, "shr.u32 %%low, %%lane, 5;\nand.b32 %%lane, %%lane, 31;\n");
        EMIT(writer, "mad.lo.u32 %%warp, %%warp, %u, %%low;\n", trial->block_warps);
    }
    const char *const sides[] = {"input", "output"};
    const unsigned words[] = {trial->input_words, trial->output_words};
    for (unsigned i = 0; i < 2; i++) {
        const char *side = sides[i];
        EMIT(writer, "ld.param.u64 %%%s, [%s];\n", side, side);
        EMIT(writer, "mad.wide.u32 %%%s, %%warp, %u, %%%s;\n", side, words[i] * ROW_BYTES, side);
        EMIT(writer, "mad.wide.u32 %%lane_%s, %%lane, 4, %%%s;\n", side, side);
    }
}

static void write_load(Writer *writer, unsigned i, unsigned element)
{
    const Argument *argument = &writer->trial->arguments[i];
    unsigned bits = register_bits(writer->trial, argument);
    unsigned offset = writer->offsets[i] + element * (bits == 64 ? 2 : 1) * ROW_BYTES;
    if (bits == 16 || bits == 32) {
        EMIT(writer, "ld.global.b%u %%a%u_%u, [%%lane_input+%u];\n", bits,
             argument->role == ROLE_ADDEND ? 0 : i, element, offset);
        if (argument->role == ROLE_CARRY)
            EMIT(writer, "add.cc.u32 %%low, %%a%u_0, 0xffffffff;\n", i);
        return;
    }
    EMIT(writer, "ld.global.b32 %%low, [%%lane_input+%u];\n", offset);
    if (bits == 1) {
        EMIT(writer, "setp.ne.u32 %%a%u_0, %%low, 0;\n", i);
    } else {
        EMIT(writer, "ld.global.b32 %%high, [%%lane_input+%u];\n", offset + ROW_BYTES);
        EMIT(writer, "mov.b64 %%a%u_%u, {%%low, %%high};\n", i, element);
    }
}

static void write_store(Writer *writer, unsigned i, unsigned element)
{
    const Argument *argument = &writer->trial->arguments[i];
    unsigned bits = register_bits(writer->trial, argument);
    unsigned offset = writer->offsets[i] + element * (bits == 64 ? 2 : 1) * ROW_BYTES;
    if (bits == 16 || bits == 32) {
        if (argument->role == ROLE_CARRY)
            EMIT(writer, "addc.u32 %%a%u_0, 0, 0;\n", i);
        EMIT(writer, "st.global.b%u [%%lane_output+%u], %%a%u_%u;\n", bits, offset, i, element);
        return;
    }
    if (bits == 1) {
        EMIT(writer, "selp.u32 %%low, 1, 0, %%a%u_0;\n", i);
    } else {
        EMIT(writer, "mov.b64 {%%low, %%high}, %%a%u_%u;\n", i, element);
        EMIT(writer, "st.global.b32 [%%lane_output+%u], %%high;\n", offset + ROW_BYTES);
    }
    EMIT(writer, "st.global.b32 [%%lane_output+%u], %%low;\n", offset);
}

static void write_operand(Writer *writer, unsigned i)
{
    const Trial *trial = writer->trial;
    const Argument *argument = &trial->arguments[i];
    if (argument->role == ROLE_IMMEDIATE) {
        EMIT(writer, "%d", argument->number);
    } else if (argument->role == ROLE_DESCRIPTOR) {
        EMIT(writer, "%%descriptor%u", i);
    } else if (argument->role == ROLE_TILE) {
        EMIT(writer, "[%%%s]", i < trial->destination_count ? "output" : "input");
    } else if (trial->is_atomic && i == 1) {
        EMIT(writer, "[%%cell]");
    } else if (argument->is_vector) {
        for (unsigned element = 0; element < argument->count; element++)
            EMIT(writer, "%s%%a%u_%u", element ? ", " : "{", i, element);
        EMIT(writer, "}");
    } else {
        EMIT(writer, "%s%%a%u_0%s", argument->negated ? "-" : "", i, argument->selector);
    }
}

static void write_instruction(Writer *writer)
{
    EMIT(writer, "%s", writer->trial->name);
    for (unsigned i = 0; i < writer->trial->argument_count; i++) {
        const Argument *argument = &writer->trial->arguments[i];
        if (argument->role == ROLE_CARRY || argument->role == ROLE_ADDEND)
            continue;
        EMIT(writer, "%s", i == 0 ? " " : argument->joined ? "|" : ", ");
        write_operand(writer, i);
    }
    EMIT(writer, ";\n");
}

/* Each lane has a cell of memory. In global memory that is in the input, which has been read. */
static void write_atomic(Writer *writer)
{
    const Argument *cell = &writer->trial->arguments[0];
    const char *space = strstr(writer->trial->name, ".shared") ? "shared" : "global";
    unsigned bits = register_bits(writer->trial, cell);
    EMIT(writer, "bar.sync 0;\n");
    EMIT(writer, "mov.u64 %%cell, %s;\n", g_str_equal(space, "shared") ? "cells" : "%input");
    EMIT(writer, "mad.wide.u32 %%cell, %%lane, %u, %%cell;\n", CELL_BYTES);
    for (unsigned i = 0; i < cell->count; i++)
        EMIT(writer, "st.volatile.%s.b%u [%%cell+%u], %%a1_%u;\n", space, bits, i * bits / 8, i);
    write_instruction(writer);
    EMIT(writer, "membar.gl;\n");
    for (unsigned i = 0; i < cell->count; i++)
        EMIT(writer, "ld.volatile.%s.b%u %%a0_%u, [%%cell+%u];\n", space, bits, i, i * bits / 8);
}

/* Copies the argument's words to shared memory, at a multiple of 1,024 bytes, and describes them.
 */
static void write_descriptor(Writer *writer, unsigned i)
{
    const Argument *argument = &writer->trial->arguments[i];
    unsigned pitch = writer->trial->block_warps * ROW_BYTES;
    EMIT(writer, ".shared .align 1024 .b8 matrix%u[%u];\n", i, argument->count * pitch);
    EMIT(writer, ".reg .b64 %%descriptor%u;\nmov.u64 %%descriptor%u, matrix%u;\n", i, i, i);
    EMIT(writer, "mov.u32 %%low, %%tid.x;\nmad.wide.u32 %%cell, %%low, 4, %%descriptor%u;\n", i);
    for (unsigned j = 0; j < argument->count; j++) {
        EMIT(writer, "ld.global.b32 %%low, [%%lane_input+%u];\n",
             writer->offsets[i] + j * ROW_BYTES);
        EMIT(writer, "st.shared.b32 [%%cell+%u], %%low;\n", j * pitch);
    }
    EMIT(writer, "bfe.u64 %%descriptor%u, %%descriptor%u, 4, 14;\n", i, i);
    EMIT(writer, "add.u64 %%descriptor%u, %%descriptor%u, 0x%" G_GINT64_MODIFIER "x;\n", i, i,
         argument->descriptor);
}

static void write_wgmma(Writer *writer)
{
    const Trial *trial = writer->trial;
    for (unsigned i = 0; i < trial->argument_count; i++) {
        if (trial->arguments[i].role == ROLE_DESCRIPTOR)
            write_descriptor(writer, i);
        if (trial->arguments[i].role == ROLE_EARLY)
            EMIT(writer, "mov.u32 %%low, %%ctaid.x;\nsetp.lt.u32 %%a%u_0, %%low, %u;\n", i,
                 TRIAL_WARPS / trial->block_warps / 2);
    }
    EMIT(writer, "fence.proxy.async;\nbar.sync 0;\nwgmma.fence.sync.aligned;\n");
    write_instruction(writer);
    EMIT(writer, "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;\n");
}

void trial_append_kernel(const Trial *trial, const char *symbol, GString *ptx)
{
    Writer writer = {.trial = trial, .ptx = ptx};
    for (unsigned i = 1; i < trial->argument_count; i++)
        if (i != trial->destination_count)
            writer.offsets[i] =
                writer.offsets[i - 1] + argument_words(&trial->arguments[i - 1]) * ROW_BYTES;

    write_prologue(&writer, symbol);
    for (unsigned i = trial->destination_count; i < trial->argument_count; i++)
        for (unsigned j = 0; is_in_registers(&trial->arguments[i]) && j < trial->arguments[i].count;
             j++)
            write_load(&writer, i, j);
    if (trial->is_atomic) {
        EMIT(&writer, ".shared .align %u .b8 cells[%u];\n", CELL_BYTES, WARP_SIZE * CELL_BYTES);
        write_atomic(&writer);
    } else if (trial->block_warps > 1) {
        write_wgmma(&writer);
    } else {
        write_instruction(&writer);
    }
    for (unsigned i = 0; i < trial->destination_count; i++)
        for (unsigned j = 0; is_in_registers(&trial->arguments[i]) && j < trial->arguments[i].count;
             j++)
            write_store(&writer, i, j);
    EMIT(&writer, "ret;\n}\n\n");
}

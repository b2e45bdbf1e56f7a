/* blocks.c: the columns of blocks.csv.gz. */
#include "sim/stats/blocks.h"

#include "sim/base/text.h"
#include "sim/stats/tables.h"

void blocks_format_header(GString *text)
{
    g_string_append(text, "launch,x,y,z,sm,start_cycle,end_cycle,warp_instructions,main_stall,"
                          "last_warp_cycles,last_warp_ptx_line\n");
}

void blocks_format(const BlockReport *blocks, size_t count, GString *text)
{
    for (const BlockReport *block = blocks; block < blocks + count; block++) {
        text_commit(text, text_digits(text_reserve(text, TEXT_MAX_DIGITS), block->launch));
        for (size_t axis = 0; axis < G_N_ELEMENTS(block->index); axis++)
            text_number(text, ',', block->index[axis]);
        text_number(text, ',', block->sm);
        text_number(text, ',', block->start_cycle);
        text_number(text, ',', block->end_cycle);
        text_number(text, ',', block->warp_instructions);
        g_string_append(g_string_append_c(text, ','),
                        COUNTERS[block->main_stall].name + strlen("stall_"));
        text_number(text, ',', block->last_warp_cycles);
        text_number(text, ',', block->last_warp_ptx_line);
        g_string_append_c(text, '\n');
    }
}

/* blocks_csv.c: turns the rows of blocks.csv.gz into records. */
#include "logparse/read/blocks_csv.h"

#include <math.h>

#include "logparse/base/csv.h"
#include "logparse/base/input.h"
#include "logparse/base/text.h"

#define BLOCKS_FILE "blocks.csv.gz"

enum { LAUNCH, X, Y, Z, SM, PTX_LINE, START, END, INSTRUCTIONS, LAST_WARP, MAIN_STALL, FIELDS };

static const char *const FIELD_NAMES[FIELDS] = {"launch",
                                                "x",
                                                "y",
                                                "z",
                                                "sm",
                                                "last_warp_ptx_line",
                                                "start_cycle",
                                                "end_cycle",
                                                "warp_instructions",
                                                "last_warp_cycles",
                                                "main_stall"};

static bool read_block(const Csv *csv, const int columns[FIELDS], BlockRecord *block,
                       GError **error)
{
    double values[MAIN_STALL];
    for (int field = 0; field < MAIN_STALL; field++) {
        if (!csv_count(csv, columns[field], &values[field], error))
            return false;
        if (isnan(values[field]) || (field < START && values[field] > G_MAXINT))
            return csv_fail(csv, columns[field], "is not a count in range", error);
    }
    *block = (BlockRecord){.launch = (unsigned)values[LAUNCH],
                           .index = {(unsigned)values[X], (unsigned)values[Y], (unsigned)values[Z]},
                           .sm = (unsigned)values[SM],
                           .start_cycle = values[START],
                           .end_cycle = values[END],
                           .warp_instructions = values[INSTRUCTIONS],
                           .last_warp_cycles = values[LAST_WARP],
                           .last_warp_ptx_line = (unsigned)values[PTX_LINE]};
    const char *stall = csv_text(csv, columns[MAIN_STALL]);
    memcpy(block->main_stall, stall, text_prefix_length(stall, sizeof block->main_stall - 1));
    return true;
}

GArray *blocks_csv_read(const Run *run, int launch, GError **error)
{
    g_autofree char *path =
        run->files.manifest ? input_path_inside(run->files.folder, BLOCKS_FILE) : NULL;
    if (!path) {
        logparse_fail(error, LOGPARSE_ERROR_MISSING,
                      "%s has no record of its blocks: that is a run folder's " BLOCKS_FILE
                      ", which older ones lack",
                      run->path);
        return NULL;
    }
    g_autoptr(Csv) csv = csv_open(path, FIELD_NAMES[START], error);
    if (!csv)
        return NULL;
    int columns[FIELDS];
    for (int field = 0; field < FIELDS; field++) {
        columns[field] = csv_column(csv, FIELD_NAMES[field]);
        if (columns[field] < 0) {
            logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s: no column \"%s\"", path,
                          FIELD_NAMES[field]);
            return NULL;
        }
    }
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(BlockRecord));
    while (csv_next(csv)) {
        BlockRecord block = {0};
        if (!read_block(csv, columns, &block, error))
            return NULL;
        if (launch == ALL_LAUNCHES || block.launch == (unsigned)launch)
            g_array_append_val(blocks, block);
    }
    return g_steal_pointer(&blocks);
}

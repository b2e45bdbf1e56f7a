/* folder.c: the files of a run folder or of GPGPU-Sim's, and the user's own settings. */
#include "logparse/model/run.h"
#include "logparse/read/open.h"
#include "tests/fuzz/examine.h"
#include "visualizer/plot/layout/aerialvision.h"
#include "visualizer/plot/timeline/figure.h"

#define AERIALVISION ".gpgpu_sim/aerialvision/"

static const char *const NAMES[] = {"run.json",
                                    "intervals.log",
                                    "lines.csv",
                                    "launch_lines.csv.gz",
                                    "program.ptx",
                                    "sources/main.cu",
                                    "gpgpusim_visualizer.log",
                                    "gpgpu_inst_stats.txt",
                                    "gpgpusim.config",
                                    "output.txt",
                                    "kernels.csv",
                                    "a.layout",
                                    (AERIALVISION "variables.txt"),
                                    (AERIALVISION "bookmarks.txt"),
                                    (AERIALVISION "config.rc"),
                                    NULL};

static void draw_layout(const char *layout, size_t input_size)
{
    Run *run = run_open(fuzz_folder(), NULL, NULL);
    if (!run)
        return;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_unref);
    g_ptr_array_add(runs, run);
    g_ptr_array_add(runs, run_ref(run));
    g_autoptr(Figure) figure = figure_new(runs, &(FigureOptions){.layout = layout}, NULL);
    if (figure && input_size % 16 == 0) { /* drawing is slow */
        Drawing drawing = figure_drawing(figure);
        g_free(image_transcript(&drawing));
    }
}

void fuzz_one(const uint8_t *data, size_t size)
{
    fuzz_write_parts(NAMES, data, size);
    examine_run(fuzz_folder(), size);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_unref(aerialvision_bookmarks(problems));
    if (fuzz_path("a.layout"))
        draw_layout(fuzz_path("a.layout"), size);
}

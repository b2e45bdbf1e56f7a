/* routines_test.c: each routine gives the H100's results, on every vector path that this host has.
 */
#include "sim/exec/decode/bind.h"
#include "tests/instructions/direct.h"
#include "tests/support/hardware.h"

static size_t output_words(const Trial *trial)
{
    return TRIAL_LANES * trial->output_words;
}

static void check_masked(const Trial *trial, const uint32_t *input, const uint32_t *whole,
                         VectorPath path)
{
    const LaneMask mask = 0x5a3c96e1;
    g_autofree uint32_t *output = trial_run_directly(trial, input, path, mask, false);
    for (size_t i = 0; i < output_words(trial); i++) {
        bool untouched = output[i] == UINT32_MAX || output[i] == UINT16_MAX || output[i] == true;
        if (mask >> i % WARP_SIZE & 1 ? output[i] != whole[i] : !untouched)
            g_error("%s is wrong under a mask, on path %d", trial->name, path);
    }
}

static void check_same(const Trial *trial, const uint32_t *input, const uint32_t *expected,
                       VectorPath path, bool in_place)
{
    g_autofree uint32_t *output = trial_run_directly(trial, input, path, ALL_LANES, in_place);
    if (memcmp(output, expected, output_words(trial) * sizeof *output) != 0)
        g_error("%s differs on path %d%s", trial->name, path, in_place ? ", in place" : "");
}

static void test_recording(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    g_auto(GStrv) recording = hardware_load(FORMS_RECORDING);
    g_assert_cmpuint(g_strv_length(recording), ==, trials->len);
    g_autoptr(GString) summaries = g_string_new(NULL);
    g_test_message("%d vector paths", vector_path_best() + 1);
    for (unsigned i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        /* program_test.c has the forms that need more than one routine. */
        if (!trial_is_direct(trial)) {
            g_string_append_printf(summaries, "%s\n", recording[i]);
            continue;
        }
        g_autofree uint32_t *input = trial_input(trial);
        g_autofree uint32_t *output =
            trial_run_directly(trial, input, VECTOR_PLAIN, ALL_LANES, false);
        g_autofree char *summary = trial_summary(trial, output);
        g_string_append_printf(summaries, "%s\n", summary);
        for (VectorPath path = VECTOR_PLAIN; path <= vector_path_best(); path++) {
            check_same(trial, input, output, path, true);
            check_masked(trial, input, output, path);
        }
    }
    assert_matches_hardware(FORMS_RECORDING, summaries->str);
}

static ComputeFn *bind_like(const char *name, const char *model)
{
    g_autoptr(GPtrArray) trials = trials_new();
    for (unsigned i = 0; i < trials->len; i++) {
        Trial trial = *(Trial *)trials->pdata[i];
        if (g_str_equal(trial.name, model)) {
            trial.name = (char *)name;
            Op op = trial_op(&trial, false);
            return compute_bind(NULL, &op, VECTOR_PLAIN);
        }
    }
    g_error("there is no trial %s", model);
}

static void test_unknown_forms(void)
{
    static const char *const names[] = {
        "add.sat.u32",   "add.rn.s32", "add.rn.rz.relu.f32", "mul.s32",
        "mul.lo.hi.s32", "div.f32",    "add.ftz.f64",        "add.s64",
        "fma.rn.f32",    "min.e4m3",   "add.s32.s32",        "add.sync.s32",
    };
    g_assert_nonnull(bind_like("sub.u32", "add.s32"));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (bind_like(names[i], "add.s32"))
            g_error("%s with two words as its sources has a routine", names[i]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/routines/recording", test_recording);
    g_test_add_func("/routines/unknown-forms", test_unknown_forms);
    return g_test_run();
}

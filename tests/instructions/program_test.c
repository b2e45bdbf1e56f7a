/* program_test.c: the programs that made the recordings print the same under warpsim, where each
 * form is parsed and lowered too. */
#include "sim/exec/compute.h"
#include "tests/instructions/trial.h"
#include "tests/support/command.h"
#include "tests/support/hardware.h"

static void check_program(const char *program, const char *path)
{
    /* Asking ptxas for each kernel's registers would take minutes. */
    const Outcome *outcome =
        run_command("env", "PTXAS=", WARPSIM, "run", "--functional", "--threads", "1", "-o",
                    scratch_path("run"), program, NULL);
    assert_status(outcome, 0);
    assert_matches_hardware(path, outcome->out);
}

static void test_forms(void)
{
    check_program(BUILD_DIR "/tests/instructions/record", FORMS_RECORDING);
}

/* routines_test.c cannot run these, so each vector path is tried here. */
static void test_products(void)
{
    static const char *const names[] = {"plain", "avx2", "avx512"};
    for (VectorPath path = VECTOR_PLAIN; path <= vector_path_best(); path++) {
        const Outcome *outcome =
            run_command("env", "PATH=/nonexistent", WARPSIM, "run", "--functional", "--vector-path",
                        names[path], "-o", scratch_path(names[path]),
                        BUILD_DIR "/tests/instructions/record", "--products", NULL);
        assert_status(outcome, 0);
        assert_matches_hardware(PRODUCTS_RECORDING, outcome->out);
    }
}

static void test_textures(void)
{
    check_program(BUILD_DIR "/cuda/tests/cuda/textures", "tests/instructions/textures.h100");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/instructions/forms", test_forms);
    g_test_add_func("/instructions/products", test_products);
    g_test_add_func("/instructions/textures", test_textures);
    return g_test_run();
}

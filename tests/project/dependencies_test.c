/* dependencies_test.c: how tools/install-deps gets nvcc, with a script standing in for pip. */
#include "tests/support/command.h"

#include <signal.h>

/* Sets up a system in the folder $0, and runs the script $1. It has every Debian package, and an
 * nvcc that is too old.
 * "pip" notes its call, unpacks an nvcc 13 into its --target, and then does $PIP_ENDING. */
static const char SETUP[] =
    "mkdir -p \"$0/bin\" \"$0/share\"\n"
    "program() { printf '#!/bin/sh\\n%s\\n' \"$2\" > \"$0/bin/$1\"; chmod +x \"$0/bin/$1\"; }\n"
    "program nvcc 'echo release 12.4'\n"
    "program nvcc-13 'echo release 13.0'\n"
    "program dpkg-query 'echo installed'\n"
    "program python3 '[ \"$3\" = install ] || exit 0\n"
    "    echo pip ran; while [ \"$1\" != --target ]; do shift; done; top=$2/nvidia/cu13\n"
    "    mkdir -p \"$top/bin\" \"$top/lib\"; cp \"${0%/*}/nvcc-13\" \"$top/bin/nvcc\"\n"
    "    touch \"$top/lib/libcudart.so.13\"; eval \"$PIP_ENDING\"'\n"
    "export PATH=$0/bin:$PATH CUDA_PREFIX=$0/share/cuda\n"
    "unset NVCC INSTALL_DEPS\n"
    "eval \"$1\"";

static const Outcome *shell(const char *folder, const char *script)
{
    return run_command("sh", "-ec", SETUP, folder, script, NULL);
}

static void test_installs_once(void)
{
    const char *folder = scratch_path("a user's home");
    const Outcome *first = shell(folder, "tools/install-deps cuda");
    assert_status(first, 0);
    assert_contains(first->out, "pip ran");
    assert_status(shell(folder, "test -f \"$CUDA_PREFIX/lib64/libcudart.so\""), 0);
    g_assert_cmpstr(shell(folder, "tools/install-deps cuda; ls \"$0/share\"")->out, ==, "cuda\n");
}

static void test_failure_leaves_no_prefix(void)
{
    const char *folder = scratch_path("home");
    const Outcome *failed = shell(folder, "PIP_ENDING=false tools/install-deps cuda");
    assert_status(failed, 1);
    assert_contains(failed->err, "pip could not install");
    g_assert_cmpstr(shell(folder, "ls \"$0/share\"")->out, ==, "");

    const Outcome *killed = shell(folder, "PIP_ENDING='kill -KILL $PPID' tools/install-deps cuda");
    assert_status(killed, 128 + SIGKILL);
    assert_status(shell(folder, "test ! -e \"$CUDA_PREFIX\""), 0);
    assert_status(shell(folder, "tools/install-deps cuda; test -x \"$CUDA_PREFIX/bin/nvcc\""), 0);
}

static void test_other_files_are_kept(void)
{
    const char *folder = scratch_path("home");
    const Outcome *refused = shell(
        folder, "mkdir \"$CUDA_PREFIX\"; touch \"$CUDA_PREFIX/mine\"; tools/install-deps cuda");
    assert_status(refused, 1);
    assert_contains(refused->err, "holds something else");
    g_assert_cmpstr(shell(folder, "ls \"$CUDA_PREFIX\"")->out, ==, "mine\n");
}

static void test_only_advises(void)
{
    const Outcome *advice = shell(scratch_path("home"), "INSTALL_DEPS=no tools/install-deps cuda");
    assert_status(advice, 1);
    assert_contains(advice->err, "tools/install-deps cuda");
    g_assert_null(strstr(advice->out, "pip ran"));
}

static void test_named_nvcc(void)
{
    const char *folder = scratch_path("home");
    const Outcome *old = shell(folder, "NVCC=$0/bin/nvcc tools/install-deps cuda");
    assert_status(old, 0);
    g_assert_cmpstr(old->out, ==, "");
    const Outcome *missing = shell(folder, "NVCC=$0/missing tools/install-deps cuda");
    assert_status(missing, 1);
    assert_contains(missing->err, "missing, which does not run");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dependencies/installs-once", test_installs_once);
    g_test_add_func("/dependencies/failure-leaves-no-prefix", test_failure_leaves_no_prefix);
    g_test_add_func("/dependencies/other-files-are-kept", test_other_files_are_kept);
    g_test_add_func("/dependencies/only-advises", test_only_advises);
    g_test_add_func("/dependencies/named-nvcc", test_named_nvcc);
    return g_test_run();
}

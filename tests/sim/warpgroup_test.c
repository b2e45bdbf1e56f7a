/* warpgroup_test.c: wgmma's order, faults and timing, and setmaxnreg. tests/instructions has its
 * bits. */
#include "sim/exec/fault.h"
#include "tests/sim/rig.h"

#define FENCE "wgmma.fence.sync.aligned;"
#define COMMIT "wgmma.commit_group.sync.aligned;"
#define WAIT(groups) "wgmma.wait_group.sync.aligned " #groups ";"
#define ONES "0x3c003c00" /* two halves */

/* %rd2 describes the start of `tile`, without a swizzle; with no offsets, all of a matrix is its
 * first 128 bytes. */
#define DESCRIBE "mov.u64 %rd2, tile; shr.u64 %rd2, %rd2, 4;"
/* %r2 is the address of the thread's word of those bytes. */
#define OWN_WORD "mov.u32 %r2, tile; mad.lo.u32 %r2, %laneid, 4, %r2;"

/* An f16 product of `columns`, into %f0 and up. */
static const char *product(unsigned columns, bool a_in_registers)
{
    g_autoptr(GString) sums = g_string_new("%f0");
    for (unsigned i = 1; i < columns / 2; i++)
        g_string_append_printf(sums, ", %%f%u", i);
    return formatted("wgmma.mma_async.sync.aligned.m64n%uk16.f32.f16.f16 {%s}, %s;", columns,
                     sums->str,
                     a_in_registers ? "{" ONES "," ONES "," ONES "," ONES "}, %rd2, 1, 1, 1, 0"
                                    : "%rd2, %rd2, 1, 1, 1, 0, 0");
}

static void assert_fault(Rig *rig, const char *body, uint32_t threads, FaultCode code,
                         const char *pattern)
{
    g_autoptr(GError) error = NULL;
    rig_launch(rig, body, 1, threads);
    g_assert_false(rig_wait(rig, &error));
    g_assert_error(error, KERNEL_FAULT, (int)code);
    if (!g_pattern_match_simple(pattern, error->message))
        g_error("\"%s\" is not like \"%s\"", error->message, pattern);
}

static void assert_all_sums(const Rig *rig, uint32_t threads, float sum)
{
    for (uint32_t i = 0; i < threads; i++)
        g_assert_cmpfloat(((const float *)rig->buffer)[i], ==, sum);
}

/* The first warp clears B as soon as its own wait is over, as a consumer releases a buffer for its
 * warpgroup. The last warp comes late, and one of its lanes later still. */
static void test_lockstep(const void *timed)
{
    g_autoptr(Rig) rig = rig_new("");
    rig->timed = GPOINTER_TO_INT(timed);
    rig_run(rig,
            formatted("%s%s%s",
                      DESCRIBE OWN_WORD
                      "st.shared.u32 [%r2], " ONES "; bar.sync 0;" FENCE
                      "setp.lt.u32 %p0, %r0, 127; @%p0 bra go; mov.u32 %r3, 0;"
                      "late: nanosleep.u32 10; add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 200;"
                      "@%p1 bra late; go:",
                      product(8, true),
                      COMMIT WAIT(0) "setp.lt.u32 %p0, %r0, 32; @%p0 st.shared.u32 [%r2], 0;"
                                     "st.global.f32 [%rd1], %f3;"),
            1, 128);
    assert_all_sums(rig, 128, 16);
}

static void test_loop(const void *optimize)
{
    g_autoptr(Rig) rig = rig_new("");
    rig->optimize = GPOINTER_TO_INT(optimize);
    rig_run(rig,
            formatted("%s%s%s%s",
                      DESCRIBE OWN_WORD
                      "st.shared.u32 [%r2], " ONES "; bar.sync 0;"
                      "mov.f32 %f0, 1.0; mov.f32 %f63, 1000.0; mov.u32 %r3, 0; again:" FENCE,
                      product(128, false), product(128, true),
                      COMMIT WAIT(0) "mov.f32 %f1, %f0; mov.f32 %f0, %f63; mov.f32 %f63, %f1;"
                                     "add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, 5; @%p0 bra again;"
                                     "st.global.f32 [%rd1], %f0;"),
            2, 256);
    assert_all_sums(rig, 512, 1000 + 5 * 32);
    g_assert_cmpfloat(rig_figure(rig, 0, "tensor_flops"), ==, 4 * 10 * 2.0 * 64 * 128 * 16);
    g_assert_cmpfloat(rig_figure(rig, 0, "wgmma_cycles"), ==, 4 * 10 * 64);
    g_assert_cmpfloat(rig_figure(rig, 0, "shared_wavefronts"), ==, 16 + 4 * 5 * (48 + 32));
}

static void test_part_of_a_warpgroup(void)
{
    g_autoptr(Rig) rig = rig_new("");
    assert_fault(rig, formatted("%s%s", DESCRIBE, product(8, true)), 192, FAULT_ILLEGAL_INSTRUCTION,
                 "rig.ptx:3: wgmma needs a whole warpgroup, which is threads 128 to 255*");
}

static void test_missing_warp(const void *timed)
{
    g_autoptr(Rig) rig = rig_new("");
    rig->timed = GPOINTER_TO_INT(timed);
    assert_fault(
        rig, formatted("%s%s", DESCRIBE "setp.ge.u32 %p0, %r0, 96; @%p0 ret;", product(8, true)),
        128, FAULT_DEADLOCK,
        "*warps 0 to 2: waiting at rig.ptx:3 for the rest of its warpgroup*warp 3: exited*");
}

static void test_bad_descriptor(void)
{
    g_autoptr(Rig) rig = rig_new("");
    assert_fault(rig,
                 formatted("%s%s", DESCRIBE "or.b64 %rd2, %rd2, 0x10000000000;", product(24, true)),
                 128, FAULT_ILLEGAL_ADDRESS,
                 "rig.ptx:3: wgmma reads matrix B at shared address 9216, but the block has 9216 "
                 "bytes*stride offset 4096*");
}

/* The cycles that `body` takes in the first warp. */
static uint32_t cycles_in(Rig *rig, const char *body, uint32_t threads)
{
    rig_run(
        rig,
        formatted("%s%s%s", DESCRIBE OWN_WORD "bar.sync 0; mov.u32 %r60, %clock;", body,
                  "mov.u32 %r61, %clock; sub.u32 %r60, %r61, %r60; st.global.u32 [%rd1], %r60;"),
        1, threads);
    return rig->buffer[0];
}

/* What each further product adds to a chain of them. */
static double interval_of(Rig *rig, const char *one, uint32_t threads)
{
    uint32_t cycles[2];
    for (unsigned i = 0; i < 2; i++)
        cycles[i] =
            cycles_in(rig, formatted("%s" COMMIT WAIT(0), repeated(one, 16 + 16 * i)), threads);
    return (cycles[1] - cycles[0]) / 16.0;
}

/* The figures are the H100's, from samples/microbenchmarks/warpgroups.cu. */
static void test_intervals(void)
{
    g_autoptr(Rig) rig = rig_new("");
    g_assert_cmpfloat_with_epsilon(interval_of(rig, product(128, false), 128), 64, 0.5);
    g_assert_cmpfloat_with_epsilon(interval_of(rig, product(128, false), 256), 128, 4);
    /* Narrow products wait for shared memory, unless A is in registers. */
    g_assert_cmpfloat_with_epsilon(interval_of(rig, product(32, false), 128), 24, 0.5);
    g_assert_cmpfloat_with_epsilon(interval_of(rig, product(32, true), 128), 16, 0.5);
    g_assert_cmpfloat_with_epsilon(interval_of(rig, product(8, true), 128), 13, 0.5);
}

static void test_groups(void)
{
    g_autoptr(Rig) rig = rig_new("");
    const char *group = formatted("%s" COMMIT, repeated(product(128, false), 2));
    const char *groups = repeated(group, 3);
    uint32_t issue = cycles_in(rig, groups, 128);
    uint32_t all = cycles_in(rig, formatted("%s" WAIT(0), groups), 128);
    g_assert_cmpuint(issue, <, 64);
    g_assert_cmpuint(all, >, 6 * 64);
    g_assert_cmpuint(cycles_in(rig, formatted("%s" WAIT(1), groups), 128), ==, all - 2 * 64);
    g_assert_cmpuint(cycles_in(rig, formatted("%s" WAIT(3), groups), 128), <, 64);
    /* The queue holds seven. */
    g_assert_cmpfloat_with_epsilon(cycles_in(rig, repeated(group, 8), 128), 9 * 64, 40);
    g_assert_cmpfloat(rig_figure(rig, 1, "stall_tensor"), >, 4 * 5 * 64);
}

static void test_shares_banks(void)
{
    g_autoptr(Rig) rig = rig_new("");
    const char *loads = repeated("ld.volatile.shared.u32 %r3, [%r2];", 64);
    const char *products = formatted("%s" COMMIT WAIT(0), repeated(product(64, false), 32));
    uint32_t alone = cycles_in(rig, products, 128);
    uint32_t beside = cycles_in(
        rig,
        formatted(
            "setp.ge.u32 %%p0, %%r0, 128; @%%p0 bra load; %s bra done; load: %s done: bar.sync 0;",
            products, loads),
        640);
    /* Each of the two needs all of shared memory's passes for 1,024 cycles. */
    g_assert_cmpfloat_with_epsilon(alone, 1024, 80);
    g_assert_cmpfloat_with_epsilon(beside, 2048, 200);
}

/* The second warpgroup asks for registers, which the first gives up after a sleep. */
static const char *trade(unsigned given, unsigned asked)
{
    return formatted("setp.lt.u32 %%p0, %%r0, 128; @%%p0 bra give;"
                     "setmaxnreg.inc.sync.aligned.u32 %u; ld.volatile.global.u32 %%r2, [%%rd0];"
                     "st.global.u32 [%%rd1], %%r2; ret;"
                     "give: nanosleep.u32 2000; st.volatile.global.u32 [%%rd0], 7; membar.gl;"
                     "setmaxnreg.dec.sync.aligned.u32 %u;",
                     128 + asked, 128 - given);
}

static void test_registers_are_traded(void)
{
    g_autoptr(Rig) rig = rig_new("");
    rig->max_registers = 128;
    rig_run(rig, trade(88, 88), 3, 256);
    for (unsigned i = 128; i < 256; i++)
        g_assert_cmpuint(rig->buffer[i], ==, 7);
    assert_fault(rig, trade(88, 96), 256, FAULT_DEADLOCK,
                 "*waiting at rig.ptx:3 for other warps to give up 96 registers a thread*");
}

static void test_registers_need_a_bound(void)
{
    g_autoptr(Rig) rig = rig_new("");
    rig_run(rig, trade(0, 96), 1, 256);
    g_assert_cmpuint(rig->buffer[128], ==, 0);
    rig->max_registers = 128;
    assert_fault(rig, "setmaxnreg.inc.sync.aligned.u32 64;", 128, FAULT_ILLEGAL_INSTRUCTION,
                 "*setmaxnreg.inc asks for 64 registers, but the warp has 128*");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/warpgroup/lockstep/timed", GINT_TO_POINTER(true), test_lockstep);
    g_test_add_data_func("/warpgroup/lockstep/functional", NULL, test_lockstep);
    g_test_add_data_func("/warpgroup/loop/optimized", GINT_TO_POINTER(true), test_loop);
    g_test_add_data_func("/warpgroup/loop/plain", NULL, test_loop);
    g_test_add_func("/warpgroup/part-of-a-warpgroup", test_part_of_a_warpgroup);
    g_test_add_data_func("/warpgroup/missing-warp/timed", GINT_TO_POINTER(true), test_missing_warp);
    g_test_add_data_func("/warpgroup/missing-warp/functional", NULL, test_missing_warp);
    g_test_add_func("/warpgroup/bad-descriptor", test_bad_descriptor);
    g_test_add_func("/warpgroup/intervals", test_intervals);
    g_test_add_func("/warpgroup/groups", test_groups);
    g_test_add_func("/warpgroup/shares-banks", test_shares_banks);
    g_test_add_func("/warpgroup/registers-are-traded", test_registers_are_traded);
    g_test_add_func("/warpgroup/registers-need-a-bound", test_registers_need_a_bound);
    return g_test_run();
}

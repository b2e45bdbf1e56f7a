/* ideal_test.c: each kind of --ideal removes the cost of its own fault, and changes no result. */
#include "sim/gpu/ideal_rule.h"
#include "tests/sim/rig.h"

enum { CHECKED_BYTES = 1 << 20 };

typedef struct fault {
    const char *kind, *settings, *body;
    uint32_t blocks, threads;
} Fault;

/* A loop is DO, its body, and TIMES(count). */
#define DO "mov.u32 %r9, 0; again: .pragma \"nounroll\";"
#define TIMES(count) "add.u32 %r9, %r9, 1; setp.lt.u32 %p9, %r9, " #count "; @%p9 bra again;"
#define OWN_ARRAY ".local .align 4 .b8 own[128]; mov.u64 %rd3, own;"

// clang-format off
static const Fault FAULTS[] = {
    {"uncoalesced", "",
     "mad.wide.u32 %rd2, %r1, 128, %rd0;"
     DO "st.global.u32 [%rd2], %r9; add.u64 %rd2, %rd2, 4;" TIMES(32), 4, 1024},
    {"bank_conflicts", "",
     "and.b32 %r3, %r0, 31; mov.u32 %r4, tile; mad.lo.u32 %r3, %r3, 128, %r4;"
     DO "st.volatile.shared.u32 [%r3], %r3;" TIMES(30)
     "ld.shared.u32 %r5, [%r3]; st.global.u32 [%rd1], %r5;", 2, 1024},
    {"atomics", "", "red.global.add.f32 [%rd0], 1.0;", 64, 256},
    {"atomics", "", "atom.global.add.f32 %f1, [%rd0], 1.0; st.shared.f32 [tile], %f1;", 64, 256},
    {"local_memory", "",
     OWN_ARRAY "and.b32 %r3, %r0, 31; mad.wide.u32 %rd3, %r3, 4, %rd3;"
     DO "st.local.u32 [%rd3], %r9; xor.b64 %rd3, %rd3, 4;" TIMES(30)
     "ld.local.u32 %r5, [%rd3]; st.global.u32 [%rd1], %r5;", 2, 1024},
    {"local_memory", "", /* here the cost is the loop that walks the array */
     OWN_ARRAY
     DO "and.b32 %r3, %r9, 31; mad.wide.u32 %rd4, %r3, 4, %rd3; st.local.u32 [%rd4], %r9;"
     TIMES(3000) "ld.local.u32 %r5, [%rd3]; st.global.u32 [%rd1], %r5;", 1, 32},
    {"latency", "",
     "mov.u32 %r4, 0;"
     DO "ld.global.u32 %r3, [%rd1]; add.u32 %r4, %r4, %r3; add.u32 %r4, %r4, 1;"
     "st.global.u32 [%rd1], %r4; add.u64 %rd1, %rd1, 512;" TIMES(100), 1, 32},
    {"pipeline", "fp64.lanes=1",
     "cvt.rn.f64.u32 %rd2, %r0;" DO "add.f64 %rd2, %rd2, %rd2;" TIMES(100)
     "cvt.rn.f32.f64 %f0, %rd2; st.global.f32 [%rd1], %f0;", 1, 1024},
    {"bandwidth", "l2.slices=2 dram.channels=2 dram.clock=500",
     "ld.global.u32 %r3, [%rd1]; add.u32 %r3, %r3, %r1; st.global.u32 [%rd1], %r3;", 256, 1024},
    {"occupancy", "sm.blocks=2", "nanosleep.u32 1000; st.global.u32 [%rd1], %r1;", 200, 32},
    {"launch_overhead", "", "st.global.u32 [%rd1], %r1;", 1, 32},
};
// clang-format on

/* Returns the cycles, and a checksum of the results, which the caller frees. */
static double simulate(const Fault *fault, const char *kind, char **results)
{
    g_autoptr(GPtrArray) rules = ideal_rules_new();
    g_assert_true(ideal_rules_add(rules, (const char *[]){kind, NULL}, NULL));
    g_autoptr(Rig) rig =
        rig_new(formatted("sm.count=4%s%s", *fault->settings ? " " : "", fault->settings));
    rig->options.ideals = rules;
    Cycle cycles = rig_run(rig, fault->body, fault->blocks, fault->threads);
    *results = g_compute_checksum_for_data(G_CHECKSUM_MD5, (uint8_t *)rig->buffer, CHECKED_BYTES);
    return (double)cycles;
}

static void test_fault(const void *data)
{
    const Fault *fault = data;
    g_autofree char *usual_results = NULL, *cured_results = NULL, *other_results = NULL;
    double usual = simulate(fault, NULL, &usual_results);
    g_assert_cmpfloat(simulate(fault, fault->kind, &cured_results), <, usual / 2);
    g_assert_cmpstr(cured_results, ==, usual_results);
    const char *other = g_str_equal(fault->kind, "atomics") ? "bank_conflicts" : "atomics";
    g_assert_cmpfloat(simulate(fault, other, &other_results), ==, usual);
}

/* 32 accesses read the columns of a tile whose rows are lines. */
static void test_coalescing_reads_each_line_once(void)
{
    uint32_t seen = 0;
    for (unsigned column = 0; column < WARP_SIZE; column++) {
        LineSet lines;
        lines.count = WARP_SIZE;
        for (uint32_t row = 0; row < WARP_SIZE; row++)
            lines.uses[row] = (LineUse){row, 1u << column};
        ideal_coalesce(&lines, sizeof(float));
        g_assert_cmpuint(lines.count, ==, 1);
        g_assert_cmphex(lines.uses[0].words, ==, UINT32_MAX);
        seen |= 1u << lines.uses[0].line;
    }
    g_assert_cmphex(seen, ==, UINT32_MAX);
}

static void test_rules(void)
{
    static const char *const cases[][2] = {
        {"Bank-Conflicts@a@b:c.cu:7", NULL},
        {"coalescing", NULL},
        {"speed", "--ideal speed: the kind is not one of: uncoalesced bank_conflicts *"},
        {"latency@a.cu", "--ideal latency@a.cu: expected FILE:LINE after the @"},
        {"latency@a.cu:0", "*expected FILE:LINE*"},
        {"latency@:3", "*expected FILE:LINE*"},
        {"occupancy@a.cu:3", "*occupancy belongs to a whole launch*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) rules = ideal_rules_new();
        g_autoptr(GError) error = NULL;
        g_assert_true(ideal_rules_add(rules, (const char *[]){cases[i][0], NULL}, &error) ==
                      !cases[i][1]);
        g_assert_true(!error || g_pattern_match_simple(cases[i][1], error->message));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++) {
        g_autofree char *name = g_strdup_printf("/ideal/%zu-%s", i, FAULTS[i].kind);
        g_test_add_data_func(name, &FAULTS[i], test_fault);
    }
    g_test_add_func("/ideal/transposes", test_coalescing_reads_each_line_once);
    g_test_add_func("/ideal/rules", test_rules);
    return g_test_run();
}

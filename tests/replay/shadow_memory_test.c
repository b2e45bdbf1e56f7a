/* shadow_memory_test.c: the host's write is noticed wherever it falls among a kernel's accesses. */
#include "sim/replay/shadow_memory.h"

#include <glib.h>
#include <string.h>

typedef struct fixture {
    uint32_t words[2];
    Allocation allocation;
    ShadowMemory *shadow;
} Fixture;

static void set_up(Fixture *f, G_GNUC_UNUSED const void *data)
{
    f->allocation = (Allocation){
        .kind = MEMORY_PINNED, .address = (uintptr_t)f->words, .size = sizeof f->words};
    f->shadow = shadow_new();
    g_assert_true(shadow_add(f->shadow, &f->allocation));
}

static void tear_down(Fixture *f, G_GNUC_UNUSED const void *data)
{
    shadow_free(f->shadow);
}

static void kernel_reads(Fixture *f, unsigned word)
{
    shadow_note_read(f->shadow, (uintptr_t)&f->words[word], sizeof *f->words);
}

static void kernel_writes(Fixture *f, unsigned word, uint32_t value)
{
    uint64_t address = (uintptr_t)&f->words[word];
    shadow_note_write(f->shadow, address, sizeof value);
    memcpy(shadow_copy_of(f->shadow, address, sizeof value), &value, sizeof value);
    f->words[word] = value;
}

static void test_answer_to_a_write(Fixture *f, G_GNUC_UNUSED const void *data)
{
    kernel_writes(f, 0, 1);
    f->words[0] = 2;
    kernel_reads(f, 0);
    g_assert_cmphex(shadow_check_reads(f->shadow), ==, f->allocation.address);
}

/* The host writes after the read is announced, and the kernel then writes over what it saw. */
static void test_answer_that_is_overwritten(Fixture *f, G_GNUC_UNUSED const void *data)
{
    kernel_reads(f, 1);
    f->words[1] = 2;
    kernel_writes(f, 1, 3);
    g_assert_cmphex(shadow_check_reads(f->shadow), ==, (uintptr_t)&f->words[1]);
}

static void test_write_that_no_kernel_reads(Fixture *f, G_GNUC_UNUSED const void *data)
{
    kernel_reads(f, 0);
    f->words[1] = 2;
    kernel_writes(f, 1, 3);
    kernel_writes(f, 0, 4);
    kernel_reads(f, 1);
    g_assert_cmphex(shadow_check_reads(f->shadow), ==, 0);
    g_assert_null(shadow_copy_of(f->shadow, (uintptr_t)&f->words[1], sizeof f->words));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/shadow/answer-to-a-write", Fixture, NULL, set_up, test_answer_to_a_write,
               tear_down);
    g_test_add("/shadow/answer-that-is-overwritten", Fixture, NULL, set_up,
               test_answer_that_is_overwritten, tear_down);
    g_test_add("/shadow/write-that-no-kernel-reads", Fixture, NULL, set_up,
               test_write_that_no_kernel_reads, tear_down);
    return g_test_run();
}

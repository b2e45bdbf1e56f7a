/* result_check.c: counts the bytes that differ, and names the first. */
#include "sim/replay/result_check.h"

#include "sim/runtime/process/console.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_REPORTED = 5 };

void result_check_compare(ResultCheck *check, const char *file, uint64_t line, const char *what,
                          uint64_t address, Span expected, const uint8_t *mask,
                          const uint8_t *actual)
{
    check->results++;
    check->bytes += expected.size;
    if (expected.size == 0 || memcmp(expected.data, actual, expected.size) == 0)
        return;
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < expected.size; i++)
        if (expected.data[i] != actual[i] && mask_has(mask, i) && wrong++ == 0)
            first = i;
    check->wrong_bytes += wrong;
    if (wrong && ++check->wrong_results <= MAX_REPORTED)
        console_warn("%s:%" PRIu64 ": %s 0x%" PRIx64 " differs in %zu of %zu bytes: byte %zu is "
                     "0x%02x, and was 0x%02x",
                     file, line, what, address, wrong, expected.size, first, actual[first],
                     expected.data[first]);
}

char *result_check_describe(const ResultCheck *check)
{
    if (check->results == 0)
        return g_strdup("the host read no results, so none was checked");
    if (check->wrong_results == 0)
        return g_strdup_printf("results match the record: %" PRIu64 " checked, %" PRIu64 " bytes",
                               check->results, check->bytes);
    return g_strdup_printf("results differ from the record: %" PRIu64 " of %" PRIu64
                           " checked, in %" PRIu64 " bytes",
                           check->wrong_results, check->results, check->wrong_bytes);
}

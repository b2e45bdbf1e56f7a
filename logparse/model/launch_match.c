/* launch_match.c: the longest common subsequence of two runs' launches. */
#include "logparse/model/launch_match.h"

/* Longer runs are matched a window at a time, which bounds the table at 2 MiB. */
enum { WINDOW = 1024 };

static bool same_kernel(const Run *base, size_t i, const Run *other, size_t j)
{
    const Launch *a = base->launches->pdata[i], *b = other->launches->pdata[j];
    return !a->named || !b->named || g_str_equal(a->kernel, b->kernel);
}

/* Finds the longest common subsequence of the next WINDOW launches of each run. Only the first
 * half is paired, and *i and *j move past that; the second half serves as lookahead. */
static void match_window(const Run *base, size_t *i, const Run *other, size_t *j, int *partners)
{
    size_t rows = MIN(base->launches->len - *i, WINDOW);
    size_t columns = MIN(other->launches->len - *j, WINDOW), stride = columns + 1;
    g_autofree uint16_t *common = g_new0(uint16_t, (rows + 1) * stride);
    for (size_t row = rows; row-- > 0;) {
        for (size_t column = columns; column-- > 0;) {
            uint16_t *cell = &common[row * stride + column];
            *cell = same_kernel(base, *i + row, other, *j + column) ? cell[stride + 1] + 1
                                                                    : MAX(cell[stride], cell[1]);
        }
    }
    size_t row = 0, column = 0;
    while (row < MIN(rows, WINDOW / 2) && column < MIN(columns, WINDOW / 2)) {
        const uint16_t *cell = &common[row * stride + column];
        if (same_kernel(base, *i + row, other, *j + column))
            partners[*i + row++] = (int)(*j + column++);
        else if (cell[stride] >= cell[1])
            row++;
        else
            column++;
    }
    *i += row;
    *j += column;
}

int *match_launches(const Run *base, const Run *other)
{
    int *partners = g_new(int, base->launches->len);
    for (size_t i = 0; i < base->launches->len; i++)
        partners[i] = NO_PARTNER;
    for (size_t i = 0, j = 0; i < base->launches->len && j < other->launches->len;) {
        if (same_kernel(base, i, other, j))
            partners[i++] = (int)j++;
        else
            match_window(base, &i, other, &j, partners);
    }
    return partners;
}

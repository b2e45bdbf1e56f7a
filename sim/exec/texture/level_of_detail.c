/* level_of_detail.c: the logarithm of the longest of a pixel's sides and scaled diagonals.
 *
 * The hardware works in floats of ten significant bits, and truncates. Doubles hold those exactly.
 */
#include "sim/exec/texture/level_of_detail.h"

#include "sim/exec/texture/texel.h"

#include <glib.h>
#include <math.h>

enum { SIGNIFICANT_BITS = 10 };

/* A length is estimated with no square root, as a weighted sum of the components, longest first.
 * Each product is rounded up by `bias` times its component's unit in the last place. */
typedef struct length_term {
    double weight, bias;
} LengthTerm;

static const LengthTerm side_terms[3] = {{1, 0}, {11.0 / 32, 1.0 / 8}, {1.0 / 4, 0}};

/* The same weights times 11/16, which is about 1 / sqrt(2). */
static const LengthTerm diagonal_terms[3] = {
    {11.0 / 16, 1.0 / 4}, {121.0 / 512, 1.0 / 16}, {11.0 / 64, 1.0 / 16}};

static double unit_in_last_place(double x)
{
    int exponent;
    frexp(x, &exponent);
    return ldexp(1, exponent - SIGNIFICANT_BITS);
}

static double truncate_to(double x, double unit)
{
    return trunc(x / unit) * unit;
}

static double shorten(double x)
{
    return truncate_to(x, unit_in_last_place(x));
}

/* The limits are far beyond any level, and keep all that follows finite. A NaN counts as small. */
static double take_component(double x)
{
    return copysign(shorten(fmin(fmax(fabs(x), 0x1p-64), 0x1p32)), x);
}

/* The adder aligns the smaller operand with one guard bit. */
static double add(double a, double b)
{
    double unit = unit_in_last_place(fmax(fabs(a), fabs(b))) / 2;
    return take_component(truncate_to(a, unit) + truncate_to(b, unit));
}

static double length(const double vector[static 3], const LengthTerm terms[static 3])
{
    double x = fabs(vector[0]), y = fabs(vector[1]), z = fabs(vector[2]);
    double products[3] = {fmax(fmax(x, y), z), fmax(fmin(x, y), fmin(fmax(x, y), z)),
                          fmin(fmin(x, y), z)};
    for (unsigned i = 0; i < 3; i++)
        products[i] = shorten(products[i] * terms[i].weight +
                              unit_in_last_place(products[i]) * terms[i].bias);
    return products[0] + truncate_to(products[1] + products[2], unit_in_last_place(products[0]));
}

/* The hardware's table of log2(1 + index / 256), in 256ths. It holds the value at the middle of
 * each step plus 15/32, cut off, but starts at 0 and stays below 1. */
static int logarithm_table(int index)
{
    enum { FINER = 32 };
    /* Squaring doubles a logarithm, so it gives one bit at a time, alike on every host. */
    double x = 1 + (index + 0.5) / WEIGHT_ONE;
    int logarithm = 0;
    for (int bit = 1; bit < WEIGHT_ONE * FINER; bit *= 2) {
        x *= x;
        logarithm = 2 * logarithm + (x >= 2);
        x /= x >= 2 ? 2 : 1;
    }
    return index == 0 ? 0 : MIN((logarithm + 15) / FINER, WEIGHT_ONE - 1);
}

float level_of_detail(const double u[static 3], const double v[static 3])
{
    double sides[2][3], diagonals[2][3];
    for (unsigned axis = 0; axis < 3; axis++) {
        sides[0][axis] = take_component(u[axis]);
        sides[1][axis] = take_component(v[axis]);
        diagonals[0][axis] = add(sides[0][axis], sides[1][axis]);
        diagonals[1][axis] = add(sides[0][axis], -sides[1][axis]);
    }
    double longest = 0;
    for (unsigned i = 0; i < 2; i++)
        longest =
            fmax(longest, fmax(length(sides[i], side_terms), length(diagonals[i], diagonal_terms)));

    int exponent;
    double fraction = 2 * frexp(longest, &exponent) - 1;
    return (float)(exponent - 1) +
           (float)logarithm_table((int)(fraction * WEIGHT_ONE)) / WEIGHT_ONE;
}

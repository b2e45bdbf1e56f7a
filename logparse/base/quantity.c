/* quantity.c: rounds and groups numbers, the same in every locale. */
#include "logparse/base/quantity.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static const Quantity unknown = {"\u2013"};

/* Trailing zeros of the fraction are dropped. */
static Quantity decimal(double value, const char *format, const char *suffix)
{
    Quantity quantity;
    char *text = g_ascii_formatd(quantity.text, sizeof quantity.text, format, value);
    if (strchr(text, '.') && !strchr(text, 'e')) {
        char *last = text + strlen(text) - 1;
        while (*last == '0')
            last--;
        last[*last != '.'] = '\0';
    }
    g_strlcat(text, suffix, sizeof quantity.text);
    return quantity;
}

static Quantity scaled(double value, const char *const *suffixes)
{
    for (; suffixes[1] && fabs(value) >= 999.5; suffixes++)
        value /= 1000;
    return decimal(value, "%.3g", *suffixes);
}

Quantity quantity_count(double value)
{
    double size = fabs(value);
    if (isnan(value))
        return unknown;
    if (size >= 999999.5)
        return scaled(value, (const char *[]){"", "k", "M", "G", "T", "P", NULL});
    if (size < 999.5)
        return decimal(value, size < 1 ? "%.2g" : size < 100 ? "%.1f" : "%.0f", "");
    Quantity quantity;
    long whole = lround(value);
    g_snprintf(quantity.text, sizeof quantity.text, "%ld,%03ld", whole / 1000, labs(whole % 1000));
    return quantity;
}

Quantity quantity_bytes(double bytes)
{
    if (isnan(bytes))
        return unknown;
    return scaled(bytes, (const char *[]){" B", " kB", " MB", " GB", " TB", " PB", NULL});
}

Quantity quantity_percent(double percent)
{
    if (isnan(percent))
        return unknown;
    if (percent > 0 && percent < 0.05)
        return (Quantity){"<0.1%"};
    bool near_an_end = percent < 9.95 || (percent > 99 && percent < 100);
    return decimal(percent, near_an_end ? "%.1f" : "%.0f", "%");
}

/* device_printf.c: walk the format, and hand each conversion to the host's printf. */
#include "sim/exec/system/device_printf.h"

#include "sim/base/bits.h"
#include "sim/exec/memory/address_generation.h"

#include <string.h>

enum { WIDEST_FIELD = 1 << 16 };

/* The arguments lie one after another, each aligned to its size. */
typedef struct arguments {
    const Warp *warp;
    unsigned lane;
    uint64_t next;
    int used;
} Arguments;

char *device_string(const Warp *warp, unsigned lane, uint64_t address)
{
    GString *text = g_string_new(address ? "" : "(null)");
    for (char letter; peek_generic(warp, lane, address++, &letter, 1) && letter;)
        g_string_append_c(text, letter);
    return g_string_free(text, false);
}

static uint64_t take(Arguments *arguments, unsigned size)
{
    uint64_t address = round_up(arguments->next, size), value = 0;
    peek_generic(arguments->warp, arguments->lane, address, &value, size);
    arguments->next = address + size;
    arguments->used++;
    return value;
}

/* Copies a width or a precision to `spec`, from the arguments if it is a star. */
static const char *copy_number(const char *at, Arguments *arguments, GString *spec)
{
    if (*at != '*' && !g_ascii_isdigit(*at))
        return at;
    char *end = (char *)at + 1;
    int64_t number = *at == '*' ? (int32_t)take(arguments, 4) : g_ascii_strtoll(at, &end, 10);
    if (number < 0 && spec->str[spec->len - 1] == '.')
        g_string_truncate(spec, spec->len - 1);
    else
        g_string_append_printf(spec, "%d", (int)CLAMP(number, -WIDEST_FIELD, WIDEST_FIELD));
    return end;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
/* `spec` holds the percent sign, flags, width and precision. False if `letter` is no conversion. */
static bool convert(GString *spec, const char *length, char letter, Arguments *arguments,
                    GString *text)
{
    if (strchr("diouxX", letter) && strpbrk(length, "lzjt")) {
        g_string_append_printf(spec, "ll%c", letter);
        g_string_append_printf(text, spec->str, (long long)take(arguments, 8));
    } else if (strchr("diouxXc", letter)) {
        g_string_append_printf(spec, "%s%c",
                               g_str_has_prefix(length, "hh") ? "hh"
                               : *length == 'h'               ? "h"
                                                              : "",
                               letter);
        g_string_append_printf(text, spec->str, (int)take(arguments, 4));
    } else if (strchr("aAeEfFgG", letter)) {
        double value;
        memcpy(&value, &(uint64_t){take(arguments, 8)}, sizeof value);
        g_string_append_printf(text, g_string_append_c(spec, letter)->str, value);
    } else if (letter == 's') {
        g_autofree char *string =
            device_string(arguments->warp, arguments->lane, take(arguments, 8));
        g_string_append_printf(text, g_string_append_c(spec, letter)->str, string);
    } else if (letter == 'p') {
        g_string_append_printf(text, g_string_append_c(spec, letter)->str,
                               host_pointer(take(arguments, 8)));
    } else if (letter == '%') {
        g_string_append_c(text, '%');
    } else {
        return false;
    }
    return true;
}
#pragma GCC diagnostic pop

/* Formats the conversion that starts at `start`, and returns where the format goes on. */
static const char *format_one(const char *start, Arguments *arguments, GString *text)
{
    const char *at = start + 1 + strspn(start + 1, "-+ #0");
    g_autoptr(GString) spec = g_string_new_len(start, at - start);
    at = copy_number(at, arguments, spec);
    if (*at == '.')
        at = copy_number(at + 1, arguments, g_string_append_c(spec, '.'));
    g_autofree char *length = g_strndup(at, strspn(at, "hlLzjt"));
    at += strlen(length);
    if (*at && convert(spec, length, *at, arguments, text))
        return at + 1;
    g_string_append_len(text, start, at - start);
    return at;
}

int device_printf(const Warp *warp, unsigned lane, uint64_t format, uint64_t arguments,
                  GString *text)
{
    if (!format)
        return -1;
    Arguments left = {warp, lane, arguments, 0};
    g_autofree char *string = device_string(warp, lane, format);
    for (const char *at = string; *at;) {
        if (*at == '%')
            at = format_one(at, &left, text);
        else
            g_string_append_c(text, *at++);
    }
    return left.used;
}

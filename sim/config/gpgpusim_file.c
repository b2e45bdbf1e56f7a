/* gpgpusim_file.c: splits the text into words, and pairs them up as names and values. */
#include "sim/config/gpgpusim_file.h"

#include "sim/base/path.h"
#include "sim/base/text.h"
#include "sim/base/text_file.h"
#include "sim/config/config.h"

#include <math.h>

#define SPACES " \t\n\v\f\r"

enum { MAX_DEPTH = 16, MAX_INCLUDES = 256 };

typedef struct gpgpusim_scanner {
    const char *path, *at;
    unsigned line;
} GpgpusimScanner;

static void skip_comment(GpgpusimScanner *scanner)
{
    if (*scanner->at == '#')
        scanner->at += strcspn(scanner->at, "\n");
}

static void skip_spaces(GpgpusimScanner *scanner)
{
    for (skip_comment(scanner); *scanner->at && strchr(SPACES, *scanner->at); skip_comment(scanner))
        scanner->line += *scanner->at++ == '\n';
}

static bool at_name(const GpgpusimScanner *scanner)
{
    return scanner->at[0] == '-' && g_ascii_isalpha(scanner->at[1]);
}

bool gpgpusim_recognize(const char *text)
{
    GpgpusimScanner scanner = {.at = text};
    skip_spaces(&scanner);
    return at_name(&scanner);
}

static bool fail_at(const GpgpusimScanner *scanner, const char *cause, GError **error)
{
    g_autofree char *word = g_strndup(scanner->at, strcspn(scanner->at, SPACES));
    return config_fail(error, "%s:%u: %.60s %s", scanner->path, scanner->line, word, cause);
}

/* Reads a word, which quotes may extend over spaces and lines, and skips the spaces after it. */
static char *take_word(GpgpusimScanner *scanner, GError **error)
{
    const GpgpusimScanner start = *scanner;
    g_autoptr(GString) word = g_string_new(NULL);
    bool quoted = false;
    while (*scanner->at && (quoted || !strchr(SPACES "#", *scanner->at))) {
        if (strchr(SPACES "#", *scanner->at)) {
            skip_spaces(scanner);
            g_string_append_c(word, ' ');
        } else if (*scanner->at++ == '"') {
            quoted = !quoted;
        } else {
            g_string_append_c(word, scanner->at[-1]);
        }
    }
    if (quoted) {
        fail_at(&start, "has no closing quote", error);
        return NULL;
    }
    skip_spaces(scanner);
    return g_strstrip(g_strdup(word->str));
}

static void free_option(void *data)
{
    GpgpusimOption *option = data;
    g_free(option->name);
    g_free(option->value);
    g_free(option->place);
    g_free(option);
}

static void set_option(GpgpusimFile *file, const char *name, const char *value,
                       const GpgpusimScanner *where)
{
    GpgpusimOption *option = g_hash_table_lookup(file->by_name, name);
    if (!option) {
        option = g_new0(GpgpusimOption, 1);
        option->name = g_strdup(name);
        g_ptr_array_add(file->options, option);
        g_hash_table_insert(file->by_name, option->name, option);
    }
    g_free(option->value);
    g_free(option->place);
    option->value = g_strdup(value);
    option->place = g_strdup_printf("%s:%u", where->path, where->line);
}

typedef struct gpgpusim_parser {
    GpgpusimFile *file;
    unsigned depth, includes;
} GpgpusimParser;

static bool parse(GpgpusimParser *parser, const char *bytes, const char *path, GError **error);

/* A relative name starts from the folder of the file that has it. */
static bool include(GpgpusimParser *parser, const char *name, const GpgpusimScanner *where,
                    GError **error)
{
    if (!*name)
        return fail_at(where, "names no file", error);
    if (parser->depth == MAX_DEPTH || ++parser->includes > MAX_INCLUDES)
        return fail_at(where, "leads back to itself", error);
    g_autofree char *path = path_beside(where->path, name);
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = text_file_read(path, MAX_SETTINGS_MIB, &cause);
    if (!text)
        return fail_at(where, cause->message, error);
    parser->depth++;
    bool parsed = parse(parser, text, path, error);
    parser->depth--;
    return parsed;
}

static bool parse(GpgpusimParser *parser, const char *bytes, const char *path, GError **error)
{
    g_autofree char *text = text_from_bytes(bytes);
    GpgpusimScanner scanner = {path, text, 1};
    for (skip_spaces(&scanner); *scanner.at;) {
        const GpgpusimScanner start = scanner;
        if (!at_name(&scanner))
            return fail_at(&start, "is not an option, such as -gpgpu_n_clusters", error);
        g_autofree char *name = take_word(&scanner, error);
        if (!name)
            return false;
        if (strchr(name, '='))
            return fail_at(&start, "needs a space between its name and its value", error);
        g_autofree char *value = at_name(&scanner) ? g_strdup("") : take_word(&scanner, error);
        if (!value)
            return false;
        if (!g_str_equal(name, "-config"))
            set_option(parser->file, name + 1, value, &start);
        else if (!include(parser, value, &start, error))
            return false;
    }
    return true;
}

GpgpusimFile *gpgpusim_file_parse(const char *text, const char *path, GError **error)
{
    g_autoptr(GpgpusimFile) file = g_new0(GpgpusimFile, 1);
    file->options = g_ptr_array_new_with_free_func(free_option);
    file->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return parse(&(GpgpusimParser){.file = file}, text, path, error) ? g_steal_pointer(&file)
                                                                     : NULL;
}

void gpgpusim_file_free(GpgpusimFile *file)
{
    g_hash_table_unref(file->by_name);
    g_ptr_array_unref(file->options);
    g_clear_error(&file->error);
    g_free(file);
}

/* ---- Values ---- */

void gpgpusim_end_row(GpgpusimFile *file, bool gave_value)
{
    for (unsigned i = 0; i < file->options->len; i++) {
        GpgpusimOption *option = file->options->pdata[i];
        if (gave_value) {
            option->used.at_all |= option->read.at_all;
            option->used.fields |= option->read.fields;
        }
        option->read = (GpgpusimUse){0};
    }
    file->first_read = NULL;
}

void gpgpusim_note_field(GpgpusimFile *file, const char *name, unsigned index)
{
    GpgpusimOption *option = g_hash_table_lookup(file->by_name, name);
    if (option && index < MAX_FIELDS)
        option->read.fields |= UINT64_C(1) << index;
}

const char *gpgpusim_text(GpgpusimFile *file, const char *name)
{
    GpgpusimOption *option = g_hash_table_lookup(file->by_name, name);
    if (!option)
        return NULL;
    option->read.at_all = true;
    if (!file->first_read)
        file->first_read = option;
    return option->value;
}

double gpgpusim_reject(GpgpusimFile *file, const char *name, const char *cause)
{
    const GpgpusimOption *option = g_hash_table_lookup(file->by_name, name);
    if (!file->error && *option->value)
        config_fail(&file->error, "%s: -%s %.100s %s", option->place, name, option->value, cause);
    else if (!file->error)
        config_fail(&file->error, "%s: -%s has no value", option->place, name);
    return NAN;
}

double gpgpusim_integer(GpgpusimFile *file, const char *name)
{
    const char *text = gpgpusim_text(file, name);
    if (!text)
        return NAN;
    char *end;
    uint64_t value = g_ascii_strtoull(text, &end, 0);
    if (!g_ascii_isdigit(*text) || *end || value > INT64_MAX)
        return gpgpusim_reject(file, name, "is not a whole number of 0 or more");
    return (double)value;
}

double gpgpusim_count(GpgpusimFile *file, const char *name)
{
    double count = gpgpusim_integer(file, name);
    return count == 0 ? gpgpusim_reject(file, name, "must be at least 1") : count;
}

double gpgpusim_flag(GpgpusimFile *file, const char *name)
{
    const char *text = gpgpusim_text(file, name);
    if (text && !*text)
        return 1;
    double value = gpgpusim_integer(file, name);
    return value > 1 ? gpgpusim_reject(file, name, "is neither 0 nor 1") : value;
}

char *gpgpusim_part_text(GpgpusimFile *file, const char *name, unsigned index)
{
    const char *text = gpgpusim_text(file, name);
    if (!text)
        return NULL;
    gpgpusim_note_field(file, name, index);
    g_auto(GStrv) parts = g_strsplit_set(text, ":,", -1);
    return index < MAX(g_strv_length(parts), 1) ? g_strstrip(g_strdup(*text ? parts[index] : ""))
                                                : NULL;
}

double gpgpusim_part(GpgpusimFile *file, const char *name, unsigned index)
{
    g_autofree char *text = gpgpusim_part_text(file, name, index);
    if (!text)
        return NAN;
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (g_ascii_isdigit(*text) && !*end && isfinite(value))
        return value;
    g_autofree char *cause = g_strdup_printf("has no number as its part %u", index + 1);
    return gpgpusim_reject(file, name, cause);
}

bool gpgpusim_matches(GpgpusimFile *file, const char *name, const char *pattern,
                      const char *expected)
{
    const char *text = gpgpusim_text(file, name);
    if (!text)
        return false;
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", pattern);
    if (g_regex_match_simple(whole, text, 0, 0))
        return true;
    g_autofree char *cause = g_strconcat("is not ", expected, NULL);
    gpgpusim_reject(file, name, cause);
    return false;
}

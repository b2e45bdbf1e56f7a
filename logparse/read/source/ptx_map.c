/* ptx_map.c: reads the .file, .loc, .entry and .func directives of a PTX file. */
#include "logparse/read/source/ptx_map.h"

#include <string.h>

#include "logparse/base/text.h"

typedef struct function {
    unsigned first_line, last_line;
    const char *name;
    bool entry;
} Function;

struct ptx_map {
    GStringChunk *names;
    GPtrArray *origins;  /* owns every Origin */
    GHashTable *by_line; /* line number -> Origin */
    GArray *functions;   /* Function, in the file's order */
};

/* The state of reading one module. */
typedef struct ptx_module_reader {
    PtxMap *map;
    GHashTable *files;  /* file number -> name */
    GHashTable *latest; /* "file line column" -> the Origin of the latest .loc there */
    const Origin *origin;
    Function function;
    unsigned depth; /* of braces */
} PtxModuleReader;

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* The text after `directive`, if the line starts with it. */
static const char *after_directive(const char *line, const char *directive)
{
    line = skip_spaces(line);
    if (!g_str_has_prefix(line, directive))
        return NULL;
    line += strlen(directive);
    return g_ascii_isalnum(*line) || *line == '_' ? NULL : skip_spaces(line);
}

static unsigned take_number(const char **text)
{
    const char *digits = skip_spaces(*text);
    guint64 number = g_ascii_strtoull(digits, NULL, 10);
    *text = digits + strspn(digits, "0123456789");
    return number <= G_MAXINT ? (unsigned)number : 0;
}

static const Origin *add_origin(PtxMap *map, Place place, const Origin *caller)
{
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){{g_string_chunk_insert_const(map->names, place.file), place.line}, caller};
    g_ptr_array_add(map->origins, origin);
    return origin;
}

static void read_file_directive(PtxModuleReader *reader, const char *text)
{
    unsigned number = take_number(&text);
    const char *start = strchr(text, '"');
    const char *end = start ? strchr(start + 1, '"') : NULL;
    if (!end)
        return;
    g_autofree char *escaped = g_strndup(start + 1, end - start - 1);
    g_autofree char *bytes = g_strcompress(escaped); /* an octal escape may stand for any byte */
    g_hash_table_insert(reader->files, GUINT_TO_POINTER(number), text_from_bytes(bytes));
}

/* Reads "file line column". Returns the key of that position in `latest`. */
static char *take_position(const PtxModuleReader *reader, const char **text, Place *place)
{
    unsigned file = take_number(text);
    place->line = take_number(text);
    place->file = g_hash_table_lookup(reader->files, GUINT_TO_POINTER(file));
    return g_strdup_printf("%u %u %u", file, place->line, take_number(text));
}

/* The origin that a .loc was inlined at, or NULL. `inlined_at` gives the position of an earlier
 * .loc, which holds the rest of the call chain. */
static const Origin *read_caller(PtxModuleReader *reader, const char *text)
{
    static const char keyword[] = "inlined_at";
    text = strstr(text, keyword);
    if (!text)
        return NULL;
    text += strlen(keyword);
    Place place;
    g_autofree char *key = take_position(reader, &text, &place);
    const Origin *caller = g_hash_table_lookup(reader->latest, key);
    return caller || !place.file ? caller : add_origin(reader->map, place, NULL);
}

static void read_loc_directive(PtxModuleReader *reader, const char *text)
{
    Place place;
    g_autofree char *key = take_position(reader, &text, &place);
    reader->origin = place.file ? add_origin(reader->map, place, read_caller(reader, text)) : NULL;
    g_hash_table_insert(reader->latest, g_steal_pointer(&key), (void *)reader->origin);
}

/* Notes the name in a line such as ".visible .func (.param .b32 r) name(". */
static void read_function_head(PtxModuleReader *reader, const char *code, unsigned line)
{
    const char *entry = strstr(code, ".entry");
    const char *func = strstr(code, ".func");
    const char *name = entry  ? after_directive(entry, ".entry")
                       : func ? after_directive(func, ".func")
                              : NULL;
    if (name && *name == '(' && (name = strchr(name, ')')))
        name = skip_spaces(name + 1);
    if (!name)
        return;
    g_autofree char *copy = g_strndup(name, strcspn(name, " \t({;"));
    reader->function = (Function){.first_line = line,
                                  .name = g_string_chunk_insert_const(reader->map->names, copy),
                                  .entry = entry != NULL};
    reader->origin = NULL;
}

static void end_function(PtxModuleReader *reader, unsigned line)
{
    reader->function.last_line = line;
    if (reader->function.name)
        g_array_append_val(reader->map->functions, reader->function);
    reader->function.name = NULL;
    reader->origin = NULL;
}

static void read_line(PtxModuleReader *reader, const char *text, unsigned line)
{
    const char *comment = strstr(text, "//");
    g_autofree char *code = comment ? g_strndup(text, comment - text) : g_strdup(text);
    const char *loc = after_directive(code, ".loc");
    if (loc)
        read_loc_directive(reader, loc);
    else if (after_directive(code, ".file"))
        return;
    else if (reader->depth == 0)
        read_function_head(reader, code, line);
    if (reader->origin)
        g_hash_table_insert(reader->map->by_line, GUINT_TO_POINTER(line), (void *)reader->origin);
    for (const char *at = code; *at; at++) {
        if (*at == '{')
            reader->depth++;
        else if (*at == '}' && reader->depth > 0 && --reader->depth == 0)
            end_function(reader, line);
        else if (*at == ';' && reader->depth == 0) /* it was only declared */
            reader->function.name = NULL;
    }
}

/* Reads the module that starts at lines[first], and returns where the next one starts. */
static unsigned read_module(PtxMap *map, char *const *lines, unsigned first)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PtxModuleReader reader = {.map = map, .files = files, .latest = latest};

    /* .file usually comes last, so it takes a pass of its own. */
    unsigned end = first;
    for (bool versioned = false; lines[end]; end++) {
        const char *file = after_directive(lines[end], ".file");
        if (file)
            read_file_directive(&reader, file);
        if (after_directive(lines[end], ".version")) {
            if (versioned)
                break;
            versioned = true;
        }
    }
    for (unsigned i = first; i < end; i++)
        read_line(&reader, lines[i], i + 1);
    if (reader.depth > 0)
        end_function(&reader, end);
    return end;
}

PtxMap *ptx_map_new(char *const *lines)
{
    PtxMap *map = g_new(PtxMap, 1);
    *map = (PtxMap){.names = g_string_chunk_new(1024),
                    .origins = g_ptr_array_new_with_free_func(g_free),
                    .by_line = g_hash_table_new(NULL, NULL),
                    .functions = g_array_new(false, false, sizeof(Function))};
    for (unsigned first = 0; lines[first];)
        first = read_module(map, lines, first);
    return map;
}

void ptx_map_free(PtxMap *map)
{
    g_string_chunk_free(map->names);
    g_ptr_array_unref(map->origins);
    g_hash_table_unref(map->by_line);
    g_array_unref(map->functions);
    g_free(map);
}

const Origin *ptx_map_origin(const PtxMap *map, unsigned line)
{
    return g_hash_table_lookup(map->by_line, GUINT_TO_POINTER(line));
}

static int compare_line_to_function(const void *key, const void *element)
{
    unsigned line = *(const unsigned *)key;
    const Function *function = element;
    return (line > function->last_line) - (line < function->first_line);
}

static const Function *function_at(const PtxMap *map, unsigned line)
{
    if (map->functions->len == 0)
        return NULL;
    return bsearch(&line, map->functions->data, map->functions->len, sizeof(Function),
                   compare_line_to_function);
}

const char *ptx_map_function(const PtxMap *map, unsigned line)
{
    const Function *function = function_at(map, line);
    return function ? function->name : NULL;
}

const char *ptx_map_entry(const PtxMap *map, unsigned line)
{
    const Function *function = function_at(map, line);
    return function && function->entry ? function->name : NULL;
}

void ptx_map_set_origin(PtxMap *map, unsigned line, const Place *places, unsigned count)
{
    const Origin *origin = NULL;
    while (count > 0)
        origin = add_origin(map, places[--count], origin);
    g_hash_table_insert(map->by_line, GUINT_TO_POINTER(line), (void *)origin);
}

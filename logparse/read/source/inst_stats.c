/* inst_stats.c: parses gpgpu_inst_stats.txt, and tells its loads from its stores by the PTX. */
#include "logparse/read/source/inst_stats.h"

#include <math.h>
#include <string.h>

enum { MAX_COUNTERS = 1024, SECTOR_BYTES = 32, SHARED_PASS_BYTES = 128 };

typedef struct known_counter {
    const char *name, *unit, *meaning;
} KnownCounter;

static const KnownCounter known_counters[] = {
    {"thread_instructions", "instructions",
     "PTX instructions, one for each thread, guarded ones included (GPGPU-Sim's count)"},
    {"latency", "thread cycles", "Cycles from issue to completion, summed over active threads"},
    {"dram_traffic", "", "Bytes to and from DRAM; requests before GPGPU-Sim 3"},
    {"smem_bk_conflicts", "passes", "Passes through the shared-memory banks"},
    {"smem_warp", "requests", "Warp-wide accesses to shared memory"},
    {"gmem_access_generated", "transactions", "Transactions that global accesses made"},
    {"gmem_warp", "requests", "Warp-wide accesses to global memory"},
    {"exposed_latency", "cycles", "Idle cycles charged to loads in flight"},
    {"warp_divergence", "branches", "Times that a warp split at this line"},
};

typedef enum access_counter {
#define ACCESS(id, name, unit, meaning) id,
#include "logparse/read/source/access_counters.def"
#undef ACCESS
} AccessCounter;

static const KnownCounter access_counters[] = {
#define ACCESS(id, name, unit, meaning) {name, unit, meaning},
#include "logparse/read/source/access_counters.def"
#undef ACCESS
};

#define HEADER_PATTERN "^[ \t]*kernel[ \t]+line[ \t]*:"
#define HEADER_FLAGS (G_REGEX_MULTILINE | G_REGEX_CASELESS)

bool inst_stats_recognize(const char *text)
{
    return g_regex_match_simple(HEADER_PATTERN, text, HEADER_FLAGS, 0);
}

/* The words of `text`, which is cut up in place. */
static GPtrArray *split_words(char *text)
{
    GPtrArray *words = g_ptr_array_new();
    char *state;
    for (char *word = strtok_r(text, " \t", &state); word; word = strtok_r(NULL, " \t", &state))
        g_ptr_array_add(words, word);
    return words;
}

static void add_counter(LineStats *stats, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_counters); i++) {
        const KnownCounter *known = &known_counters[i];
        if (g_str_equal(known->name, name)) {
            line_stats_add_counter(stats, name, known->unit, known->meaning);
            return;
        }
    }
    line_stats_add_counter(stats, name, "", "");
}

static bool parse_header(LineStats *stats, char *line, GError **error)
{
    g_autoptr(GPtrArray) names = split_words(strchr(line, ':') + 1);
    if (names->len == 0 || names->len > MAX_COUNTERS)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "the header names %u columns",
                             names->len);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *written = g_ascii_strdown(names->pdata[i], -1);
        const char *name = g_str_equal(written, "count") ? "thread_instructions" : written;
        if (line_stats_find(stats, name) >= 0)
            return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "two columns are named \"%s\"",
                                 written);
        add_counter(stats, name);
    }
    return true;
}

/* Cuts "file name 30 " in two, in place. The name may hold spaces. */
static bool split_place(char *text, Place *place)
{
    char *number = text + strlen(g_strchomp(text));
    while (number > text && !g_ascii_isspace(number[-1]))
        number--;
    guint64 line;
    if (number == text || !g_ascii_string_to_unsigned(number, 10, 0, G_MAXINT, &line, NULL))
        return false;
    *number = '\0';
    *place = (Place){g_strchomp(text), (unsigned)line};
    return true;
}

static bool parse_row(LineStats *stats, char *line, GError **error)
{
    char *colon = strrchr(line, ':');
    Place ptx;
    if (colon)
        *colon = '\0';
    if (!colon || !split_place(line, &ptx))
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "expected \"FILE LINE : NUMBER...\"");
    g_autoptr(GPtrArray) words = split_words(colon + 1);
    if (words->len != stats->counters->len)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%u numbers where the header names %u",
                             words->len, stats->counters->len);
    LineRecord *record = line_stats_add_record(stats, ptx);
    for (unsigned i = 0; i < words->len; i++) {
        guint64 value;
        if (!g_ascii_string_to_unsigned(words->pdata[i], 10, 0, G_MAXUINT64, &value, NULL))
            return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "\"%s\" is not a count",
                                 (const char *)words->pdata[i]);
        record->values[i] = (double)value;
    }
    return true;
}

LineStats *inst_stats_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(LineStats) stats = line_stats_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        bool parsed = true;
        if (stats->counters->len > 0 && *line && *line != '#')
            parsed = parse_row(stats, line, error);
        else if (inst_stats_recognize(line))
            parsed = parse_header(stats, line, error);
        if (!parsed) {
            g_autofree char *name = g_filename_display_name(path);
            g_prefix_error(error, "%s:%u: ", name, i + 1);
            return NULL;
        }
    }
    if (stats->counters->len == 0 && text[strspn(text, " \t\n")]) {
        logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s: no header \"kernel line : count ...\"",
                      path);
        return NULL;
    }
    return g_steal_pointer(&stats);
}

/* ---- Loads, stores and atomics -------------------------------------------------------------- */

typedef enum direction { LOAD, STORE, ATOMIC } Direction;

typedef struct access {
    Direction direction;
    unsigned width; /* bytes for each thread */
} Access;

/* From text such as "@%p1 st.global.v2.f32 [%rd1], ...". Anything else counts as a load. */
static Access access_of(const char *instruction)
{
    const char *opcode = instruction + strspn(instruction, " \t");
    if (*opcode == '@') {
        opcode += strcspn(opcode, " \t");
        opcode += strspn(opcode, " \t");
    }
    g_autofree char *whole = g_strndup(opcode, strcspn(opcode, " \t"));
    g_auto(GStrv) parts = g_strsplit(whole, ".", -1);
    Direction direction = LOAD;
    unsigned elements = 1, bits = 32;
    for (char **part = parts; *part; part++) {
        unsigned number = **part ? (unsigned)g_ascii_strtoull(*part + 1, NULL, 10) : 0;
        if (g_str_equal(*part, "st") || g_str_equal(*part, "store"))
            direction = STORE;
        else if (g_str_equal(*part, "atom") || g_str_equal(*part, "red"))
            direction = ATOMIC;
        else if (**part == 'v' && number > 0 && number <= 8)
            elements = number;
        else if (number >= 8 && number <= 128 && strchr("bsuf", **part))
            bits = number;
    }
    return (Access){direction, elements * bits / 8};
}

static double value_of(const LineStats *stats, const LineRecord *record, const char *name)
{
    int position = line_stats_find(stats, name);
    return position < 0 ? 0 : record->values[position];
}

/* The ideal number of sectors or passes: how many of `unit_bytes` each would carry `bytes` in
 * `requests` requests. It is never more than were `used`. */
static double fewest_units(double bytes, double requests, double unit_bytes, double used)
{
    return requests > 0 ? fmin(used, requests * ceil(bytes / requests / unit_bytes)) : 0;
}

static void split_record(const LineStats *stats, const LineRecord *record, Access access,
                         double transaction_bytes, double *split)
{
    double threads = value_of(stats, record, "thread_instructions");
    double global = value_of(stats, record, "gmem_warp");
    double shared = value_of(stats, record, "smem_warp");
    double transactions = value_of(stats, record, "gmem_access_generated");
    double passes = value_of(stats, record, "smem_bk_conflicts");
    if (global + shared == 0)
        return;
    double request_bytes = threads * access.width / (global + shared);
    double ideal = fewest_units(global * request_bytes, global, transaction_bytes, transactions);
    bool load = access.direction == LOAD;

    if (access.direction == ATOMIC) {
        split[ATOMIC_REQUESTS] = global;
        split[ATOMIC_TRANSACTIONS] = transactions;
    } else {
        split[load ? LOAD_REQUESTS : STORE_REQUESTS] = global;
        split[load ? LOAD_TRANSACTIONS : STORE_TRANSACTIONS] = transactions;
        split[load ? LOAD_IDEAL : STORE_IDEAL] = ideal;
    }
    split[load ? SHARED_LOAD_REQUESTS : SHARED_STORE_REQUESTS] = shared;
    split[load ? SHARED_LOAD_BYTES : SHARED_STORE_BYTES] = round(shared * request_bytes);
    split[SHARED_CONFLICTS] =
        passes - fewest_units(shared * request_bytes, shared, SHARED_PASS_BYTES, passes);
    split[MEMORY_THREADS] = threads;
    split[global > 0 ? GLOBAL_LATENCY : SHARED_LATENCY] = value_of(stats, record, "latency");
}

void inst_stats_split_accesses(LineStats *stats, const char *const *instructions,
                               double transaction_bytes)
{
    if (line_stats_find(stats, "gmem_warp") < 0)
        return;
    unsigned first = stats->counters->len;
    for (size_t i = 0; i < G_N_ELEMENTS(access_counters); i++)
        line_stats_add_counter(stats, access_counters[i].name, access_counters[i].unit,
                               access_counters[i].meaning);
    for (unsigned i = 0; i < stats->records->len; i++) {
        const LineRecord *record = line_stats_record(stats, i);
        split_record(stats, record, access_of(instructions[i]),
                     fmax(transaction_bytes, SECTOR_BYTES), record->values + first);
    }
}

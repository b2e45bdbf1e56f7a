/* line_match.c: Heckel's diff algorithm, followed by a search for edited lines.
 *
 * First, lines that occur exactly once in each file are paired. Then equal lines next to a pair
 * are paired too. Last, each line that is left takes the most similar unpaired line nearby.
 */
#include "logparse/analysis/source/line_match.h"

#include <string.h>

/* How far from a paired line to look for an edited line's partner. It bounds the time taken. */
enum { SEARCH_DISTANCE = 64 };

typedef struct matched_file {
    unsigned count;
    char **text;       /* without spaces, by line number; "" at 0 and past the end */
    unsigned *partner; /* by line number; 0 for none */
} MatchedFile;

static char *without_spaces(const char *text)
{
    char *copy = g_malloc(strlen(text) + 1), *end = copy;
    for (; *text; text++)
        if (!g_ascii_isspace(*text))
            *end++ = *text;
    *end = '\0';
    return copy;
}

bool line_match_edited(const char *before, const char *after)
{
    g_autofree char *a = without_spaces(before), *b = without_spaces(after);
    return !g_str_equal(a, b);
}

static MatchedFile matched_file_new(const GPtrArray *lines)
{
    MatchedFile file = {lines->len, g_new0(char *, lines->len + 3),
                        g_new0(unsigned, lines->len + 2)};
    for (unsigned line = 0; line <= file.count + 1; line++)
        file.text[line] =
            without_spaces(line >= 1 && line <= file.count ? lines->pdata[line - 1] : "");
    return file;
}

static bool is_unpaired(const MatchedFile *file, unsigned line)
{
    return line >= 1 && line <= file->count && !file->partner[line];
}

static void pair(MatchedFile *before, unsigned old, MatchedFile *after, unsigned now)
{
    before->partner[old] = now;
    after->partner[now] = old;
}

/* Text -> its line number, or 0 if several lines have it. */
static GHashTable *unique_lines(const MatchedFile *file)
{
    GHashTable *lines = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned line = 1; line <= file->count; line++) {
        bool repeated = g_hash_table_contains(lines, file->text[line]);
        g_hash_table_insert(lines, file->text[line], GUINT_TO_POINTER(repeated ? 0 : line));
    }
    return lines;
}

static void pair_unique_lines(MatchedFile *before, MatchedFile *after)
{
    g_autoptr(GHashTable) old_lines = unique_lines(before), new_lines = unique_lines(after);
    for (unsigned now = 1; now <= after->count; now++) {
        unsigned old = GPOINTER_TO_UINT(g_hash_table_lookup(old_lines, after->text[now]));
        if (old && g_hash_table_lookup(new_lines, after->text[now]))
            pair(before, old, after, now);
    }
}

/* Going down (step 1) or up (-1), pairs the equal lines that follow a pair or the file's edge. */
static void pair_neighbours(MatchedFile *before, MatchedFile *after, int step)
{
    unsigned old = step > 0 ? 1 : before->count;
    for (unsigned now = step > 0 ? 1 : after->count; now >= 1 && now <= after->count; now += step) {
        if (is_unpaired(after, now) && is_unpaired(before, old) &&
            g_str_equal(before->text[old], after->text[now]))
            pair(before, old, after, now);
        old = after->partner[now] ? after->partner[now] + step : 0;
    }
}

/* Dice's coefficient, from 0 to 1: the share of bigrams (pairs of adjacent bytes) that the two
 * lines have in common. Each bigram is read as a 16-bit number and counted in a small hash table
 * of prime size. A rare collision only raises the score a little. */
static double similarity(const char *a, const char *b)
{
    enum { BUCKETS = 1021 };
    if (!*a || !*b)
        return 0;
    unsigned unmatched[BUCKETS] = {0}, shared = 0, total = 0;
    for (; *a; a++, total++)
        unmatched[((guchar)a[0] << 8 | (guchar)a[1]) % BUCKETS]++;
    for (; *b; b++, total++) {
        unsigned *count = &unmatched[((guchar)b[0] << 8 | (guchar)b[1]) % BUCKETS];
        if (*count > 0) {
            --*count;
            shared++;
        }
    }
    return 2.0 * shared / total;
}

typedef struct candidate {
    unsigned line;
    double similarity;
} Candidate;

/* Finds the nearest paired line above `now` (step 1) or below it (-1), and tries the unpaired
 * lines that follow its partner in the same direction. */
static void seek_partner(const MatchedFile *before, const MatchedFile *after, unsigned now,
                         int step, Candidate *best)
{
    unsigned anchor = now;
    for (unsigned i = 0; i < SEARCH_DISTANCE && is_unpaired(after, anchor); i++)
        anchor -= step;
    if (is_unpaired(after, anchor))
        return;
    unsigned old = anchor > after->count ? before->count + 1 : after->partner[anchor];
    for (unsigned i = 0; i < SEARCH_DISTANCE && is_unpaired(before, old + step); i++) {
        old += step;
        double score = similarity(before->text[old], after->text[now]);
        if (score > best->similarity)
            *best = (Candidate){old, score};
    }
}

static void pair_similar_lines(MatchedFile *before, MatchedFile *after, double least_similarity)
{
    for (unsigned now = 1; now <= after->count; now++) {
        if (!is_unpaired(after, now))
            continue;
        Candidate best = {.similarity = least_similarity};
        seek_partner(before, after, now, 1, &best);
        seek_partner(before, after, now, -1, &best);
        if (best.line)
            pair(before, best.line, after, now);
    }
}

unsigned *line_match(const GPtrArray *before_lines, const GPtrArray *after_lines)
{
    MatchedFile before = matched_file_new(before_lines), after = matched_file_new(after_lines);
    pair_unique_lines(&before, &after);
    pair_neighbours(&before, &after, 1);
    pair_neighbours(&before, &after, -1);
    /* The closest go first, so that a new line does not take the partner of an edited one. */
    static const double thresholds[] = {0.99, 0.85, 0.7, 0.45};
    for (size_t i = 0; i < G_N_ELEMENTS(thresholds); i++)
        pair_similar_lines(&before, &after, thresholds[i]);
    g_strfreev(before.text);
    g_strfreev(after.text);
    g_free(before.partner);
    return after.partner;
}

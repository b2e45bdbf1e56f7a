/* selection.c: each rule counts the launches that match its pattern. */
#include "sim/runtime/process/selection.h"

#include "sim/base/error.h"

#include <stdint.h>
#include <string.h>

typedef struct rule {
    char *text, *pattern;
    uint64_t first, last;
    uint64_t matches;
} Rule;

struct selection {
    GArray *rules;
};

static void clear_rule(void *data)
{
    Rule *rule = data;
    g_free(rule->text);
    g_free(rule->pattern);
}

static bool parse_index(const char *text, uint64_t *index)
{
    return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, index, NULL);
}

static bool parse_range(const char *text, Rule *rule)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    if (!ends[0] || !parse_index(ends[0], &rule->first))
        return false;
    if (!ends[1])
        rule->last = rule->first;
    else if (*ends[1] && !parse_index(ends[1], &rule->last))
        return false;
    return rule->first <= rule->last;
}

static bool parse_rule(const char *text, Rule *rule)
{
    *rule = (Rule){.text = g_strdup(text), .last = UINT64_MAX};
    const char *at = strrchr(text, '@');
    if (g_ascii_isdigit(*text)) {
        rule->pattern = g_strdup("*");
        return parse_range(text, rule);
    }
    rule->pattern = at ? g_strndup(text, at - text) : g_strdup(text);
    return *rule->pattern && (!at || parse_range(at + 1, rule));
}

Selection *selection_new(char *const *rules, GError **error)
{
    g_autoptr(Selection) selection = g_new(Selection, 1);
    selection->rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(selection->rules, clear_rule);
    for (; *rules; rules++) {
        Rule rule;
        bool valid = parse_rule(*rules, &rule);
        g_array_append_val(selection->rules, rule);
        if (!valid) {
            g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT,
                        "--time-only %s: expected NAME, FIRST-LAST or NAME@FIRST-LAST", *rules);
            return NULL;
        }
    }
    return g_steal_pointer(&selection);
}

void selection_free(Selection *selection)
{
    g_array_unref(selection->rules);
    g_free(selection);
}

static bool matches(const char *pattern, const char *name, const char *symbol)
{
    g_autofree char *template = g_strndup(name, strcspn(name, "<"));
    return g_pattern_match_simple(pattern, name) || g_pattern_match_simple(pattern, template) ||
           strcmp(pattern, symbol) == 0;
}

bool selection_next(Selection *selection, const char *name, const char *symbol)
{
    bool timed = selection->rules->len == 0;
    for (unsigned i = 0; i < selection->rules->len; i++) {
        Rule *rule = &g_array_index(selection->rules, Rule, i);
        if (matches(rule->pattern, name, symbol)) {
            timed |= rule->matches >= rule->first && rule->matches <= rule->last;
            rule->matches++;
        }
    }
    return timed;
}

const char *selection_unused_rule(const Selection *selection)
{
    for (unsigned i = 0; i < selection->rules->len; i++) {
        const Rule *rule = &g_array_index(selection->rules, Rule, i);
        if (rule->matches <= rule->first)
            return rule->text;
    }
    return NULL;
}

/* ptxas_options.c: reads ptxas's command line, whose options each have two names. */
#include "sim/runtime/loader/ptxas_options.h"

#include "sim/runtime/process/console.h"

#include <string.h>

/* Options that change only messages and the file's other sections, or else the registers and
 * spills, which are taken from ptxas's own result. */
static const char harmless[] =
    " v verbose w disable-warnings Werror warning-as-error lineinfo generate-line-info c "
    "compile-only m m64 machine arch gpu-name split-compile annotate compiler-annotations "
    "preserve-relocs ewp extensible-whole-program minnctapersm override-directive-values "
    "regUsageLevel register-usage-level func-maxrregcount device-function-maxrregcount pic "
    "position-independent-code uumn ";

static bool is_harmless(const char *name)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(harmless, word) || g_str_has_prefix(name, "warn-") ||
           g_str_has_prefix(name, "suppress-");
}

static Modifier cache_operator(const char *name)
{
    static const struct {
        const char *name;
        Modifier modifier;
    } operators[] = {{"ca", MOD_CA}, {"cg", MOD_CG}, {"cs", MOD_CS}, {"lu", MOD_LU},
                     {"cv", MOD_CV}, {"wb", MOD_WB}, {"wt", MOD_WT}};
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (g_str_equal(name, operators[i].name))
            return operators[i].modifier;
    return MODIFIER_COUNT;
}

static bool is_named(const char *name, const char *short_name, const char *long_name)
{
    return g_str_equal(name, short_name) || g_str_equal(name, long_name);
}

/* Returns whether the option is followed. */
static bool apply(const char *name, const char *value, LowerOptions *options)
{
    if (is_named(name, "dlcm", "def-load-cache")) {
        options->load_cache = cache_operator(value);
    } else if (is_named(name, "dscm", "def-store-cache")) {
        options->store_cache = cache_operator(value);
    } else if (is_named(name, "flcm", "force-load-cache")) {
        options->load_cache = cache_operator(value);
        options->forces_load_cache = true;
    } else if (is_named(name, "fscm", "force-store-cache")) {
        options->store_cache = cache_operator(value);
        options->forces_store_cache = true;
    } else if (g_str_equal(name, "maxrregcount")) {
        options->max_registers = g_ascii_strtoull(value, NULL, 10);
    } else if (g_str_equal(name, "maxntid")) {
        g_auto(GStrv) sizes = g_strsplit(value, ",", -1);
        options->max_threads = 1;
        for (char **size = sizes; *size; size++)
            options->max_threads *= g_ascii_strtoull(*size, NULL, 10);
    } else if (g_str_equal(name, "fmad")) {
        options->contract = !g_str_equal(value, "false");
    } else if (is_named(name, "g", "device-debug")) {
        options->optimize = false;
    } else if (is_named(name, "O", "opt-level")) {
        uint64_t level = g_ascii_strtoull(value, NULL, 10);
        options->optimize &= level > 0;
        return level == 0 || level >= 3;
    } else if (is_named(name, "no-bb-merge", "dont-merge-basicblocks") ||
               is_named(name, "ret-end", "return-at-end")) {
        return !options->optimize; /* nvcc -G gives these */
    } else {
        return is_harmless(name);
    }
    return true;
}

void ptxas_options_read(const char *line, LowerOptions *options)
{
    /* A value follows an equals sign or spaces, or in the case of -O, nothing. */
    g_autoptr(GRegex) pattern = g_regex_new(
        "(?<!\\S)--?(O(?=\\d)|[^\\s=]+)(?:[\\s=]*([^\\s-]\\S*))?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (!apply(parts[1], parts[2] ? parts[2] : "", options))
            console_warn_of_program("ptxas's option %s is ignored, but for its effect on registers",
                                    parts[0]);
    }
}

/* gpgpusim_config.c: splits the options into names and values, and reads the few that we use. */
#include "logparse/read/gpgpusim_config.h"

#include <math.h>

enum { MAX_OPTION_LENGTH = 1 << 12, WARP_SIZE = 32, SECTOR_BYTES = 32, LINE_BYTES = 128 };

/* The number that an option's value starts with. */
static double option_number(const Run *run, const char *name)
{
    const char *value = g_hash_table_lookup(run->config, name);
    double number = value ? g_ascii_strtod(value, NULL) : 0;
    return number > 0 ? number : NAN;
}

static void extend_option(Run *run, const char *name, const char *word)
{
    const char *before = g_hash_table_lookup(run->config, name);
    if (strlen(before) < MAX_OPTION_LENGTH)
        g_hash_table_insert(run->config, g_strdup(name),
                            g_strconcat(before, *before ? " " : "", word, NULL));
}

void gpgpusim_config_parse(Run *run, char *text)
{
    const char *name = NULL;
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "#")] = '\0';
        /* A value may go on over several words and lines, up to the next option. */
        while (line) {
            const char *word = strsep(&line, " \t");
            if (word[0] == '-' && g_ascii_isalpha(word[1])) {
                name = word + 1;
                g_hash_table_insert(run->config, g_strdup(name), g_strdup(""));
            } else if (name && *word) {
                extend_option(run, name, word);
            }
        }
    }
}

double gpgpusim_config_access_bytes(const Run *run, const char *cache)
{
    const char *value = g_hash_table_lookup(run->config, cache);
    if (value && g_str_has_prefix(value, "S:"))
        return SECTOR_BYTES;
    /* The line's size follows the number of sets. GPGPU-Sim 3 has no "N:" before that. */
    const char *colon = value ? strchr(value + (g_str_has_prefix(value, "N:") ? 2 : 0), ':') : NULL;
    double bytes = colon ? (double)g_ascii_strtoull(colon + 1, NULL, 10) : 0;
    return bytes >= SECTOR_BYTES ? bytes : NAN;
}

/* From Maxwell on, accesses are coalesced by sectors. Fermi and Kepler do so if they skip L1, and
 * otherwise by lines, as Tesla always does. */
static double transaction_bytes(const Run *run)
{
    enum { FERMI = 20, MAXWELL = 40 };
    double architecture = option_number(run, "gpgpu_coalesce_arch");
    if (isnan(architecture))
        return gpgpusim_config_access_bytes(run, "gpgpu_cache:dl1");
    bool skips_l1 =
        option_number(run, "gpgpu_gmem_skip_L1D") == 1 || option_number(run, "gmem_skip_L1D") == 1;
    return architecture >= MAXWELL || (architecture >= FERMI && skips_l1) ? SECTOR_BYTES
                                                                          : LINE_BYTES;
}

void gpgpusim_config_describe_gpu(Run *run)
{
    run->gpu.sms = option_number(run, "gpgpu_n_clusters") *
                   fmax(option_number(run, "gpgpu_n_cores_per_cluster"), 1);
    run->gpu.transaction_bytes = transaction_bytes(run);
    run->gpu.clock_mhz = option_number(run, "gpgpu_clock_domains");
    run->gpu.warps_per_sm = option_number(run, "gpgpu_shader_core_pipeline") / WARP_SIZE;
    run->gpu.schedulers_per_sm = option_number(run, "gpgpu_num_sched_per_core");
}

/* machine.c: walks the grids, and resolves a config at each point. */
#include "sim/sweep/machine.h"

#include "sim/base/path.h"
#include "sim/config/builtin.h"
#include "sim/config/gpgpusim.h"
#include "sim/config/load.h"
#include "sim/config/option.h"
#include "sim/gpu/gpu.h"
#include "sim/runtime/process/console.h"
#include "sim/stats/catalogue.h"
#include "sim/sweep/digest.h"

#include <string.h>

#define DEFAULT_SYSTEM "default"

/* Where the walk stands. */
typedef struct walk {
    const SweepFile *file;
    SweepMachines *machines;
    GHashTable *seen; /* a GPU's and a system's names and a digest -> Machine */
    const char *gpu;
    const char *gpu_argument;
    char **config_files;
    json_t *gpu_rules; /* what its file says about the run, or JSON's null */
    Config *config;
    const GPtrArray *grid;
    unsigned *point; /* for each axis of the grid, the index of its value */
} Walk;

static void free_machine(void *data)
{
    SweepMachine *machine = data;
    json_decref(machine->options);
    g_strfreev(machine->arguments);
    g_free(machine->script);
    g_strfreev(machine->config_files);
    g_free(machine->digest);
    g_free(machine);
}

void machines_free(SweepMachines *machines)
{
    g_ptr_array_unref(machines->list);
    json_decref(machines->keys);
    g_free(machines);
}

static bool names_standalone(const char *system)
{
    return g_ascii_strcasecmp(system, SWEEP_STANDALONE) == 0;
}

bool machine_is_standalone(const SweepMachine *machine)
{
    return names_standalone(machine->sst);
}

/* The parameter's name, or NULL for an option of the GPU. */
static const char *sst_parameter(const Listed *axis)
{
    size_t length = strlen(SST_PREFIX);
    bool is = g_ascii_strncasecmp(axis->key, SST_PREFIX, length) == 0 && !option_find(axis->key);
    return is ? axis->key + length : NULL;
}

/* ---- The keys ------------------------------------------------------------------------------- */

static bool uses_sst(const SweepFile *file)
{
    for (char **system = file->sst.words; *system; system++)
        if (!names_standalone(*system))
            return true;
    return false;
}

static bool add_key(SweepMachines *machines, const SweepFile *file, const Listed *axis,
                    GError **error)
{
    const Option *option = option_find(axis->key);
    if (option) {
        json_object_set_new(machines->keys, option->key,
                            json_pack("{ss ss}", "unit", option->unit, "meaning", option->meaning));
    } else if (sst_parameter(axis)) {
        g_autofree char *key = g_strconcat(SST_PREFIX, sst_parameter(axis), NULL);
        json_object_set_new(
            machines->keys, key,
            json_pack("{ss ss}", "unit", "", "meaning", "A parameter of the SST system"));
        if (!uses_sst(file))
            return fail_input(error,
                              "%s: %s is a parameter of an SST system, but `sst =` names none",
                              axis->place, axis->key);
    }
    return true;
}

static bool add_keys(SweepMachines *machines, const SweepFile *file, GError **error)
{
    double count = 0;
    for (unsigned g = 0; g < file->grids->len; g++) {
        const GPtrArray *grid = file->grids->pdata[g];
        double points = 1.0 * g_strv_length(file->gpus.words) * g_strv_length(file->sst.words);
        for (unsigned i = 0; i < grid->len; i++) {
            const Listed *axis = grid->pdata[i];
            points *= g_strv_length(axis->words);
            if (!add_key(machines, file, axis, error))
                return false;
        }
        count += points;
    }
    return count <= SWEEP_MAX_RUNS ||
           fail_input(error, "%s: its GPUs and grids make %.0f machines, and the limit is %d runs",
                      file->path, count, SWEEP_MAX_RUNS);
}

/* ---- One point ------------------------------------------------------------------------------ */

static const char *value_at(const Walk *walk, unsigned axis)
{
    return ((Listed *)walk->grid->pdata[axis])->words[walk->point[axis]];
}

static json_t *parameter_value(const char *text)
{
    char *end;
    json_t *number = json_from_double(g_ascii_strtod(text, &end));
    if (number && !*end)
        return number;
    json_decref(number);
    return json_string(text);
}

static void add_pair(GStrvBuilder *arguments, const char *flag, const char *key, const char *value)
{
    g_autofree char *assignment = g_strconcat(key, "=", value, NULL);
    g_strv_builder_add_many(arguments, flag, assignment, NULL);
}

/* Gives the machine the point's values, and returns those that are SST's. */
static json_t *add_values(const Walk *walk, SweepMachine *machine, GStrvBuilder *arguments)
{
    json_t *parameters = json_object();
    for (unsigned i = 0; i < walk->grid->len; i++) {
        const Listed *axis = walk->grid->pdata[i];
        if (!sst_parameter(axis)) {
            add_pair(arguments, "--set", axis->key, value_at(walk, i));
        } else if (!machine_is_standalone(machine)) {
            g_autofree char *key = g_strconcat(SST_PREFIX, sst_parameter(axis), NULL);
            add_pair(arguments, "--sst-set", sst_parameter(axis), value_at(walk, i));
            json_object_set_new(parameters, key, json_string(value_at(walk, i)));
            json_object_set_new(machine->options, key, parameter_value(value_at(walk, i)));
        }
    }
    return parameters;
}

static SweepMachine *machine_new(const Walk *walk, json_t *resolved, const char *system)
{
    bool own = g_ascii_strcasecmp(system, DEFAULT_SYSTEM) == 0;
    SweepMachine *machine = g_new(SweepMachine, 1);
    *machine = (SweepMachine){.gpu = walk->gpu,
                              .sst = names_standalone(system) ? SWEEP_STANDALONE
                                     : own                    ? DEFAULT_SYSTEM
                                                              : system,
                              .options = json_object(),
                              .config_files = g_strdupv(walk->config_files),
                              .compute_capability = walk->config->compute_capability};
    const char *key;
    json_t *description;
    json_object_foreach (walk->machines->keys, key, description)
        json_object_set(machine->options, key, json_object_get(resolved, key));

    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "--gpu", walk->gpu_argument, NULL);
    if (!own && !machine_is_standalone(machine)) {
        g_autofree char *script = path_beside(walk->file->path, system);
        machine->script = g_canonicalize_filename(script, NULL);
    }
    if (!machine_is_standalone(machine))
        g_strv_builder_add_many(arguments, "--sst", own ? DEFAULT_SYSTEM : machine->script, NULL);
    g_autoptr(json_t) identity = json_pack("[O O s o]", resolved, walk->gpu_rules, machine->sst,
                                           add_values(walk, machine, arguments));
    machine->digest = digest_json(identity);
    machine->arguments = g_strv_builder_end(arguments);
    return machine;
}

/* Takes the machine, and returns it or its equal. */
static SweepMachine *keep(const Walk *walk, SweepMachine *machine)
{
    g_autofree char *name = g_strconcat(machine->gpu, "\n", machine->digest, NULL);
    SweepMachine *equal = g_hash_table_lookup(walk->seen, name);
    if (equal) {
        free_machine(machine);
        return equal;
    }
    g_hash_table_insert(walk->seen, g_steal_pointer(&name), machine);
    g_ptr_array_add(walk->machines->list, machine);
    return machine;
}

static bool add_point(const Walk *walk, GError **error)
{
    for (unsigned i = 0; i < walk->grid->len; i++) {
        const Listed *axis = walk->grid->pdata[i];
        if (!sst_parameter(axis) &&
            !config_assign(walk->config, axis->key, value_at(walk, i), axis->place, error))
            return false;
    }
    if (!gpu_check_config(walk->config, error))
        return false;
    g_autoptr(json_t) resolved = catalogue_config(walk->config);
    const SweepMachine *standalone = NULL;
    for (char **system = walk->file->sst.words; *system; system++)
        if (names_standalone(*system))
            standalone = keep(walk, machine_new(walk, resolved, *system));
    for (char **system = walk->file->sst.words; *system; system++)
        if (!names_standalone(*system))
            keep(walk, machine_new(walk, resolved, *system))->standalone = standalone;
    return true;
}

/* ---- The walk ------------------------------------------------------------------------------- */

/* The last axis turns fastest. False once every point has been visited. */
static bool next_point(const Walk *walk)
{
    for (unsigned i = walk->grid->len; i-- > 0;) {
        walk->point[i]++;
        if (value_at(walk, i))
            return true;
        walk->point[i] = 0;
    }
    return false;
}

/* A fault in a check can lie with an option that the grid does not set, so say where we were. */
static void name_point(const Walk *walk, GError **error)
{
    g_autoptr(GString) point = g_string_new(walk->gpu);
    for (unsigned i = 0; i < walk->grid->len; i++)
        g_string_append_printf(point, ", %s=%s", ((Listed *)walk->grid->pdata[i])->key,
                               value_at(walk, i));
    if (error && !g_str_has_prefix((*error)->message, walk->file->path))
        g_prefix_error(error, "%s: with %s: ",
                       walk->grid->len ? ((Listed *)walk->grid->pdata[0])->place : walk->file->path,
                       point->str);
}

static bool add_grid(Walk *walk, const char *packed_config, GError **error)
{
    g_autoptr(Config) config = walk->config = config_unpack(packed_config, error);
    g_autofree unsigned *point = walk->point = g_new0(unsigned, walk->grid->len);
    bool sound = config != NULL;
    do
        sound = sound && add_point(walk, error);
    while (sound && next_point(walk));
    if (!sound)
        name_point(walk, error);
    return sound;
}

/* A config file may have bases, which only the places of its options tell of. */
static char **files_behind(const Config *config, const char *own_file)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (own_file)
        g_ptr_array_add(files, g_strdup(own_file));
    for (size_t i = 0; own_file && i < OPTION_COUNT; i++) {
        const char *place = g_hash_table_lookup(config->places, OPTIONS[i].key);
        const char *colon = strrchr(place, ':');
        g_autofree char *name = g_strndup(place, colon ? colon - place : 0);
        g_autofree char *path = g_canonicalize_filename(name, NULL);
        if (!g_ptr_array_find_with_equal_func(files, path, g_str_equal, NULL) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
    g_ptr_array_add(files, NULL);
    return (char **)g_ptr_array_steal(files, NULL);
}

static json_t *rules_of(const GpgpusimSettings *gpgpusim)
{
    return gpgpusim ? json_pack("[b b I I]", gpgpusim->functional, gpgpusim->flush_caches,
                                (json_int_t)gpgpusim->interval, (json_int_t)gpgpusim->max_cycles)
                    : json_null();
}

static bool add_gpu(Walk *walk, const char *name, GError **error)
{
    const BuiltinGpu *builtin = builtin_gpu_find(name);
    g_autofree char *path = path_beside(walk->file->path, name);
    bool is_file = !builtin &&
                   (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(name, G_FILE_TEST_EXISTS));
    g_autoptr(Config) config = config_load(is_file ? path : name, error);
    if (!config) {
        g_prefix_error(error, "%s: ", walk->file->gpus.place);
        return false;
    }
    walk->gpu = builtin ? builtin->name : name;
    g_autofree char *file = builtin ? NULL : g_canonicalize_filename(path, NULL);
    g_auto(GStrv) files = walk->config_files = files_behind(config, file);
    walk->gpu_argument = builtin ? builtin->name : file;
    g_autoptr(json_t) rules = walk->gpu_rules = rules_of(config->gpgpusim);
    if (config->gpgpusim && config->gpgpusim->remarks)
        console_say("%s", config->gpgpusim->remarks);
    g_autofree char *packed = config_pack(config);
    for (unsigned i = 0; i < walk->file->grids->len; i++) {
        walk->grid = walk->file->grids->pdata[i];
        if (!add_grid(walk, packed, error))
            return false;
    }
    return true;
}

SweepMachines *machines_new(const SweepFile *file, GError **error)
{
    SweepMachines *machines = g_new(SweepMachines, 1);
    *machines = (SweepMachines){g_ptr_array_new_with_free_func(free_machine), json_object()};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {.file = file, .machines = machines, .seen = seen};
    bool sound = add_keys(machines, file, error);
    for (char **gpu = file->gpus.words; sound && *gpu; gpu++)
        sound = add_gpu(&walk, *gpu, error);
    if (!sound)
        g_clear_pointer(&machines, machines_free);
    return machines;
}

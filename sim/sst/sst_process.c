/* sst_process.c: starts sst, and speaks the GPU's side of the protocol in wire.h. */
#include "sim/sst/sst_process.h"

#include "sim/base/error.h"
#include "sim/config/option.h"
#include "sim/runtime/queue/timeline.h"
#include "sim/sst/external_memory.h"
#include "sim/sst/wire.h"
#include "sim/stats/run_files.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SST_SOCKET = 3, LINES_SHOWN = 8 };

struct sst_process {
    char *program, *system, *libraries;
    GPtrArray *parameters; /* as the script's arguments */

    Context *context;
    char *output; /* the path of what SST prints */
    GPid child;   /* 0 once it has ended */
    int socket;
    uint32_t sms_per_core;
    HostPort link;
    GArray *message;
};

static bool check(SstProcess *process, char *const *parameters, GError **error)
{
    for (; parameters && *parameters; parameters++) {
        if (!strchr(*parameters, '=') || !g_ascii_isalpha(**parameters))
            return fail_input(error, "--sst-set: expected KEY=VALUE, not \"%s\"", *parameters);
        g_ptr_array_add(process->parameters, g_strconcat("--", *parameters, NULL));
    }
    if (access(process->system, R_OK) != 0)
        return fail_input(error, "--sst %s: %s", process->system, g_strerror(errno));
    return process->program ||
           fail_input(error,
                      "--sst needs SST's program, sst, on PATH, with balar and memHierarchy");
}

SstProcess *sst_process_new(const char *system, char *const *parameters, const char *libraries,
                            GError **error)
{
    g_autoptr(SstProcess) process = g_new(SstProcess, 1);
    *process = (SstProcess){.program = g_find_program_in_path("sst"),
                            .libraries = g_build_filename(libraries, "sst", NULL),
                            .parameters = g_ptr_array_new_with_free_func(g_free),
                            .socket = -1,
                            .message = wire_message_new()};
    process->system = g_str_equal(system, SST_DEFAULT_SYSTEM)
                          ? g_build_filename(process->libraries, "system.py", NULL)
                          : g_canonicalize_filename(system, NULL);
    return check(process, parameters, error) ? g_steal_pointer(&process) : NULL;
}

/* ---- The end ---- */

/* Closes the socket, which tells SST to end. Returns the status from waitpid. */
static int reap(SstProcess *process)
{
    int status = 0;
    if (process->socket >= 0)
        close(process->socket);
    process->socket = -1;
    if (process->child)
        TEMP_FAILURE_RETRY(waitpid(process->child, &status, 0));
    process->child = 0;
    return status;
}

static void show_last_output(const SstProcess *process)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(process->output, &text, NULL, NULL) || !*g_strchomp(text))
        return;
    /* A backtrace follows SST's fatal errors, so those are shown from their start. */
    const char *fatal = strstr(text, "FATAL");
    g_auto(GStrv) lines = g_strsplit(fatal ? fatal : text, "\n", -1);
    unsigned count = g_strv_length(lines), first = fatal ? 0 : count - MIN(count, LINES_SHOWN);
    for (unsigned i = first; i < MIN(count, first + LINES_SHOWN); i++)
        console_say("sst: %s", lines[i]);
}

static bool fail_with_output(const SstProcess *process, int status, const char *when,
                             GError **error)
{
    show_last_output(process);
    bool killed = WIFSIGNALED(status);
    return fail_input(error, "SST ended %s, with %s %d; all that it printed is in %s", when,
                      killed ? "signal" : "status", killed ? WTERMSIG(status) : WEXITSTATUS(status),
                      process->output);
}

void sst_process_free(SstProcess *process)
{
    reap(process);
    g_free(process->program);
    g_free(process->system);
    g_free(process->libraries);
    g_free(process->output);
    g_ptr_array_unref(process->parameters);
    g_array_unref(process->message);
    g_free(process);
}

/* ---- Each cycle ---- */

static bool add_request(void *user, const WarpsimRequest *request)
{
    SstProcess *process = user;
    WireRequest words = {request->token, request->address, request->size,
                         request->sm / process->sms_per_core, request->access == WARPSIM_READ};
    g_array_append_vals(process->message, &words, WIRE_REQUEST_WORDS);
    return true;
}

/* Sends the current cycle's requests, lets SST run to `cycle`, and takes its answers. */
static bool exchange(SstProcess *process, Cycle cycle)
{
    HostPort *link = &process->link;
    GArray *message = process->message;
    g_array_set_size(message, 0);
    g_array_append_val(message, cycle);
    /* host_port_send expects the current cycle to have ended. */
    link->cycle++;
    host_port_send(link);
    link->cycle = cycle;
    if (!wire_send(process->socket, message) || !wire_receive(process->socket, message))
        return false;
    for (unsigned i = 0; i < message->len; i++)
        if (!host_port_answer(link, g_array_index(message, uint64_t, i)))
            return false;
    return true;
}

static void await_cycle(void *user, Cycle cycle)
{
    SstProcess *process = user;
    if (!process->child || cycle <= process->link.cycle || exchange(process, cycle))
        return;
    Context *context = process->context;
    g_autoptr(GError) error = NULL;
    console_hide_progress(&context->console);
    fail_with_output(process, reap(process), "before the GPU", &error);
    console_say("%s", error->message);
    if (!context->first_failure)
        context->first_failure = g_strdup(error->message);
    context->interrupted = true;
}

bool sst_process_finish(SstProcess *process)
{
    if (!process->context->stop)
        await_cycle(process, timeline_now(process->context->timeline));
    if (!process->child)
        return false;
    g_autoptr(GError) error = NULL;
    int status = reap(process);
    if (status != 0 && !fail_with_output(process, status, "badly", &error))
        console_say("%s", error->message);
    return status == 0;
}

/* ---- The start ---- */

static char *describe_gpu(const Config *config)
{
    json_auto_t *gpu = json_object();
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        g_autofree char *text = option_format(option, config);
        json_object_set_new(gpu, option->key,
                            option->type == OPTION_TEXT ? json_string(text)
                                                        : json_loads(text, JSON_DECODE_ANY, NULL));
    }
    return json_dumps(gpu, JSON_COMPACT);
}

static char **environment_for(const SstProcess *process, const Config *config)
{
    const char *others = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *path =
        g_strjoin(":", process->libraries, others && *others ? others : NULL, NULL);
    g_autofree char *gpu = describe_gpu(config);
    g_autofree char *socket = g_strdup_printf("%d", SST_SOCKET);
    char **environment = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", path, TRUE);
    environment = g_environ_setenv(environment, "WARPSIM_GPU", gpu, TRUE);
    g_autofree char *cores = g_strdup_printf("%u", balar_core_count(config));
    environment = g_environ_setenv(environment, "WARPSIM_CORES", cores, TRUE);
    return g_environ_setenv(environment, WIRE_VARIABLE, socket, TRUE);
}

static char **command_for(const SstProcess *process, const char *folder)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, process->program, "--sigusr2=sst.rt.exit.clean",
                            "--output-directory", folder, process->system, "--", NULL);
    for (unsigned i = 0; i < process->parameters->len; i++)
        g_strv_builder_add(command, process->parameters->pdata[i]);
    return g_strv_builder_end(command);
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool spawn(SstProcess *process, const Config *config, const char *folder, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_input(error, "there is no socket for SST: %s", g_strerror(errno));
    process->socket = ends[0];
    g_auto(GStrv) command = command_for(process, folder);
    g_auto(GStrv) environment = environment_for(process, config);
    int output = open(process->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool started =
        output < 0 ? fail_errno(error, process->output)
                   : g_spawn_async_with_pipes_and_fds(
                         NULL, (const char **)command, (const char **)environment,
                         G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent, NULL, -1, output, output,
                         &ends[1], &(int){SST_SOCKET}, 1, &process->child, NULL, NULL, NULL, error);
    close(ends[1]);
    if (output >= 0)
        close(output);
    return started;
}

static bool check_handshake(SstProcess *process, const Config *config, GError **error)
{
    const GArray *handshake = process->message;
    if (!wire_receive(process->socket, process->message))
        return fail_with_output(process, reap(process), "before balar's first cycle", error);
    if (handshake->len != 2 || g_array_index(handshake, uint64_t, 0) != WIRE_VERSION)
        return fail_input(error, "balar has loaded another warpsim's library, not the one in %s",
                          process->libraries);
    return balar_check_cores(config, (unsigned)g_array_index(handshake, uint64_t, 1), error);
}

/* Keeps the script and its parameters in the run folder, so that a comparison can name them. */
static bool write_options(const SstProcess *process, const char *folder, GError **error)
{
    g_autofree char *system = g_filename_display_basename(process->system);
    json_t *options = json_pack("{ss}", "system", system);
    for (unsigned i = 0; i < process->parameters->len; i++) {
        g_autofree char *text = g_utf8_make_valid(process->parameters->pdata[i], -1);
        g_auto(GStrv) parts = g_strsplit(text + strlen("--"), "=", 2);
        json_object_set_new(options, parts[0], json_string(parts[1]));
    }
    g_autofree char *path = g_build_filename(folder, SST_OPTIONS_FILE, NULL);
    bool written = json_dump_file(options, path, JSON_INDENT(2)) == 0 || fail_errno(error, path);
    json_decref(options);
    return written;
}

bool sst_process_start(SstProcess *process, Context *context, Config *config, GError **error)
{
    /* As with balar's own config, the L1 is SST's, unless the user says otherwise. */
    if (g_str_has_prefix(g_hash_table_lookup(config->places, "l1.bypass"), "configs/"))
        config->l1_bypassed = 1;
    const char *folder = context->settings->folder;
    process->context = context;
    process->output = g_build_filename(folder, SST_OUTPUT_FILE, NULL);
    process->sms_per_core = balar_sms_per_core(config);
    if (!spawn(process, config, folder, error) || !check_handshake(process, config, error) ||
        !write_options(process, folder, error))
        return false;
    external_memory_adapt_config(config, "sst");
    process->link = (HostPort){.send = add_request, .await_cycle = await_cycle, .user = process};
    context->make_memory = external_memory_new;
    context->memory_user = &process->link;
    return true;
}

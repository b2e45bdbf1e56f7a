/* remote.c: starts sst, and is the GPU's end of the wire. */
#include "sim/sst/remote.h"

#include "sim/base/error.h"
#include "sim/config/option.h"
#include "sim/runtime/queue/timeline.h"
#include "sim/sst/foreign_memory.h"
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

struct remote {
    char *program, *system, *libraries;
    GPtrArray *parameters; /* as the script's arguments */

    Context *context;
    char *output; /* the path of what SST prints */
    GPid child;   /* 0 once it has ended */
    int socket;
    uint32_t sms_per_core;
    ForeignLink link;
    GArray *message;
};

static bool check(Remote *remote, char *const *parameters, GError **error)
{
    for (; parameters && *parameters; parameters++) {
        if (!strchr(*parameters, '=') || !g_ascii_isalpha(**parameters))
            return fail_input(error, "--sst-set: expected KEY=VALUE, not \"%s\"", *parameters);
        g_ptr_array_add(remote->parameters, g_strconcat("--", *parameters, NULL));
    }
    if (access(remote->system, R_OK) != 0)
        return fail_input(error, "--sst %s: %s", remote->system, g_strerror(errno));
    return remote->program ||
           fail_input(error,
                      "--sst needs SST's program, sst, on PATH, with balar and memHierarchy");
}

Remote *remote_new(const char *system, char *const *parameters, const char *libraries,
                   GError **error)
{
    g_autoptr(Remote) remote = g_new(Remote, 1);
    *remote = (Remote){.program = g_find_program_in_path("sst"),
                       .libraries = g_build_filename(libraries, "sst", NULL),
                       .parameters = g_ptr_array_new_with_free_func(g_free),
                       .socket = -1,
                       .message = wire_message_new()};
    remote->system = g_str_equal(system, SST_DEFAULT_SYSTEM)
                         ? g_build_filename(remote->libraries, "system.py", NULL)
                         : g_canonicalize_filename(system, NULL);
    return check(remote, parameters, error) ? g_steal_pointer(&remote) : NULL;
}

/* ---- The end ---- */

/* Closes the socket, which tells SST to end. Returns the status from waitpid. */
static int reap(Remote *remote)
{
    int status = 0;
    if (remote->socket >= 0)
        close(remote->socket);
    remote->socket = -1;
    if (remote->child)
        TEMP_FAILURE_RETRY(waitpid(remote->child, &status, 0));
    remote->child = 0;
    return status;
}

static void show_last_output(const Remote *remote)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(remote->output, &text, NULL, NULL) || !*g_strchomp(text))
        return;
    /* A backtrace follows SST's fatal errors, so those are shown from their start. */
    const char *fatal = strstr(text, "FATAL");
    g_auto(GStrv) lines = g_strsplit(fatal ? fatal : text, "\n", -1);
    unsigned count = g_strv_length(lines), first = fatal ? 0 : count - MIN(count, LINES_SHOWN);
    for (unsigned i = first; i < MIN(count, first + LINES_SHOWN); i++)
        console_say("sst: %s", lines[i]);
}

static bool fail_with_output(const Remote *remote, int status, const char *when, GError **error)
{
    show_last_output(remote);
    bool killed = WIFSIGNALED(status);
    return fail_input(error, "SST ended %s, with %s %d; all that it printed is in %s", when,
                      killed ? "signal" : "status", killed ? WTERMSIG(status) : WEXITSTATUS(status),
                      remote->output);
}

void remote_free(Remote *remote)
{
    reap(remote);
    g_free(remote->program);
    g_free(remote->system);
    g_free(remote->libraries);
    g_free(remote->output);
    g_ptr_array_unref(remote->parameters);
    g_array_unref(remote->message);
    g_free(remote);
}

/* ---- Each cycle ---- */

static bool add_request(void *user, const WarpsimRequest *request)
{
    Remote *remote = user;
    WireRequest words = {request->token, request->address, request->size,
                         request->sm / remote->sms_per_core, request->access == WARPSIM_READ};
    g_array_append_vals(remote->message, &words, WIRE_REQUEST_WORDS);
    return true;
}

static bool exchange(Remote *remote, Cycle cycle)
{
    ForeignLink *link = &remote->link;
    GArray *message = remote->message;
    g_array_set_size(message, 0);
    g_array_append_val(message, cycle);
    link->cycle++;
    foreign_link_send(link);
    link->cycle = cycle;
    if (!wire_send(remote->socket, message) || !wire_receive(remote->socket, message))
        return false;
    for (unsigned i = 0; i < message->len; i++)
        if (!foreign_link_answer(link, g_array_index(message, uint64_t, i)))
            return false;
    return true;
}

static void await_cycle(void *user, Cycle cycle)
{
    Remote *remote = user;
    if (!remote->child || cycle <= remote->link.cycle || exchange(remote, cycle))
        return;
    Context *context = remote->context;
    g_autoptr(GError) error = NULL;
    console_hide_progress(&context->console);
    fail_with_output(remote, reap(remote), "before the GPU", &error);
    console_say("%s", error->message);
    if (!context->first_failure)
        context->first_failure = g_strdup(error->message);
    context->interrupted = true;
}

bool remote_finish(Remote *remote)
{
    if (!remote->context->stop)
        await_cycle(remote, timeline_now(remote->context->timeline));
    if (!remote->child)
        return false;
    g_autoptr(GError) error = NULL;
    int status = reap(remote);
    if (status != 0 && !fail_with_output(remote, status, "badly", &error))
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

static char **environment_for(const Remote *remote, const Config *config)
{
    const char *others = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *path =
        g_strjoin(":", remote->libraries, others && *others ? others : NULL, NULL);
    g_autofree char *gpu = describe_gpu(config);
    g_autofree char *socket = g_strdup_printf("%d", SST_SOCKET);
    char **environment = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", path, TRUE);
    environment = g_environ_setenv(environment, "WARPSIM_GPU", gpu, TRUE);
    g_autofree char *cores = g_strdup_printf("%u", foreign_cores(config));
    environment = g_environ_setenv(environment, "WARPSIM_CORES", cores, TRUE);
    return g_environ_setenv(environment, WIRE_VARIABLE, socket, TRUE);
}

static char **command_for(const Remote *remote, const char *folder)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, remote->program, "--sigusr2=sst.rt.exit.clean",
                            "--output-directory", folder, remote->system, "--", NULL);
    for (unsigned i = 0; i < remote->parameters->len; i++)
        g_strv_builder_add(command, remote->parameters->pdata[i]);
    return g_strv_builder_end(command);
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool spawn(Remote *remote, const Config *config, const char *folder, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_input(error, "there is no socket for SST: %s", g_strerror(errno));
    remote->socket = ends[0];
    g_auto(GStrv) command = command_for(remote, folder);
    g_auto(GStrv) environment = environment_for(remote, config);
    int output = open(remote->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool started =
        output < 0 ? fail_errno(error, remote->output)
                   : g_spawn_async_with_pipes_and_fds(
                         NULL, (const char **)command, (const char **)environment,
                         G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent, NULL, -1, output, output,
                         &ends[1], &(int){SST_SOCKET}, 1, &remote->child, NULL, NULL, NULL, error);
    close(ends[1]);
    if (output >= 0)
        close(output);
    return started;
}

static bool check_greeting(Remote *remote, const Config *config, GError **error)
{
    const GArray *greeting = remote->message;
    if (!wire_receive(remote->socket, remote->message))
        return fail_with_output(remote, reap(remote), "before balar's first cycle", error);
    if (greeting->len != 2 || g_array_index(greeting, uint64_t, 0) != WIRE_VERSION)
        return fail_input(error, "balar has loaded another warpsim's library, not the one in %s",
                          remote->libraries);
    return foreign_check_cores(config, (unsigned)g_array_index(greeting, uint64_t, 1), error);
}

bool remote_start(Remote *remote, Context *context, Config *config, GError **error)
{
    /* As with balar's own config, the L1 is SST's, unless the user says otherwise. */
    if (g_str_has_prefix(g_hash_table_lookup(config->places, "l1.bypass"), "configs/"))
        config->l1_bypassed = 1;
    const char *folder = context->settings->folder;
    remote->context = context;
    remote->output = g_build_filename(folder, SST_OUTPUT_FILE, NULL);
    remote->sms_per_core = foreign_sms_per_core(config);
    if (!spawn(remote, config, folder, error) || !check_greeting(remote, config, error))
        return false;
    foreign_memory_adapt(config, "sst");
    remote->link = (ForeignLink){.send = add_request, .await_cycle = await_cycle, .user = remote};
    context->make_memory = foreign_memory_new;
    context->memory_user = &remote->link;
    return true;
}

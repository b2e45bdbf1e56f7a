/* snapshot.c: over a socket, the snapshot says that it is ready, gets its experiments, and answers.
 */
#include "sim/explain/snapshot.h"

#include "sim/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN_SOCKET = STDERR_FILENO + 1, POLL_MILLISECONDS = 100 };

struct snapshot {
    int socket;
};

static bool send_all(int socket, const void *bytes, size_t size)
{
    for (ssize_t sent; size; bytes = (const char *)bytes + sent, size -= (size_t)sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    for (ssize_t got; size; bytes = (char *)bytes + got, size -= (size_t)got)
        if ((got = TEMP_FAILURE_RETRY(recv(socket, bytes, size, 0))) <= 0)
            return false;
    return true;
}

/* ---- In the snapshot ---- */

static bool make_private(uint64_t start, uint64_t size)
{
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return copy != MAP_FAILED &&
           mremap(memcpy(copy, host_pointer(start), size), size, size,
                  MREMAP_MAYMOVE | MREMAP_FIXED, host_pointer(start)) != MAP_FAILED;
}

static bool unshare_mapping(const AddressSpace *memory, uint64_t start, uint64_t end)
{
    uint64_t page = (uint64_t)getpagesize();
    for (uint64_t at = start; at < end; at += page) {
        const Allocation *near = address_space_nearest(memory, at + page / 2);
        if (near->address >= at + page || near->address + near->size <= at)
            continue;
        uint64_t last = (MIN(near->address + near->size, end) - 1) / page * page;
        if (!make_private(at, last + page - at))
            return false;
        at = last;
    }
    return true;
}

/* fork copies only private memory, and a program can register a shared mapping with CUDA. */
static bool unshare_memory(const AddressSpace *memory)
{
    if (!address_space_used(memory, MEMORY_REGISTERED))
        return true;
    g_autofree char *maps = NULL;
    if (!g_file_get_contents("/proc/self/maps", &maps, NULL, NULL))
        return false;
    g_auto(GStrv) rows = g_strsplit(maps, "\n", -1);
    for (char **row = rows; **row; row++) {
        char *at; /* a row begins as in "7f00-7f80 rw-s" */
        uint64_t start = g_ascii_strtoull(*row, &at, 16), end = g_ascii_strtoull(at + 1, &at, 16);
        if (at[1] == 'r' && at[4] == 's' && !unshare_mapping(memory, start, end))
            return false;
    }
    return true;
}

static bool close_files(int socket)
{
    if (dup2(socket, OWN_SOCKET) < 0)
        return false;
    closefrom(OWN_SOCKET + 1);
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = 0; standard < OWN_SOCKET; standard++)
        if (dup2(nothing, standard) < 0)
            return false;
    return true;
}

/* Waits for an experiment to end. If the program hangs up first, ends the process. */
static void await_experiment(void)
{
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    while (waitpid(-1, NULL, WNOHANG) == 0) {
        if (poll(&(struct pollfd){.fd = OWN_SOCKET, .events = POLLIN}, 1, 0) > 0)
            _exit(EXIT_FAILURE);
        sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = POLL_MILLISECONDS * 1000000L});
    }
}

static GVariant *receive_experiments(void)
{
    size_t size;
    if (!receive_all(OWN_SOCKET, &size, sizeof size))
        return NULL;
    void *bytes = g_malloc(size);
    GVariant *boxed =
        g_variant_new_from_data(G_VARIANT_TYPE_VARIANT, bytes, size, false, g_free, bytes);
    return receive_all(OWN_SOCKET, bytes, size) ? g_variant_get_variant(boxed) : NULL;
}

static void serve(ExperimentFn *run, void *user, unsigned most_at_once)
{
    GVariant *experiments = receive_experiments();
    if (!experiments)
        return;
    size_t count = g_variant_n_children(experiments), size = count * sizeof(uint64_t);
    uint64_t *results = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED)
        return;
    signal(SIGCHLD, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t next = 0, running = 0; next < count || running;) {
        if (next == count || running == most_at_once) {
            await_experiment();
            running--;
            continue;
        }
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            results[next] = run(user, g_variant_get_child_value(experiments, next));
            _exit(EXIT_SUCCESS);
        }
        running += child > 0;
        next++;
    }
    send_all(OWN_SOCKET, results, size);
}

/* ---- In the program ---- */

Snapshot *snapshot_take(const AddressSpace *memory, ExperimentFn *run, void *user,
                        unsigned most_at_once, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_errno(error, "socketpair");
        return NULL;
    }
    /* The program's signal handlers must not run in the copies. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = fork();
    if (child == 0) {
        if (fork() == 0 && close_files(ends[1]) && unshare_memory(memory) &&
            send_all(OWN_SOCKET, "", 1))
            serve(run, user, most_at_once);
        _exit(EXIT_SUCCESS);
    }
    int cause = child < 0 ? errno : EAGAIN;
    close(ends[1]);
    if (child > 0)
        waitpid(child, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    char ready;
    if (child > 0 && receive_all(ends[0], &ready, 1))
        return g_memdup2(&(Snapshot){ends[0]}, sizeof(Snapshot));
    close(ends[0]);
    errno = cause;
    fail_errno(error, "fork");
    return NULL;
}

/* Closing would not be enough: a child of the program may have the socket too. */
void snapshot_free(Snapshot *snapshot)
{
    shutdown(snapshot->socket, SHUT_RDWR);
    close(snapshot->socket);
    g_free(snapshot);
}

bool snapshot_run(Snapshot *snapshot, GVariant *experiments, const atomic_bool *interrupted,
                  uint64_t *results)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(experiments));
    size_t size = g_variant_get_size(boxed);
    if (!send_all(snapshot->socket, &size, sizeof size) ||
        !send_all(snapshot->socket, g_variant_get_data(boxed), size))
        return false;
    struct pollfd answer = {.fd = snapshot->socket, .events = POLLIN};
    while (poll(&answer, 1, POLL_MILLISECONDS) <= 0)
        if (interrupted && atomic_load(interrupted))
            return false;
    return receive_all(snapshot->socket, results,
                       g_variant_n_children(experiments) * sizeof *results);
}

/* workers.c: threads claim items one by one, by compare-and-swap. Idle ones spin briefly, then
 * sleep. */
#include "sim/gpu/workers.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { ITEM_BITS = 16, SPINS = 20000, YIELD_EVERY = 1000 };

typedef struct helper {
    Workers *workers;
    unsigned number;
    GThread *thread;
} Helper;

typedef struct claim {
    alignas(64) _Atomic uint64_t phase; /* the last in which the item was taken */
} Claim;

struct workers {
    unsigned count;
    Helper *helpers;
    Claim *claims;
    WorkFn *work;
    void *user;

    /* Its number, with its count of items in the low ITEM_BITS. */
    alignas(64) _Atomic uint64_t phase;
    alignas(64) atomic_uint items_left;
    alignas(64) atomic_uint sleepers;
    atomic_bool quitting;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

Workers *workers_new(unsigned count, unsigned most_items)
{
    Workers *workers = g_aligned_alloc0(1, sizeof(Workers), alignof(Workers));
    workers->count = count;
    workers->claims = g_aligned_alloc0(most_items, sizeof(Claim), alignof(Claim));
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->changed, NULL);
    return workers;
}

/* A thread that is late for a phase finds all its items taken, in that phase or a later one. */
static bool try_item(Workers *workers, uint64_t phase, unsigned item, unsigned worker)
{
    _Atomic uint64_t *claim = &workers->claims[item].phase;
    uint64_t last = atomic_load_explicit(claim, memory_order_relaxed);
    if (last >= phase || !atomic_compare_exchange_strong(claim, &last, phase))
        return false;
    workers->work(workers->user, item, worker);
    return true;
}

static void wake_all(Workers *workers)
{
    if (atomic_load(&workers->sleepers) == 0)
        return;
    pthread_mutex_lock(&workers->lock);
    pthread_cond_broadcast(&workers->changed);
    pthread_mutex_unlock(&workers->lock);
}

/* Works through the thread's own share from the front, then steals from the others' from the back.
 */
static void take_part(Workers *workers, uint64_t phase, unsigned worker)
{
    unsigned items = phase % (1u << ITEM_BITS), done = 0;
    unsigned first = items * worker / workers->count, end = items * (worker + 1) / workers->count;
    for (unsigned item = first; item < end; item++)
        done += try_item(workers, phase, item, worker);
    for (unsigned back = 1; back <= items - (end - first); back++)
        done += try_item(workers, phase, (first + items - back) % items, worker);
    if (done && atomic_fetch_sub(&workers->items_left, done) == done && worker != 0)
        wake_all(workers);
}

typedef bool ConditionFn(Workers *workers, uint64_t phase);

static bool phase_is_new(Workers *workers, uint64_t phase)
{
    return atomic_load(&workers->phase) != phase || atomic_load(&workers->quitting);
}

static bool phase_is_done(Workers *workers, G_GNUC_UNUSED uint64_t phase)
{
    return atomic_load(&workers->items_left) == 0;
}

static void wait_until(Workers *workers, ConditionFn *condition, uint64_t phase)
{
    for (unsigned spin = 1; spin < SPINS; spin++) {
        if (condition(workers, phase))
            return;
        if (spin % YIELD_EVERY == 0)
            g_thread_yield();
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    pthread_mutex_lock(&workers->lock);
    atomic_fetch_add(&workers->sleepers, 1);
    while (!condition(workers, phase))
        pthread_cond_wait(&workers->changed, &workers->lock);
    atomic_fetch_sub(&workers->sleepers, 1);
    pthread_mutex_unlock(&workers->lock);
}

static void *help(void *data)
{
    const Helper *helper = data;
    Workers *workers = helper->workers;
    for (uint64_t phase = 0; !atomic_load(&workers->quitting);) {
        wait_until(workers, phase_is_new, phase);
        phase = atomic_load(&workers->phase);
        take_part(workers, phase, helper->number);
    }
    return NULL;
}

/* The threads live in the user's process, so they block all signals, which are meant for the
 * program. */
static void start_helpers(Workers *workers)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    workers->helpers = g_new(Helper, workers->count - 1);
    for (unsigned i = 0; i + 1 < workers->count; i++) {
        Helper *helper = &workers->helpers[i];
        *helper = (Helper){workers, i + 1, NULL};
        helper->thread = g_thread_try_new("warpsim-worker", help, helper, NULL);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void workers_run(Workers *workers, unsigned items, WorkFn *work, void *user)
{
    if (!workers->helpers)
        start_helpers(workers);
    workers->work = work;
    workers->user = user;
    atomic_store(&workers->items_left, items);
    uint64_t phase = ((atomic_load(&workers->phase) >> ITEM_BITS) + 1) << ITEM_BITS | items;
    atomic_store(&workers->phase, phase);
    wake_all(workers);
    take_part(workers, phase, 0);
    wait_until(workers, phase_is_done, phase);
}

void workers_free(Workers *workers)
{
    atomic_store(&workers->quitting, true);
    wake_all(workers);
    for (unsigned i = 0; workers->helpers && i + 1 < workers->count; i++)
        if (workers->helpers[i].thread)
            g_thread_join(workers->helpers[i].thread);
    pthread_mutex_destroy(&workers->lock);
    pthread_cond_destroy(&workers->changed);
    g_aligned_free(workers->claims);
    g_free(workers->helpers);
    g_aligned_free(workers);
}

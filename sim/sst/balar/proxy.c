/* proxy.c: requests that balar has no room for wait here, in a queue for each core. */
#include "sim/sst/balar/proxy.h"

#include "sim/base/fifo.h"
#include "sim/sst/balar/callbacks.h"
#include "sim/sst/wire.h"

#include <signal.h>

struct balar_proxy {
    int socket;
    unsigned cores;
    uint64_t cycle, awaited; /* the cycle that is starting, and the one to run to */
    GArray *outgoing, *incoming;
    Fifo *queues;
    size_t queued;
};

BalarProxy *proxy_open(unsigned cores)
{
    const char *number = g_getenv(WIRE_VARIABLE);
    if (!number)
        return NULL;
    BalarProxy *proxy = g_new(BalarProxy, 1);
    *proxy = (BalarProxy){.socket = (int)g_ascii_strtoll(number, NULL, 10),
                          .cores = cores,
                          .outgoing = wire_message_new(),
                          .incoming = wire_message_new(),
                          .queues = g_new(Fifo, cores)};
    for (unsigned core = 0; core < cores; core++)
        proxy->queues[core] = fifo_of(NULL, sizeof(WireRequest));
    const uint64_t handshake[] = {WIRE_VERSION, cores};
    g_array_append_vals(proxy->outgoing, handshake, G_N_ELEMENTS(handshake));
    return proxy;
}

static bool exchange(BalarProxy *proxy)
{
    const GArray *message = proxy->incoming;
    if (!wire_send(proxy->socket, proxy->outgoing) || !wire_receive(proxy->socket, proxy->incoming))
        return false;
    proxy->awaited = g_array_index(message, uint64_t, 0);
    for (unsigned word = 1; word < message->len; word += WIRE_REQUEST_WORDS) {
        WireRequest request;
        memcpy(&request, &g_array_index(message, uint64_t, word), sizeof request);
        *(WireRequest *)fifo_push(&proxy->queues[request.core]) = request;
        proxy->queued++;
    }
    return true;
}

bool proxy_tick(BalarProxy *proxy)
{
    if (proxy->cycle++ == proxy->awaited && !exchange(proxy)) {
        raise(SIGUSR2); /* which warpsim has told SST to take for a normal end */
        return false;
    }
    for (unsigned core = 0; proxy->queued && core < proxy->cores; core++) {
        for (Fifo *queue = &proxy->queues[core]; queue->count && !balar_is_full(core);) {
            const WireRequest *request = fifo_pop(queue);
            (request->is_read ? balar_read : balar_write)(core, request->address, request->size,
                                                          host_pointer(request->token));
            proxy->queued--;
        }
    }
    return true;
}

void proxy_answer(BalarProxy *proxy, uint64_t token)
{
    g_array_append_val(proxy->outgoing, token);
}

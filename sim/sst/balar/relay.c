/* relay.c: requests that balar has no room for wait here, in a queue for each core. */
#include "sim/sst/balar/relay.h"

#include "sim/base/fifo.h"
#include "sim/sst/balar/callbacks.h"
#include "sim/sst/wire.h"

#include <signal.h>

struct relay {
    int socket;
    unsigned cores;
    uint64_t cycle, awaited; /* the one that is starting, and the next that the GPU asked for */
    GArray *outgoing, *incoming;
    Fifo *queues;
    size_t queued;
};

Relay *relay_open(unsigned cores)
{
    const char *number = g_getenv(WIRE_VARIABLE);
    if (!number)
        return NULL;
    Relay *relay = g_new(Relay, 1);
    *relay = (Relay){.socket = (int)g_ascii_strtoll(number, NULL, 10),
                     .cores = cores,
                     .outgoing = wire_message_new(),
                     .incoming = wire_message_new(),
                     .queues = g_new(Fifo, cores)};
    for (unsigned core = 0; core < cores; core++)
        relay->queues[core] = fifo_of(NULL, sizeof(WireRequest));
    const uint64_t greeting[] = {WIRE_VERSION, cores};
    g_array_append_vals(relay->outgoing, greeting, G_N_ELEMENTS(greeting));
    return relay;
}

static bool exchange(Relay *relay)
{
    const GArray *message = relay->incoming;
    if (!wire_send(relay->socket, relay->outgoing) || !wire_receive(relay->socket, relay->incoming))
        return false;
    relay->awaited = g_array_index(message, uint64_t, 0);
    for (unsigned word = 1; word < message->len; word += WIRE_REQUEST_WORDS) {
        WireRequest request;
        memcpy(&request, &g_array_index(message, uint64_t, word), sizeof request);
        *(WireRequest *)fifo_push(&relay->queues[request.core]) = request;
        relay->queued++;
    }
    return true;
}

bool relay_tick(Relay *relay)
{
    if (relay->cycle++ == relay->awaited && !exchange(relay)) {
        raise(SIGUSR2); /* which warpsim has told SST to take for a normal end */
        return false;
    }
    for (unsigned core = 0; relay->queued && core < relay->cores; core++) {
        for (Fifo *queue = &relay->queues[core]; queue->count && !balar_is_full(core);) {
            const WireRequest *request = fifo_pop(queue);
            (request->is_read ? balar_read : balar_write)(core, request->address, request->size,
                                                          host_pointer(request->token));
            relay->queued--;
        }
    }
    return true;
}

void relay_answer(Relay *relay, uint64_t token)
{
    g_array_append_val(relay->outgoing, token);
}

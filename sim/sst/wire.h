/* wire.h: the protocol between `warpsim replay --sst` and our library inside the sst process.
 *
 * The two take turns on a socket, which keeps their clocks in step. A message is a list of 64-bit
 * words:
 *
 *     SST:  WIRE_VERSION and balar's number of cores; only once, as its first cycle starts
 *     GPU:  the cycle to run to, and then a WireRequest for each request of the current cycle
 *     SST:  on reaching that cycle, the tokens that have been answered since its last message
 *
 * The run ends when the GPU closes the socket.
 */
#pragma once

#include <assert.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The environment variable that holds the descriptor of SST's end of the socket. */
#define WIRE_VARIABLE "WARPSIM_SST_SOCKET"

enum { WIRE_VERSION = 1 };

typedef struct wire_request {
    uint64_t token, address, size;
    uint32_t core, is_read;
} WireRequest;

static_assert(sizeof(WireRequest) == 4 * sizeof(uint64_t),
              "a request is sent as four whole words; a change needs a new WIRE_VERSION");

enum { WIRE_REQUEST_WORDS = sizeof(WireRequest) / sizeof(uint64_t) };

static inline GArray *wire_message_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

/* Each is false once the other end has gone. Sending empties the message. */
bool wire_send(int socket, GArray *message);
bool wire_receive(int socket, GArray *message);

/* wire.c: each message is preceded by its length in words. */
#include "sim/sst/wire.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool wire_send(int socket, GArray *message)
{
    uint64_t length = message->len;
    g_array_prepend_val(message, length);
    size_t size = message->len * sizeof length;
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(socket, message->data + done, size - done, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    g_array_set_size(message, 0);
    return true;
}

static bool receive_all(int socket, char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(socket, bytes + done, size - done, 0));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool wire_receive(int socket, GArray *message)
{
    uint64_t length;
    if (!receive_all(socket, (char *)&length, sizeof length))
        return false;
    g_array_set_size(message, (unsigned)length);
    return receive_all(socket, message->data, message->len * sizeof length);
}

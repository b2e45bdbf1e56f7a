/* message.c: a block's list of posted messages, and those of the cluster's barrier. */
#include "sim/exec/memory/message.h"

#include "sim/exec/barrier.h"

typedef struct cluster_arrival {
    Message message;
    uint32_t sender, count;
} ClusterArrival;

void *message_post(Block *block, Message header, size_t size)
{
    Message *message = g_aligned_alloc(1, size, alignof(Lanes));
    *message = header;
    Message **end = &block->posted;
    while (*end)
        end = &(*end)->next;
    return *end = message;
}

static uint32_t deliver_arrival(Message *message, Block *block)
{
    const ClusterArrival *arrival = (const ClusterArrival *)message;
    return cluster_barrier_learn(block, arrival->sender, arrival->count);
}

/* Tells every block of the cluster, this one too, how often this one has arrived. */
static void announce_arrival(Block *block)
{
    ClusterBarrier *barrier = &block->cluster_barrier;
    barrier->announced = barrier->own;
    for (uint32_t rank = 0; rank < block->grid->cluster_blocks; rank++) {
        Message header = {
            .deliver = deliver_arrival, .kind = MESSAGE_CLUSTER_ARRIVAL, .rank = rank};
        ClusterArrival *arrival = message_post(block, header, sizeof *arrival);
        arrival->sender = block->rank;
        arrival->count = barrier->own;
    }
}

Message *message_take(Block *block)
{
    if (block->cluster_barrier.announced != block->cluster_barrier.own)
        announce_arrival(block);
    Message *message = block->posted;
    if (message)
        block->posted = message->next;
    return message;
}

void message_free(Message *message)
{
    g_aligned_free(message);
}

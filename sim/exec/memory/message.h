/* message.h: the part of an instruction that takes effect later, or in another block.
 *
 * An action posts a message to its block, and sets ASYNC_POSTED in its effect. The core's owner
 * takes the message, and delivers it to the block that it names, in the same cluster. The timing
 * model does so when it is due, on the thread that runs that block's SM, so no SM ever touches
 * another's shared memory. Functional simulation delivers it at once.
 */
#pragma once

#include "sim/exec/warp.h"

/* Posts a message of `size` bytes, which start with `header`. The caller fills in the rest. */
void *message_post(Block *block, Message header, size_t size);

/* The oldest message that the block has posted, or NULL. The caller frees it. */
Message *message_take(Block *block);
void message_free(Message *message);

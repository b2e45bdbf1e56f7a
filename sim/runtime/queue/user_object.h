/* user_object.h: a resource of the program's that lives for as long as it or a graph needs it.
 *
 * An object is a handle until its last reference goes. Its destructor then runs as a host function,
 * after the launches that used it.
 */
#pragma once

#include "sim/runtime/queue/timeline.h"

typedef struct user_object UserObject;

Status user_object_create(Context *context, void *resource, HostFunction *destroy,
                          unsigned references, UserObject **object);

/* Adds references, or drops them if `change` is negative. Checks the handle. */
Status user_object_count(Context *context, UserObject *object, int64_t change);

/* Keeps the destructor back until the task, which may be NULL, is done. */
void user_object_keep_until(UserObject *object, Task *task);

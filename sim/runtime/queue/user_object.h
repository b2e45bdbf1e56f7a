/* user_object.h: cudaUserObject_t: a resource that lives while the program or a graph refers to it.
 *
 * An object is a handle until its last reference is dropped. Its destructor then runs as a host
 * function, after the launches that used it.
 */
#pragma once

#include "sim/runtime/queue/timeline.h"

typedef struct user_object UserObject;

Status user_object_create(Context *context, void *resource, HostFunction *destroy,
                          unsigned references, UserObject **object);

/* Adds references, or drops them if `change` is negative. Checks the handle. */
Status user_object_count(Context *context, UserObject *object, int64_t change);

/* Delays the destructor until the task, which may be NULL, is done. */
void user_object_keep_until(UserObject *object, Task *task);

/* user_object.c: keeps a reference count, and the tasks that the destructor must wait for. */
#include "sim/runtime/queue/user_object.h"

struct user_object {
    Context *context;
    HostCall destructor;
    int64_t references;
    GPtrArray *uses;
};

static void destroy_object(void *data)
{
    UserObject *object = data;
    g_autoptr(Task) task = task_new(&(Work){WORK_HOST_CALL, .host_call = object->destructor}, 0, 0);
    for (unsigned i = 0; i < object->uses->len; i++)
        task_depend_on(task, object->uses->pdata[i]);
    task_commit(object->context->timeline, task);
    g_ptr_array_unref(object->uses);
    g_free(object);
}

Status user_object_create(Context *context, void *resource, HostFunction *destroy,
                          unsigned references, UserObject **created)
{
    if (!created || !destroy || references == 0 || references > INT_MAX)
        return STATUS_INVALID_VALUE;
    UserObject *object = *created = g_new(UserObject, 1);
    *object = (UserObject){context,
                           {.function = destroy, .user = resource},
                           references,
                           g_ptr_array_new_with_free_func((GDestroyNotify)task_unref)};
    handle_add(context, HANDLE_USER_OBJECT, object, object, destroy_object);
    return STATUS_OK;
}

Status user_object_count(Context *context, UserObject *object, int64_t change)
{
    if (!handle_find(context, HANDLE_USER_OBJECT, object) || change == 0 ||
        object->references + change < 0)
        return STATUS_INVALID_VALUE;
    object->references += change;
    return object->references ? STATUS_OK : handle_remove(context, HANDLE_USER_OBJECT, object);
}

void user_object_keep_until(UserObject *object, Task *task)
{
    if (!task_is_done(task))
        g_ptr_array_add(object->uses, task_ref(task));
}

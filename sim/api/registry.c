/* registry.c: the calls that nvcc puts in a program's constructors. They do not start the context,
 * so a program can still fork, and one that never uses the GPU pays nothing. */
#include "sim/api/registry.h"

#include "sim/api/entry.h"

#include <dlfcn.h>

typedef struct fatbin {
    const void *wrapper;
    char *file;     /* of the program or library that holds it */
    Module *module; /* once loaded */
    GSList *managed;
} Fatbin;

typedef struct host_symbol {
    Fatbin *fatbin;
    const char *name;
    void **host_pointer; /* through which the host reaches a managed variable */
} HostSymbol;

/* This has its own lock, as libraries register while they hold the dynamic loader's. */
static struct {
    pthread_mutex_t lock;
    GHashTable *symbols; /* by their address on the host */
    atomic_uint cuda_major;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

unsigned registry_cuda_major(void)
{
    return registry.cuda_major;
}

static Fatbin *register_fatbin(const void *wrapper, unsigned cuda_major)
{
    registry.cuda_major = cuda_major;
    Dl_info place;
    Fatbin *fatbin = g_new0(Fatbin, 1);
    fatbin->wrapper = wrapper;
    fatbin->file = g_strdup(dladdr(wrapper, &place) ? place.dli_fname : "program");
    return fatbin;
}

VERSIONS_OF(__cudaRegisterFatBinary)

EXPORTED(Fatbin *, abi12___cudaRegisterFatBinary, (const void *wrapper))
{
    return register_fatbin(wrapper, 12);
}

EXPORTED(Fatbin *, abi13___cudaRegisterFatBinary, (const void *wrapper))
{
    return register_fatbin(wrapper, 13);
}

static void add_symbol(Fatbin *fatbin, const void *address, const char *name)
{
    HostSymbol *symbol = g_new(HostSymbol, 1);
    *symbol = (HostSymbol){fatbin, name, NULL};
    pthread_mutex_lock(&registry.lock);
    if (!registry.symbols)
        registry.symbols = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(registry.symbols, (void *)address, symbol);
    pthread_mutex_unlock(&registry.lock);
}

/* nvcc passes these three more arguments. They are left out, since the PTX has the same facts. */

EXPORTED(void, __cudaRegisterFunction,
         (Fatbin * fatbin, const void *stub, char *unused G_GNUC_UNUSED, const char *name))
{
    add_symbol(fatbin, stub, name);
}

EXPORTED(void, __cudaRegisterVar,
         (Fatbin * fatbin, const void *shadow, char *unused G_GNUC_UNUSED, const char *name))
{
    add_symbol(fatbin, shadow, name);
}

EXPORTED(void, __cudaRegisterManagedVar,
         (Fatbin * fatbin, void **pointer, char *unused G_GNUC_UNUSED, const char *name))
{
    HostSymbol symbol = {fatbin, name, pointer};
    fatbin->managed = g_slist_prepend(fatbin->managed, g_memdup2(&symbol, sizeof symbol));
}

EXPORTED(void, __cudaRegisterFatBinaryEnd, (Fatbin * fatbin G_GNUC_UNUSED))
{
}

static Status load(Context *context, Fatbin *fatbin)
{
    if (fatbin->module)
        return STATUS_OK;
    g_autoptr(DeviceCode) code = device_code_new();
    GError *error = NULL;
    if (!device_code_add_loaded(code, fatbin->wrapper, context->config->compute_capability,
                                &error)) {
        g_prefix_error(&error, "%s: ", fatbin->file);
        return context_fail(context, error);
    }
    TRY(module_load(context, g_steal_pointer(&code), fatbin->file, &fatbin->module));
    for (const GSList *link = fatbin->managed; link; link = link->next) {
        const HostSymbol *symbol = link->data;
        const Variable *variable = module_variable(fatbin->module, symbol->name);
        if (variable) {
            *symbol->host_pointer = host_pointer(variable->address);
            add_symbol(fatbin, *symbol->host_pointer, symbol->name);
        }
    }
    return STATUS_OK;
}

/* The host calls this before it first touches a managed variable. */
EXPORTED(char, __cudaInitModule, (Fatbin * fatbin))
{
    Call call;
    Status status = call_begin(&call, CALL_QUERY);
    return call_end(&call, THEN(status, load(call.context, fatbin))) == STATUS_OK;
}

static gboolean belongs_to(void *address G_GNUC_UNUSED, void *symbol, void *fatbin)
{
    return ((const HostSymbol *)symbol)->fatbin == fatbin;
}

EXPORTED(void, __cudaUnregisterFatBinary, (Fatbin * fatbin))
{
    if (fatbin->module && process_is_using_gpu()) {
        Call call;
        if (call_begin(&call, CALL_QUERY) == STATUS_OK) {
            timeline_drain(call.context->timeline);
            handle_remove(call.context, HANDLE_MODULE, fatbin->module);
        }
        call_end(&call, STATUS_OK);
    }
    pthread_mutex_lock(&registry.lock);
    if (registry.symbols)
        g_hash_table_foreach_remove(registry.symbols, belongs_to, fatbin);
    pthread_mutex_unlock(&registry.lock);
    g_slist_free_full(fatbin->managed, g_free);
    g_free(fatbin->file);
    g_free(fatbin);
}

static bool find_symbol(const void *address, HostSymbol *symbol)
{
    pthread_mutex_lock(&registry.lock);
    const HostSymbol *found =
        registry.symbols ? g_hash_table_lookup(registry.symbols, address) : NULL;
    if (found)
        *symbol = *found;
    pthread_mutex_unlock(&registry.lock);
    return found;
}

Status registry_function(Context *context, const void *handle, Function **function)
{
    *function = handle_find(context, HANDLE_FUNCTION, handle);
    if (*function)
        return STATUS_OK;
    HostSymbol symbol;
    if (!find_symbol(handle, &symbol))
        return handle && registry.cuda_major != 12 ? STATUS_INVALID_HANDLE
                                                   : STATUS_INVALID_DEVICE_FUNCTION;
    TRY(load(context, symbol.fatbin));
    TRY(module_require_function(symbol.fatbin->module, symbol.name, function));
    (*function)->host_stub = handle;
    return STATUS_OK;
}

Status registry_variable(Context *context, const void *shadow, const Variable **variable)
{
    HostSymbol symbol;
    if (!find_symbol(shadow, &symbol))
        return STATUS_INVALID_SYMBOL;
    TRY(load(context, symbol.fatbin));
    *variable = module_variable(symbol.fatbin->module, symbol.name);
    return *variable ? STATUS_OK : STATUS_INVALID_SYMBOL;
}

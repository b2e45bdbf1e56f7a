/* scene.c: places allocations and modules, and makes launches. */
#include "sim/replay/scene.h"

#include "sim/base/bits.h"
#include "sim/replay/image_record.h"
#include "sim/replay/refusal.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_PTX_BYTES = 1 << 30, MAX_ARGUMENT_BYTES = 1 << 20, HOST_PAGE = 4096 };

struct scene {
    Context *context;
    const Recording *recording;
    GHashTable *modules;     /* by their numbers */
    GHashTable *allocations; /* those that records made, by address */
    GArray *stand_ins;       /* their Mappings */
};

typedef struct mapping {
    void *start;
    size_t size;
} Mapping;

static void unmap(void *data)
{
    const Mapping *mapping = data;
    munmap(mapping->start, mapping->size);
}

Scene *scene_new(Context *context, const Recording *recording)
{
    Scene *scene = g_new(Scene, 1);
    *scene = (Scene){context, recording, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                     g_array_new(FALSE, FALSE, sizeof(Mapping))};
    g_array_set_clear_func(scene->stand_ins, unmap);
    return scene;
}

void scene_free(Scene *scene)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, scene->modules);
    for (void *module; g_hash_table_iter_next(&iterator, NULL, &module);)
        handle_remove(scene->context, HANDLE_MODULE, module);
    g_hash_table_iter_init(&iterator, scene->allocations);
    for (void *allocation; g_hash_table_iter_next(&iterator, NULL, &allocation);)
        address_space_release(scene->context->space, allocation);
    g_hash_table_unref(scene->modules);
    g_hash_table_unref(scene->allocations);
    g_array_unref(scene->stand_ins);
    g_free(scene);
}

/* ---- Memory ---- */

/* Registered memory was the program's own, at an address that this process may be using. */
static const Allocation *stand_in(Scene *scene, uint64_t address, uint64_t size)
{
    uint64_t offset = address % HOST_PAGE;
    uint8_t *pages = mmap(NULL, offset + size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    g_array_append_val(scene->stand_ins, ((Mapping){pages, offset + size}));
    return address_space_stand_in(scene->context->space, address, pages + offset, size);
}

static bool keep(Scene *scene, const Record *record, const Allocation *allocation, const char *what,
                 bool *crowded, GError **error)
{
    const Context *context = scene->context;
    *crowded = !allocation;
    if (allocation)
        g_hash_table_insert(scene->allocations, GSIZE_TO_POINTER(record->address),
                            (void *)allocation);
    else if (g_str_equal(what, "device") &&
             (uint64_t)record->bytes > address_space_available(context->space))
        return REFUSE(error, "%" PRId64 " more bytes do not fit this GPU: gpu.memory is %u MiB",
                      record->bytes, context->config->memory_mib);
    return allocation ||
           REFUSE(error, "there is no room for %" PRId64 " bytes of %s memory at 0x%" PRIx64,
                  record->bytes, what, record->address);
}

bool scene_allocate(Scene *scene, const Record *record, bool *crowded, GError **error)
{
    AddressSpace *space = scene->context->space;
    MemoryKind kind;
    if (!memory_kind_named(record->memory, &kind) || !record->address || !record->bytes)
        return REFUSE(error, "an allocation needs a kind of memory, an address and a size");
    const Allocation *allocation =
        kind == MEMORY_REGISTERED
            ? stand_in(scene, record->address, record->bytes)
            : address_space_place(space, kind, record->address, record->bytes, NULL);
    return keep(scene, record, allocation, record->memory, crowded, error);
}

bool scene_texture(Scene *scene, const Record *record, bool *crowded, GError **error)
{
    Image image;
    if (!image_from_record(record, &image))
        return REFUSE(error, "the texture has the wrong number of values");
    const Allocation *allocation = address_space_place(
        scene->context->space, MEMORY_VARIABLE, record->address, sizeof image, "a texture object");
    if (allocation)
        memcpy(allocation->memory, &image, sizeof image);
    return keep(scene, record, allocation, "texture", crowded, error);
}

bool scene_release(Scene *scene, uint64_t address, GError **error)
{
    void *found;
    if (!g_hash_table_steal_extended(scene->allocations, GSIZE_TO_POINTER(address), NULL, &found))
        return REFUSE(error, "there is nothing to free at 0x%" PRIx64, address);
    const Allocation *allocation = found;
    /* A stand-in's pages are emptied but stay mapped, as a running kernel's stores may be on their
     * way, and must not land in whatever is mapped there next. */
    uint64_t offset = address % HOST_PAGE;
    if (allocation->kind == MEMORY_REGISTERED)
        madvise((uint8_t *)allocation->memory - offset, offset + allocation->size, MADV_DONTNEED);
    address_space_release(scene->context->space, allocation);
    return true;
}

uint8_t *scene_locate(const Scene *scene, uint64_t address, uint64_t size, GError **error)
{
    const Allocation *home = address_space_find(scene->context->space, address);
    if (home && size <= home->size - (address - home->address))
        return (uint8_t *)home->memory + (address - home->address);
    return REFUSE_NULL(error, "the %" PRIu64 " bytes at 0x%" PRIx64 " are not in one allocation",
                       size, address);
}

/* ---- Modules ---- */

DeviceCode *code_from_record(const Recording *recording, const Record *record, GError **error)
{
    g_autoptr(GBytes) texts = recording_data(recording, &record->ptx, MAX_PTX_BYTES, error);
    if (!texts)
        return NULL;
    DeviceCode *code = device_code_new();
    size_t size;
    const char *text = g_bytes_get_data(texts, &size);
    for (size_t done = 0; done < size;) {
        size_t length = strnlen(text + done, size - done);
        if (length)
            g_ptr_array_add(code->ptx, g_strndup(text + done, length));
        done += length + 1;
    }
    g_string_assign(code->options, record->options ? record->options : "");
    code->debug = record->debug;
    code->foreign = true;
    code->addresses = record->variables ? g_array_ref(record->variables) : list_new();
    return code;
}

static Module *find_module(const Scene *scene, const Record *record, GError **error)
{
    Module *module = g_hash_table_lookup(scene->modules, GSIZE_TO_POINTER(record->module));
    return module ? module : REFUSE_NULL(error, "module %" PRId64 " is not loaded", record->module);
}

bool scene_load(Scene *scene, const Record *record, bool *crowded, GError **error)
{
    if (find_module(scene, record, NULL))
        return REFUSE(error, "module %" PRId64 " is loaded already", record->module);
    DeviceCode *code = code_from_record(scene->recording, record, error);
    if (!code)
        return false;
    Module *module;
    Status status =
        module_load(scene->context, code, record->name ? record->name : "program", &module);
    *crowded = status == STATUS_OUT_OF_MEMORY;
    if (status != STATUS_OK)
        return REFUSE(error, "the module's variables cannot be put where they were");
    g_hash_table_insert(scene->modules, GSIZE_TO_POINTER(record->module), module);
    return true;
}

bool scene_initialize(Scene *scene, const Record *record, GError **error)
{
    Module *module = find_module(scene, record, error);
    if (module)
        module_reset(module);
    return module;
}

bool scene_unload(Scene *scene, const Record *record, GError **error)
{
    Module *module = find_module(scene, record, error);
    if (!module)
        return false;
    g_hash_table_remove(scene->modules, GSIZE_TO_POINTER(record->module));
    handle_remove(scene->context, HANDLE_MODULE, module);
    return true;
}

/* ---- Launches ---- */

bool launch_from_buffer(const Context *context, Launch *launch, GBytes *arguments, GError **error)
{
    Function *function = launch->function;
    const Entry *entry = function->entry;
    size_t size;
    const char *bytes = g_bytes_get_data(arguments, &size);
    if (size != entry->argument_bytes)
        return REFUSE(error, "%s takes %u bytes of arguments, not %zu", entry->symbol,
                      entry->argument_bytes, size);
    g_autofree void **pointers = g_new(void *, entry->parameter_count + 1);
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        pointers[i] = (void *)(bytes + entry->parameters[i].offset);

    Status status = function_set(context, function, FUNCTION_MAX_DYNAMIC_SHARED,
                                 (int)launch->dynamic_shared_bytes);
    if (status != STATUS_OK)
        return REFUSE(error,
                      "%s asks for %zu bytes of dynamic shared memory, and a block of this "
                      "GPU can have %u in all",
                      entry->symbol, launch->dynamic_shared_bytes, shared_limit(context->config));
    status = launch_complete(context, launch, pointers, NULL);
    Dim3 grid = launch->grid, block = launch->block;
    return status == STATUS_OK ||
           REFUSE(error,
                  "this GPU cannot launch %s as (%u, %u, %u) blocks of (%u, %u, %u) threads: %s",
                  function->name, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                  status_words(status).text);
}

bool scene_launch(Scene *scene, const Record *record, Launch *launch, GError **error)
{
    Context *context = scene->context;
    const int64_t *grid = record->grid, *block = record->block;
    *launch = (Launch){.grid = {grid[0], grid[1], grid[2]},
                       .block = {block[0], block[1], block[2]},
                       .dynamic_shared_bytes = record->shared,
                       .cooperative = record->cooperative};
    Module *module = find_module(scene, record, error);
    if (!module)
        return false;
    if (!record->name || module_function(module, record->name, &launch->function) != STATUS_OK)
        return REFUSE(error, "the module has no kernel '%s'", record->name ? record->name : "");
    if (!launch->function->kernel) {
        launch->function->registers = record->registers;
        launch->function->frame_bytes = (uint32_t)record->frame;
    }
    launch->function->carveout_pct = (int)record->carveout;
    /* The program could change these only while the GPU was idle. */
    context->limits[LIMIT_STACK] = round_up(record->stack, 16);
    context->limits[LIMIT_HEAP] = record->heap;
    g_autoptr(GBytes) arguments =
        recording_data(scene->recording, &record->data, MAX_ARGUMENT_BYTES, error);
    return arguments && launch_from_buffer(context, launch, arguments, error);
}

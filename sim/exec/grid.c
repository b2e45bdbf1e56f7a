/* grid.c: work out a launch's constants. */
#include "sim/exec/grid.h"

#include "sim/base/bits.h"
#include "sim/exec/address_space.h"

#include <glib.h>

/* Shared and local memory are allocated in multiples of these many bytes. */
enum { SHARED_GRANULE = 128, LOCAL_GRANULE = 16 };

/* Axis 3 stands for all of them together. */
static uint32_t along(Dim3 size, uint64_t axis)
{
    return (const uint32_t[]){size.x, size.y, size.z, (uint32_t)dim3_volume(size)}[axis];
}

static Dim3 cluster_size(const GridShape *shape)
{
    return shape->cluster_size.x ? shape->cluster_size : (Dim3){1, 1, 1};
}

static uint32_t read_constant(const uint8_t *bytes, Type type)
{
    return piece_read(bytes, type_bits(type) / 8, type_family(type) == FAMILY_SIGNED);
}

static uint32_t constant_value(const Constant *constant, const GridShape *shape)
{
    switch (constant->kind) {
    case CONSTANT_IMMEDIATE:
        break;
    case CONSTANT_ARGUMENT:
        return read_constant((const uint8_t *)shape->arguments + constant->value, constant->type);
    case CONSTANT_MEMORY:
        return read_constant(host_pointer(constant->value), constant->type);
    case CONSTANT_BLOCK_SIZE:
        return along(shape->block_size, constant->value);
    case CONSTANT_CLUSTER_SIZE:
        return along(cluster_size(shape), constant->value);
    case CONSTANT_HAS_CLUSTERS:
        return shape->cluster_size.x != 0;
    case CONSTANT_CLUSTER_COUNT:
        return along(dim3_divide(shape->size, cluster_size(shape)), constant->value);
    case CONSTANT_GRID_SIZE:
        return along(shape->size, constant->value);
    case CONSTANT_DYNAMIC_SHARED:
        return shape->dynamic_shared_bytes + (uint32_t)constant->value;
    case CONSTANT_SM_COUNT:
        return shape->sm_count;
    case CONSTANT_WARPS_PER_SM:
        return shape->warps_per_sm;
    case CONSTANT_GRID_ID:
        return shape->id;
    case CONSTANT_ENVREG:
        return shape->envregs[constant->value];
    }
    return (uint32_t)constant->value;
}

static Lanes *new_lanes(size_t count)
{
    return g_aligned_alloc(MAX(count, 1), sizeof(Lanes), alignof(Lanes));
}

Grid *grid_new(Code *code, const GridShape *shape)
{
    const Kernel *kernel = code->kernel;
    uint32_t shared = kernel->shared_start + kernel->shared_bytes + shape->dynamic_shared_bytes;
    uint32_t local = kernel->local_bytes + (kernel->unbounded_stack ? shape->stack_bytes : 0);
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){
        .code = code,
        .name = g_strdup(shape->name),
        .id = shape->id,
        .size = shape->size,
        .cluster_size = cluster_size(shape),
        .cluster_blocks = (uint32_t)dim3_volume(cluster_size(shape)),
        .block_size = shape->block_size,
        .arguments = g_memdup2(shape->arguments, kernel->argument_bytes),
        .constants = new_lanes(kernel->constant_count),
        .warps_per_block = divide_up(dim3_volume(shape->block_size), WARP_SIZE),
        .shared_bytes = round_up(shared, SHARED_GRANULE),
        .local_bytes = round_up(local, LOCAL_GRANULE),
        .heap_bytes = shape->heap_bytes,
    };
    for (uint32_t i = 0; i < kernel->constant_count; i++) {
        uint32_t value = constant_value(&kernel->constants[i], shape);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            grid->constants[i].lane[lane] = value;
    }
    grid->thread_ids = (Lanes(*)[3])new_lanes(3 * grid->warps_per_block);
    for (uint32_t thread = 0; thread < grid->warps_per_block * WARP_SIZE; thread++) {
        Dim3 place = dim3_place(shape->block_size, thread);
        for (unsigned axis = 0; axis < 3; axis++)
            grid->thread_ids[thread / WARP_SIZE][axis].lane[thread % WARP_SIZE] =
                along(place, axis);
    }
    return grid;
}

void grid_free(Grid *grid)
{
    g_aligned_free(grid->thread_ids);
    g_aligned_free(grid->constants);
    g_free(grid->arguments);
    g_free(grid->name);
    g_free(grid);
}

// Stresses TMA multicast: the blocks of a cluster multiply the same matrix tiles by different vectors.
// A second kernel does the same with a load for each block, which shows what multicast saves.
#include "hopper.h"

constexpr int CLUSTER = 4;  // Also the number of vectors.
constexpr int COLS = 128;   // Columns of a tile, one for each thread.
constexpr int ROWS = 32, PART = ROWS / CLUSTER;
constexpr int MAX_DEPTH = 1024;

// Writes the box to the same place in every block of the cluster, and reports to the barrier of each.
__device__ void tma_load_all(void* tile, const CUtensorMap* map, int x, int y, uint64_t* barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
               " [%0], [%1, {%2, %3}], [%4], %5;"
               ::"r"(smem(tile)), "l"(map), "r"(x), "r"(y), "r"(smem(barrier)), "h"(uint16_t((1 << CLUSTER) - 1))
               : "memory");
}

// Y (CLUSTER x width) = X (CLUSTER x depth) * A (depth x width)
template <bool MULTICAST>
__device__ void project(const CUtensorMap* a, const float* x, float* y, int depth, int width) {
  __shared__ alignas(128) float tiles[2][ROWS][COLS], weights[MAX_DEPTH];
  __shared__ uint64_t full[2];
  const int rank = cluster_rank(), left = blockIdx.x / CLUSTER * COLS, turns = depth / ROWS;
  const auto fetch = [&](int turn) {
    if (threadIdx.x != 0 || turn >= turns) return;
    const int s = turn % 2;
    mbarrier_arrive_expect(&full[s], sizeof tiles[s]);
    if (MULTICAST) tma_load_all(tiles[s][rank * PART], a, left, turn * ROWS + rank * PART, &full[s]);
    else for (int row = 0; row < ROWS; row += PART) tma_load(tiles[s][row], a, left, turn * ROWS + row, &full[s]);
  };
  if (threadIdx.x < 2) mbarrier_init(&full[threadIdx.x], 1);
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  for (int k = threadIdx.x; k < depth; k += COLS) weights[k] = x[rank * depth + k];
  cluster_sync();
  fetch(0);
  fetch(1);
  float sum = 0;
  for (int turn = 0; turn < turns; turn++) {
    mbarrier_wait(&full[turn % 2], turn / 2);
#pragma unroll
    for (int row = 0; row < ROWS; row++) sum += weights[turn * ROWS + row] * tiles[turn % 2][row][threadIdx.x];
    cluster_sync();  // No block reads this tile any more.
    fetch(turn + 2);
  }
  y[rank * width + left + threadIdx.x] = sum;
}

__global__ void __cluster_dims__(CLUSTER)
    project_multicast(const __grid_constant__ CUtensorMap a, const float* x, float* y, int depth, int width) {
  project<true>(&a, x, y, depth, width);
}

__global__ void __cluster_dims__(CLUSTER)
    project_unicast(const __grid_constant__ CUtensorMap a, const float* x, float* y, int depth, int width) {
  project<false>(&a, x, y, depth, width);
}

int main(int argc, char** argv) {
  const bool small = start_workload("tma_multicast", argc, argv);
  const unsigned depth = small ? 160 : MAX_DEPTH, width = small ? 512 : 7680;

  Rng rng(207);
  const std::vector<float> a = rng.floats(depth * width, -1, 1), x = rng.floats(CLUSTER * depth, -1, 1);
  const CUtensorMap map = tensor_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, to_device(a), {width, depth},
                                     {COLS, PART}, CU_TENSOR_MAP_SWIZZLE_NONE);
  const float* d_x = to_device(x);
  std::vector<double> want(CLUSTER * width, 0);
  for (unsigned k = 0; k < depth; k++)
    for (unsigned i = 0; i < want.size(); i++) want[i] += (double)x[i / width * depth + k] * a[k * width + i % width];

  for (const auto kernel : {project_multicast, project_unicast}) {
    float* d_y = device_alloc<float>(want.size());
    kernel<<<width / COLS * CLUSTER, COLS>>>(map, d_x, d_y, depth, width);
    const std::vector<float> y = to_host(d_y, want.size());
    for (unsigned i = 0; i < want.size(); i++) expect_near("y", i, y[i], want[i], 1e-3);
  }
  return pass();
}

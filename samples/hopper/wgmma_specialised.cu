// Stresses the tensor cores in a persistent, warp-specialised f16 product: one warpgroup feeds a ring of
// swizzled tiles by TMA and gives its registers (setmaxnreg) to two that multiply.
#include <cuda_fp16.h>

#include "hopper.h"

constexpr int CONSUMERS = 2;  // Warpgroups, with 64 rows of the tile each.
constexpr int BLOCK = 128 * (1 + CONSUMERS);
constexpr int TILE_M = 64 * CONSUMERS, TILE_N = 256, SLAB = 64;
constexpr int STAGES = 4;

struct Stage {
  __half a[TILE_M][SLAB], b[TILE_N][SLAB];
};
struct Ring {
  Stage stages[STAGES];
  uint64_t full[STAGES], empty[STAGES];
};

// d = A (64 x 16) * transpose(B (256 x 16)), plus d if `add`.
__device__ void wgmma_64x256(float (&d)[128], const __half* a, const __half* b, int add) {
  constexpr int STRIDE = 8 * SLAB * sizeof(__half);
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %130, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" FIRST_32 ","
      "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,"
      "%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"
      "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,"
      "%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,"
      "%124,%125,%126,%127}, %128, %129, p, 1, 1, 0, 0; }"
      : ACC32(d, 0), ACC32(d, 32), ACC32(d, 64), ACC32(d, 96)
      : "l"(descriptor(a, 0, STRIDE, SWIZZLE_128)), "l"(descriptor(b, 0, STRIDE, SWIZZLE_128)), "r"(add));
}

// C (m x n) = A (m x depth) * transpose(B (n x depth)); all are row-major.
__global__ void __launch_bounds__(BLOCK, 1)
    wgmma_specialised(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                      __half* c, int m, int n, int depth) {
  Ring& ring = aligned_shared<Ring>();
  if (threadIdx.x < STAGES) {
    mbarrier_init(&ring.full[threadIdx.x], 1);
    mbarrier_init(&ring.empty[threadIdx.x], 4 * CONSUMERS);  // One arrival for each warp.
  }
  __syncthreads();
  const int across = n / TILE_N, tiles = m / TILE_M * across;
  unsigned turn = 0;  // Slabs so far, over all of this block's tiles.
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x != 0) return;
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      for (int base = 0; base < depth; base += SLAB, turn++) {
        const int s = turn % STAGES;
        if (turn >= STAGES) mbarrier_wait(&ring.empty[s], turn / STAGES - 1);
        mbarrier_arrive_expect(&ring.full[s], sizeof(Stage));
        tma_load(ring.stages[s].a, &a, base, tile / across * TILE_M, &ring.full[s]);
        tma_load(ring.stages[s].b, &b, base, tile % across * TILE_N, &ring.full[s]);
      }
    }
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    const int first_row = (threadIdx.x / 128 - 1) * 64;
    const auto release_previous = [&] {
      if (threadIdx.x % 32 == 0) mbarrier_arrive(&ring.empty[(turn - 1) % STAGES]);
    };
    float sum[128] = {};
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      pin(sum);
      for (int base = 0; base < depth; base += SLAB, turn++) {
        const Stage& stage = ring.stages[turn % STAGES];
        mbarrier_wait(&ring.full[turn % STAGES], turn / STAGES);
        wgmma_fence();
#pragma unroll
        for (int k = 0; k < SLAB; k += 16) wgmma_64x256(sum, &stage.a[first_row][k], &stage.b[0][k], base + k);
        wgmma_commit();
        wgmma_wait<1>();  // This slab's products stay in flight.
        if (base > 0) release_previous();
      }
      wgmma_wait<0>();
      pin(sum);
      release_previous();
      __half* corner = c + (tile / across * TILE_M + first_row) * n + tile % across * TILE_N;
#pragma unroll
      for (int i = 0; i < 128; i += 2)
        *(__half2*)&corner[fragment_row(i) * n + fragment_col(i)] = __floats2half2_rn(sum[i], sum[i + 1]);
    }
  }
}

static CUtensorMap slabs_of(const std::vector<__half>& matrix, size_t depth, unsigned rows) {
  return tensor_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, to_device(matrix), {depth, matrix.size() / depth},
                    {SLAB, rows}, CU_TENSOR_MAP_SWIZZLE_128B);
}

int main(int argc, char** argv) {
  const bool cube = argc > 1 && std::strcmp(argv[1], "cube") == 0;  // The size that `make bench` times.
  const bool small = start_workload("wgmma_specialised", argc - cube, argv + cube);
  const int m = cube ? 2048 : small ? 256 : 3072, n = cube ? 2048 : small ? 512 : 2816;
  const int depth = cube ? 2048 : small ? 320 : 1024;
  const int blocks = small ? 3 : 132, shared_bytes = sizeof(Ring) + SWIZZLE_ALIGN;

  Rng rng(204);
  const std::vector<__half> a = random_as<__half>(rng, m * depth, -1, 1);
  const std::vector<__half> b = random_as<__half>(rng, n * depth, -1, 1);
  const CUtensorMap map_a = slabs_of(a, depth, TILE_M), map_b = slabs_of(b, depth, TILE_N);
  __half* d_c = device_alloc<__half>(m * n);

  CHECK(cudaFuncSetAttribute(wgmma_specialised, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  wgmma_specialised<<<blocks, BLOCK, shared_bytes>>>(map_a, map_b, d_c, m, n, depth);

  const std::vector<__half> c = to_host(d_c, m * n);
  for (int i = 0; i < m * n; i += small ? 7 : 599) {
    double want = 0;
    for (int k = 0; k < depth; k++) want += (float)a[i / n * depth + k] * (float)b[i % n * depth + k];
    expect_near("c", i, (float)c[i], want, 2e-3);
  }
  return pass();
}

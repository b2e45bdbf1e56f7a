// Hopper's units: mbarriers, the tensor memory accelerator (TMA), clusters and dependent launches.
#include "../hopper/hopper.h"
#include "microbenchmark.h"

#include <numeric>

constexpr int STAGE_BYTES = 16384, STAGES = 2;

// ---- mbarriers

__global__ void arrive_and_wait(Span* spans, int rounds) {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) mbarrier_init(&barrier, blockDim.x);
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    mbarrier_arrive(&barrier);
    mbarrier_wait(&barrier, round);
  }
  end_span(spans, start, 0);
}

// Two warps wake each other in turn. Each first works for a while, so that the other is asleep.
__global__ void ping_pong(Span* spans, int rounds, int work) {
  __shared__ uint64_t barriers[2];
  if (threadIdx.x < 2) mbarrier_init(&barriers[threadIdx.x], 1);
  const int me = threadIdx.x / WARP;
  float x = rounds;
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    if (me == 1) mbarrier_wait(&barriers[1], round);
    if (work) {
#pragma unroll
      for (int i = 0; i < 64; i++) asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x));
    }
    if (threadIdx.x % WARP == 0 && x != 7) mbarrier_arrive(&barriers[1 - me]);
    if (me == 0) mbarrier_wait(&barriers[0], round);
  }
  end_span(spans, start, 0);
}

// Each round waits for a phase that never ends, until the hardware gives up.
__global__ void time_out(Span* spans, int rounds) {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) mbarrier_init(&barrier, 1);
  unsigned done = 0;
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %0; selp.b32 %0, 1, 0, p; }"
                 : "+r"(done) : "r"(smem(&barrier)) : "memory");
  end_span(spans, start, done);
}

__global__ void proxy_fences(Span* spans, int rounds) {
  __shared__ volatile int word;
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    word = round;
    fence_async();
  }
  end_span(spans, start, word);
}

// ---- TMA. All the data is in L2.

__device__ void bulk_load(void* to, const void* from, int bytes, uint64_t* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(smem(to)), "l"(from), "r"(bytes), "r"(smem(barrier)) : "memory");
}

// Each round loads COUNT pieces of `bytes`, and waits for the round `ahead` before it.
template <int COUNT>
__global__ void bulk_loads(Span* spans, int rounds, const char* from, int bytes, int ahead) {
  __shared__ alignas(128) char tiles[STAGES][STAGE_BYTES];
  __shared__ uint64_t full[STAGES];
  for (uint64_t& barrier : full) mbarrier_init(&barrier, 1);
  const long long start = begin_span();
  for (int round = 0; round < rounds + ahead; round++) {
    const int s = round % STAGES;
    if (round < rounds) {
      mbarrier_arrive_expect(&full[s], bytes * COUNT);
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        bulk_load(tiles[s] + i * bytes, from + (blockIdx.x * 2 + s) * STAGE_BYTES + i * bytes, bytes, &full[s]);
    }
    if (round >= ahead) mbarrier_wait(&full[(round - ahead) % STAGES], (round - ahead) / STAGES);
  }
  end_span(spans, start, 0);
}

__global__ void tensor_loads(Span* spans, int rounds, const __grid_constant__ CUtensorMap map, int bytes,
                             int rows, int ahead) {
  __shared__ alignas(1024) char tiles[STAGES][STAGE_BYTES];
  __shared__ uint64_t full[STAGES];
  for (uint64_t& barrier : full) mbarrier_init(&barrier, 1);
  const long long start = begin_span();
  for (int round = 0; round < rounds + ahead; round++) {
    const int s = round % STAGES;
    if (round < rounds) {
      mbarrier_arrive_expect(&full[s], bytes);
      tma_load(tiles[s], &map, 0, (blockIdx.x * 2 + s) * rows, &full[s]);
    }
    if (round >= ahead) mbarrier_wait(&full[(round - ahead) % STAGES], (round - ahead) / STAGES);
  }
  end_span(spans, start, 0);
}

enum Await { AWAIT_LAST, AWAIT_READ, AWAIT_WRITTEN };

__global__ void bulk_stores(Span* spans, int rounds, char* to, int bytes, Await await) {
  __shared__ alignas(128) char tile[STAGE_BYTES];
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    bulk_store(to + (blockIdx.x * 2 + round % 2) * STAGE_BYTES, tile, bytes);
    bulk_commit();
    if (await == AWAIT_READ) bulk_wait_read();
    if (await == AWAIT_WRITTEN) bulk_wait();
  }
  bulk_wait();
  end_span(spans, start, 0);
}

template <typename Kernel, typename... Arguments>
double round_of_blocks(Kernel kernel, int blocks, int threads, int rounds, Arguments... arguments) {
  return (cycles_of(kernel, blocks, threads, 2 * rounds, arguments...) -
          cycles_of(kernel, blocks, threads, rounds, arguments...)) / rounds;
}

void measure_tma() {
  constexpr int PITCH = 1024, ROWS = 32768;
  const int sms = gpu.multiProcessorCount;
  char* data = device_zeros<char>(PITCH * ROWS);
  const auto rows_of = [=](unsigned bytes, unsigned rows) {
    return tensor_map(CU_TENSOR_MAP_DATA_TYPE_UINT8, data, {PITCH, ROWS}, {bytes, rows}, CU_TENSOR_MAP_SWIZZLE_NONE);
  };
  for (int bytes : {16, 1024, 4096, 16384})
    MEASURE("tma.load_latency.bytes_" + std::to_string(bytes), "cycles",
            cycles_a_round(bulk_loads<1>, 1, 16, data, bytes, 0));
  MEASURE("tma.tensor_latency.rows_1", "cycles", cycles_a_round(tensor_loads, 1, 16, rows_of(128, 1), 128, 1, 0));
  MEASURE("tma.tensor_latency.rows_32", "cycles", cycles_a_round(tensor_loads, 1, 16, rows_of(128, 32), 4096, 32, 0));
  MEASURE("tma.tensor_latency.first", "cycles", cycles_of(tensor_loads, 1, 1, 1, rows_of(128, 1), 128, 1, 0));
  MEASURE("tma.load_latency.first", "cycles", cycles_of(bulk_loads<1>, 1, 1, 1, data, 128, 0));
  MEASURE("tma.copy_interval", "cycles", cycles_a_round(bulk_loads<32>, 1, 8, data, 16, 1) / 32);
  MEASURE("tma.copy_interval.blocks_4", "cycles", round_of_blocks(bulk_loads<32>, 4 * sms, 1, 4, data, 16, 1) / 128);
  for (unsigned bytes : {16, 32, 64, 128})
    MEASURE("tma.row_interval.bytes_" + std::to_string(bytes), "cycles",
            cycles_a_round(tensor_loads, 1, 16, rows_of(bytes, 128), bytes * 128, 128, 1) / 128);
  MEASURE("tma.load.one_sm", "bytes/cycle", STAGE_BYTES / cycles_a_round(bulk_loads<1>, 1, 16, data, STAGE_BYTES, 1));
  MEASURE("tma.load.all_sms", "bytes/cycle",
          2 * sms * STAGE_BYTES / round_of_blocks(bulk_loads<1>, 2 * sms, 1, 8, data, STAGE_BYTES, 1));
  for (int bytes : {16, 4096}) {
    MEASURE("tma.store_read_latency.bytes_" + std::to_string(bytes), "cycles",
            cycles_a_round(bulk_stores, 1, 16, data, bytes, AWAIT_READ));
    MEASURE("tma.store_latency.bytes_" + std::to_string(bytes), "cycles",
            cycles_a_round(bulk_stores, 1, 16, data, bytes, AWAIT_WRITTEN));
  }
  MEASURE("tma.store.one_sm", "bytes/cycle", STAGE_BYTES / cycles_a_round(bulk_stores, 1, 16, data, STAGE_BYTES, AWAIT_LAST));
  MEASURE("tma.store.all_sms", "bytes/cycle",
          sms * STAGE_BYTES / round_of_blocks(bulk_stores, sms, 1, 8, data, STAGE_BYTES, AWAIT_LAST));
}

// ---- Clusters

struct Clusters {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
  cudaLaunchConfig_t config;
  Clusters(int blocks, int size, int threads, size_t shared = 0) {
    attribute.val.clusterDim = {(unsigned)size, 1, 1};
    config = {dim3(blocks), dim3(threads), shared, nullptr, &attribute, 1};
  }
};

// The cycles that one more round adds to the slowest block.
template <typename... Parameters, typename... Arguments>
double round_of_clusters(void (*kernel)(Span*, int, Parameters...), const Clusters& shape, int rounds,
                         Arguments... arguments) {
  const int blocks = shape.config.gridDim.x;
  Span* spans = device_alloc<Span>(blocks);
  long long longest[3] = {};
  for (int launch = 0; launch < 3; launch++) {
    CHECK(cudaLaunchKernelEx(&shape.config, kernel, spans, std::max(launch, 1) * rounds, arguments...));
    for (const Span& span : to_host(spans, blocks)) longest[launch] = std::max(longest[launch], span.end - span.start);
  }
  return double(longest[2] - longest[1]) / rounds;
}

template <bool RELEASES>
__global__ void cluster_barriers(Span* spans, int rounds) {
  cluster_sync();
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    if (RELEASES) cluster_sync();
    else asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  }
  end_span(spans, start, 0);
}

// A releasing barrier right after a bulk load, or a store, which it may have to wait for.
__global__ void barrier_after(Span* spans, int rounds, char* data, bool loads) {
  __shared__ alignas(128) char tile[STAGE_BYTES];
  __shared__ uint64_t full;
  mbarrier_init(&full, 1);
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    mbarrier_arrive_expect(&full, loads ? sizeof tile : 0);
    if (loads) bulk_load(tile, data + blockIdx.x * sizeof tile, sizeof tile, &full);
    else data[blockIdx.x * sizeof tile] = round;
    cluster_sync();
    mbarrier_wait(&full, round);
  }
  end_span(spans, start, 0);
}

enum Remote { CHASE, CHASE_ATOMIC, LOAD_4, LOAD_16, STORE_4, STORE_16, REDUCE_ROW, REDUCE_SCATTERED, REDUCE_ANYWHERE };

// Each block works on the shared memory of the next, or of the one `hop` ranks on.
template <Remote WHAT>
__global__ void remote(Span* spans, int rounds, int size, int hop) {
  __shared__ alignas(128) unsigned words[4 * FULL_BLOCK];
  for (int i = threadIdx.x; i < 4 * FULL_BLOCK; i += blockDim.x) words[i] = 0;
  cluster_sync();
  const int rank = (cluster_rank() + hop) % size, hash = (threadIdx.x * 2654435761u >> 13) * 40503u >> 9;
  const uint32_t place = WHAT == REDUCE_ANYWHERE    ? in_block(&words[hash % 2048], hash / 2048 % size)
                         : WHAT == REDUCE_SCATTERED ? in_block(&words[hash % 2048], rank)
                         : WHAT == LOAD_16 || WHAT == STORE_16 ? in_block(&words[4 * threadIdx.x], rank)
                                                               : in_block(&words[threadIdx.x], rank);
  unsigned sum = 0;
  const long long start = begin_span();
#pragma unroll 4
  for (int round = 0; round < rounds; round++) {
    uint4 v = {};
    if (WHAT == CHASE) asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(v.x) : "r"(place + sum));
    if (WHAT == CHASE_ATOMIC) asm volatile("atom.shared::cluster.and.b32 %0, [%1], 0;" : "=r"(v.x) : "r"(place + sum));
    if (WHAT == LOAD_4) asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(v.x) : "r"(place));
    if (WHAT == LOAD_16)
      asm volatile("ld.volatile.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "r"(place));
    if (WHAT == STORE_4) asm volatile("st.volatile.shared::cluster.u32 [%0], %1;" ::"r"(place), "r"(round));
    if (WHAT == STORE_16) asm volatile("st.volatile.shared::cluster.v4.u32 [%0], {%1, %1, %1, %1};" ::"r"(place), "r"(round));
    if (WHAT >= REDUCE_ROW) asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], 1;" ::"r"(place));
    sum += v.x + v.y + v.z + v.w;
  }
  cluster_sync();
  end_span(spans, start, sum);
}

__global__ void remote_ping_pong(Span* spans, int rounds) {
  __shared__ uint64_t barrier;
  mbarrier_init(&barrier, 1);
  cluster_sync();
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    if (cluster_rank() == 1) mbarrier_wait(&barrier, round);
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(in_block(&barrier, 1 - cluster_rank())) : "memory");
    if (cluster_rank() == 0) mbarrier_wait(&barrier, round);
  }
  end_span(spans, start, 0);
  cluster_sync();
}

// Each block loads its share of a tile for all. With `sends`, it copies a tile to the next instead.
__global__ void share_tiles(Span* spans, int rounds, const char* from, int size, int bytes, bool sends) {
  __shared__ alignas(128) char tiles[2][STAGE_BYTES];
  __shared__ uint64_t full;
  mbarrier_init(&full, 1);
  cluster_sync();
  const int part = bytes / size, rank = cluster_rank(), next = (rank + 1) % size;
  const long long start = begin_span();
  for (int round = 0; round < rounds; round++) {
    mbarrier_arrive_expect(&full, bytes);
    if (sends)
      asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   ::"r"(in_block(tiles[0], next)), "r"(smem(tiles[1])), "r"(bytes), "r"(in_block(&full, next)) : "memory");
    else
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;"
                   ::"r"(smem(tiles[0] + rank * part)), "l"(from + blockIdx.x * part), "r"(part), "r"(smem(&full)),
                   "h"(uint16_t((1 << size) - 1)) : "memory");
    mbarrier_wait(&full, round);
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  }
  end_span(spans, start, 0);
}

__global__ void linger(Span* spans, int cycles) {
  const long long start = clock64();
  while (clock64() < start + cycles) {}
  if (threadIdx.x == 0 && spans) spans[blockIdx.x] = {start, clock64(), sm_id()};
}

// The SMs of each GPC, largest first: those that ever share a cluster are in one.
std::vector<int> gpc_sizes() {
  std::vector<int> group(gpu.multiProcessorCount), sizes(group.size());
  std::iota(group.begin(), group.end(), 0);
  for (int size : {2, 3, 5, 8}) {
    const int blocks = 30 * 8 * size;
    Span* spans = device_alloc<Span>(blocks);
    const Clusters shape(blocks, size, 512);
    CHECK(cudaLaunchKernelEx(&shape.config, linger, spans, 2000));
    const std::vector<Span> ran = to_host(spans, blocks);
    for (int block = 0; block < blocks; block++)
      std::replace(group.begin(), group.end(), +group[ran[block].sm], +group[ran[block / size * size].sm]);
  }
  for (int leader : group) sizes[leader]++;
  std::sort(sizes.rbegin(), sizes.rend());
  sizes.erase(std::find(sizes.begin(), sizes.end(), 0), sizes.end());
  return sizes;
}

int active_clusters(int size, int threads, int shared) {
  int clusters = 0;
  const Clusters shape(size, size, threads, shared);
  CHECK(cudaOccupancyMaxActiveClusters(&clusters, linger, &shape.config));
  return clusters;
}

double cycles_a_block(int size, int threads, int shared, int cycles, int blocks) {
  const auto time = [=](int count) {
    const Clusters shape(count, size, threads, shared);
    return nanoseconds_of([&] { CHECK(cudaLaunchKernelEx(&shape.config, linger, (Span*)nullptr, cycles)); });
  };
  return (time(3 * blocks) - time(blocks)) / (2 * blocks) * device_attribute(cudaDevAttrClockRate) / 1e6;
}

void measure_clusters() {
  const int whole = gpu.sharedMemPerBlockOptin, many = 120;
  CHECK(cudaFuncSetAttribute(linger, cudaFuncAttributeMaxDynamicSharedMemorySize, whole));
  CHECK(cudaFuncSetAttribute(linger, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  if (wanted("cluster.gpc")) {
    int number = 0;
    for (int sms : gpc_sizes()) report("cluster.gpc_" + std::to_string(number++), sms, "SMs");
  }
  for (int size : {1, 2, 3, 4, 8, 16}) {
    const std::string blocks = ".blocks_" + std::to_string(size);
    MEASURE("cluster.active.whole_sm" + blocks, "clusters", active_clusters(size, 256, whole));
    MEASURE("cluster.active.threads_1024" + blocks, "clusters", active_clusters(size, 1024, 0));
    MEASURE("cluster.active.threads_32" + blocks, "clusters", active_clusters(size, 32, 0));
  }
  for (int size : {1, 2, 4, 8}) {
    const std::string blocks = ".blocks_" + std::to_string(size);
    MEASURE("cluster.block_interval" + blocks, "cycles", cycles_a_block(size, 256, 0, 0, 8192));
    MEASURE("cluster.wave" + blocks, "cycles",
            cycles_a_block(size, 256, whole, 1000, 8 * size * active_clusters(size, 256, whole)) * size * active_clusters(size, 256, whole));
    MEASURE("cluster.barrier.relaxed" + blocks, "cycles", round_of_clusters(cluster_barriers<false>, {size, size, WARP}, 16));
    MEASURE("cluster.barrier.release" + blocks, "cycles", round_of_clusters(cluster_barriers<true>, {size, size, WARP}, 16));
  }
  MEASURE("cluster.barrier.relaxed.warps_32", "cycles", round_of_clusters(cluster_barriers<false>, {4, 4, FULL_BLOCK}, 16));
  MEASURE("cluster.barrier.release.warps_32", "cycles", round_of_clusters(cluster_barriers<true>, {4, 4, FULL_BLOCK}, 16));
  MEASURE("cluster.barrier.release.all_sms", "cycles", round_of_clusters(cluster_barriers<true>, {4 * many, 4, 256}, 8));

  MEASURE("remote.latency.own", "cycles", round_of_clusters(remote<CHASE>, {2, 2, WARP}, 16, 2, 0));
  MEASURE("remote.latency.blocks_2", "cycles", round_of_clusters(remote<CHASE>, {2, 2, WARP}, 16, 2, 1));
  MEASURE("remote.latency.blocks_8", "cycles", round_of_clusters(remote<CHASE>, {8, 8, WARP}, 16, 8, 3));
  MEASURE("remote.atomic_latency", "cycles", round_of_clusters(remote<CHASE_ATOMIC>, {2, 2, WARP}, 16, 2, 1));
  MEASURE("remote.ping_pong", "cycles", round_of_clusters(remote_ping_pong, {2, 2, 1}, 16));
  for (int blocks : {4, many}) {
    const std::string where = blocks == many ? ".all_sms" : ".one_cluster";
    const Clusters shape(blocks, 4, FULL_BLOCK, 0);
    const auto each_warp = [&](auto kernel) { return round_of_clusters(kernel, shape, 16, 4, 1) / WARP; };
    MEASURE("remote.load32" + where, "cycles", each_warp(remote<LOAD_4>));
    MEASURE("remote.load128" + where, "cycles", each_warp(remote<LOAD_16>));
    MEASURE("remote.store32" + where, "cycles", each_warp(remote<STORE_4>));
    MEASURE("remote.store128" + where, "cycles", each_warp(remote<STORE_16>));
    MEASURE("remote.reduce_row" + where, "cycles", each_warp(remote<REDUCE_ROW>));
    MEASURE("remote.reduce_scattered" + where, "cycles", each_warp(remote<REDUCE_SCATTERED>));
    MEASURE("remote.reduce_anywhere" + where, "cycles", each_warp(remote<REDUCE_ANYWHERE>));
  }
  char* data = device_zeros<char>(many * STAGE_BYTES);
  MEASURE("cluster.barrier.after_load", "cycles", round_of_clusters(barrier_after, {2, 2, 1}, 8, data, true));
  MEASURE("cluster.barrier.after_store", "cycles", round_of_clusters(barrier_after, {2, 2, 1}, 8, data, false));
  for (int bytes : {64, STAGE_BYTES}) {
    const std::string size = ".bytes_" + std::to_string(bytes);
    MEASURE("remote.multicast" + size, "cycles", round_of_clusters(share_tiles, {4, 4, 1}, 8, data, 4, bytes, false));
    MEASURE("remote.send" + size, "cycles", round_of_clusters(share_tiles, {4, 4, 1}, 8, data, 4, bytes, true));
  }
  MEASURE("remote.multicast.all_sms", "cycles", round_of_clusters(share_tiles, {many, 4, 1}, 8, data, 4, STAGE_BYTES, false));
}

// ---- Programmatic dependent launch

// The first launch lasts until the host has queued the others. Launches may run on different SMs,
// so times are read from the clock that all SMs share.
__global__ void chain_link(long long* times, int cycles, bool triggers) {
  if (triggers) asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
  const long long start = clock64();
  while (clock64() < start + cycles) {}
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*times));
}

// What each launch of a chain takes beyond its own work.
double chain_gap(bool overlaps, bool triggers) {
  constexpr int LINKS = 32, WORK = 8000;
  long long* times = device_alloc<long long>(LINKS + 1);
  cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = overlaps;
  const cudaLaunchConfig_t config = {dim3(1), dim3(1), 0, nullptr, &attribute, 1};
  for (int i = 0; i <= LINKS; i++) CHECK(cudaLaunchKernelEx(&config, chain_link, times + i, i ? WORK : 1000000, triggers));
  const std::vector<long long> ends = to_host(times, LINKS + 1);
  return double(ends[LINKS] - ends[8]) / (LINKS - 8) * device_attribute(cudaDevAttrClockRate) / 1e6 - WORK;
}

int main(int argc, char** argv) {
  start_microbenchmark("asynchronous", argc, argv);
  MEASURE("mbarrier.threads_1", "cycles", cycles_a_round(arrive_and_wait, 1, 32));
  MEASURE("mbarrier.warps_1", "cycles", cycles_a_round(arrive_and_wait, WARP, 32));
  MEASURE("mbarrier.warps_8", "cycles", cycles_a_round(arrive_and_wait, 8 * WARP, 32));
  MEASURE("mbarrier.ping_pong", "cycles", cycles_a_round(ping_pong, 2 * WARP, 32, 0));
  MEASURE("mbarrier.ping_pong.asleep", "cycles", cycles_a_round(ping_pong, 2 * WARP, 32, 1));
  MEASURE("mbarrier.time_limit", "cycles", cycles_a_round(time_out, WARP, 4));
  MEASURE("fence.proxy", "cycles", cycles_a_round(proxy_fences, WARP, 32));
  measure_tma();
  measure_clusters();
  MEASURE("dependent_launch.off", "cycles", chain_gap(false, false));
  MEASURE("dependent_launch.at_exit", "cycles", chain_gap(true, false));
  MEASURE("dependent_launch.at_start", "cycles", chain_gap(true, true));
}

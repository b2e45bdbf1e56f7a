// One pass of a radix sort: each block counts its digits, then moves its keys in a stable order.
#include "../workloads/workload.h"

constexpr int BITS = 4, DIGITS = 1 << BITS, BLOCK = 256, WARPS = BLOCK / 32;

__global__ void count_digits(const unsigned* keys, int* counts, int shift) {
  __shared__ int count[DIGITS];
  if (threadIdx.x < DIGITS) count[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&count[(keys[blockIdx.x * BLOCK + threadIdx.x] >> shift) % DIGITS], 1);
  __syncthreads();
  if (threadIdx.x < DIGITS) counts[threadIdx.x * gridDim.x + blockIdx.x] = count[threadIdx.x];
}

__global__ void move_keys(const unsigned* keys, const int* starts, unsigned* out, int shift) {
  __shared__ int start[WARPS][DIGITS];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const unsigned key = keys[blockIdx.x * BLOCK + threadIdx.x], digit = (key >> shift) % DIGITS;
  if (lane < DIGITS) start[warp][lane] = 0;
  __syncwarp();
  unsigned peers = ~0u;
  for (int bit = 0; bit < BITS; bit++) {
    const unsigned ones = __ballot_sync(~0u, digit >> bit & 1);
    peers &= digit >> bit & 1 ? ones : ~ones;
  }
  const int rank = __popc(peers & ((1u << lane) - 1));
  if (rank == 0) start[warp][digit] = __popc(peers);
  __syncthreads();
  if (threadIdx.x < DIGITS) {
    int next = starts[threadIdx.x * gridDim.x + blockIdx.x];
    for (int w = 0; w < WARPS; w++) {
      const int count = start[w][threadIdx.x];
      start[w][threadIdx.x] = next;
      next += count;
    }
  }
  __syncthreads();
  out[start[warp][digit] + rank] = key;
}

int main(int argc, char** argv) {
  const int n = start_workload("radix_pass", argc, argv) ? 8192 : 7 << 19;
  const int blocks = n / BLOCK, shift = 8;
  const std::vector<int> drawn = Rng(50).ints(n, 1 << 30);
  const std::vector<unsigned> keys(drawn.begin(), drawn.end());
  const unsigned* d_keys = to_device(keys);
  int* d_counts = device_alloc<int>(DIGITS * blocks);
  unsigned* d_out = device_alloc<unsigned>(n);
  count_digits<<<blocks, BLOCK>>>(d_keys, d_counts, shift);
  std::vector<int> starts = to_host(d_counts, DIGITS * blocks);
  int total = 0;
  for (int& start : starts) total += start, start = total - start;
  move_keys<<<blocks, BLOCK>>>(d_keys, to_device(starts), d_out, shift);

  const std::vector<unsigned> out = to_host(d_out, n);
  int place = 0;
  for (unsigned digit = 0; digit < DIGITS; digit++)
    for (const unsigned key : keys)
      if ((key >> shift) % DIGITS == digit) expect_equal("out", place, out[place], key), place++;
  return pass();
}

// The cheapest path down a grid: several rows in each launch, in shared tiles whose halos shrink.
#include "../workloads/workload.h"

constexpr int BLOCK = 256, WALL = 1 << 28;

__global__ void descend(const int* costs, const int* above, int* below, int cols, int rows) {
  __shared__ int previous[BLOCK];
  const int t = threadIdx.x, col = blockIdx.x * (BLOCK - 2 * rows) - rows + t;
  const bool inside = col >= 0 && col < cols;
  int best = inside ? above[col] : WALL;
  for (int row = 0; row < rows; row++) {
    previous[t] = best;
    __syncthreads();
    if (inside && t > row && t < BLOCK - 1 - row)
      best = min(best, min(previous[t - 1], previous[t + 1])) + costs[row * cols + col];
    __syncthreads();
  }
  if (inside && t >= rows && t < BLOCK - rows) below[col] = best;
}

int main(int argc, char** argv) {
  const int cols = start_workload("pathfinder", argc, argv) ? 2000 : 500000, rows = 20;
  const std::vector<int> costs = Rng(46).ints(rows * cols, 10);
  std::vector<int> best = Rng(47).ints(cols, 10);
  int* d_below = device_alloc<int>(cols);
  descend<<<ceil_div(cols, BLOCK - 2 * rows), BLOCK>>>(to_device(costs), to_device(best), d_below,
                                                       cols, rows);
  for (int row = 0; row < rows; row++) {
    const std::vector<int> above = best;
    for (int i = 0; i < cols; i++)
      best[i] = std::min({above[std::max(i - 1, 0)], above[i], above[std::min(i + 1, cols - 1)]}) +
                costs[row * cols + i];
  }
  const std::vector<int> below = to_host(d_below, cols);
  for (int i = 0; i < cols; i++) expect_equal("below", i, below[i], best[i]);
  return pass();
}

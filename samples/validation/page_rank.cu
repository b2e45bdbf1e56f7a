// Page rank over links in ELLPACK form: a step that pushes by atomics, and one that pulls.
#include "../workloads/workload.h"

constexpr int WIDTH = 12;
constexpr float DAMPING = 0.85f;

__global__ void push_ranks(const int* links, const int* degrees, const float* ranks, float* next,
                           int n) {
  const int page = blockIdx.x * blockDim.x + threadIdx.x;
  if (page >= n) return;
  const int degree = degrees[page];
  const float share = ranks[page] / degree;
  for (int k = 0; k < degree; k++) atomicAdd(&next[links[k * n + page]], share);
}

__global__ void pull_ranks(const int* links, const float* weights, const float* ranks, float* next,
                           int width, int n) {
  const int page = blockIdx.x * blockDim.x + threadIdx.x;
  if (page >= n) return;
  float sum = 0;
  for (int k = 0; k < width; k++) {
    const int other = links[k * n + page];
    if (other >= 0) sum += weights[k * n + page] * ranks[other];
  }
  next[page] = 1 - DAMPING + DAMPING * sum;
}

int main(int argc, char** argv) {
  const int n = start_workload("page_rank", argc, argv) ? 3000 : 250000;
  Rng rng(51);
  const std::vector<float> ranks = rng.floats(n, 0, 2), weights = rng.floats(WIDTH * n, 0, 0.2f);
  std::vector<int> links(WIDTH * n, -1), degrees(n);
  std::vector<double> pushed(n);
  for (int page = 0; page < n; page++) {
    degrees[page] = 4 + rng.below(WIDTH - 3);
    for (int k = 0; k < degrees[page]; k++) {
      // Half of the links stay near their page.
      const int other = rng.below(2) ? rng.below(n) : (page + rng.below(512)) % n;
      links[k * n + page] = other;
      pushed[other] += ranks[page] / degrees[page];
    }
  }
  const int* d_links = to_device(links);
  float *d_pushed = device_zeros<float>(n), *d_pulled = device_alloc<float>(n);
  push_ranks<<<ceil_div(n, 256), 256>>>(d_links, to_device(degrees), to_device(ranks), d_pushed, n);
  pull_ranks<<<ceil_div(n, 256), 256>>>(d_links, to_device(weights), d_pushed, d_pulled, WIDTH, n);
  const std::vector<float> pulled = to_host(d_pulled, n);
  for (int page = 0; page < n; page++) {
    double sum = 0;
    for (int k = 0; k < degrees[page]; k++)
      sum += weights[k * n + page] * pushed[links[k * n + page]];
    expect_near("pulled", page, pulled[page], 1 - DAMPING + DAMPING * sum, 1e-4);
  }
  return pass();
}

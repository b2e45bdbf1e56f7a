// Writes to scattered places of an array that is larger than L2.
#include "../workloads/workload.h"

__global__ void scatter(const int* values, const unsigned* places, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[places[i]] = values[i];
}

int main(int argc, char** argv) {
  const int bits = start_workload("scatter", argc, argv) ? 17 : 25;
  const int size = 1 << bits, n = size / 32;
  const std::vector<int> values = Rng(41).ints(n, 1 << 30);
  std::vector<unsigned> places(n);
  // Each step is a bijection, so no two values go to one place.
  for (int i = 0; i < n; i++) {
    const unsigned x = i * 0x9e3779b1u % size;
    places[i] = (x ^ x >> bits / 2) * 0x85ebca6bu % size;
  }
  int* d_out = device_zeros<int>(size);
  scatter<<<ceil_div(n, 256), 256>>>(to_device(values), to_device(places), d_out, n);
  const std::vector<int> out = to_host(d_out, size);
  for (int i = 0; i < n; i++) expect_equal("out", places[i], out[places[i]], values[i]);
  return pass();
}

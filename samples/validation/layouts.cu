// Copies that change a layout: a strided read, a strided write, and structures split into arrays.
#include "../workloads/workload.h"

struct Vertex {
  float x, y, z;
};

__global__ void read_strided(const float* in, float* out, int stride, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i * stride];
}

__global__ void write_strided(const float* in, float* out, int stride, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i * stride] = in[i];
}

__global__ void split_fields(const Vertex* in, float* x, float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Vertex vertex = in[i];
  x[i] = vertex.x;
  y[i] = vertex.y;
  z[i] = vertex.z;
}

int main(int argc, char** argv) {
  const int n = start_workload("layouts", argc, argv) ? 4096 : 1 << 20;
  const std::vector<float> in = Rng(42).floats(8 * n, -1, 1);
  const float* d_in = to_device(in);
  float* d_packed = device_alloc<float>(n);
  float* d_spread = device_zeros<float>(4 * n);
  float* d_fields = device_alloc<float>(6 * n);
  read_strided<<<n / 256, 256>>>(d_in, d_packed, 8, n);
  write_strided<<<n / 256, 256>>>(d_packed, d_spread, 4, n);
  split_fields<<<2 * n / 256, 256>>>(reinterpret_cast<const Vertex*>(d_in), d_fields,
                                     d_fields + 2 * n, d_fields + 4 * n, 2 * n);
  const std::vector<float> spread = to_host(d_spread, 4 * n), fields = to_host(d_fields, 6 * n);
  for (int i = 0; i < 4 * n; i++) expect_near("spread", i, spread[i], i % 4 ? 0 : in[2 * i], 0);
  for (int i = 0; i < 6 * n; i++) expect_near("fields", i, fields[i % 3 * 2 * n + i / 3], in[i], 0);
  return pass();
}

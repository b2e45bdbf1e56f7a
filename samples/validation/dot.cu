// Dot products: of floats with an atomic for each warp, and of doubles with one for each block.
#include "../workloads/workload.h"

constexpr int BLOCK = 256;

__global__ void dot_float(const float* a, const float* b, float* result, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(result, sum);
}

__global__ void dot_double(const double* a, const double* b, double* result, int n) {
  __shared__ double partial[BLOCK];
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  partial[threadIdx.x] = sum;
  __syncthreads();
  for (int step = BLOCK / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(result, partial[0]);
}

int main(int argc, char** argv) {
  const int n = start_workload("dot", argc, argv) ? 1 << 14 : 1 << 22;
  const std::vector<float> a = Rng(43).floats(n, 0, 1), b = Rng(44).floats(n, 0, 1);
  const std::vector<double> wide_a(a.begin(), a.end()), wide_b(b.begin(), b.end());
  float* d_float = device_zeros<float>(1);
  double* d_double = device_zeros<double>(1);
  dot_float<<<n / BLOCK / 16, BLOCK>>>(to_device(a), to_device(b), d_float, n);
  dot_double<<<n / BLOCK / 8, BLOCK>>>(to_device(wide_a), to_device(wide_b), d_double, n);
  double want = 0;
  for (int i = 0; i < n; i++) want += wide_a[i] * wide_b[i];
  expect_near("float", 0, to_host(d_float, 1)[0], want, 1e-4);
  expect_near("double", 0, to_host(d_double, 1)[0], want, 1e-10);
  return pass();
}

// An image rotated through a filtered texture, and bytes mapped through a table in constant memory.
#include "../workloads/workload.h"

constexpr float COSINE = 0.8f, SINE = 0.6f;
__constant__ unsigned char curve[256];

__host__ __device__ inline float2 source_of(int x, int y, int n) {
  const float u = x - n / 2, v = y - n / 2;
  return {u * COSINE - v * SINE + n / 2, u * SINE + v * COSINE + n / 2};
}

__global__ void rotate_image(cudaTextureObject_t image, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float2 source = source_of(x, y, n);
  out[y * n + x] = tex2D<float>(image, source.x + 0.5f, source.y + 0.5f);
}

__global__ void map_tones(uchar4* pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const uchar4 pixel = pixels[i];
  pixels[i] = {curve[pixel.x], curve[pixel.y], curve[pixel.z], pixel.w};
}

static void check_rotation(int n) {
  const std::vector<float> in = Rng(59).floats(n * n, 0, 1);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t& array = resource.res.array.array;
  CHECK(cudaMallocArray(&array, &format, n, n));
  CHECK(cudaMemcpy2DToArray(array, 0, 0, in.data(), 4 * n, 4 * n, n, cudaMemcpyHostToDevice));
  const cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp},
                                    cudaFilterModeLinear};
  cudaTextureObject_t image;
  CHECK(cudaCreateTextureObject(&image, &resource, &sampling, nullptr));
  float* d_out = device_alloc<float>(n * n);
  rotate_image<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(image, d_out, n);
  const std::vector<float> out = to_host(d_out, n * n);
  for (int i = 0; i < n * n; i += 13) {
    const float2 source = source_of(i % n, i / n, n);
    double want = 0;
    for (int corner = 0; corner < 4; corner++) {
      const int x = std::floor(source.x) + corner % 2, y = std::floor(source.y) + corner / 2;
      want += (1 - std::fabs(source.x - x)) * (1 - std::fabs(source.y - y)) *
              in[std::clamp(y, 0, n - 1) * n + std::clamp(x, 0, n - 1)];
    }
    // The filter's weights have eight bits.
    expect_near("out", i, out[i], want, 0.01);
  }
  CHECK(cudaDestroyTextureObject(image));
  CHECK(cudaFreeArray(array));
}

static void check_tones(int pixels) {
  unsigned char table[256];
  for (int i = 0; i < 256; i++) table[i] = std::sqrt(255.0 * i);
  CHECK(cudaMemcpyToSymbol(curve, table, sizeof table));
  const std::vector<int> drawn = Rng(60).ints(4 * pixels, 256);
  unsigned char* d_bytes = to_device(std::vector<unsigned char>(drawn.begin(), drawn.end()));
  map_tones<<<pixels / 256, 256>>>(reinterpret_cast<uchar4*>(d_bytes));
  const std::vector<unsigned char> bytes = to_host(d_bytes, 4 * pixels);
  for (int i = 0; i < 4 * pixels; i++)
    expect_equal("bytes", i, bytes[i], i % 4 == 3 ? drawn[i] : table[drawn[i]]);
}

int main(int argc, char** argv) {
  const int n = start_workload("lookups", argc, argv) ? 64 : 2048;
  check_rotation(n);
  check_tones(n * n / 4);
  return pass();
}

// Layers of scale, bias and leaky rectifier on pairs of halves, eight values in each thread.
#include <cuda_fp16.h>

#include "../workloads/workload.h"

constexpr int PAIRS = 4, LAYERS = 24;
constexpr float LEAK = 0.25f;

struct alignas(16) Pack {
  half2 pair[PAIRS];
};

__global__ void apply_layers(Pack* data, const half2* scales, const half2* biases, int layers) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const half2 leak = __float2half2_rn(LEAK);
  Pack pack = data[i];
  for (int layer = 0; layer < layers; layer++)
    for (half2& x : pack.pair) {
      x = __hfma2(x, scales[layer], biases[layer]);
      x = __hmax2(x, __hmul2(x, leak));
    }
  data[i] = pack;
}

static std::vector<half> halves(const std::vector<float>& values) {
  return std::vector<half>(values.begin(), values.end());
}

int main(int argc, char** argv) {
  const int packs = start_workload("half_layers", argc, argv) ? 2048 : 640 * 1024;
  const int n = packs * PAIRS * 2;
  const std::vector<half> in = halves(Rng(52).floats(n, -2, 2));
  const std::vector<half> scales = halves(Rng(53).floats(2 * LAYERS, 0.9f, 1.1f));
  const std::vector<half> biases = halves(Rng(54).floats(2 * LAYERS, -0.1f, 0.1f));
  half* d_data = to_device(in);
  apply_layers<<<packs / 256, 256>>>(reinterpret_cast<Pack*>(d_data),
                                     reinterpret_cast<half2*>(to_device(scales)),
                                     reinterpret_cast<half2*>(to_device(biases)), LAYERS);
  const std::vector<half> out = to_host(d_data, n);
  for (int i = 0; i < n; i += 101) {
    float x = in[i];
    for (int k = i % 2; k < 2 * LAYERS; k += 2) {
      x = __double2half((double)x * (float)scales[k] + (float)biases[k]);
      x = __float2half(std::max(x, x * LEAK));
    }
    expect_near("out", i, (float)out[i], x, 0);
  }
  return pass();
}

// A block of the ChaCha20 key stream in each thread: additions, exclusive ors and rotations.
#include "../workloads/workload.h"

struct Key {
  unsigned word[16];
};

__host__ __device__ inline void mix(unsigned& a, unsigned b, unsigned& d, int bits) {
  a += b;
  d ^= a;
  d = d << bits | d >> (32 - bits);
}

__host__ __device__ inline void quarter_round(unsigned* x, int a, int b, int c, int d) {
  mix(x[a], x[b], x[d], 16);
  mix(x[c], x[d], x[b], 12);
  mix(x[a], x[b], x[d], 8);
  mix(x[c], x[d], x[b], 7);
}

// The exclusive or of the block's words.
__host__ __device__ unsigned digest(Key key, unsigned counter, int double_rounds) {
  key.word[12] = counter;
  Key state = key;
  for (int round = 0; round < double_rounds; round++) {
    for (int i = 0; i < 4; i++) quarter_round(state.word, i, 4 + i, 8 + i, 12 + i);
    for (int i = 0; i < 4; i++)
      quarter_round(state.word, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
  }
  unsigned folded = 0;
  for (int i = 0; i < 16; i++) folded ^= state.word[i] + key.word[i];
  return folded;
}

__global__ void key_stream(Key key, unsigned* out, int double_rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = digest(key, i, double_rounds);
}

int main(int argc, char** argv) {
  const int n = start_workload("chacha", argc, argv) ? 2048 : 300 * 1024;
  Rng rng(57);
  Key key;
  for (unsigned& word : key.word) word = rng.next();
  unsigned* d_out = device_alloc<unsigned>(n);
  key_stream<<<n / 256, 256>>>(key, d_out, 10);
  const std::vector<unsigned> out = to_host(d_out, n);
  for (int i = 0; i < n; i += 7) expect_equal("out", i, out[i], digest(key, i, 10));
  return pass();
}

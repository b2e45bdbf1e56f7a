// State that is not in registers: a row of a table in a local array, and filter taps that spill.
#include "../workloads/workload.h"

constexpr int LONGEST = 32, TAPS = 32;

// The letters of a word are `stride` apart.
__host__ __device__ int edit_distance(const char* a, const char* b, int length, int stride) {
  int row[LONGEST + 1];
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 0; i < length; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < length; j++) {
      const int replaced = diagonal + (a[i * stride] != b[j * stride]);
      diagonal = row[j + 1];
      row[j + 1] = min(replaced, min(diagonal, row[j]) + 1);
    }
  }
  return row[length];
}

__global__ void edit_distances(const char* a, const char* b, int* out, int length, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = edit_distance(a + i, b + i, length, n);
}

// The energy that comes out of a lattice of delays.
__host__ __device__ inline float lattice(const float* signal, int steps, int stride) {
  float delay[TAPS] = {}, energy = 0;
  for (int step = 0; step < steps; step++) {
    float forward = signal[step * stride];
    for (int k = 0; k < TAPS; k++) {
      forward -= 0.25f * delay[k];
      delay[k] = 0.5f * forward + 0.75f * delay[k];
    }
    energy += forward * forward;
  }
  return energy;
}

// The bounds leave 32 registers for each thread.
__global__ void __launch_bounds__(256, 8)
    spilling_filter(const float* signals, float* out, int steps, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = lattice(signals + i, steps, n);
}

int main(int argc, char** argv) {
  const int words = start_workload("local_state", argc, argv) ? 512 : 36 * 1024;
  const int length = 20, channels = 2 * words, steps = 20;
  const std::vector<int> drawn = Rng(61).ints(2 * length * words, 4);
  const std::vector<char> letters(drawn.begin(), drawn.end());
  const std::vector<float> signals = Rng(62).floats(steps * channels, -1, 1);
  const char* d_letters = to_device(letters);
  int* d_distances = device_alloc<int>(words);
  float* d_energies = device_alloc<float>(channels);
  edit_distances<<<words / 128, 128>>>(d_letters, d_letters + length * words, d_distances, length,
                                       words);
  spilling_filter<<<channels / 256, 256>>>(to_device(signals), d_energies, steps, channels);
  const std::vector<int> distances = to_host(d_distances, words);
  for (int i = 0; i < words; i += 3)
    expect_equal("distances", i, distances[i],
                 edit_distance(&letters[i], &letters[length * words + i], length, words));
  const std::vector<float> energies = to_host(d_energies, channels);
  for (int i = 0; i < channels; i += 3)
    expect_near("energies", i, energies[i], lattice(&signals[i], steps, channels), 1e-3);
  return pass();
}

// A ray for each pixel against a list of spheres, and a shadow ray from each point that is hit.
#include "../workloads/workload.h"

__host__ __device__ inline float dot(float3 a, float3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

__host__ __device__ inline float3 from_centre(float4 sphere, float3 point) {
  return {point.x - sphere.x, point.y - sphere.y, point.z - sphere.z};
}

// Along a unit ray to the sphere, whose radius is w. Negative if the ray misses.
__host__ __device__ inline float distance_to(float4 sphere, float3 origin, float3 ray) {
  const float3 offset = from_centre(sphere, origin);
  const float b = dot(offset, ray), square = b * b - dot(offset, offset) + sphere.w * sphere.w;
  return square < 0 ? -1 : -b - sqrtf(square);
}

__host__ __device__ float shade(const float4* spheres, int count, int x, int y, int n) {
  const float u = (x + 0.5f) / n - 0.5f, v = (y + 0.5f) / n - 0.5f;
  const float scale = 1 / sqrtf(u * u + v * v + 1);
  const float3 ray = {u * scale, v * scale, scale}, light = {0.48f, 0.6f, -0.64f};
  float nearest = INFINITY;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    const float distance = distance_to(spheres[i], {0, 0, 0}, ray);
    if (distance > 0 && distance < nearest) nearest = distance, hit = i;
  }
  if (hit < 0) return 0;
  const float3 point = {ray.x * nearest, ray.y * nearest, ray.z * nearest};
  for (int i = 0; i < count; i++)
    if (i != hit && distance_to(spheres[i], point, light) > 0) return 0.1f;
  return 0.1f + fmaxf(0, dot(from_centre(spheres[hit], point), light) / spheres[hit].w);
}

__global__ void trace(const float4* spheres, int count, float* image, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  image[y * n + x] = shade(spheres, count, x, y, n);
}

int main(int argc, char** argv) {
  const int n = start_workload("ray_spheres", argc, argv) ? 64 : 480;
  Rng rng(58);
  std::vector<float4> spheres(32);
  for (float4& sphere : spheres)
    sphere = {rng.uniform(-5, 5), rng.uniform(-5, 5), rng.uniform(8, 14), rng.uniform(0.4f, 1.2f)};
  float* d_image = device_alloc<float>(n * n);
  trace<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(to_device(spheres), spheres.size(), d_image, n);
  const std::vector<float> image = to_host(d_image, n * n);
  // Rounding decides a few pixels on the edges of spheres and shadows.
  int wrong = 0;
  for (int i = 0; i < n * n; i++)
    wrong += !(std::fabs(image[i] - shade(spheres.data(), spheres.size(), i % n, i / n, n)) < 0.01);
  if (wrong > n * n / 1000) FAIL("%d pixels differ", wrong);
  return pass();
}

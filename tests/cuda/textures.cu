// Reads textures and surfaces of many formats, shapes and modes at seeded random places, and prints
// a checksum for each. tests/instructions/textures.h100 is what an H100 prints. With a file's name,
// it also writes every result there, for finding where a checksum differs.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

constexpr int SAMPLES = 256, WIDTH = 13, HEIGHT = 7, DEPTH = 5, SIDE = 16, LEVELS = 5;

#define CHECK(call)                                                   \
  if (cudaError_t error = (call)) {                                   \
    printf("line %d: %s\n", __LINE__, cudaGetErrorString(error));     \
    exit(1);                                                          \
  }

enum Read {
  LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, GATHER, LEVEL, GRADIENT, BUFFER,
  OBLIQUE_GRADIENT, VOLUME_GRADIENT, CUBE_GRADIENT  // these are tried in one format
};
static const char* const read_names[] = {"1d",    "2d",   "3d",    "a1d",  "a2d",   "cube",
                                         "acube", "tld4", "level", "grad", "buffer",
                                         "grad_oblique", "grad_3d", "grad_cube"};

struct Format {
  const char* name;
  int channels, bytes;
  cudaChannelFormatKind kind;
  bool normalized;
};

struct Mode {
  cudaTextureAddressMode address;
  bool linear, normalized;
};

__device__ int layer_at(float place) { return int(place * 16) & 3; }

template <typename T>
__global__ void fetch(cudaTextureObject_t texture, Read read, const float4* places, T* results) {
  const float4 p = places[threadIdx.x];
  T& result = results[threadIdx.x];
  const auto slope = [&](unsigned other) {
    const float4 q = places[(threadIdx.x + other) % SAMPLES];
    return float4{(q.x - 0.5f) / 4, (q.y - 0.5f) / 4, (q.z - 0.5f) / 4};
  };
  const float4 u = slope(1), v = slope(2);
  switch (read) {
    case LINE: result = tex1D<T>(texture, p.x); break;
    case PLANE: result = tex2D<T>(texture, p.x, p.y); break;
    case VOLUME: result = tex3D<T>(texture, p.x, p.y, p.z); break;
    case LINES: result = tex1DLayered<T>(texture, p.x, layer_at(p.w)); break;
    case PLANES: result = tex2DLayered<T>(texture, p.x, p.y, layer_at(p.w)); break;
    case CUBE: result = texCubemap<T>(texture, p.x - 0.5f, p.y - 0.5f, p.z - 0.5f); break;
    case CUBES:
      result = texCubemapLayered<T>(texture, p.x - 0.5f, p.y - 0.5f, p.z - 0.5f, layer_at(p.w) & 1);
      break;
    case GATHER: result = tex2Dgather<T>(texture, p.x, p.y, 0); break;
    case LEVEL: result = tex2DLod<T>(texture, p.x, p.y, p.w * LEVELS); break;
    case GRADIENT:
      result = tex2DGrad<T>(texture, p.x, p.y, {p.z / 4, 0}, {0, p.w / 4});
      break;
    case BUFFER: result = tex1Dfetch<T>(texture, int(p.x)); break;
    case OBLIQUE_GRADIENT: result = tex2DGrad<T>(texture, p.x, p.y, {u.x, u.y}, {v.x, v.y}); break;
    case VOLUME_GRADIENT: result = tex3DGrad<T>(texture, p.x, p.y, p.z, u, v); break;
    case CUBE_GRADIENT:
      result = texCubemapGrad<T>(texture, p.x - 0.5f, p.y - 0.5f, p.z - 0.5f, u, v);
      break;
  }
}

// Each thread has a texel of its own, or a place outside, where only loads go.
template <cudaSurfaceBoundaryMode mode>
__global__ void use_surface(cudaSurfaceObject_t surface, int4* results) {
  const int x = threadIdx.x % 16 - 1, y = threadIdx.x / 16 - 4;
  int4& result = results[threadIdx.x];
  result = {surf2Dread<int>(surface, 4 * x, y, mode),
            surf2Dread<unsigned short>(surface, 4 * x + 2, y, mode),
            surf2Dread<unsigned char>(surface, 4 * x + 1, y, mode), 0};
  __syncthreads();
  surf2Dwrite(x * 1000 + y, surface, 4 * x, y, cudaBoundaryModeZero);
}

static uint32_t seed;
static float4* device_places;
static void* device_results;
static FILE* raw;

static uint32_t random_bits() {
  seed = seed * 1664525 + 1013904223;
  return seed >> 8;
}

// From -0.25 to 1.25, in steps that make the products below exact.
static float random_place() { return float(random_bits() % 98304) / 65536 - 0.25f; }

static std::vector<uint8_t> random_texels(const Format& format, size_t count) {
  std::vector<uint8_t> bytes(count * format.channels * format.bytes);
  for (size_t at = 0; at < bytes.size(); at += format.bytes) {
    uint32_t bits = random_bits() * 257;
    if (format.kind == cudaChannelFormatKindFloat)  // from 1/16 to 16, of either sign
      bits = format.bytes == 4 ? (bits & 0x83ffffff) + 0x3d800000 : (bits & 0x9fff) + 0x2c00;
    memcpy(&bytes[at], &bits, format.bytes);
  }
  return bytes;
}

static cudaChannelFormatDesc describe(const Format& format) {
  const int bits = 8 * format.bytes;
  return cudaCreateChannelDesc(bits, format.channels > 1 ? bits : 0, format.channels > 2 ? bits : 0,
                               format.channels > 2 ? bits : 0, format.kind);
}

static void fill(cudaArray_t array, const Format& format, cudaExtent extent) {
  extent = {extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1};
  std::vector<uint8_t> texels = random_texels(format, extent.width * extent.height * extent.depth);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {texels.data(), extent.width * format.channels * format.bytes, extent.width,
                 extent.height};
  copy.dstArray = array;
  copy.extent = extent;
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

static cudaResourceDesc make_array(const Format& format, cudaExtent extent, unsigned flags) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  const cudaChannelFormatDesc channels = describe(format);
  CHECK(cudaMalloc3DArray(&resource.res.array.array, &channels, extent, flags));
  fill(resource.res.array.array, format, extent);
  return resource;
}

static cudaResourceDesc make_mipmap(const Format& format, size_t depth, unsigned flags) {
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  const cudaChannelFormatDesc channels = describe(format);
  CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, {SIDE, SIDE, depth}, LEVELS,
                                 flags));
  for (int level = 0; level < LEVELS; level++) {
    cudaArray_t array;
    CHECK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    const size_t side = SIDE >> level;
    fill(array, format, {side, side, flags & cudaArrayCubemap ? depth : depth >> level});
  }
  return resource;
}

static cudaResourceDesc make_buffer(const Format& format) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  const std::vector<uint8_t> texels = random_texels(format, WIDTH);
  resource.res.linear.desc = describe(format);
  resource.res.linear.sizeInBytes = texels.size();
  CHECK(cudaMalloc(&resource.res.linear.devPtr, texels.size()));
  CHECK(cudaMemcpy(resource.res.linear.devPtr, texels.data(), texels.size(), cudaMemcpyDefault));
  return resource;
}

static cudaResourceDesc make_resource(const Format& format, Read read) {
  switch (read) {
    case LINE: return make_array(format, {WIDTH, 0, 0}, 0);
    case PLANE: return make_array(format, {WIDTH, HEIGHT, 0}, 0);
    case VOLUME: return make_array(format, {WIDTH, HEIGHT, DEPTH}, 0);
    case LINES: return make_array(format, {WIDTH, 0, 3}, cudaArrayLayered);
    case PLANES: return make_array(format, {WIDTH, HEIGHT, 3}, cudaArrayLayered);
    case CUBE: return make_array(format, {HEIGHT, HEIGHT, 6}, cudaArrayCubemap);
    case CUBES: return make_array(format, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered);
    case GATHER: return make_array(format, {WIDTH, HEIGHT, 0}, cudaArrayTextureGather);
    case BUFFER: return make_buffer(format);
    case VOLUME_GRADIENT: return make_mipmap(format, SIDE, 0);
    case CUBE_GRADIENT: return make_mipmap(format, 6, cudaArrayCubemap);
    default: return make_mipmap(format, 0, 0);
  }
}

static void report(const std::string& name, int channels) {
  uint32_t results[SAMPLES][4], checksum = 2166136261;
  CHECK(cudaMemcpy(results, device_results, sizeof results, cudaMemcpyDefault));
  for (const auto& result : results)
    for (int channel = 0; channel < channels; channel++)
      checksum = ((checksum << 5 | checksum >> 27) ^ result[channel]) * 16777619;
  printf("%s %08x\n", name.c_str(), checksum);
  fwrite(results, sizeof results, 1, raw);
}

static void try_texture(const Format& format, Read read, const cudaResourceDesc& resource,
                        const Mode& mode) {
  const bool gives_floats = format.normalized || format.kind == cudaChannelFormatKindFloat;
  const bool is_cube = read == CUBE || read == CUBES || read == CUBE_GRADIENT;
  const bool needs_normalized = is_cube || read == LEVEL || read == GRADIENT || read > BUFFER;
  if ((mode.linear && !gives_floats) || (needs_normalized && !mode.normalized) ||
      (is_cube && mode.address != cudaAddressModeClamp) ||
      (read == BUFFER && (mode.linear || mode.normalized)))
    return;

  cudaTextureDesc sampling = {{mode.address, mode.address, mode.address}};
  sampling.filterMode = sampling.mipmapFilterMode =
      mode.linear ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.readMode = format.normalized ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  sampling.normalizedCoords = mode.normalized;
  sampling.maxMipmapLevelClamp = LEVELS - 1;
  for (int i = 0; i < 4 && gives_floats; i++) sampling.borderColor[i] = 0.3f + 0.125f * i;
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  float4 places[SAMPLES];
  for (float4& p : places) {
    p = {random_place(), random_place(), random_place(), random_place()};
    if (!mode.normalized) p = {p.x * WIDTH, p.y * HEIGHT, p.z * DEPTH, p.w};
  }
  CHECK(cudaMemcpy(device_places, places, sizeof places, cudaMemcpyDefault));
  if (gives_floats)
    fetch<<<1, SAMPLES>>>(texture, read, device_places, (float4*)device_results);
  else
    fetch<<<1, SAMPLES>>>(texture, read, device_places, (int4*)device_results);

  static const char* const addresses[] = {".wrap", ".clamp", ".mirror", ".border"};
  report(std::string(read_names[read]) + "." + format.name + addresses[mode.address] +
             (mode.linear ? ".linear" : ".point") + (mode.normalized ? ".normalized" : ""),
         read == GATHER ? 4 : format.channels);
  CHECK(cudaDestroyTextureObject(texture));
}

static void try_surface() {
  const Format format = {"s32", 1, 4, cudaChannelFormatKindSigned, false};
  const cudaResourceDesc resource = make_array(format, {WIDTH, HEIGHT, 0}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  use_surface<cudaBoundaryModeZero><<<1, SAMPLES>>>(surface, (int4*)device_results);
  report("surface.zero", 4);
  use_surface<cudaBoundaryModeClamp><<<1, SAMPLES>>>(surface, (int4*)device_results);
  report("surface.clamp", 4);
}

int main(int argc, char** argv) {
  static const Format formats[] = {
      {"f32", 1, 4, cudaChannelFormatKindFloat, false},
      {"f32x4", 4, 4, cudaChannelFormatKindFloat, false},
      {"f16x2", 2, 2, cudaChannelFormatKindFloat, false},
      {"unorm8x4", 4, 1, cudaChannelFormatKindUnsigned, true},
      {"snorm8", 1, 1, cudaChannelFormatKindSigned, true},
      {"unorm16", 1, 2, cudaChannelFormatKindUnsigned, true},
      {"snorm16x2", 2, 2, cudaChannelFormatKindSigned, true},
      {"s16x2", 2, 2, cudaChannelFormatKindSigned, false},
  };
  static const Mode modes[] = {
      {cudaAddressModeClamp, false, false}, {cudaAddressModeClamp, true, false},
      {cudaAddressModeBorder, true, false}, {cudaAddressModeClamp, false, true},
      {cudaAddressModeClamp, true, true},   {cudaAddressModeWrap, true, true},
      {cudaAddressModeMirror, false, true},
  };
  raw = fopen(argc > 1 ? argv[1] : "/dev/null", "wb");
  if (!raw) return 2;
  CHECK(cudaMalloc(&device_places, SAMPLES * sizeof(float4)));
  CHECK(cudaMalloc(&device_results, SAMPLES * sizeof(float4)));
  for (int read = LINE; read <= BUFFER; read++)
    for (const Format& format : formats) {
      const cudaResourceDesc resource = make_resource(format, Read(read));
      for (const Mode& mode : modes) try_texture(format, Read(read), resource, mode);
    }
  try_surface();
  for (Read read : {OBLIQUE_GRADIENT, VOLUME_GRADIENT, CUBE_GRADIENT}) {
    const cudaResourceDesc resource = make_resource(formats[0], read);
    for (const Mode& mode : modes) try_texture(formats[0], read, resource, mode);
  }
  return fclose(raw) ? 2 : 0;
}

// wgmma: its latency and interval by width, type and source of A; how far a warp runs ahead of it;
// and how it shares shared memory with loads. Also the rate of sparse mma.
#include "microbenchmark.h"

constexpr int WARPGROUP = 128;

// The accumulators are PTX registers that C++ never sees, numbered in base 4 after a leading digit.
#define D4(p) p "0," p "1," p "2," p "3"
#define D16(p) D4(p "0") "," D4(p "1") "," D4(p "2") "," D4(p "3")
#define D64(p) D16(p "0") "," D16(p "1") "," D16(p "2") "," D16(p "3")
#define SUMS_8 D4("d100")
#define SUMS_32 D16("d10")
#define SUMS_64 D16("d10") "," D16("d11")
#define SUMS_128 D64("d1")
#define SUMS_256 D64("d1") "," D64("d2")

// %0 is a descriptor, and %1 a word of sparsity metadata.
#define PRODUCT(Name, sparse, n, rest, operands)                                                \
  struct Name {                                                                                 \
    static __device__ void issue(uint64_t tile, uint32_t word) {                                \
      asm volatile("wgmma.mma_async" sparse ".sync.aligned.m64n" #n rest " {" SUMS_##n "}, " operands ";" \
                   ::"l"(tile), "r"(word));                                                     \
    }                                                                                           \
  };
#define HALVES(n)                                                      \
  PRODUCT(Shared##n, "", n, "k16.f32.f16.f16", "%0, %0, 1, 1, 1, 0, 0") \
  PRODUCT(Registers##n, "", n, "k16.f32.f16.f16", "{a0,a1,a2,a3}, %0, 1, 1, 1, 0")
HALVES(8) HALVES(32) HALVES(64) HALVES(128) HALVES(256)
PRODUCT(Transposed, "", 128, "k16.f32.f16.f16", "%0, %0, 1, 1, 1, 1, 1")
PRODUCT(Tf32, "", 128, "k8.f32.tf32.tf32", "%0, %0, 1, 1, 1")
PRODUCT(Fp8, "", 128, "k32.f32.e4m3.e4m3", "%0, %0, 1, 1, 1")
PRODUCT(Bytes, "", 128, "k32.s32.s8.s8", "%0, %0, 1")
PRODUCT(Sparse, ".sp", 128, "k32.f32.f16.f16", "%0, %0, %1, 0, 1, 1, 1, 0, 0")

constexpr uint64_t SWIZZLED = 1ull << 62 | 64ull << 32 | 64 << 16, PLAIN = 16ull << 32 | 8 << 16;

enum Extra { NOTHING, ARITHMETIC, LOADS, CHASE };

// In each round, a warpgroup issues `count` products and waits for them. With ARITHMETIC it runs a
// chain of 256 multiply-adds before it waits. With LOADS or CHASE, the other warps use shared memory.
template <typename Product, int count, Extra extra>
__global__ void __launch_bounds__((extra == LOADS ? 5 : 3) * WARPGROUP)
    multiply(Span* spans, int rounds, uint64_t layout) {
  __shared__ alignas(1024) uint4 tile[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) tile[i] = {};
  asm volatile(".reg .b32 d<2400>, a<4>; fence.proxy.async;");
  const uint32_t address = __cvta_generic_to_shared(tile), word = 0x44444444 + tile[threadIdx.x].x;
  asm volatile("ld.shared.v4.b32 {a0,a1,a2,a3}, [%0];" ::"r"(address + threadIdx.x * 16) : "memory");
  const uint64_t descriptor = layout | (address & 0x3ffff) >> 4;
  const bool multiplies = extra < LOADS || __shfl_sync(~0u, threadIdx.x / WARPGROUP, 0) == 0;
  unsigned result = 0;
  float chain = rounds;
  const long long start = begin_span();
  if (multiplies) {
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
      asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
      for (int i = 0; i < count; i++) Product::issue(descriptor, word);
      asm volatile("wgmma.commit_group.sync.aligned;");
#pragma unroll 1
      for (int i = 0; i < (extra == ARITHMETIC ? 4 : 0); i++)
#pragma unroll
        for (int j = 0; j < 64; j++) asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(chain));
      asm volatile("wgmma.wait_group.sync.aligned 0;");
    }
    if (count) asm volatile("mov.b32 %0, d1000;" : "=r"(result));
  } else {
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
      for (int i = 0; i < 32; i++) {
        unsigned value;
        asm volatile("ld.volatile.shared.b32 %0, [%1];" : "=r"(value)
                     : "r"(address + threadIdx.x * 4 + (extra == CHASE ? result : 0)));
        result = extra == CHASE ? value : result | value;
      }
  }
  end_span(spans, start, result + __float_as_uint(chain));
}

template <typename Product, int count, Extra extra = NOTHING>
double round_of(int threads = WARPGROUP, uint64_t layout = SWIZZLED) {
  return cycles_a_round(multiply<Product, count, extra>, threads, 8, layout);
}

template <typename Product>
void measure_product(const std::string& name) {
  MEASURE("wgmma.latency." + name, "cycles", round_of<Product, 1>());
  MEASURE("wgmma.interval." + name, "cycles", (round_of<Product, 17>() - round_of<Product, 1>()) / 16);
  MEASURE("wgmma.interval_of_three." + name, "cycles", round_of<Product, 17>(3 * WARPGROUP) / 51);
}

// The cycles that issuing so many products adds to the arithmetic that follows them.
template <typename Product, int... counts>
void measure_issue(const std::string& name) {
  ([&] {
    MEASURE("wgmma.issue." + name + "." + std::to_string(counts), "cycles",
            round_of<Product, counts, ARITHMETIC>() - round_of<Product, 0, ARITHMETIC>());
  }(), ...);
}

template <int chains>
__global__ void multiply_sparse(Span* spans, int rounds) {
  float d[chains][4] = {};
  for (int c = 0; c < chains; c++) d[c][0] = c;
  const long long start = begin_span();
#pragma unroll 1
  for (int round = 0; round < rounds; round++)
#pragma unroll
    for (int i = 0; i < 32; i++) {
      float* sums = d[i % chains];
      asm volatile("mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},"
                   "{%4,%4,%4,%4}, {%4,%4,%4,%4}, {%0,%1,%2,%3}, %5, 0;"
                   : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(rounds), "r"(0x44444444));
    }
  float total = 0;
  for (int c = 0; c < chains; c++) total += d[c][0] + d[c][1] + d[c][2] + d[c][3];
  end_span(spans, start, __float_as_uint(total));
}

int main(int argc, char** argv) {
  start_microbenchmark("warpgroups", argc, argv);
  measure_product<Shared8>("n8");
  measure_product<Shared32>("n32");
  measure_product<Shared64>("n64");
  measure_product<Shared128>("n128");
  measure_product<Shared256>("n256");
  measure_product<Registers8>("registers.n8");
  measure_product<Registers32>("registers.n32");
  measure_product<Registers64>("registers.n64");
  measure_product<Registers256>("registers.n256");
  measure_product<Transposed>("transposed");
  measure_product<Tf32>("tf32");
  measure_product<Fp8>("fp8");
  measure_product<Bytes>("s8");
  measure_product<Sparse>("sparse");
  MEASURE("wgmma.unswizzled", "cycles", round_of<Shared64, 17>(3 * WARPGROUP, PLAIN) / 51);
  measure_issue<Shared64, 1, 4, 8, 16, 32>("n64");
  measure_issue<Shared256, 1, 2, 4, 8, 16>("n256");
  measure_issue<Registers64, 1, 4, 8, 16>("registers.n64");
  measure_issue<Registers256, 1, 2, 4, 8>("registers.n256");
  MEASURE("wgmma.loads.alone", "cycles", round_of<Shared64, 0, LOADS>(5 * WARPGROUP));
  MEASURE("wgmma.loads.n64", "cycles", round_of<Shared64, 16, LOADS>(5 * WARPGROUP));
  MEASURE("wgmma.loads.n128", "cycles", round_of<Shared128, 8, LOADS>(5 * WARPGROUP));
  MEASURE("wgmma.loads.registers", "cycles", round_of<Registers128, 8, LOADS>(5 * WARPGROUP));
  MEASURE("wgmma.chase.alone", "cycles", round_of<Shared64, 0, CHASE>(WARPGROUP + WARP));
  MEASURE("wgmma.chase.n64", "cycles", round_of<Shared64, 16, CHASE>(WARPGROUP + WARP));
  MEASURE("wgmma.chase.n256", "cycles", round_of<Shared256, 8, CHASE>(WARPGROUP + WARP));
  MEASURE("mma.sparse.latency", "cycles", cycles_a_round(multiply_sparse<1>, WARP, 8) / 32);
  MEASURE("mma.sparse.interval", "cycles", cycles_a_round(multiply_sparse<4>, 4 * WARPGROUP, 8) / 128);
}

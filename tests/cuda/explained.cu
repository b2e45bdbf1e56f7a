// Programs for --explain, --ideal, and the records of the host's side. The argument chooses one.
// The tests know some lines by their numbers, which each #line sets.
#include <cstdio>
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int SIZE = 256;

__global__ void flip(const float* in, float* out, float* total) {
  __shared__ float first[32][32];
  const int x = blockIdx.x, y = threadIdx.x;
#line 100
  if (y < 32) first[y][0] = y;
  __syncthreads();
  float sum = first[y % 32][0];
#line 200
  for (int i = 0; i < 4; i++) out[(y * SIZE + x) + i * SIZE * SIZE] = sum += in[x * SIZE + y];
#line 300
  if (total) atomicAdd(total, sum);
}

__global__ void count(int* counter) {
  printf("counted\n");
  ++*counter;
}

// One line's stores are uncoalesced, and with `total` an atomic costs more still.
static int faults(bool with_total) {
  float *in, *out;
  cudaMalloc(&in, SIZE * SIZE * sizeof(float));
  cudaMalloc(&out, 4 * SIZE * SIZE * sizeof(float));
  for (int i = 0; i < 3; i++) flip<<<SIZE, SIZE>>>(in, out, with_total ? in : nullptr);
  float last;
  cudaMemcpy(&last, out + SIZE, sizeof last, cudaMemcpyDeviceToHost);
  printf("%g\n", last);
  return 0;
}

// Nothing of a snapshot may reach the program: not its writes, its output or its process.
static int shared_mapping() {
  int* counter =
      (int*)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  cudaHostRegister(counter, 4096, cudaHostRegisterDefault);
  count<<<1, 1>>>(counter);
  cudaDeviceSynchronize();
  printf("%d, with %s\n", *counter, wait(nullptr) < 0 ? "no child" : "a child");
  // The experiments run at exit, so only another process can see what they did.
  fflush(stdout);
  int ends[2];
  if (pipe(ends) != 0) return 1;
  if (fork() == 0) {
    close(ends[1]);
    char nothing;
    if (read(ends[0], &nothing, 1) == 0) printf("%d at the end\n", *counter);
  }
  return 0;
}

static int annotated() {
  nvtxMarkA("before any call");
  cudaStream_t first, second;
  cudaEvent_t copied;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&copied);
  nvtxNameCudaStreamA(first, "upload \"A\"");
  float *host, *in, *out;
  cudaMallocHost(&host, SIZE * SIZE * sizeof(float));
  cudaMalloc(&in, SIZE * SIZE * sizeof(float));
  cudaMalloc(&out, 4 * SIZE * SIZE * sizeof(float));

  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t attributes = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = nvtxDomainRegisterStringA(domain, "never ended");
  nvtxDomainRangePushEx(domain, &attributes);

  nvtxRangePushA("step");
  nvtxRangeId_t upload = nvtxRangeStartW(L"été");
  cudaMemcpyAsync(in, host, SIZE * SIZE * sizeof(float), cudaMemcpyHostToDevice, first);
  cudaEventRecord(copied, first);
  nvtxRangeEnd(upload);
  cudaMemcpyAsync(out, host, SIZE * SIZE * sizeof(float), cudaMemcpyHostToDevice, second);
  cudaStreamWaitEvent(0, copied);
  nvtxRangePushA("compute");
  for (int i = 0; i < 2; i++) flip<<<8, SIZE>>>(in, out, nullptr);
  nvtxRangePop();
  cudaDeviceSynchronize();
  nvtxRangePop();
  return nvtxRangePop() < 0 ? 0 : 1;
}

int main(int, char** argv) {
  if (!strcmp(argv[1], "shared_mapping")) return shared_mapping();
  if (!strcmp(argv[1], "annotated")) return annotated();
  return faults(!strcmp(argv[1], "atomics"));
}

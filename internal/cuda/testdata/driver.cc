// The functions of a stand-in for libcuda that do something. The test adds the rest, which only succeed.
#include <cstdint>
#include <cstdio>
#include <cstring>

using u64 = uint64_t;

static const u64 primary = 0xc0ffee;
static thread_local u64 current;

extern "C" {
int cuInit(unsigned) { return INIT_RESULT; }

int cuGetErrorName(int, const char** name) { return *name = "CUDA_ERROR_OF_THE_TEST", 0; }

// Each digit of GPUS is the major compute capability of one GPU. None has memory pools.
#ifndef GPUS
#define GPUS "9"
#endif

int cuDeviceGetCount(int* count) { return *count = strlen(GPUS), 0; }

int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, 0; }

int cuDeviceGetName(char* name, int room, int device) { return snprintf(name, room, "Stand-in %c00", GPUS[device]), 0; }

int cuDeviceGetAttribute(int* value, int which, int device) {
  const int major = 75, pools = 115;
  return *value = which == major ? GPUS[device] - '0' : which != pools, 0;
}

const int not_supported = 801;

int cuMemPoolCreate() { return not_supported; }

int cuMemPoolGetAttribute() { return not_supported; }

int cuMemAllocFromPoolAsync() { return not_supported; }

int cuMemGetInfo_v2(u64* free, u64* total) { return *free = *total = 1 << 30, 0; }

int cuMemAlloc_v2(u64* address, u64 bytes) { return *address = 0xa110c00, 0; }

int cuDevicePrimaryCtxRetain(u64* context, int) { return *context = primary, 0; }

int cuCtxGetCurrent(u64* context) { return *context = current, 0; }

int cuCtxSetCurrent(u64 context) { return current = context, 0; }

// It succeeds only if every argument is what the test derives from the function, which is also
// the number of parameters.
int cuLaunchKernel(u64 f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,
                   u64 stream, u64** parameters, void** extra) {
  if (current != primary) return 201;
  if (u64(__builtin_frame_address(0)) % 16 != 0) return 716;
  bool right = gx == f + 1 && bx == f + 2 && shared == f + 3 && stream == f + 4 && !extra;
  right = right && gy == 1 && gz == 1 && by == 1 && bz == 1;
  for (u64 i = 0; i < f; i++) right = right && *parameters[i] == ~(f * i);
  return right ? 0 : 1;
}
}

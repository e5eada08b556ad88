// Repeats one launch through the driver API. It needs no toolkit: c++ -O2 -shared -fPIC launch.cc -ldl
#include <dlfcn.h>

#include <cstdint>

using U = unsigned;

template <class... Args> static auto find(const char* name) {
  static void* library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(Args...)>(dlsym(library, name));
}

// Launches count times in the current context, waits for the last, and returns a CUresult.
extern "C" int repeat(long count, void* stream, void* function, U blocks, U threads, uint64_t* words, int word_count) {
  static auto launch = find<void*, U, U, U, U, U, U, U, void*, void**, void**>("cuLaunchKernel");
  static auto synchronize = find<void*>("cuStreamSynchronize");
  void* parameters[512];
  for (int i = 0; i < word_count; i++) parameters[i] = &words[i];
  for (long i = 0; i < count; i++) {
    if (int result = launch(function, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, nullptr)) return result;
  }
  return synchronize(stream);
}

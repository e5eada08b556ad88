// The twins of the functions in templates/ptx.cuh.
#pragma once

#include "atomics.h"
#include "maths.h"

namespace gg {

inline unsigned char* dynamic_shared() { return ggemu::dynamic_shared(); }
inline void pause() { ggemu::pause(); }

// A millisecond passes between any two readings, so that runs repeat.
inline unsigned long long nanoseconds() {
  static unsigned long long now;
  return now += 1 << 20;
}

inline unsigned load_relaxed(const unsigned* p) { return ggemu::atomic_load(p); }
inline unsigned long long load_relaxed(const unsigned long long* p) { return ggemu::atomic_load(p); }
inline void store_relaxed(unsigned* p, unsigned v) { ggemu::atomic_store(p, v); }
inline void store_relaxed(unsigned long long* p, unsigned long long v) { ggemu::atomic_store(p, v); }

template <class S> __forceinline__ S* global(unsigned long long address) { return (S*)address; }
__forceinline__ void store_words(void* at, uint4 words) { *(uint4*)at = words; }

// Touching both ends shows a prefetch that leaves its array.
template <class S> void prefetch(const S* at, int count) {
  const volatile char* bytes = (const volatile char*)at;
  if (count > 0) (void)(bytes[0] + bytes[count * sizeof(S) - 1]);
}

__forceinline__ unsigned opaque(unsigned x) { return x; }

inline float rsqrt_flushing(float x) { return rsqrtf(fabsf(x) < 0x1p-126f ? x * 0 : x); }

inline unsigned match_byte(unsigned x) { return __match_any_sync(~0u, x & 0xff); }

}  // namespace gg

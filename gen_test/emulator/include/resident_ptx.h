// The twins of the functions in templates/resident_ptx.cuh, and of the driver's own for graphs.
#pragma once

#include "atomics.h"

#define GG_RESIDENT

namespace gg {

inline bool sync_group_or(unsigned group, unsigned threads, unsigned vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return ggemu::group_barrier(group, threads, vote, file, line) != 0;
}

inline void sync_group(unsigned group, unsigned threads, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  ggemu::group_barrier(group, threads, false, file, line);
}

inline void increment_release(unsigned long long* p) { atomicAdd(p, 1ull); }
inline unsigned long long load_acquire(const unsigned long long* p) { return ggemu::atomic_load(p); }

}  // namespace gg

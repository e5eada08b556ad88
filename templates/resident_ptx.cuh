// The inline PTX of resident.cuh. The host emulator supplies its own versions of these functions.
#include "prelude.cuh"

#ifndef GG_EMULATED
// GG_RESIDENT stands for __global__, whose own definition resident.cuh replaces. NVRTC cannot restore that with pop_macro.
#define GG_RESIDENT __attribute__((global, launch_bounds(gg::resident_threads, 1)))

namespace gg {

// sync_group and sync_group_or are barriers for one of the groups of so many threads, in whole warps, that a block is cut into.
// Like __syncthreads they are aligned. Otherwise a warp that has diverged takes another instruction, which synccheck reports.
GG_INLINE void sync_group(u32 group, u32 threads) { asm volatile("bar.sync %0,%1;" ::"r"(group + 1), "r"(threads) : "memory"); }

GG_INLINE bool sync_group_or(u32 group, u32 threads, u32 vote) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p,%0,0; bar.red.or.pred p,%1,%2,p; selp.u32 %0,1,0,p; }"
               : "+r"(vote) : "r"(group + 1), "r"(threads) : "memory");
  return vote;
}

GG_INLINE void increment_release(u64* p) { asm volatile("red.release.gpu.add.u64 [%0],1;" ::"l"(p) : "memory"); }

GG_INLINE u64 load_acquire(const u64* p) {
  u64 v;
  asm volatile("ld.acquire.gpu.u64 %0,[%1];" : "=l"(v) : "l"(p) : "memory");
  return v;
}

}  // namespace gg
#endif

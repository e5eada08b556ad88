// Device layer: lets the last block of a launch finish what the others have left in memory. One barrier.
#include "prelude.cuh"

namespace gg {

// arrives_last counts the calling block in. All threads call it, after thread 0 has written what
// the last block will read. The last arrival wraps the counter back to zero.
GG_INLINE bool arrives_last(u32* counter, u32 blocks) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(counter, blocks - 1) == blocks - 1;
    __threadfence();
  }
  __syncthreads();
  return last;
}

}  // namespace gg

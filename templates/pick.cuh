// Thread layer: an index into a few values that stay in registers.
#include "prelude.cuh"

namespace gg {

// pick has no branch. Given chains of ?: on the same index, NVRTC may take for ever to thread their jumps.
template <class T, class... Rest> GG_INLINE T pick(int index, T picked, Rest... rest) {
  int at = 0;
  const auto offer = [&](T option) { picked = ++at == index ? option : picked; };
  (offer(rest), ...);
  return picked;
}

}  // namespace gg

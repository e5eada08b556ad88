// Warp layer: combines the values of lanes that have one key, by an operator that commutes.
// All 32 lanes call it together. It uses no scratch memory.
#include "warp.cuh"

namespace gg {

// merge_lanes combines the values of active lanes that have the same key into the lowest of them,
// and returns how many values this lane's now stands for. No other lane has an active lane's key.
//
// Matching keys is slower than an atomic, so unless Always it is done only when some neighbouring lanes agree.
template <bool Always, class P, class Key>
GG_INLINE int merge_lanes(const P& p, bool active, Key key, typename P::Value& value) {
  if constexpr (!Always) {
    constexpr int telling_pairs = 2;
    bool like_next = shuffle(u32(key), (lane_id() + 1) % warp_size) == u32(key);
    if (__popc(__ballot_sync(all_lanes, active && like_next)) < telling_pairs) return active;
  }

  u32 peers = __match_any_sync(all_lanes, key), below = (1u << lane_id()) - 1;
  u32 rank = __popc(peers & below), later = active ? peers & ~below << 1 : 0;
  while (__any_sync(all_lanes, later != 0)) {
    typename P::Value next = shuffle(value, later != 0 ? __ffs(later) - 1 : lane_id());
    if (rank % 2 == 1) active = false;
    if (active && later != 0) value = p.combine(value, next);
    u32 survivors = __ballot_sync(all_lanes, active);
    later = active ? later & survivors : 0;
    rank /= 2;
  }
  return active && (peers & below) == 0 ? __popc(peers) : 0;
}

}  // namespace gg

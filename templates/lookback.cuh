// Device layer: gives each tile the combination of the tiles before it, within
// one launch (decoupled look-back).
//
// Tiles form groups of 32. A tile combines the totals before it in its group by
// a fixed tree, and the totals of earlier groups from left to right, starting
// at the latest group whose prefix is known. Any start gives the same bits, so
// the result does not depend on timing. The operator needs no neutral element.
// If it rounds, the groups in turn form runs of 64, whose totals are kept apart.
//
// Scratch, zero at launch: a header of header_words, then a slot for each
// block of the grid, then a slot for each group, twice as wide if the operator
// rounds. Null scratch means that no tile depends on another.
#include "ptx.cuh"
#include "warp.cuh"

namespace gg {

GG_INLINE u32 lanes_below() { return (1u << lane_id()) - 1; }
GG_INLINE u32 lanes_through() { return (2u << lane_id()) - 1; }

// lanes_last is the highest lane of a set, or 0 for the empty set.
GG_INLINE int lanes_last(u32 lanes) { return 31 - __clz(lanes | 1); }

// scan_lanes gives each live lane the combination of x over lanes first to its
// own, all of which must be live. All 32 lanes call it.
template <class T, class Op> GG_INLINE T scan_lanes(T x, int first, bool live, Op op) {
  constexpr int unrolled = sizeof(T) <= 8 ? 5 : 1;
  const int reach = live ? lane_id() - first : 0;
#pragma unroll unrolled
  for (int step = 0; step < 5; step++) {
    const T left = shuffle_up(x, 1 << step);
    if (reach >= 1 << step) x = op(left, x);
  }
  return x;
}

template <class N> GG_INLINE N lanes_sum_through(N x) {
  return scan_lanes(x, 0, true, [](N a, N b) { return a + b; });
}

// claim_tile numbers blocks in the order they start, so that a block only ever
// waits for blocks that are running. With no counter it is the block's index.
// The whole block calls it, once. One barrier.
GG_INLINE u32 claim_tile(u32* counter) {
  __shared__ u32 ticket;
  if (!counter) return blockIdx.x;
  if (threadIdx.x == 0) ticket = atomicAdd(counter, 1u);
  __syncthreads();
  return ticket;
}

// GroupTotal is the combination of groups up to some group. near covers those in
// its own run, and far those in earlier runs, if there are any.
template <class T, bool Rounds> struct GroupTotal { T near; };
template <class T> struct GroupTotal<T, true> { T near, far; };

template <class T, bool Rounds = false> class Chain {
 public:
  GG_INLINE explicit Chain(u64 scratch)
      : header(reinterpret_cast<u64*>(scratch)), tile(claim_tile(reinterpret_cast<u32*>(scratch))) {}

  u64* const header;
  const u32 tile;

  // prefix publishes this tile's total and returns, in every lane, the
  // combination of what precedes the tile, back to the last restart. A tile
  // restarts if a row or segment begins in it; its total then covers only the
  // last of them. Tile 0 must restart. Where nothing precedes, the result means
  // nothing. One whole warp calls it, once, with the same arguments in each lane.
  template <class Op> GG_INLINE T prefix(const T& total, bool restarts, Op op) const {
    if (!header) return total;
    const int lane = lane_id(), rank = tile % warp_size, group = tile / warp_size;
    const bool closes_group = rank == warp_size - 1;
    if (!closes_group) {
      post(tile_slot(tile), restarts ? complete : partial, total);
    } else if (restarts) {
      post(group_slot(group), complete, Groups{total});
    }
    if (tile == 0) return total;

    const bool owes_group = closes_group && !restarts;
    const int my_group = group - warp_size + lane;
    Watch<T> tiles = {lane < rank ? tile_slot(tile - rank + lane) : nullptr};
    Watch<Groups> groups = {my_group >= 0 ? group_slot(my_group) : nullptr};
    // The groups are polled meanwhile, which often saves a round trip later.
    do {
      pause();
      tiles.poll();
      groups.poll();
    } while (!tiles.settled());

    const u32 restarted = tiles.completed();
    const T scanned = scan_lanes(lane == rank ? total : tiles.value, lanes_last(restarted),
                                 lane < rank + owes_group, op);
    const T within = shuffle(scanned, greater(rank - 1, 0));
    const T group_total = shuffle(scanned, warp_size - 1);
    if (owes_group) post(group_slot(group), restarted ? complete : partial, Groups{group_total});
    if (restarted) return within;

    while (!groups.completed() || !groups.settled()) {
      pause();
      groups.poll();
    }
    const int start = lanes_last(groups.completed());
    Prefix earlier = {shuffle(groups.value, start), Rounds ? shuffle(groups.state, start) : complete};
#pragma unroll 1
    for (int next = start + 1; next < warp_size; next++) {
      earlier = earlier.then(group - warp_size + next, shuffle(groups.value.near, next), op);
    }
    if (owes_group) {
      const Prefix through = earlier.then(group, group_total, op);
      post(group_slot(group), through.state, through.total);
    }
    const T before = earlier.whole(op);
    return rank == 0 ? before : op(before, within);
  }

 private:
  typedef GroupTotal<T, Rounds> Groups;

  // A complete value reaches back to a restart; a partial one covers only its
  // own tile or group. has_far may go with complete.
  static constexpr u32 empty = 0, partial = 1, complete = 2, has_far = 4;

  // Prefix is a complete total of groups.
  struct Prefix {
    Groups total;
    u32 state;

    template <class Op> GG_INLINE T whole(Op op) const {
      if constexpr (Rounds) {
        if (state & has_far) return op(total.far, total.near);
      }
      return total.near;
    }

    template <class Op> GG_INLINE Prefix then(u32 group, const T& group_total, Op op) const {
      constexpr u32 run_groups = 64;
      if constexpr (Rounds) {
        if (group % run_groups == 0) return {{group_total, whole(op)}, complete | has_far};
      }
      Prefix next = *this;
      next.total.near = op(total.near, group_total);
      return next;
    }
  };

  // Each word of a slot holds the state beside four bytes of the value, so a
  // reader needs no fence: words that agree on the state belong together.
  template <class V> static constexpr int words = (sizeof(V) + 3) / 4;
  static constexpr int header_words = 16;

  // Watch is what a warp has seen of up to 32 slots, one for each lane.
  template <class V> struct Watch {
    const u64* slot;
    u32 state;
    V value;

    GG_INLINE void poll() {
      if (!slot || state & complete) return;
      u32 bits[words<V>];
      state = partial | complete | has_far;
#pragma unroll
      for (int i = 0; i < words<V>; i++) {
        const u64 word = load_relaxed(slot + i);
        bits[i] = u32(word);
        state &= u32(word >> 32);
      }
      memcpy(&value, bits, sizeof(V));
    }

    GG_INLINE u32 completed() const { return __ballot_sync(all_lanes, state & complete); }

    // settled says that no slot is empty after the last complete one.
    GG_INLINE bool settled() const {
      const u32 missing = __ballot_sync(all_lanes, slot && state == empty);
      return missing >> lanes_last(completed()) == 0;
    }
  };

  GG_INLINE u64* tile_slot(u64 index) const { return header + header_words + index * words<T>; }
  GG_INLINE u64* group_slot(u64 index) const { return tile_slot(gridDim.x) + index * words<Groups>; }

  template <class V> static GG_INLINE void post(u64* slot, u32 state, const V& value) {
    if (lane_id() != 0) return;
    u32 bits[words<V>] = {};
    memcpy(bits, &value, sizeof(V));
#pragma unroll
    for (int i = 0; i < words<V>; i++) store_relaxed(slot + i, u64(state) << 32 | bits[i]);
  }
};

}  // namespace gg

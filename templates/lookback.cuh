// Device layer: gives each tile the combination of the tiles before it, within
// one launch (decoupled look-back).
//
// Tiles form groups of 32. A tile combines the totals before it in its group by
// a fixed tree, and the totals of earlier groups from left to right, starting
// at the latest group whose prefix is known. Any start gives the same bits, so
// the result does not depend on timing. The operator needs no neutral element.
// If it rounds, the groups in turn form runs of 64. A group's prefix then starts
// at its run, and the last group of each run posts the prefix of the next.
//
// Scratch, zero at launch: a header of header_words, then a slot for each
// tile, for each group, and for each run. Null scratch means that
// no tile depends on another.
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

template <class T, bool Rounds = false> class Chain {
 public:
  GG_INLINE explicit Chain(u64 scratch, u32 tile_count = gridDim.x)
      : header(reinterpret_cast<u64*>(scratch)), tile(claim_tile(reinterpret_cast<u32*>(scratch))), tile_count(tile_count) {}

  u64* const header;
  const u32 tile, tile_count;

  GG_INLINE bool is_last() const { return tile == tile_count - 1; }

  // prefix publishes this tile's total and returns, in every lane, the
  // combination of what precedes the tile, back to the last restart. A tile
  // restarts if a row or segment begins in it; its total then covers only the
  // last of them. Tile 0 must restart. Where nothing precedes, the result means
  // nothing. One whole warp calls it, once, with the same arguments in each lane.
  template <class Op> GG_INLINE T prefix(const T& total, bool restarts, Op op) const {
    if (!header) return total;
    const int lane = lane_id(), rank = tile % warp_size, group = tile / warp_size;
    const bool closes_group = rank == warp_size - 1;
    const int run = Rounds ? group / run_groups : 0;
    const bool starts_run = Rounds && group % run_groups == 0;
    const bool closes_run = Rounds && closes_group && group % run_groups == run_groups - 1;
    if (!closes_group) {
      post(tile_slot(tile), restarts ? complete : partial, total);
    } else if (restarts) {
      post(group_slot(group), complete, total);
      if (closes_run) post(run_slot(run), complete, total);
    }
    if (tile == 0) return total;

    const bool owes_group = closes_group && !restarts, owes_run = closes_run && !restarts;
    const int my_group = group - warp_size + lane;
    Watch tiles = {lane < rank ? tile_slot(tile - rank + lane) : nullptr};
    Watch groups = {my_group >= 0 ? group_slot(my_group) : nullptr};
    Watch runs = {run > 0 ? run_slot(run - 1) : nullptr};
    // The groups and runs are polled meanwhile, which often saves a round trip later.
    do {
      pause();
      if constexpr (words <= 4) {
        // There are registers enough to make one round trip of the three.
        const auto of_tiles = tiles.ask(), of_groups = groups.ask(), of_runs = runs.ask();
        tiles.read(of_tiles), groups.read(of_groups), runs.read(of_runs);
      } else {
        tiles.poll(), groups.poll(), runs.poll();
      }
    } while (!tiles.settled());

    const u32 restarted = tiles.completed();
    const T scanned = scan_lanes(lane == rank ? total : tiles.value, lanes_last(restarted),
                                 lane < rank + owes_group, op);
    const T within = shuffle(scanned, greater(rank - 1, 0));
    T through = shuffle(scanned, warp_size - 1);
    if (owes_group) post(group_slot(group), restarted ? complete : starts_run ? complete | in_run : partial, through);
    if (restarted) {
      if (owes_run) post(run_slot(run), complete, through);
      return within;
    }

    T before = through;
    u32 state = complete | in_run;
    if (!starts_run) {
      while (!groups.completed() || !groups.settled()) {
        pause();
        groups.poll();
      }
      const int start = lanes_last(groups.completed());
      before = shuffle(groups.value, start), state = Rounds ? shuffle(groups.state, start) : complete;
#pragma unroll 1
      for (int next = start + 1; next < warp_size; next++) before = op(before, shuffle(groups.value, next));
      if (owes_group) post(group_slot(group), state, through = op(before, through));
    }
    if (state & in_run) {
      while (runs.completed() != all_lanes) {
        pause();
        runs.poll();
      }
      if (owes_run) through = op(runs.value, through);
      before = starts_run ? runs.value : op(runs.value, before);
    }
    if (owes_run) post(run_slot(run), complete, through);
    return rank == 0 ? before : op(before, within);
  }

 private:
  // A complete value reaches back to a restart, or with in_run only to the start
  // of its run; a partial one covers only its own tile or group.
  static constexpr u32 empty = 0, partial = 1, complete = 2, in_run = 4;
  static constexpr int run_groups = 64;

  // Each word of a slot holds the state beside four bytes of the value, so a
  // reader needs no fence: words that agree on the state belong together.
  static constexpr int words = (sizeof(T) + 3) / 4;
  static constexpr int header_words = 16;

  // Watch is what a warp has seen of up to 32 slots, one for each lane.
  struct Watch {
    const u64* slot;
    u32 state;
    T value;

    struct Answer { u64 at[words]; };

    GG_INLINE bool waits() const { return slot && !(state & complete); }

    GG_INLINE Answer ask() const {
      Answer answer{};
#pragma unroll
      for (int i = 0; i < words; i++) {
        if (waits()) answer.at[i] = load_relaxed(slot + i);
      }
      return answer;
    }

    GG_INLINE void read(const Answer& answer) {
      if (!waits()) return;
      u32 bits[words];
      state = partial | complete | in_run;
#pragma unroll
      for (int i = 0; i < words; i++) {
        bits[i] = u32(answer.at[i]);
        state &= u32(answer.at[i] >> 32);
      }
      memcpy(&value, bits, sizeof(T));
    }

    GG_INLINE void poll() { read(ask()); }

    GG_INLINE u32 completed() const { return __ballot_sync(all_lanes, state & complete); }

    // settled says that no slot is empty after the last complete one.
    GG_INLINE bool settled() const {
      const u32 missing = __ballot_sync(all_lanes, slot && state == empty);
      return missing >> lanes_last(completed()) == 0;
    }
  };

  GG_INLINE u64* tile_slot(u64 index) const { return header + header_words + index * words; }
  GG_INLINE u64* group_slot(u64 index) const { return tile_slot(tile_count + index); }
  GG_INLINE u64* run_slot(u64 index) const { return group_slot((tile_count - 1) / warp_size + 1 + index); }

  static GG_INLINE void post(u64* slot, u32 state, const T& value) {
    if (lane_id() != 0) return;
    u32 bits[words] = {};
    memcpy(bits, &value, sizeof(T));
#pragma unroll
    for (int i = 0; i < words; i++) store_relaxed(slot + i, u64(state) << 32 | bits[i]);
  }
};

}  // namespace gg
